package netcode

import (
	"math"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// An enemy who has been sighted is looked for again after recheckAfter, and is sent for lingerFor longer
	// than the viewer's latency.
	recheckAfter = 200 * time.Millisecond
	lingerFor    = 500 * time.Millisecond
	// The ways in which a viewer may go are tried a quarter at a time, in this many snapshots.
	turns = 4
	// wallGap keeps a point that a wall stopped on its own side of it.
	wallGap = 0.05
)

// veil finds the enemies whom the level hides from a player. What is sent now is drawn a latency later, so it
// also looks from the places that the player can have reached by then.
type veil[S, I any] struct {
	rules   *rules[S, I]
	terms   *wire.Terms
	config  *ServerConfig
	terrain *terrain
	history *pose.History

	tick     wire.Tick
	outlines []outline // by row, made as they are needed
	shapes   []lagcomp.Shape
	layers   []lagcomp.Layer

	// For the player in hand.
	latency time.Duration
	peeks   []geom.Vec3 // empty until they are needed
}

// eye is where a player looks from.
type eye struct{ at, velocity geom.Vec3 }

// outline is the points by which an entity may be seen.
type outline struct {
	madeAt  wire.Tick
	target  bool
	corners [4]geom.Vec3 // of its hitboxes' bounds, halfway up
	ends    [3]geom.Vec3 // its top, its bottom and where it is heading
}

func newVeil[S, I any](rules *rules[S, I], terms *wire.Terms, config *ServerConfig, terrain *terrain, history *pose.History) *veil[S, I] {
	return &veil[S, I]{rules: rules, terms: terms, config: config, terrain: terrain, history: history}
}

// look starts on a player.
func (v *veil[S, I]) look(p *player, viewer *Entity[S], tick wire.Tick) {
	v.tick, v.peeks = tick, v.peeks[:0]
	// A client can overstate both, so there is a limit to what that shows it.
	lag := max(v.terms.Period.Duration(p.lag), p.rtt.Smoothed+v.terms.Interval(), v.terms.RenderDelay)
	if v.latency = min(lag, v.terms.MaxRewind+v.terms.Coast); viewer != nil {
		if p.eye == nil {
			p.eye = new(eye)
		}
		*p.eye = eye{v.rules.muzzle(&viewer.State, *v.rules.state.Position(&viewer.State)), v.velocity(viewer)}
	}
}

// hides reports whether the entity of a row is to be kept from the player in hand, and moves sightedAt on.
func (v *veil[S, I]) hides(p *player, e *Entity[S], sub *subject, row int32, sightedAt *wire.Tick) bool {
	if p.eye == nil || sub.global || sub.owner == p.sees.as || sub.team != 0 && sub.team == p.sees.team {
		return false
	}
	ago := v.terms.Period.Duration((v.tick - *sightedAt).Instant())
	// Having been seen gives away nothing of where it respawns.
	lingers := *sightedAt != 0 && *sightedAt >= sub.since && ago < v.latency+lingerFor
	if lingers && ago < recheckAfter {
		return false
	}
	if o := v.outline(e, row); !o.target || v.sees(p.eye, o) {
		*sightedAt = v.tick
		return false
	}
	return !lingers
}

func (v *veil[S, I]) sees(eye *eye, o *outline) bool {
	from := func(at geom.Vec3, ends []geom.Vec3) bool {
		// Of the two diagonals, the one that lies more across the line of sight shows most.
		line, a, b := o.ends[0].Sub(at), 0, 2
		if line.X*line.Y > 0 {
			a, b = 1, 3
		}
		return v.clear(at, o.corners[a]) || v.clear(at, o.corners[b]) || slices.ContainsFunc(ends, func(end geom.Vec3) bool { return v.clear(at, end) })
	}
	if from(eye.at, o.ends[:]) {
		return true
	}
	if len(v.peeks) == 0 {
		v.findPeeks(eye)
	}
	return from(v.peeks[0], o.ends[:]) || slices.ContainsFunc(v.peeks[1:], func(at geom.Vec3) bool { return from(at, o.ends[:1]) })
}

// findPeeks lists where an eye may get to: on its present course, to four sides, and up or down.
func (v *veil[S, I]) findPeeks(eye *eye) {
	turn := int(v.tick) / v.terms.SnapshotEvery % turns
	seconds := (v.latency + 2*v.terms.Interval()).Seconds()
	add := func(move geom.Vec3) { v.peeks = append(v.peeks, v.towards(eye.at, move)) }
	if eye.velocity != (geom.Vec3{}) {
		add(eye.velocity.Scale(seconds))
	}
	// Alternate turns are far apart, and a nearer ring looks through what the further one has passed.
	reach := v.config.PeekSpeed * seconds * [turns]float64{1, 1, 0.5, 0.5}[turn]
	for side := range 4 {
		add(geom.Direction(float64(2*side+turn%2)*math.Pi/4, 0).Scale(reach))
	}
	add(geom.Vec3{Z: v.config.PeekSpeed * seconds / 2 * float64(1-turn%2*2)})
}

