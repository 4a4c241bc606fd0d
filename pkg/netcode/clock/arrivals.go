package clock

import "time"

const (
	arrivalWindow = 512
	fewArrivals   = 32
)

// Arrivals measures what render delay a stream of snapshots needs. The zero value has seen none.
type Arrivals struct {
	needs [arrivalWindow]time.Duration
	count int
}

// Observe notes that a new snapshot arrived when the newest one before it was this old, measured
// against the stream's mean arrival. A shorter delay than that would have run dry.
func (a *Arrivals) Observe(age time.Duration) {
	a.needs[a.count%arrivalWindow] = age
	a.count++
}

// Delay returns the least delay up to most at which the recent stream would have run dry for no
// more than allowed per snapshot. It fails until it has seen enough of the stream.
func (a *Arrivals) Delay(allowed, most time.Duration) (time.Duration, bool) {
	needs := a.needs[:min(a.count, arrivalWindow)]
	low, high := time.Duration(0), most
	for high-low > time.Millisecond/2 {
		delay := (low + high) / 2
		var dry time.Duration
		for _, need := range needs {
			// No delay covers an outage, so only the part that one could cover counts.
			dry += max(min(need, most)-delay, 0)
		}
		if dry > allowed*time.Duration(len(needs)) {
			low = delay
		} else {
			high = delay
		}
	}
	return high, len(needs) >= fewArrivals
}
