package bot

import (
	"cmp"
	"math"
	"slices"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/level"
)

const (
	pace = 1 // metres between spots
	// aside is how far a spot may lie from its place in the grid, as it does in a doorway.
	aside = 0.3
	// One search tries the ways out of so many new spots, and passes through so many known ones.
	maxSurveys = 40
	maxVisits  = 8000
	// maxSpots bounds the memory. Past it, the bot forgets the level and starts again.
	maxSpots = 1 << 16
)

// atlas is what a bot has learnt of where it can walk in a mesh. It learns a little in each search, by
// trying the players' own controller, so a level of any size costs nothing to begin with.
type atlas struct {
	mesh   *level.Mesh
	scene  body.Scene
	cells  map[cell][]*spot // one for each floor
	spots  int
	search int
	open   frontier
}

type cell struct{ x, y float64 }

type spot struct {
	cell
	feet     geom.Vec3
	exits    []*spot
	surveyed bool

	// Of the last search that reached it.
	search int
	cost   float64
	from   *spot
}

func newAtlas(mesh *level.Mesh) *atlas {
	a := &atlas{mesh: mesh, cells: map[cell][]*spot{}}
	a.scene.AddShapes(0, mesh.Shape(geom.Vec3{}, geom.Quat{}))
	return a
}

func flat(v geom.Vec3) geom.Vec3 { return geom.Vec3{X: v.X, Y: v.Y} }

// reach returns the spot that a body gets to by walking to a cell and dropping to the ground there, or nil.
func (a *atlas) reach(feet geom.Vec3, to cell) *spot {
	const seconds, fall = 0.2, 0.7
	goal := geom.Vec3{X: to.x * pace, Y: to.y * pace}
	walk := goal.Sub(flat(feet)).Scale(1 / seconds)
	s := body.State{Pos: feet, Vel: walk, Grounded: true}
	if arena.Person.Move(&a.scene, &s, body.Intent{Walk: walk}, seconds); !s.Grounded {
		s.Vel = geom.Vec3{}
		arena.Person.Move(&a.scene, &s, body.Intent{}, fall)
	}
	if !s.Grounded || flat(s.Pos).Dist(goal) > aside {
		return nil
	}
	for _, known := range a.cells[to] {
		if math.Abs(known.feet.Z-s.Pos.Z) < 1 {
			return known
		}
	}
	found := &spot{cell: to, feet: s.Pos}
	a.cells[to], a.spots = append(a.cells[to], found), a.spots+1
	return found
}

func (a *atlas) survey(s *spot) {
	s.surveyed = true
	for _, way := range [...]cell{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}} {
		if next := a.reach(s.feet, cell{s.x + way.x, s.y + way.y}); next != nil {
			s.exits = append(s.exits, next)
		}
	}
}

// route appends the way to a goal, last step first. Where it knows of none, the way leads to the most
// promising ground that is still to be surveyed, and it reports that another search will know more; failing
// that, to the nearest spot.
func (a *atlas) route(way []geom.Vec3, from, goal geom.Vec3) (_ []geom.Vec3, unfinished bool) {
	if a.spots > maxSpots {
		a.cells, a.spots = map[cell][]*spot{}, 0
	}
	a.search, a.open = a.search+1, a.open[:0]
	offer := func(s, before *spot, cost float64) {
		if s != nil && (s.search != a.search || cost < s.cost) {
			s.search, s.cost, s.from = a.search, cost, before
			// Overrating what is left makes a search go straight while it can.
			a.open.add(lead{s, cost, cost + 1.5*s.feet.Dist(goal)})
		}
	}
	for _, corner := range [...]cell{{0, 0}, {1, 0}, {0, 1}, {1, 1}} {
		if s := a.reach(from, cell{math.Floor(from.X/pace) + corner.x, math.Floor(from.Y/pace) + corner.y}); s != nil {
			offer(s, nil, s.feet.Dist(from))
		}
	}
	var end *spot
	for visits, surveys := 0, 0; len(a.open) > 0 && visits < maxVisits; visits++ {
		next := a.open.take()
		s := next.spot
		if next.cost > s.cost {
			continue
		}
		if unfinished = !s.surveyed && surveys == maxSurveys; unfinished || end == nil || s.feet.Dist(goal) < end.feet.Dist(goal) {
			end = s
		}
		if unfinished || s.feet.Dist(goal) < pace {
			break
		}
		if !s.surveyed {
			a.survey(s)
			surveys++
		}
		for _, exit := range s.exits {
			offer(exit, s, s.cost+exit.feet.Dist(s.feet))
		}
	}
	for ; end != nil; end = end.from {
		way = append(way, end.feet)
	}
	return way, unfinished
}

// lead is a spot that a search has yet to go on from.
type lead struct {
	spot           *spot
	cost, estimate float64
}

// frontier has its best lead last.
type frontier []lead

func (f *frontier) add(l lead) {
	at, _ := slices.BinarySearchFunc(*f, l.estimate, func(other lead, estimate float64) int { return cmp.Compare(estimate, other.estimate) })
	*f = slices.Insert(*f, at, l)
}

func (f *frontier) take() lead {
	best := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return best
}
