package geom

import "math"

// SinCos is [math.Sincos] with the same result on every processor. For angles up to ±10,000 the two
// agree to within 1e-11.
func SinCos(angle float64) (sin, cos float64) {
	quarters := math.Round(angle / (math.Pi / 2))
	x := angle - float64(quarters*(math.Pi/2))
	square := float64(x * x)

	// Taylor series in Horner form; |x| is at most π/4.
	sin, cos = 1, 1
	for n := 12.0; n > 0; n -= 2 {
		sin = 1 - float64(sin*square)/(n*(n+1))
		cos = 1 - float64(cos*square)/(n*(n-1))
	}
	sin = float64(sin * x)

	switch int64(quarters) & 3 {
	case 1:
		return cos, -sin
	case 2:
		return -sin, -cos
	case 3:
		return -cos, sin
	}
	return sin, cos
}

// Direction returns the unit vector for an aim. Yaw 0 is +x and π/2 is +y; positive pitch looks up.
func Direction(yaw, pitch float64) Vec3 {
	sinYaw, cosYaw := SinCos(yaw)
	sinPitch, cosPitch := SinCos(pitch)
	return Vec3{float64(cosYaw * cosPitch), float64(sinYaw * cosPitch), sinPitch}
}
