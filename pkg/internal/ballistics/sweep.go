package ballistics

import (
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

// sweep returns how far a ball goes along a ray before it touches a shape.
func sweep(shape *lagcomp.Shape, ray lagcomp.Ray, radius float64) (distance float64, hit bool) {
	if radius == 0 || shape.Solid != nil {
		return shape.Intersect(ray)
	}
	if shape.Radius > 0 {
		grown := *shape
		grown.Radius += radius
		return grown.Intersect(ray)
	}
	if back := shape.Turn.Inverse(); shape.Turn != (geom.Quat{}) {
		ray.Origin, ray.Dir = turned(shape, back, ray.Origin), back.Rotate(ray.Dir)
	}
	// A box with rounded edges is three boxes, each grown along one axis, and a capsule on each edge.
	try := func(part lagcomp.Shape) {
		if at, ok := part.Intersect(ray); ok && (!hit || at < distance) {
			distance, hit = at, true
		}
	}
	size := shape.B.Sub(shape.A)
	edges := [3]geom.Vec3{{X: size.X}, {Y: size.Y}, {Z: size.Z}}
	for axis, grow := range [...]geom.Vec3{{X: radius}, {Y: radius}, {Z: radius}} {
		try(lagcomp.Shape{A: shape.A.Sub(grow), B: shape.B.Add(grow)})
		u, v := edges[(axis+1)%3], edges[(axis+2)%3]
		for _, from := range [...]geom.Vec3{shape.A, shape.A.Add(u), shape.A.Add(v), shape.A.Add(u).Add(v)} {
			try(lagcomp.Capsule("", from, from.Add(edges[axis]), radius))
		}
	}
	return distance, hit
}

// turned turns a point about a box's centre.
func turned(box *lagcomp.Shape, turn geom.Quat, p geom.Vec3) geom.Vec3 {
	if turn == (geom.Quat{}) {
		return p
	}
	centre := box.A.Lerp(box.B, 0.5)
	return turn.Rotate(p.Sub(centre)).Add(centre)
}

// exposed reports whether no cover stands between a ball's centre and the shape that it touches, so that
// a thick sweep does not reach through a wall beside it.
func (r *Range) exposed(shape *lagcomp.Shape, centre geom.Vec3) bool {
	path := lagcomp.Between(centre, Nearest(shape, centre))
	for i := 0; path.Range > 0 && i < len(r.cover); i++ {
		if _, hit := r.cover[i].Intersect(path); hit {
			return false
		}
	}
	return true
}

// Nearest returns the point of a shape that is nearest to p, which is p if it is inside.
func Nearest(shape *lagcomp.Shape, p geom.Vec3) geom.Vec3 {
	a, b := shape.A, shape.B
	if shape.Solid != nil {
		return p // it is never swept, so p is on it
	}
	if shape.Radius == 0 {
		p = turned(shape, shape.Turn.Inverse(), p)
		return turned(shape, shape.Turn, geom.Vec3{X: min(max(p.X, a.X), b.X), Y: min(max(p.Y, a.Y), b.Y), Z: min(max(p.Z, a.Z), b.Z)})
	}
	if axis := b.Sub(a); a != b {
		a = a.Lerp(b, min(max(p.Sub(a).Dot(axis)/axis.Dot(axis), 0), 1))
	}
	if p.Dist(a) <= shape.Radius {
		return p
	}
	return a.Add(p.Sub(a).Unit().Scale(shape.Radius))
}

// thickness returns the length of a ray's line inside a target's shape, from its origin on.
func (r *Range) thickness(shape *lagcomp.Shape, ray lagcomp.Ray) float64 {
	ray.Range = math.MaxFloat32
	if r.layers = shape.Pierce(ray, r.layers[:0]); len(r.layers) == 0 {
		return 0
	}
	return r.layers[0].Thickness
}
