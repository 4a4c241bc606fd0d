package delta

import (
	"sort"

	"github.com/hindsight/hindsight/pkg/wire"
)

// MaxRows bounds the entities that one client is told of.
const MaxRows = 1 << 14

// Row is one entity as a table has it. Tables share rows, so what one says is not changed once it is in use.
type Row struct {
	ID      wire.ID
	Sampled wire.Tick // when Values held; older than the table if the budget skipped the entity
	Born    wire.Tick // when it spawned or came into view
	Since   wire.Tick // when it last teleported, or Born; nothing is blended across this
	Gone    wire.Tick // when it despawned or left view, or 0
	hash    uint64    // its part of the digest

	// The Encoder's notes: the tick whose store has the row, and where it last coded from it and copied it.
	// A row fills two cache lines, and one that is unchanged is sent from the first alone.
	keptAt uint32
	coding int32
	Values []int32
	history
	carrying int32
	_        [12]byte
}

// Table is a full state at one tick, in order of id. The zero value is an empty table.
type Table struct {
	Tick     wire.Tick
	Rows     []*Row
	PressLag wire.Tick // its snapshot's, which a prediction from it needs
	LastShot uint32    // likewise: the last that the server had
	Partial  bool      // a spawn did not fit; the client knows only under a Timed layout

	rows   store[Row]
	values store[int32]
}

// Reset empties the table for another tick and keeps its memory.
func (t *Table) Reset(tick wire.Tick) {
	t.Tick, t.Rows, t.PressLag, t.Partial = tick, t.Rows[:0], 0, false
	t.rows.reset()
	t.values.reset()
}

// Entities returns the rows that are no page or card.
func (t *Table) Entities() []*Row {
	if n := len(t.Rows); n == 0 || t.Rows[n-1].ID < firstPage {
		return t.Rows
	}
	return t.Rows[:sort.Search(len(t.Rows), func(i int) bool { return t.Rows[i].ID >= firstPage })]
}

// Keep returns a copy of one row's values that lasts until the next Reset.
func (t *Table) Keep(values []int32) []int32 {
	kept := t.values.take(len(values))
	copy(kept, values)
	return kept
}

// Add appends a copy of a row and of its values.
func (t *Table) Add(row *Row) *Row {
	t.Rows = append(t.Rows, t.clone(row))
	return t.Rows[len(t.Rows)-1]
}

// AddKept appends a page of an entity, whose values the table keeps already.
func (t *Table) AddKept(id wire.ID, values []int32, entity *Row) *Row {
	t.Rows = append(t.Rows, t.hold(&Row{ID: id, Sampled: t.Tick, Born: entity.Born, Since: entity.Born, Gone: entity.Gone, Values: values}))
	return t.Rows[len(t.Rows)-1]
}

// hold returns a copy of a row that lasts until the next Reset, without listing it.
func (t *Table) hold(row *Row) *Row {
	held := &t.rows.take(1)[0]
	*held = *row
	return held
}

func (t *Table) clone(row *Row) *Row {
	held := t.hold(row)
	held.Values = t.Keep(row.Values)
	return held
}

// Find returns the row for id, or nil. It tries the row at *hint first and leaves the next place
// there, so that walking ids in order costs no search.
func (t *Table) Find(id wire.ID, hint *int) *Row {
	rows, at := t.Rows, *hint
	if at < len(rows) && rows[at].ID == id {
		*hint = at + 1
		return rows[at]
	}
	end := len(rows)
	switch near := at + 4; {
	case at >= end:
		at = 0
	case rows[at].ID < id && near < end && rows[near].ID >= id:
		end = near
	case rows[at].ID > id && (at == 0 || rows[at-1].ID < id):
		end = at
	case rows[at].ID > id:
		at, end = 0, at
	}
	for at < end {
		if middle := (at + end) / 2; rows[middle].ID < id {
			at = middle + 1
		} else {
			end = middle
		}
	}
	if *hint = at; at == len(rows) || rows[at].ID != id {
		return nil
	}
	*hint = at + 1
	return rows[at]
}

const digestPrime = 0x100000001b3

// seal sums up everything in the row that a pose is made from.
func (r *Row) seal() {
	hash, sum := uint64(r.ID), uint32(0)
	for _, tick := range [...]wire.Tick{r.Sampled, r.Born, r.Since, r.Gone} {
		hash = hash*digestPrime + uint64(tick)
	}
	for _, v := range r.Values {
		sum = sum*31 + uint32(v)
	}
	r.hash = hash*digestPrime + uint64(sum)
}

func (t *Table) digest() uint16 {
	var total uint64
	for _, row := range t.Rows {
		total = (total + row.hash) * digestPrime
	}
	return uint16((total ^ total>>32) * 0x9E3779B97F4A7C15 >> 48)
}

// Baseline appends the rows that a snapshot is coded against: base's live rows, each replaced by a
// newer sample from one of the other tables, which are at most 32 and newest first. Without that, an entity that the budget sends only now
// and then would fall back to an old value whenever base happened to skip it.
func Baseline(rows []*Row, base *Table, others []*Table) []*Row {
	from := len(rows)
	for _, row := range base.Rows {
		if row.Gone == 0 {
			rows = append(rows, row)
		}
	}
	// Tables that are close in time have nearly the same rows, so each is looked for where the last one was.
	var shifts [32]int
	for i, row := range rows[from:] {
		for n, other := range others {
			if rows[from+i].Sampled >= other.Tick {
				break
			}
			hint := max(i+shifts[n], 0)
			newer := other.Find(row.ID, &hint)
			if shifts[n] = hint - 1 - i; newer != nil && newer.Born == row.Born && newer.Gone == 0 && newer.Sampled > rows[from+i].Sampled {
				rows[from+i] = newer
			}
		}
	}
	return rows
}
