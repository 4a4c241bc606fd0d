package smooth_test

import (
	"fmt"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode/smooth"
)

// A camera glides to its new place in a fixed time.
func ExampleOutCubic() {
	from, to := geom.Vec3{X: 0}, geom.Vec3{X: 8}
	for _, seconds := range []float64{0, 0.1, 0.2, 0.3} {
		fmt.Println(from.Lerp(to, smooth.OutCubic(seconds/0.2)).X)
	}
	// Output:
	// 0
	// 7
	// 8
	// 8
}

func ExampleDecay() {
	var decay smooth.Decay
	predicted, corrected := geom.Vec3{X: 10}, geom.Vec3{X: 12}
	decay.Jump(predicted, corrected)
	for _, elapsed := range []time.Duration{0, 50 * time.Millisecond, 2 * time.Second} {
		fmt.Printf("%.1f\n", corrected.Add(decay.Advance(elapsed)).X)
	}
	// Output:
	// 10.0
	// 11.0
	// 12.0
}

func ExampleKalman() {
	ping := smooth.Kalman{Wander: 1, Noise: 20}
	for _, ms := range []float64{120, 80, 100, 140} {
		fmt.Printf("%.0f\n", ping.Observe(ms))
	}
	// Output:
	// 120
	// 100
	// 100
	// 110
}
