package netcode

import (
	"cmp"
	"slices"

	"github.com/hindsight/hindsight/pkg/internal/column"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/wire"
)

// hysteresis is how much further than the view radius an entity goes before it is dropped.
const hysteresis = 1.1

// track is an entity that one player has been, or is to be, told of.
type track struct {
	id         wire.ID
	born, gone wire.Tick // when it came into and went out of their view
	row        int32     // its place in the present tick's table; -1 once it is out of view
	priority   float32
	offeredAt  wire.Tick // the last snapshot that had it, or 0
	sightedAt  wire.Tick // when the level was last found not to hide it
}

// subject is an entity of the present tick, in the few bytes that every player's snapshot reads of it.
// In a large world, following a pointer to the entity or its row would miss the cache.
type subject struct {
	id                wire.ID
	born, since, gone wire.Tick
	owner             wire.PlayerID
	predicted, global bool
	effect            bool
	priority          float32
	values            []int32
	team              int
	seenIn            uint32 // the last search that had it in view

	// An entity's pages are among the rows from firstPage on. A page or a card has its entity's row in parent,
	// and an entity has -1.
	parent, firstPage, pages int32
	audience                 uint8
	bulk                     bool
}

// begin starts on the entities of another tick.
func (r *replicator[S, I]) begin() {
	r.entities, r.count = r.entities[:0], 0
	r.subjects, r.positions, r.everywhere, r.everything = r.subjects[:0], r.positions[:0], r.everywhere[:0], r.everything[:0]
}

// index adds the tick's next row to what every player's search goes through, and returns its place.
func (r *replicator[S, I]) index(e *Entity[S], values []int32) int32 {
	at := int32(len(r.subjects))
	r.entities, r.count = append(r.entities, e), r.count+1
	r.subjects = append(r.subjects, subject{
		id: e.id, born: e.born, since: e.since, gone: e.gone, owner: e.owner,
		predicted: e.Predicted, global: e.Global, values: values, parent: -1,
		effect: e.effect, priority: float32(cmp.Or(max(e.Priority, 0), 1)),
	})
	if r.rules.Team != nil {
		r.subjects[at].team = r.rules.Team(&e.State)
	}
	r.positions = append(r.positions, r.rules.layout.Position(values))
	if !e.effect {
		r.everything = append(r.everything, at)
	}
	if e.Global {
		r.everywhere = append(r.everywhere, at)
	}
	return at
}

// indexPage is index for a page or a card. They follow all the entities.
func (r *replicator[S, I]) indexPage(page *entityPage, row *delta.Row) {
	at, parent := int32(len(r.subjects)), &r.subjects[page.entity]
	if parent.pages++; parent.pages == 1 {
		parent.firstPage = at
	}
	always := page.Audience == column.Always
	r.subjects = append(r.subjects, subject{
		id: row.ID, born: row.Born, since: row.Since, gone: row.Gone, global: always, values: row.Values, effect: parent.effect, priority: parent.priority,
		parent: page.entity, audience: page.Audience, bulk: page.Bulk,
	})
	r.entities, r.positions = append(r.entities, r.entities[page.entity]), append(r.positions, r.positions[page.entity])
	if r.subjects[at].effect {
		return
	}
	if r.everything = append(r.everything, at); always {
		r.everywhere = append(r.everywhere, at)
	}
}

// audiences returns those that a player stands in for an entity in their view.
func audiences(p *player, sub *subject) delta.Audiences {
	return delta.Standing(sub.owner == p.sees.as, sub.predicted, sub.team != 0 && sub.team == p.sees.team)
}

// viewer returns the avatar that a player looks from, theirs or another's, and sets their standing by it.
func (r *replicator[S, I]) viewer(p *player) *Entity[S] {
	viewer := r.world.Get(p.avatar)
	own := viewer != nil
	if !own && p.watches.Follow != 0 {
		viewer = r.world.Avatar(p.watches.Follow)
	}
	if r.carrier, p.sees = 0, (standing{p.ID, p.team}); viewer != nil {
		at, _ := search(r.entities[:r.count], viewer.id)
		p.centre, p.sees, r.carrier = r.positions[at], standing{viewer.owner, r.subjects[at].team}, viewer.seat.carrier
	}
	if own {
		p.team = p.sees.team
	}
	return viewer
}

// nearby returns the rows that may be in a player's sight, in order.
func (r *replicator[S, I]) nearby(p *player) []int32 {
	if r.centre = p.centre; r.rules.ViewRadius == 0 {
		return r.everything
	}
	r.near = r.grid.Near(append(r.near[:0], r.everywhere...), r.centre)
	for _, at := range r.near {
		for n := int32(0); r.rules.paged && n < r.subjects[at].pages; n++ {
			r.near = append(r.near, r.subjects[at].firstPage+n)
		}
	}
	slices.Sort(r.near)
	r.near = slices.Compact(r.near)
	return r.near
}

