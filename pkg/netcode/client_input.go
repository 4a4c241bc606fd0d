package netcode

import (
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// inputMemory bounds the inputs kept for replay, and so the round trip that prediction covers.
	inputMemory = 3 * time.Second
	// shotRepeat is how soon a lossy link sends a new shot again; it does so shotRepeats times.
	shotRepeat  = 15 * time.Millisecond
	shotRepeats = 8
	// packetOverhead is about what a transport adds to a packet.
	packetOverhead = 30
)

// uplink is what a client still has to get to the server.
type uplink struct {
	latched, packed []int32
	inputs          tickRing
	last, acked     wire.Tick

	lastShot uint32
	readyAt  []wire.Instant // by weapon
	repeats  int

	packet         wire.Input // its Shots are those not yet acknowledged
	unacked        delta.Inputs
	sentAt         time.Duration
	budget, credit float64 // bytes a second, or 0 for no limit; and bytes that repeats may use now
}

// SetInputRate limits the bytes a second that input packets should take. Over it the client still
// sends each input and shot at once, but stops repeating packets in between. Zero is no limit.
func (c *Client[S, I]) SetInputRate(bytesPerSecond int) { c.uplink.budget = float64(bytesPerSecond) }

// NoteUnsent tells the client that the transport replaced some of its [Latest] packets with newer
// ones, so that they do not pass for loss on the link.
func (c *Client[S, I]) NoteUnsent(packets int) { c.timing.lostInput -= float64(packets) }

func (u *uplink) init(terms *wire.Terms, width, weapons int, lastShot uint32) {
	u.latched, u.packed = make([]int32, width), make([]int32, width)
	u.inputs = newTickRing(terms.Period.Instant(inputMemory).Ceil(), width)
	u.lastShot, u.readyAt = lastShot, make([]wire.Instant, weapons)
}

func (u *uplink) acknowledge(s *wire.Snapshot) {
	u.acked = s.InputAck
	u.forgetShots(u.lastShot - (u.lastShot-uint32(s.ShotAck))&wire.CounterMask)
}

func (u *uplink) forgetShots(upTo uint32) {
	u.packet.Shots = slices.DeleteFunc(u.packet.Shots, func(shot wire.Shot) bool { return shot.Number <= upTo })
}

// sampleInput gives the present input to each tick that has fallen due, and reports whether any has.
func (c *Client[S, I]) sampleInput() bool {
	u, inputs := &c.uplink, c.rules.input
	inputs.Pack(u.packed, &c.input)
	inputs.Latch(u.latched, u.packed)
	due := c.view.Own.Floor() + 1 + c.timing.inputDelay
	if due <= u.last {
		return false
	}
	first := max(u.last+1, due-u.inputs.size()+1)
	if u.last == 0 {
		first = due
	}
	for tick := first; tick <= due; tick++ {
		values := u.inputs.put(tick)
		copy(values, u.latched)
		// After a slow frame the earlier ticks may be too late, so a press goes to the last.
		if tick < due {
			inputs.Release(values)
		}
	}
	inputs.Release(u.latched)
	u.last = due
	return true
}

// sendIfDue sends a packet for each new input. A lossy link also gets one between ticks, and a
// quick few after a shot: a loss then costs a fraction of a tick.
func (c *Client[S, I]) sendIfDue(fresh bool) {
	u, tick := &c.uplink, time.Duration(c.terms.Period)
	wait := 2 * tick
	if c.timing.lossy() && (u.budget == 0 || u.credit+u.budget*(c.now-u.sentAt).Seconds() > 0) {
		if wait = max(tick*2/5, shotRepeat); u.repeats > 0 && len(u.packet.Shots) > 0 {
			wait = shotRepeat
		}
	}
	if fresh || c.now-u.sentAt >= wait {
		u.repeats--
		c.sendInput(c.now)
	}
}

// sendInput queues a packet. With at zero the time is not known, and the packet is not timed.
func (c *Client[S, I]) sendInput(at time.Duration) {
	u, in := &c.uplink, &c.uplink.packet
	in.Sequence++
	c.stats.InputPackets++
	in.Clock, in.Ack, in.AckHold, in.View = c.view.Own, c.view.Held, c.now-c.mirror.newestAt, c.presented
	in.View.EaseFrom = wire.Held{}
	earned := u.budget * (c.now - u.sentAt).Seconds()
	u.sentAt = c.now
	c.timing.departures[uint8(in.Sequence)] = departure{uint16(in.Sequence), at}

	for most := wire.Tick(wire.MaxInputs); ; most /= 2 {
		in.First, in.Count, u.unacked.Values = max(u.acked+1, u.last-most+1), 0, u.unacked.Values[:0]
		for tick := in.First; tick <= u.last; tick++ {
			if values, ok := u.inputs.get(tick); ok {
				in.Count, u.unacked.Values = in.Count+1, append(u.unacked.Values, values...)
			} else {
				in.First++
			}
		}
		in.Block = u.unacked.Encode(c.rules.layout)
		if packet := c.encoder.Input(in); len(packet) <= wire.MaxDatagram || most == 0 {
			u.credit = min(max(u.credit+earned-float64(len(packet)+packetOverhead), -wire.MaxDatagram), wire.MaxDatagram/4)
			c.queue(Latest, packet)
			return
		}
	}
}
