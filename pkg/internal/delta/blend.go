package delta

import (
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/column"
)

// Blend writes the state a fraction t of the way from a to b, in steps. Whole numbers and flags
// keep a's value, and angles and rotations go the short way.
func (l *Layout) Blend(blended []float64, a, b []int32, t float64) {
	if l.kinds != nil && a[0] != b[0] {
		b = a
	}
	l = of(l, a)
	blended, a, b = blended[:l.state], a[:l.state], b[:l.state]
	for i, from := range a {
		blended[i] = float64(from)
	}
	for _, i := range l.linear {
		blended[i] += float64(float64(b[i]-a[i]) * t)
	}
	for _, i := range l.angles {
		blended[i] += float64(float64(l.columns[i].Wrap(b[i]-a[i])) * t)
	}
	for _, i := range l.rotations {
		sign := facing(a[i:i+4], b[i:i+4])
		for j := i; j < i+4; j++ {
			blended[j] = float64(a[j]) + float64(float64(sign*b[j]-a[j])*t)
		}
	}
}

// facing is -1 where -b, which is the same rotation as b, is the nearer to a.
func facing[T int32 | float64](a, b []T) T {
	var dot float64
	for i := range a {
		dot += float64(float64(a[i]) * float64(b[i]))
	}
	if dot < 0 {
		return -1
	}
	return 1
}

// Shift adds weight × (to - from) to the smooth columns of a blended state.
func (l *Layout) Shift(blended, from, to []float64, weight float64) {
	l = of(l, blended)
	for i := 0; i < l.state; i++ {
		switch c := &l.columns[i]; {
		case c.Kind == column.Rotation:
			fromSign, toSign := facing(blended[i:i+4], from[i:i+4]), facing(blended[i:i+4], to[i:i+4])
			for j := i; j < i+4; j++ {
				blended[j] += float64((float64(toSign*to[j]) - float64(fromSign*from[j])) * weight)
			}
			i += 3
		case c.Kind == column.Angle:
			blended[i] += float64(math.Remainder(to[i]-from[i], float64(c.Max-c.Min+1)) * weight)
		case c.Smooth():
			blended[i] += float64((to[i] - from[i]) * weight)
		}
	}
}

// BlendedPosition reads a blended state's position in metres.
func (l *Layout) BlendedPosition(blended []float64) geom.Vec3 {
	at := l.position
	return geom.Vec3{X: blended[at], Y: blended[at+1], Z: blended[at+2]}.Scale(l.step)
}

// SetBlendedPosition moves a blended state to a position in metres.
func (l *Layout) SetBlendedPosition(blended []float64, p geom.Vec3) {
	at, step := l.position, l.step
	blended[at], blended[at+1], blended[at+2] = p.X/step, p.Y/step, p.Z/step
}
