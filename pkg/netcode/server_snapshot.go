package netcode

import (
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/netcode/interest"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// A client that acknowledges nothing for silentAfter gets a snapshot only every probeEvery, and
	// only while it is heard from.
	silentAfter = 2 * time.Second
	probeEvery  = 250 * time.Millisecond
)

// replicator builds each player's snapshots. Its fields but the stores and the effects are scratch space, good for one tick.
type replicator[S, I any] struct {
	rules   *rules[S, I]
	terms   *wire.Terms
	world   *World[S]
	out     *outgoing
	stats   *ServerStats
	packets wire.Encoder
	delayed bool        // it is the gallery's
	veil    *veil[S, I] // nil unless the level hides enemies

	entities []*Entity[S] // by the rows of the newest tick of the history, pages included
	count    int          // of those that are entities
	search   uint32

	grid                         interest.Grid
	positions                    []geom.Vec3
	everything, everywhere, near []int32
	centre                       geom.Vec3
	carrier                      wire.ID // of the viewer's avatar
	staleBefore                  wire.Tick
	subjects                     []subject // by row, and then those of earlier effects
	effects                      effectLog

	stores        *delta.Ring // the rows of every player's tables, which expire together
	spare         wire.Tick
	store         *delta.Table
	encoder       delta.Encoder
	fresh, offers []track
	offered       []offer
	empty         delta.Table
	also          uint32 // which of the tables before the baseline are merged into it
	others        []*delta.Table
	baseline      []*delta.Row
	updates       []delta.Update
	tracks        []*track // by update; nil for an entity that only the baseline has
	changes       []bool
	queue, rest   []waiting
	ties          []tie
}

func newReplicator[S, I any](rules *rules[S, I], terms *wire.Terms, world *World[S], out *outgoing, stats *ServerStats) *replicator[S, I] {
	r := &replicator[S, I]{rules: rules, terms: terms, world: world, out: out, stats: stats}
	r.stores, r.spare = delta.NewStores(terms)
	return r
}

func (r *replicator[S, I]) broadcast(now time.Duration, players []*player) {
	if r.rules.ViewRadius > 0 {
		r.grid.Fill(r.positions[:r.count], r.rules.ViewRadius*hysteresis)
	}
	r.store = r.stores.Slot(r.world.tick)
	r.store.Reset(r.world.tick)
	r.encoder.Begin(r.rules.layout, r.store, r.spare)
	r.shareEffects(players)
	for _, p := range players {
		if p.delayed != r.delayed {
			continue
		}
		p.sent.Expire(r.world.tick)
		silent := now-p.ackedAt > silentAfter && (p.heardAt <= p.sentAt || now-p.sentAt < probeEvery)
		if p.loading {
			continue
		}
		if silent || p.budget <= 0 {
			r.stats.WithheldSnapshots++
			continue
		}
		packet := r.snapshot(p)
		p.sentAt, p.lastSent, p.echo.fresh = now, r.world.tick, false
		r.stats.Snapshots++
		r.stats.SnapshotBytes += len(packet)
		r.out.add(p.ID, Latest, packet)
	}
}

func (r *replicator[S, I]) snapshot(p *player) []byte {
	header := wire.Snapshot{
		Tick: r.world.tick, Echo: p.echo.sequence, Hold: r.world.Time() - p.echo.at, Received: p.echo.received,
		InputAck: p.inputs.last, ShotAck: uint8(p.lastShot),
	}
	if p.version > wire.Version {
		header.PressLag = min(header.Tick-p.inputs.pressed, r.terms.Period.Instant(maxInputAge).Ceil(), wire.CounterMask)
	}
	base := r.chooseBaseline(p, &header)
	r.retrack(p, base)
	r.offerEffects(p, base)

	r.updates, r.tracks = r.updates[:0], r.tracks[:0]
	baseline, tracks, offers := r.baseline, p.tracks, r.offers
	for len(tracks)+len(offers) > 0 {
		var t *track
		if len(offers) == 0 || len(tracks) > 0 && tracks[0].id < offers[0].id {
			t, tracks = &tracks[0], tracks[1:]
		} else {
			t, offers = &offers[0], offers[1:]
		}
		for ; len(baseline) > 0 && baseline[0].ID < t.id; baseline = baseline[1:] {
			r.end(baseline[0], header.Tick, nil)
		}
		var known *delta.Row
		if len(baseline) > 0 && baseline[0].ID == t.id {
			known, baseline = baseline[0], baseline[1:]
		}
		switch {
		case known != nil && known.Born != t.born:
			// It has come back into view, but this baseline never saw it leave.
			r.end(known, t.born-1, nil)
		case t.row >= 0:
			r.update(p, t, known)
		case known != nil:
			r.end(known, t.gone, t)
		}
	}
	for _, known := range baseline {
		r.end(known, header.Tick, nil)
	}
	table := p.sent.Slot(header.Tick)
	table.LastShot = p.lastShot
	packet := r.fit(p, &header, table)
	r.noteEffects(p)
	return packet
}

