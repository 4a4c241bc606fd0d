package clock

import "time"

const (
	// discontinuity is the error that slewing would take too long to mend.
	discontinuity = 300 * time.Millisecond
	settleTime    = 400 * time.Millisecond
)

// Follower is a clock that runs after a noisy target and never runs backwards.
type Follower struct {
	// MaxSlew is how much faster or slower than real time it may run: 0.05 is 5%.
	// At zero it keeps the offset that it started with.
	MaxSlew float64

	at, now          time.Duration
	started, waiting bool
}

// Advance returns the clock's time. When the target is far ahead the clock jumps to it, and when it
// is far behind the clock waits for it; restarted is true once, as the clock runs on again.
func (f *Follower) Advance(now, target time.Duration) (at time.Duration, restarted bool) {
	elapsed := max(now-f.now, 0)
	f.now += elapsed
	switch off := target - (f.at + elapsed); {
	case !f.started:
		f.at, f.now, f.started = target, now, true
	case off < -discontinuity, f.waiting && target < f.at:
		f.waiting = true
	case off > discontinuity, f.waiting:
		f.at, f.waiting, restarted = target, false, true
	default:
		limit := time.Duration(f.MaxSlew * float64(elapsed))
		step := time.Duration(float64(off) * min(float64(elapsed)/float64(settleTime), 1))
		f.at += elapsed + min(max(step, -limit), limit)
	}
	return f.at, restarted
}
