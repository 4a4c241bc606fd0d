package delta

import "github.com/hindsight/hindsight/pkg/wire"

// Ring holds the tables of the most recent snapshots.
type Ring struct {
	tables  []Table
	every   wire.Tick
	expired wire.Tick
}

// NewRing returns a ring that keeps every table that a shot or an acknowledgement can still name.
func NewRing(terms *wire.Terms) *Ring {
	size := 2*terms.Window() + int(terms.MaxRewind/terms.Interval()) + 2
	return &Ring{tables: make([]Table, size), every: wire.Tick(terms.SnapshotEvery)}
}

// NewStores returns a ring for [Encoder.Begin], and how many ticks it has to spare over those of [NewRing].
func NewStores(terms *wire.Terms) (stores *Ring, spare wire.Tick) {
	stores = NewRing(terms)
	span := stores.Span()
	stores.tables = make([]Table, len(stores.tables)+terms.Window()/2)
	return stores, stores.Span() - span
}

// Span returns how many ticks the ring covers.
func (r *Ring) Span() wire.Tick { return wire.Tick(len(r.tables)) * r.every }

// Expire forgets the tables that are a whole Span or more before now.
func (r *Ring) Expire(now wire.Tick) { r.expired = max(r.expired, now-r.Span()) }

// Expired reports whether a tick is too old for the ring.
func (r *Ring) Expired(tick wire.Tick) bool { return tick <= r.expired }

// Slot returns the place for a tick's table, whatever it holds now. The tick must not be negative.
func (r *Ring) Slot(tick wire.Tick) *Table {
	if r.every > 1 { // a division is slow, and most servers send every tick
		tick /= r.every
	}
	return &r.tables[uint64(tick)%uint64(len(r.tables))]
}

// Get returns the table for a tick, or nil.
func (r *Ring) Get(tick wire.Tick) *Table {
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
