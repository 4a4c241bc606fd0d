package body_test

import (
	"math"
	"slices"
	"testing"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	at "github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/wire"
)

var (
	v        = at.V
	person   = at.Must(body.NewController(body.Config{}))
	declared = at.Must(schema.New(declare))
	ground   = at.Quad("ground", v(-60, -60, 0), v(120, 0, 0), v(0, 120, 0))
)

func declare(s *body.State, f *wire.Fields) { s.Declare(f, 1000) }

func mesh(parts ...[]level.Triangle) *level.Mesh {
	return at.Must(level.New(slices.Concat(parts...), nil))
}

func sceneOf(m *level.Mesh) *body.Scene {
	var scene body.Scene
	scene.AddShapes(0, m.Shape(geom.Vec3{}, geom.Quat{}))
	return &scene
}

func turned(parts []level.Triangle, yaw float64) []level.Triangle {
	return at.Moved(parts, geom.Turn(v(0, 0, 1), yaw), geom.Vec3{})
}

// stairs rise along x from 1, to a long landing.
func stairs(steps int, rise, tread float64) (all []level.Triangle) {
	for i := range steps {
		all = append(all, at.Block("stair", v(1+float64(i)*tread, -3, float64(i)*rise), v(50, 3, float64(i+1)*rise))...)
	}
	return all
}

// ramp rises along x from 1, to a long landing.
func ramp(degrees, height float64) []level.Triangle {
	run := height / math.Tan(degrees*math.Pi/180)
	return append(at.Quad("ramp", v(1, -30, 0), v(run, 0, height), v(0, 60, 0)), at.Quad("landing", v(1+run, -30, height), v(40, 0, 0), v(0, 60, 0))...)
}

// walker is a body whose state is rounded after every tick, as in a match.
type walker struct {
	body.State
	world body.World
	rate  int
	on    body.Contact
	aloft int // ticks spent off the ground
}

func stand(world body.World, rate int, pos geom.Vec3) *walker {
	w := &walker{State: body.State{Pos: pos}, world: world, rate: rate}
	w.run(0.5, body.Intent{})
	w.aloft = 0
	return w
}

func (w *walker) tick(in body.Intent) {
	w.on = person.Move(w.world, &w.State, in, 1/float64(w.rate))
	values := make([]int32, declared.Width())
	if clamped := declared.Pack(values, &w.State); clamped != "" {
		panic(clamped + " is out of its range")
	}
	if declared.Unpack(&w.State, values); !w.Grounded {
		w.aloft++
	}
}

func (w *walker) run(seconds float64, in body.Intent) {
	for range int(math.Round(seconds * float64(w.rate))) {
		w.tick(in)
	}
}

func (w *walker) capsule() level.Capsule {
	shape := person.Shape(&w.State)
	return level.Capsule{A: shape.A, B: shape.B, Radius: shape.Radius}
}

func walk(x, y float64) body.Intent { return body.Intent{Walk: v(x, y, 0)} }

func atEachRate(t *testing.T, test func(t *testing.T, rate int)) {
	for name, rate := range map[string]int{"10Hz": 10, "20Hz": 20, "60Hz": 60, "128Hz": 128} {
		t.Run(name, func(t *testing.T) { test(t, rate) })
	}
}
