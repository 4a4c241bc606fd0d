package pose

import (
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
)

func (p *painter) seconds(from, to *delta.Row) float64 {
	return p.terms.Period.Duration((to.Sampled - from.Sampled).Instant()).Seconds()
}

// slope is the mean velocity between two samples.
func (p *painter) slope(from, to *delta.Row) geom.Vec3 {
	return p.layout.Position(to.Values).Sub(p.layout.Position(from.Values)).Scale(1 / p.seconds(from, to))
}

// bend is the acceleration of the parabola through three samples.
func (p *painter) bend(first, middle, last *delta.Row) geom.Vec3 {
	return p.slope(middle, last).Sub(p.slope(first, middle)).Scale(2 / p.seconds(first, last))
}

// coast returns how far an entity goes in the given time after its last sample.
func (p *painter) coast(s *samples, seconds float64) geom.Vec3 {
	last, earlier := s.past[0], s.past[1]
	velocity, sent := p.layout.Velocity(last.Values)
	var acceleration geom.Vec3
	switch {
	case !continuous(earlier, last):
	case !sent:
		velocity = p.slope(earlier, last)
		if p.curved(last) && continuous(s.past[2], last) {
			acceleration = p.bend(s.past[2], earlier, last)
			velocity = velocity.Add(acceleration.Scale(p.seconds(earlier, last) / 2))
		}
	case p.curved(last):
		before, _ := p.layout.Velocity(earlier.Values)
		acceleration = velocity.Sub(before).Scale(1 / p.seconds(earlier, last))
	}
	return velocity.Add(acceleration.Scale(seconds / 2)).Scale(seconds)
}

// hermite returns the point a fraction t along the cubic between the two nearest samples.
func (p *painter) hermite(s *samples, t float64) geom.Vec3 {
	from, to := s.past[0], s.future[0]
	chord, seconds := p.slope(from, to), p.seconds(from, to)
	leaving, sent := p.layout.Velocity(from.Values)
	arriving, _ := p.layout.Velocity(to.Values)
	if !sent {
		// Each end takes the tangent of the parabola through its neighbours, or else the other end's.
		var early, late geom.Vec3
		if continuous(s.past[1], from) {
			early = p.bend(s.past[1], from, to)
			late = early
		}
		if continuous(to, s.future[1]) {
			late = p.bend(from, to, s.future[1])
			if !continuous(s.past[1], from) {
				early = late
			}
		}
		leaving, arriving = chord.Sub(early.Scale(seconds/2)), chord.Add(late.Scale(seconds/2))
	}
	bulge := leaving.Sub(chord).Lerp(chord.Sub(arriving), t).Scale(1 - t)
	return p.layout.Position(from.Values).Add(chord.Add(bulge).Scale(t * seconds))
}
