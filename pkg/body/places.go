package body

import (
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
)

const (
	// trials is how many spots are tried as the middle of a fight.
	trials = 24
	// fightRange is how far from the middle a place may be, in paces.
	fightRange = 12
	// maxSpots bounds the search in a level of many floors.
	maxSpots = 1024
)

// Places finds up to count places to stand in a level that has no markers. They are spread over the most open
// ground that it finds, and within twelve paces of the first, from which a body can walk to each. A pace is
// three times Radius. The same mesh gives the same places, and one with no ground gives none.
// It takes a fraction of a second, so call it once for a level.
func (c *Controller) Places(mesh *level.Mesh, count int) []geom.Vec3 {
	var scene Scene
	scene.AddShapes(0, mesh.Shape(geom.Vec3{}, geom.Quat{}))
	s := scout{tracer{c, &scene, false}, mesh}
	var best area
	// A mesh may have been exported inside out.
	for _, side := range [...]float64{1, -1} {
		for _, middle := range s.candidates(side) {
			if found := s.explore(middle); found.score() > best.score() {
				best = found
			}
		}
		if best.score() > 0 {
			break
		}
	}
	if len(best.inSight) >= count {
		return spread(best.inSight, count)
	}
	return spread(best.reached, count)
}

// scout walks about a level.
type scout struct {
	tracer
	mesh *level.Mesh
}

// area is the ground around a spot.
type area struct {
	reached, inSight []geom.Vec3
	doubtful         int // of those in sight
}

func (a *area) score() int {
	if 4*a.doubtful > len(a.inSight) {
		return len(a.inSight)
	}
	return 16 * len(a.inSight)
}

// candidates returns spots with room to stand, spread evenly over the gentle faces whose front is up, or down.
func (s *scout) candidates(side float64) (spots []footing) {
	const looks = 16 * trials
	size := func(t *level.Triangle) float64 {
		if normal := t.B.Sub(t.A).Cross(t.C.Sub(t.A)).Scale(side); s.gentle(normal.Unit()) {
			return normal.Z
		}
		return 0
	}
	var total, passed float64
	for t := range s.mesh.Triangles() {
		total += size(&t)
	}
	look := 0
	for t := range s.mesh.Triangles() {
		for passed += size(&t); look < looks && passed > total*(float64(look)+0.5)/looks; look++ {
			// A large triangle is looked at in several places.
			along, across := float64(look%5+1)/6, float64(look%7+1)/8
			p := t.A.Lerp(t.B.Lerp(t.C, along), across).Add(up(s.config.StepHeight))
			if _, in := s.world.Overlap(s.capsule(p, false)); !in {
				if spot := s.settle(p, 2*s.config.StepHeight, 0); spot.grounded {
					spots = append(spots, spot)
				}
			}
		}
	}
	if len(spots) <= trials {
		return spots
	}
	for i := range trials {
		spots[i] = spots[i*len(spots)/trials]
	}
	return spots[:trials]
}

// explore walks a grid outwards from a spot, never leaving the ground.
func (s *scout) explore(middle footing) (a area) {
	pace, eye := float64(3*s.config.Radius), up(0.9*s.config.Height)
	type spot struct {
		footing
		x, y int
	}
	heights := map[[2]int][]float64{{}: {middle.feet.Z}}
	queue := []spot{{footing: middle}}
	for i := 0; i < len(queue) && i < maxSpots; i++ {
		from := queue[i]
		s.count(&a, from.footing, s.mesh.Clear(middle.feet.Add(eye), from.feet.Add(eye)))
		for _, way := range [...][2]int{{1, 0}, {0, 1}, {-1, 0}, {0, -1}} {
			x, y := from.x+way[0], from.y+way[1]
			cell := [2]int{x, y}
			sameFloor := func(z float64) bool { return max(z-from.feet.Z, from.feet.Z-z) < s.config.Height }
			if x*x+y*y > fightRange*fightRange || slices.ContainsFunc(heights[cell], sameFloor) {
				continue
			}
			move := geom.Vec3{X: float64(way[0]), Y: float64(way[1])}.Scale(pace)
			m := motion{s.tracer, from.footing, move, 1}
			if m.walk(); m.grounded && flat(m.feet.Sub(from.feet)).Dist(move) < tolerance {
				heights[cell], queue = append(heights[cell], m.feet.Z), append(queue, spot{m.footing, x, y})
			}
		}
	}
	return a
}

func (s *scout) count(a *area, spot footing, inSight bool) {
	var place State
	place.place(spot.feet)
	if a.reached = append(a.reached, place.Pos); !inSight {
		return
	}
	if a.inSight = append(a.inSight, place.Pos); s.doubtful(spot) {
		a.doubtful++
	}
}

// doubtful reports whether a spot looks like the inside of a solid, or the top of a roof over other ground.
func (s *scout) doubtful(spot footing) bool {
	ray := lagcomp.Ray{Origin: spot.feet.Add(up(s.radius)), Dir: up(1), Range: 1000}
	if above, covered := s.mesh.Cast(ray); covered {
		return above.Back
	}
	ray.Dir = up(-1)
	for below, ok := s.mesh.Cast(ray); ok; below, ok = s.mesh.CastPast(ray, below) {
		if !below.Back && below.Distance > s.config.Height {
			return true
		}
	}
	return false
}

// spread takes the first place, and then always the one furthest from all those taken.
func spread(places []geom.Vec3, count int) []geom.Vec3 {
	count = max(min(count, len(places)), 0)
	gaps := make([]float64, len(places))
	for taken := 1; taken < count; taken++ {
		furthest := taken
		for i := taken; i < len(places); i++ {
			if gap := places[i].Dist(places[taken-1]); taken == 1 || gap < gaps[i] {
				gaps[i] = gap
			}
			if gaps[i] > gaps[furthest] {
				furthest = i
			}
		}
		places[taken], places[furthest] = places[furthest], places[taken]
		gaps[taken], gaps[furthest] = gaps[furthest], gaps[taken]
	}
	return places[:count]
}