// retrack brings a player's tracks up to date with what is in view. It works in place, so that a track
// that stays as it is costs little more than reading it.
func (r *replicator[S, I]) retrack(p *player, base *delta.Table) {
	tick, viewer, visible := r.world.tick, r.viewer(p), r.rules.Visible
	r.world.watcher = p
	if r.search++; r.veil != nil {
		r.veil.look(p, viewer, tick)
	}
	tracks, passed, fresh := p.tracks, 0, r.fresh[:0]
	for _, at := range r.nearby(p) {
		sub := &r.subjects[at]
		for ; passed < len(tracks) && tracks[passed].id < sub.id; passed++ {
			tracks[passed].row = -1
		}
		tracked := passed < len(tracks) && tracks[passed].id == sub.id
		// Most despawned entities are ones that this player is already done with.
		if sub.effect || !tracked && sub.gone != 0 && sub.born <= p.lastSent {
			continue
		}
		if sub.parent >= 0 {
			if parent := &r.subjects[sub.parent]; !sub.global && (parent.seenIn != r.search || !audiences(p, parent).Has(sub.audience)) {
				continue
			}
		} else if visible != nil {
			if e := r.entities[at]; e != viewer && !e.Global && !visible(r.world, viewer, e) {
				continue
			}
		}
		var sightedAt wire.Tick
		if tracked {
			sightedAt = tracks[passed].sightedAt
		}
		if r.veil != nil && sub.parent < 0 && sub.id != r.carrier && r.veil.hides(p, r.entities[at], sub, at, &sightedAt) {
			continue
		}
		if tracked {
			t := &tracks[passed]
			if passed, t.row, t.sightedAt = passed+1, -1, sightedAt; t.gone == 0 || t.gone == sub.gone {
				t.row, t.gone, sub.seenIn = at, sub.gone, r.search
			}
		} else if t, ok := r.enter(p, at); ok && len(tracks)+len(fresh) < delta.MaxRows/2 {
			t.sightedAt = sightedAt
			fresh, sub.seenIn = append(fresh, t), r.search
		}
	}
	for r.world.watcher = nil; passed < len(tracks); passed++ {
		tracks[passed].row = -1
	}

	kept, hint := 0, 0
	for i := range tracks {
		if t := &tracks[i]; t.row < 0 || t.gone != 0 {
			t.gone = cmp.Or(t.gone, tick)
			// The track is done once the client has acknowledged its end, or has nothing to end.
			if known := base.Find(t.id, &hint); known != nil && known.Gone != 0 || known == nil && (t.row < 0 || t.offeredAt >= t.gone && r.acknowledges(p, t.offeredAt)) {
				continue
			}
		}
		if kept != i {
			tracks[kept] = tracks[i]
		}
		kept++
	}
	p.tracks, r.fresh = mergeTracks(tracks[:kept], fresh), fresh
}

// acknowledges reports whether a client has a snapshot, as its baseline or not.
func (r *replicator[S, I]) acknowledges(p *player, tick wire.Tick) bool {
	age := int(p.ack.Newest-tick) / r.terms.SnapshotEvery
	return age <= r.terms.Window() && p.ack.Has(age)
}

// enter returns the track of an entity that the player lacks, if it is to come into their view.
func (r *replicator[S, I]) enter(p *player, at int32) (track, bool) {
	sub := &r.subjects[at]
	t := track{id: sub.id, born: r.world.tick, gone: sub.gone, row: at}
	isNew := p.lastSent != 0 && sub.born > max(p.lastSent, r.staleBefore)
	// For a newcomer nothing has come into view, and the true tick lets them share rows with the rest.
	if isNew || p.lastSent == 0 {
		t.born = sub.born
	}
	inRange := r.rules.ViewRadius == 0 || sub.global || sub.parent >= 0 || r.positions[at].Dist(r.centre) <= r.rules.ViewRadius
	return t, inRange && (isNew || sub.gone == 0)
}

// mergeTracks adds fresh to tracks, keeping the order of ids.
func mergeTracks(tracks, fresh []track) []track {
	old := len(tracks)
	tracks = append(tracks, fresh...)
	for at := len(tracks) - 1; len(fresh) > 0; at-- {
		if last := len(fresh) - 1; old == 0 || tracks[old-1].id < fresh[last].id {
			tracks[at], fresh = fresh[last], fresh[:last]
		} else {
			old--
			tracks[at] = tracks[old]
		}
	}
	return tracks
}
