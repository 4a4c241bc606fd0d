package netcode

import (
	"cmp"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/wire"
)

// spawnTimeout is how long a predicted launch flies without word from the server.
const spawnTimeout = 2 * time.Second

// guess is an entity that the client simulates ahead of the server.
type guess[S any] struct {
	Entity[S]
	from          wire.Tick // the tick that it was last known at
	before, after []int32   // its state at the tick before the world's, and at the world's
	input         []int32   // its owner's last, if it is someone else's avatar
	driven        bool
	pass          int
	smoothing
}

// launched is a predicted spawn that no snapshot has had yet.
type launched struct {
	id      wire.ID
	tick    wire.Tick
	values  []int32
	firedAt time.Duration
}

// predictor keeps a world one tick past the client's own instant: the newest usable snapshot, with
// the inputs since then replayed on it.
type predictor[S, I any] struct {
	*Client[S, I]
	world    World[S]
	base     wire.Tick
	context  []Entity[S]
	guesses  []*guess[S] // in order of id
	idle     []*guess[S]
	self     *guess[S]
	launches []launched
	pass     int

	dirty, overflowed bool
	simulated         wire.Tick // ticks up to here are replays
	monitor           monitor
	blended           []float64
	stepInput, still  I
}

func (p *predictor[S, I]) init(c *Client[S, I]) {
	p.Client = c
	p.world = World[S]{period: c.terms.Period, level: c.welcome.Level, walls: c.caster.Walls, host: p}
	p.blended = make([]float64, c.rules.state.Width())
	p.monitor.predicted = newTickRing(c.uplink.inputs.size(), c.rules.state.Width())
}

// advance brings the world up to the client's own instant.
func (p *predictor[S, I]) advance() {
	target := p.view.Own.Floor() + 1
	p.launches = slices.DeleteFunc(p.launches, func(l launched) bool {
		expired := p.now-l.firedAt > spawnTimeout
		if expired {
			p.dirty = true
			p.notices.add(SpawnTimedOut)
		}
		return expired
	})
	p.decay()
	// Stepping the old guess first gives the pose that a correction is eased from.
	p.simulate(target)

	every := p.mirror.every
	held := heldIn(p.mirror.ring, min(p.mirror.newest, (target-1)/every*every), p.terms)
	if held.Newest != 0 && (held.Newest > p.base || p.dirty) {
		p.rebase(p.mirror.ring.Get(held.Newest), target)
	}
}

func (p *predictor[S, I]) simulate(target wire.Tick) {
	if p.base == 0 {
		return
	}
	for tick := max(p.world.tick+1, target-p.uplink.inputs.size()+1); tick <= target; tick++ {
		p.world.tick = tick
		for _, g := range p.guesses {
			if tick > g.from {
				p.rules.step(&p.world, &g.Entity, p.inputOf(g))
			}
		}
		for _, g := range p.guesses {
			g.before, g.after = g.after, g.before
			p.rules.quantise(&g.Entity, g.after)
			if g.cut {
				copy(g.before, g.after)
				g.cut = false
			}
			if g.removed && g.gone == 0 {
				g.gone = tick
			}
		}
		if p.self != nil {
			copy(p.monitor.predicted.put(tick), p.self.after)
		}
		p.simulated = max(p.simulated, tick)
	}
}

func (p *predictor[S, I]) inputOf(g *guess[S]) *I {
	values, ok := g.input, g.driven
	if g == p.self {
		values, ok = p.uplink.inputs.get(p.world.tick)
	}
	if !ok {
		return &p.still
	}
	p.rules.input.Unpack(&p.stepInput, values)
	return &p.stepInput
}

// rebase starts again from a table, and replays up to the target tick.
func (p *predictor[S, I]) rebase(table *delta.Table, target wire.Tick) {
	for _, g := range p.guesses {
		p.pose(g)
		copy(g.drawn, p.blended)
	}
	p.pass++
	p.self, p.dirty, p.world.tick = nil, false, table.Tick
	p.world.lists[0], p.world.lists[1] = p.world.lists[0][:0], p.world.lists[1][:0]
	p.context = slices.Grow(p.context[:0], len(table.Rows))
	for _, row := range table.Rows {
		p.adopt(table, row)
	}
	p.launches = slices.DeleteFunc(p.launches, func(l launched) bool { return table.Find(l.id, new(int)) != nil })
	for _, l := range p.launches {
		p.restore(l.id, delta.Meta{Owner: p.welcome.Player}, l.tick, 0, l.values)
	}
	p.guesses = slices.DeleteFunc(p.guesses, func(g *guess[S]) bool {
		if g.pass != p.pass {
			p.idle = append(p.idle, g)
		}
		return g.pass != p.pass
	})

	overflowed := target-table.Tick > p.uplink.inputs.size()
	if overflowed && !p.overflowed {
		p.notices.add(InputOverflow)
	}
	p.base, p.overflowed = table.Tick, overflowed
	p.simulate(target)
	for _, g := range p.guesses {
		p.blend(g, g.truer)
		g.dropIfFaded()
	}
}

