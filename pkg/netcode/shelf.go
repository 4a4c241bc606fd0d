package netcode

import (
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/wire"
)

// shelf is the tables that one client has. The server's ring also has those that were lost on the
// way, so there it goes by a view's held set.
type shelf struct {
	ring  *delta.Ring
	terms *wire.Terms
	held  *wire.Held // nil on the client
}

func (s shelf) every() wire.Tick { return wire.Tick(s.terms.SnapshotEvery) }

func (s shelf) get(tick wire.Tick) *delta.Table {
	if s.held != nil && !s.held.Has(int((s.held.Newest-tick)/s.every())) {
		return nil
	}
	return s.ring.Get(tick)
}

// upTo returns the newest table at or before a tick, or nil.
func (s shelf) upTo(tick wire.Tick) *delta.Table {
	for tick = tick / s.every() * s.every(); !s.ring.Expired(tick); tick -= s.every() {
		if table := s.get(tick); table != nil {
			return table
		}
	}
	return nil
}

// heldUpTo describes the tables from the newest at or before a tick.
func (s shelf) heldUpTo(tick wire.Tick) (held wire.Held) {
	if newest := s.upTo(tick); newest != nil {
		held.Newest = newest.Tick
		for age := 1; age <= s.terms.Window(); age++ {
			if s.get(newest.Tick-wire.Tick(age)*s.every()) == nil {
				held.Drop(age)
			}
		}
	}
	return held
}

// stack appends a table and those of the second before it.
func (s shelf) stack(tables delta.Stack, newest *delta.Table) delta.Stack {
	tables = append(tables, newest)
	for age := 1; age <= s.terms.Window(); age++ {
		if table := s.get(newest.Tick - wire.Tick(age)*s.every()); table != nil {
			tables = append(tables, table)
		}
	}
	return tables
}

// latest returns the newest sample of a row's entity in its table or an older one.
func (s shelf) latest(table *delta.Table, row *delta.Row) *delta.Row {
	for tick := table.Tick - s.every(); tick > row.Sampled && !s.ring.Expired(tick); tick -= s.every() {
		if older := s.get(tick); older != nil {
			if other := older.Find(row.ID, new(int)); other != nil && other.Born == row.Born && other.Sampled > row.Sampled {
				row = other
			}
		}
	}
	return row
}

// avatarRow finds a player's avatar in a table. A tight budget can leave the one before it there too.
func avatarRow(layout *delta.Layout, table *delta.Table, id wire.PlayerID) (avatar *delta.Row) {
	for _, row := range table.Entities() {
		if meta := layout.Meta(row.Values); meta.Owner == id && meta.Role&delta.RoleAvatar != 0 && row.Gone == 0 {
			if row.Sampled == table.Tick {
				return row
			}
			if avatar == nil || row.Sampled > avatar.Sampled {
				avatar = row
			}
		}
	}
	return avatar
}
