package level_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
	at "github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
)

func dungeonRays(t testing.TB) (rays []lagcomp.Ray, distances []string) {
	for _, row := range at.Rows(at.Real(t), "dungeon-rays.csv") {
		rays, distances = append(rays, lagcomp.Ray{Origin: at.Vector(row), Dir: at.Vector(row[3:]).Unit(), Range: 1000}), append(distances, row[6])
	}
	return rays, distances
}

func TestRaysAgreeWithBlender(t *testing.T) {
	rays, distances := dungeonRays(t)
	for _, name := range []string{"dungeon.glb", "dungeon.obj"} {
		m, worst := at.Must(level.Load(at.Real(t), name)), 0.0
		for i, ray := range rays {
			if hit, ok := m.Cast(ray); ok != (distances[i] != "") {
				t.Errorf("%s, ray %d: %+v, want %q", name, i, hit, distances[i])
			} else if ok {
				worst = max(worst, math.Abs(hit.Distance-at.Number(distances[i])))
			}
		}
		if t.Logf("%s: %d rays, at worst %.2f mm off", name, len(rays), 1000*worst); worst > 0.01 {
			t.Fail()
		}
	}
}

// dungeons lays copies out in rows of ten.
func dungeons(b *testing.B, copies int) (all []level.Triangle, offsets []geom.Vec3) {
	one := at.Must(level.Load(at.Real(b), "dungeon.glb"))
	low, high := one.Bounds()
	pitch := high.Sub(low).Scale(1.1)
	for i := range copies {
		offsets = append(offsets, v(pitch.X*float64(i%10), pitch.Y*float64(i/10), 0))
		all = append(all, at.Moved(slices.Collect(one.Triangles()), geom.Quat{}, offsets[i])...)
	}
	return all, offsets
}

func BenchmarkQueries(b *testing.B) {
	for _, copies := range []int{1, 100} {
		triangles, offsets := dungeons(b, copies)
		m := mesh(triangles)
		// Every ray is cast in every copy, and each in another copy than the one before.
		own, _ := dungeonRays(b)
		var rays []lagcomp.Ray
		for round := range copies {
			for i, ray := range own {
				ray.Origin = ray.Origin.Add(offsets[(round+37*i)%copies])
				rays = append(rays, ray)
			}
		}
		run := func(name string, query func(*lagcomp.Ray)) {
			b.Run(fmt.Sprintf("%s/copies=%d", name, copies), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					query(&rays[i%len(rays)])
				}
			})
		}
		run("Cast", func(r *lagcomp.Ray) { m.Cast(*r) })
		run("Clear", func(r *lagcomp.Ray) { m.Clear(r.Origin, r.At(30)) })
		run("Sweep", func(r *lagcomp.Ray) {
			m.Sweep(level.Capsule{A: r.Origin, B: r.Origin.Add(v(0, 0, 1.1)), Radius: 0.35}, r.Dir)
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for _, copies := range []int{1, 10, 100} {
		triangles, _ := dungeons(b, copies)
		var g at.GLTF
		var numbers []float32
		for _, t := range triangles {
			for _, p := range [...]geom.Vec3{t.A, t.B, t.C} {
				numbers = append(numbers, float32(p.X), float32(p.Z), float32(-p.Y))
			}
		}
		g.Floats(3, numbers...)
		file := g.GLB(oneNode + `"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}]`)
		b.Run(fmt.Sprint("copies=", copies), func(b *testing.B) {
			var m *level.Mesh
			before := heap()
			for b.Loop() {
				m = at.Must(load("a.glb", file))
			}
			b.ReportMetric((heap()-before)/float64(m.Len()), "B/triangle")
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*m.Len()), "ns/triangle")
			runtime.KeepAlive(m)
		})
	}
}
