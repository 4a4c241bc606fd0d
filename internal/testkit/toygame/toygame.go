// Package toygame is a game for tests. It is as small as it can be while it uses every kind of
// field, role, weapon and message.
package toygame

import (
	"math"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// The kinds of entity. A Spark is an effect.
const (
	Walker = iota
	Drone
	Dart
	Spark
)

// The weapons.
const (
	Rifle = iota
	Blowpipe
)

const (
	droneLife = 160 // ticks
	dartLife  = 20
	halfWidth = 8
)

// ViewRadius is how far a walker sees.
const ViewRadius = 25

// State is an entity of any kind.
type State struct {
	Kind     int
	Pos, Vel geom.Vec3
	Yaw      float64
	Spin     geom.Quat
	Lit      bool
	Age      int
	Jumps    int

	orbit float64
}

// Fields declares the state.
func (s *State) Fields(f *wire.Fields) {
	f.Int("kind", &s.Kind, Walker, Spark)
	f.Position("pos", &s.Pos, 500, 0.01)
	f.Velocity("vel", &s.Vel, 100, 0.01)
	f.Angle("yaw", &s.Yaw, 1024)
	f.Rotation("spin", &s.Spin, 1.0/256)
	f.Bool("lit", &s.Lit)
	f.Int("age", &s.Age, 0, dartLife).For(wire.Predictors)
	f.Int("jumps", &s.Jumps, 0, 15).For(wire.Owner)
}

// Input is what a walker does in one tick.
type Input struct {
	X, Y, Yaw float64
	Jump      bool
}

// Fields declares the input.
func (in *Input) Fields(f *wire.Fields) {
	f.Float("x", &in.X, -1, 1, 1.0/16)
	f.Float("y", &in.Y, -1, 1, 1.0/16)
	f.Angle("yaw", &in.Yaw, 1024)
	f.Press("jump", &in.Jump)
}

// Line is a line of chat.
type Line struct {
	Number int
	Text   string
}

// Fields declares a line.
func (l *Line) Fields(f *wire.Fields) {
	f.Int("number", &l.Number, 0, 1<<28)
	f.Text("text", &l.Text, 40)
}

// Chat comes back from the server to the player who sent it.
var Chat = netcode.NewMessage("chat", netcode.Ordered, (*Line).Fields)

type (
	world  = netcode.World[State]
	entity = netcode.Entity[State]
)

// New returns the rules. Drones circle overhead; they teleport, and are replaced, now and then.
func New(drones int) netcode.Game[State, Input] {
	return netcode.Game[State, Input]{
		State: (*State).Fields, Input: (*Input).Fields, Messages: []netcode.MessageKind{Chat},
		Step: step, Rules: fly, Hitboxes: hitboxes, Reach: 1, ViewRadius: ViewRadius,
		Walls: func(string) []lagcomp.Shape {
			return []lagcomp.Shape{lagcomp.Box("roof", geom.Vec3{X: 2, Y: 2, Z: 2}, geom.Vec3{X: 5, Y: 5, Z: 2.2})}
		},
		Weapons: []netcode.Weapon[State]{
			Rifle: {Name: "rifle", Cooldown: 50 * time.Millisecond},
			Blowpipe: {Name: "blowpipe", Launch: func(_ *State, origin, dir geom.Vec3) State {
				return State{Kind: Dart, Pos: origin, Vel: dir.Scale(10)}
			}},
		},
		Start: func(w *world) {
			for n := range drones {
				w.Spawn(State{Kind: Drone, orbit: float64(n)}).Curved = n%2 == 0
			}
		},
		Join: func(_ *world, p netcode.Player) State { return State{Pos: geom.Vec3{X: float64(p.ID % halfWidth)}} },
		Shot: func(_ *world, shot *netcode.Shot[State]) {
			if shot.Target != nil {
				shot.Target.State.Lit, shot.Damage = !shot.Target.State.Lit, 1
			}
		},
		Receive: func(w *world, from netcode.Player, m netcode.Envelope) {
			if line, ok := Chat.Open(m); ok {
				_ = Chat.Send(w.To(from.ID), line) // a test notices a line that does not come back
			}
		},
	}
}

func hitboxes(s *State, shapes []lagcomp.Shape) []lagcomp.Shape {
	if s.Kind == Drone {
		shapes = append(shapes, lagcomp.Sphere("hull", s.Pos, 0.1))
	}
	return shapes
}

func step(w *world, e *entity, in Input) {
	switch s := &e.State; s.Kind {
	case Walker:
		s.Vel, s.Yaw = geom.Vec3{X: 4 * in.X, Y: 4 * in.Y}, in.Yaw
		s.Pos = s.Pos.Add(s.Vel.Scale(w.Dt()))
		s.Pos.X, s.Pos.Y = min(max(s.Pos.X, -halfWidth), halfWidth), min(max(s.Pos.Y, -halfWidth), halfWidth)
		if in.Jump {
			s.Jumps = (s.Jumps + 1) % 16
			w.Effect(State{Kind: Spark, Pos: s.Pos})
		}
	case Dart:
		s.Pos, s.Age = s.Pos.Add(s.Vel.Scale(w.Dt())), min(s.Age+1, dartLife)
	}
}

func fly(w *world) {
	for e := range w.All() {
		s := &e.State
		if s.Kind == Dart && s.Age == dartLife {
			w.Remove(e)
		}
		if s.Kind != Drone {
			continue
		}
		switch (int(w.Tick()) + 13*int(s.orbit)) % droneLife {
		case 0:
			w.Remove(e)
			e = w.Spawn(*s)
			s = &e.State
		case droneLife / 2:
			s.orbit = math.Mod(s.orbit+droneLife, 2*droneLife)
			w.Teleport(e)
		}
		// The widest circles pass in and out of view.
		radius := 3 + math.Mod(7*s.orbit, 24)
		s.Yaw = s.orbit + 4*w.Time().Seconds()/radius
		s.Pos = geom.Direction(s.Yaw, 0).Scale(radius).Add(geom.Vec3{Z: 4})
		s.Vel = geom.Direction(s.Yaw+math.Pi/2, 0).Scale(4)
		s.Spin.Z, s.Spin.W = geom.SinCos(s.Yaw / 2)
	}
}
