package netcode

import (
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

// obstacles is a caster that has entities' Cover among its walls. Game.Reach is set with players in
// mind, and the caster would pass over a wide door whose middle is further than that from the ray.
type obstacles struct {
	lagcomp.Caster
	static  int
	scratch []lagcomp.Shape
}

func newObstacles(walls []lagcomp.Shape, reach float64) obstacles {
	return obstacles{Caster: lagcomp.Caster{Walls: walls[:len(walls):len(walls)], Reach: reach}, static: len(walls)}
}

// clearCover leaves only the level's walls.
func (o *obstacles) clearCover() { o.Walls = o.Walls[:o.static] }

// addCover adds one target's Cover, and reports whether it has any.
func (o *obstacles) addCover(targets lagcomp.Targets, i int) bool {
	before := len(o.Walls)
	o.scratch = targets.Shapes(i, o.scratch[:0])
	for n := range o.scratch {
		if o.scratch[n].Cover {
			o.Walls = append(o.Walls, o.scratch[n])
		}
	}
	return len(o.Walls) > before
}
