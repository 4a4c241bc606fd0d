package body

import (
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	coarseStep = 0.01
	fineStep   = 0.0001
	speedStep  = 0.002
	// maxFine is over half of coarseStep, so that a body on the line between two steps does not flicker.
	maxFine = 0.006
	// tie is more than the noise of arithmetic. A carrier is at one place in a prediction and at another on the
	// server, and round numbers must come out the same on both.
	tie      = 1e-7
	maxSpeed = 100
)

// State is all that a [Controller] keeps from one tick to the next. To place a body, set Pos. To push it,
// add to Vel: any upward speed takes it off the ground.
type State struct {
	Pos geom.Vec3 // of the feet, in whole centimetres
	// Fine is what rounding took from Pos. Without it, a slow body or a fast tick rate would be rounded
	// back to where it was.
	Fine     geom.Vec3
	Vel      geom.Vec3 // level while the body is on the ground; at most 100 m/s
	Grounded bool
	Crouched bool
}

// Declare declares the fields, with Pos as the entity's position within ±limit metres. Fine and Vel go
// only to clients that predict the entity.
func (s *State) Declare(f *wire.Fields, limit float64) {
	f.Position("pos", &s.Pos, limit, coarseStep)
	f.Vec3("fine", &s.Fine, coarseStep, fineStep).For(wire.Predictors)
	f.Vec3("vel", &s.Vel, maxSpeed, speedStep).For(wire.Predictors)
	f.Bool("grounded", &s.Grounded)
	f.Bool("crouched", &s.Crouched)
}

func (s *State) place(feet geom.Vec3) {
	s.Pos = geom.Vec3{X: coarse(feet.X, s.Pos.X), Y: coarse(feet.Y, s.Pos.Y), Z: coarse(feet.Z, s.Pos.Z)}
	// Rounded here, or the server would take a remainder that changes slowly for a field whose step is too coarse.
	s.Fine = geom.Vec3{X: fine(feet.X - s.Pos.X), Y: fine(feet.Y - s.Pos.Y), Z: fine(feet.Z - s.Pos.Z)}
}

func fine(rest float64) float64 { return float64(math.RoundToEven(rest/fineStep) * fineStep) }

func coarse(exact, before float64) float64 {
	if kept := float64(math.Round(before/coarseStep) * coarseStep); math.Abs(exact-kept) <= maxFine+tie {
		return kept
	}
	return float64(math.Round((exact+tie)/coarseStep) * coarseStep)
}
