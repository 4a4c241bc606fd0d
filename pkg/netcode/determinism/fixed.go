package determinism

import (
	"math"
	"math/bits"
	"strconv"
)

// Fixed is a number with 32 bits on each side of the point: within ±2.1e9, in steps of 2.3e-10.
// Add, subtract and compare with Go's operators, and write constants as 3 * One / 4.
type Fixed int64

const fractionBits = 32

// One is the number 1.
const One Fixed = 1 << fractionBits

// FromFloat returns the nearest Fixed. It stops at the ends of the range, and NaN gives 0.
func FromFloat(v float64) Fixed {
	// Go leaves the conversion of a float that does not fit to the processor.
	switch steps := math.Round(v * float64(One)); {
	case math.IsNaN(steps):
		return 0
	case math.Abs(steps) >= math.MaxInt64:
		return signed(math.MaxInt64, v < 0)
	default:
		return Fixed(steps)
	}
}

// Mul returns f × g. It rounds towards zero, so mirrored moves stay mirrored, and stops at the ends
// of the range.
func (f Fixed) Mul(g Fixed) Fixed {
	high, low := bits.Mul64(f.magnitude(), g.magnitude())
	if high>>fractionBits != 0 {
		return signed(math.MaxInt64, f^g < 0)
	}
	return signed(high<<fractionBits|low>>fractionBits, f^g < 0)
}

// Div returns f ÷ g, rounded and bounded as by Mul. It panics if g is zero, as integers do.
func (f Fixed) Div(g Fixed) Fixed {
	high, low := f.magnitude()>>fractionBits, f.magnitude()<<fractionBits
	if g != 0 && high >= g.magnitude() {
		return signed(math.MaxInt64, f^g < 0)
	}
	quotient, _ := bits.Div64(high, low, g.magnitude())
	return signed(quotient, f^g < 0)
}

// Sqrt returns the square root, rounded down. That of a negative number is 0.
func (f Fixed) Sqrt() Fixed {
	if f <= 0 {
		return 0
	}
	wantHigh, wantLow := uint64(f)>>fractionBits, uint64(f)<<fractionBits
	var root uint64
	for bit := uint64(1) << ((bits.Len64(uint64(f)) + fractionBits) / 2); bit != 0; bit >>= 1 {
		if high, low := bits.Mul64(root|bit, root|bit); high < wantHigh || high == wantHigh && low <= wantLow {
			root |= bit
		}
	}
	return Fixed(root)
}

// Floor returns the greatest whole number that is not above f.
func (f Fixed) Floor() int { return int(f >> fractionBits) }

// Float returns f as a float, for drawing or for geom.SinCos.
func (f Fixed) Float() float64 { return float64(f) / float64(One) }

// String returns f in decimal, to six places at most.
func (f Fixed) String() string {
	return strconv.FormatFloat(math.Round(f.Float()*1e6)/1e6, 'f', -1, 64)
}

func (f Fixed) magnitude() uint64 {
	if f < 0 {
		return -uint64(f)
	}
	return uint64(f)
}

func signed(magnitude uint64, negative bool) Fixed {
	f := Fixed(min(magnitude, math.MaxInt64))
	if negative {
		return -f
	}
	return f
}
