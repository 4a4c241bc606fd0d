// Package game has the rules, which the server and the browser both run. So it must not import package host.
package game

import (
	"cmp"
	"math"
	"math/rand/v2"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Lengths are in metres, and speeds in metres a second. The field is flat, so Z stays 0.
const (
	width, height = 38, 20
	radius        = 0.5 // of a player or a drone
	playerSpeed   = 6
	droneSpeed    = 5
	maxScore      = 1_000_000
	maxAmmo       = 5
	rechargeTime  = 0.6 // seconds for each round
)

var pillar = lagcomp.Box("pillar", geom.Vec3{X: 17, Y: 8, Z: -1}, geom.Vec3{X: 21, Y: 12, Z: 1})

// Kind says what an entity is.
type Kind uint8

// The kinds.
const (
	Player Kind = iota
	Drone
)

// String gives the names by which the page knows the kinds.
func (k Kind) String() string { return [...]string{"player", "drone"}[k] }

// State is one entity: a player or a drone.
type State struct {
	Kind Kind
	Pos  geom.Vec3

	Name     string
	Score    int
	Ammo     int
	Recharge float64 // seconds spent on the next round

	heading geom.Vec3 // a drone's; it is not declared below, so it stays on the server
}

// fields declares what travels, with its range and precision, and to whom.
func (s *State) fields(f *wire.Fields) {
	f.Position("pos", &s.Pos, width, 0.01)
	of := wire.Kinds(f, "kind", &s.Kind, Drone)

	player := of(Player)
	player.Text("name", &s.Name, wire.MaxName)
	player.Int("score", &s.Score, 0, maxScore)
	player.Int("ammo", &s.Ammo, 0, maxAmmo).For(wire.Owner)
	player.Float("recharge", &s.Recharge, 0, rechargeTime, 0.0001).For(wire.Owner)
}

// Input is what a player does in one tick.
type Input struct {
	Move geom.Vec3 // the direction to run in, or zero
}

func (in *Input) fields(f *wire.Fields) {
	f.Vec3("move", &in.Move, 1, 1.0/32)
}

type (
	world  = netcode.World[State]
	entity = netcode.Entity[State]
	frame  = netcode.Frame[State]
)

// Settings are what a server may choose. A client does without them.
type Settings struct {
	Drones   int
	OnDowned func() // called for each drone that is shot down; it may be nil
}

// New returns the rules of one match.
func New(settings Settings) netcode.Game[State, Input] {
	m := &match{Settings: settings, random: rand.New(rand.NewPCG(1, 2))} // a fixed seed, so that tests repeat
	return netcode.Game[State, Input]{
		// The server and the clients all use these.
		State:    (*State).fields,
		Input:    (*Input).fields,
		Step:     step,
		Walls:    func(string) []lagcomp.Shape { return []lagcomp.Shape{pillar} },
		Hitboxes: hitboxes,
		Weapons:  []netcode.Weapon[State]{laser},

		// These run on the server only.
		Start: m.start,
		Join:  m.join,
		Rules: m.flyDrones,
		Shot:  m.shot,
	}
}

// step moves a player by one tick. Their client runs it too, ahead of the server, so it must depend
// only on its arguments: no clock and no random numbers.
func step(w *world, e *entity, in Input) {
	in.Move.Z = 0 // a client can send anything in range
	next := e.State.Pos.Add(in.Move.Unit().Scale(playerSpeed * w.Dt()))
	if isFree(next) {
		e.State.Pos = next
	}
	if s := &e.State; s.Kind == Player && s.Ammo < maxAmmo {
		if s.Recharge += w.Dt(); s.Recharge >= rechargeTime {
			s.Ammo, s.Recharge = s.Ammo+1, 0
		}
	}
}

// isFree reports whether there is room to stand at a place.
func isFree(p geom.Vec3) bool {
	return min(p.X, p.Y, width-p.X, height-p.Y, pillar.Distance(p)) >= radius
}

// laser spends a round on each shot. The shooter's client does so too, so the count drops as they fire.
var laser = netcode.Weapon[State]{
	Name:     "laser",
	Cooldown: 200 * time.Millisecond,
	Ready:    func(s *State) bool { return s.Ammo > 0 },
	Fire:     func(s *State) { s.Ammo = max(s.Ammo-1, 0) },
}

// hitboxes gives drones a shape to hit. Shots pass through players.
func hitboxes(s *State, shapes []lagcomp.Shape) []lagcomp.Shape {
	if s.Kind == Drone {
		shapes = append(shapes, lagcomp.Sphere("hull", s.Pos, radius))
	}
	return shapes
}

// match is what the server knows of one room beside its entities.
type match struct {
	Settings
	random *rand.Rand
}

func (m *match) start(w *world) {
	for range m.Drones {
		w.Spawn(State{Kind: Drone, Pos: m.freePlace(), heading: anyDirection(m.random)})
	}
}

func (m *match) join(_ *world, p netcode.Player) State {
	return State{Kind: Player, Pos: m.freePlace(), Name: cmp.Or(p.Name, p.Tag), Ammo: maxAmmo}
}

// flyDrones runs once a tick. A drone flies straight until something is in its way.
func (m *match) flyDrones(w *world) {
	for e := range w.All() {
		if e.State.Kind != Drone {
			continue
		}
		next := e.State.Pos.Add(e.State.heading.Scale(droneSpeed * w.Dt()))
		if isFree(next) {
			e.State.Pos = next
		} else {
			e.State.heading = anyDirection(m.random)
		}
	}
}

// shot changes the present, once the server has judged a shot against the frame that the shooter saw.
func (m *match) shot(w *world, shot *netcode.Shot[State]) {
	if shot.Target == nil || shot.Shooter == nil {
		return // a miss, or someone else got the drone first, or the shooter has left
	}
	shot.Shooter.State.Score = min(shot.Shooter.State.Score+1, maxScore)
	shot.Target.State.Pos = m.freePlace()
	w.Teleport(shot.Target) // so that nobody draws it sliding across the field
	if m.OnDowned != nil {
		m.OnDowned()
	}
}

func (m *match) freePlace() geom.Vec3 {
	for {
		p := geom.Vec3{X: width * m.random.Float64(), Y: height * m.random.Float64()}
		if isFree(p) {
			return p
		}
	}
}

func anyDirection(random *rand.Rand) geom.Vec3 {
	return geom.Direction(2*math.Pi*random.Float64(), 0)
}
