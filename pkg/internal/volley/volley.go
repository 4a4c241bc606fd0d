// Package volley has what the wire and the client must agree on for protocol 2's packed shots.
package volley

import (
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
)

const (
	// Capability is the packed form's name in the handshake.
	Capability = "volley"

	// MaxShots is the most shots in one packet of that form.
	MaxShots = 64
	// MaxInputs is the most inputs.
	MaxInputs = 128

	// OriginSteps is the parts of a metre in which a muzzle travels: about a micrometre each.
	OriginSteps = 1 << 20
	// DirSteps is the same for a direction. Every such value is also a float32, as protocol 1 has it.
	DirSteps = 1 << 24
)

// Round returns a vector as it travels, so that the client's own trace starts from the server's numbers.
func Round(v geom.Vec3, steps float64) geom.Vec3 {
	round := func(part float64) float64 { return math.RoundToEven(part*steps) / steps }
	return geom.Vec3{X: round(v.X), Y: round(v.Y), Z: round(v.Z)}
}
