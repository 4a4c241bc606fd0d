package netcode

import (
	"time"

	"github.com/hindsight/hindsight/pkg/internal/witness"
	"github.com/hindsight/hindsight/pkg/netcode/clock"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// Together these stay under the slew that the server allows between the two clocks.
	renderSlew = 0.05
	ownSlew    = 0.10
	// restartCost is a little more than the server's, since packets do not arrive as evenly as they leave.
	restartCost = witness.RestartEvery * 11 / 10

	marginSafety = 5 * time.Millisecond
	// An input waits for a frame to send it, so the margin allows for recent frames up to longestFrame.
	longestFrame = 50 * time.Millisecond
	frameMemory  = 4 * time.Second
	maxMargin    = 250 * time.Millisecond
	// Above lossyAbove, inputs and shots get time for a lost packet to be made up for.
	lossyAbove = 0.01
	heavyLoss  = 0.06
	lossMemory = 256
	// trustAfter is how many samples it takes to trust a measured jitter.
	trustAfter = 24

	// unfitAfter keeps one stall from passing for a slow link.
	unfitAfter = 400 * time.Millisecond

	// An adaptive delay aims to coast for one part in dryShare of the time.
	dryShare    = 400
	delaySafety = 3 * time.Millisecond
	retuneEvery = 250 * time.Millisecond
)

// timing runs a client's two timelines: the render clock behind the snapshots, and its own ahead of
// the server by just enough for inputs to arrive before their tick.
type timing struct {
	terms            *wire.Terms
	adaptive, noSlew bool
	agedAtTick       bool // as protocol 1's servers may do, instead of on arrival
	inputDelay       wire.Tick

	rtt         clock.RTT
	stream      route // a snapshot's time, less its arrival
	reach       route // the server's time when an input arrives, less ours when it left
	arrivals    clock.Arrivals
	render, own timeline
	restartsAt  time.Duration // when the allowance of restarts is whole again

	frame, frameAt    time.Duration
	delay, margin     time.Duration
	longestDelay      time.Duration // at which a shot that is not held up still fits the rewind limit
	tunedAt, fitAt    time.Duration
	unfit, toldUnfit  bool
	echoes            int
	inputs, lostInput float64 // decaying counts
}

func (t *timing) init(now, handshake time.Duration, welcome *wire.Welcome, config *ClientConfig) {
	t.terms, t.adaptive, t.noSlew = &welcome.Terms, config.AdaptiveDelay, config.NoSlew
	t.inputDelay, t.delay = t.terms.InputDelay(welcome.InputDelay), t.terms.RenderDelay
	if t.agedAtTick = welcome.Version <= wire.Version; t.agedAtTick {
		t.inputDelay = t.terms.InputDelay(config.InputDelay)
	}
	if t.own.slew = ownSlew; !t.noSlew {
		t.render.slew = renderSlew
	}
	// A handshake that was sent twice looks like a slow link, and a timeline that starts too far
	// ahead has to stand still until the server catches up. One that starts behind only jumps.
	rtt := min(handshake, t.terms.MaxRewind)
	t.rtt.Observe(rtt)
	t.reach.observe(now, t.terms.Period.Duration(welcome.Now)-now+rtt)
	// A link is taken to lose packets until it has shown otherwise.
	t.lostInput, t.inputs = 0.5, 10
	t.frameAt, t.restartsAt = now, now
	t.retune(now)
}

func (t *timing) observeSnapshot(arrived time.Duration, tick, newest wire.Tick) {
	if !t.noSlew || t.stream.Samples() == 0 {
		t.stream.observe(arrived, t.terms.Period.Duration(tick.Instant())-arrived)
	}
	if newest != 0 && tick > newest {
		t.arrivals.Observe(arrived + t.stream.At(arrived) - t.terms.Period.Duration(newest.Instant()))
	}
}

