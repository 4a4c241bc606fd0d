package netcode

import (
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode/clock"
)

const (
	// discontinuity is the error that slewing would take too long to mend.
	discontinuity = 300 * time.Millisecond

	// A route has changed when stepSamples in a row, over stepTime, lie to one side by more than its
	// jitter explains and by leastStep. A stall delays many packets, but they arrive together.
	stepSamples = 4
	stepTime    = 120 * time.Millisecond
	leastStep   = 20 * time.Millisecond
)

// timeline is a clock that slews after a target. Its owner decides when it jumps or waits instead.
type timeline struct {
	slew             float64
	follower         clock.Follower
	at, now          time.Duration
	started, waiting bool
}

// behind returns how far short of a target the clock would be if it ran on.
func (l *timeline) behind(now, target time.Duration) time.Duration {
	if !l.started {
		return 0
	}
	return target - (l.at + now - l.now)
}

func (l *timeline) follow(now, target time.Duration) {
	if !l.started {
		l.jump(now, target)
		return
	}
	behind := l.behind(now, target)
	l.at, _ = l.follower.Advance(now, target-behind+min(max(behind, -discontinuity), discontinuity))
	l.now, l.waiting = now, false
}

func (l *timeline) jump(now, to time.Duration) {
	l.follower = clock.Follower{MaxSlew: l.slew}
	l.follower.Advance(now, to)
	l.at, l.now, l.started, l.waiting = to, now, true, false
}

func (l *timeline) hold(now time.Duration) {
	l.jump(now, l.at)
	l.waiting = true
}

// route estimates the other clock across one direction of the link. An average over seconds rides
// out jitter, but would take as long to follow a change of route, so that starts it afresh.
type route struct {
	clock.Offset
	strays            [stepSamples]time.Duration // the latest samples that lay to one side
	count             int
	firstAt           time.Duration
	before, tolerance time.Duration // the estimate, and how far jitter went from it, when they began
	stepped           bool
}

func (r *route) observe(now, offset time.Duration) {
	if r.count == 0 {
		_, jitter := r.Spread()
		r.before, r.tolerance, r.firstAt = r.At(now), max(leastStep, 3*jitter), now
	}
	off := offset - r.before
	if r.Samples() == 0 || off.Abs() <= r.tolerance || r.count > 0 && (off > 0) != (r.strays[0] > r.before) {
		r.count = 0
		r.Observe(now, offset)
		return
	}
	r.strays[r.count%stepSamples] = offset
	if r.count++; r.count < stepSamples || now-r.firstAt < stepTime || !r.agree() {
		r.Observe(now, offset)
		return
	}
	r.Offset, r.count, r.stepped = clock.Offset{}, 0, true
	for _, stray := range r.strays {
		r.Observe(now, stray)
	}
}

// agree reports whether the strays lie closer to each other than to the old estimate.
func (r *route) agree() bool {
	lowest, highest := slices.Min(r.strays[:]), slices.Max(r.strays[:])
	return highest-lowest < min((lowest-r.before).Abs(), (highest-r.before).Abs(), r.tolerance+stepTime/2)
}

// takeStep is true once after each change of route.
func (r *route) takeStep() (stepped bool) {
	stepped, r.stepped = r.stepped, false
	return stepped
}
