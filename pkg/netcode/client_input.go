package netcode

import (
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/internal/volley"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// inputMemory bounds the inputs kept for replay, and so the round trip that prediction covers.
	inputMemory = 3 * time.Second
	// shotRepeat is how soon a lossy link sends a new shot again; it does so shotRepeats times, which
	// is about as long as the default rewind limit leaves a player at a round trip of 200 ms.
	shotRepeat  = 15 * time.Millisecond
	shotRepeats = 12
	// With more than fewShots open, a new one shares the next packet instead of having its own.
	fewShots = 4
	// shotRoom is the part of a datagram that shots may fill; the rest is for inputs.
	shotRoom = wire.MaxDatagram - 200

	// packetOverhead is about what a transport adds to a packet.
	packetOverhead = 30
	// leastRate is a small packet twenty times a second, which no limit goes below.
	leastRate = 1600
)

// sampler turns the inputs of frames into one for each tick.
type sampler[I any] struct {
	schema          *schema.Schema[I]
	latched, packed []int32
	input           I
	ticks           tickRing
	last            wire.Tick
}

func newSampler[I any](inputs *schema.Schema[I], terms *wire.Terms) sampler[I] {
	return sampler[I]{
		schema: inputs, latched: make([]int32, inputs.Width()), packed: make([]int32, inputs.Width()),
		ticks: newTickRing(terms.Period.Instant(inputMemory).Ceil(), inputs.Width()),
	}
}

// sample gives an input to each tick up to the one that is due, and reports whether there were any.
func (s *sampler[I]) sample(input I, due wire.Tick) bool {
	s.input = input
	s.schema.Pack(s.packed, &s.input)
	s.schema.Latch(s.latched, s.packed)
	if due <= s.last {
		return false
	}
	first := max(s.last+1, due-s.ticks.size()+1)
	if s.last == 0 {
		first = due
	}
	for tick := first; tick <= due; tick++ {
		values := s.ticks.put(tick)
		copy(values, s.latched)
		// After a slow frame the earlier ticks may be too late, so a press goes to the last.
		if tick < due {
			s.schema.Release(values)
		}
	}
	s.schema.Release(s.latched)
	s.last = due
	return true
}

// departure is a packet that has left, for the snapshot that echoes it.
type departure struct {
	sequence uint16
	at       time.Duration // 0 if it is not known
	inputs   wire.Tick     // the last that it had
}

// uplink is what a client still has to get to the server, and when it may send.
type uplink struct {
	layout *delta.Layout
	period wire.Period
	inputs *tickRing

	packet             wire.Input // its Shots are those not yet acknowledged
	unacked            delta.Inputs
	encoder            wire.Encoder
	mostInputs, acked  wire.Tick
	mostShots, repeats int
	news               bool // an input or a shot has not been sent yet
	departures         [256]departure
	echo               uint16
	received           uint8
	sentAt, creditAt   time.Duration
	rate, credit       float64 // bytes a second, or 0 for no limit; and bytes that may be sent now
}

func (u *uplink) init(layout *delta.Layout, welcome *wire.Welcome, inputs *tickRing) {
	u.layout, u.period, u.inputs = layout, welcome.Terms.Period, inputs
	u.mostInputs, u.mostShots = wire.MaxInputs, wire.MaxShots
	if u.packet.Packed = slices.Contains(welcome.Capabilities, volley.Capability); u.packet.Packed {
		u.mostInputs, u.mostShots = volley.MaxInputs, volley.MaxShots
	}
	u.mostInputs = min(u.mostInputs, u.period.Instant(maxInputAge).Ceil())
}

// acknowledge takes a snapshot's header, and the last shot that it acknowledges. It
// returns how many packets were sent and received since the
// last, and when the echoed one left, or 0.
func (u *uplink) acknowledge(s *wire.Snapshot, lastShot uint32) (sent, got int, left time.Duration) {
	u.forgetShots(lastShot)
	// InputAck is never less than the tick, so there it says nothing of inputs that are still missing.
	if s.InputAck > s.Tick {
		u.acked = s.InputAck
	}
	sent, got = int(int16(s.Echo-u.echo)), int((s.Received-u.received)&wire.CounterMask)
	u.echo, u.received = s.Echo, s.Received
	if echoed := &u.departures[uint8(s.Echo)]; echoed.sequence == s.Echo && (sent != 0 || got != 0) {
		u.acked, left = max(u.acked, echoed.inputs), echoed.at
	}
	return sent, got, left
}

func (u *uplink) forgetShots(upTo uint32) {
	u.packet.Shots = slices.DeleteFunc(u.packet.Shots, func(shot wire.Shot) bool { return shot.Number <= upTo })
}

// addShot reports whether there was room for a shot.
func (u *uplink) addShot(shot *wire.Shot) bool {
	trial := u.packet
	trial.Shots, trial.Block = append(trial.Shots, *shot), nil
	if len(trial.Shots) > u.mostShots || len(u.encoder.Input(&trial)) > shotRoom {
		return false
	}
	u.packet.Shots, u.repeats, u.news = trial.Shots, shotRepeats, true
	return true
}

// due reports whether to send. News goes at once. A lossy link also gets a packet between ticks, and
// a quick few after a shot: a loss then costs a fraction of a tick.
func (u *uplink) due(now time.Duration, newInput, lossy bool) bool {
	u.credit = min(u.credit+u.rate*(now-u.creditAt).Seconds(), wire.MaxDatagram/4)
	if u.creditAt, u.news = now, u.news || newInput; u.rate == 0 {
		u.credit = wire.MaxDatagram / 4
	}
	tick, quiet := time.Duration(u.period), now-u.sentAt
	switch {
	case u.credit < -wire.MaxDatagram/2:
		return false
	case newInput, quiet >= 2*tick, u.news && len(u.packet.Shots) <= fewShots:
		return true
	case u.credit <= 0:
		return false
	case u.news, lossy && u.repeats > 0 && len(u.packet.Shots) > 0:
		return quiet >= shotRepeat
	}
	return lossy && quiet >= max(tick*2/5, shotRepeat)
}

// build returns the next packet, with the inputs up to last. The caller has filled in the clocks.
func (u *uplink) build(now time.Duration, timed bool, last wire.Tick) []byte {
	in := &u.packet
	in.Sequence++
	left := &u.departures[uint8(in.Sequence)]
	if *left = (departure{uint16(in.Sequence), 0, last}); timed {
		left.at = now
		u.repeats--
	}
	u.sentAt, u.news = now, false
	for most := u.mostInputs; ; most /= 2 {
		in.First, in.Count, u.unacked.Values = max(u.acked+1, last-most+1), 0, u.unacked.Values[:0]
		for tick := in.First; tick <= last; tick++ {
			if values, ok := u.inputs.get(tick); ok {
				in.Count, u.unacked.Values = in.Count+1, append(u.unacked.Values, values...)
			} else {
				in.First++
			}
		}
		in.Block = u.unacked.Encode(u.layout)
		if packet := u.encoder.Input(in); len(packet) <= wire.MaxDatagram || most == 0 {
			u.credit -= float64(len(packet) + packetOverhead)
			return packet
		}
	}
}
