package determinism

import "math/bits"

// golden is 2⁶⁴ over the golden ratio, the stride of SplitMix64.
const golden = 0x9E3779B97F4A7C15

// mix is the finaliser of SplitMix64: each bit of its input flips half the bits of its output.
func mix(v uint64) uint64 {
	v = (v ^ v>>30) * 0xBF58476D1CE4E5B9
	v = (v ^ v>>27) * 0x94D049BB133111EB
	return v ^ v>>31
}

// Rand is a stream of draws by SplitMix64. It is not for secrets.
type Rand uint64

// Seed returns the stream that belongs to some keys, such as a match's seed, a tick and an entity.
// A side that skips or repeats other draws still gets the same ones from it.
func Seed(keys ...int64) Rand { return Rand(Digest(0).Add(keys...)) }

// Uint64 returns the next 64 bits.
func (r *Rand) Uint64() uint64 {
	*r += golden
	return mix(uint64(*r))
}

// IntN returns a number from 0 up to but not including n. It panics if n is not positive.
func (r *Rand) IntN(n int) int {
	if n <= 0 {
		panic("determinism: IntN needs a positive n")
	}
	for bound := uint64(n); ; {
		// Turning away the lowest remainders leaves every result equally likely.
		if draw, remainder := bits.Mul64(r.Uint64(), bound); remainder >= -bound%bound {
			return int(draw)
		}
	}
}

// Fixed returns a number from 0 up to but not including One.
func (r *Rand) Fixed() Fixed { return Fixed(r.Uint64() >> fractionBits) }

// Noise returns smooth value noise from 0 up to One, with features about One apart.
func Noise(seed int64, x, y Fixed) Fixed {
	corner := func(right, up int64) Fixed {
		r := Seed(seed, int64(x.Floor())+right, int64(y.Floor())+up)
		return r.Fixed()
	}
	blend := func(a, b, along Fixed) Fixed {
		t := along & (One - 1)
		return a + (b - a).Mul(t.Mul(t).Mul(3*One-2*t))
	}
	return blend(blend(corner(0, 0), corner(1, 0), x), blend(corner(0, 1), corner(1, 1), x), y)
}
