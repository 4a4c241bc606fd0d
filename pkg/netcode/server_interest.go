package netcode

import (
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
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
	offered    bool // its spawn has been sent at least once
}

// index prepares the present tick for every player's search.
func (r *replicator[S, I]) index() {
	s := r.server
	r.positions, r.everywhere, r.everything = r.positions[:0], r.everywhere[:0], r.everything[:0]
	for i, e := range s.recorded {
		r.positions = append(r.positions, s.rules.layout.Position(s.truth.Rows[i].Values))
		r.everything = append(r.everything, int32(i))
		if e.Global {
			r.everywhere = append(r.everywhere, int32(i))
		}
	}
	if s.rules.ViewRadius > 0 {
		r.grid.Fill(r.positions, s.rules.ViewRadius*hysteresis)
	}
}

// nearby returns the rows that may be in a viewer's sight, in order.
func (r *replicator[S, I]) nearby(viewer *Entity[S]) []int32 {
	if viewer != nil {
		at, _ := search(r.server.recorded, viewer.id)
		r.centre = r.positions[at]
	} else {
		r.centre = geom.Vec3{}
	}
	if r.server.rules.ViewRadius == 0 {
		return r.everything
	}
	r.near = r.grid.Near(append(r.near[:0], r.everywhere...), r.centre)
	slices.Sort(r.near)
	r.near = slices.Compact(r.near)
	return r.near
}

// retrack brings a player's tracks up to date with what is in view.
func (r *replicator[S, I]) retrack(p *player, base *delta.Table) {
	s := r.server
	tick, viewer := s.world.tick, s.world.Get(p.avatar)
	old, next := p.tracks, r.next[:0]
	hint := 0
	keep := func(t track) {
		if t.row < 0 && t.gone == 0 {
			t.gone = tick
		}
		if t.gone != 0 {
			// The track is done once the client has acknowledged its end, or has nothing to end.
			known := base.Find(t.id, &hint)
			if known != nil && known.Gone != 0 || known == nil && t.row < 0 {
				return
			}
		}
		next = append(next, t)
	}
	lose := func(before wire.ID) {
		for ; len(old) > 0 && old[0].id < before; old = old[1:] {
			old[0].row = -1
			keep(old[0])
		}
	}

	for _, at := range r.nearby(viewer) {
		e, row := s.recorded[at], s.truth.Rows[at]
		// Most despawned entities are ones that this player is already done with.
		if row.Gone != 0 && row.Born <= p.lastSent && (len(old) == 0 || old[0].id > row.ID) {
			continue
		}
		if s.rules.Visible != nil && e != viewer && !e.Global && !s.rules.Visible(viewer, e) {
			continue
		}
		lose(row.ID)
		if len(old) > 0 && old[0].id == row.ID {
			t := old[0]
			if old, t.row = old[1:], -1; t.gone == 0 || t.gone == row.Gone {
				t.row, t.gone = at, row.Gone
			}
			keep(t)
			continue
		}
		isNew := p.lastSent != 0 && row.Born > max(p.lastSent, r.staleBefore)
		inRange := s.rules.ViewRadius == 0 || e.Global || r.positions[at].Dist(r.centre) <= s.rules.ViewRadius
		if inRange && (isNew || row.Gone == 0) && len(next)+len(old) < delta.MaxRows/2 {
			t := track{id: row.ID, born: tick, gone: row.Gone, row: at}
			// For a newcomer nothing has come into view, and the true tick lets them share rows with the rest.
			if isNew || p.lastSent == 0 {
				t.born = row.Born
			}
			next = append(next, t)
		}
	}
	lose(^wire.ID(0))
	p.tracks, r.next = append(p.tracks[:0], next...), next
}
