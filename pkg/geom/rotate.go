package geom

// Turn returns the rotation by an angle about an axis, anticlockwise as seen from the axis's tip.
func Turn(axis Vec3, angle float64) Quat {
	sin, cos := SinCos(float64(angle * 0.5))
	v := axis.Unit().Scale(sin)
	return Quat{v.X, v.Y, v.Z, cos}
}

// Rotate returns v turned by q. The zero quaternion leaves it as it is.
func (q Quat) Rotate(v Vec3) Vec3 {
	axis := Vec3{q.X, q.Y, q.Z}
	twice := axis.Cross(v).Scale(2)
	return v.Add(twice.Scale(q.W)).Add(axis.Cross(twice))
}

// Inverse returns the rotation that undoes q.
func (q Quat) Inverse() Quat { return Quat{-q.X, -q.Y, -q.Z, q.W} }
