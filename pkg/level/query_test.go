package level_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
	at "github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
)

var v = at.V

func mesh(parts ...[]level.Triangle) *level.Mesh {
	return at.Must(level.New(slices.Concat(parts...), nil))
}

func scatter(r *rand.Rand, count int) (all []level.Triangle) {
	for i := range count {
		a := at.Point(r, 10)
		all = append(all, level.Triangle{A: a, B: a.Add(at.Point(r, 3)), C: a.Add(at.Point(r, 3)), Material: fmt.Sprint(i)})
	}
	return all
}

func randomCapsule(r *rand.Rand) level.Capsule {
	a := at.Point(r, 10)
	return level.Capsule{A: a, B: a.Add(at.Point(r, float64(r.IntN(2)))), Radius: 0.05 + r.Float64()}
}

func TestTheTreeHidesNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	triangles := scatter(r, 150)
	whole := mesh(triangles)
	var singles []*level.Mesh
	for i := range triangles {
		singles = append(singles, mesh(triangles[i:i+1]))
	}
	met := map[string]int{}
	for range 600 {
		ray, c, move := lagcomp.Between(at.Point(r, 12), at.Point(r, 12)), randomCapsule(r), at.Point(r, 6)
		for name, query := range map[string]func(*level.Mesh) (level.Hit, bool){
			"ray":   func(m *level.Mesh) (level.Hit, bool) { return m.Cast(ray) },
			"sweep": func(m *level.Mesh) (level.Hit, bool) { return m.Sweep(c, move) },
			"overlap": func(m *level.Mesh) (level.Hit, bool) {
				hit, ok := m.Overlap(c)
				return level.Hit{Distance: -hit.Distance}, ok
			},
		} {
			want, count := math.Inf(1), 0
			for _, single := range singles {
				if hit, ok := query(single); ok {
					want, count = min(want, hit.Distance), count+1
				}
			}
			met[name] += min(count, 1)
			if got, ok := query(whole); ok != (count > 0) || ok && math.Abs(got.Distance-want) > 1e-6 {
				t.Fatalf("%s: %+v, %v; the triangles one by one give %v", name, got, ok, want)
			}
			if name == "ray" && (len(crossings(whole, ray)) != count || whole.Clear(ray.Origin, ray.At(ray.Range)) != (count == 0)) {
				t.Fatalf("%+v crosses %d triangles, but CastPast or Clear disagrees", ray, count)
			}
			if near := len(slices.Collect(whole.Near(c))); name == "overlap" && near != count {
				t.Fatalf("%d triangles are near %+v, want %d", near, c, count)
			}
		}
	}
	if min(met["ray"], met["sweep"], met["overlap"]) < 50 {
		t.Errorf("too few queries met anything: %v", met)
	}
}

func crossings(m *level.Mesh, ray lagcomp.Ray) (all []string) {
	for hit, ok := m.Cast(ray); ok && len(all) < 100; hit, ok = m.CastPast(ray, hit) {
		all = append(all, fmt.Sprintf("%.1f %s %v", hit.Distance, hit.Material, hit.Back))
	}
	return all
}

func TestRaysDoNotLeakThroughEdgesOrCorners(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for round := range 300 {
		centre, turn := at.Point(r, float64(round*round)), geom.Turn(at.Point(r, 1), float64(round%3)*r.Float64())
		room := mesh(at.Moved(at.Block("", v(-2, -3, -4), v(2, 3, 4)), turn, centre))
		for tri := range room.Triangles() {
			for _, target := range []geom.Vec3{tri.A, tri.B, tri.A.Lerp(tri.B, r.Float64()), tri.B.Lerp(tri.C, 0.5), tri.C.Lerp(tri.A, r.Float64())} {
				from := centre.Add(at.Point(r, float64(round%2)))
				ray := lagcomp.Between(from, from.Lerp(target, 2))
				if got := crossings(room, ray); len(got) != 1 || room.Clear(from, ray.At(ray.Range)) {
					t.Fatalf("%+v leaves a closed room by %q", ray, got)
				}
			}
		}
	}
}

func TestARayGoesOnThroughSolidsInOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	parts := slices.Concat(at.Block("wood", v(1, -1, -1), v(2, 1, 1)), at.Block("brick", v(2, -2, -2), v(4, 2, 2)),
		at.Quad("sheet", v(6, -1, -1), v(0, 2, 0), v(0, 0, 2)), at.Quad("sheet", v(6, -1, -1), v(0, 0, 2), v(0, 2, 0)))
	want := []string{"1.0 wood false", "2.0 wood true", "2.0 brick false", "4.0 brick true", "6.0 sheet false", "6.0 sheet true"}
	for round := range 200 {
		turn := geom.Turn(at.Point(r, 1), float64(round))
		m, ray := mesh(at.Moved(parts, turn, v(0, 0, 0))), lagcomp.Ray{Dir: turn.Rotate(v(1, 0, 0)), Range: math.Inf(1)}
		if got := crossings(m, ray); !slices.Equal(got, want) {
			t.Fatalf("round %d: %q", round, got)
		}
		in, _ := m.Cast(ray)
		if out, _ := m.CastPast(ray, in); in.Normal.Dot(ray.Dir) > -0.999 || out.Normal.Dot(ray.Dir) > -0.999 || in.Point.Dist(ray.Dir) > 1e-5 {
			t.Fatalf("in at %+v, out at %+v", in, out)
		}
	}
}

