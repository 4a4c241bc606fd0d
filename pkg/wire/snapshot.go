package wire

import (
	"errors"
	"math"
	"time"
)

const (
	snapshotFields = 10
	// CounterMask is what the snapshot's small counters are sent modulo.
	CounterMask = 0x7f
	// holdUnit is how finely a snapshot tells when a packet arrived.
	holdUnit = 250 * time.Microsecond
)

// ErrDiverged says that a snapshot decoded to another table than the server built.
var ErrDiverged = errors.New("the snapshot's digest does not match: the baseline has diverged")

// Snapshot is the header of a snapshot.
type Snapshot struct {
	Tick     Tick
	Baseline Tick   // the table it is coded against, or 0 for a full state
	Also     uint32 // bit n: the snapshot n+1 before Baseline is merged in; see [Baseline]

	Echo     uint16        // the sequence of the client's first packet to arrive since the last snapshot
	Hold     time.Duration // how long before Tick that packet arrived
	Received uint8         // packets received up to that one, under CounterMask
	InputAck Tick          // the client need not repeat inputs up to here; at least Tick
	ShotAck  uint8         // the last shot received, under CounterMask

	digest uint16
	block  bitReader
}

// Update is one entity of a snapshot that is being encoded.
type Update struct {
	Row  Row  // what the client should have; Values must last as long as the table that is built
	Base *Row // what its baseline has, or nil
	Skip bool // leave the entity as the baseline has it
	// Shared says that other clients are given the same Values in this tick, so the work can be kept.
	Shared bool
	Bits   int // set by the encoder: what the entity took; 0 if skipped or unchanged
}

// run gathers neighbouring entities that are all unchanged or all skipped.
type run struct {
	length  uint64
	skipped bool
}

func (r *run) extend(w *bitWriter, skipped bool) {
	if r.skipped != skipped {
		r.end(w)
	}
	r.length, r.skipped = r.length+1, skipped
}

func (r *run) end(w *bitWriter) {
	if r.length > 0 {
		w.put(0, 1)
		w.flag(r.skipped)
		w.golomb(r.length-1, 0)
		r.length = 0
	}
}

// Snapshot encodes updates, and fills table.Rows with what the client will decode. The updates are
// in order of id and cover every row of the baseline.
func (e *Encoder) Snapshot(l *Layout, s *Snapshot, updates []Update, table *Table) []byte {
	w := &e.bits
	w.reset()
	w.flag(s.Also != 0)
	if s.Also != 0 {
		w.put(uint64(s.Also), 32)
	}
	e.fresh.reset()
	table.Rows = table.Rows[:0]

	var idle run
	var lastFresh ID
	for i := range updates {
		u := &updates[i]
		u.Bits = 0
		switch {
		case u.Skip && u.Base == nil:
		case u.Skip:
			idle.extend(w, true)
			table.Rows = append(table.Rows, *u.Base)
			table.Rows[len(table.Rows)-1].Values = table.Keep(u.Base.Values)
		case u.Base == nil:
			table.Rows = append(table.Rows, u.Row)
			before := e.fresh.len()
			l.writeFresh(&e.fresh, &table.Rows[len(table.Rows)-1], lastFresh, s.Tick)
			lastFresh, u.Bits = u.Row.ID, e.fresh.len()-before
		default:
			table.Rows = append(table.Rows, u.Row)
			row := &table.Rows[len(table.Rows)-1]
			row.Born = u.Base.Born
			var words []uint32
			if words, u.Bits = e.update(l, u, row, s.Tick); u.Bits == 0 {
				idle.extend(w, false)
				continue
			}
			idle.end(w)
			w.append(words, u.Bits)
		}
	}
	idle.end(w)
	w.append(e.fresh.words(), e.fresh.len())
	w.put(0, 1)

	e.begin(KindSnapshot, snapshotFields)
	e.int(int64(s.Tick))
	e.int(int64(age(s.Tick, s.Baseline)))
	e.int(int64(s.Echo))
	e.hold(s.Hold)
	e.int(int64(s.Received & CounterMask))
	e.int(int64(min(max(s.InputAck-s.Tick, 0), CounterMask)))
	e.int(int64(s.ShotAck & CounterMask))
	e.int(int64(table.digest()))
	e.bin(w.finish())
	return e.buffer.Bytes()
}

func (e *Encoder) hold(d time.Duration) {
	e.int(int64(min(max(d/holdUnit, math.MinInt16), math.MaxInt16)))
}

func (d *Decoder) hold() time.Duration {
	return time.Duration(d.int("hold", math.MinInt16, math.MaxInt16)) * holdUnit
}

func age(now, then Tick) Tick {
	if then == 0 {
		return 0
	}
	return now - then
}

var zeroValues [MaxColumns]int32

