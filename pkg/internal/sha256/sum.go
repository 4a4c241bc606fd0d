// Package sha256 hashes levels. A browser gets the plain function here instead of the standard library's, which
// links the whole FIPS module and would add 50 kB to a game's download. It is not for secrets.
package sha256

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

const blockSize = 64

// constants are, by FIPS 180-4, the first bits of the fractions of the roots of the first primes.
func constants() (state [8]uint32, rounds [64]uint32) {
	fraction := func(root float64) uint32 { return uint32(uint64(root * (1 << 32))) }
	var primes []int
	for n := 2; len(primes) < len(rounds); n++ {
		if slices.ContainsFunc(primes, func(p int) bool { return n%p == 0 }) {
			continue
		}
		if len(primes) < len(state) {
			state[len(primes)] = fraction(math.Sqrt(float64(n)))
		}
		rounds[len(primes)], primes = fraction(math.Cbrt(float64(n))), append(primes, n)
	}
	return state, rounds
}

func plainSum(data []byte) (sum [32]byte) {
	whole := len(data) / blockSize * blockSize
	tail := append(slices.Clone(data[whole:]), 0x80)
	for len(tail)%blockSize != blockSize-8 {
		tail = append(tail, 0)
	}
	state, rounds := constants()
	for _, part := range [][]byte{data[:whole], binary.BigEndian.AppendUint64(tail, 8*uint64(len(data)))} {
		for ; len(part) > 0; part = part[blockSize:] {
			compress(&state, &rounds, part)
		}
	}
	for i, word := range state {
		binary.BigEndian.PutUint32(sum[4*i:], word)
	}
	return sum
}

func compress(state *[8]uint32, rounds *[64]uint32, block []byte) {
	right := func(v uint32, by int) uint32 { return bits.RotateLeft32(v, -by) }
	var w [64]uint32
	a, b, c, d, e, f, g, h := state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7]
	for i := range w {
		if i < 16 {
			w[i] = binary.BigEndian.Uint32(block[4*i:])
		} else {
			far, near := w[i-15], w[i-2]
			w[i] = w[i-16] + (right(far, 7) ^ right(far, 18) ^ far>>3) + w[i-7] + (right(near, 17) ^ right(near, 19) ^ near>>10)
		}
		first := h + (right(e, 6) ^ right(e, 11) ^ right(e, 25)) + (e&f ^ ^e&g) + rounds[i] + w[i]
		second := (right(a, 2) ^ right(a, 13) ^ right(a, 22)) + (a&b ^ a&c ^ b&c)
		a, b, c, d, e, f, g, h = first+second, a, b, c, d+first, e, f, g
	}
	for i, word := range [...]uint32{a, b, c, d, e, f, g, h} {
		state[i] += word
	}
}
