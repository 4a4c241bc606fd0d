package gltf

import "github.com/hindsight/hindsight/pkg/geom"

// Matrix is an affine transform, as where it takes each axis and the origin.
type Matrix struct{ X, Y, Z, Origin geom.Vec3 }

// ZUp takes a file's axes, where y is up, to ours.
var ZUp = Matrix{X: geom.Vec3{X: 1}, Y: geom.Vec3{Z: 1}, Z: geom.Vec3{Y: -1}}

// Vector transforms a direction.
func (m *Matrix) Vector(v geom.Vec3) geom.Vec3 {
	return m.X.Scale(v.X).Add(m.Y.Scale(v.Y)).Add(m.Z.Scale(v.Z))
}

// Point transforms a position.
func (m *Matrix) Point(p geom.Vec3) geom.Vec3 { return m.Vector(p).Add(m.Origin) }

// Times returns the transform that applies inner and then m.
func (m *Matrix) Times(inner Matrix) Matrix {
	return Matrix{m.Vector(inner.X), m.Vector(inner.Y), m.Vector(inner.Z), m.Point(inner.Origin)}
}

// Undo returns the direction that m takes to v, or zero if m flattens space.
func (m *Matrix) Undo(v geom.Vec3) geom.Vec3 {
	volume := m.X.Cross(m.Y).Dot(m.Z)
	if volume == 0 {
		return geom.Vec3{}
	}
	return geom.Vec3{X: m.Y.Cross(m.Z).Dot(v), Y: m.Z.Cross(m.X).Dot(v), Z: m.X.Cross(m.Y).Dot(v)}.Scale(1 / volume)
}

// Mirrors reports whether the transform turns a shape inside out.
func (m *Matrix) Mirrors() bool { return m.X.Cross(m.Y).Dot(m.Z) < 0 }

// Placement is a scale, then a rotation, then a translation.
type Placement struct {
	Translation geom.Vec3
	Rotation    geom.Quat
	Scale       geom.Vec3
}

// Unmoved is the placement that changes nothing.
var Unmoved = Placement{Rotation: geom.Quat{W: 1}, Scale: geom.Vec3{X: 1, Y: 1, Z: 1}}

// Matrix returns the same transform as a matrix.
func (p *Placement) Matrix() Matrix {
	x, y := p.Rotation.Rotate(geom.Vec3{X: 1}), p.Rotation.Rotate(geom.Vec3{Y: 1})
	return Matrix{x.Scale(p.Scale.X), y.Scale(p.Scale.Y), x.Cross(y).Scale(p.Scale.Z), p.Translation}
}

// Property is a part of a [Placement].
type Property int

// The properties.
const (
	Translation Property = iota
	Rotation
	Scale
)

// Width returns how many numbers the property has.
func (p Property) Width() int {
	if p == Rotation {
		return 4
	}
	return 3
}

// Set changes one property to the numbers at the start of v.
func Set[T float32 | float64](p *Placement, property Property, v []T) {
	switch property {
	case Translation:
		p.Translation = vector(v)
	case Rotation:
		p.Rotation = rotation(v)
	case Scale:
		p.Scale = vector(v)
	}
}

func vector[T float32 | float64](v []T) geom.Vec3 {
	return geom.Vec3{X: float64(v[0]), Y: float64(v[1]), Z: float64(v[2])}
}

func rotation[T float32 | float64](v []T) geom.Quat {
	return geom.Quat{X: float64(v[0]), Y: float64(v[1]), Z: float64(v[2]), W: float64(v[3])}.Unit()
}
