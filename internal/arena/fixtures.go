package arena

import (
	"iter"
	"math"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

// The yard's door and lift go by the clock alone, and every client predicts them. These are in metres.
const (
	doorY, doorHalf, doorHeight = 6, 1.5, 2.4
	liftHalf, liftRest          = 1.5, 0.1
)

// shuttle goes from 0 to 1 and back once a cycle, and rests at each end for a quarter of it.
func shuttle(t, cycle time.Duration) float64 {
	phase := float64(t%cycle) / float64(cycle)
	return min(max(1.5-float64(math.Abs(phase-0.5)*4), 0), 1)
}

func centimetres(metres float64) float64 { return math.Round(metres*100) / 100 }

func fixtureAt(kind Kind, t time.Duration) geom.Vec3 {
	if kind == Door {
		return geom.Vec3{X: centimetres(2 * doorHalf * shuttle(t, 7*time.Second)), Y: doorY, Z: doorHeight / 2}
	}
	return geom.Vec3{Y: bridgeY - liftHalf, Z: centimetres(liftRest + float64((upperFloor-liftRest)*shuttle(t, 8*time.Second)))}
}

// fixtureShape makes the lift a column that sinks into the ground, so that nobody can stand under it.
func fixtureShape(s *State) lagcomp.Shape {
	half := geom.Vec3{X: doorHalf, Y: 0.05, Z: doorHeight / 2}
	shape := lagcomp.Box(Wood, s.Pos.Sub(half), s.Pos.Add(half))
	if s.Kind == Lift {
		shape = lagcomp.Box(metal, s.Pos.Sub(geom.Vec3{X: liftHalf, Y: liftHalf, Z: upperFloor}), s.Pos.Add(geom.Vec3{X: liftHalf, Y: liftHalf}))
	}
	shape.Cover = true
	return shape
}

// obstruction returns how far a ray gets before the level, the door or the lift stops it.
func obstruction(w *world, ray lagcomp.Ray) (distance float64, blocked bool) {
	meet := func(shape lagcomp.Shape) {
		if at, hit := shape.Intersect(ray); hit {
			ray.Range, blocked = at, true
		}
	}
	for _, wall := range w.Walls() {
		meet(wall)
	}
	for e := range fixtures(w) {
		meet(fixtureShape(&e.State))
	}
	return ray.Range, blocked
}

// fixtures visits the door and the lift, which are spawned before everything else.
func fixtures(w *world) iter.Seq[*entity] {
	return func(yield func(*entity) bool) {
		for e := range w.All() {
			if e.State.Kind != Door && e.State.Kind != Lift || !yield(e) {
				return
			}
		}
	}
}
