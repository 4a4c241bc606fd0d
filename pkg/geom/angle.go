package geom

import "math"

// taylor is each term of the series over the term before, but for the sign and x², last term first.
var taylor = [...]struct{ sin, cos float64 }{
	{1. / (12 * 13), 1. / (11 * 12)}, {1. / (10 * 11), 1. / (9 * 10)}, {1. / (8 * 9), 1. / (7 * 8)},
	{1. / (6 * 7), 1. / (5 * 6)}, {1. / (4 * 5), 1. / (3 * 4)}, {1. / (2 * 3), 1. / (1 * 2)},
}

// SinCos is [math.Sincos] with the same result on every processor. For angles up to ±10,000 the two
// agree to within 1e-11.
func SinCos(angle float64) (sin, cos float64) {
	quarters := math.Round(angle / (math.Pi / 2))
	x := angle - float64(quarters*(math.Pi/2))
	square := float64(x * x)

	// Taylor series in Horner form; |x| is at most π/4.
	sin, cos = 1, 1
	for _, factor := range &taylor {
		sin = 1 - float64(sin*float64(square*factor.sin))
		cos = 1 - float64(cos*float64(square*factor.cos))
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
