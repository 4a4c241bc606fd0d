package clock

import (
	"slices"
	"time"
)

const (
	offsetWindow = 64
	// A sample this far from the estimate is a late packet, unless stepSamples of them agree and
	// keep coming for stepTime: then the path or the other clock has changed.
	outlier     = 250 * time.Millisecond
	stepSamples = 3
	stepTime    = 200 * time.Millisecond

	driftEvery  = 5 * time.Second
	driftWindow = 24
	maxDrift    = 0.005
)

type sample struct{ at, offset time.Duration }

// Offset estimates another clock from samples of (its time - ours). The zero value has none.
type Offset struct {
	samples      [offsetWindow]sample
	count        int
	centre       sample
	above, noise time.Duration

	strays     int
	firstStray sample

	mark   sample
	slopes [driftWindow]float64
	marks  int
	drift  float64
}

// Observe adds a sample taken at the given time.
func (o *Offset) Observe(now, offset time.Duration) {
	if o.count > 0 && (offset-o.At(now)).Abs() > outlier {
		if o.strays == 0 || (offset-o.firstStray.offset).Abs() > outlier/2 {
			o.strays, o.firstStray = 0, sample{now, offset}
		}
		if o.strays++; o.strays < stepSamples || now-o.firstStray.at < stepTime {
			return
		}
		o.count = 0
	}
	o.strays = 0
	o.samples[o.count%offsetWindow] = sample{now, offset}
	o.count++
	o.summarise(now)
	o.trackDrift()
}

// summarise takes a trimmed mean, which a few late packets do not move.
func (o *Offset) summarise(now time.Duration) {
	var buffer [offsetWindow]time.Duration
	offsets := buffer[:min(o.count, offsetWindow)]
	base := o.samples[0].offset
	var age time.Duration
	for i := range offsets {
		offsets[i] = o.samples[i].offset - base
		age += now - o.samples[i].at
	}
	slices.Sort(offsets)
	kept := offsets[len(offsets)/8 : len(offsets)-len(offsets)/8]
	var mean, noise time.Duration
	for _, offset := range kept {
		mean += offset
	}
	mean /= time.Duration(len(kept))
	for _, offset := range offsets {
		noise += (offset - mean).Abs()
	}
	n := time.Duration(len(offsets))
	o.centre = sample{now - age/n, base + mean}
	o.above, o.noise = offsets[len(offsets)-1]-mean, noise/n
}

// trackDrift takes the median slope, which a step in latency does not move.
func (o *Offset) trackDrift() {
	if o.count <= offsetWindow {
		o.mark = o.centre
		return
	}
	if o.centre.at-o.mark.at < driftEvery {
		return
	}
	o.slopes[o.marks%driftWindow] = float64(o.centre.offset-o.mark.offset) / float64(o.centre.at-o.mark.at)
	o.mark, o.marks = o.centre, o.marks+1
	if o.marks >= 5 {
		sorted := o.slopes
		slopes := sorted[:min(o.marks, driftWindow)]
		slices.Sort(slopes)
		o.drift = min(max(slopes[len(slopes)/2], -maxDrift), maxDrift)
	}
}

// Samples returns how many samples the estimate rests on.
func (o *Offset) Samples() int { return min(o.count, offsetWindow) }

// At returns the other clock's time minus ours, at the given time.
func (o *Offset) At(now time.Duration) time.Duration {
	return o.centre.offset + time.Duration(o.drift*float64(now-o.centre.at))
}

// Drift returns how much faster the other clock runs: 0.001 is a millisecond a second.
func (o *Offset) Drift() float64 { return o.drift }

// Spread returns how far the greatest recent sample lay above the estimate, and how far they lay
// from it on average.
func (o *Offset) Spread() (above, mean time.Duration) { return o.above, o.noise }
