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
	radius  float64
	filed   []point // bucket after bucket, so that a search reads memory in order
	starts  []int32 // by bucket: its first place in filed; then the end of the last
	buckets []int32 // by point
}

type point struct {
	at    geom.Vec3
	index int32
}

// Fill files points for searches of the given radius.
func (g *Grid) Fill(points []geom.Vec3, radius float64) {
	size := 1<<bits.Len(uint(len(points)/4)) + 1
	g.radius, g.starts, g.buckets = radius, slices.Grow(g.starts[:0], size)[:size], g.buckets[:0]
	clear(g.starts)
	for _, p := range points {
		bucket := g.bucket(g.cell(p))
		g.buckets = append(g.buckets, int32(bucket))
		g.starts[bucket]++
	}
	// Each bucket's count becomes its end, and filing backwards from there leaves its start.
	for i := 1; i < size; i++ {
		g.starts[i] += g.starts[i-1]
	}
	g.filed = slices.Grow(g.filed[:0], len(points))[:len(points)]
	for i, bucket := range g.buckets {
		g.starts[bucket]--
		g.filed[g.starts[bucket]] = point{points[i], int32(i)}
	}
}

// Near appends the indices of the points within the radius of centre, in no particular order.
func (g *Grid) Near(found []int32, centre geom.Vec3) []int32 {
	if len(g.filed) == 0 {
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
		for _, p := range g.filed[g.starts[visited[n]]:g.starts[visited[n]+1]] {
			if apart := p.at.Sub(centre); apart.Dot(apart) <= g.radius*g.radius {
				found = append(found, p.index)
			}
		}
	}
	return found
}

func (g *Grid) cell(p geom.Vec3) (x, y int64) {
	return int64(math.Floor(p.X / g.radius)), int64(math.Floor(p.Y / g.radius))
}

func (g *Grid) bucket(x, y int64) int {
	return int((uint64(x)*0x9E3779B97F4A7C15+uint64(y)*0xC2B2AE3D27D4EB4F)>>33) & (len(g.starts) - 2)
}
