// Package interest finds the points near a place, for deciding what a player is sent.
package interest

import (
	"math"
	"math/bits"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
)

// Grid sorts points into square cells on the ground plane. Call Fill, then Near as often as needed.
// The zero value is ready to use, and it allocates only to grow. It is not safe for concurrent use.
type Grid struct {
	points []geom.Vec3
	radius float64
	first  []int32 // by bucket: the last point filed there, plus 1
	next   []int32 // by point: the one filed there before it, plus 1
}

// Fill files points for searches of the given radius. The grid keeps the slice.
func (g *Grid) Fill(points []geom.Vec3, radius float64) {
	g.points, g.radius = points, radius
	buckets := 2 << bits.Len(uint(len(points)))
	g.first = slices.Grow(g.first[:0], buckets)[:buckets]
	clear(g.first)
	g.next = g.next[:0]
	for i, p := range points {
		bucket := g.bucket(g.cell(p))
		g.next = append(g.next, g.first[bucket])
		g.first[bucket] = int32(i + 1)
	}
}

// Near appends the indices of the points within the radius of centre, in no particular order.
func (g *Grid) Near(found []int32, centre geom.Vec3) []int32 {
	if len(g.points) == 0 {
		return found
	}
	var visited [9]int
	x, y := g.cell(centre)
	for n := range visited {
		// Two cells can share a bucket.
		visited[n] = g.bucket(x+int64(n%3-1), y+int64(n/3-1))
		if slices.Contains(visited[:n], visited[n]) {
			continue
		}
		for at := g.first[visited[n]]; at != 0; at = g.next[at-1] {
			if apart := g.points[at-1].Sub(centre); apart.Dot(apart) <= g.radius*g.radius {
				found = append(found, at-1)
			}
		}
	}
	return found
}

func (g *Grid) cell(p geom.Vec3) (x, y int64) {
	return int64(math.Floor(p.X / g.radius)), int64(math.Floor(p.Y / g.radius))
}

func (g *Grid) bucket(x, y int64) int {
	return int((uint64(x)*0x9E3779B97F4A7C15+uint64(y)*0xC2B2AE3D27D4EB4F)>>33) & (len(g.first) - 1)
}
