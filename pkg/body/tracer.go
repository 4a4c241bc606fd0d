package body

import "github.com/hindsight/hindsight/pkg/geom"

// margin is how far short of a surface a body stops. Then it glides over the seams between triangles,
// and rounding does not put it in one.
const margin = 0.001

// tracer moves one body's capsule through the world. Every change of place is a sweep, so nothing tunnels.
type tracer struct {
	*Controller
	world    World
	crouched bool
}

// advance returns the fraction of a move that can be made, and what stops the rest.
func (t *tracer) advance(feet, move geom.Vec3) (fraction float64, met Contact, blocked bool) {
	length := move.Len()
	if length < 1e-9 {
		return 1, met, false
	}
	// It looks further than it goes, so as not to end within the margin either.
	if met, blocked = t.world.Sweep(t.capsule(feet, t.crouched), move.Scale(1+10*margin/length)); !blocked {
		return 1, met, false
	}
	if closing := -met.Normal.Dot(move); closing > 0 {
		fraction = max(met.Distance/length-margin/closing, 0)
	}
	return min(fraction, 1), met, fraction < 1
}

// free moves the body out of whatever it is in, as far as the rest of the world lets it.
func (t *tracer) free(feet geom.Vec3) geom.Vec3 {
	for range 4 {
		capsule := t.capsule(feet, t.crouched)
		capsule.Radius += margin / 2
		in, ok := t.world.Overlap(capsule)
		if !ok {
			break
		}
		feet = t.shove(feet, in.Normal, in.Distance+margin/2)
	}
	return feet
}

// shove gains a distance along a direction, by sliding further if a surface is in the way.
func (t *tracer) shove(feet, dir geom.Vec3, distance float64) geom.Vec3 {
	// Nearly parallel surfaces would shoot the body out from between them.
	const leastGain = 0.1
	var met planes
	for range maxBumps {
		along := met.clip(dir)
		move := along.Scale(distance / max(along.Dot(dir), leastGain))
		fraction, contact, blocked := t.advance(feet, move)
		if feet = feet.Add(move.Scale(fraction)); !blocked {
			break
		}
		distance = float64(distance * (1 - fraction))
		met.add(contact.Normal)
	}
	return feet
}

// slid is the end of a level move.
type slid struct {
	feet    geom.Vec3
	walls   planes  // all upright
	stopped bool    // by a wall that was not known before
	edge    float64 // how far above the feet the first wall was met, if that was under the capsule's curve
}

// slide makes a level move, up any ground that is gentle enough and along all that is not.
func (t *tracer) slide(feet, move geom.Vec3, known *planes) slid {
	s := slid{walls: *known}
	var rise geom.Vec3 // of the ground, for each metre along x and y
	for range maxBumps {
		along := s.walls.clip(move)
		along.Z = along.Dot(rise)
		fraction, met, blocked := t.advance(feet, along)
		if feet = feet.Add(along.Scale(fraction)); !blocked {
			break
		}
		move = move.Scale(1 - fraction)
		if t.gentle(met.Normal) {
			rise = flat(met.Normal).Scale(-1 / met.Normal.Z)
			continue
		}
		if !s.stopped && met.Normal.Z > 0 {
			s.edge = met.Point.Z - feet.Z
		}
		// On a slope, a leaning wall or a ceiling is met along another line than on the flat.
		s.walls.add(flat(met.Normal).Add(rise.Scale(met.Normal.Z)).Unit())
		s.stopped = true
	}
	s.feet = feet
	return s
}

func (c *Controller) gentle(normal geom.Vec3) bool { return normal.Z >= c.cosMax }
