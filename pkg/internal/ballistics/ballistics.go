// Package ballistics follows a pellet, thin or thick, through targets and cover. The client's trace and the
// server's verdict both come from here.
package ballistics

import (
	"cmp"
	"slices"

	"github.com/hindsight/hindsight/pkg/lagcomp"
)

// MaxContacts bounds the things that one pellet meets. The last stops it.
const MaxContacts = 16

// Bullet is how a pellet flies.
type Bullet struct {
	Radius      float64 // counts against targets only, so that a swing is not stopped by the floor
	Penetration float64
	Resistance  func(shape lagcomp.Shape, thickness float64) float64 // nil for the thickness itself
}

// Contact is a pellet's meeting with a target or with cover.
type Contact struct {
	Target              int // -1 for cover
	Shape               lagcomp.Shape
	Distance, Thickness float64
	Power               float64 // the share of its penetration that the pellet had left on arrival
}

// Range is the targets and the cover that the pellets of one shot go through. Its zero value is ready for Set.
type Range struct {
	targets lagcomp.Targets
	cover   []lagcomp.Shape
	ignore  int
	reach   float64

	// Each target is posed once, however many pellets come near it.
	posed           []span
	shapes, scratch []lagcomp.Shape
	near            []candidate
	contacts        []Contact
	layers          []lagcomp.Layer
}

// candidate is a target that a pellet may touch, and how soon at the earliest.
type candidate struct {
	target  int
	soonest float64
}

type span struct {
	from, to int
	known    bool
}

// Set starts on a shot. The cover includes that of the targets, and reach is [lagcomp.Caster]'s.
func (r *Range) Set(targets lagcomp.Targets, cover []lagcomp.Shape, ignore int, reach float64) {
	r.targets, r.cover, r.ignore, r.reach, r.shapes = targets, cover, ignore, reach, r.shapes[:0]
	r.posed = slices.Grow(r.posed[:0], targets.Len())[:targets.Len()]
	clear(r.posed)
}

// Follow returns what a pellet meets, in order, and how far it goes. It passed through all but the last
// contact, and through that too if it went further. The contacts are valid until the next call.
func (r *Range) Follow(ray lagcomp.Ray, bullet *Bullet) (contacts []Contact, distance float64) {
	r.contacts = r.contacts[:0]
	r.findNear(ray, bullet.Radius)
	for i := range r.cover {
		r.layers = r.cover[i].Pierce(ray, r.layers[:0])
		for _, layer := range r.layers {
			shape := r.cover[i]
			shape.Part, shape.Cover = layer.Material, true // a wall need not say so
			r.contacts = append(r.contacts, Contact{Target: -1, Shape: shape, Distance: layer.Distance, Thickness: layer.Thickness})
		}
	}
	slices.SortStableFunc(r.contacts, inOrder)

	left, near := bullet.Penetration, r.near
	for i := 0; ; i++ {
		// Whatever lies beyond where the pellet stops is never posed.
		for ; len(near) > 0 && (i == len(r.contacts) || near[0].soonest <= r.contacts[i].Distance); near = near[1:] {
			if r.meet(ray, near[0].target, bullet.Radius) {
				slices.SortStableFunc(r.contacts[i:], inOrder)
			}
		}
		if i == len(r.contacts) {
			return r.contacts, ray.Range
		}
		c := &r.contacts[i]
		if c.Power = 1; !(bullet.Penetration > 0) {
			return r.contacts[:1], c.Distance
		}
		if c.Power = left / bullet.Penetration; c.Target >= 0 {
			c.Thickness = r.thickness(&c.Shape, ray)
		}
		cost := c.Thickness
		if bullet.Resistance != nil {
			cost = max(bullet.Resistance(c.Shape, c.Thickness), 0)
		}
		if left -= cost; !(left > 0) || i+1 == MaxContacts {
			return r.contacts[:i+1], c.Distance
		}
	}
}

// inOrder goes by distance. At the same one, targets come before cover.
func inOrder(a, b Contact) int {
	return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(uint(a.Target), uint(b.Target)))
}

func (r *Range) findNear(ray lagcomp.Ray, radius float64) {
	r.near = r.near[:0]
	reach := r.reach + radius
	for target := range r.posed {
		if r.reach == 0 && target != r.ignore {
			r.near = append(r.near, candidate{target: target})
		} else if target != r.ignore {
			offset := r.targets.Position(target).Sub(ray.Origin)
			along := min(max(offset.Dot(ray.Dir), 0), ray.Range)
			if aside := offset.Sub(ray.Dir.Scale(along)); aside.Dot(aside) <= reach*reach {
				r.near = append(r.near, candidate{target, along - reach})
			}
		}
	}
	slices.SortStableFunc(r.near, func(a, b candidate) int { return cmp.Compare(a.soonest, b.soonest) })
}

// meet adds the first of a target's shapes that the pellet touches, and reports whether there is one.
func (r *Range) meet(ray lagcomp.Ray, target int, radius float64) bool {
	posed := &r.posed[target]
	if !posed.known {
		r.scratch = r.targets.Shapes(target, r.scratch[:0])
		*posed = span{len(r.shapes), len(r.shapes) + len(r.scratch), true}
		r.shapes = append(r.shapes, r.scratch...)
	}
	first := Contact{Target: -1}
	for _, shape := range r.shapes[posed.from:posed.to] {
		at, hit := sweep(&shape, ray, radius)
		if hit && !shape.Cover && (first.Target < 0 || at < first.Distance) && (radius == 0 || r.exposed(&shape, ray.At(at))) {
			first = Contact{Target: target, Shape: shape, Distance: at}
		}
	}
	if first.Target >= 0 {
		r.contacts = append(r.contacts, first)
	}
	return first.Target >= 0
}
