package wire

// MaxRows bounds the entities that one client is told of.
const MaxRows = 1 << 14

// PlayerID numbers the players of one match from 1. Zero is the server.
type PlayerID int32

// ID names an entity. An id is never used twice, so a late packet cannot touch a newcomer.
type ID uint64

// LaunchedID is the id of what a player's shot launches. Both sides know it when the shot is fired,
// which is how a predicted spawn meets the server's.
func LaunchedID(player PlayerID, shot uint32) ID { return FirstLaunchedID + ID(player)<<32 | ID(shot) }

// FirstLaunchedID is above every id that the server counts out itself.
const FirstLaunchedID ID = 1 << 40

// Short folds the id to fit a column.
func (id ID) Short() int32 { return int32((id ^ id>>32*0x9E3779) % maxSteps) }

// Row is one entity as a table has it.
type Row struct {
	ID      ID
	Sampled Tick // when Values held; older than the table if the budget skipped the entity
	Born    Tick // when it spawned or came into view
	Since   Tick // when it last teleported, or Born; nothing is blended across this
	Gone    Tick // when it despawned or left view, or 0
	Values  []int32

	history
}

// Table is a full state at one tick, in order of id. The zero value is an empty table.
type Table struct {
	Tick Tick
	Rows []Row

	storage []int32
}

// Reset empties the table for another tick and keeps its memory.
func (t *Table) Reset(tick Tick) { t.Tick, t.Rows, t.storage = tick, t.Rows[:0], t.storage[:0] }

// Keep returns a copy of values that lasts until the next Reset.
func (t *Table) Keep(values []int32) []int32 {
	from := len(t.storage)
	t.storage = append(t.storage, values...)
	return t.storage[from:len(t.storage):len(t.storage)]
}

// Find returns the row for id, or nil. It tries the row at *hint first and leaves the next place
// there, so that walking ids in order costs no search.
func (t *Table) Find(id ID, hint *int) *Row {
	at := *hint
	if at >= len(t.Rows) || t.Rows[at].ID != id {
		at = 0
		for end := len(t.Rows); at < end; {
			if middle := (at + end) / 2; t.Rows[middle].ID < id {
				at = middle + 1
			} else {
				end = middle
			}
		}
		if at == len(t.Rows) || t.Rows[at].ID != id {
			*hint = at
			return nil
		}
	}
	*hint = at + 1
	return &t.Rows[at]
}

// digest sums up everything that a pose is made from.
func (t *Table) digest() uint16 {
	const prime = 0x100000001b3
	var total uint64
	for i := range t.Rows {
		row := &t.Rows[i]
		hash := uint64(row.ID)
		for _, tick := range [...]Tick{row.Sampled, row.Born, row.Since, row.Gone} {
			hash = hash*prime + uint64(tick)
		}
		total = (total + hash*prime + uint64(row.sum)) * prime
	}
	return uint16((total ^ total>>32) * 0x9E3779B97F4A7C15 >> 48)
}

func sum(values []int32) (sum uint32) {
	for _, v := range values {
		sum = sum*31 + uint32(v)
	}
	return sum
}

// Baseline appends the rows that a snapshot is coded against: base's live rows, each replaced by a
// newer sample from one of the other tables. Without that, an entity that the budget sends only now
// and then would fall back to an old value whenever base happened to skip it.
func Baseline(rows []*Row, base *Table, others []*Table) []*Row {
	from := len(rows)
	for i := range base.Rows {
		if row := &base.Rows[i]; row.Gone == 0 {
			rows = append(rows, row)
		}
	}
	for _, other := range others {
		hint := 0
		for i, row := range rows[from:] {
			if row.Sampled >= other.Tick {
				continue
			}
			newer := other.Find(row.ID, &hint)
			if newer != nil && newer.Born == row.Born && newer.Gone == 0 && newer.Sampled > row.Sampled {
				rows[from+i] = newer
			}
		}
	}
	return rows
}

// Ring holds the tables of the most recent snapshots.
type Ring struct {
	tables  []Table
	every   Tick
	expired Tick
}

// NewRing returns a ring of size tables, for snapshots that are every ticks apart.
func NewRing(size, every int) *Ring {
	return &Ring{tables: make([]Table, size), every: Tick(every)}
}

// Span returns how many ticks the ring covers.
func (r *Ring) Span() Tick { return Tick(len(r.tables)) * r.every }

// Expire forgets the tables that are a whole Span or more before now.
func (r *Ring) Expire(now Tick) { r.expired = max(r.expired, now-r.Span()) }

// Expired reports whether a tick is too old for the ring.
func (r *Ring) Expired(tick Tick) bool { return tick <= r.expired }

// Slot returns the place for a tick's table, whatever it holds now. The tick must not be negative.
func (r *Ring) Slot(tick Tick) *Table { return &r.tables[tick/r.every%Tick(len(r.tables))] }

// Get returns the table for a tick, or nil.
func (r *Ring) Get(tick Tick) *Table {
	if !r.Expired(tick) {
		if table := r.Slot(tick); table.Tick == tick {
			return table
		}
	}
	return nil
}

// Clear forgets every table.
func (r *Ring) Clear() {
	for i := range r.tables {
		r.tables[i].Reset(0)
	}
}
