package netcode

import (
	"cmp"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/wire"
)

// spawnTimeout is how long a predicted launch flies without word from the server.
const spawnTimeout = 2 * time.Second

// guess is an entity that is simulated ahead of the server.
type guess[S any] struct {
	Entity[S]
	from          wire.Tick // the tick that it was last known at
	before, after packed    // its state at the tick before the world's, and at the world's
	sinceBefore   wire.Tick // its since at the tick before
	input         []int32   // an avatar's; another player's last is repeated
	driven        bool
	pass          int
	smoothing     // only a client uses it
}

// launched is a spawn that a client predicts until a snapshot has it.
type launched struct {
	id      wire.ID
	tick    wire.Tick
	state   packed
	firedAt time.Duration
	spawned wire.Tick // when the server made it; a client does not know
}

// knowledge is all that one client's prediction rests on.
type knowledge struct {
	player   wire.PlayerID
	tables   shelf
	inputs   *tickRing
	launches []launched
	spends   []spend
}

// forecast is a table with a player's inputs replayed on it. A client draws from it, and the server
// runs the same one to learn what an honest client would have drawn.
type forecast[S, I any] struct {
	inert[S]
	knowledge
	rules    *rules[S, I]
	world    World[S]
	scene    *pose.Scene[S]                                 // what is drawn in the past
	onEffect func(state *S, source wire.ID, tick wire.Tick) // may be nil

	base      *delta.Table
	context   []Entity[S]
	guesses   []*guess[S] // in order of id
	idle      []*guess[S]
	self      *guess[S]
	pressed   wire.Tick // the avatar's last input whose presses have acted
	owed      []spend   // those that the base does not show
	pass      int
	stack     delta.Stack
	stackPass int
	unpacker  unpacker

	stepInput, still I
	made             S
}

func newForecast[S, I any](rules *rules[S, I], period wire.Period, terrain *terrain, scene *pose.Scene[S]) *forecast[S, I] {
	f := &forecast[S, I]{rules: rules, world: rules.newWorld(period, terrain, true), scene: scene}
	f.world.host = f
	return f
}

// unload forgets every entity.
func (f *forecast[S, I]) unload() {
	f.base, f.self, f.launches = nil, nil, f.launches[:0]
	f.idle, f.guesses = append(f.idle, f.guesses...), f.guesses[:0]
}

// load starts again from a table. Which entities are predicted, and which is the avatar, goes by the
// newest one, as it does for those that are drawn in the past; so each is drawn in one way or the other.
func (f *forecast[S, I]) load(base, newest *delta.Table) {
	f.pass++
	f.unpacker.pool.Reset()
	f.base, f.self, f.world.tick = base, nil, base.Tick
	f.world.lists[0], f.world.lists[1] = f.world.lists[0][:0], f.world.lists[1][:0]
	f.context = slices.Grow(f.context[:0], len(base.Rows))
	layout, hint := f.rules.layout, 0
	avatar := avatarRow(layout, newest, f.player)
	for _, row := range base.Entities() {
		if row.Gone != 0 || avatar != nil && row.ID == avatar.ID {
			continue
		}
		if later := newest.Find(row.ID, &hint); later != nil && f.predicts(later) && !f.predicts(row) {
			f.adopt(newest, later)
		} else {
			f.adopt(base, row)
		}
	}
	if avatar != nil {
		table := newest
		if row := base.Find(avatar.ID, &hint); row != nil && row.Gone == 0 && layout.Meta(row.Values) == layout.Meta(avatar.Values) {
			table, avatar = base, row
		}
		f.self, f.pressed = f.adopt(table, avatar), table.Tick-table.PressLag
		f.owed = f.owed[:0]
		for _, s := range f.spends {
			if s.madeAt = 0; !s.shownBy(table.Tick, table.LastShot) {
				f.owed = append(f.owed, s)
			}
		}
	}
	for _, l := range f.launches {
		if base.Find(l.id, &hint) == nil && (l.spawned == 0 || base.Tick < l.spawned) {
			f.restore(l.id, delta.Meta{Owner: f.player}, l.tick, 0, l.state.values, l.state.attached)
		}
	}
	f.guesses = slices.DeleteFunc(f.guesses, func(g *guess[S]) bool {
		if g.pass != f.pass {
			f.idle = append(f.idle, g)
		}
		return g.pass != f.pass
	})
}

func (f *forecast[S, I]) predicts(row *delta.Row) bool {
	return f.rules.layout.Meta(row.Values).Role&delta.RolePredicted != 0
}

// adopt puts a row into the world: as a guess, which it returns, or as context.
func (f *forecast[S, I]) adopt(table *delta.Table, row *delta.Row) *guess[S] {
	layout := f.rules.layout
	meta := layout.Meta(row.Values)
	if !f.predicts(row) {
		f.context = append(f.context, Entity[S]{id: row.ID, owner: meta.Owner})
		e := &f.context[len(f.context)-1]
		f.rules.unpack(&e.State, row.ID, row, f.pagesOf(table), &f.unpacker)
		f.world.insert(e)
		return nil
	}
	row = f.tables.latest(table, row)
	g := f.restore(row.ID, meta, row.Sampled, row.Since, layout.State(row.Values), f.unpacker.Assemble(layout, row.ID, row.Values, f.pagesOf(table)))
	copy(g.input, layout.Input(row.Values))
	f.rules.input.Release(g.input)
	return g
}

// pagesOf returns the tables in which the pages of a table's rows are to be found.
func (f *forecast[S, I]) pagesOf(table *delta.Table) delta.Stack {
	if f.rules.paged && (f.stackPass != f.pass || f.stack[0] != table) {
		f.stack, f.stackPass = f.tables.stack(f.stack[:0], table), f.pass
	}
	return f.stack
}