func (v *veil[S, I]) outline(e *Entity[S], row int32) *outline {
	if more := int(row) + 1 - len(v.outlines); more > 0 {
		v.outlines = append(v.outlines, make([]outline, more)...)
	}
	o := &v.outlines[row]
	if o.madeAt == v.tick {
		return o
	}
	if v.shapes = v.shapes[:0]; v.rules.Hitboxes != nil {
		v.shapes = v.rules.Hitboxes(&e.State, v.shapes)
	}
	// Cover is part of the level, and what cannot be hit is nobody's enemy.
	covers := slices.ContainsFunc(v.shapes, func(s lagcomp.Shape) bool { return s.Cover })
	if o.madeAt, o.target = v.tick, !covers && (len(v.shapes) > 0 || e.driver != nil); !o.target {
		return o
	}
	centre, half := bounds(*v.rules.state.Position(&e.State), v.shapes)
	for i, sign := range [...]geom.Vec3{{X: 1, Y: 1}, {X: -1, Y: 1}, {X: -1, Y: -1}, {X: 1, Y: -1}} {
		o.corners[i] = v.towards(centre, geom.Vec3{X: sign.X * half.X, Y: sign.Y * half.Y})
	}
	ahead := v.velocity(e)
	ahead = ahead.Scale(2 * v.terms.Interval().Seconds()).Add(ahead.Unit().Scale(max(half.X, half.Y)))
	for i, move := range [...]geom.Vec3{{Z: half.Z}, {Z: -half.Z}, ahead} {
		o.ends[i] = v.towards(centre, move)
	}
	return o
}

// bounds returns the box around some shapes, or else a position.
func bounds(position geom.Vec3, shapes []lagcomp.Shape) (centre, half geom.Vec3) {
	low, high := position, position
	for i, s := range shapes {
		if i == 0 {
			low, high = s.A, s.A
		}
		low = geom.Vec3{X: min(low.X, min(s.A.X, s.B.X)-s.Radius), Y: min(low.Y, min(s.A.Y, s.B.Y)-s.Radius), Z: min(low.Z, min(s.A.Z, s.B.Z)-s.Radius)}
		high = geom.Vec3{X: max(high.X, max(s.A.X, s.B.X)+s.Radius), Y: max(high.Y, max(s.A.Y, s.B.Y)+s.Radius), Z: max(high.Z, max(s.A.Z, s.B.Z)+s.Radius)}
	}
	return low.Lerp(high, 0.5), high.Sub(low).Scale(0.5)
}

// velocity returns how fast an entity moved in the last tick.
func (v *veil[S, I]) velocity(e *Entity[S]) geom.Vec3 {
	span, _ := v.history.At((v.tick - 1).Instant())
	if span.Before == nil || e.since == v.tick {
		return geom.Vec3{}
	}
	row := span.Before.Find(e.id, new(int))
	if row == nil {
		return geom.Vec3{}
	}
	return v.rules.state.Position(&e.State).Sub(v.rules.layout.Position(row.Values)).Scale(1 / time.Duration(v.terms.Period).Seconds())
}

// towards returns where a move ends, or a wall stops it.
func (v *veil[S, I]) towards(from, move geom.Vec3) geom.Vec3 {
	ray := lagcomp.Ray{Origin: from, Dir: move.Unit(), Range: move.Len()}
	for i := 0; ray.Range > 0 && i < len(v.terrain.walls); i++ {
		if distance, hit := v.terrain.walls[i].Intersect(ray); hit {
			ray.Range = max(distance-wallGap, 0)
		}
	}
	return ray.At(ray.Range)
}

// clear reports whether one point can be seen from another.
func (v *veil[S, I]) clear(from, to geom.Vec3) bool {
	ray := lagcomp.Between(from, to)
	for i := range v.terrain.walls {
		switch wall := &v.terrain.walls[i]; {
		case len(v.config.SeeThrough) > 0:
			v.layers = wall.Pierce(ray, v.layers[:0])
			if slices.ContainsFunc(v.layers, func(l lagcomp.Layer) bool { return !slices.Contains(v.config.SeeThrough, l.Material) }) {
				return false
			}
		case v.terrain.mesh != nil && i == len(v.terrain.walls)-1:
			return v.terrain.mesh.Clear(from, to)
		default:
			if _, hit := wall.Intersect(ray); hit {
				return false
			}
		}
	}
	return true
}
