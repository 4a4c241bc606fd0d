package lagcomp_test

import (
	"fmt"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// A target runs along x at a metre a tick. A shot at where it was drawn hits only in the past.
func Example() {
	history := lagcomp.NewHistory[geom.Vec3](16)
	for tick := wire.Tick(1); tick <= 6; tick++ {
		*history.Record(tick) = geom.Vec3{X: float64(tick)}
	}

	ray := lagcomp.Ray{Origin: geom.Vec3{X: 2.5, Y: -10}, Dir: geom.Vec3{Y: 1}, Range: 50}
	for _, at := range []wire.Instant{6 * wire.OneTick, 5 * wire.OneTick / 2} {
		span, _ := history.Clamped(at)
		head := lagcomp.Sphere("head", span.Before.Lerp(*span.After, span.Weight), 0.1)
		_, hit := head.Intersect(ray)
		fmt.Printf("at x=%.1f: %v\n", head.A.X, hit)
	}
	// Output:
	// at x=6.0: false
	// at x=2.5: true
}