// restore sets a guess to a known state.
func (f *forecast[S, I]) restore(id wire.ID, meta delta.Meta, tick, since wire.Tick, values, attached []int32) *guess[S] {
	at, known := slices.BinarySearchFunc(f.guesses, id, func(g *guess[S], id wire.ID) int { return cmp.Compare(g.id, id) })
	if !known {
		f.guesses = slices.Insert(f.guesses, at, f.newGuess())
	}
	g := f.guesses[at]
	g.Entity = Entity[S]{Predicted: true, id: id, owner: meta.Owner, since: since}
	g.from, g.sinceBefore, g.driven, g.pass = tick, since, meta.Role&delta.RoleAvatar != 0, f.pass
	g.before.set(values, attached)
	g.after.set(values, attached)
	if f.rules.state.Unpack(&g.State, values); f.rules.state.Kinded() {
		f.rules.state.UnpackAttached(&g.State, attached, &f.unpacker.pool)
		g.kind = values[0] + 1
	}
	f.world.insert(&g.Entity)
	f.world.tick = min(f.world.tick, tick)
	return g
}

func (f *forecast[S, I]) newGuess() *guess[S] {
	if n := len(f.idle) - 1; n >= 0 {
		g := f.idle[n]
		f.idle, g.shown = f.idle[:n], false
		return g
	}
	width := f.rules.state.Width()
	return &guess[S]{
		before: newPacked(width), after: newPacked(width), input: make([]int32, f.rules.input.Width()),
		smoothing: smoothing{truer: make([]float64, width), drawn: make([]float64, width)},
	}
}

// step runs the next tick on the way to target, and reports false once the world is there.
func (f *forecast[S, I]) step(target wire.Tick) bool {
	if f.base == nil || f.world.tick >= target {
		return false
	}
	tick := max(f.world.tick+1, target-f.inputs.size()+1)
	f.world.tick = tick
	// The state before this tick's Step gets the spend too, or blending would show it a little at a time.
	if g := f.self; g != nil && tick > g.from && makeSpends(f.owed, f.rules.Weapons, tick, &g.State) {
		f.rules.quantise(&g.Entity, &g.after)
	}
	f.world.convoy.board(&f.world)
	for _, g := range f.guesses {
		if tick > g.from {
			f.rules.step(&f.world, &g.Entity, f.inputOf(g))
		}
	}
	for _, g := range f.guesses {
		g.before, g.after, g.sinceBefore = g.after, g.before, g.since
		f.rules.quantise(&g.Entity, &g.after)
		if g.cut {
			g.since, g.cut = tick, false
		}
		if g.removed && g.gone == 0 {
			g.gone = tick
		}
	}
	return true
}

func (f *forecast[S, I]) inputOf(g *guess[S]) *I {
	ok := g.driven
	if tick := f.world.tick; g == f.self {
		// A press that the server has yet to act on stays predicted, as soon as it still can act.
		var values []int32
		values, ok = f.inputs.get(tick)
		copy(g.input, values)
		f.rules.input.Release(g.input)
		f.pressed = max(f.pressed, tick-f.inputs.size())
		nextPress(f.inputs, f.rules.input, f.world.period, &f.pressed, tick, tick, g.input)
	}
	if !ok {
		return &f.still
	}
	f.rules.input.Unpack(&f.stepInput, g.input)
	return &f.stepInput
}

// blend writes a guess's state at an instant in the world's last tick. As in the server's history,
// an entity stays where it is until the tick of its teleport.
func (f *forecast[S, I]) blend(g *guess[S], at wire.Instant, blended []float64) {
	fraction := at.Fraction()
	if g.since != g.sinceBefore {
		fraction = 0
	}
	layout := f.rules.layout
	if layout.Blend(blended, g.before.values, g.after.values, fraction); !layout.Rides {
		return
	}
	if from, to := f.anchor(g.before.values), f.anchor(g.after.values); from != nil || to != nil {
		at := layout.BlendedPosition(blended)
		layout.SetBlendedPosition(blended, f.seated(from, at).Lerp(f.seated(to, at), fraction))
	}
}

// anchor returns the entity that a state rides on, through any guesses, if that is drawn in the past. The
// forecast keeps it still, so what rides on it is predicted relative to it.
func (f *forecast[S, I]) anchor(values []int32) *Entity[S] {
	e := f.world.Get(f.rules.layout.Carrier(values))
	for depth := 0; e != nil && e.Predicted; depth++ {
		if e = f.world.Get(f.rules.state.Carrier(&e.State)); depth == schema.MaxCarriers {
			return nil
		}
	}
	return e
}

// seated moves a point from where the forecast has an anchor to where that is drawn.
func (f *forecast[S, I]) seated(anchor *Entity[S], at geom.Vec3) geom.Vec3 {
	if anchor != nil {
		if drawn, ok := f.scene.Place(anchor.id); ok {
			return f.rules.state.Snap(&anchor.State).Carry(drawn, at)
		}
	}
	return at
}

// show sets a blank state to a guess's blended one.
func (f *forecast[S, I]) show(g *guess[S], blended []float64, state *S, pool *schema.Pool) {
	f.rules.state.UnpackBlended(state, blended)
	f.rules.state.UnpackAttached(state, g.before.attached, pool)
}

func (f *forecast[S, I]) effect(state S, source *Entity[S]) {
	if source != nil && f.onEffect != nil {
		f.made = state
		f.onEffect(&f.made, source.id, f.world.tick)
	}
}

func (f *forecast[S, I]) avatar(id wire.PlayerID) *Entity[S] {
	if id == f.player && f.self != nil {
		return f.world.Get(f.self.id)
	}
	if row := avatarRow(f.rules.layout, f.base, id); row != nil {
		return f.world.Get(row.ID)
	}
	return nil
}
