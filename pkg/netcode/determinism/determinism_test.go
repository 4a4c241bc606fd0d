package determinism

import (
	"math"
	"math/big"
	"testing"
)

func TestFixedArithmeticMatchesBigIntegers(t *testing.T) {
	values := []Fixed{0, 1, -1, One, -One, One - 1, math.MaxInt64, math.MinInt64}
	for r := Seed(1); len(values) < 200; {
		values = append(values, Fixed(r.Uint64())>>r.IntN(64))
	}
	wide := func(f Fixed) *big.Int { return big.NewInt(int64(f)) }
	scaled := func(a, times, over Fixed) Fixed {
		v := wide(a)
		if v.Quo(v.Mul(v, wide(times)), wide(over)); v.CmpAbs(wide(math.MaxInt64)) > 0 {
			return Fixed(v.Sign()) * math.MaxInt64
		}
		return Fixed(v.Int64())
	}
	for _, a := range values {
		if root := wide(max(a, 0)); int64(a.Sqrt()) != root.Sqrt(root.Lsh(root, fractionBits)).Int64() {
			t.Errorf("the root of %d is not %d", a, a.Sqrt())
		}
		for _, b := range values {
			if a.Mul(b) != scaled(a, b, One) || b != 0 && a.Div(b) != scaled(a, One, b) {
				t.Fatalf("wrong product or quotient of %d and %d", a, b)
			}
		}
	}
}

func TestFixedSumsInAnyOrderWhereFloatsDoNot(t *testing.T) {
	a, b, c := 0.1, 0.2, 0.3
	if (a+b)+c == a+(b+c) {
		t.Error("these floats were to show the difference")
	}
	if x, y, z := FromFloat(a), FromFloat(b), FromFloat(c); (x+y)+z != x+(y+z) || (x+y+z).String() != "0.6" {
		t.Errorf("the sum is %v", x+y+z)
	}
}

func TestAFloatThatDoesNotFitConvertsAlikeEverywhere(t *testing.T) {
	for v, want := range map[float64]Fixed{math.NaN(): 0, math.Inf(1): math.MaxInt64, 1 << 31: math.MaxInt64, -1e30: -math.MaxInt64, -1.5: -3 * One / 2} {
		if got := FromFloat(v); got != want {
			t.Errorf("%v became %d, want %d", v, got, want)
		}
	}
}

func TestRandIsSplitMix64(t *testing.T) {
	r := Rand(1234567)
	for _, want := range []uint64{6457827717110365317, 3203168211198807973, 9817491932198370423} {
		if got := r.Uint64(); got != want {
			t.Errorf("drew %d, want %d", got, want)
		}
	}
}

func TestNeighbouringKeysDrawEvenlyAndIndependently(t *testing.T) {
	var pairs [6][6]int
	for tick := range int64(36_000) {
		a, b := Seed(7, tick, 1), Seed(7, tick, 2)
		pairs[a.IntN(6)][b.IntN(6)]++
	}
	for _, row := range pairs {
		for _, count := range row {
			if count < 880 || count > 1120 {
				t.Fatalf("pairs of dice fell %v", pairs)
			}
		}
	}
}

func TestNoiseIsSmoothWhereDrawsAreNot(t *testing.T) {
	var noiseStep, drawStep, highest Fixed
	lowest, r := One, Seed(3)
	for x := -20 * One; x < 20*One; x += One / 64 {
		here, draw := Noise(3, x, x/3), r.Fixed()
		noiseStep, drawStep = max(noiseStep, Noise(3, x+One/64, x/3+One/64)-here), max(drawStep, r.Fixed()-draw)
		lowest, highest = min(lowest, here), max(highest, here)
	}
	if noiseStep > One/20 || drawStep < One/2 || lowest < 0 || highest >= One || highest-lowest < One/2 {
		t.Errorf("noise from %v to %v steps by %v, and draws by %v", lowest, highest, noiseStep, drawStep)
	}
}

func TestADigestTellsApartWhatASumWouldNot(t *testing.T) {
	var d Digest
	seen := map[Digest]int{}
	for i, digest := range []Digest{
		d, d.Add(0), d.Add(0, 0), d.Add(1, 2), d.Add(2, 1), d.Add(3, 0), d.AddText("ab").AddText("c"), d.AddText("a").AddText("bc"),
		d.AddFloat(1), d.AddFloat(math.Nextafter(1, 2)), d.AddFloat(math.NaN()),
	} {
		if first, ok := seen[digest]; ok {
			t.Errorf("cases %d and %d collide", first, i)
		}
		seen[digest] = i
	}
	if d.AddFloat(math.NaN()) != d.AddFloat(math.Float64frombits(0xFFF8<<48)) {
		t.Error("two NaNs differ")
	}
}

func TestASetDigestIgnoresOrderButNotMembers(t *testing.T) {
	of := func(members ...Digest) (s SetDigest) {
		for _, member := range members {
			s.Add(member)
		}
		return s
	}
	shrunk := of(1, 9, 4)
	if shrunk.Remove(9); shrunk != of(4, 1) {
		t.Error("the same members differ")
	}
	// A plain sum confuses the first pair, and an exclusive or the second.
	if of(1, 4) == of(2, 3) || of(5, 5) == of() || of(0) == of() {
		t.Error("other members agree")
	}
}
