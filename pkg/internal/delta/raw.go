package delta

import (
	"math/bits"

	"github.com/hindsight/hindsight/pkg/internal/column"
	"github.com/hindsight/hindsight/pkg/wire"
)

// A wide row whose changes would take more than its values is sent as its values, so that it always
// fits a datagram.

func rawWidth(c *column.Column) uint { return uint(bits.Len32(uint32(max(c.Max, 0) - min(c.Min, 0)))) }

func (l *Layout) writeRaw(w *bitWriter, row *Row, tick wire.Tick) {
	for i, v := range row.Values {
		if c := &l.columns[i]; !c.Selects {
			w.put(uint64(v-min(c.Min, 0)), rawWidth(c))
		}
	}
	w.golomb(uint64(tick-row.Since), 1)
	if w.flag(row.Gone != 0); row.Gone != 0 {
		w.golomb(uint64(tick-row.Gone), 1)
	}
	row.history = history{}
}

func (l *Layout) readRaw(r *bitReader, row *Row, tick wire.Tick) {
	for i := range row.Values {
		if c := &l.columns[i]; !c.Selects {
			row.Values[i] = int32(r.take(rawWidth(c))) + min(c.Min, 0)
			r.bad = r.bad || !c.Admits(int64(row.Values[i]))
		}
	}
	if row.Since = readPast(r, tick); r.flag() {
		row.Gone = readPast(r, tick)
	}
	row.history = history{}
}
