package smooth

import "math"

// Kalman estimates one wandering value from noisy samples. Unlike a moving average it trusts its
// first samples most, so it is right soon and steady later. With no Noise it follows each sample.
type Kalman struct {
	Wander float64 // how far the true value moves between samples, as a standard deviation
	Noise  float64 // how far a sample lies from the true value, likewise

	estimate, variance float64
	started            bool
}

// Observe takes a sample and returns the new estimate. It skips NaN and infinities.
func (k *Kalman) Observe(sample float64) float64 {
	switch noise := k.Noise * k.Noise; {
	case math.IsNaN(sample) || math.IsInf(sample, 0):
	case !k.started || noise == 0:
		k.estimate, k.variance, k.started = sample, noise, true
	default:
		k.variance += k.Wander * k.Wander
		gain := k.variance / (k.variance + noise)
		k.estimate += gain * (sample - k.estimate)
		k.variance *= 1 - gain
	}
	return k.estimate
}
