package level

import (
	"iter"
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/convex"
)

// Capsule is all the points within Radius of the segment from A to B. With A equal to B it is a sphere.
type Capsule struct {
	A, B   geom.Vec3
	Radius float64
}

// Sweep moves a capsule in a straight line, and returns the first surface that it touches. A surface that
// it starts in or on stops it at once if the move goes further in, and otherwise not at all.
func (m *Mesh) Sweep(c Capsule, move geom.Vec3) (hit Hit, ok bool) {
	dir, limit := move.Unit(), move.Len()
	span := c.B.Sub(c.A).Scale(0.5)
	half := geom.Vec3{X: math.Abs(span.X) + c.Radius, Y: math.Abs(span.Y) + c.Radius, Z: math.Abs(span.Z) + c.Radius}
	var w walker
	w.start(m, c.A.Add(span), half, dir, limit)
	for faces := w.next(); faces != nil; faces = w.next() {
		for i := range faces {
			shape := faces[i].shape()
			if c.clearOfPlane(faces[i].corners[0].vec(), shape.Front, dir.Scale(limit)) {
				continue
			}
			if travel, gap, met := convex.Sweep(shape, c.A, c.B, c.Radius, dir, limit); met && (!ok || travel < limit) {
				hit, ok, limit = m.touch(&faces[i], travel, &gap), true, travel
				w.shorten(limit)
			}
		}
	}
	return hit, ok
}

// clearOfPlane is a cheap way to pass over most floors and walls.
func (c *Capsule) clearOfPlane(on, normal, move geom.Vec3) bool {
	a, b, shift := c.A.Sub(on).Dot(normal), c.B.Sub(on).Dot(normal), move.Dot(normal)
	if a < 0 {
		a, b, shift = -a, -b, -shift
	}
	return a > c.Radius && b > c.Radius && a+shift > c.Radius && b+shift > c.Radius
}

// Overlap returns the surface that a capsule is deepest in. Moving the capsule by the hit's Distance along
// its Normal frees it from that triangle.
func (m *Mesh) Overlap(c Capsule) (hit Hit, ok bool) {
	m.within(&c, func(f *face, gap convex.Gap) bool {
		if depth := c.Radius - gap.Distance; depth > hit.Distance {
			hit, ok = m.touch(f, depth, &gap), true
		}
		return true
	})
	return hit, ok
}

// Near yields the triangles that reach into a capsule.
func (m *Mesh) Near(c Capsule) iter.Seq[Triangle] {
	return func(yield func(Triangle) bool) {
		m.within(&c, func(f *face, _ convex.Gap) bool { return yield(m.triangle(f)) })
	}
}

func (m *Mesh) within(c *Capsule, visit func(*face, convex.Gap) bool) {
	var w walker
	w.start(m, c.A, geom.Vec3{X: c.Radius, Y: c.Radius, Z: c.Radius}, c.B.Sub(c.A), 1)
	for faces := w.next(); faces != nil; faces = w.next() {
		for i := range faces {
			shape := faces[i].shape()
			if c.clearOfPlane(faces[i].corners[0].vec(), shape.Front, geom.Vec3{}) {
				continue
			}
			if gap := shape.Gap(c.A, c.B); gap.Distance <= c.Radius && !visit(&faces[i], gap) {
				return
			}
		}
	}
}

func (m *Mesh) touch(f *face, distance float64, gap *convex.Gap) Hit {
	return Hit{
		Distance: distance, Point: gap.Point, Normal: gap.Normal,
		Material: m.materials[f.material], Back: gap.Normal.Dot(f.front()) < 0,
	}
}
