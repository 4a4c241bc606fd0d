package arena

import (
	"math/rand/v2"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
)

// Options matter to the server only. A client uses the zero value.
type Options struct {
	NPCs       int   // targets that the server drives; the first is the runner
	Trace      Trace // targets replay it, in the open level
	ViewRadius float64
	Seed       uint64
}

// Configure returns a server's config with the level set.
func (o Options) Configure(config netcode.ServerConfig) netcode.ServerConfig {
	if config.Level = Yard; o.Trace != nil {
		config.Level = Open
	}
	return config
}

// match is what the server knows of one match beside its entities.
type match struct {
	Options
	random *rand.Rand
	centre geom.Vec3
	depots []depot
	replay func(*world)
	scene  body.Scene // scratch, and all that a client uses
}

// Game returns the rules for one match, or for one client.
func (o Options) Game() netcode.Game[State, Input] {
	m := &match{Options: o, random: rand.New(rand.NewPCG(o.Seed, 1))}
	return netcode.Game[State, Input]{
		State: (*State).fields, Input: (*Input).fields, Messages: []netcode.MessageKind{Killed},
		Step: m.step, Walls: walls, Hitboxes: Hitboxes, Reach: reach, Muzzle: Eye, Alive: (*State).Alive, Weapons: weapons,
		Start: m.start, Join: m.join, Rules: m.rules, Shot: applyShot,
		Team: func(s *State) int { return int(s.Team) }, ViewRadius: o.ViewRadius,
	}
}

// RoomGame is Game for any room.
func (o Options) RoomGame(string) netcode.Game[State, Input] { return o.Game() }

func (m *match) step(w *world, e *entity, in Input) {
	switch s := &e.State; {
	case s.Kind == Player && s.Alive():
		handle(w, s, in)
		m.move(w, e, in)
	case s.Kind == Door, s.Kind == Lift:
		s.Pos = fixtureAt(s.Kind, w.Time())
	case s.Kind == Rocket:
		fly(w, e)
	}
}

func (m *match) start(w *world) {
	if w.Level() == Yard {
		for _, kind := range []Kind{Door, Lift} {
			e := w.Spawn(placed(kind, fixtureAt(kind, w.Time())))
			e.Predicted, e.Global = true, true
		}
		m.depots = []depot{{at: geom.Vec3{Y: 10, Z: 0.4}}}
	}
	w.Spawn(State{Kind: Scoreboard})
	if m.Trace != nil {
		m.centre, m.replay = m.Trace.Middle(), m.Trace.Replay()
	}
	for n := range m.NPCs {
		target := Figure(Target, m.freeSpot(w))
		target.route.runner = n == 0
		w.Spawn(target)
	}
}

// join puts a player on the smaller team.
func (m *match) join(w *world, p netcode.Player) State {
	var sizes [Blue + 1]int
	for e := range w.All() {
		if e.State.Kind == Player {
			sizes[e.State.Team]++
		}
	}
	s := Figure(Player, m.freeSpot(w))
	if s.Name, s.Team, s.Endless = p.Tag, Red, w.Level() == Open; sizes[Blue] < sizes[Red] {
		s.Team = Blue
	}
	s.equip()
	return s
}

func (m *match) rules(w *world) {
	if m.replay != nil {
		m.replay(w)
	}
	for e := range w.All() {
		switch s := &e.State; {
		case s.Kind == Rocket:
			settle(w, e)
		case s.Kind <= Target && !s.Alive() && w.Tick() >= s.respawnAt:
			m.respawn(w, e)
		}
		switch s := &e.State; {
		case s.Kind != Target || !s.Alive() || m.replay != nil:
		case s.route.runner:
			pace(w, s)
		default:
			m.wander(w, e)
		}
	}
	for i := range m.depots {
		m.depots[i].serve(w)
	}
}

func (m *match) respawn(w *world, e *entity) {
	s := &e.State
	if s.State, s.Health, s.Crouch = (body.State{Pos: m.freeSpot(w)}), MaxHealth, 0; s.Kind == Player {
		s.equip()
	}
	w.Teleport(e)
}

func (m *match) freeSpot(w *world) geom.Vec3 {
	for {
		offset := func() float64 { return (float64(m.random.Float64()) - 0.5) * 2 * (HalfWidth - 5) }
		spot, free := m.centre.Add(geom.Vec3{X: offset(), Y: offset()}), true
		for _, wall := range w.Walls() {
			free = free && wall.Distance(spot.Add(geom.Vec3{Z: 1})) > 0.7
		}
		if free {
			return inBounds(spot)
		}
	}
}
