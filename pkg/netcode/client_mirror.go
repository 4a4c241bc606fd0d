package netcode

import (
	"errors"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/wire"
)

// mirror is a client's copy of the tables that the server built for it.
type mirror struct {
	shelf
	first, newest wire.Tick
	newestAt      time.Duration
	droppedUpTo   wire.Tick // nothing at or before this is taken again
	paused        bool

	header   wire.Snapshot
	decoder  delta.Decoder
	spare    delta.Table
	others   []*delta.Table
	baseline []*delta.Row
}

func (m *mirror) init(terms *wire.Terms) {
	m.shelf = shelf{ring: delta.NewRing(terms), terms: terms}
}

func (m *mirror) drop() {
	m.ring.Clear()
	m.droppedUpTo = m.newest
}

// pause drops every table before a tick, after which the server sends none for a while.
func (m *mirror) pause(until wire.Tick) {
	m.drop()
	m.droppedUpTo, m.paused = max(m.droppedUpTo, until-1), true
}

// resume keeps the snapshots that were never sent from passing for lost ones.
func (m *mirror) resume(tick wire.Tick) {
	if skipped := tick - m.every() - m.newest; m.paused && m.first != 0 {
		m.first, m.newest = m.first+skipped, m.newest+skipped
	}
	m.paused = false
}

func (m *mirror) loss(received int) float64 {
	if received == 0 {
		return 0
	}
	return max(1-float64(received)/float64((m.newest-m.first)/m.every()+1), 0)
}

// gatherBaseline reports whether every table that the header names is still held.
func (m *mirror) gatherBaseline() bool {
	m.others, m.baseline = m.others[:0], m.baseline[:0]
	if m.header.Baseline == 0 {
		return true
	}
	base := m.ring.Get(m.header.Baseline)
	for also, tick := delta.Also(&m.header), m.header.Baseline-m.every(); also != 0; also, tick = also>>1, tick-m.every() {
		if also&1 != 0 {
			other := m.ring.Get(tick)
			if other == nil {
				return false
			}
			m.others = append(m.others, other)
		}
	}
	if base != nil {
		m.baseline = delta.Baseline(m.baseline, base, m.others)
	}
	return base != nil
}

// isNew reports whether no table that has been taken had a row's entity.
func (m *mirror) isNew(row *delta.Row) bool {
	for tick := m.newest; tick >= row.Born && !m.ring.Expired(tick); tick -= m.every() {
		if table := m.ring.Get(tick); table != nil && table.Find(row.ID, new(int)) != nil {
			return false
		}
	}
	return row.Born > m.droppedUpTo
}

// decode reads the block of m.header into a spare table, so that a bad one leaves the ring untouched.
// It returns nil for a snapshot that is of no use.
func (m *mirror) decode(layout *delta.Layout) (*delta.Table, error) {
	switch tick := m.header.Tick; {
	case tick%m.every() != 0:
		return nil, errors.New("tick: no snapshot is made at that tick")
	case tick <= m.droppedUpTo || m.ring.Expired(tick) || m.ring.Get(tick) != nil || !m.gatherBaseline():
		return nil, nil
	}
	return &m.spare, m.decoder.Entities(layout, &m.header, m.baseline, &m.spare)
}

// keep puts the decoded table into the ring, and reports whether it is the newest.
func (m *mirror) keep(arrived time.Duration) bool {
	tick := m.header.Tick
	slot := m.ring.Slot(tick)
	*slot, m.spare = m.spare, *slot
	if m.first == 0 || tick < m.first {
		m.first = tick
	}
	if tick < m.newest {
		return false
	}
	m.newest, m.newestAt = tick, arrived
	m.ring.Expire(tick)
	return true
}
