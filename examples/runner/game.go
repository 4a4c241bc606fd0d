package main

import (
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	speed     = 4
	hitRadius = 0.1
)

// state is the runner, or a shooter who stands still.
type state struct {
	Runner   bool
	Pos, Vel geom.Vec3
}

type input struct{}

var game = netcode.Game[state, input]{
	State: func(s *state, f *wire.Fields) {
		f.Bool("runner", &s.Runner)
		f.Position("pos", &s.Pos, 100, 0.001)
		f.Velocity("vel", &s.Vel, speed, 0.001)
	},
	Start: func(w *netcode.World[state]) { w.Spawn(runnerAt(0)) },
	// From this far away, a shot's miss distance is its distance along the runner's path.
	Join: func(*netcode.World[state], netcode.Player) state { return state{Pos: geom.Vec3{X: 2, Y: -100}} },
	Step: func(w *netcode.World[state], e *netcode.Entity[state], _ input) {
		if e.State.Runner {
			e.State = runnerAt(w.Time())
		}
	},
	Hitboxes: func(s *state, shapes []lagcomp.Shape) []lagcomp.Shape {
		if !s.Runner {
			return shapes
		}
		return append(shapes, s.body())
	},
}

func (s *state) body() lagcomp.Shape { return lagcomp.Sphere("body", s.Pos, hitRadius) }

// runnerAt paces between x=0 and x=4, and turns once a second.
func runnerAt(t time.Duration) state {
	phase := (t % (2 * time.Second)).Seconds()
	if phase < 1 {
		return state{true, geom.Vec3{X: speed * phase}, geom.Vec3{X: speed}}
	}
	return state{true, geom.Vec3{X: speed * (2 - phase)}, geom.Vec3{X: -speed}}
}
