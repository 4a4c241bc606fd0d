package geom_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
)

func vec(x, y, z float64) geom.Vec3 { return geom.Vec3{X: x, Y: y, Z: z} }

func TestVectorArithmetic(t *testing.T) {
	a, b := vec(1, 2, 3), vec(3, -1, 9)
	for name, c := range map[string][2]geom.Vec3{
		"sum":          {a.Add(b), vec(4, 1, 12)},
		"difference":   {a.Sub(b), vec(-2, 3, -6)},
		"multiple":     {a.Scale(-2), vec(-2, -4, -6)},
		"part way":     {a.Lerp(b, 0.25), vec(1.5, 1.25, 4.5)},
		"past the end": {a.Lerp(b, 2), vec(5, -4, 15)},
		"unit":         {vec(0, -4, 0).Unit(), vec(0, -1, 0)},
		"unit of zero": {geom.Vec3{}.Unit(), {}},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
	if dot, dist, length := a.Dot(b), a.Dist(b), vec(1, 4, 8).Len(); dot != 28 || dist != 7 || length != 9 {
		t.Errorf("dot %v, distance %v and length %v; want 28, 7 and 9", dot, dist, length)
	}
}

func TestAQuaternionIsMadeAUnitAndZeroBecomesTheIdentity(t *testing.T) {
	if got := (geom.Quat{X: 1, Y: -2, Z: 2, W: 4}).Unit(); got != (geom.Quat{X: 0.2, Y: -0.4, Z: 0.4, W: 0.8}) {
		t.Errorf("got %v", got)
	}
	if got := (geom.Quat{}).Unit(); got != (geom.Quat{W: 1}) {
		t.Errorf("zero became %v", got)
	}
}

// Here a product's last bits survive only if it is fused with the sum that follows.
func TestProductsAreRoundedBeforeTheyAreAdded(t *testing.T) {
	k := 1 + math.Ldexp(1, -30)
	square := float64(k * k)
	if math.FMA(k, k, -square) == 0 {
		t.Fatal("the product is exact, so this shows nothing")
	}
	for name, got := range map[string]float64{
		"Dot":   vec(k, -square, 0).Dot(vec(k, 1, 0)),
		"Scale": vec(k, 0, 0).Scale(k).Sub(vec(square, 0, 0)).X,
	} {
		if got != 0 {
			t.Errorf("%s left %g", name, got)
		}
	}
}

func TestSinCosAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 20_000 {
		angle := (random.Float64()*2 - 1) * math.Pow(10, float64(i%5))
		if i < 64 {
			angle = float64(i-32) * math.Pi / 4 // where the quadrant changes
		}
		sin, cos := geom.SinCos(angle)
		if math.Abs(sin-math.Sin(angle)) > 1e-11 || math.Abs(cos-math.Cos(angle)) > 1e-11 {
			t.Fatalf("at %v: got %v and %v, want %v and %v", angle, sin, cos, math.Sin(angle), math.Cos(angle))
		}
	}
}

func TestDirectionFollowsTheAxes(t *testing.T) {
	for _, c := range []struct {
		yaw, pitch float64
		want       geom.Vec3
	}{
		{0, 0, vec(1, 0, 0)},
		{math.Pi / 2, 0, vec(0, 1, 0)},
		{-math.Pi, 0, vec(-1, 0, 0)},
		{2, math.Pi / 2, vec(0, 0, 1)},
		{math.Pi / 4, -math.Pi / 4, vec(0.5, 0.5, -math.Sqrt2/2)},
	} {
		if got := geom.Direction(c.yaw, c.pitch); got.Dist(c.want) > 1e-11 {
			t.Errorf("yaw %v, pitch %v: got %v, want %v", c.yaw, c.pitch, got, c.want)
		}
	}
}
