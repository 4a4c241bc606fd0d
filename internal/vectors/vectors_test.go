package vectors

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode/determinism"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

// sheet is a file of results, one to a line, and a digest of those too many to list.
type sheet struct {
	lines  []string
	digest determinism.Digest
}

func (s *sheet) note(format string, args ...any) {
	s.lines = append(s.lines, fmt.Sprintf(format, args...))
}

func (s *sheet) add(vectors ...geom.Vec3) {
	for _, v := range vectors {
		s.digest = s.digest.AddFloat(v.X, v.Y, v.Z)
	}
}

// sum notes the digest of what was added since the last sum.
func (s *sheet) sum(format string, args ...any) {
	s.note("%s: %016x", fmt.Sprintf(format, args...), s.digest)
	s.digest = 0
}

func (s *sheet) check(t *testing.T, name string) {
	t.Helper()
	path := filepath.Join("testdata", name+".txt")
	if *update {
		must(t, os.WriteFile(path, []byte(strings.Join(s.lines, "\n")+"\n"), 0o644))
	}
	file, err := os.ReadFile(path)
	must(t, err)
	want := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(file), "\r", "")), "\n")
	if len(want) != len(s.lines) {
		t.Fatalf("%s has %d lines, and there are %d results", path, len(want), len(s.lines))
	}
	for i, got := range s.lines {
		if got != want[i] {
			t.Errorf("%s:%d on %s (see doc.go if this is meant):\n got %s\nwant %s", path, i+1, runtime.GOARCH, got, want[i])
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// within draws a number within ±limit that uses all of a float's bits.
func within(r *determinism.Rand, limit float64) float64 {
	return float64(float64(int64(r.Uint64())) * (limit / (1 << 63)))
}

func point(r *determinism.Rand, limit float64) geom.Vec3 {
	return geom.Vec3{X: within(r, limit), Y: within(r, limit), Z: within(r, limit)}
}

func TestDeterminismVectors(t *testing.T) {
	const one = determinism.One
	var s sheet
	r := determinism.Seed(1, 2, 3)
	s.note("Seed(1, 2, 3): %016x", r)
	s.note("then Uint64, IntN(1000), Fixed: %016x %d %d", r.Uint64(), r.IntN(1000), r.Fixed())
	s.note("-7/3, its square, root of 2: %d %d %d", (-7 * one).Div(3*one), (-7 * one / 3).Mul(-7*one/3), (2 * one).Sqrt())
	s.note("FromFloat(0.1), FromFloat(1e99): %d %d", determinism.FromFloat(0.1), determinism.FromFloat(1e99))
	s.note("Noise(5, -1.25, 2.5): %d", determinism.Noise(5, -5*one/4, 5*one/2))
	s.note("Digest of -1, 0.5, héllo: %016x", determinism.Digest(0).Add(-1).AddFloat(0.5).AddText("héllo"))
	var set determinism.SetDigest
	set.Add(1)
	set.Add(2)
	s.note("SetDigest of 1, 2: %016x", set)

	for range 5000 {
		a, b := determinism.Fixed(r.Uint64())>>r.IntN(64), determinism.Fixed(r.Uint64())>>r.IntN(64)|1
		s.digest = s.digest.Add(int64(a.Mul(b)), int64(a.Div(b)), int64(a.Sqrt()), int64(a.Floor()),
			int64(determinism.FromFloat(a.Float()*1.1)), int64(determinism.Noise(9, a, b)))
	}
	s.sum("5000 of each operation")
	s.check(t, "determinism")
}

func TestGeometryVectors(t *testing.T) {
	var s sheet
	r := determinism.Seed(4)
	for range 2000 {
		a, b, k := point(&r, 100), point(&r, 100), within(&r, 1)
		// A product made by the caller must not be fused into Add or Sub either.
		s.add(a.Lerp(b, k), a.Unit(), a.Add(geom.Vec3{X: b.X * k}), a.Sub(geom.Vec3{Y: b.Y * k}), geom.Direction(a.X, k))
		s.digest = s.digest.AddFloat(a.Dot(b), a.Dist(b))
	}
	s.sum("vectors and directions")

	for _, kind := range []string{"sphere", "capsule", "box"} {
		var hits int
		for range 2000 {
			a, b := point(&r, 1), point(&r, 1)
			shape := map[string]lagcomp.Shape{
				"sphere": lagcomp.Sphere("", a, 0.7), "capsule": lagcomp.Capsule("", a, b, 0.4),
				"box": lagcomp.Box("", a.Sub(geom.Vec3{X: 1, Y: 1, Z: 1}), a),
			}[kind]
			from := point(&r, 10)
			ray := lagcomp.Between(from, point(&r, 1))
			if distance, hit := shape.Intersect(&ray); hit {
				s.digest, hits = s.digest.AddFloat(distance), hits+1
			}
			s.digest = s.digest.AddFloat(shape.Distance(from))
		}
		s.sum("%d of 2000 rays hit a %s", hits, kind)
	}
	s.check(t, "geometry")
}
