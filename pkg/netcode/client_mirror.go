package netcode

import (
	"errors"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/wire"
)

// mirror is a client's copy of the tables that the server built for it.
type mirror struct {
	ring          *delta.Ring
	every         wire.Tick
	first, newest wire.Tick
	newestAt      time.Duration
	droppedUpTo   wire.Tick // nothing at or before this is taken again

	header   wire.Snapshot
	decoder  delta.Decoder
	spare    delta.Table
	others   []*delta.Table
	baseline []*delta.Row
}

func (m *mirror) init(terms *wire.Terms) {
	m.ring, m.every = delta.NewRing(terms), wire.Tick(terms.SnapshotEvery)
}

func (m *mirror) drop() {
	m.ring.Clear()
	m.droppedUpTo = m.newest
}

func (m *mirror) loss(received int) float64 {
	if received == 0 {
		return 0
	}
	return max(1-float64(received)/float64((m.newest-m.first)/m.every+1), 0)
}

// gatherBaseline reports whether every table that the header names is still held.
func (m *mirror) gatherBaseline() bool {
	m.others, m.baseline = m.others[:0], m.baseline[:0]
	if m.header.Baseline == 0 {
		return true
	}
	base := m.ring.Get(m.header.Baseline)
	for also, tick := delta.Also(&m.header), m.header.Baseline-m.every; also != 0; also, tick = also>>1, tick-m.every {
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

// latest returns the newest sample of a row's entity in its table or an older one.
func (m *mirror) latest(table *delta.Table, row *delta.Row) *delta.Row {
	for tick := table.Tick - m.every; tick > row.Sampled && !m.ring.Expired(tick); tick -= m.every {
		if older := m.ring.Get(tick); older != nil {
			if other := older.Find(row.ID, new(int)); other != nil && other.Born == row.Born && other.Sampled > row.Sampled {
				row = other
			}
		}
	}
	return row
}

func (c *Client[S, I]) takeSnapshot(arrived time.Duration, packet []byte) error {
	m, header := &c.mirror, &c.mirror.header
	if err := c.decoder.Snapshot(packet, header); err != nil {
		return err
	}
	if header.Tick%m.every != 0 {
		return errors.New("tick: no snapshot is made at that tick")
	}
	if header.Tick <= m.droppedUpTo || m.ring.Expired(header.Tick) || m.ring.Get(header.Tick) != nil || !m.gatherBaseline() {
		c.stats.StalePackets++
		return nil
	}
	// Decoding into a spare table leaves the ring untouched if the packet is bad.
	if err := m.decoder.Entities(c.rules.layout, header, m.baseline, &m.spare); err != nil {
		if errors.Is(err, delta.ErrDiverged) && header.Baseline != 0 {
			c.resync(Diverged)
		}
		return err
	}
	c.noteEffects(&m.spare)
	slot := m.ring.Slot(header.Tick)
	*slot, m.spare = m.spare, *slot
	c.stats.Snapshots++

	c.timing.observeSnapshot(arrived, header.Tick, m.newest)
	if m.first == 0 || header.Tick < m.first {
		m.first = header.Tick
	}
	if header.Tick > m.newest {
		m.newest, m.newestAt = header.Tick, arrived
		m.ring.Expire(header.Tick)
		c.timing.observeEcho(arrived, header)
		c.uplink.acknowledge(header)
	}
	return nil
}
