package convex

import (
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
)

// Box is solid and lies along the axes.
type Box struct{ Low, High geom.Vec3 }

var axes = [...]geom.Vec3{{X: 1}, {Y: 1}, {Z: 1}}

// Gap implements [Shape].
func (x Box) Gap(a, b geom.Vec3) Gap {
	// Along the segment, the slope of the squared distance rises, and is straight between the
	// places where the segment crosses the plane of a side.
	along := b.Sub(a)
	slope := func(t float64) float64 {
		p := a.Add(along.Scale(t))
		return p.Sub(x.clamp(p)).Dot(along)
	}
	before, after := 0.0, 1.0
	for _, axis := range &axes {
		for _, side := range [...]geom.Vec3{x.Low, x.High} {
			t := side.Sub(a).Dot(axis) / along.Dot(axis)
			switch {
			case !(t > before && t < after):
			case slope(t) < 0:
				before = t
			default:
				after = t
			}
		}
	}
	falling := slope(before)
	from := a.Add(along.Scale(before + float64((after-before)*fraction(-falling, slope(after)-falling))))
	if slope(after) < 0 {
		from = a.Add(along.Scale(after))
	}
	if gap := between(from, x.clamp(from)); gap.Distance >= crossing {
		return gap
	}
	return x.exit(a, b, from)
}

// exit finds the side by which a segment that is in the box leaves it soonest.
func (x Box) exit(a, b, inside geom.Vec3) Gap {
	best := Gap{Distance: math.Inf(-1)}
	for _, axis := range &axes {
		for i, side := range [...]geom.Vec3{x.High, x.Low} {
			out := axis
			if i == 1 {
				out = geom.Vec3{}.Sub(axis)
			}
			if distance := min(a.Sub(side).Dot(out), b.Sub(side).Dot(out)); distance > best.Distance {
				best = Gap{distance, inside.Add(out.Scale(side.Sub(inside).Dot(out))), out}
			}
		}
	}
	return best
}

func (x Box) clamp(p geom.Vec3) geom.Vec3 {
	return geom.Vec3{X: min(max(p.X, x.Low.X), x.High.X), Y: min(max(p.Y, x.Low.Y), x.High.Y), Z: min(max(p.Z, x.Low.Z), x.High.Z)}
}
