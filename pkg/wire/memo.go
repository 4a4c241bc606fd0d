package wire

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

const (
	memoSlots = 1 << 9
	memoWords = 6
)

// memo is how one entity was coded for one client in this tick. Clients that keep pace with each
// other have the same baseline for it, so most of a match's rows are coded once and copied.
type memo struct {
	memoKey
	// Clients that joined at different times disagree on the sizes of columns that seldom move, so
	// only the sizes that the coding read have to match.
	read, sizes sizeSet
	words       [memoWords]uint32
	bits        uint16 // 0 if the entity was unchanged
	sampled     Tick
	history     history
}

// memoKey is all that the coding of a row depends on.
type memoKey struct {
	now, before   *int32
	tick, sampled Tick
	since, gone   Tick
	history       history
}

// update codes a row against its baseline, and returns the bits to send: none if it is unchanged.
func (e *Encoder) update(l *Layout, u *Update, row *Row, tick Tick) (words []uint32, length int) {
	base := u.Base
	var m *memo
	key := memoKey{unsafe.SliceData(row.Values), unsafe.SliceData(base.Values), tick, base.Sampled, 0, row.Gone, base.history}
	// Since starts as the tick at which each client first saw the entity, and matters only if it changes.
	if row.Since != base.Since {
		key.since = row.Since
	}
	key.history.sizes = [sizeContexts]uint8{}
	sizes := packSizes(&base.sizes)
	if u.Shared {
		if e.memos == nil {
			e.memos = new([memoSlots]memo)
		}
		m = &e.memos[(uint64(row.ID)*4+uint64(base.Sampled)%4+uint64(row.ID>>32)*61)%memoSlots]
		if m.memoKey == key && m.read.pick(sizes, m.sizes) == m.sizes {
			row.Sampled, row.history = m.sampled, m.history
			m.read.pick(packSizes(&m.history.sizes), sizes).unpack(&row.sizes)
			return m.words[:], int(m.bits)
		}
	}

	w := &e.row
	w.reset()
	changed := l.changes(row, base)
	if changed == 0 {
		row.Sampled, row.history = tick, history{sizes: base.sizes, sum: base.sum}
	} else {
		w.put(1, 1)
		l.writeRow(w, row, base, changed, tick, false)
	}
	words, length = w.words(), w.len()
	if m != nil && len(words) <= memoWords {
		m.memoKey, m.bits, m.sampled, m.history = key, uint16(length), row.Sampled, row.history
		m.read, m.sizes = l.sizesRead(changed, base), sizes
		copy(m.words[:], words)
	}
	return words, length
}

// sizeSet is history.sizes in a form that masks and compares quickly.
type sizeSet struct {
	low  uint64
	high uint32
}

func packSizes(sizes *[sizeContexts]uint8) sizeSet {
	return sizeSet{binary.LittleEndian.Uint64(sizes[:]), binary.LittleEndian.Uint32(sizes[8:])}
}

func (s sizeSet) unpack(sizes *[sizeContexts]uint8) {
	binary.LittleEndian.PutUint64(sizes[:], s.low)
	binary.LittleEndian.PutUint32(sizes[8:], s.high)
}

// pick takes a's sizes where s is set, and b's elsewhere.
func (s sizeSet) pick(a, b sizeSet) sizeSet {
	return sizeSet{a.low&s.low | b.low&^s.low, a.high&s.high | b.high&^s.high}
}

// sizesRead is set at the sizes of the columns that writeRow codes.
func (l *Layout) sizesRead(changed uint64, base *Row) sizeSet {
	var read [sizeContexts]uint8
	if changed != 0 {
		for coded := (changed | base.moving) & l.smooth; coded != 0; coded &= coded - 1 {
			if context := l.context[bits.TrailingZeros64(coded)]; context >= 0 {
				read[context] = 0xff
			}
		}
	}
	return packSizes(&read)
}
