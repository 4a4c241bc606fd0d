package delta

import (
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/column"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Carrier returns the entity that a packed state rides on, or 0.
func (l *Layout) Carrier(values []int32) wire.ID {
	if l = of(l, values); l.carrier < 0 {
		return 0
	}
	parts := values[l.carrier:]
	return wire.ID(parts[0]) | wire.ID(parts[1])<<column.WideBits | wire.ID(parts[2])<<(2*column.WideBits)
}

// Heading returns which way a carrier faces a fraction t of the way from a to b, in radians.
func (l *Layout) Heading(a, b []int32, t float64) float64 {
	kind := of(l, a)
	if kind.heading < 0 {
		return 0
	}
	c, steps := &kind.columns[kind.heading], float64(a[kind.heading])
	if of(l, b) == kind {
		steps += float64(float64(c.Wrap(b[kind.heading]-a[kind.heading])) * t)
	}
	return float64(steps * c.Step)
}

// BlendedHeading reads a blended state's.
func (l *Layout) BlendedHeading(blended []float64) float64 {
	if l = of(l, blended); l.heading < 0 {
		return 0
	}
	return float64(blended[l.heading] * l.columns[l.heading].Step)
}

// SetPosition moves a packed state to the step that is nearest to a position.
func (l *Layout) SetPosition(values []int32, p geom.Vec3) {
	for axis, metres := range [...]float64{p.X, p.Y, p.Z} {
		values[l.position+axis] = int32(math.RoundToEven(metres / l.step))
	}
}

// Step returns the position's, in metres.
func (l *Layout) Step() float64 { return l.step }
