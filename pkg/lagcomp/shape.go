package lagcomp

import (
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
)

// Shape is a sphere, a capsule, a box or a [Solid].
type Shape struct {
	Part   string    // what a verdict calls it
	A, B   geom.Vec3 // a capsule's ends, equal for a sphere; a box's least and greatest corners
	Radius float64   // zero for a box
	Cover  bool      // stops shots without being a target, as a door does

	// Turn turns a box about its centre, or a Solid about its origin. Zero leaves it along the axes.
	Turn geom.Quat `json:",omitzero"`
	// Solid makes the shape a mesh whose origin is at A. Where a ray meets it, Part is the material.
	Solid Solid `json:"-"`
}

// Sphere returns a sphere. Here and for a capsule, the radius must be more than zero.
func Sphere(part string, centre geom.Vec3, radius float64) Shape {
	return Shape{Part: part, A: centre, B: centre, Radius: radius}
}

// Capsule returns all the points within radius of the segment from a to b.
func Capsule(part string, a, b geom.Vec3, radius float64) Shape {
	return Shape{Part: part, A: a, B: b, Radius: radius}
}

// Box returns the axis-aligned box with two opposite corners.
func Box(part string, a, b geom.Vec3) Shape {
	return Shape{
		Part: part,
		A:    geom.Vec3{X: min(a.X, b.X), Y: min(a.Y, b.Y), Z: min(a.Z, b.Z)},
		B:    geom.Vec3{X: max(a.X, b.X), Y: max(a.Y, b.Y), Z: max(a.Z, b.Z)},
	}
}

// TurnedBox returns a box with edges of the given lengths, turned about its centre.
func TurnedBox(part string, centre, size geom.Vec3, turn geom.Quat) Shape {
	box := Box(part, centre.Sub(size.Scale(0.5)), centre.Add(size.Scale(0.5)))
	box.Turn = turn
	return box
}

// Ray is a segment: from Origin along the unit vector Dir for Range metres.
type Ray struct {
	Origin, Dir geom.Vec3
	Range       float64
}

// Between returns the ray that runs from one point to another.
func Between(from, to geom.Vec3) Ray { return Ray{from, to.Sub(from).Unit(), to.Dist(from)} }

// At returns the point a distance along the ray.
func (r Ray) At(distance float64) geom.Vec3 { return r.Origin.Add(r.Dir.Scale(distance)) }

// clamp is faster than min and max, which must care for NaN and signed zeros.
func clamp(v, lowest, highest float64) float64 {
	if v < lowest {
		return lowest
	}
	if v > highest {
		return highest
	}
	return v
}

// Distance returns how far a point is from the shape, or 0 if it is inside. A sphere overlaps the
// shape when the Distance of its centre is at most its radius. For a Solid it is to the nearest surface.
func (s Shape) Distance(p geom.Vec3) float64 { return s.distance(p) }

func (s *Shape) distance(p geom.Vec3) float64 {
	if s.Radius == 0 {
		if p = s.unturned(p); s.Solid != nil {
			return s.Solid.Distance(p.Sub(s.A))
		}
		return p.Dist(geom.Vec3{X: clamp(p.X, s.A.X, s.B.X), Y: clamp(p.Y, s.A.Y, s.B.Y), Z: clamp(p.Z, s.A.Z, s.B.Z)})
	}
	axis, nearest := s.B.Sub(s.A), s.A
	if length := axis.Dot(axis); length > 0 {
		nearest = s.A.Lerp(s.B, clamp(p.Sub(s.A).Dot(axis)/length, 0, 1))
	}
	return max(p.Dist(nearest)-s.Radius, 0)
}

// Intersect returns how far along the ray it enters the shape: 0 if it starts inside. For a Solid it is
// to the first surface, from either side.
func (s Shape) Intersect(r Ray) (distance float64, ok bool) { return s.intersect(&r) }

func (s *Shape) intersect(r *Ray) (distance float64, ok bool) {
	switch {
	case s.Solid != nil:
		distance, _, ok = s.Solid.Strike(s.inward(r))
		return distance, ok
	case s.Radius == 0 && s.Turn != geom.Quat{}:
		local := s.inward(r)
		distance = s.enterBox(&local)
	case s.Radius == 0:
		distance = s.enterBox(r)
	case s.A == s.B:
		distance = enterBall(r.Origin.Sub(s.A), r.Dir, s.Radius)
	default:
		distance = s.enterCapsule(r)
	}
	return distance, distance <= r.Range && distance != never
}

