package assettest

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
)

// DungeonRays returns the rays of the real level, and Blender's distance for each, or "" for a miss.
func DungeonRays(t testing.TB) (rays []lagcomp.Ray, distances []string) {
	for _, row := range Rows(Real(t), "dungeon-rays.csv") {
		rays, distances = append(rays, lagcomp.Ray{Origin: Vector(row), Dir: Vector(row[3:]).Unit(), Range: 1000}), append(distances, row[6])
	}
	return rays, distances
}

// Maze returns a seeded level of about the dungeon's size, with rays from all over it at the height of an eye.
func Maze() (*level.Mesh, []lagcomp.Ray) {
	const cells, side, height = 23, 4, 3.5
	r, up := rand.New(rand.NewPCG(1, 1)), V(0, 0, 1)
	var all []level.Triangle
	for n := range cells * cells {
		corner := V(float64(n%cells*side), float64(n/cells*side), 0)
		all = append(all, Quad("floor", corner, V(side, 0, 0), V(0, side, 0))...)
		all = append(all, Quad("ceiling", corner.Add(up.Scale(height)), V(0, side, 0), V(side, 0, 0))...)
		for _, wall := range [...]geom.Vec3{V(side, 0.3, height), V(0.3, side, height)} {
			if r.IntN(3) == 0 {
				all = append(all, Block("wall", corner, corner.Add(wall))...)
			}
		}
		if r.IntN(5) < 3 {
			rubble := Block("rubble", V(-0.6, -0.6, -0.5), V(0.6, 0.6, r.Float64()))
			all = append(all, Moved(rubble, geom.Turn(up.Add(Point(r, 0.4)).Unit(), r.Float64()*math.Pi), corner.Add(V(2, 2, 0)))...)
		}
	}
	rays := make([]lagcomp.Ray, 2000)
	for n := range rays {
		origin := V(r.Float64()*cells*side, r.Float64()*cells*side, 1.6)
		rays[n] = lagcomp.Ray{Origin: origin, Dir: geom.Direction(r.Float64()*2*math.Pi, r.NormFloat64()*0.2), Range: 1000}
	}
	return Must(level.New(all, nil)), rays
}

// InEachLevel runs a benchmark in the maze, and in the real dungeon if that is there.
func InEachLevel(b *testing.B, run func(*testing.B, *level.Mesh, []lagcomp.Ray)) {
	b.Run("maze", func(b *testing.B) {
		maze, rays := Maze()
		run(b, maze, rays)
	})
	b.Run("dungeon", func(b *testing.B) {
		rays, _ := DungeonRays(b)
		run(b, Must(level.Load(Real(b), "dungeon.glb")), rays)
	})
}
