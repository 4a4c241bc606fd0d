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
	// turningSlack is how many steps of rounding may add up as a carrier swings its rider round.
	turningSlack = 6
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
	frames []frameOf   // the same
	turned bool        // the avatar is predicted relative to a carrier that is turning

	worst               Correction // of this replay
	settled, teleported bool       // it is the server's own word; it is across a teleport
	usual               float64
	streak              int
}

func newMonitor[S any](state *schema.Schema[S], layout *delta.Layout, terms *wire.Terms, ticks wire.Tick) *monitor[S] {
	return &monitor[S]{
		state: state, layout: layout, longStreak: terms.Window(),
		values: newTickRing(ticks, state.Width()), since: make([]wire.Tick, ticks), frames: make([]frameOf, ticks),
	}
}

// frameOf is the carrier that a prediction was made relative to, and where the forecast had it.
type frameOf struct {
	anchor wire.ID
	place  schema.Place
}

// leaveFrame and enterFrame go around a forecast's load, which moves the carriers that it keeps still. They
// move what was predicted along, so that a ride is no correction.
func (m *monitor[S]) leaveFrame(anchor func([]int32) *Entity[S]) {
	for at := 0; m.layout.Rides && at < len(m.frames); at++ {
		m.frames[at] = frameOf{}
		if values, ok := m.values.get(m.values.ticks[at]); ok {
			if e := anchor(values); e != nil {
				m.frames[at] = frameOf{e.id, m.state.Snap(&e.State)}
			}
		}
	}
}

func (m *monitor[S]) enterFrame(anchor func([]int32) *Entity[S]) {
	m.turned = false
	for at := 0; m.layout.Rides && at < len(m.frames); at++ {
		values, ok := m.values.get(m.values.ticks[at])
		if old := &m.frames[at]; ok && old.anchor != 0 {
			if e := anchor(values); e != nil && e.id == old.anchor {
				now := m.state.Snap(&e.State)
				m.layout.SetPosition(values, old.place.Carry(now, m.layout.Position(values)))
				m.turned = m.turned || now.Heading != old.place.Heading
			}
		}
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
		distance := m.layout.Position(before).Dist(m.layout.Position(values))
		if m.turned && distance <= turningSlack*m.layout.Step() {
			m.layout.SetPosition(before, m.layout.Position(values))
		}
		field, by := m.state.Furthest(before, values)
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
