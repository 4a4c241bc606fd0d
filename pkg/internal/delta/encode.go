package delta

import (
	"slices"

	"github.com/hindsight/hindsight/pkg/wire"
)

// mostCodings bounds the search among the ways in which one entity has been coded in a tick.
const mostCodings = 16

// Update is one entity of a snapshot that is being encoded.
type Update struct {
	Base *Row // what the client's baseline has, or nil

	// What the client should have. Values must last as long as the table that is built.
	ID                wire.ID
	Born, Since, Gone wire.Tick
	Values            []int32

	// Shared is the entity's place in the tick's table, from 1, if other clients get the same Values.
	Shared int32
	Skip   bool // leave the entity as the baseline has it
	Bits   int  // set by the encoder: what the entity took; 0 if skipped or unchanged
}

// coding is a row, and the bits that make it from a baseline's.
type coding struct {
	base, row  *Row
	life       [3]wire.Tick // the row's Born, Since and Gone, kept here so that a search reads no row
	at, length int32        // in Encoder.words, and in bits: 0 if nothing changed
	earlier    int32        // the same entity's coding before this one, from 1
}

// Encoder writes entity blocks. Clients that keep pace with each other have the very same rows in their
// baselines, so most rows are coded and stored once for them all. The zero value is ready to use.
type Encoder struct {
	store   *Table
	latest  []int32 // by Update.Shared: its latest coding, from 1
	codings []coding
	words   []uint32

	block, fresh, row bitWriter
}

// Begin starts on a tick with so many entities. The rows that are made are kept in store, which must
// outlast the tables that are built.
func (e *Encoder) Begin(store *Table, entities int) {
	e.store, e.codings, e.words = store, e.codings[:0], e.words[:0]
	e.latest = slices.Grow(e.latest[:0], entities+1)[:entities+1]
	clear(e.latest)
}

// Entities sets a snapshot's Block, valid until the next call, and its Digest. It fills table with what
// the client will decode. The updates are in order of id and cover every row of the baseline; bit n of
// also says that the snapshot n+1 before it was merged in.
func (e *Encoder) Entities(l *Layout, s *wire.Snapshot, also uint32, updates []Update, table *Table) {
	w := &e.block
	w.reset()
	w.flag(also != 0)
	if also != 0 {
		w.put(uint64(also), 32)
	}
	e.fresh.reset()
	table.Reset(s.Tick)
	table.PressLag = s.PressLag

	var idle run
	var lastFresh wire.ID
	for i := range updates {
		u := &updates[i]
		if u.Bits = 0; u.Skip {
			if u.Base != nil {
				idle.extend(w, true)
				table.Add(u.Base)
			}
			table.Partial = table.Partial || u.Base == nil && u.Gone == 0 && u.ID < firstPage
			continue
		}
		c := e.find(u)
		if c == nil {
			c = e.code(l, u, s.Tick)
		}
		table.Rows, u.Bits = append(table.Rows, c.row), int(c.length)
		switch {
		case u.Base == nil:
			before := e.fresh.len()
			writeID(&e.fresh, u.ID, lastFresh)
			e.fresh.append(e.words[c.at:], u.Bits)
			lastFresh, u.Bits = u.ID, e.fresh.len()-before
		case u.Bits == 0:
			idle.extend(w, false)
		default:
			idle.end(w)
			w.append(e.words[c.at:], u.Bits)
		}
	}
	idle.end(w)
	w.append(e.fresh.words(), e.fresh.len())
	w.put(0, 1)
	if l.Timed {
		w.flag(table.Partial)
	}
	s.Block, s.Digest = w.finish(), table.digest()
}

// find returns the coding that another client has had, or nil.
func (e *Encoder) find(u *Update) *coding {
	for at := e.latest[u.Shared]; at != 0; {
		c := &e.codings[at-1]
		if c.base == u.Base && c.life[0] == u.Born && c.life[1] == u.Since && c.life[2] == u.Gone {
			return c
		}
		at = c.earlier
	}
	return nil
}

func (e *Encoder) code(l *Layout, u *Update, tick wire.Tick) *coding {
	row, w := Row{ID: u.ID, Born: u.Born, Since: u.Since, Gone: u.Gone, Values: u.Values}, &e.row
	w.reset()
	switch {
	case u.Base == nil:
		base := l.blank(row.ID, row.Born)
		w.golomb(uint64(tick-row.Born), 1)
		l.writeRow(w, &row, &base, tick, true)
	case row.Gone != 0 || row.Since != u.Base.Since || !slices.Equal(row.Values, u.Base.Values):
		w.put(1, 1)
		l.writeRow(w, &row, u.Base, tick, false)
	default:
		row.rest(tick)
	}
	row.seal()

	c := coding{
		base: u.Base, life: [3]wire.Tick{u.Born, u.Since, u.Gone},
		at: int32(len(e.words)), length: int32(w.len()), earlier: e.latest[u.Shared],
	}
	e.words = append(e.words, w.words()...)
	// Baselines that differed soon lead to equal rows. Making those one row lets the next tick share.
	known := 0
	for at := c.earlier; at != 0; at, known = e.codings[at-1].earlier, known+1 {
		if other := e.codings[at-1].row; other.same(&row) {
			c.row = other
		}
	}
	if c.row == nil {
		c.row = e.store.hold(&row)
	}
	e.codings = append(e.codings, c)
	if u.Shared != 0 && known < mostCodings {
		e.latest[u.Shared] = int32(len(e.codings))
	}
	return &e.codings[len(e.codings)-1]
}

// same compares two rows that have the same id and values.
func (r *Row) same(o *Row) bool {
	return r.Sampled == o.Sampled && r.Born == o.Born && r.Since == o.Since && r.Gone == o.Gone && r.history == o.history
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

func (r *run) end(w *bitWriter) {
	if r.length > 0 {
		w.put(0, 1)
		w.flag(r.skipped)
		w.golomb(r.length-1, 0)
		r.length = 0
	}
}
