package clock_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode/clock"
)

const (
	ms   = time.Millisecond
	tick = 50 * ms
)

func near(t *testing.T, what string, got, want, within time.Duration) {
	t.Helper()
	if (got - want).Abs() > within {
		t.Errorf("%s is %v; want %v ± %v", what, got, want, within)
	}
}

func upTo(random *rand.Rand, most time.Duration) time.Duration {
	return time.Duration(random.Int64N(int64(most)))
}

func TestEveryStepIsRunOrSkippedOnceAndNeverEarly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	steps := clock.Timestep{Period: time.Second / 60, MaxCatchUp: 3}
	steps.Due(0)
	next, stalls := int64(1), 0
	for now := time.Duration(0); now < time.Minute; now += upTo(random, 80*ms) {
		first, count, skipped := steps.Due(now)
		if first != next+int64(skipped) || count > 3 || skipped > 0 && count < 3 {
			t.Fatalf("at %v, with step %d next: %d from %d, %d skipped", now, next, count, first, skipped)
		}
		next, stalls = first+int64(count), stalls+min(skipped, 1)
		if due := steps.Next(); due != time.Duration(next)*steps.Period || due <= now || due > now+steps.Period {
			t.Fatalf("at %v step %d is due at %v", now, next, due)
		}
	}
	if stalls == 0 {
		t.Error("nothing was skipped")
	}
}

func TestStepsStartAtThePresentAndIgnoreTimeGoingBack(t *testing.T) {
	steps := clock.Timestep{Period: tick}
	if first, count, skipped := steps.Due(time.Hour); first != 72_000 || count != 1 || skipped != 0 {
		t.Errorf("%d from %d, %d skipped", count, first, skipped)
	}
	if _, count, _ := steps.Due(time.Minute); count != 0 || steps.Next() != time.Hour+tick {
		t.Errorf("%d steps, and the next at %v", count, steps.Next())
	}
}

func TestTheRoundTripForgetsASlowHandshakeAndMeasuresJitter(t *testing.T) {
	var rtt clock.RTT
	rtt.Observe(time.Second)
	near(t, "the first estimate", rtt.Smoothed, time.Second, 0)
	near(t, "the first jitter", rtt.Jitter, 0, 0)
	for n := range time.Duration(120) {
		if rtt.Observe(90*ms + n%2*20*ms); n == 19 {
			near(t, "the estimate after 20 samples", rtt.Smoothed, 100*ms, 50*ms)
		}
	}
	near(t, "the estimate", rtt.Smoothed, 100*ms, ms)
	near(t, "the jitter", rtt.Jitter, 10*ms, ms)

	rtt = clock.RTT{}
	rtt.Observe(-ms)
	near(t, "the estimate from a negative sample", rtt.Smoothed, 0, 0)
}

// feed gives an offset one sample a tick.
func feed(o *clock.Offset, from, to time.Duration, sample func(now time.Duration) time.Duration) {
	for now := from; now < to; now += tick {
		o.Observe(now, sample(now))
	}
}

func steadily(offset time.Duration) func(time.Duration) time.Duration {
	return func(time.Duration) time.Duration { return offset }
}

func TestTheOffsetFollowsADriftingClockThroughJitter(t *testing.T) {
	const years = 50_000 * time.Hour
	for _, drift := range []float64{0, 0.0001, -0.002} {
		random := rand.New(rand.NewPCG(1, 1))
		truth := func(now time.Duration) time.Duration { return years + time.Duration(drift*float64(now)) }
		var o clock.Offset
		feed(&o, 0, 3*time.Minute, func(now time.Duration) time.Duration { return truth(now) - 15*ms + upTo(random, 30*ms) })
		near(t, "the offset", o.At(3*time.Minute), truth(3*time.Minute), 4*ms)
		above, mean := o.Spread()
		near(t, "the greatest sample's lead", above, 15*ms, 5*ms)
		near(t, "the mean spread", mean, 7500*time.Microsecond, 2*ms)
		if math.Abs(o.Drift()-drift) > 0.0003 {
			t.Errorf("a drift of %v was taken for %v", drift, o.Drift())
		}
	}
}

