package netcode

import (
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/wire"
)

// A correction is abnormal at abnormalFactor times the usual distance, and at least abnormalFloor metres.
const (
	abnormalFactor = 4
	abnormalFloor  = 0.5
)

// monitor compares what was predicted for the avatar with what the server made of the same tick, and
// with each replay: a snapshot can be right about the avatar, and bring news of something in its way.
type monitor[S any] struct {
	state       *schema.Schema[S]
	layout      *delta.Layout
	longStreak  int
	corrections batch[Correction]
	count       int

	id     wire.ID
	values tickRing
	since  []wire.Tick // beside values

	worst               Correction // of this replay
	settled, teleported bool       // it is the server's own word; it is across a teleport
	usual               float64
	streak              int
}

func newMonitor[S any](state *schema.Schema[S], layout *delta.Layout, terms *wire.Terms, ticks wire.Tick) *monitor[S] {
	return &monitor[S]{
		state: state, layout: layout, longStreak: terms.Window(),
		values: newTickRing(ticks, state.Width()), since: make([]wire.Tick, ticks),
	}
}

// confirmed takes the server's state of the avatar, from which a replay starts.
func (m *monitor[S]) confirmed(id wire.ID, tick, since wire.Tick, values []int32) {
	m.predicted(id, tick, since, values)
	m.settled = m.worst.Field != ""
}

// predicted takes the avatar's state at a tick, and keeps the worst difference from earlier word of it.
func (m *monitor[S]) predicted(id wire.ID, tick, since wire.Tick, values []int32) {
	if id != m.id {
		m.id = id
		clear(m.values.ticks)
	}
	at, _ := m.values.slot(tick)
	if before, ok := m.values.get(tick); ok && !m.settled {
		field, by := m.state.Furthest(before, values)
		distance := m.layout.Position(before).Dist(m.layout.Position(values))
		if field != "" && (m.worst.Field == "" || distance > m.worst.Distance) {
			m.worst, m.teleported = Correction{Tick: tick, Field: field, By: by, Distance: distance}, since != m.since[at]
		}
	}
	copy(m.values.put(tick), values)
	m.since[at] = since
}

// endReplay reports a correction if the replay found one, and says whether it did.
func (m *monitor[S]) endReplay() bool {
	found := m.worst
	m.worst, m.settled = Correction{}, false
	if found.Field == "" {
		m.streak = 0
		return false
	}
	m.streak++
	m.count++
	// A respawn is as far as it likes.
	if !m.teleported {
		found.Abnormal = found.Distance > max(abnormalFactor*m.usual, abnormalFloor) || m.streak > m.longStreak
		m.usual += float64((found.Distance - m.usual) / 8)
	}
	m.corrections.add(found)
	return true
}
