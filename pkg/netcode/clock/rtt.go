package clock

import "time"

// RTT smooths round-trip samples as TCP does. The zero value has none.
type RTT struct {
	Smoothed time.Duration
	Jitter   time.Duration // mean distance of a sample from Smoothed

	samples time.Duration
}

// Observe adds a sample.
func (r *RTT) Observe(sample time.Duration) {
	// A plain mean at first, so that a slow handshake is soon forgotten.
	r.samples = min(r.samples+1, 16)
	off := max(sample, 0) - r.Smoothed
	r.Smoothed += off / r.samples
	if r.samples > 1 {
		r.Jitter += (off.Abs() - r.Jitter) / r.samples
	}
}
