package body

import (
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/level"
)

const (
	// tolerance lets a body up a step of exactly its StepHeight.
	tolerance = 0.005
	// feeler is the radius of the sphere that looks for the ground around an edge.
	feeler = 0.001
)

// footing is where a body is, and what holds it up.
type footing struct {
	feet     geom.Vec3
	grounded bool
	ground   Contact
	height   float64 // of the ground, which on the edge of a step is above the feet
}

// settle lowers a body by at most drop onto ground. It may slip down what is too steep, by at most slip.
// If there is no ground, the body stays where it was, and the footing tells of the first steep thing under it.
func (t *tracer) settle(from geom.Vec3, drop, slip float64) footing {
	var steep planes
	feet, down, none := from, up(-1), footing{feet: from}
	for range maxBumps {
		move := down.Scale(drop / -down.Z)
		fraction, met, blocked := t.advance(feet, move)
		if !blocked {
			break
		}
		feet = feet.Add(move.Scale(fraction))
		if t.gentle(met.Normal) {
			return footing{feet, true, met, met.Point.Z}
		}
		if top, ok := t.stepAt(feet, &met); ok {
			return footing{feet, true, met, top}
		}
		if steep.count == 0 {
			none.ground, none.height = met, feet.Z
		}
		// Two steep surfaces hold a body between them, and it must be able to walk or jump out.
		steep.add(met.Normal)
		if down = steep.clip(up(-1)); down.Len() <= t.sinMax {
			return footing{feet, true, met, feet.Z}
		}
		drop = min(float64(drop*(1-fraction)), slip)
	}
	return none
}

// stepAt tells the edge of a step, which a capsule meets at any angle, from a slope or a cliff: there is
// ground before it and behind it, and no more than StepHeight between them. It returns the height of the top.
func (t *tracer) stepAt(feet geom.Vec3, edge *Contact) (top float64, ok bool) {
	if edge.Normal.Z <= 0 {
		return 0, false
	}
	ahead, most := flat(edge.Normal).Unit().Scale(-1), t.config.StepHeight+tolerance
	low, ok := t.groundUnder(edge.Point.Sub(ahead.Scale(0.02)), most)
	if !ok { // the step's face may lean
		if low, ok = t.groundUnder(flat(feet).Add(up(edge.Point.Z)), most); !ok {
			return 0, false
		}
	}

	above, reach := flat(edge.Point).Add(up(low+most)), t.radius
	if wall, blocked := t.world.Sweep(level.Capsule{A: above, B: above, Radius: feeler}, ahead.Scale(reach)); blocked {
		reach = wall.Distance
	}
	// The further tries get past a bevel or a leaning face.
	for _, distance := range [...]float64{0.01, 0.06, t.radius} {
		if top, ok = t.groundUnder(above.Add(ahead.Scale(min(distance, reach))), 2*most); ok || distance >= reach {
			break
		}
	}
	return max(top, edge.Point.Z), ok
}

func (t *tracer) groundUnder(p geom.Vec3, depth float64) (height float64, ok bool) {
	met, ok := t.world.Sweep(level.Capsule{A: p, B: p, Radius: feeler}, up(-depth))
	return met.Point.Z, ok && t.gentle(met.Normal)
}
