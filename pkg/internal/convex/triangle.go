package convex

import (
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
)

// Triangle has two sides and no thickness.
type Triangle struct {
	corners [3]geom.Vec3
	Front   geom.Vec3 // the unit normal from which the corners run anticlockwise; zero if it has no area
}

// NewTriangle returns the triangle with these corners.
func NewTriangle(a, b, c geom.Vec3) Triangle {
	return Triangle{[3]geom.Vec3{a, b, c}, b.Sub(a).Cross(c.Sub(a)).Unit()}
}

// Gap implements [Shape].
func (t Triangle) Gap(a, b geom.Vec3) Gap {
	normal := t.Front
	low, high := a.Sub(t.corners[0]).Dot(normal), b.Sub(t.corners[0]).Dot(normal)
	if low+high < 0 {
		normal, low, high = geom.Vec3{}.Sub(normal), -low, -high
	}
	if low > high {
		a, b, low, high = b, a, high, low
	}
	foot := a.Sub(normal.Scale(low))
	if low < 0 {
		foot = a.Lerp(b, low/(low-high))
	}
	if t.covers(foot) {
		return Gap{low, foot, normal}
	}

	var from, on geom.Vec3
	least := math.Inf(1)
	for i := range t.corners {
		p, q := nearest(a, b, t.corners[i], t.corners[(i+1)%3])
		if away := p.Sub(q); away.Dot(away) < least {
			from, on, least = p, q, away.Dot(away)
		}
	}
	gap := between(from, on)
	if gap.Distance < crossing {
		if gap.Normal = normal; normal == (geom.Vec3{}) {
			gap.Normal = across(b.Sub(a), t.corners[1].Sub(t.corners[0]))
		}
	}
	return gap
}

// covers reports whether a point in the triangle's plane is strictly within its edges.
func (t *Triangle) covers(p geom.Vec3) bool {
	for i, corner := range &t.corners {
		if t.corners[(i+1)%3].Sub(corner).Cross(p.Sub(corner)).Dot(t.Front) <= 0 {
			return false
		}
	}
	return true
}
