package level_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
	at "github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
)

// A benchmark of rays that meet nothing would flatter the tree.
func TestTheMazeIsALevelWorthTiming(t *testing.T) {
	maze, rays := at.Maze()
	hits := 0
	for _, ray := range rays {
		if hit, ok := maze.Cast(ray); ok && hit.Distance > 0.5 {
			hits++
		}
	}
	if maze.Len() < 9000 || maze.Len() > 11_000 || hits < len(rays)*3/4 {
		t.Errorf("%d triangles, which %d of %d rays meet", maze.Len(), hits, len(rays))
	}
}

// tiled lays copies out in rows of ten.
func tiled(one *level.Mesh, copies int) (all []level.Triangle, offsets []geom.Vec3) {
	low, high := one.Bounds()
	pitch := high.Sub(low).Scale(1.1)
	for i := range copies {
		offsets = append(offsets, v(pitch.X*float64(i%10), pitch.Y*float64(i/10), 0))
		all = append(all, at.Moved(slices.Collect(one.Triangles()), geom.Quat{}, offsets[i])...)
	}
	return all, offsets
}

func BenchmarkQueries(b *testing.B) { at.InEachLevel(b, benchmarkQueries) }

func benchmarkQueries(b *testing.B, one *level.Mesh, own []lagcomp.Ray) {
	for _, copies := range []int{1, 100} {
		triangles, offsets := tiled(one, copies)
		m := mesh(triangles)
		// Every ray is cast in every copy, and each in another copy than the one before.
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

func BenchmarkLoad(b *testing.B) { at.InEachLevel(b, benchmarkLoad) }

func benchmarkLoad(b *testing.B, one *level.Mesh, _ []lagcomp.Ray) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for _, copies := range []int{1, 10, 100} {
		triangles, _ := tiled(one, copies)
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