// blank is the baseline of an entity that the client has not seen.
func (l *Layout) blank(id ID, born Tick) Row {
	return Row{ID: id, Born: born, Since: born, Values: zeroValues[:len(l.columns)], history: newHistory()}
}

func (l *Layout) writeFresh(w *bitWriter, row *Row, last ID, tick Tick) {
	w.put(1, 1)
	w.golomb(uint64(row.ID>>32-last>>32), 0)
	if row.ID>>32 != last>>32 {
		last = 0
	}
	w.golomb(uint64(uint32(row.ID)-uint32(last)), 2)
	w.golomb(uint64(tick-row.Born), 1)
	base := l.blank(row.ID, row.Born)
	l.writeRow(w, row, &base, l.changes(row, &base), tick, true)
}

// Snapshot reads a snapshot's header. Its entities follow from [Decoder.Table].
func (d *Decoder) Snapshot(packet []byte, s *Snapshot) error {
	d.begin(packet, KindSnapshot, snapshotFields)
	*s = Snapshot{Tick: Tick(d.int("tick", 1, maxTick))}
	if baselineAge := Tick(d.int("baseline", 0, int64(s.Tick-1))); baselineAge > 0 {
		s.Baseline = s.Tick - baselineAge
	}
	s.Echo = uint16(d.int("echo", 0, math.MaxUint16))
	s.Hold = d.hold()
	s.Received = uint8(d.int("received", 0, CounterMask))
	s.InputAck = s.Tick + Tick(d.int("input ack", 0, CounterMask))
	s.ShotAck = uint8(d.int("shot ack", 0, CounterMask))
	s.digest = uint16(d.int("digest", 0, math.MaxUint16))
	s.block = bitReader{bytes: d.bin("entities", MaxDatagram)}
	if s.block.flag() {
		s.Also = uint32(s.block.take(32))
	}
	return d.end()
}

// BlockSize returns the bytes of a decoded snapshot that are not its fixed header.
func (s *Snapshot) BlockSize() int { return len(s.block.bytes) }

// Table decodes the entities of the snapshot s into table, given its baseline's rows. The packet
// that s was read from must be unchanged.
func (d *Decoder) Table(l *Layout, s *Snapshot, baseline []*Row, table *Table) error {
	r := s.block
	table.Reset(s.Tick)
	inherit := func(base *Row) *Row {
		table.Rows = append(table.Rows, *base)
		row := &table.Rows[len(table.Rows)-1]
		row.Values = table.Keep(base.Values)
		return row
	}
	for len(baseline) > 0 && !r.bad {
		if r.flag() {
			l.readRow(&r, inherit(baseline[0]), baseline[0], s.Tick, false)
			baseline = baseline[1:]
			continue
		}
		skipped, length := r.flag(), r.golomb(0)+1
		if length > uint64(len(baseline)) {
			return errBlock
		}
		for _, base := range baseline[:length] {
			if row := inherit(base); !skipped {
				row.Sampled, row.history = s.Tick, history{sizes: base.sizes}
			}
		}
		baseline = baseline[length:]
	}

	d.fresh = d.fresh[:0]
	for last := ID(0); r.flag() && !r.bad; {
		high, low := r.golomb(0), r.golomb(2)
		id := last + ID(low)
		if high > 0 {
			id = (last>>32+ID(high))<<32 + ID(low)
		}
		if id <= last || high > math.MaxInt32 || low > math.MaxUint32 || len(table.Rows)+len(d.fresh) >= MaxRows {
			return errBlock
		}
		base := l.blank(id, readPast(&r, s.Tick))
		row := base
		row.Values = table.Keep(base.Values)
		l.readRow(&r, &row, &base, s.Tick, true)
		d.fresh, last = append(d.fresh, row), id
	}
	if !r.finished() || !table.merge(d.fresh) {
		return errBlock
	}
	// Summed afresh, since the point is to catch values that have changed unseen.
	for i := range table.Rows {
		table.Rows[i].sum = sum(table.Rows[i].Values)
	}
	if table.digest() != s.digest {
		return ErrDiverged
	}
	return nil
}

var errBlock = errors.New("snapshot: the entity block does not fit its baseline")

// merge adds rows that are in order of id, and reports whether all their ids were new.
func (t *Table) merge(fresh []Row) bool {
	old := len(t.Rows)
	t.Rows = append(t.Rows, fresh...)
	for at := len(t.Rows) - 1; len(fresh) > 0; at-- {
		switch last := &fresh[len(fresh)-1]; {
		case old == 0 || t.Rows[old-1].ID < last.ID:
			t.Rows[at], fresh = *last, fresh[:len(fresh)-1]
		case t.Rows[old-1].ID == last.ID:
			return false
		default:
			old--
			t.Rows[at] = t.Rows[old]
		}
	}
	return true
}
