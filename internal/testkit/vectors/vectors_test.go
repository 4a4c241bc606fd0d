package vectors

import (
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode/determinism"
)

func TestDeterminismVectors(t *testing.T) {
	const one = determinism.One
	var s Sheet
	r := determinism.Seed(1, 2, 3)
	s.Note("Seed(1, 2, 3): %016x", r)
	s.Note("then Uint64, IntN(1000), Fixed: %016x %d %d", r.Uint64(), r.IntN(1000), r.Fixed())
	s.Note("-7/3, its square, root of 2: %d %d %d", (-7 * one).Div(3*one), (-7 * one / 3).Mul(-7*one/3), (2 * one).Sqrt())
	s.Note("FromFloat(0.1), FromFloat(1e99): %d %d", determinism.FromFloat(0.1), determinism.FromFloat(1e99))
	s.Note("Noise(5, -1.25, 2.5): %d", determinism.Noise(5, -5*one/4, 5*one/2))
	s.Note("Digest of -1, 0.5, héllo: %016x", determinism.Digest(0).Add(-1).AddFloat(0.5).AddText("héllo"))
	var set determinism.SetDigest
	set.Add(1)
	set.Add(2)
	s.Note("SetDigest of 1, 2: %016x", set)

	for range 5000 {
		a, b := determinism.Fixed(r.Uint64())>>r.IntN(64), determinism.Fixed(r.Uint64())>>r.IntN(64)|1
		s.Digest = s.Digest.Add(int64(a.Mul(b)), int64(a.Div(b)), int64(a.Sqrt()), int64(a.Floor()),
			int64(determinism.FromFloat(a.Float()*1.1)), int64(determinism.Noise(9, a, b)))
	}
	s.Sum("5000 of each operation")
	s.Check(t, "determinism")
}

func TestGeometryVectors(t *testing.T) {
	var s Sheet
	r := determinism.Seed(4)
	for range 2000 {
		a, b, k := Point(&r, 100), Point(&r, 100), Within(&r, 1)
		// A product made by the caller must not be fused into Add or Sub either.
		s.Add(a.Lerp(b, k), a.Unit(), a.Add(geom.Vec3{X: b.X * k}), a.Sub(geom.Vec3{Y: b.Y * k}), geom.Direction(a.X, k))
		s.Digest = s.Digest.AddFloat(a.Dot(b), a.Dist(b))
	}
	s.Sum("vectors and directions")

	for _, kind := range []string{"sphere", "capsule", "box"} {
		var hits int
		for range 2000 {
			a, b := Point(&r, 1), Point(&r, 1)
			shape := map[string]lagcomp.Shape{
				"sphere": lagcomp.Sphere("", a, 0.7), "capsule": lagcomp.Capsule("", a, b, 0.4),
				"box": lagcomp.Box("", a.Sub(geom.Vec3{X: 1, Y: 1, Z: 1}), a),
			}[kind]
			from := Point(&r, 10)
			ray := lagcomp.Between(from, Point(&r, 1))
			if distance, hit := shape.Intersect(ray); hit {
				s.Digest, hits = s.Digest.AddFloat(distance), hits+1
			}
			s.Digest = s.Digest.AddFloat(shape.Distance(from))
		}
		s.Sum("%d of 2000 rays hit a %s", hits, kind)
	}
	s.Check(t, "geometry")
}
