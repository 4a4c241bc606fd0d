package body

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
)

// skin is the room that a body keeps around itself. It is more than [State.Fine] can be long, so the
// shape at the rounded position is in nothing either.
const skin = 0.011

// Config is a body's size and how it moves, in metres, seconds and radians. A zero field has its default.
type Config struct {
	Radius       float64 // 0.35
	Height       float64 // 1.8
	CrouchHeight float64 // two thirds of Height, if Radius allows
	StepHeight   float64 // the highest step that it walks up or down: two ninths of Height, so 0.4
	MaxSlope     float64 // the steepest ground that it stands on: 0.81, a little over 46°
	Gravity      float64 // 20
	JumpSpeed    float64 // 7.5
	GroundGrip   float64 // how fast it gains and loses speed on the ground: 50
	AirGrip      float64 // and in the air: 10
}

// Controller moves upright capsules. One serves every body of its size.
type Controller struct {
	config         Config
	radius         float64 // with the skin
	sinMax, cosMax float64 // of the slope
}

// Intent is what a body tries to do in one tick.
type Intent struct {
	Walk   geom.Vec3 // the velocity that it wants; Z is ignored
	Jump   bool
	Crouch bool // without it, a crouched body stands up as soon as there is room
}

// NewController checks a config, and fills in its defaults.
func NewController(c Config) (*Controller, error) {
	const most = 1000
	for _, value := range [...]float64{c.Radius, c.Height, c.CrouchHeight, c.StepHeight, c.MaxSlope, c.Gravity, c.JumpSpeed, c.GroundGrip, c.AirGrip} {
		if !(value >= 0 && value <= most) {
			return nil, fmt.Errorf("body: a setting is %g, and each must be from 0 to %d", value, most)
		}
	}
	c.Radius, c.Height, c.MaxSlope = cmp.Or(c.Radius, 0.35), cmp.Or(c.Height, 1.8), cmp.Or(c.MaxSlope, 0.81)
	ball := float64(2 * (c.Radius + skin))
	c.CrouchHeight, c.StepHeight = cmp.Or(c.CrouchHeight, max(c.Height*2/3, ball)), cmp.Or(c.StepHeight, c.Height*2/9)
	c.Gravity, c.JumpSpeed = cmp.Or(c.Gravity, 20), cmp.Or(c.JumpSpeed, 7.5)
	c.GroundGrip, c.AirGrip = cmp.Or(c.GroundGrip, 50), cmp.Or(c.AirGrip, 10)
	switch {
	case c.Radius < 0.05:
		return nil, errors.New("body: Radius must be at least 0.05, since positions are in centimetres")
	case min(c.Height, c.CrouchHeight) < ball:
		return nil, fmt.Errorf("body: with a Radius of %g, Height and CrouchHeight must be at least %.3f", c.Radius, ball)
	case c.CrouchHeight > c.Height || c.StepHeight >= c.Height:
		return nil, errors.New("body: CrouchHeight and StepHeight must be under Height")
	case c.MaxSlope > 1.5:
		return nil, fmt.Errorf("body: MaxSlope is in radians and at most 1.5; %g degrees are %.2f", c.MaxSlope, c.MaxSlope*math.Pi/180)
	case c.JumpSpeed > maxSpeed:
		return nil, fmt.Errorf("body: JumpSpeed must be at most %d", maxSpeed)
	}
	sin, cos := geom.SinCos(c.MaxSlope)
	return &Controller{c, c.Radius + skin, sin, cos}, nil
}

// Shape returns a body's capsule, to block other bodies with or as a hitbox.
func (c *Controller) Shape(s *State) lagcomp.Shape {
	capsule := c.capsule(s.Pos, s.Crouched)
	return lagcomp.Capsule("body", capsule.A, capsule.B, c.config.Radius)
}

func (c *Controller) capsule(feet geom.Vec3, crouched bool) level.Capsule {
	height := c.config.Height
	if crouched {
		height = c.config.CrouchHeight
	}
	return level.Capsule{A: feet.Add(up(c.radius)), B: feet.Add(up(height - c.radius)), Radius: c.radius}
}

// Move advances a body by dt seconds. If it ends Grounded, the result is what it stands on. The world must
// not hold the body's own shape.
//
// Whatever has moved into the body since the last tick pushes it away, though never through anything else.
func (c *Controller) Move(w World, s *State, in Intent, dt float64) (ground Contact) {
	t := tracer{c, w, s.Crouched || in.Crouch}
	feet := t.free(s.Pos.Add(s.Fine))
	if t.crouched && !in.Crouch {
		_, t.crouched = w.Sweep(c.capsule(feet, true), up(c.config.Height-c.config.CrouchHeight+margin))
	}

	grip := c.config.AirGrip
	vel := limited(s.Vel, maxSpeed)
	if s.Grounded && vel.Z <= 0 {
		grip = c.config.GroundGrip
	}
	vel = vel.Add(limited(flat(in.Walk).Sub(flat(vel)), grip*dt))
	if s.Grounded && in.Jump {
		vel.Z = max(vel.Z, c.config.JumpSpeed)
	}

	m := motion{tracer: t, footing: footing{feet: feet}, vel: vel, left: dt}
	if s.Grounded && vel.Z <= 0 {
		m.land(c.config.StepHeight)
	}
	m.run(flat(in.Walk))
	s.place(m.feet)
	s.Vel, s.Grounded, s.Crouched = limited(m.vel, maxSpeed), m.grounded, t.crouched
	if m.grounded {
		ground = m.ground
	}
	return ground
}

func up(height float64) geom.Vec3 { return geom.Vec3{Z: height} }

func flat(v geom.Vec3) geom.Vec3 { return geom.Vec3{X: v.X, Y: v.Y} }

// limited returns v no longer than length. What is not a number becomes zero.
func limited(v geom.Vec3, length float64) geom.Vec3 {
	switch size := v.Len(); {
	case size <= length:
		return v
	case size <= math.MaxFloat64:
		return v.Scale(length / size)
	}
	return geom.Vec3{}
}
