package netcode

import (
	"math"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// Corrections are followed back until this little of them is left on screen, in strides of
	// correctionStride at least.
	faintCorrection  = 1.0 / 128
	correctionStride = 40 * time.Millisecond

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

	blended []float64
	state   S
}

func newUnderstudy[S, I any](rules *rules[S, I], terms *wire.Terms, world *World[S], stats *ServerStats) *understudy[S, I] {
	return &understudy[S, I]{
		forecast: newForecast(rules, World[S]{period: world.period, level: world.level, walls: world.walls}),
		terms:    terms, stats: stats, horizon: terms.Period.Instant(terms.MaxRewind + terms.Coast + maxMargin),
		blended: make([]float64, rules.state.Width()),
	}
}

// sample is the avatar's muzzle at one instant of a replay.
type sample struct {
	muzzle geom.Vec3
	since  wire.Tick
}

// anyMuzzle reports whether accept takes one of the places where the claim's client can have drawn its
// muzzle. The first is the prediction itself. Each later one adds as much of an earlier correction as
// brings it nearer the claimed origin and can still have been on screen.
func (u *understudy[S, I]) anyMuzzle(c *claim, present wire.Tick, accept func(geom.Vec3) bool) bool {
	p, view, period := c.player, &c.View, u.terms.Period
	u.knowledge = knowledge{p.ID, shelf{p.sent, u.terms, &view.Held}, &p.inputs.ticks, p.launches}
	u.stats.RebuiltMuzzles++

	var drawn geom.Vec3
	var newer sample // the prediction that replaced this one, as it did so
	newest, base := p.sent.Get(view.Held.Newest), u.tables.upTo(min(view.Held.Newest, view.Own.Floor()))
	for until, first := view.Own, true; base != nil && until-base.Tick.Instant() <= u.horizon; first = false {
		weight := math.Exp2(-float64(period.Duration(view.Own-until)) / float64(correctionHalfLife))
		if weight < faintCorrection || !u.afford(p, present) {
			return false
		}
		from := u.adoptedAt(p, base, until)
		u.load(base, newest)
		early, _ := u.sampleAt(from)
		late, ok := u.sampleAt(until)
		switch {
		case !ok, !first && late.since != newer.since:
			return false
		case first:
			drawn = late.muzzle
		default:
			if jump := late.muzzle.Sub(newer.muzzle); jump.Len() > 0 {
				drawn = drawn.Add(jump.Scale(min(max(c.Origin.Sub(drawn).Dot(jump)/jump.Dot(jump), 0), weight)))
			}
		}
		if accept(drawn) {
			return true
		}
		if early.since != late.since {
			return false // nothing is smoothed across a teleport
		}
		newer, until, base = early, from, u.tables.upTo(base.Tick-period.Instant(correctionStride).Ceil())
	}
	return false
}

// adoptedAt returns the latest instant at which the client can have begun to predict from a table.
func (u *understudy[S, I]) adoptedAt(p *player, table *delta.Table, latest wire.Instant) wire.Instant {
	if since, ok := p.witness.HeldSince(table.Tick); ok {
		return min(max(since, table.Tick.Instant()+u.terms.Period.Instant(longestFrame)), latest)
	}
	return latest
}

func (u *understudy[S, I]) afford(p *player, present wire.Tick) bool {
	cost := u.terms.Period.Instant(replayCost)
	if p.rebuildsAt-present.Instant() > replayBurst*cost {
		return false
	}
	p.rebuildsAt = max(p.rebuildsAt, present.Instant()) + cost
	return true
}

// sampleAt replays up to an instant.
func (u *understudy[S, I]) sampleAt(at wire.Instant) (sample, bool) {
	for u.step(at.Floor() + 1) { //nolint:revive // the condition does the work
	}
	if u.self == nil {
		return sample{}, false
	}
	u.blend(u.self, at, u.blended)
	u.rules.state.UnpackBlended(&u.state, u.blended)
	return sample{u.rules.muzzle(&u.state, u.rules.layout.BlendedPosition(u.blended)), u.self.sinceBefore}, true
}
