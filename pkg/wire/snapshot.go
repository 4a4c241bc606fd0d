package wire

import (
	"math"
	"time"
)

const (
	snapshotFields = 10
	// CounterMask is the bits of a snapshot's small counters that are sent.
	CounterMask = 0x7f
	// holdUnit is how finely a snapshot tells when a packet arrived.
	holdUnit = 250 * time.Microsecond
)

// Snapshot is the one datagram that a server sends of its own accord. Each is usable alone.
type Snapshot struct {
	Tick     Tick
	Baseline Tick // the snapshot that Block is coded against, or 0 for a full state

	Echo     uint16        // the sequence of the client's first packet to arrive since the last snapshot
	Hold     time.Duration // how long before Tick that packet arrived
	Received uint8         // packets received up to that one, under CounterMask
	InputAck Tick          // the client need not repeat inputs up to here; at least Tick
	// PressLag, in protocol 2, is for how many of the last ticks the client's presses have yet to act,
	// up to CounterMask. It takes the place of InputAck, which then reads as Tick.
	PressLag Tick  `json:",omitzero"`
	ShotAck  uint8 // the last shot received, under CounterMask

	Digest uint16 // of the entities that Block decodes to
	Block  []byte // the entities, bit-packed; once decoded, a part of the packet
}

// Snapshot encodes a Snapshot.
func (e *Encoder) Snapshot(s *Snapshot) []byte {
	e.begin(KindSnapshot, snapshotFields)
	e.int(int64(s.Tick))
	e.int(int64(age(s.Tick, s.Baseline)))
	e.int(int64(s.Echo))
	e.hold(s.Hold)
	e.int(int64(s.Received & CounterMask))
	if s.PressLag > 0 {
		e.int(-int64(min(s.PressLag, CounterMask)))
	} else {
		e.int(int64(min(max(s.InputAck-s.Tick, 0), CounterMask)))
	}
	e.int(int64(s.ShotAck & CounterMask))
	e.int(int64(s.Digest))
	e.bin(s.Block)
	return e.buffer.Bytes()
}

func (e *Encoder) hold(d time.Duration) {
	e.int(int64(min(max(d/holdUnit, math.MinInt16), math.MaxInt16)))
}

func (d *Decoder) hold() time.Duration {
	return time.Duration(d.int("hold", math.MinInt16, math.MaxInt16)) * holdUnit
}

func age(now, then Tick) Tick {
	if then == 0 {
		return 0
	}
	return now - then
}

// Snapshot decodes a Snapshot.
func (d *Decoder) Snapshot(packet []byte, s *Snapshot) error {
	d.begin(packet, KindSnapshot, snapshotFields)
	*s = Snapshot{Tick: Tick(d.int("tick", 1, maxTick))}
	if baselineAge := Tick(d.int("baseline", 0, int64(s.Tick-1))); baselineAge > 0 {
		s.Baseline = s.Tick - baselineAge
	}
	s.Echo = uint16(d.int("echo", 0, math.MaxUint16))
	s.Hold = d.hold()
	s.Received = uint8(d.int("received", 0, CounterMask))
	ahead := Tick(d.int("input ack", -CounterMask, CounterMask))
	s.InputAck, s.PressLag = s.Tick+max(ahead, 0), max(-ahead, 0)
	s.ShotAck = uint8(d.int("shot ack", 0, CounterMask))
	s.Digest = uint16(d.int("digest", 0, math.MaxUint16))
	s.Block = d.bin("entities", MaxDatagram)
	return d.end()
}
