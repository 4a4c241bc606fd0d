// Package geom is the small amount of 3D arithmetic that a server and its clients must agree on.
//
// Every function gives the same bits on every processor. Go may fuse a*b+c into one instruction on
// arm64, which rounds differently; the float64 conversions here forbid that. Distances are metres,
// angles are radians and z is up.
package geom

import "math"

// Vec3 is a point or a direction. A 2D game leaves Z at zero.
type Vec3 struct{ X, Y, Z float64 }

// Add returns v + o.
func (v Vec3) Add(o Vec3) Vec3 {
	// Once this is inlined, a product that the caller made could be fused with these sums.
	return Vec3{float64(v.X) + float64(o.X), float64(v.Y) + float64(o.Y), float64(v.Z) + float64(o.Z)}
}

// Sub returns v - o.
func (v Vec3) Sub(o Vec3) Vec3 {
	return Vec3{float64(v.X) - float64(o.X), float64(v.Y) - float64(o.Y), float64(v.Z) - float64(o.Z)}
}

// Scale returns v times k.
func (v Vec3) Scale(k float64) Vec3 {
	return Vec3{float64(v.X * k), float64(v.Y * k), float64(v.Z * k)}
}

// Dot returns the dot product.
func (v Vec3) Dot(o Vec3) float64 { return float64(v.X*o.X) + float64(v.Y*o.Y) + float64(v.Z*o.Z) }

// Cross returns the cross product, by the right-hand rule.
func (v Vec3) Cross(o Vec3) Vec3 {
	return Vec3{
		float64(v.Y*o.Z) - float64(v.Z*o.Y),
		float64(v.Z*o.X) - float64(v.X*o.Z),
		float64(v.X*o.Y) - float64(v.Y*o.X),
	}
}

// Len returns the length.
func (v Vec3) Len() float64 { return math.Sqrt(v.Dot(v)) }

// Dist returns the distance to o.
func (v Vec3) Dist(o Vec3) float64 { return v.Sub(o).Len() }

// Unit returns v at length 1. The zero vector stays zero.
func (v Vec3) Unit() Vec3 {
	length := v.Len()
	if length == 0 {
		return v
	}
	return v.Scale(1 / length)
}

// Lerp returns the point a fraction t of the way from v to o.
func (v Vec3) Lerp(o Vec3, t float64) Vec3 { return v.Add(o.Sub(v).Scale(t)) }

// Quat is a rotation as a unit quaternion.
type Quat struct{ X, Y, Z, W float64 }

// Unit returns q at length 1. The zero quaternion becomes the identity.
func (q Quat) Unit() Quat {
	axis := Vec3{q.X, q.Y, q.Z}
	length := math.Sqrt(axis.Dot(axis) + float64(q.W*q.W))
	if length == 0 {
		return Quat{W: 1}
	}
	return Quat{q.X / length, q.Y / length, q.Z / length, q.W / length}
}
