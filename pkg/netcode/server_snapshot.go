package netcode

import (
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode/interest"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// A client that acknowledges nothing for silentAfter gets a snapshot only every probeEvery, and
	// only while it is heard from.
	silentAfter = 2 * time.Second
	probeEvery  = 250 * time.Millisecond
)

// replicator builds each player's snapshots. Its fields are scratch space, good for one tick.
type replicator[S, I any] struct {
	server *Server[S, I]

	grid                         interest.Grid
	positions                    []geom.Vec3
	everything, everywhere, near []int32
	centre                       geom.Vec3
	staleBefore                  wire.Tick
	public                       [][]int32 // by row: the values that all but its owner are sent

	empty    wire.Table
	others   []*wire.Table
	baseline []*wire.Row
	updates  []wire.Update
	tracks   []*track // by update; nil for an entity that only the baseline has
	queue    []waiting
}

func (r *replicator[S, I]) broadcast(now time.Duration) {
	s := r.server
	r.index()
	r.public = slices.Grow(r.public[:0], len(s.recorded))[:len(s.recorded)]
	clear(r.public)
	r.staleBefore = s.world.tick - wire.Tick(s.terms.Window()*s.terms.SnapshotEvery)
	for _, p := range s.players {
		p.sent.Expire(s.world.tick)
		silent := now-p.ackedAt > silentAfter && (p.heardAt <= p.sentAt || now-p.sentAt < probeEvery)
		if silent || p.budget <= 0 {
			s.stats.WithheldSnapshots++
			continue
		}
		packet := r.snapshot(p)
		p.sentAt, p.lastSent, p.echo.fresh = now, s.world.tick, false
		s.stats.Snapshots++
		s.stats.SnapshotBytes += len(packet)
		s.out.add(p.ID, Latest, packet)
	}
}

func (r *replicator[S, I]) snapshot(p *player) []byte {
	s := r.server
	header := wire.Snapshot{
		Tick: s.world.tick, Echo: p.echo.sequence, Hold: s.world.Time() - p.echo.at, Received: p.echo.received,
		InputAck: p.lastInput, ShotAck: uint8(p.lastShot),
	}
	base := r.chooseBaseline(p, &header)
	r.retrack(p, base)

	table := p.sent.Slot(header.Tick)
	table.Reset(header.Tick)
	r.updates, r.tracks = r.updates[:0], r.tracks[:0]
	baseline := r.baseline
	for i := range p.tracks {
		t := &p.tracks[i]
		for ; len(baseline) > 0 && baseline[0].ID < t.id; baseline = baseline[1:] {
			r.end(baseline[0], header.Tick, nil, table)
		}
		var known *wire.Row
		if len(baseline) > 0 && baseline[0].ID == t.id {
			known, baseline = baseline[0], baseline[1:]
		}
		switch {
		case known != nil && known.Born != t.born:
			// It has come back into view, but this baseline never saw it leave.
			r.end(known, t.born-1, nil, table)
		case t.row >= 0:
			row := &s.truth.Rows[t.row]
			u := r.add(t, known)
			u.Row.ID, u.Row.Born, u.Row.Since, u.Row.Gone = t.id, t.born, max(row.Since, t.born), t.gone
			u.Row.Values, u.Shared = r.valuesFor(p, t.row, table)
		case known != nil:
			r.end(known, t.gone, t, table)
		}
	}
	for _, known := range baseline {
		r.end(known, header.Tick, nil, table)
	}
	return r.fit(p, &header, table)
}

// add starts an update in place: they are too large to copy for every entity of every player.
func (r *replicator[S, I]) add(t *track, known *wire.Row) *wire.Update {
	r.updates, r.tracks = slices.Grow(r.updates, 1)[:len(r.updates)+1], append(r.tracks, t)
	u := &r.updates[len(r.updates)-1]
	u.Base, u.Skip, u.Shared = known, false, false
	return u
}

// end takes an entity out of view without saying where it is now.
func (r *replicator[S, I]) end(known *wire.Row, gone wire.Tick, t *track, table *wire.Table) {
	u := r.add(t, known)
	u.Row = *known
	u.Row.Gone, u.Row.Values = gone, table.Keep(known.Values)
}

// chooseBaseline takes the newest acknowledged table, merged with older ones if it may have gaps.
func (r *replicator[S, I]) chooseBaseline(p *player, header *wire.Snapshot) *wire.Table {
	r.others = r.others[:0]
	base := p.sent.Get(p.ack.Newest)
	if base == nil {
		r.server.stats.FullSnapshots++
		r.baseline = r.baseline[:0]
		return &r.empty
	}
	header.Baseline = base.Tick
	terms := &r.server.terms
	every, window := wire.Tick(terms.SnapshotEvery), terms.Window()
	if p.deferredAt >= base.Tick {
		// The baseline already has what was acknowledged a round trip before it, give or take.
		reach := min(int(2*(header.Tick-base.Tick)/every), window, 32)
		for age := 1; age <= reach; age++ {
			if other := p.sent.Get(base.Tick - wire.Tick(age)*every); other != nil && p.ack.Has(age) {
				header.Also |= 1 << (age - 1)
				r.others = append(r.others, other)
			}
		}
	}
	r.baseline = wire.Baseline(r.baseline[:0], base, r.others)
	return base
}

// valuesFor returns a row's values without the fields that the player is not to see.
func (r *replicator[S, I]) valuesFor(p *player, at int32, table *wire.Table) (_ []int32, shared bool) {
	s := r.server
	e, layout := s.recorded[at], s.rules.layout
	if e.owner == p.ID {
		values := table.Keep(s.truth.Rows[at].Values)
		layout.Conceal(values, wire.Owner)
		if meta := layout.Meta(values); e.driver == p {
			meta.Role |= wire.RolePredicted
			layout.SetMeta(values, meta)
		}
		return values, false
	}
	if r.public[at] == nil {
		r.public[at] = s.truth.Keep(s.truth.Rows[at].Values)
		if e.Predicted {
			layout.Conceal(r.public[at], wire.Predictors)
		} else {
			layout.Conceal(r.public[at], wire.Everyone)
		}
	}
	return r.public[at], true
}
