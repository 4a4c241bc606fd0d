package delta

import (
	"encoding/binary"
	"math/bits"
)

// bitWriter packs bits into bytes, lowest bit first.
type bitWriter struct {
	full    []uint32
	pending uint64
	count   uint
	bytes   []byte
}

func (w *bitWriter) reset() { w.full, w.pending, w.count = w.full[:0], 0, 0 }

func (w *bitWriter) len() int { return len(w.full)*32 + int(w.count) }

// words returns what has been written, until the next write.
func (w *bitWriter) words() []uint32 {
	words := append(w.full, uint32(w.pending)) //nolint:gocritic // the last word is not full yet
	w.full = words[:len(w.full)]
	return words
}

// append writes the first n bits of what another writer's words returned.
func (w *bitWriter) append(words []uint32, n int) {
	whole, pending := uint(n)/32, w.pending
	for _, word := range words[:whole] {
		pending |= uint64(word) << (w.count & 31)
		w.full = append(w.full, uint32(pending))
		pending >>= 32
	}
	w.pending = pending
	w.put(uint64(words[whole]), uint(n)%32)
}

// put writes a value of up to 32 bits.
func (w *bitWriter) put(v uint64, n uint) {
	w.pending |= v << (w.count & 63)
	if w.count += n; w.count >= 32 {
		w.full = append(w.full, uint32(w.pending))
		w.pending >>= 32
		w.count -= 32
	}
}

func (w *bitWriter) flag(set bool) {
	if set {
		w.put(1, 1)
	} else {
		w.put(0, 1)
	}
}

// golomb writes v, which is below 2^56, as an exponential Golomb code of the given order.
func (w *bitWriter) golomb(v uint64, order uint) {
	v += 1 << order
	width := uint(bits.Len64(v)) - 1
	zeros := width - order
	v &= 1<<width - 1
	if total := zeros + 1 + width; total <= 32 {
		w.put((v<<1|1)<<zeros, total)
		return
	}
	w.putWide(1<<zeros, zeros+1)
	w.putWide(v, width)
}

func golombBits(v uint64, order int) int { return 2*bits.Len64(v+1<<order) - 1 - order }

func (w *bitWriter) putWide(v uint64, n uint) {
	low := min(n, 32)
	w.put(v&(1<<low-1), low)
	w.put(v>>low, n-low)
}

func (w *bitWriter) finish() []byte {
	w.bytes = w.bytes[:0]
	for _, word := range w.words() {
		w.bytes = binary.LittleEndian.AppendUint32(w.bytes, word)
	}
	return w.bytes[:(w.len()+7)/8]
}

// bitReader reads what bitWriter wrote. Past the end it reads zeros and is marked bad.
type bitReader struct {
	bytes []byte
	at    uint
	bad   bool
}

const maxPeek = 56

func (r *bitReader) peek() uint64 {
	rest := r.bytes[min(r.at/8, uint(len(r.bytes))):]
	if len(rest) >= 8 {
		return binary.LittleEndian.Uint64(rest) >> (r.at % 8)
	}
	var padded [8]byte
	copy(padded[:], rest)
	return binary.LittleEndian.Uint64(padded[:]) >> (r.at % 8)
}

func (r *bitReader) take(n uint) uint64 {
	v := r.peek() & (1<<n - 1)
	if r.at += n; r.at > uint(len(r.bytes))*8 {
		r.bad = true
		return 0
	}
	return v
}

func (r *bitReader) flag() bool { return r.take(1) == 1 }

func (r *bitReader) golomb(order uint) uint64 {
	zeros := uint(bits.TrailingZeros64(r.peek()))
	if zeros+order > maxPeek {
		r.bad = true
		return 0
	}
	r.at += zeros + 1
	width := zeros + order
	return (1<<width | r.take(width)) - 1<<order
}

// finished reports whether every bit was good and only padding is left.
func (r *bitReader) finished() bool {
	return !r.bad && (r.at+7)/8 == uint(len(r.bytes)) && r.peek() == 0
}

func zigzag(v int64) uint64 { return uint64(v<<1 ^ v>>63) }

func unzigzag(v uint64) int64 { return int64(v>>1) ^ -int64(v&1) }
