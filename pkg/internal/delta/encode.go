package delta

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/hindsight/hindsight/pkg/wire"
)

// Update is one entity of a snapshot that is being encoded.
type Update struct {
	Base *Row // what the client's baseline has, or nil

	// What the client should have. Values must last as long as the tick's store.
	ID                wire.ID
	Born, Since, Gone wire.Tick
	Values            []int32

	// Shared is a small number from 1 that stands for Values in this tick, if other clients get the same.
	Shared       int32
	coding, bits int32 // once it has been coded; the coding is from 1
	Skip         bool  // leave the entity as the baseline has it
}

func (u *Update) changes() bool {
	return u.Base == nil || u.Gone != 0 || u.Since != u.Base.Since || !slices.Equal(u.Values, u.Base.Values)
}

// coding is a row, and the bits that make it from a baseline's.
type coding struct {
	base, row  *Row
	life       [3]wire.Tick // the row's Born, Since and Gone, kept here so that a search reads no row
	shared     int32
	at, length int32 // in Encoder.words, and in bits: 0 if nothing changed
}

// carried is the Shared of a row that is copied as it is.
const carried = -1

// Encoder writes entity blocks. Clients have the very same rows in their tables wherever those are equal,
// so a row is stored once for them all, and coded once for those who have the same before it.
type Encoder struct {
	layout *Layout
	store  *Table
	spare  wire.Tick

	codings []coding
	spawns  []int32 // by Update.Shared: its latest coding with no base, from 1
	words   []uint32
	made    []*Row // by hash; one that is overwritten is only stored twice
	count   int    // of the rows made in this tick

	block, fresh, row bitWriter
}

// Begin starts on the tick of a store, in which the rows that are made are kept. It must outlast the tables
// that are built from now until spare ticks later, since those keep a row that they skip.
func (e *Encoder) Begin(l *Layout, store *Table, spare wire.Tick) {
	if size := 1 << bits.Len(uint(4*e.count+63)); size > len(e.made) {
		e.made = make([]*Row, size)
	}
	e.layout, e.store, e.spare = l, store, spare
	e.codings, e.words, e.spawns, e.count = e.codings[:0], e.words[:0], e.spawns[:0], 0
}

// Bits returns what an update takes if it is not skipped, but for a new entity's id.
func (e *Encoder) Bits(u *Update) int {
	if u.coding == 0 {
		e.find(u)
	}
	return int(u.bits)
}

// Changes reports whether an update has any Bits, without coding it if it has.
func (e *Encoder) Changes(u *Update) bool {
	return u.coding == 0 && !e.recall(u) && u.changes() || e.Bits(u) > 0
}

// Size returns the length of the block that [Encoder.Entities] would make.
func (e *Encoder) Size(also uint32, updates []Update) int {
	size := 2
	if also != 0 {
		size += 32
	}
	if e.layout.Timed {
		size++
	}
	var idle run
	var lastFresh wire.ID
	for i := range updates {
		switch u := &updates[i]; {
		case u.Skip && u.Base == nil:
		case u.Base == nil:
			size, lastFresh = size+idBits(u.ID, lastFresh)+e.Bits(u), u.ID
		case u.Skip || e.Bits(u) == 0:
			if idle.skipped != u.Skip {
				size, idle.length = size+idle.bits(), 0
			}
			idle = run{idle.length + 1, u.Skip}
		default:
			size, idle.length = size+idle.bits()+e.Bits(u), 0
		}
	}
	return (size + idle.bits() + 7) / 8
}

// Entities sets a snapshot's Block, valid until the next call, and its Digest. It fills table with what
// the client will decode. The updates are in order of id and cover every row of the baseline; bit n of
// also says that the snapshot n+1 before it was merged in.
func (e *Encoder) Entities(s *wire.Snapshot, also uint32, updates []Update, table *Table) {
	w := &e.block
	w.reset()
	w.flag(also != 0)
	if also != 0 {
		w.put(uint64(also), 32)
	}
	e.fresh.reset()
	table.Reset(s.Tick)
	table.PressLag = s.PressLag
	// These lists are most of a large room's memory, so they do not grow by halves.
	if cap(table.Rows) < len(updates) {
		table.Rows = slices.Grow([]*Row(nil), len(updates)+len(updates)/16+8)
	}

	var idle run
	var lastFresh wire.ID
	for i := range updates {
		u := &updates[i]
		if u.Skip {
			if u.Base != nil {
				idle.extend(w, true)
				table.Rows = append(table.Rows, e.carry(u.Base))
			}
			table.Partial = table.Partial || u.Base == nil && u.Gone == 0 && u.ID < firstPage
			continue
		}
		e.Bits(u)
		c := &e.codings[u.coding-1]
		table.Rows = append(table.Rows, c.row)
		switch {
		case u.Base == nil:
			writeID(&e.fresh, u.ID, lastFresh)
			e.fresh.append(e.words[c.at:], int(c.length))
			lastFresh = u.ID
		case c.length == 0:
			idle.extend(w, false)
		default:
			idle.end(w)
			w.append(e.words[c.at:], int(c.length))
		}
	}
	idle.end(w)
	w.append(e.fresh.words(), e.fresh.len())
	w.put(0, 1)
	if e.layout.Timed {
		w.flag(table.Partial)
	}
	s.Block, s.Digest = w.finish(), table.digest()
}