func TestLatePacketsDoNotMoveTheOffset(t *testing.T) {
	var o clock.Offset
	feed(&o, 0, 5*time.Second, steadily(0))
	feed(&o, 5*time.Second, 5*time.Second+4*tick, steadily(-200*ms))
	near(t, "the offset after four late packets", o.At(6*time.Second), 0, 0)
	// A stalled link lets go of its queue at once.
	for n := range time.Duration(40) {
		o.Observe(9*time.Second, -3*time.Second+n*tick)
	}
	near(t, "the offset after a burst", o.At(9*time.Second), 0, 0)
}

func TestALastingStepMovesTheOffsetAndNotTheDrift(t *testing.T) {
	for step, takes := range map[time.Duration]time.Duration{-time.Hour: 250 * ms, 400 * ms: 250 * ms, -100 * ms: 3 * time.Second} {
		var o clock.Offset
		feed(&o, 0, time.Minute, steadily(0))
		feed(&o, time.Minute, time.Minute+takes, steadily(step))
		near(t, "the offset", o.At(time.Minute+takes), step, 0)
		if feed(&o, time.Minute+takes, 2*time.Minute, steadily(step)); o.Drift() != 0 {
			t.Errorf("a step of %v was taken for a drift of %v", step, o.Drift())
		}
	}
}

func TestAFollowerKeepsToItsSlewAndCatchesUp(t *testing.T) {
	for _, slew := range []float64{0, 0.05} {
		for _, lead := range []time.Duration{200 * ms, -200 * ms} {
			random, follower := rand.New(rand.NewPCG(1, 1)), clock.Follower{MaxSlew: slew}
			now := time.Hour
			at, _ := follower.Advance(now, now)
			for range 1000 {
				frame := upTo(random, 30*ms)
				now += frame
				next, restarted := follower.Advance(now, now+lead-10*ms+upTo(random, 20*ms))
				if restarted || (next-at-frame).Abs() > time.Duration(slew*float64(frame)) {
					t.Fatalf("it moved by %v in %v; restarted: %v", next-at, frame, restarted)
				}
				at = next
			}
			if slew > 0 {
				near(t, "the lead", at-now, lead, 3*ms)
			}
		}
	}
}

func TestAFollowerRestartsOnceAndNeverRunsBackwards(t *testing.T) {
	for _, jump := range []time.Duration{time.Second, -time.Second} {
		follower := clock.Follower{MaxSlew: 0.05}
		at, _ := follower.Advance(0, 0)
		restarts, now := 0, time.Duration(0)
		for range 300 {
			now += 10 * ms
			next, restarted := follower.Advance(now, now+jump)
			if next < at {
				t.Fatalf("it went from %v back to %v", at, next)
			}
			if at = next; restarted {
				restarts++
			}
		}
		if restarts != 1 || at != now+jump {
			t.Errorf("after a jump of %v: %d restarts, and a lead of %v", jump, restarts, at-now)
		}
		if next, _ := follower.Advance(now-50*ms, at-50*ms); next != at {
			t.Errorf("an earlier time moved it by %v", next-at)
		}
	}
}

func TestTheDelayIsTheLeastThatRarelyRunsDry(t *testing.T) {
	const most = 250 * ms
	var a clock.Arrivals
	observe := func(count int, age time.Duration) {
		for range count {
			a.Observe(age)
		}
	}
	expect := func(what string, allowed, want time.Duration) {
		t.Helper()
		got, ok := a.Delay(allowed, most)
		if near(t, what, got, want, ms/2); !ok {
			t.Errorf("%s is not trusted", what)
		}
	}
	observe(10, tick)
	if _, ok := a.Delay(0, most); ok {
		t.Error("10 arrivals were trusted")
	}
	observe(80, tick)
	expect("the delay for an even stream", 0, tick)
	observe(10, 2*tick)
	expect("the delay that is never dry", 0, 2*tick)
	expect("the delay that is dry for 1 ms a snapshot", ms, 90*ms)
	observe(1, time.Minute)
	expect("the delay with an outage to cover", 0, most)
	expect("the delay with an outage allowed for", 2*ms, 95400*time.Microsecond)
	observe(512, tick)
	expect("the delay once all that is long past", 0, tick)
}