// adopt puts a row into the world, as a guess or as context.
func (p *predictor[S, I]) adopt(table *delta.Table, row *delta.Row) {
	if row.Gone != 0 {
		return
	}
	layout := p.rules.layout
	meta := layout.Meta(row.Values)
	if meta.Role&delta.RolePredicted == 0 {
		p.context = append(p.context, Entity[S]{id: row.ID, owner: meta.Owner})
		e := &p.context[len(p.context)-1]
		p.rules.state.Unpack(&e.State, row.Values)
		p.world.insert(e)
		return
	}
	row = p.mirror.latest(table, row)
	g := p.restore(row.ID, meta, row.Sampled, row.Since, row.Values)
	copy(g.input, layout.Input(row.Values))
	p.rules.input.Release(g.input)
	if g.driven && meta.Owner == p.welcome.Player {
		p.self = g
		if table.Tick > p.base {
			p.checkPrediction(row)
		}
	}
}

// restore sets a guess to a known state.
func (p *predictor[S, I]) restore(id wire.ID, meta delta.Meta, tick, since wire.Tick, values []int32) *guess[S] {
	at, known := slices.BinarySearchFunc(p.guesses, id, func(g *guess[S], id wire.ID) int { return cmp.Compare(g.id, id) })
	if !known {
		p.guesses = slices.Insert(p.guesses, at, p.newGuess())
	}
	g := p.guesses[at]
	// A launch that has met the server's has not jumped; anything else with a new Since has.
	if g.weight = 1; !known || g.since != since && g.since != 0 {
		g.weight = 0
	}
	g.Entity = Entity[S]{Predicted: true, id: id, owner: meta.Owner, since: since}
	g.from, g.driven, g.pass = tick, meta.Role&delta.RoleAvatar != 0, p.pass
	copy(g.before, values)
	copy(g.after, values)
	p.rules.state.Unpack(&g.State, values)
	p.world.insert(&g.Entity)
	p.world.tick = min(p.world.tick, tick)
	return g
}

func (p *predictor[S, I]) newGuess() *guess[S] {
	if n := len(p.idle) - 1; n >= 0 {
		g := p.idle[n]
		p.idle = p.idle[:n]
		return g
	}
	width := p.rules.state.Width()
	return &guess[S]{
		before: make([]int32, width), after: make([]int32, width), input: make([]int32, p.rules.input.Width()),
		smoothing: smoothing{truer: make([]float64, width), drawn: make([]float64, width)},
	}
}

// launch adds a predicted spawn, drawn from the muzzle.
func (p *predictor[S, I]) launch(id wire.ID, at wire.Instant, state S) {
	l := launched{id, at.Floor(), make([]int32, p.rules.state.Width()), p.now}
	p.rules.state.Pack(l.values, &state)
	p.launches, p.dirty = append(p.launches, l), true
	p.advance()
	for _, g := range p.guesses {
		if g.id == id {
			p.rules.layout.Blend(g.drawn, l.values, l.values, 0)
			g.weight = 1
		}
	}
}

// cancel takes back a launch that the server refused.
func (p *predictor[S, I]) cancel(id wire.ID) {
	before := len(p.launches)
	p.launches = slices.DeleteFunc(p.launches, func(l launched) bool { return l.id == id })
	p.dirty = p.dirty || len(p.launches) < before
}

func (p *predictor[S, I]) spawn(state S) *Entity[S] { return &Entity[S]{State: state} }

func (p *predictor[S, I]) control(wire.PlayerID, *Entity[S]) {}

func (p *predictor[S, I]) recall(wire.ID, wire.Instant) (none S, ok bool) { return none, false }

func (p *predictor[S, I]) outbox(wire.PlayerID, bool) Outbox { return nowhere{} }

func (p *predictor[S, I]) roster() []*player { return nil }

type nowhere struct{}

func (nowhere) mailbox() mailbox { return mailbox{} }

func (p *predictor[S, I]) effect(state S, source *Entity[S]) {
	if source != nil {
		p.effects.predict(state, origin{delta.ShortID(source.id), p.world.tick}, p.world.tick <= p.simulated)
	}
}

func (p *predictor[S, I]) avatar(id wire.PlayerID) *Entity[S] {
	if table := p.mirror.ring.Get(p.base); table != nil {
		if row := avatarRow(p.rules.layout, table, id); row != nil {
			return p.world.Get(row.ID)
		}
	}
	return nil
}
