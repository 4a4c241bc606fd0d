package arena

import (
	"math"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

// Speeds are in metres a second.
const (
	walkSpeed   = 4
	RunSpeed    = 6.5
	crouchSpeed = 2

	crouchRate  = 5 // stances a second
	crouchStep  = 1.0 / 32
	strideRate  = 4 // radians a metre
	strideSteps = 128
)

// Person moves every player and target. Its config is constant, so it cannot fail.
var Person, _ = body.NewController(body.Config{Height: standingHeight, CrouchHeight: standingHeight - crouchDrop})

// plain is what players stand on in the open level. It stops no shot, since a trace may go below it.
var plain = lagcomp.Box("floor", geom.Vec3{X: -2 * Extent, Y: -2 * Extent, Z: -10}, geom.Vec3{X: 2 * Extent, Y: 2 * Extent})

// move is shared by server and client. Products are wrapped in float64 so that no processor fuses them
// into a differently rounded sum.
func (m *match) move(w *world, e *entity, in Input) {
	s := &e.State
	s.Yaw, s.Pitch = in.Yaw, min(max(in.Pitch, -1.5), 1.5)
	speed := float64(walkSpeed)
	if in.Crouch || s.Crouched {
		speed = crouchSpeed
	} else if in.Run {
		speed = RunSpeed
	}
	surround(&m.scene, w, e)
	from, walk := s.Pos, limit(geom.Vec3{X: in.MoveX, Y: in.MoveY}, 1).Scale(speed)
	ground := Person.Move(&m.scene, &s.State, body.Intent{Walk: walk, Jump: in.Jump, Crouch: in.Crouch}, w.Dt())
	if s.Pos = inBounds(s.Pos); s.Grounded {
		s.On = ground.Entity
	}
	s.swing(from)

	stance := wholeSteps(crouchRate*w.Dt(), crouchStep)
	if !s.Crouched {
		stance = -stance
	}
	s.Crouch = min(max(s.Crouch+stance, 0), 1)
}

// surround sets a scene to what is in a figure's way, with the ids of what carries it. Players block each
// other, but not in the open level.
func surround(scene *body.Scene, w *world, e *entity) {
	scene.Reset()
	if isOpen(w) {
		scene.AddShapes(0, plain)
		return
	}
	scene.AddShapes(0, w.Walls()...)
	for fixture := range fixtures(w) {
		scene.AddShapes(fixture.ID(), fixtureShape(&fixture.State))
	}
	if e.State.Kind != Player {
		return
	}
	for other := range w.All() {
		if s := &other.State; s.Kind == Player && s.Alive() && other != e {
			scene.AddShapes(0, Person.Shape(&s.State))
		}
	}
}

// StepTo puts a figure somewhere, and swings its legs by the way there.
func (s *State) StepTo(feet geom.Vec3) {
	from := s.Pos
	s.Pos = feet
	s.swing(from)
}

func (s *State) swing(from geom.Vec3) {
	from.Z = s.Pos.Z
	s.Stride += wholeSteps(strideRate*s.Pos.Dist(from), 2*math.Pi/strideSteps)
}

// wholeSteps rounds a change as its field will be, for a field whose exact rate does not matter.
func wholeSteps(change, step float64) float64 { return float64(math.Round(change/step) * step) }

func limit(v geom.Vec3, length float64) geom.Vec3 {
	if v.Len() <= length {
		return v
	}
	return v.Unit().Scale(length)
}

// inBounds leaves room for a muzzle above the feet.
func inBounds(p geom.Vec3) geom.Vec3 {
	within := func(v float64) float64 { return min(max(v, standingHeight-Extent), Extent-standingHeight) }
	return geom.Vec3{X: within(p.X), Y: within(p.Y), Z: within(p.Z)}
}
