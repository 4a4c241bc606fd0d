package pace

import "time"

const (
	// leastTolerance is the queue that is put up with on a path with no jitter. On a narrow link one
	// snapshot takes most of that time to send.
	leastTolerance = 50 * time.Millisecond
	// jitterMemory is how many samples the jitter is a mean of.
	jitterMemory = 256
)

// delay tells how much of a round trip is a queue.
type delay struct {
	floor, last, beforeLast time.Duration
	// jitter is the mean fall of the higher of the last two samples. Rises would count a growing queue as
	// jitter, and single samples the odd small packet, which crosses a narrow link sooner.
	jitter  time.Duration
	samples int
}

func newDelay(rtt time.Duration) delay {
	return delay{floor: rtt, last: rtt, beforeLast: rtt, jitter: time.Millisecond, samples: 8}
}

// add takes a sample. On a link that this end is filling, or while the floor is being found, falls say
// nothing of jitter.
func (d *delay) add(rtt time.Duration, filling bool) {
	if !filling && d.last > d.floor {
		d.samples = min(d.samples+1, jitterMemory)
		fall := min(max(d.higher()-max(d.last, rtt), 0), leastTolerance) // the end of a stall is not jitter either
		d.jitter += (fall - d.jitter) / time.Duration(d.samples)
	}
	d.floor, d.last, d.beforeLast = min(d.floor, rtt), rtt, d.last
}

func (d *delay) higher() time.Duration    { return max(d.last, d.beforeLast) }
func (d *delay) excess() time.Duration    { return d.last - d.floor }
func (d *delay) tolerance() time.Duration { return leastTolerance + 10*d.jitter }

// The round trip is flat, high, or between the two. One high sample is what a stall leaves; a queue leaves more.
func (d *delay) flat() bool { return d.higher()-d.floor < d.tolerance()*3/4 }
func (d *delay) high() bool { return min(d.last, d.beforeLast)-d.floor > d.tolerance() }