// observeEcho takes a snapshot that says when a packet of ours arrived.
func (t *timing) observeEcho(arrived, left time.Duration, s *wire.Snapshot) {
	t.echoes++
	t.rtt.Observe(arrived - left - s.Hold)
	t.reach.observe(arrived, t.terms.Period.Duration(s.Tick.Instant())-s.Hold-left)
}

func (t *timing) observeLoss(sent, got int) {
	const keep = 1 - 1.0/lossMemory
	t.inputs = t.inputs*keep + float64(sent)
	t.lostInput = t.lostInput*keep + float64(sent-got)
}

func (t *timing) uplinkLoss() float64 { return max(t.lostInput, 0) / max(t.inputs, 1) }

func (t *timing) lossy() bool { return t.uplinkLoss() > lossyAbove }

// retune fits the input margin and the render delay to the link.
func (t *timing) retune(now time.Duration) {
	t.tunedAt = now
	terms, tick, trip := t.terms, time.Duration(t.terms.Period), t.rtt.Smoothed
	if t.stream.Samples() > 0 {
		trip = t.reach.At(now) - t.stream.At(now)
	}
	usual := terms.RenderDelay
	if t.adaptive {
		usual = terms.MinDelay
	}

	// A short run of samples may not have met the slowest packet yet.
	slowest, jitter := t.reach.Spread()
	spread := jitter*5/2 + marginSafety
	wanted := max(slowest+marginSafety, spread) + t.frame
	if t.lossy() || t.reach.Samples() < trustAfter {
		wanted = max(wanted, tick+jitter*3/2+t.frame/2+marginSafety/2)
	}
	// A shot waits out the margin before it lands, so on a slow link that covers only the usual jitter.
	t.margin = min(wanted, max(terms.MaxRewind-trip-tick-usual, spread+t.frame), maxMargin)

	if t.longestDelay = terms.MaxRewind - trip; t.agedAtTick {
		t.longestDelay -= max(t.margin, tick)
	}
	repeats := time.Duration((1 + 3*min(t.uplinkLoss()/lossyAbove/2, 1)) * float64(shotRepeat))
	most, least := t.longestDelay-spread-repeats, leastDelay(terms)
	if t.noSlew {
		least = terms.RenderDelay
	}
	if spare := t.longestDelay - least; spare >= spread || spare >= 0 && !t.unfit || t.echoes == 0 {
		t.fitAt = now
	}
	t.unfit = now-t.fitAt > unfitAfter

	t.delay = terms.RenderDelay
	if t.adaptive {
		// The time for a lost shot to be repeated is worth more than the last of the smoothness.
		longest := max(min(terms.MaxDelay, most-t.margin), usual)
		if delay, ok := t.arrivals.Delay(terms.Interval()/dryShare, longest); ok {
			t.delay = min(max(delay+delaySafety, usual), longest)
		}
	}
	// Under heavy loss a shot may need all its repeats, and that is worth half of what the delay has to spare.
	if !t.noSlew && !t.adaptive && t.uplinkLoss() > heavyLoss {
		t.delay = min(t.delay, max(t.longestDelay-spread-(shotRepeats+2)*shotRepeat, (terms.Interval()+terms.RenderDelay)/2))
	}
	// Where no shot would fit anyway, drawing ahead is only a worse picture.
	if !t.unfit {
		t.delay = min(t.delay, max(most, least))
	}
}

// inputWait returns how long to hold the input for a tick. The margin allows for a whole frame, and what this
// frame did not use of that can be spent on leaving just after a snapshot comes, and arriving just before one goes.
func (t *timing) inputWait(now time.Duration, input, newest wire.Tick, newestAt, ackDelay time.Duration) time.Duration {
	// A timer is up to timerSlop late, and a tick takes about tickWork until its snapshots leave.
	const longest, timerSlop, tickWork = 15 * time.Millisecond, time.Millisecond, 3 * time.Millisecond
	period := t.terms.Period
	early := period.Duration(input.Instant()) - now - t.reach.At(now)
	spare := min(early-(t.margin-t.frame)-timerSlop, longest)
	if ackDelay == 0 || time.Duration(period) <= ackDelay || spare <= 0 || t.lossy() {
		return 0
	}
	_, upJitter := t.reach.Spread()
	_, downJitter := t.stream.Spread()
	forServer := min(max(early%time.Duration(period)+2*upJitter+tickWork-ackDelay, 0), spare)
	nextSnapshot := period.Duration(newest.Instant()) + t.terms.Interval() - t.stream.At(now) - now + downJitter + timerSlop
	switch ours := newestAt + ackDelay - timerSlop - now; {
	case ours >= 0 && ours < forServer:
		return 0 // one of the two goes alone either way
	case ours < 0 && nextSnapshot > 0 && nextSnapshot <= spare:
		return max(forServer, min(nextSnapshot+downJitter+timerSlop, spare))
	}
	return forServer
}

