package clock_test

import (
	"fmt"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode/clock"
)

// A render clock stays 100 ms behind a stream of snapshots, however unevenly they arrive.
func Example() {
	const ms = time.Millisecond
	var stream clock.Offset
	render := clock.Follower{MaxSlew: 0.05}
	for n := range time.Duration(200) {
		stamp := n * 50 * ms
		arrived := stamp + 80*ms + n%2*30*ms
		stream.Observe(arrived, stamp-arrived)
		if at, _ := render.Advance(arrived, arrived+stream.At(arrived)-100*ms); n >= 197 {
			fmt.Printf("took %v, drawing %v ago\n", arrived-stamp, (arrived - at).Round(ms))
		}
	}
	// Output:
	// took 110ms, drawing 195ms ago
	// took 80ms, drawing 195ms ago
	// took 110ms, drawing 195ms ago
}

func ExampleTimestep() {
	steps := clock.Timestep{Period: 50 * time.Millisecond}
	for _, now := range []time.Duration{0, 120 * time.Millisecond, time.Second} {
		first, count, skipped := steps.Due(now)
		fmt.Printf("at %v: %d steps from step %d, %d skipped\n", now, count, first, skipped)
	}
	// Output:
	// at 0s: 0 steps from step 1, 0 skipped
	// at 120ms: 2 steps from step 1, 0 skipped
	// at 1s: 5 steps from step 16, 13 skipped
}