func TestASweepStopsAtFirstTouch(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	m := mesh(scatter(r, 200))
	for range 1500 {
		c, move := randomCapsule(r), at.Point(r, 8)
		if _, in := m.Overlap(c); in {
			continue
		}
		hit, ok := m.Sweep(c, move)
		if !ok {
			hit.Distance = move.Len()
		}
		there := func(distance, grown float64) level.Capsule {
			shift := move.Unit().Scale(distance)
			return level.Capsule{A: c.A.Add(shift), B: c.B.Add(shift), Radius: c.Radius + grown}
		}
		for i := range 21 {
			if in, bad := m.Overlap(there(hit.Distance*float64(i)/20, -1e-6)); bad {
				t.Fatalf("%+v moving %v passes through %+v", c, move, in)
			}
		}
		end := there(hit.Distance, 1e-5)
		if touch, touches := m.Overlap(end); ok && (!touches || touch.Normal.Dot(hit.Normal) < 0.999 || touch.Material != hit.Material ||
			lagcomp.Capsule("", end.A, end.B, end.Radius).Distance(hit.Point) > 0) {
			t.Fatalf("%+v moving %v stops at %+v, and touches %+v", c, move, hit, touch)
		}
	}
}

func TestACapsuleInASurfaceMayLeaveButNotSink(t *testing.T) {
	floor := mesh(at.Quad("tile", v(-5, -4, 0), v(10, 0, 0), v(0, 10, 0)))
	for _, height := range []float64{0.4, -0.1} {
		c := level.Capsule{A: v(1, 0, height), B: v(1, 0, 1.5), Radius: 0.5}
		if in, _ := floor.Overlap(c); math.Abs(in.Distance-(0.5-height)) > 1e-9 || in.Normal != v(0, 0, 1) || in.Material != "tile" || in.Back {
			t.Errorf("at %v: %+v", height, in)
		}
		_, up := floor.Sweep(c, v(0, 0, 1))
		if hit, down := floor.Sweep(c, v(0, 0, -1)); up || !down || hit.Distance != 0 {
			t.Errorf("at %v: stopped going up %v, going down %v after %v", height, up, down, hit.Distance)
		}
	}
}

func TestSenselessQueriesMeetNothing(t *testing.T) {
	m := mesh(at.Block("", v(-1, -1, -1), v(1, 1, 1)))
	for _, bad := range []geom.Vec3{{X: math.NaN()}, {Y: math.Inf(-1)}, {Z: 1e300}} {
		_, a := m.Cast(lagcomp.Ray{Origin: bad, Dir: v(1, 0, 0), Range: 10})
		_, b := m.Cast(lagcomp.Ray{Dir: bad, Range: 10})
		_, c := m.Sweep(level.Capsule{A: bad, Radius: 1}, v(1, 0, 0))
		_, d := m.Overlap(level.Capsule{B: bad, Radius: 1})
		_, e := m.Cast(lagcomp.Ray{Range: 10})
		if a || b || c || d || e {
			t.Errorf("%v: %v %v %v %v %v", bad, a, b, c, d, e)
		}
	}
}

func TestLopsidedGeometryFitsTheWalkersStack(t *testing.T) {
	var nested []level.Triangle
	for i := range 3000 {
		size := 1e5 * math.Pow(0.97, float64(i))
		nested = append(nested, level.Triangle{A: v(size, 0, 0), B: v(0, size, 0), C: v(0, 0, size)})
	}
	m := mesh(nested, slices.Repeat(nested[:1], 1000))
	if got := len(slices.Collect(m.Near(level.Capsule{Radius: 1e5}))); got != 4000 {
		t.Errorf("%d triangles of 4000 were found", got)
	}
}

func TestQueriesDoNotAllocate(t *testing.T) {
	m, c := mesh(at.Block("", v(-1, -1, -1), v(1, 1, 1))), level.Capsule{B: v(0, 0, 0.9), Radius: 0.3}
	ray := lagcomp.Between(v(-5, 0, 0), v(5, 0, 0))
	if n := testing.AllocsPerRun(10, func() {
		hit, _ := m.Cast(ray)
		m.CastPast(ray, hit)
		m.Clear(c.A, ray.Origin)
		m.Sweep(c, ray.Dir)
		m.Overlap(c)
		for near := range m.Near(c) {
			hit.Material = near.Material
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
