package netcode

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/wire"
)

// correctionHalfLife is how fast a correction fades from the screen.
const correctionHalfLife = 50 * time.Millisecond

// smoothing hides a correction: what is shown is the true guess plus weight × (drawn - truer).
type smoothing struct {
	drawn, truer []float64 // the pose just before and just after the last replay
	weight       float64
	shown        bool
	shownSince   wire.Tick
	unconfirmed  bool // it is a launch that no snapshot has had
}

// predictor keeps a forecast one tick past the client's own instant, and hides its corrections.
type predictor[S, I any] struct {
	*forecast[S, I]
	effects *effects[S]
	monitor *monitor[S]
	notices *batch[Notice]

	own               wire.Instant
	now               time.Duration
	baseTick, newest  wire.Tick // the tables that the forecast was loaded from
	dirty, overflowed bool
	blended           []float64
	carriers          [][]float64 // spare ones of those, for place
}

// advance brings the forecast up to the client's own instant.
func (p *predictor[S, I]) advance(now time.Duration, own wire.Instant, newest wire.Tick) {
	kept := math.Exp2(-float64(now-p.now) / float64(correctionHalfLife))
	p.now, p.own = now, own
	if p.cancel(func(l launched) bool { return now-l.firedAt > spawnTimeout }) {
		p.notices.add(SpawnTimedOut)
	}
	// Stepping the old guess first gives the pose that a correction is eased from.
	p.simulate()
	for _, g := range p.guesses {
		if g.weight *= kept; g.sinceBefore != g.shownSince {
			g.weight, g.shownSince = 0, g.sinceBefore
		}
	}
	if base := p.tables.upTo(min(newest, own.Floor())); base != nil {
		latest := p.tables.upTo(newest)
		if base.Tick > p.baseTick || p.dirty || newest > p.newest && p.recast(base, latest) {
			p.rebase(base, latest)
		}
	}
	p.newest = newest
}

// recast reports whether the newest table predicts other entities than the base, or has another avatar.
func (p *predictor[S, I]) recast(base, newest *delta.Table) bool {
	layout, hint := p.rules.layout, 0
	return slices.ContainsFunc(newest.Entities(), func(row *delta.Row) bool {
		meta, before := layout.Meta(row.Values), base.Find(row.ID, &hint)
		if before == nil {
			return meta.Owner == p.player && meta.Role&delta.RoleAvatar != 0
		}
		return meta != layout.Meta(before.Values)
	})
}

func (p *predictor[S, I]) simulate() {
	for p.step(p.own.Floor() + 1) {
		if p.self != nil {
			p.monitor.predicted(p.self.id, p.world.tick, p.self.since, p.self.after.values)
		}
	}
}

// rebase starts again from a table, and replays up to the client's own instant.
func (p *predictor[S, I]) rebase(base, newest *delta.Table) {
	for _, g := range p.guesses {
		p.pose(g, p.blended)
		copy(g.drawn, p.blended)
		g.unconfirmed = slices.ContainsFunc(p.launches, func(l launched) bool { return l.id == g.id })
	}
	p.cancel(func(l launched) bool { return base.Find(l.id, new(int)) != nil })
	p.spends = slices.DeleteFunc(p.spends, func(s spend) bool { return s.shownBy(base.Tick, base.LastShot) })
	self := p.self
	p.monitor.leaveFrame(p.anchor)
	p.load(base, newest)
	p.monitor.enterFrame(p.anchor)
	if p.self != nil {
		p.effects.control(p.self.id)
		p.monitor.confirmed(p.self.id, p.self.from, p.self.since, p.self.after.values)
	}
	p.effects.beginReplay(base.Tick)
	p.simulate()
	if p.monitor.endReplay() || p.self != self {
		p.effects.doubtAfter(p.baseTick)
	}

	overflowed := p.own.Floor()+1-base.Tick > p.inputs.size()
	if overflowed && !p.overflowed {
		p.notices.add(InputOverflow)
	}
	p.baseTick, p.dirty, p.overflowed = base.Tick, false, overflowed
	for _, g := range p.guesses {
		p.blend(g, p.own, g.truer)
		// A launch that has met the server's has not jumped; anything else with a new Since has.
		continuous := g.shown && (g.sinceBefore == g.shownSince || g.unconfirmed)
		// A correction that is down to a hundredth of a step ends, which by halving it never would.
		faded := slices.EqualFunc(g.drawn, g.truer, func(a, b float64) bool { return math.Abs(a-b) < 0.01 })
		if g.weight, g.shown, g.shownSince = 0, true, g.sinceBefore; continuous && !faded {
			g.weight = 1
		}
	}
}

