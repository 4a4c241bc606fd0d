package delta

import (
	"errors"
	"math"

	"github.com/hindsight/hindsight/pkg/wire"
)

// ErrDiverged says that a snapshot decoded to another table than the server built.
var ErrDiverged = errors.New("the snapshot's digest does not match: the baseline has diverged")

var errBlock = errors.New("snapshot: the entity block does not fit its baseline")

// Decoder reads entity blocks, and is safe on any bytes. The zero value is ready to use.
type Decoder struct{ fresh []*Row }

// Also returns which snapshots are merged into a snapshot's baseline: bit n for the one n+1 before it.
func Also(s *wire.Snapshot) uint32 { return readAlso(&bitReader{bytes: s.Block}) }

func readAlso(r *bitReader) uint32 {
	if !r.flag() {
		return 0
	}
	return uint32(r.take(32))
}

// Entities decodes a snapshot's block into table, given its baseline's rows.
func (d *Decoder) Entities(l *Layout, s *wire.Snapshot, baseline []*Row, table *Table) error {
	r := bitReader{bytes: s.Block}
	readAlso(&r)
	table.Reset(s.Tick)
	table.PressLag = s.PressLag
	for len(baseline) > 0 && !r.bad {
		if r.flag() {
			l.readRow(&r, table, table.Add(baseline[0]), baseline[0], s.Tick, false)
			baseline = baseline[1:]
			continue
		}
		skipped, length := r.flag(), r.golomb(0)+1
		if length > uint64(len(baseline)) {
			return errBlock
		}
		for _, base := range baseline[:length] {
			if row := table.Add(base); !skipped {
				row.rest(s.Tick)
			}
		}
		baseline = baseline[length:]
	}

	d.fresh = d.fresh[:0]
	for last := wire.ID(0); r.flag() && !r.bad; {
		high, low := r.golomb(0), r.golomb(2)
		id := last + wire.ID(low)
		if high > 0 {
			id = (last>>32+wire.ID(high))<<32 + wire.ID(low)
		}
		if id <= last || high > math.MaxInt32 || low > math.MaxUint32 || len(table.Rows)+len(d.fresh) >= MaxRows {
			return errBlock
		}
		base := l.blank(id, readPast(&r, s.Tick))
		row := table.clone(&base)
		l.readRow(&r, table, row, &base, s.Tick, true)
		d.fresh, last = append(d.fresh, row), id
	}
	table.Partial = l.Timed && r.flag()
	if !r.finished() || !table.merge(d.fresh) {
		return errBlock
	}
	// Every row is summed afresh, since the point is to catch values that have changed unseen.
	for _, row := range table.Rows {
		row.seal()
	}
	if table.digest() != s.Digest {
		return ErrDiverged
	}
	return nil
}

// merge adds rows that are in order of id, and reports whether all their ids were new.
func (t *Table) merge(fresh []*Row) bool {
	old := len(t.Rows)
	t.Rows = append(t.Rows, fresh...)
	for at := len(t.Rows) - 1; len(fresh) > 0; at-- {
		switch last := fresh[len(fresh)-1]; {
		case old == 0 || t.Rows[old-1].ID < last.ID:
			t.Rows[at], fresh = last, fresh[:len(fresh)-1]
		case t.Rows[old-1].ID == last.ID:
			return false
		default:
			old--
			t.Rows[at] = t.Rows[old]
		}
	}
	return true
}