// add starts an update in place: they are too large to copy for every entity of every player.
func (r *replicator[S, I]) add(t *track, known *delta.Row) *delta.Update {
	r.updates, r.tracks = append(r.updates, delta.Update{}), append(r.tracks, t)
	u := &r.updates[len(r.updates)-1]
	u.Base = known
	return u
}

// update brings an entity in view up to date, with the fields that the player is to have.
func (r *replicator[S, I]) update(p *player, t *track, known *delta.Row) {
	sub, u := &r.subjects[t.row], r.add(t, known)
	u.ID, u.Born, u.Since, u.Gone = t.id, t.born, max(sub.since, t.born), t.gone
	if sub.owner == p.sees.as {
		u.Values = r.ownValues(p, t.row)
		return
	}
	var version int32
	if sub.team != 0 && sub.team == p.sees.team {
		version = 1
	}
	if sub.versions[version] == nil {
		sub.versions[version] = r.concealed(sub, audiences(p, sub))
	}
	u.Values, u.Shared = sub.versions[version], 2*t.row+version+1
}

// end takes an entity out of view without saying where it is now.
func (r *replicator[S, I]) end(known *delta.Row, gone wire.Tick, t *track) {
	u := r.add(t, known)
	u.ID, u.Born, u.Since, u.Gone = known.ID, known.Born, known.Since, gone
	u.Values = r.store.Keep(known.Values)
}

// chooseBaseline takes the newest acknowledged table, merged with older ones if it may have gaps.
func (r *replicator[S, I]) chooseBaseline(p *player, header *wire.Snapshot) *delta.Table {
	r.others, r.also = r.others[:0], 0
	base := p.sent.Get(p.ack.Newest)
	if base == nil {
		r.stats.FullSnapshots++
		r.baseline = r.baseline[:0]
		return &r.empty
	}
	header.Baseline = base.Tick
	terms := r.terms
	every, window := wire.Tick(terms.SnapshotEvery), terms.Window()
	if p.deferredAt >= base.Tick {
		// The baseline already has what was acknowledged a round trip before it, give or take.
		reach := min(int(2*(header.Tick-base.Tick)/every), window, 32)
		for age := 1; age <= reach; age++ {
			if other := p.sent.Get(base.Tick - wire.Tick(age)*every); other != nil && p.ack.Has(age) {
				r.also |= 1 << (age - 1)
				r.others = append(r.others, other)
			}
		}
	}
	r.baseline = delta.Baseline(r.baseline[:0], base, r.others)
	return base
}

// ownValues returns a row's values as its owner is sent them.
func (r *replicator[S, I]) ownValues(p *player, at int32) []int32 {
	layout := r.rules.layout
	values := r.concealed(&r.subjects[at], delta.InView|delta.Owning)
	if meta := layout.Meta(values); r.entities[at].driver == p {
		meta.Role |= delta.RolePredicted
		layout.SetMeta(values, meta)
	}
	return values
}

// concealed returns a row's values as some audiences are sent them.
func (r *replicator[S, I]) concealed(sub *subject, audiences delta.Audiences) []int32 {
	values := r.store.Keep(sub.values)
	if sub.parent < 0 {
		r.rules.layout.Conceal(values, audiences)
	}
	return values
}
