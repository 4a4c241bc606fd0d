package geom_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
)

func TestTurnsAreRightHandedAndCanBeUndone(t *testing.T) {
	x, y, z := geom.Vec3{X: 1}, geom.Vec3{Y: 1}, geom.Vec3{Z: 1}
	if got := geom.Turn(z.Scale(3), math.Pi/2).Rotate(x); got.Dist(y) > 1e-9 || x.Cross(y) != z {
		t.Errorf("a quarter turn takes x to %v, and x × y is %v", got, x.Cross(y))
	}
	r := rand.New(rand.NewPCG(1, 2))
	point := func() geom.Vec3 { return geom.Vec3{X: r.NormFloat64(), Y: r.NormFloat64(), Z: r.NormFloat64()} }
	for range 1000 {
		axis, v := point(), point()
		q := geom.Turn(axis, r.NormFloat64()*3)
		if q.Inverse().Rotate(q.Rotate(v)).Dist(v) > 1e-9 || q.Rotate(axis).Dist(axis) > 1e-9 || (geom.Quat{}).Rotate(v) != v {
			t.Fatalf("%v about %v, applied to %v", q, axis, v)
		}
	}
}