var never = math.Inf(1)

// enterBall solves |from + t·dir| = radius for the least t that is not negative.
func enterBall(from, dir geom.Vec3, radius float64) float64 {
	outside := from.Dot(from) - float64(radius*radius)
	if outside <= 0 {
		return 0
	}
	approach, speed := -from.Dot(dir), dir.Dot(dir)
	discriminant := float64(approach*approach) - float64(speed*outside)
	if approach <= 0 || discriminant < 0 {
		return never
	}
	return (approach - math.Sqrt(discriminant)) / speed
}

func (s *Shape) enterCapsule(r *Ray) float64 {
	axis, from := s.B.Sub(s.A), r.Origin.Sub(s.A)
	length := axis.Dot(axis)
	// Most rays pass well clear: (half the axis + radius)² is at most half its square + 2 radius².
	centre := from.Sub(axis.Scale(0.5))
	if along := centre.Dot(r.Dir); centre.Dot(centre)-float64(along*along) > float64(length*0.5)+float64(2*s.Radius*s.Radius)+1e-6 {
		return never
	}
	across := func(v geom.Vec3) geom.Vec3 { return v.Sub(axis.Scale(v.Dot(axis) / length)) }

	// Seen along its axis, the capsule's side is a ball.
	side := enterBall(across(from), across(r.Dir), s.Radius)
	if side == never {
		return never
	}
	if along := r.At(side).Sub(s.A).Dot(axis); along >= 0 && along <= length {
		return side
	}
	return min(enterBall(from, r.Dir, s.Radius), enterBall(r.Origin.Sub(s.B), r.Dir, s.Radius))
}

func (s *Shape) enterBox(r *Ray) float64 {
	enter, leave := 0.0, never
	slab := func(origin, dir, low, high float64) bool {
		if dir == 0 {
			return origin >= low && origin <= high
		}
		near, far := (low-origin)/dir, (high-origin)/dir
		if near > far {
			near, far = far, near
		}
		enter, leave = clamp(near, enter, never), clamp(far, -never, leave)
		return enter <= leave
	}
	if slab(r.Origin.X, r.Dir.X, s.A.X, s.B.X) && slab(r.Origin.Y, r.Dir.Y, s.A.Y, s.B.Y) &&
		slab(r.Origin.Z, r.Dir.Z, s.A.Z, s.B.Z) {
		return enter
	}
	return never
}

// clearance returns how close a ray that misses the shape comes to it.
func (s *Shape) clearance(r *Ray) float64 {
	if s.Radius == 0 {
		// Distance to a convex shape has one minimum along a line, so thirds close in on it.
		low, high := 0.0, min(r.Range, r.Origin.Dist(s.A)+s.A.Dist(s.B)+s.A.Dist(s.unturned(s.A)))
		for high-low > 1e-3 {
			if third := (high - low) / 3; s.distance(r.At(low+third)) < s.distance(r.At(high-third)) {
				high -= third
			} else {
				low += third
			}
		}
		return s.distance(r.At(low))
	}
	axis, from := s.B.Sub(s.A), s.A.Sub(r.Origin)
	slant := axis.Dot(r.Dir)
	nearest := s.A
	if spread := axis.Dot(axis) - float64(slant*slant); spread > 1e-12 {
		nearest = s.A.Lerp(s.B, clamp((float64(from.Dot(r.Dir)*slant)-from.Dot(axis))/spread, 0, 1))
	}
	return s.distance(r.At(clamp(nearest.Sub(r.Origin).Dot(r.Dir), 0, r.Range)))
}

// begins returns how far along a ray it first comes level with the shape.
func (s *Shape) begins(r *Ray) float64 {
	half := s.B.Sub(s.A).Scale(0.5)
	reach := math.Abs(half.Dot(r.Dir)) + s.Radius
	if s.Radius == 0 {
		dir := s.Turn.Inverse().Rotate(r.Dir)
		reach = half.Dot(geom.Vec3{X: math.Abs(dir.X), Y: math.Abs(dir.Y), Z: math.Abs(dir.Z)})
	}
	return s.A.Add(half).Sub(r.Origin).Dot(r.Dir) - reach
}
