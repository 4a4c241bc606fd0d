package arena

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/hindsight/hindsight/internal/arena/trace"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Options matter to the server only. A client uses the zero value.
type Options struct {
	NPCs       int          // targets that the server drives; the first is the runner
	Trace      *trace.Trace // targets replay it, in the open level
	ViewRadius float64
	Seed       uint64
}

// Level returns the level that the server must be configured with.
func (o Options) Level() string {
	if o.Trace != nil {
		return Open
	}
	return Yard
}

// match is what the server knows of one match beside its entities.
type match struct {
	Options
	random     *rand.Rand
	centre     geom.Vec3
	scoreboard *entity
	players    map[wire.PlayerID]string
	blasts     []blast
	replayed   map[int]*entity
	lap        int
}

// Game returns the rules for one match.
func (o Options) Game() netcode.Game[State, Input] {
	m := &match{Options: o, random: rand.New(rand.NewPCG(o.Seed, 1)), players: map[wire.PlayerID]string{}, replayed: map[int]*entity{}}
	return netcode.Game[State, Input]{
		State: (*State).fields, Input: (*Input).fields, Messages: []netcode.MessageKind{Named, Killed},
		Step: m.step, Walls: walls, Hitboxes: Hitboxes, Reach: reach, Muzzle: Eye, Alive: (*State).Alive, Weapons: weapons,
		Start: m.start, Join: m.join, Rejoin: m.introduce, Leave: m.leave, Rules: m.rules, Shot: m.shot, ViewRadius: o.ViewRadius,
	}
}

func (m *match) step(w *world, e *entity, in Input) {
	switch s := &e.State; {
	case s.Kind == Player && s.Alive():
		move(w, s, in)
	case s.Kind == Door:
		s.Pos = doorAt(w.Time())
	case s.Kind == Rocket:
		m.fly(w, e)
	}
}

func (m *match) start(w *world) {
	m.scoreboard = w.Spawn(State{Kind: Scoreboard})
	m.scoreboard.Global = true
	if m.Trace != nil {
		m.centre = middle(m.Trace)
	}
	if w.Level() != Open {
		w.Spawn(State{Kind: Door, Pos: doorAt(0)})
	}
	for n := range m.NPCs {
		w.Spawn(State{Kind: Target, Pos: m.freeSpot(w), Health: MaxHealth, route: route{runner: n == 0}})
	}
}

// A name that cannot be queued leaves a label blank and nothing worse, so Send's errors are dropped.

func (m *match) introduce(w *world, to netcode.Player) {
	for _, id := range slices.Sorted(maps.Keys(m.players)) {
		_ = Named.Send(w.To(to.ID), Name{int(id), m.players[id]})
	}
}

func (m *match) join(w *world, p netcode.Player) State {
	m.introduce(w, p)
	m.players[p.ID] = p.Tag
	_ = Named.Send(w.ToAll(), Name{int(p.ID), p.Tag})
	return State{Kind: Player, Pos: m.freeSpot(w), Health: MaxHealth}
}

func (m *match) leave(w *world, p netcode.Player) {
	delete(m.players, p.ID)
	_ = Named.Send(w.ToAll(), Name{Player: int(p.ID)})
}

func (m *match) rules(w *world) {
	if m.Trace != nil {
		m.replay(w)
	}
	for e := range w.All() {
		switch s := &e.State; {
		case s.Kind == Rocket:
			m.fuse(w, e)
		case s.Kind <= Target && !s.Alive() && w.Tick() >= s.respawnAt:
			s.Pos, s.Health, s.Crouch = m.freeSpot(w), MaxHealth, 0
			w.Teleport(e)
		}
		switch s := &e.State; {
		case s.Kind != Target || !s.Alive() || m.Trace != nil:
		case s.route.runner:
			pace(w, s)
		default:
			m.wander(w, s)
		}
	}
	for _, b := range m.blasts {
		m.splash(w, b)
	}
	m.blasts = m.blasts[:0]
}

func (m *match) freeSpot(w *world) geom.Vec3 {
	for {
		offset := func() float64 { return (float64(m.random.Float64()) - 0.5) * 2 * (HalfWidth - 1) }
		spot, free := m.centre.Add(geom.Vec3{X: offset(), Y: offset()}), true
		for _, wall := range w.Walls() {
			free = free && wall.Distance(spot) > 2*halfBody
		}
		if free {
			return spot
		}
	}
}

// RoomGame is Game for any room.
func (o Options) RoomGame(string) netcode.Game[State, Input] { return o.Game() }