// launch adds a predicted spawn, drawn from the muzzle.
func (p *predictor[S, I]) launch(id wire.ID, at wire.Instant, state S) {
	l := launched{id: id, tick: at.Floor(), state: newPacked(p.rules.state.Width()), firedAt: p.now}
	p.rules.state.Unshare(&state)
	p.rules.quantise(&Entity[S]{State: state}, &l.state)
	p.launches, p.dirty = append(p.launches, l), true
	p.advance(p.now, p.own, p.newest)
	for _, g := range p.guesses {
		if g.id == id {
			p.rules.layout.Blend(g.drawn, l.state.values, l.state.values, 0)
			g.weight = 1
		}
	}
}

// spend predicts a shot's call of Weapon.Fire.
func (p *predictor[S, I]) spend(s spend) {
	p.spends, p.owed = append(p.spends, s), append(p.owed, s)
}

// refund takes that back.
func (p *predictor[S, I]) refund(shot uint32) {
	before := len(p.spends)
	p.spends = slices.DeleteFunc(p.spends, func(s spend) bool { return s.shot == shot })
	p.dirty = p.dirty || len(p.spends) < before
}

// cancel takes back the launches that match, and reports whether there were any.
func (p *predictor[S, I]) cancel(match func(launched) bool) bool {
	before := len(p.launches)
	p.launches = slices.DeleteFunc(p.launches, match)
	p.dirty = p.dirty || len(p.launches) < before
	return len(p.launches) < before
}

// pose writes what is shown of a guess.
func (p *predictor[S, I]) pose(g *guess[S], blended []float64) {
	if p.blend(g, p.own, blended); g.weight > 0 {
		p.rules.layout.Shift(blended, g.truer, g.drawn, g.weight)
	}
}

// place returns where a carrier is drawn, if it is a guess. Posing it may ask for another's place.
func (p *predictor[S, I]) place(id wire.ID) (schema.Place, bool) {
	at := slices.IndexFunc(p.guesses, func(g *guess[S]) bool { return g.id == id })
	if at < 0 {
		return schema.Place{}, false
	}
	if len(p.carriers) == 0 {
		p.carriers = append(p.carriers, make([]float64, len(p.blended)))
	}
	last := len(p.carriers) - 1
	blended := p.carriers[last]
	p.carriers = p.carriers[:last]
	p.pose(p.guesses[at], blended)
	p.carriers = append(p.carriers, blended)
	return schema.Place{Pos: p.rules.layout.BlendedPosition(blended), Heading: p.rules.layout.BlendedHeading(blended)}, true
}

// draw appends the guesses to the interpolated entities, and returns the avatar's place among them, or -1.
func (p *predictor[S, I]) draw(entities []Drawn[S], pool *schema.Pool) (_ []Drawn[S], self int) {
	self, interpolated := -1, len(entities)
	for _, g := range p.guesses {
		// With input delay a guess rests on an older table, and may be drawn in the past by now.
		if g.gone != 0 && g.gone.Instant() <= p.own || hasDrawn(entities[:interpolated], g.id) {
			continue
		}
		p.pose(g, p.blended)
		entities = append(entities, Drawn[S]{
			ID: g.id, Owner: g.owner, Position: p.rules.layout.BlendedPosition(p.blended), Predicted: true, Since: g.sinceBefore,
		})
		state := &entities[len(entities)-1].State
		if p.show(g, p.blended, state, pool); g != p.self {
			continue
		}
		self = len(entities) - 1
		for _, s := range p.owed {
			if s.madeAt == 0 {
				p.rules.Weapons[s.weapon].Fire(state)
			}
		}
	}
	return entities, self
}

// hasDrawn searches entities that are in order of id.
func hasDrawn[S any](entities []Drawn[S], id wire.ID) bool {
	at := sort.Search(len(entities), func(i int) bool { return entities[i].ID >= id })
	return at < len(entities) && entities[at].ID == id
}
