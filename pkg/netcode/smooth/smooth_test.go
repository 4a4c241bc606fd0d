package smooth_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode/smooth"
)

func TestCurvesRiseFromZeroToOneAndRestWhereLinearJerks(t *testing.T) {
	for name, c := range map[string]struct {
		curve                      func(float64) float64
		leaving, quarter, arriving float64
	}{
		"Linear": {smooth.Linear, 1, 0.25, 1}, "InQuad": {smooth.InQuad, 0, 0.0625, 2}, "InCubic": {smooth.InCubic, 0, 0.015625, 3},
		"OutCubic": {smooth.OutCubic, 3, 0.578125, 0}, "InOutQuad": {smooth.InOutQuad, 0, 0.125, 0}, "Smoothstep": {smooth.Smoothstep, 0, 0.15625, 0},
	} {
		const h = 1.0 / 1024
		if c.curve(-1) != 0 || c.curve(0.25) != c.quarter || c.curve(2) != 1 ||
			math.Abs(c.curve(h)/h-c.leaving) > 0.01 || math.Abs((1-c.curve(1-h))/h-c.arriving) > 0.01 {
			t.Errorf("%s has the wrong shape", name)
		}
		for at := 0.0; at < 1; at += h {
			if rise := c.curve(at+h) - c.curve(at); rise <= 0 || rise > 3*h {
				t.Fatalf("%s rises by %v at %v", name, rise, at)
			}
		}
	}
}

// left returns how much of a jump is still hidden after a tenth of a second.
func left(d smooth.Decay, jump float64, frames time.Duration) (share float64) {
	d.Jump(geom.Vec3{X: jump}, geom.Vec3{})
	for range frames {
		share = d.Advance(100*time.Millisecond/frames).X / jump
	}
	return share
}

func TestDecayIsGentlerOnSmallJumpsAndQuickerOnLargeThanOneHalfLife(t *testing.T) {
	adaptive, fixed := smooth.Decay{}, smooth.Decay{Slow: 100 * time.Millisecond, Fast: 100 * time.Millisecond}
	small, large, either := left(adaptive, 0.05, 6), left(adaptive, 4, 6), left(fixed, 4, 6)
	if small < 0.69 || large > 0.26 || math.Abs(either-0.5) > 1e-6 {
		t.Errorf("left of a small jump: %.2f, of a large one: %.2f, with one half-life: %.2f", small, large, either)
	}
}

func TestDecayIsTheSameAtAnyFrameRate(t *testing.T) {
	if slow, fast := left(smooth.Decay{}, 1, 1), left(smooth.Decay{}, 1, 24); math.Abs(slow-fast) > 0.005 {
		t.Errorf("%v at 10 frames a second and %v at 240", slow, fast)
	}
}

func TestDecayShowsATeleportAtOnceAndForgetsANaN(t *testing.T) {
	var d smooth.Decay
	for _, jump := range []float64{6, math.NaN()} {
		if d.Jump(geom.Vec3{X: jump}, geom.Vec3{}); d.Advance(0) != (geom.Vec3{}) {
			t.Errorf("a jump of %v is hidden", jump)
		}
	}
}

func TestKalmanBeatsTheSamplesAndAMovingAverage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var raw, averaged, filtered float64
	for range 200 {
		k, truth, average := smooth.Kalman{Wander: 0.5, Noise: 10}, 100.0, 0.0
		for n := range 100 {
			truth += random.NormFloat64() * k.Wander
			sample := truth + random.NormFloat64()*k.Noise
			// A twentieth is the gain that the filter itself ends on.
			if average += (sample - average) / 20; n == 0 {
				average = sample
			}
			k.Observe(math.NaN())
			raw, averaged, filtered = raw+math.Abs(sample-truth), averaged+math.Abs(average-truth), filtered+math.Abs(k.Observe(sample)-truth)
		}
	}
	t.Logf("mean error: samples %.2f, moving average %.2f, Kalman %.2f", raw/20000, averaged/20000, filtered/20000)
	if !(filtered < raw/3 && filtered < 0.8*averaged) {
		t.Fail()
	}
}
