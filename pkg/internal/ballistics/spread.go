package ballistics

import "github.com/hindsight/hindsight/pkg/geom"

// Dice is the SplitMix64 generator, which docs/protocol.md spells out for other clients.
type Dice uint64

// NewDice returns the dice for a connection's count-th shot with a weapon, counted from 0.
func NewDice(seed uint64, weapon int, count uint32) Dice {
	d := Dice(seed ^ uint64(weapon)<<32 ^ uint64(count))
	return Dice(d.next())
}

func (d *Dice) next() uint64 {
	*d += 0x9E3779B97F4A7C15
	z := uint64(*d)
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// signed returns a number from -1 up to 1.
func (d *Dice) signed() float64 { return float64(int64(d.next())>>11) / (1 << 52) }

// Scatter returns the next pellet's direction: evenly over a disc, at most spread radians from the aim.
func (d *Dice) Scatter(aim geom.Vec3, spread float64) geom.Vec3 {
	if spread == 0 {
		return aim
	}
	x, y := d.signed(), d.signed()
	for float64(x*x)+float64(y*y) > 1 {
		x, y = d.signed(), d.signed()
	}
	right := geom.Vec3{X: aim.Y, Y: -aim.X}
	if right.Dot(right) < 1e-6 {
		right = geom.Vec3{Y: aim.Z, Z: -aim.Y}
	}
	right = right.Unit()
	sin, cos := geom.SinCos(spread)
	return aim.Scale(cos).Add(right.Scale(x).Add(right.Cross(aim).Scale(y)).Scale(sin)).Unit()
}
