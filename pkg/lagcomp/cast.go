package lagcomp

import (
	"cmp"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
)

// Targets is a set of entities that a ray can strike.
type Targets interface {
	Len() int
	Position(i int) geom.Vec3
	// Shapes appends the i-th entity's hit shapes.
	Shapes(i int, shapes []Shape) []Shape
}

// Impact is what became of a ray.
type Impact struct {
	Outcome  Outcome // Hit or Miss
	Reason   Reason
	Target   int // the one struck, or for a miss the nearest; -1 if there is none
	Part     string
	Distance float64 // how far the ray went
	Gap      float64 // by how much it missed Part
	Covered  bool    // it ended on Cover
	Cover    Shape
}

// Caster sends rays through targets and walls. The zero value has no walls.
type Caster struct {
	Walls []Shape
	// Reach bounds how far a hit shape lies from its entity's position, so that entities far from
	// the ray are passed over. Zero tests every shape. Cover that is wider belongs among the Walls.
	Reach float64

	shapes []Shape
	bounds []float64 // by target: the square of its position's distance from the ray
	near   []candidate
}

// candidate is a target that the ray may strike, and how soon at the earliest.
type candidate struct {
	target  int
	soonest float64
}

// Clear reports whether no wall stands between two points.
func (c *Caster) Clear(from, to geom.Vec3) bool {
	ray := Between(from, to)
	for i := range c.Walls {
		if _, hit := c.Walls[i].intersect(&ray); hit {
			return false
		}
	}
	return true
}

// Strike finds what the ray meets first, leaving out the target at index ignore. For a wide miss
// it does not look for the nearest target, as [Caster.Cast] does.
func (c *Caster) Strike(ray Ray, targets Targets, ignore int) Impact {
	impact, first := c.trace(&ray, targets, ignore, false)
	if impact.Target >= 0 && first <= impact.Distance {
		return Impact{Outcome: Hit, Reason: Struck, Target: impact.Target, Part: impact.Part, Distance: first}
	}
	if impact.Target >= 0 {
		impact.Reason = Blocked
	}
	return impact
}

// trace finds the first cover on the ray, and the first target and its distance, cover or not.
// With coverOnly it passes through targets.
func (c *Caster) trace(ray *Ray, targets Targets, ignore int, coverOnly bool) (Impact, float64) {
	impact := Impact{Outcome: Miss, Reason: NoTarget, Target: -1, Distance: ray.Range}
	cover := func(shape *Shape) {
		if distance, part, hit := shape.meet(ray); hit && distance < impact.Distance {
			impact.Distance, impact.Covered, impact.Cover = distance, true, *shape
			impact.Cover.Part = part
		}
	}
	for i := range c.Walls {
		cover(&c.Walls[i])
	}

	first := never
	c.bounds, c.near = c.bounds[:0], c.near[:0]
	for target := range targets.Len() {
		bound, soonest := 0.0, 0.0
		if target == ignore {
			bound = never
		} else if c.Reach > 0 {
			offset := targets.Position(target).Sub(ray.Origin)
			along := clamp(offset.Dot(ray.Dir), 0, ray.Range)
			aside := offset.Sub(ray.Dir.Scale(along))
			bound, soonest = aside.Dot(aside), along-c.Reach
		}
		if c.bounds = append(c.bounds, bound); bound <= c.Reach*c.Reach {
			c.near = append(c.near, candidate{target, soonest})
		}
	}
	// Nearest first, so that whatever lies beyond the first hit is never posed.
	slices.SortFunc(c.near, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.soonest, b.soonest), a.target-b.target) })
	for _, next := range c.near {
		if next.soonest > first {
			break
		}
		target := next.target
		c.shapes = targets.Shapes(target, c.shapes[:0])
		for i := range c.shapes {
			switch shape := &c.shapes[i]; {
			case shape.Cover:
				cover(shape)
			case !coverOnly:
				if distance, part, hit := shape.meet(ray); hit && distance < first {
					first, impact.Target, impact.Part = distance, target, part
				}
			}
		}
	}

	return impact, first
}

// Cast is [Caster.Strike], and for a wide miss also finds the nearest target and the gap to it.
func (c *Caster) Cast(ray Ray, targets Targets, ignore int) Impact {
	impact := c.Strike(ray, targets, ignore)
	if impact.Target >= 0 {
		return impact
	}
	for gap := never; ; {
		// Nearest bound first, so that the search ends after a few targets.
		next, least := -1, float64((gap+c.Reach)*(gap+c.Reach))
		for target, bound := range c.bounds {
			if bound < least {
				next, least = target, bound
			}
		}
		if next < 0 {
			return impact
		}
		c.bounds[next] = never
		c.shapes = targets.Shapes(next, c.shapes[:0])
		for i := range c.shapes {
			if shape := &c.shapes[i]; !shape.Cover {
				if clearance := shape.clearance(&ray); clearance < gap {
					gap = clearance
					impact.Reason, impact.Target, impact.Part, impact.Gap = Wide, next, shape.Part, gap
					if impact.Covered && shape.begins(&ray) > impact.Distance {
						impact.Reason = Stopped
					}
				}
			}
		}
	}
}

// Covered reports whether a wall, or an entity's Cover, stands on the ray.
func (c *Caster) Covered(ray Ray, targets Targets) bool {
	impact, _ := c.trace(&ray, targets, -1, true)
	return impact.Covered
}
