package netcode

import (
	"slices"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/wire"
)

// effectSlack is how many ticks apart a predicted effect and the true one may be and still be one.
const effectSlack = 2

// effects plays each effect once, however often it is predicted, replayed and sent.
type effects[S any] struct {
	waiting []timedEffect[S]
	playing []S
	played  [64]origin // the last few that were predicted
	count   int
}

type timedEffect[S any] struct {
	at    wire.Instant
	state S
}

type origin struct {
	source int32
	tick   wire.Tick
}

func (e *effects[S]) predicted(o origin) bool {
	return slices.ContainsFunc(e.played[:], func(p origin) bool {
		return p.tick != 0 && p.source == o.source && max(p.tick-o.tick, o.tick-p.tick) <= effectSlack
	})
}

// predict plays an effect of Step at once, unless a replay has made it again.
func (e *effects[S]) predict(state S, o origin, replaying bool) {
	if replaying && e.predicted(o) || len(e.waiting) >= maxWaiting {
		return
	}
	e.played[e.count%len(e.played)] = o
	e.count++
	e.waiting = append(e.waiting, timedEffect[S]{-1 << 62, state})
}

// due returns the effects that render time has reached.
func (e *effects[S]) due(at wire.Instant) []S {
	e.playing = e.playing[:0]
	e.waiting = slices.DeleteFunc(e.waiting, func(w timedEffect[S]) bool {
		if w.at <= at {
			e.playing = append(e.playing, w.state)
		}
		return w.at <= at
	})
	return e.playing
}

// noteEffects queues the effects of a new table that no other table has brought.
func (c *Client[S, I]) noteEffects(table *delta.Table) {
	m, e := &c.mirror, &c.effects
	for _, row := range table.Rows {
		if row.Gone == 0 || row.Born <= m.droppedUpTo {
			continue
		}
		meta := c.rules.layout.Meta(row.Values)
		if meta.Role&delta.RoleEffect == 0 || m.holds(row) || meta.Source != 0 && e.predicted(origin{meta.Source, row.Born}) {
			continue
		}
		if len(e.waiting) >= maxWaiting {
			c.stats.DroppedEvents++
			continue
		}
		e.waiting = append(e.waiting, timedEffect[S]{at: row.Born.Instant()})
		c.rules.state.Unpack(&e.waiting[len(e.waiting)-1].state, row.Values)
	}
}

// holds reports whether any table has had the row's entity.
func (m *mirror) holds(row *delta.Row) bool {
	for tick := m.newest; tick >= row.Born && !m.ring.Expired(tick); tick -= m.every {
		if table := m.ring.Get(tick); table != nil && table.Find(row.ID, new(int)) != nil {
			return true
		}
	}
	return false
}
