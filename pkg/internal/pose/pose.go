package pose

import (
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/wire"
)

// blend is a state part of the way between two rows.
type blend struct {
	from, to *delta.Row
	weight   float64
}

func (b blend) write(l *delta.Layout, blended []float64) {
	l.Blend(blended, b.from.Values, b.to.Values, b.weight)
}

func (b blend) position(l *delta.Layout) geom.Vec3 {
	return l.Position(b.from.Values).Lerp(l.Position(b.to.Values), b.weight)
}

// pose is a blend whose position may have been carried on or bent.
type pose struct {
	blend
	position geom.Vec3
	coasting bool
}

// samples are one entity's rows around an instant, nearest first on each side.
type samples struct {
	past   [3]*delta.Row
	future [2]*delta.Row
	newest *delta.Row
	curved bool
	// predicted takes those of an entity that the client predicts too.
	predicted bool
}

// insert keeps rows in order of distance from the instant, each sampled tick once.
func insert(rows []*delta.Row, row *delta.Row, away wire.Tick) {
	for i, held := range rows {
		if held == nil || (held.Sampled-row.Sampled)*away > 0 {
			rows[i], row = row, held
		}
		if row == nil || held != nil && rows[i].Sampled == row.Sampled {
			return
		}
	}
}

// reel is the tables of one held set, newest first.
type reel struct {
	tables []*delta.Table
	hints  []int
}

// load reports whether the ring has every table named.
func (r *reel) load(ring *delta.Ring, held *wire.Held, terms *wire.Terms) bool {
	r.tables, r.hints = r.tables[:0], r.hints[:0]
	for age := range terms.Window() + 1 {
		if held.Has(age) {
			table := ring.Get(held.Newest - wire.Tick(age*terms.SnapshotEvery))
			if table == nil {
				return false
			}
			r.tables, r.hints = append(r.tables, table), append(r.hints, 0)
		}
	}
	return true
}

// gather finds an entity's samples, and reports whether it is drawn from them at that instant.
// A table holds older samples of what the budget skipped, so a newer table does not always have
// the newer sample, and the search goes on until no older table could have a better one.
func (r *reel) gather(l *delta.Layout, id wire.ID, at wire.Instant, s *samples) bool {
	for i, table := range r.tables {
		if s.newest != nil && (table.Tick < s.newest.Born || s.enough(table.Tick)) {
			break
		}
		row := table.Find(id, &r.hints[i])
		if row == nil {
			if s.newest == nil && table.Tick.Instant() <= at {
				return false
			}
			continue
		}
		if s.newest == nil {
			role := l.Meta(row.Values).Role
			if role&delta.RoleEffect != 0 || role&delta.RolePredicted != 0 && !s.predicted {
				return false
			}
			if row.Born.Instant() > at {
				continue
			}
			s.curved, s.newest = role&delta.RoleCurved != 0, row
		}
		switch {
		case row.Born != s.newest.Born:
			continue
		case row.Gone != 0 && row.Gone.Instant() <= at:
			return false
		case row.Sampled.Instant() <= at:
			insert(s.past[:], row, -1)
		default:
			insert(s.future[:], row, 1)
		}
		if row.Sampled > s.newest.Sampled {
			s.newest = row
		}
	}
	return s.newest != nil
}

func (s *samples) enough(table wire.Tick) bool {
	oldest := s.past[1]
	if s.curved {
		oldest = s.past[2]
	} else if continuous(s.past[0], s.future[0]) {
		oldest = s.past[0]
	}
	return oldest != nil && table <= oldest.Sampled
}

func continuous(a, b *delta.Row) bool { return a != nil && b != nil && a.Since == b.Since }

// painter is the one function that turns samples into a pose, for client and server alike.
type painter struct {
	layout *delta.Layout
	terms  wire.Terms
}

func (p *painter) pose(r *reel, id wire.ID, at wire.Instant, switches wire.Switches) (pose, bool) {
	return p.paint(r, id, at, switches, samples{})
}

func (p *painter) paint(r *reel, id wire.ID, at wire.Instant, switches wire.Switches, s samples) (pose, bool) {
	if !r.gather(p.layout, id, at, &s) {
		return pose{}, false
	}
	before, after := s.past[0], s.future[0]
	switch {
	case after == nil:
	case switches.NoInterpolation:
		return p.hold(s.newest), true
	case continuous(before, after):
		from := before.Sampled.Instant()
		between := blend{before, after, float64(at-from) / float64(after.Sampled.Instant()-from)}
		if s.curved {
			return pose{blend: between, position: p.hermite(&s, between.weight)}, true
		}
		return pose{blend: between, position: between.position(p.layout)}, true
	case before == nil || after.Since.Instant() <= at:
		return p.hold(after), true
	default:
		// A teleport is ahead: stop at the last tick before it.
		at = min(at, (after.Since - 1).Instant())
	}

	held := p.hold(before)
	if ahead := at - before.Sampled.Instant(); ahead > 0 {
		held.coasting = true
		if !switches.NoCoasting {
			seconds := min(p.terms.Period.Duration(ahead), p.terms.Coast).Seconds()
			held.position = held.position.Add(p.coast(&s, seconds))
		}
	}
	return held, true
}

func (p *painter) hold(row *delta.Row) pose {
	return pose{blend: blend{row, row, 0}, position: p.layout.Position(row.Values)}
}

func (p *painter) curved(row *delta.Row) bool {
	return p.layout.Meta(row.Values).Role&delta.RoleCurved != 0
}
