// Package game has the rules: players and robots walk a yard, and whoever is shot starts again elsewhere.
package game

import (
	"cmp"
	"math"
	"sync"
	"time"

	"github.com/hindsight/hindsight/examples/web/art"
	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	robots     = 5
	runSpeed   = 5   // metres a second
	robotSpeed = 2   // likewise
	stride     = 2.2 // metres for one turn of the clip
	eyeHeight  = 1.65
	maxScore   = 1_000_000
)

// State is a player or a robot.
type State struct {
	body.State
	Pose  body.Pose
	Yaw   float64
	Name  string // a robot has none
	Score int
}

func (s *State) fields(f *wire.Fields) {
	s.Declare(f, 100)
	s.Pose.Declare(f)
	f.Angle("yaw", &s.Yaw, 4096)
	f.Text("name", &s.Name, wire.MaxName)
	f.Int("score", &s.Score, 0, maxScore)
}

// Input is what a player does in one tick.
type Input struct {
	Forward, Left int
	Yaw           float64
	Jump          bool
}

func (in *Input) fields(f *wire.Fields) {
	f.Int("forward", &in.Forward, -1, 1)
	f.Int("left", &in.Left, -1, 1)
	f.Angle("yaw", &in.Yaw, 4096)
	f.Press("jump", &in.Jump)
}

// Downed tells everyone of a hit.
type Downed struct{ By, Who, Part string }

var downed = netcode.NewMessage("downed", netcode.Ordered, func(m *Downed, f *wire.Fields) {
	f.Text("by", &m.By, wire.MaxName)
	f.Text("who", &m.Who, wire.MaxName)
	f.Text("part", &m.Part, wire.MaxName)
})

type (
	world  = netcode.World[State]
	entity = netcode.Entity[State]
)

var (
	person = must(body.NewController(body.Config{}))
	figure = must(body.NewFigure(must(body.LoadRig(art.Robot(), "robot.glb")), body.FigureConfig{Hitboxes: []body.Hitbox{
		{Part: "head", From: "head", Radius: 0.17, FromOffset: geom.Vec3{Z: 0.13}},
		{Part: "torso", From: "hips", To: "head", Radius: 0.2, ToOffset: geom.Vec3{Z: -0.22}},
		{Part: "arm", From: "arm_l", Radius: 0.08, ToOffset: geom.Vec3{Z: -0.46}},
		{Part: "arm", From: "arm_r", Radius: 0.08, ToOffset: geom.Vec3{Z: -0.46}},
		{Part: "leg", From: "leg_l", Radius: 0.1, ToOffset: geom.Vec3{Z: -0.76}},
		{Part: "leg", From: "leg_r", Radius: 0.1, ToOffset: geom.Vec3{Z: -0.76}},
	}}))
	// Rooms run at once, so each Step borrows a scene.
	scenes = sync.Pool{New: func() any { return new(body.Scene) }}
)

// must is for what is compiled in, and so cannot fail once it has worked.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// New returns the rules of one match. The server must have the yard as its mesh.
func New() netcode.Game[State, Input] {
	var spawns spawner
	return netcode.Game[State, Input]{
		State:    (*State).fields,
		Input:    (*Input).fields,
		Messages: []netcode.MessageKind{downed},
		Step:     step,
		Hitboxes: func(s *State, shapes []lagcomp.Shape) []lagcomp.Shape {
			return figure.Hitboxes(s.Pose, s.Pos, s.Yaw, shapes)
		},
		Reach:   2,
		Muzzle:  func(s *State) geom.Vec3 { return s.Pos.Add(geom.Vec3{Z: eyeHeight}) },
		Weapons: []netcode.Weapon[State]{{Name: "rifle", Cooldown: 250 * time.Millisecond}},

		Start: func(w *world) {
			for i := range robots {
				w.Spawn(State{State: spawns.next(w), Yaw: float64(i)})
			}
		},
		Join: func(w *world, p netcode.Player) State {
			return State{State: spawns.next(w), Name: cmp.Or(p.Name, p.Tag)}
		},
		Shot: func(w *world, shot *netcode.Shot[State]) {
			if shot.Target == nil || shot.Shooter == nil {
				return
			}
			by, who := &shot.Shooter.State, &shot.Target.State
			by.Score, who.State = min(by.Score+1, maxScore), spawns.next(w)
			w.Teleport(shot.Target)
			_ = downed.Send(w.ToAll(), Downed{by.Name, cmp.Or(who.Name, "a robot"), shot.Part}) // all are within their limits
		},
	}
}

func step(w *world, e *entity, in Input) {
	s, speed := &e.State, float64(runSpeed)
	if e.Owner() == 0 {
		// A robot walks in a curve, and turns harder when something holds it up.
		turn := 0.4
		if s.Vel.Len() < 0.9*robotSpeed {
			turn = 3
		}
		in, speed = Input{Forward: 1, Yaw: s.Yaw + turn*w.Dt()}, robotSpeed
	}
	way := geom.Direction(in.Yaw, 0).Scale(float64(in.Forward)).Add(geom.Direction(in.Yaw+math.Pi/2, 0).Scale(float64(in.Left)))

	scene := scenes.Get().(*body.Scene)
	defer scenes.Put(scene)
	scene.Reset()
	scene.AddShapes(0, w.Walls()...)
	person.Move(scene, &s.State, body.Intent{Walk: way.Unit().Scale(speed), Jump: in.Jump}, w.Dt())

	// The clip is played by distance, so that the feet keep pace. Its start is the robot standing.
	s.Yaw = in.Yaw
	if pace := (geom.Vec3{X: s.Vel.X, Y: s.Vel.Y}).Len(); pace > 0 {
		s.Pose.Phase += 2 * math.Pi * pace * w.Dt() / stride
	} else {
		s.Pose.Phase = 0
	}
}

// spawner gives out the level's markers in turn.
type spawner struct{ count int }

func (s *spawner) next(w *world) body.State {
	markers := w.Mesh().Markers()
	s.count++
	return body.State{Pos: markers[s.count%len(markers)].Pos.Add(geom.Vec3{Z: 0.05})}
}