// carry returns a skipped row, or a copy of it once its own store would not last.
func (e *Encoder) carry(row *Row) *Row {
	now := uint32(e.store.Tick)
	if wire.Tick(now-row.keptAt) <= e.spare {
		return row
	}
	if c := e.latest(row.carrying, row, carried); c != nil {
		return c.row
	}
	kept := e.store.clone(row)
	e.codings = append(e.codings, coding{base: row, row: kept, shared: carried})
	kept.keptAt, row.carrying = now, int32(len(e.codings))
	return kept
}

// latest returns the coding at a place that was noted in some tick, if it is still the one that was meant.
func (e *Encoder) latest(at int32, base *Row, shared int32) *coding {
	if uint(at-1) < uint(len(e.codings)) {
		if c := &e.codings[at-1]; c.base == base && c.shared == shared {
			return c
		}
	}
	return nil
}

func (e *Encoder) find(u *Update) {
	if !e.recall(u) {
		e.code(u)
	}
}

// recall gives an update the coding that another client has had, and reports whether there was one.
func (e *Encoder) recall(u *Update) bool {
	at := *e.noted(u)
	c := e.latest(at, u.Base, u.Shared)
	if u.Shared == 0 || c == nil || c.life[0] != u.Born || c.life[1] != u.Since || c.life[2] != u.Gone {
		return false
	}
	u.coding, u.bits = at, c.length
	return true
}

// noted returns where the last coding from an update's base is noted.
func (e *Encoder) noted(u *Update) *int32 {
	if u.Base != nil {
		return &u.Base.coding
	}
	for len(e.spawns) <= int(u.Shared) {
		e.spawns = append(e.spawns, 0)
	}
	return &e.spawns[u.Shared]
}

func (e *Encoder) code(u *Update) {
	l, tick := e.layout, e.store.Tick
	row, w := Row{ID: u.ID, Born: u.Born, Since: u.Since, Gone: u.Gone, Values: u.Values, keptAt: uint32(tick)}, &e.row
	w.reset()
	switch {
	case u.Base == nil:
		base := l.blank(row.ID, row.Born)
		w.golomb(uint64(tick-row.Born), 1)
		l.writeRow(w, &row, &base, tick, true)
	case u.changes():
		w.put(1, 1)
		l.writeRow(w, &row, u.Base, tick, false)
	default:
		row.rest(tick)
	}
	e.codings = append(e.codings, coding{u.Base, e.intern(&row, u.Shared), [3]wire.Tick{u.Born, u.Since, u.Gone}, u.Shared, int32(len(e.words)), int32(w.len())})
	e.words = append(e.words, w.words()...)
	if u.coding, u.bits = int32(len(e.codings)), int32(w.len()); u.Shared != 0 {
		*e.noted(u) = u.coding
	}
}

// intern stores a row, unless an equal one has been in this tick. Baselines that differed soon lead to
// equal rows, and making those one row lets the next tick share.
func (e *Encoder) intern(row *Row, shared int32) *Row {
	h := &row.history
	hash := uint64(shared)<<32 ^ uint64(row.Born) ^ h.moving*digestPrime ^ uint64(h.span)<<20
	hash = hash*digestPrime + binary.LittleEndian.Uint64(h.orders[:8])
	hash = hash*digestPrime + uint64(binary.LittleEndian.Uint32(h.orders[8:]))<<16 + uint64(h.trend[0]+h.trend[1]+h.trend[2])
	slot := &e.made[(hash^hash>>29)*0x9E3779B97F4A7C15>>32&uint64(len(e.made)-1)]
	if other := *slot; other == nil || other.keptAt != row.keptAt || !other.same(row) {
		row.seal()
		*slot, e.count = e.store.hold(row), e.count+1
	}
	return *slot
}

func (r *Row) same(o *Row) bool {
	return r.ID == o.ID && &r.Values[0] == &o.Values[0] &&
		r.Sampled == o.Sampled && r.Born == o.Born && r.Since == o.Since && r.Gone == o.Gone && r.history == o.history
}

func idBits(id, last wire.ID) int {
	high := golombBits(uint64(id>>32-last>>32), 0)
	if id>>32 != last>>32 {
		last = 0
	}
	return 1 + high + golombBits(uint64(uint32(id)-uint32(last)), 2)
}

func writeID(w *bitWriter, id, last wire.ID) {
	w.put(1, 1)
	w.golomb(uint64(id>>32-last>>32), 0)
	if id>>32 != last>>32 {
		last = 0
	}
	w.golomb(uint64(uint32(id)-uint32(last)), 2)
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

func (r *run) bits() int {
	if r.length == 0 {
		return 0
	}
	return 2 + golombBits(r.length-1, 0)
}

func (r *run) end(w *bitWriter) {
	if r.length > 0 {
		w.put(0, 1)
		w.flag(r.skipped)
		w.golomb(r.length-1, 0)
		r.length = 0
	}
}
