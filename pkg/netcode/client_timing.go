package netcode

import (
	"time"

	"github.com/hindsight/hindsight/pkg/netcode/clock"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// Together these stay under the slew that the server allows between the two clocks.
	renderSlew = 0.05
	ownSlew    = 0.10

	marginSafety = 5 * time.Millisecond
	// An input waits for a frame to send it, so the margin allows for recent frames up to longestFrame.
	longestFrame = 50 * time.Millisecond
	frameMemory  = 4 * time.Second
	maxMargin    = 250 * time.Millisecond
	// Above lossyAbove, inputs get time for a lost packet to be made up for.
	lossyAbove = 0.01
	lossMemory = 256
	// trustAfter is how many samples it takes to trust a measured jitter.
	trustAfter = 24

	// unfitAfter keeps one burst of loss from passing for a slow link.
	unfitAfter = 4 * time.Second

	// An adaptive delay aims to coast for one part in dryShare of the time.
	dryShare    = 400
	delaySafety = 3 * time.Millisecond
	retuneEvery = 250 * time.Millisecond
)

// departure is when a packet left, for the snapshot that echoes it.
type departure struct {
	sequence uint16
	at       time.Duration
}

// timing runs a client's two timelines: the render clock behind the snapshots, and its own ahead of
// the server by just enough for inputs to arrive before their tick.
type timing struct {
	terms      *wire.Terms
	config     *ClientConfig
	inputDelay wire.Tick

	rtt         clock.RTT
	stream      clock.Offset // a snapshot's time, less its arrival
	reach       clock.Offset // the server's time when an input arrives, less ours when it left
	arrivals    clock.Arrivals
	render, own clock.Follower

	frame, frameAt          time.Duration
	delay, margin           time.Duration
	tunedAt, helloAt, fitAt time.Duration
	unfit, toldUnfit        bool
	departures              [256]departure
	echo                    uint16
	received                uint8
	inputs, lostInput       float64 // decaying counts
}

func (t *timing) init(now time.Duration, welcome *wire.Welcome, config *ClientConfig) {
	t.terms, t.config = &welcome.Terms, config
	t.inputDelay, t.delay = t.terms.InputDelay(config.InputDelay), t.terms.RenderDelay
	t.own.MaxSlew = ownSlew
	if !config.NoSlew {
		t.render.MaxSlew = renderSlew
	}
	// A handshake that was sent twice looks like a slow link, and a timeline that starts too far
	// ahead has to stand still until the server catches up. One that starts behind only jumps.
	rtt := min(now-t.helloAt, t.terms.MaxRewind)
	t.rtt.Observe(rtt)
	t.reach.Observe(now, t.terms.Period.Duration(welcome.Now)-now+rtt)
	// A link is taken to lose packets until it has shown otherwise.
	t.lostInput, t.inputs = 0.5, 10
	t.frameAt = now
	t.retune(now)
}

func (t *timing) observeSnapshot(arrived time.Duration, tick, newest wire.Tick) {
	if !t.config.NoSlew || t.stream.Samples() == 0 {
		t.stream.Observe(arrived, t.terms.Period.Duration(tick.Instant())-arrived)
	}
	if newest != 0 && tick > newest {
		t.arrivals.Observe(arrived + t.stream.At(arrived) - t.terms.Period.Duration(newest.Instant()))
	}
}

func (t *timing) observeEcho(arrived time.Duration, s *wire.Snapshot) {
	sent := int16(s.Echo - t.echo)
	got := (s.Received - t.received) & wire.CounterMask
	if sent == 0 && got == 0 {
		return
	}
	t.echo, t.received = s.Echo, s.Received
	if sent <= wire.CounterMask {
		const keep = 1 - 1.0/lossMemory
		t.inputs = t.inputs*keep + float64(sent)
		t.lostInput = t.lostInput*keep + float64(sent) - float64(got)
	}
	if left := &t.departures[uint8(s.Echo)]; left.sequence == s.Echo && left.at != 0 {
		t.rtt.Observe(arrived - left.at - s.Hold)
		t.reach.Observe(arrived, t.terms.Period.Duration(s.Tick.Instant())-s.Hold-left.at)
	}
}

func (t *timing) uplinkLoss() float64 { return max(t.lostInput, 0) / max(t.inputs, 1) }

func (t *timing) lossy() bool { return t.uplinkLoss() > lossyAbove }

// retune shares out what the rewind limit leaves after the round trip: first the input margin, then
// an adaptive delay.
func (t *timing) retune(now time.Duration) {
	t.tunedAt = now
	tick := time.Duration(t.terms.Period)
	least := t.terms.RenderDelay
	if t.config.AdaptiveDelay {
		least = t.terms.MinDelay
	}
	spare := t.terms.MaxRewind - t.rtt.Smoothed - tick - least

	slowest, jitter := t.reach.Spread()
	// A short run of samples may not have met the slowest packet yet.
	needed := max(slowest, jitter*5/2) + t.frame + marginSafety
	wanted := needed
	if t.lossy() || t.reach.Samples() < trustAfter {
		wanted = max(needed, tick+jitter*3/2+t.frame/2+marginSafety/2)
	}
	// A late input costs a correction, and too wide a margin costs every shot. So the margin gives
	// way to the rewind limit, unless even the barest one would not fit.
	barest := jitter + t.frame + marginSafety
	if t.margin = min(wanted, spare, maxMargin); spare < barest {
		t.margin = min(needed, maxMargin)
	}
	if spare >= barest+tick || spare >= barest && !t.unfit || t.reach.Samples() < trustAfter {
		t.fitAt = now
	}
	t.unfit = now-t.fitAt > unfitAfter

	if t.config.AdaptiveDelay {
		// A tick is kept back for a shot whose first packet is lost.
		most := max(min(t.terms.MaxDelay, least+spare-t.margin-tick), least)
		if delay, ok := t.arrivals.Delay(t.terms.Interval()/dryShare, most); ok {
			t.delay = min(max(delay+delaySafety, least), most)
		}
	}
}

// becameUnfit is true once each time the link becomes too slow for the rewind limit.
func (t *timing) becameUnfit() bool {
	became := t.unfit && !t.toldUnfit
	t.toldUnfit = t.unfit
	return became
}

func (t *timing) advance(now time.Duration) (own, at wire.Instant, restarted bool) {
	took := min(now-t.frameAt, longestFrame)
	t.frame, t.frameAt = max(took, t.frame-t.frame*took/frameMemory), now
	if now-t.tunedAt >= retuneEvery {
		t.retune(now)
	}
	// As the own timeline passes tick n, the input for n + 1 + inputDelay leaves.
	period := t.terms.Period
	lead := t.reach.At(now) + t.margin - period.Duration((1 + t.inputDelay).Instant())
	ownTime, restarted := t.own.Advance(now, now+lead)
	if t.stream.Samples() > 0 {
		renderTime, jumped := t.render.Advance(now, now+t.stream.At(now)-t.delay)
		at, restarted = period.Instant(renderTime), restarted || jumped
	}
	return period.Instant(ownTime), at, restarted
}
