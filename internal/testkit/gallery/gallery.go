// Package gallery is a shooting gallery for the tests of other languages' clients. It declares a field of
// every type, and its people cost what a shooter's do: a controller on a mesh, a pose and eight hitboxes.
package gallery

import (
	"math"
	"sync"
	"time"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Magazine is a player's rounds at the start.
const Magazine = 1000

// Kind says what an entity is.
type Kind uint8

// The kinds. A Runner is a person whom the server moves.
const (
	Player Kind = iota
	Runner
	Door
	Spark
)

func (k Kind) String() string { return [...]string{"player", "runner", "door", "spark"}[k] }

// State is one entity.
type State struct {
	Kind Kind
	body.State
	Pose body.Pose
	Yaw  float64

	Name        string
	Score, Ammo int
	Jumps       int
}

func (s *State) fields(f *wire.Fields) {
	of := wire.Kinds(f, "kind", &s.Kind, Spark)
	s.Declare(f, 100)
	people := of(Player, Runner)
	s.Pose.Declare(people)
	people.Angle("yaw", &s.Yaw, 4096)
	people.For(wire.Always).Text("name", &s.Name, wire.MaxName)
	people.Int("score", &s.Score, 0, Magazine).For(wire.Always)
	of(Player).Int("ammo", &s.Ammo, 0, Magazine).For(wire.Owner)
	of(Player).Int("jumps", &s.Jumps, 0, Magazine)
}

// Input is what a player does in one tick.
type Input struct {
	body.Intent
	Yaw float64
}

func (in *Input) fields(f *wire.Fields) {
	f.Vec3("walk", &in.Walk, 5, 0.1)
	f.Press("jump", &in.Jump)
	f.Angle("yaw", &in.Yaw, 4096)
}

// New returns the rules, with so many runners on a circle around the players.
func New(runners int) netcode.Game[State, Input] {
	return netcode.Game[State, Input]{
		State: (*State).fields, Input: (*Input).fields, Step: step, Hitboxes: hitboxes, Reach: 2,
		Messages: []netcode.MessageKind{Travel, Echo},
		Walls: func(string) []lagcomp.Shape {
			return []lagcomp.Shape{lagcomp.Box("post", geom.Vec3{X: 20, Y: -1}, geom.Vec3{X: 21, Y: 1, Z: 3})}
		},
		Muzzle: func(s *State) geom.Vec3 { return s.Pos.Add(geom.Vec3{Z: 1.6}) },
		Weapons: []netcode.Weapon[State]{
			{Name: "rifle", Cooldown: 100 * time.Millisecond, Fire: func(s *State) { s.Ammo = max(s.Ammo-1, 0) }},
			{Name: "shotgun", Cooldown: 100 * time.Millisecond, Pellets: 4, Spread: 0.001},
		},
		Start: func(w *netcode.World[State]) {
			w.Spawn(State{Kind: Door, State: body.State{Pos: geom.Vec3{Y: 20}}})
			for range runners {
				w.Spawn(State{Kind: Runner, Name: "runner"})
			}
		},
		Join: func(_ *netcode.World[State], p netcode.Player) State {
			return State{State: body.State{Pos: geom.Vec3{X: float64(p.ID), Z: 0.02}}, Name: p.Name, Ammo: Magazine}
		},
		Rules: runInCircles,
		Shot: func(w *netcode.World[State], shot *netcode.Shot[State]) {
			for target, hit := range shot.Hits() {
				hit.Damage = 10
				if target != nil {
					w.Effect(State{Kind: Spark, State: body.State{Pos: target.State.Pos}})
				}
			}
		},
		Receive: receive,
	}
}

var (
	person, _ = body.NewController(body.Config{})
	scenes    = sync.Pool{New: func() any { return new(body.Scene) }}
	door      = Floor(1)
)

func step(w *netcode.World[State], e *netcode.Entity[State], in Input) {
	s := &e.State
	if s.Kind != Player {
		return
	}
	scene := scenes.Get().(*body.Scene)
	defer scenes.Put(scene)
	scene.Reset()
	scene.AddShapes(0, w.Walls()...)
	person.Move(scene, &s.State, in.Intent, w.Dt())
	if s.Yaw = in.Yaw; in.Jump {
		s.Jumps++
	}
}

func runInCircles(w *netcode.World[State]) {
	for e := range w.All() {
		if s := &e.State; s.Kind == Runner {
			s.Yaw = 0.5*w.Time().Seconds() + 2.4*float64(e.ID())
			s.Pos, s.Pose.Phase = geom.Direction(s.Yaw, 0).Scale(12), math.Remainder(10*s.Yaw, 2*math.Pi)
		}
	}
}

func hitboxes(s *State, shapes []lagcomp.Shape) []lagcomp.Shape {
	at := func(y, z float64) geom.Vec3 { return s.Pos.Add(geom.Vec3{Y: y, Z: z}) }
	switch s.Kind {
	case Door:
		return append(shapes, door.Shape(s.Pos, geom.Turn(geom.Vec3{X: 1}, math.Pi/2)))
	case Spark:
		return shapes
	}
	shapes = append(shapes, lagcomp.Sphere("head", at(0, 1.6), 0.15), lagcomp.Capsule("torso", at(0, 0.9), at(0, 1.2), 0.2))
	for _, side := range []float64{-1, 1} {
		shapes = append(shapes, lagcomp.Capsule("arm", at(0.3*side, 0.9), at(0.3*side, 1.3), 0.06),
			lagcomp.Capsule("thigh", at(0.1*side, 0.5), at(0.1*side, 0.8), 0.08), lagcomp.Capsule("shin", at(0.1*side, 0.1), at(0.1*side, 0.5), 0.06))
	}
	return shapes
}

// Floor returns a square of metre tiles in two materials, which reaches so far from its centre.
func Floor(reach int) *level.Mesh {
	var triangles []level.Triangle
	for x := -reach; x < reach; x++ {
		for y := -reach; y < reach; y++ {
			corner := func(dx, dy int) geom.Vec3 { return geom.Vec3{X: float64(x + dx), Y: float64(y + dy)} }
			material := [...]string{"grass", "stone"}[x&1]
			triangles = append(triangles, level.Triangle{A: corner(0, 0), B: corner(1, 0), C: corner(1, 1), Material: material},
				level.Triangle{A: corner(0, 0), B: corner(1, 1), C: corner(0, 1), Material: material})
		}
	}
	mesh, err := level.New(triangles, []level.Marker{{Name: "centre", Facing: geom.Vec3{X: 1}}})
	if err != nil {
		panic(err)
	}
	return mesh
}
