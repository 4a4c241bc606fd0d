package arena

import (
	"math/rand/v2"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Options matter to the server only. A client uses the zero value.
type Options struct {
	NPCs       int    // targets that the server drives; in the built-in levels, the first runs to and fro
	Trace      Trace  // targets replay it, in the open level
	Level      *Level // in place of the yard
	Hide       bool   // players are not sent the enemies whom the level hides
	ViewRadius float64
	Seed       uint64
}

// Configure returns a server's config with the level set. Without that, the match is in the open level.
func (o Options) Configure(config netcode.ServerConfig) netcode.ServerConfig {
	if config.Level = Open; o.Trace == nil {
		l := o.level()
		config.KillCam = killCamLength
		config.Level, config.Mesh, config.HideBehindWalls, config.SeeThrough = l.name, l.mesh, o.Hide, l.glass
	}
	return config
}

func (o Options) level() *Level {
	if o.Level == nil {
		return yard()
	}
	return o.Level
}

// match is what the server knows of one match beside its entities.
type match struct {
	Options
	random    *rand.Rand
	centre    geom.Vec3
	depots    []depot
	following map[wire.PlayerID]wire.PlayerID // by spectator
	replay    func(*world)
	scene     body.Scene // scratch, and all that a client uses
}

// Game returns the rules for one match, or for one client.
func (o Options) Game() netcode.Game[State, Input] {
	m := &match{Options: o, random: rand.New(rand.NewPCG(o.Seed, 1)), following: map[wire.PlayerID]wire.PlayerID{}}
	return netcode.Game[State, Input]{
		State: (*State).fields, Input: (*Input).fields, Messages: []netcode.MessageKind{Killed, Follow},
		Step: m.step, Hitboxes: Hitboxes, Reach: reach, Muzzle: Eye, Alive: (*State).Alive, Weapons: weapons,
		Start: m.start, Join: m.join, Rules: m.rules, Shot: applyShot, Receive: m.receive,
		Spectate: func(w *world, p netcode.Player) { m.follow(w, p.ID, anyPlayer(w)) },
		Team:     func(s *State) int { return int(s.Team) }, ViewRadius: o.ViewRadius,
	}
}

// RoomGame is Game for any room.
func (o Options) RoomGame(string) netcode.Game[State, Input] { return o.Game() }

func (m *match) step(w *world, e *entity, in Input) {
	e.State.wantsKillCam = in.KillCam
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
	if !isOpen(w) && m.Level == nil {
		for _, kind := range []Kind{Door, Lift} {
			e := w.Spawn(placed(kind, fixtureAt(kind, w.Time())))
			e.Predicted, e.Global = true, true
		}
	}
	if !isOpen(w) {
		for _, at := range m.level().depots {
			m.depots = append(m.depots, depot{at: at})
		}
	}
	w.Spawn(State{Kind: Scoreboard})
	if m.Trace != nil {
		m.centre, m.replay = m.Trace.Middle(), m.Trace.Replay()
	}
	for n := range m.NPCs {
		target := State{Kind: Target, route: route{runner: n == 0 && m.Level == nil}}
		m.spawn(w, &target)
		w.Spawn(target)
	}
}

// join puts a player on the smaller team. They come to life once they have the level.
func (m *match) join(w *world, p netcode.Player) State {
	var sizes [Blue + 1]int
	for e := range w.All() {
		if e.State.Kind == Player {
			sizes[e.State.Team]++
		}
	}
	s := State{Kind: Player, Name: p.Tag, Team: Red, Endless: isOpen(w)}
	if sizes[Blue] < sizes[Red] {
		s.Team = Blue
	}
	if m.spawn(w, &s); !isOpen(w) {
		s.Health = 0
	}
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
		case s.Kind <= Target && !s.Alive() && respawnDue(w, s) && !w.Loading(e.Owner()):
			m.spawn(w, s)
			w.Teleport(e)
		case s.Alive() && hasFallenOff(w, s):
			die(w, s)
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
	m.seatSpectators(w)
}

// spawn brings a figure to life.
func (m *match) spawn(w *world, s *State) {
	s.State, s.Health, s.Crouch, s.On = body.State{Pos: m.spawnPoint(w, s.Team)}, MaxHealth, 0, 0
	if s.route.home = s.Pos; s.Kind == Player {
		s.equip()
	}
}

// spawnPoint tries for one that no player stands on. In a crowd the controller pushes them apart.
func (m *match) spawnPoint(w *world, team Team) (at geom.Vec3) {
	if isOpen(w) {
		const half = 15
		offset := func() float64 { return (float64(m.random.Float64()) - 0.5) * 2 * half }
		return inBounds(m.centre.Add(geom.Vec3{X: offset(), Y: offset()}))
	}
	points := m.level().spawns[team]
	for range 8 {
		if at = points[m.random.IntN(len(points))]; team == NoTeam || !occupied(w, at) {
			break
		}
	}
	return at
}

func occupied(w *world, at geom.Vec3) bool {
	for e := range w.All() {
		if s := &e.State; s.Kind == Player && s.Alive() && s.Pos.Dist(at) < 1 {
			return true
		}
	}
	return false
}
