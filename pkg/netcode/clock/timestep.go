// Package clock holds the timekeeping blocks that package netcode is built from. Each works alone.
//
// A [Timestep] turns time into whole ticks. An [RTT] and an [Offset] are fed samples and estimate
// the round trip and the other side's clock. A [Follower] runs smoothly after that estimate, and an
// [Arrivals] says how far behind it to draw.
//
// Time is passed in, as a duration since any fixed moment. Nothing is safe for concurrent use.
package clock

import "time"

// Timestep says which fixed steps are due. Step n is due at n × Period.
type Timestep struct {
	Period     time.Duration
	MaxCatchUp int // the most steps that one call asks for; zero means 5

	next    int64
	started bool
}

// Due returns the steps to run now: count of them, numbered from first. After a stall it skips
// those it cannot catch up on, so that step numbers keep telling the time.
func (t *Timestep) Due(now time.Duration) (first int64, count, skipped int) {
	last := int64(now / t.Period)
	if !t.started {
		t.started, t.next = true, max(last, 1)
	}
	limit := int64(t.MaxCatchUp)
	if limit <= 0 {
		limit = 5
	}
	if last < t.next {
		return t.next, 0, 0
	}
	first = max(t.next, last-limit+1)
	skipped, t.next = int(first-t.next), last+1
	return first, int(last - first + 1), skipped
}

// Next returns when the next step is due.
func (t *Timestep) Next() time.Duration { return time.Duration(t.next) * t.Period }
