package netcode

import (
	"slices"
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

// replicator builds each player's snapshots. Its fields but the stores are scratch space, good for one tick.
type replicator[S, I any] struct {
	server *Server[S, I]

	grid                         interest.Grid
	positions                    []geom.Vec3
	everything, everywhere, near []int32
	centre                       geom.Vec3
	staleBefore                  wire.Tick
	subjects                     []subject // by row

	stores   *delta.Ring // the rows of every player's tables, which expire together
	store    *delta.Table
	encoder  delta.Encoder
	fresh    []track
	empty    delta.Table
	also     uint32 // which of the tables before the baseline are merged into it
	others   []*delta.Table
	baseline []*delta.Row
	updates  []delta.Update
	tracks   []*track // by update; nil for an entity that only the baseline has
	queue    []waiting
}

func newReplicator[S, I any](s *Server[S, I]) replicator[S, I] {
	return replicator[S, I]{server: s, stores: delta.NewRing(&s.terms)}
}

func (r *replicator[S, I]) broadcast(now time.Duration) {
	s := r.server
	if s.rules.ViewRadius > 0 {
		r.grid.Fill(r.positions, s.rules.ViewRadius*hysteresis)
	}
	r.store = r.stores.Slot(s.world.tick)
	r.store.Reset(s.world.tick)
	r.encoder.Begin(r.store, len(s.recorded))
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

	r.updates, r.tracks = r.updates[:0], r.tracks[:0]
	baseline := r.baseline
	for i := range p.tracks {
		t := &p.tracks[i]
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
			sub, u := &r.subjects[t.row], r.add(t, known)
			u.ID, u.Born, u.Since, u.Gone = t.id, t.born, max(sub.since, t.born), t.gone
			switch {
			case sub.owner == p.ID:
				u.Values = r.ownValues(p, t.row)
			case !sub.concealed:
				sub.values, sub.concealed = r.publicValues(sub), true
				fallthrough
			default:
				u.Values, u.Shared = sub.values, t.row+1
			}
		case known != nil:
			r.end(known, t.gone, t)
		}
	}
	for _, known := range baseline {
		r.end(known, header.Tick, nil)
	}
	return r.fit(p, &header, p.sent.Slot(header.Tick))
}

// add starts an update in place: they are too large to copy for every entity of every player.
func (r *replicator[S, I]) add(t *track, known *delta.Row) *delta.Update {
	r.updates, r.tracks = slices.Grow(r.updates, 1)[:len(r.updates)+1], append(r.tracks, t)
	u := &r.updates[len(r.updates)-1]
	u.Base, u.Skip, u.Shared = known, false, 0
	return u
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
	s, layout := r.server, r.server.rules.layout
	values := r.store.Keep(s.truth.Rows[at].Values)
	layout.Conceal(values, wire.Owner)
	if meta := layout.Meta(values); s.recorded[at].driver == p {
		meta.Role |= delta.RolePredicted
		layout.SetMeta(values, meta)
	}
	return values
}

// publicValues returns them as everyone else is.
func (r *replicator[S, I]) publicValues(sub *subject) []int32 {
	audience := wire.Everyone
	if sub.predicted {
		audience = wire.Predictors
	}
	values := r.store.Keep(sub.values)
	r.server.rules.layout.Conceal(values, audience)
	return values
}
