package tape

import (
	"slices"

	"github.com/hindsight/hindsight/pkg/wire"
)

const maxWidth = 1024

// rowCoder codes each tick's rows against those of the tick before.
type rowCoder struct {
	skip         bool
	last, next   memory
	wanted, mask []int32
}

// memory is one tick's rows, and how each value had been changing.
type memory struct {
	Tick
	trends []trend // beside Values
}

// trend is a value's last change, and whether the one before was a better guess at it than none.
type trend struct {
	change int32
	steady bool
}

func (r *rowCoder) reset() { r.last.Rows = r.last.Rows[:0] }

// code writes or reads a tick's rows. Reading, it fails once they would hold more than size bytes.
func (r *rowCoder) code(c, changes *coder, t *Tick, size int) {
	if r.skip {
		return
	}
	r.next.Rows, r.next.Values, r.next.trends = r.next.Rows[:0], r.next.Values[:0], r.next.trends[:0]
	var id wire.ID
	earlier := r.last.Rows
	list(c, &t.Rows, maxItems/4, func(row *Row) {
		rising(c, &row.ID, &id)
		for len(earlier) > 0 && earlier[0].ID < id {
			earlier = earlier[1:]
		}
		var base Row
		if len(earlier) > 0 && earlier[0].ID == id {
			base = earlier[0]
		}
		r.row(c, changes, t, row, &base)
		c.check(!c.reading || t.Size() <= size)
	})
	r.last, r.next = r.next, r.last
}

func (r *rowCoder) row(c, changes *coder, t *Tick, row, base *Row) {
	before, trends, values := Of(r.last.Values, base.Values), Of(r.last.trends, base.Values), Of(t.Values, row.Values)
	r.wanted = append(r.wanted[:0], before...)
	for i, trend := range trends {
		if trend.steady {
			r.wanted[i] += trend.change
		}
	}
	width := len(values)
	reborn, reshaped := row.Born != base.Born || row.Since != base.Since || row.Gone != base.Gone || row.Team != base.Team, width != len(before)
	surprising := reshaped || !slices.Equal(values, r.wanted)
	if c.flags(&surprising, &reborn, &reshaped); reborn {
		life(c, t.Tick, &row.Born, &row.Since, &row.Gone)
		relative(c, &row.Team, 0)
	} else {
		row.Born, row.Since, row.Gone, row.Team = base.Born, base.Since, base.Gone, base.Team
	}
	if reshaped {
		unsigned(c, &width)
		if c.check(width <= maxWidth); c.failed {
			return
		}
		r.wanted, before, trends = slices.Grow(r.wanted[:0], width)[:width], nil, nil
		clear(r.wanted)
	}
	if c.reading {
		from := len(t.Values)
		t.Values = append(t.Values, r.wanted...)
		row.Values, values = Grown(from, t.Values), t.Values[from:]
	}
	if surprising {
		r.surprises(c, changes, values)
	}

	r.next.AddRow(*row, values)
	for i, v := range values {
		var now trend
		if before != nil {
			now.change = v - before[i]
			now.steady = abs(now.change-trends[i].change) < abs(now.change)
		}
		r.next.trends = append(r.next.trends, now)
	}
}

// surprises codes which values are not as wanted, seven to a byte, and then by how much.
func (r *rowCoder) surprises(c, changes *coder, values []int32) {
	const perByte = 7
	r.mask = slices.Grow(r.mask[:0], len(values))[:(len(values)+perByte-1)/perByte]
	clear(r.mask)
	for i, v := range values {
		if v != r.wanted[i] {
			r.mask[i/perByte] |= 1 << (i % perByte)
		}
	}
	for i := range r.mask {
		unsigned(c, &r.mask[i])
	}
	for i := range values {
		if r.mask[i/perByte]>>(i%perByte)&1 != 0 {
			relative(changes, &values[i], r.wanted[i])
		}
	}
}

func abs(v int32) int32 { return max(v, -v) }