// leastDelay is the render delay at which entities coast as far as they may before the next snapshot.
func leastDelay(terms *wire.Terms) time.Duration {
	return min(terms.Interval()-terms.Coast, terms.MinDelay)
}

// becameUnfit is true once each time the link becomes too slow for the rewind limit.
func (t *timing) becameUnfit() bool {
	became := t.unfit && !t.toldUnfit
	t.toldUnfit = t.unfit
	return became
}

// mayRestart keeps one of the server's allowance back, for a restart that cannot wait.
func (t *timing) mayRestart(now time.Duration) bool {
	return t.restartsAt-now <= (witness.RestartBurst-2)*restartCost
}

func (t *timing) noteRestart(now time.Duration) { t.restartsAt = max(t.restartsAt, now) + restartCost }

func (t *timing) waiting() bool { return t.own.waiting || t.render.waiting }

// advance moves both timelines, and reports whether the server must be told of a restart.
func (t *timing) advance(now time.Duration, newest wire.Tick) (own, at wire.Instant, restarted bool) {
	took := min(now-t.frameAt, longestFrame)
	t.frame, t.frameAt = max(took, t.frame-t.frame*took/frameMemory), now
	if rerouted := t.reach.takeStep(); t.stream.takeStep() || rerouted || now-t.tunedAt >= retuneEvery || t.fitAt < t.tunedAt && !t.unfit {
		t.retune(now)
	}
	restarted = t.advanceOwn(now)
	if t.stream.Samples() > 0 {
		restarted = t.advanceRender(now, newest) || restarted
		at = t.terms.Period.Instant(t.render.at)
	}
	return t.terms.Period.Instant(t.own.at), at, restarted
}

func (t *timing) advanceOwn(now time.Duration) (restarted bool) {
	// As the own timeline passes tick n, the input for n + 1 + inputDelay leaves.
	target := now + t.reach.At(now) + t.margin - t.terms.Period.Duration((1 + t.inputDelay).Instant())
	switch behind := t.own.behind(now, target); {
	case t.own.waiting && behind < 0:
		t.own.hold(now)
	case behind > t.margin+2*marginSafety && t.mayRestart(now):
		// Every input would be late until it had slewed there.
		t.own.jump(now, target)
		return true
	case behind < -discontinuity && t.mayRestart(now):
		t.own.hold(now)
		return true
	default:
		t.own.follow(now, target)
	}
	return false
}

func (t *timing) advanceRender(now time.Duration, newest wire.Tick) (restarted bool) {
	target := now + t.stream.At(now) - t.delay
	behind := t.render.behind(now, target)
	starved := t.render.at > t.terms.Period.Duration(newest.Instant())-t.terms.RenderDelay
	tooOld := behind > 4*marginSafety && t.delay+behind > t.longestDelay && !t.unfit && !t.noSlew
	switch {
	case t.render.waiting && (behind >= 0 || !starved):
		t.render.follow(now, target)
		return true
	case t.render.waiting, behind < -discontinuity && starved && t.mayRestart(now):
		t.render.hold(now)
	case (behind > discontinuity || tooOld) && t.mayRestart(now):
		t.render.jump(now, target)
		return true
	default:
		t.render.follow(now, target)
	}
	return false
}
