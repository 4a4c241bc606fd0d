package wire

import "unsafe"

const (
	memoSlots = 1 << 9
	memoWords = 6
)

// memo is how one entity was coded for one client in this tick. Clients that keep pace with each
// other have the same baseline for it, so most of a match's rows are coded once and copied.
type memo struct {
	memoKey
	words   [memoWords]uint32
	bits    uint16 // 0 if the entity was unchanged
	sampled Tick
	history history
}

// memoKey is all that the coding of a row depends on.
type memoKey struct {
	now, before              *int32
	tick, sampled            Tick
	since, sinceBefore, gone Tick
	history                  history
}

// update codes a row against its baseline, and returns the bits to send: none if it is unchanged.
func (e *Encoder) update(l *Layout, u *Update, row *Row, tick Tick) (words []uint32, bits int) {
	base := u.Base
	var m *memo
	key := memoKey{unsafe.SliceData(row.Values), unsafe.SliceData(base.Values), tick, base.Sampled, row.Since, base.Since, row.Gone, base.history}
	if u.Shared {
		if e.memos == nil {
			e.memos = new([memoSlots]memo)
		}
		m = &e.memos[(uint64(row.ID)*4+uint64(base.Sampled)%4+uint64(row.ID>>32)*61)%memoSlots]
		if m.memoKey == key {
			row.Sampled, row.history = m.sampled, m.history
			return m.words[:], int(m.bits)
		}
	}

	w := &e.row
	w.reset()
	if changed := l.changes(row, base); changed == 0 {
		row.Sampled, row.history = tick, history{sizes: base.sizes, sum: base.sum}
	} else {
		w.put(1, 1)
		l.writeRow(w, row, base, changed, tick, false)
	}
	words, bits = w.words(), w.len()
	if m != nil && len(words) <= memoWords {
		m.memoKey, m.bits, m.sampled, m.history = key, uint16(bits), row.Sampled, row.history
		copy(m.words[:], words)
	}
	return words, bits
}
