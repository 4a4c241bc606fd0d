package delta

import (
	"math"
	"math/bits"
	"slices"

	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// The first learntOrders smooth columns learn their code's order. Otherwise it is usualOrder.
	learntOrders = 12
	usualOrder   = 5
	// Marks that follow the columns in a row's list of changes.
	markSince = 0
	markGone  = 1
)

// history is what both sides remember of a row's last update, to code the next one shorter. It goes back
// no further than that, so that clients who had different baselines soon have the same rows again.
type history struct {
	moving uint64              // smooth columns that changed; they are coded without being listed
	trend  [3]int16            // how far the position went,
	span   int16               // over this many ticks
	orders [learntOrders]uint8 // 0 for the usual
}

// expected is how far a column should have moved in span ticks. Three quarters of the last trend
// measured best on real players, who keep turning.
func (l *Layout) expected(h *history, column int, span wire.Tick) int32 {
	axis := uint(column - l.position)
	if axis >= 3 || l.position < 0 || h.span == 0 || span > 2*wire.Tick(h.span) {
		return 0
	}
	return int32(h.trend[axis]) * int32(span) / int32(h.span) * 3 / 4
}

func (l *Layout) order(h *history, column int) uint {
	if context := l.context[column]; context >= 0 && h.orders[context] != 0 {
		return uint(h.orders[context])
	}
	return uint(l.orders[column])
}

// learn records that a column moved by change, which took code to say.
func (l *Layout) learn(h *history, column int, change int32, code uint64) {
	if change == 0 {
		return
	}
	h.moving |= l.smooth & (1 << column)
	if axis := uint(column - l.position); axis < 3 && l.position >= 0 {
		h.trend[axis] = int16(min(max(change, -math.MaxInt16), math.MaxInt16))
	}
	if context := l.context[column]; context >= 0 {
		// One code is weak evidence, so its length is drawn towards a middling one.
		h.orders[context] = uint8((3*bits.Len64(code) + 6) / 4)
	}
}

// rest marks a row as unchanged at a tick.
func (r *Row) rest(tick wire.Tick) { r.Sampled, r.history = tick, history{} }

// blank is the baseline of an entity that the client has not seen.
func (l *Layout) blank(id wire.ID, born wire.Tick) Row {
	return Row{ID: id, Born: born, Since: born, Values: l.zero}
}

// recast is the baseline of a row that has become one of this layout's kind.
func (l *Layout) recast(base *Row) *Row {
	return &Row{ID: base.ID, Sampled: base.Sampled, Born: base.Born, Since: base.Since, Values: l.zero}
}

// settle fills in what follows from an update, the same way on both sides.
func settle(row, base *Row, tick wire.Tick, fresh bool) {
	row.Sampled = tick
	if row.Gone != 0 {
		row.Sampled = row.Gone
		// An exit from view says nothing of where the entity is now.
		if !fresh && slices.Equal(row.Values, base.Values) {
			row.Sampled = base.Sampled
		}
	}
	if span := tick - base.Sampled; fresh || row.Since != base.Since || span > math.MaxInt8 {
		row.history = history{moving: row.moving}
	} else {
		row.span = int16(span)
	}
}

// mask has a bit for each column and mark.
type mask [maskWords]uint64

func (m *mask) set(column int) { m[column/64] |= 1 << (column % 64) }

// words returns the part of a mask that this layout's columns and marks take.
func (l *Layout) words(m *mask) []uint64 { return m[:(l.width+markGone)/64+1] }

// changes finds the columns and marks in which row differs from base.
func (l *Layout) changes(changed *mask, row, base *Row) {
	for word, from := 0, 0; from < len(row.Values); word, from = word+1, from+64 {
		values := row.Values[from:min(from+64, len(row.Values))]
		before, set := base.Values[from:][:len(values)], uint64(0)
		for i, v := range values {
			difference := uint32(v ^ before[i])
			set |= uint64((difference|-difference)>>31) << (i & 63)
		}
		changed[word] = set
	}
	if row.Since != base.Since {
		changed.set(l.width + markSince)
	}
	if row.Gone != 0 {
		changed.set(l.width + markGone)
	}
}

