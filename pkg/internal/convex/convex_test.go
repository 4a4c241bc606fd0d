package convex_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
	at "github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/internal/convex"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

// A gap is the least there is if its two points are that far apart, and its normal separates the shapes by as much.
func TestGapsAreExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 20000 {
		point := func() geom.Vec3 {
			if round%2 == 0 { // a small lattice is full of parallel and degenerate cases
				return at.V(float64(r.IntN(4)), float64(r.IntN(4)), float64(r.IntN(4)))
			}
			return at.Point(r, 2)
		}
		a, b, p, q, s := point(), point(), point(), point(), point()
		box := lagcomp.Box("", p, q)
		for shape, reach := range map[convex.Shape]func(n geom.Vec3) float64{
			convex.NewTriangle(p, q, s):             func(n geom.Vec3) float64 { return max(p.Dot(n), q.Dot(n), s.Dot(n)) },
			convex.Capsule{A: p, B: q, Radius: 0.3}: func(n geom.Vec3) float64 { return max(p.Dot(n), q.Dot(n)) + 0.3 },
			convex.Box{Low: box.A, High: box.B}: func(n geom.Vec3) float64 {
				return max(p.X*n.X, q.X*n.X) + max(p.Y*n.Y, q.Y*n.Y) + max(p.Z*n.Z, q.Z*n.Z)
			},
		} {
			gap := shape.Gap(a, b)
			n := gap.Normal
			if !(math.Abs(n.Len()-1) < 1e-9) {
				t.Fatalf("%+v from %v to %v: %+v", shape, a, b, gap)
			}
			apart := min(a.Dot(n), b.Dot(n)) - reach(n)
			offSegment := lagcomp.Capsule("", a, b, 1e-9).Distance(gap.Point.Add(n.Scale(gap.Distance)))
			offShape := shape.Gap(gap.Point, gap.Point).Distance
			if gap.Distance > 1e-6 && math.Abs(apart-gap.Distance)+offSegment+offShape > 1e-6 || gap.Distance <= 1e-6 && apart > 1e-6 {
				t.Fatalf("%+v from %v to %v: %+v, though they are %v apart that way", shape, a, b, gap, apart)
			}
		}
	}
}
