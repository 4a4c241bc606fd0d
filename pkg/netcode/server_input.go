package netcode

import (
	"errors"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/witness"
	"github.com/hindsight/hindsight/pkg/netcode/clock"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// repeatInputFor is how long a silent player keeps doing the same before they stop.
	repeatInputFor = 500 * time.Millisecond
	// maxQueuedShots bounds a player's unjudged shots. Further ones are not acknowledged, so they repeat.
	maxQueuedShots = 64
)

// player is what the server keeps of someone for as long as they are in the match.
type player struct {
	Player
	avatar   wire.ID
	kicked   bool
	lastShot uint32
	readyAt  []wire.Instant // by weapon
	link
}

// link is what it keeps for one connection of theirs.
type link struct {
	version  int
	sequence uint32
	echo     echo
	heardAt  time.Duration
	received uint8
	rtt      clock.RTT

	inputs    tickRing
	input     []int32 // what the present tick runs on
	lastInput wire.Tick
	lastRun   wire.Tick

	witness *witness.Witness
	queued  int

	sent            *delta.Ring
	ack             wire.Held
	ackedAt, sentAt time.Duration
	lastSent        wire.Tick
	tracks          []track
	deferredAt      wire.Tick // the last snapshot that left something out
	budget          int
}

// echo is the packet that the next snapshot tells the client about.
type echo struct {
	sequence uint16
	received uint8
	at       time.Duration
	fresh    bool
}

func newLink(now time.Duration, terms *wire.Terms, inputDelay wire.Tick, inputWidth int) link {
	return link{
		inputs: newTickRing(terms.Period.Instant(witness.MaxLead).Ceil(), inputWidth), input: make([]int32, inputWidth),
		witness: witness.New(*terms, inputDelay),
		sent:    delta.NewRing(terms), ackedAt: now, budget: wire.MaxDatagram,
	}
}

// takeInput queues a packet's inputs and shots for the tick loop.
func (s *Server[S, I]) takeInput(now time.Duration, p *player, in *wire.Input) error {
	for i := range in.Shots {
		if in.Shots[i].Weapon >= len(s.rules.Weapons) {
			return errors.New("weapon: the game has no such weapon")
		}
	}
	if in.Ack.Newest > p.lastSent {
		return errors.New("ack: no such snapshot has been sent")
	}
	p.received++
	// The first packet after a snapshot is echoed. The last would never be one that came too late
	// for its tick, and those are the ones that the client must hear of.
	if p.heardAt = now; !p.echo.fresh {
		p.echo = echo{uint16(in.Sequence), p.received, now, true}
	}
	// Every packet repeats all that is unacknowledged, so an older one has nothing to add.
	if int32(in.Sequence-p.sequence) <= 0 && p.sequence != 0 {
		s.stats.StalePackets++
		return nil
	}
	p.sequence = in.Sequence

	width := len(p.input)
	for n := range in.Count {
		switch tick := in.First + wire.Tick(n); {
		case tick <= p.lastInput, tick > s.world.tick+p.inputs.size():
		case tick <= s.world.tick:
			p.lastInput = tick
			s.stats.LateInputs++
		default:
			p.lastInput = tick
			copy(p.inputs.put(tick), s.inputs.Values[n*width:])
		}
	}

	if in.Ack.Newest > p.ack.Newest {
		p.ackedAt = now
		p.rtt.Observe(now - s.terms.Period.Duration(in.Ack.Newest.Instant()) - in.AckHold)
	}
	p.ack = in.Ack

	instant := s.terms.Period.Instant(now)
	for i := range in.Shots {
		if shot := &in.Shots[i]; shot.Number == p.lastShot+1 && p.queued < maxQueuedShots {
			p.lastShot++
			s.judge.enqueue(p, shot, p.witness.Check(instant, &shot.View, in, p.sent))
		}
	}
	p.witness.Observe(instant, in)
	return nil
}

// nextInput sets what a player does in the present tick. A missing input is never waited for.
func (s *Server[S, I]) nextInput(p *player) {
	tick := s.world.tick
	if p.kicked {
		s.rules.input.Rest(p.input)
		return
	}
	if values, ok := p.inputs.get(tick); ok {
		copy(p.input, values)
		p.lastRun = tick
		return
	}
	s.rules.input.Release(p.input)
	if s.terms.Period.Duration((tick - p.lastRun).Instant()) > repeatInputFor {
		s.rules.input.Rest(p.input)
	} else if p.lastRun != 0 {
		s.stats.MissedInputs++
	}
}