// writeRow codes row against base and gives row its history. A change of kind is told by listing the
// first column, and the row is then coded against zeros.
func (l *Layout) writeRow(w *bitWriter, row, base *Row, tick wire.Tick, fresh bool) {
	kind := of(l, row.Values)
	if l.kinds != nil && row.Values[0] != base.Values[0] {
		w.put(1, 1)
		w.golomb(0, 1)
		w.golomb(uint64(row.Values[0]), 1)
		base, fresh = kind.recast(base), true
	}
	if kind.rawBits == 0 {
		kind.writeChanges(w, row, base, tick)
	} else {
		// The first bit is clear, so that it is not taken for a listed column.
		w.put(0, 1)
		before := *w
		w.put(0, 1)
		if kind.writeChanges(w, row, base, tick); w.len()-before.len() > kind.rawBits {
			w.full, w.pending, w.count = w.full[:len(before.full)], before.pending, before.count
			w.put(1, 1)
			kind.writeRaw(w, row, tick)
		}
	}
	settle(row, base, tick, fresh)
}

func (l *Layout) writeChanges(w *bitWriter, row, base *Row, tick wire.Tick) {
	var changed mask
	l.changes(&changed, row, base)
	changed[0] &^= base.moving
	next := 0
	for word, listed := range l.words(&changed) {
		for ; listed != 0; listed &= listed - 1 {
			column := 64*word + bits.TrailingZeros64(listed)
			w.put(1, 1)
			w.golomb(uint64(column-next), 1)
			next = column + 1
		}
	}
	w.put(0, 1)

	row.history = history{}
	changed[0] |= base.moving
	for word, coded := range l.words(&changed) {
		for ; coded != 0; coded &= coded - 1 {
			switch column := 64*word + bits.TrailingZeros64(coded); column - l.width {
			case markSince:
				w.golomb(uint64(tick-row.Since), 1)
			case markGone:
				w.golomb(uint64(tick-row.Gone), 1)
			default:
				change := l.columns[column].Wrap(row.Values[column] - base.Values[column])
				code := zigzag(int64(change - l.expected(&base.history, column, tick-base.Sampled)))
				w.golomb(code, l.order(&base.history, column))
				l.learn(&row.history, column, change, code)
			}
		}
	}
}

// readRow undoes writeRow. The row starts as a copy of base, with values of its own in the table.
func (l *Layout) readRow(r *bitReader, table *Table, row, base *Row, tick wire.Tick, fresh bool) {
	if from := r.at; l.kinds == nil || !r.flag() || r.golomb(1) != 0 {
		r.at = from
	} else if kind := r.golomb(1); kind < uint64(len(l.kinds)) {
		base, fresh = l.kinds[kind].recast(base), true
		row.Values = table.Keep(base.Values)
	} else {
		r.bad = true
	}
	kind := of(l, base.Values)
	if kind.rawBits != 0 && r.take(2) == 2 {
		kind.readRaw(r, row, tick)
	} else {
		kind.readChanges(r, row, base, tick)
	}
	if l.kinds != nil && (row.Values[0] != base.Values[0] || isPage(row.ID) != (kind.position < 0)) {
		r.bad = true
		row.Values[0] = base.Values[0]
	}
	settle(row, base, tick, fresh)
}

func (l *Layout) readChanges(r *bitReader, row, base *Row, tick wire.Tick) {
	changed := mask{base.moving}
	for next := uint64(0); r.flag(); next++ {
		if next += r.golomb(1); next > uint64(l.width+markGone) {
			r.bad = true
			return
		}
		changed.set(int(next))
	}

	row.history = history{}
	for word, coded := range l.words(&changed) {
		for ; coded != 0; coded &= coded - 1 {
			switch column := 64*word + bits.TrailingZeros64(coded); column - l.width {
			case markSince:
				row.Since = readPast(r, tick)
			case markGone:
				row.Gone = readPast(r, tick)
			default:
				c := &l.columns[column]
				code := r.golomb(l.order(&base.history, column))
				change := unzigzag(code) + int64(l.expected(&base.history, column, tick-base.Sampled))
				value := int64(c.Wrap(base.Values[column] + int32(change)))
				if code > math.MaxUint32 || !c.Admits(value) {
					r.bad = true
					return
				}
				row.Values[column] = int32(value)
				l.learn(&row.history, column, int32(change), code)
			}
		}
	}
}

// readPast reads a tick from 1 to now, coded as its age.
func readPast(r *bitReader, now wire.Tick) wire.Tick {
	tick := now - wire.Tick(r.golomb(1))
	if tick < 1 {
		r.bad = true
	}
	return tick
}
