package netcode

import (
	"math"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// Corrections are followed back until this little of them is left on screen.
	faintCorrection = 1.0 / 128
	fitRounds       = 16

	// A player may have one replay for each replayCost, and replayBurst of them at once.
	replayCost  = time.Millisecond
	replayBurst = 500
)

// understudy runs a client's prediction again, from the tables that it held and the inputs that it sent.
// So it knows where an honest client drew its avatar, whatever the server did to it meanwhile.
type understudy[S, I any] struct {
	*forecast[S, I]
	terms *wire.Terms
	stats *ServerStats
	// horizon is the oldest table that a prediction is taken to rest on: the longest round trip that can
	// fit the rewind limit, and the input margin.
	horizon wire.Instant

	// For the shot in hand.
	shooter  *player
	newest   *delta.Table
	present  wire.Tick
	remnants []remnant
	blended  []float64
	state    S
}

func newUnderstudy[S, I any](rules *rules[S, I], terms *wire.Terms, world *World[S], seen *pose.Scene[S], stats *ServerStats) *understudy[S, I] {
	return &understudy[S, I]{
		forecast: newForecast(rules, world.period, world.terrain, seen),
		terms:    terms, stats: stats, horizon: terms.Period.Instant(terms.MaxRewind + terms.Coast + maxMargin),
		blended: make([]float64, rules.state.Width()),
	}
}

// jump is a correction as it appeared on a client's screen.
type jump struct {
	jumpKey
	offset geom.Vec3 // of the muzzle, from the new prediction back to the old
}

type jumpKey struct {
	avatar   wire.ID
	from, to wire.Tick // the tables that the old prediction and the new rest on
	at       wire.Instant
}

// remnant is what may be left of a jump on screen.
type remnant struct {
	offset      geom.Vec3
	most, share float64
}

// anyMuzzle reports whether accept takes one of the places where the claim's client can have drawn its
// muzzle. The first is the prediction itself. Each later one allows for one more of the corrections that
// were still fading from the screen.
func (u *understudy[S, I]) anyMuzzle(c *claim, present wire.Tick, accept func(geom.Vec3) bool) bool {
	p, view := c.player, &c.View
	u.knowledge = knowledge{p.ID, shelf{p.sent, u.terms, &view.Held}, &p.inputs.ticks, p.launches, p.arsenal.spends}
	u.shooter, u.newest, u.present, u.remnants = p, p.sent.Get(view.Held.Newest), present, u.remnants[:0]
	u.stats.RebuiltMuzzles++

	base := u.tables.upTo(min(view.Held.Newest, view.Own.Floor()))
	drawn, _, ok := u.replay(base, view.Own)
	if !ok {
		return false
	}
	avatar, at := u.self.id, view.Own
	for changed := true; !changed || !accept(drawn); {
		at = u.adoptedAt(p, base, at)
		most := math.Exp2(-float64(u.terms.Period.Duration(view.Own-at)) / float64(correctionHalfLife))
		older := u.tables.upTo(base.Tick - 1)
		if most < faintCorrection || older == nil {
			return false
		}
		offset, ok := u.jump(jumpKey{avatar, older.Tick, base.Tick, at})
		if !ok {
			return false
		}
		if base, changed = older, offset.Len() > 0; changed {
			u.remnants = append(u.remnants, remnant{offset: offset, most: most})
			drawn = u.fit(drawn, c.Origin)
		}
	}
	return true
}

// fit moves drawn as near to the origin as the remnants allow, trying each in turn until they agree.
func (u *understudy[S, I]) fit(drawn, origin geom.Vec3) geom.Vec3 {
	for range fitRounds {
		for i := range u.remnants {
			r := &u.remnants[i]
			share := min(max(r.share+origin.Sub(drawn).Dot(r.offset)/r.offset.Dot(r.offset), 0), r.most)
			drawn, r.share = drawn.Add(r.offset.Scale(share-r.share)), share
		}
	}
	return drawn
}

// jump returns a correction's offset. It is kept, since a held trigger asks for it again with each round.
func (u *understudy[S, I]) jump(key jumpKey) (geom.Vec3, bool) {
	p := u.shooter
	if p.jumps == nil {
		p.jumps = make([]jump, u.terms.Window())
	}
	kept := &p.jumps[int(key.to/u.tables.every())%len(p.jumps)]
	if kept.jumpKey == key {
		return kept.offset, true
	}
	old, oldSince, oldOK := u.replay(u.tables.get(key.from), key.at)
	now, since, ok := u.replay(u.tables.get(key.to), key.at)
	if !ok || !oldOK {
		return geom.Vec3{}, false
	}
	// Nothing is smoothed across a teleport.
	if *kept = (jump{jumpKey: key}); since == oldSince {
		kept.offset = old.Sub(now)
	}
	return kept.offset, true
}

// adoptedAt returns the latest instant at which the client can have begun to predict from a table.
func (u *understudy[S, I]) adoptedAt(p *player, table *delta.Table, latest wire.Instant) wire.Instant {
	if since, ok := p.witness.HeldSince(table.Tick); ok {
		return min(max(since, table.Tick.Instant()+u.terms.Period.Instant(longestFrame)), latest)
	}
	return latest
}

// replay returns the avatar's muzzle at an instant, as predicted from a table. It fails for a table beyond
// the horizon, and for a player who has had their share of the server's time.
func (u *understudy[S, I]) replay(base *delta.Table, at wire.Instant) (muzzle geom.Vec3, since wire.Tick, ok bool) {
	p, now, cost := u.shooter, u.present.Instant(), u.terms.Period.Instant(replayCost)
	if base == nil || at-base.Tick.Instant() > u.horizon || p.replaysAt-now > replayBurst*cost {
		return muzzle, 0, false
	}
	p.replaysAt = max(p.replaysAt, now) + cost
	if u.load(base, u.newest); u.self == nil {
		return muzzle, 0, false
	}
	for u.step(at.Floor() + 1) { //nolint:revive // the condition does the work
	}
	u.blend(u.self, at, u.blended)
	var blank S
	u.state = blank
	u.show(u.self, u.blended, &u.state, &u.unpacker.pool)
	return u.rules.muzzle(&u.state, u.rules.layout.BlendedPosition(u.blended)), u.self.sinceBefore, true
}
