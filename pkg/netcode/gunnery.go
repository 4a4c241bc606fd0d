package netcode

import (
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/ballistics"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Hit is one meeting of a shot and a target. A [Verdict]'s has only Target, Part and Damage.
type Hit struct {
	Target wire.ID
	Part   string
	Damage int // for the game to set

	Pellet   int       // which of the shot's rays
	Point    geom.Vec3 // on the target, as the shooter saw it
	Distance float64   // along the ray
	// Power is the share of [Weapon.Penetration] that was left after what it Passed; 1 with nothing before it.
	Power  float64
	Passed []Passage
}

// Passage is something that a ray went through.
type Passage struct {
	Part      string
	Cover     bool // a wall or a door, and not a target
	Thickness float64
}

// Trace is what a shot does, before the game has its say.
type Trace struct {
	// Impact describes the first hit, or for a miss the first ray. Its Target indexes [Frame.Entities].
	lagcomp.Impact
	Rays []lagcomp.Ray // one for each pellet, as far as it went
	Hits []Hit         // by pellet, and then by distance
}

// field is what a shot is fired into.
type field interface {
	lagcomp.Targets
	ID(i int) wire.ID
}

// gunnery casts shots, for the client's trace and the server's verdict alike. It keeps entities' Cover among
// its walls: Game.Reach is set with players in mind, and would hide a wide door whose middle is far off.
type gunnery[S any] struct {
	lagcomp.Caster
	terrain *terrain
	edition int // of the terrain, when its walls were copied
	scratch []lagcomp.Shape

	pellets   ballistics.Range
	trace     Trace
	struck    []int // the target of each hit
	passages  []Passage
	stoppedBy lagcomp.Shape // of the first pellet
}

func newGunnery[S any](terrain *terrain, reach float64) gunnery[S] {
	return gunnery[S]{Caster: lagcomp.Caster{Reach: reach}, terrain: terrain}
}

// needsCover reports whether addCover must be called before a weapon is cast.
func (g *gunnery[S]) needsCover(weapon *Weapon[S]) bool { return g.Reach > 0 || !weapon.plain() }

// clearCover leaves only the level's walls.
func (g *gunnery[S]) clearCover() {
	if g.edition != g.terrain.edition {
		g.edition, g.Walls = g.terrain.edition, append(g.Walls[:0], g.terrain.walls...)
	}
	g.Walls = g.Walls[:len(g.terrain.walls)]
}

// addCover adds one target's Cover, and reports whether it has any.
func (g *gunnery[S]) addCover(targets lagcomp.Targets, i int) bool {
	before := len(g.Walls)
	g.scratch = targets.Shapes(i, g.scratch[:0])
	for n := range g.scratch {
		if g.scratch[n].Cover {
			g.Walls = append(g.Walls, g.scratch[n])
		}
	}
	return len(g.Walls) > before
}

// setCover takes the Cover of every target but the shooter, if the weapon needs it.
func (g *gunnery[S]) setCover(weapon *Weapon[S], targets lagcomp.Targets, self int) {
	g.clearCover()
	for i := 0; g.needsCover(weapon) && i < targets.Len(); i++ {
		if i != self {
			g.addCover(targets, i)
		}
	}
}

// cast fires a weapon along an aim. Only with explain does it look for the nearest target of a miss. The
// trace is valid until the next call.
func (g *gunnery[S]) cast(weapon *Weapon[S], aim lagcomp.Ray, dice ballistics.Dice, targets field, self int, explain bool) *Trace {
	t := &g.trace
	t.Rays, t.Hits, g.struck, g.passages = t.Rays[:0], t.Hits[:0], g.struck[:0], g.passages[:0]
	for range weapon.Pellets {
		t.Rays = append(t.Rays, lagcomp.Ray{Origin: aim.Origin, Dir: dice.Scatter(aim.Dir, weapon.Spread), Range: aim.Range})
	}
	first := t.Rays[0]
	if !weapon.plain() {
		if g.follow(weapon, targets, self); len(t.Hits) > 0 {
			t.Impact = lagcomp.Impact{Outcome: lagcomp.Hit, Reason: lagcomp.Struck, Target: g.struck[0], Part: t.Hits[0].Part, Distance: t.Hits[0].Distance}
			return t
		}
	}
	if explain {
		t.Impact = g.Cast(first, targets, self)
	} else {
		t.Impact = g.Strike(first, targets, self)
	}
	if !weapon.plain() {
		t.Outcome, t.Distance, t.Gap = lagcomp.Miss, t.Rays[0].Range, max(t.Gap-weapon.Radius, 0)
		// What stopped it is not always the first cover in its way.
		if t.Covered, t.Cover = g.stoppedBy.Cover, g.stoppedBy; t.Reason == lagcomp.Stopped && !t.Covered {
			t.Reason = lagcomp.Wide
		}
	} else if t.Rays[0].Range = t.Distance; t.Outcome == lagcomp.Hit {
		t.Hits = append(t.Hits, Hit{Target: targets.ID(t.Target), Part: t.Part, Point: first.At(t.Distance), Distance: t.Distance, Power: 1})
		g.struck = append(g.struck, t.Target)
	}
	return t
}

func (g *gunnery[S]) follow(weapon *Weapon[S], targets field, self int) {
	t, bullet := &g.trace, ballistics.Bullet{Radius: weapon.Radius, Penetration: weapon.Penetration, Resistance: weapon.Resistance}
	g.pellets.Set(targets, g.Walls, self, g.Reach)
	for pellet := range t.Rays {
		ray, from := &t.Rays[pellet], len(g.passages)
		contacts, distance := g.pellets.Follow(*ray, &bullet)
		for i := range contacts {
			c := &contacts[i]
			if c.Target >= 0 && len(t.Hits) < wire.MaxHits {
				t.Hits = append(t.Hits, Hit{
					Target: targets.ID(c.Target), Part: c.Shape.Part, Pellet: pellet, Point: ballistics.Nearest(&c.Shape, ray.At(c.Distance)),
					Distance: c.Distance, Power: c.Power, Passed: g.passages[from:len(g.passages):len(g.passages)],
				})
				g.struck = append(g.struck, c.Target)
			}
			g.passages = append(g.passages, Passage{c.Shape.Part, c.Target < 0, c.Thickness})
		}
		if pellet == 0 {
			if g.stoppedBy = (lagcomp.Shape{}); len(contacts) > 0 && distance < ray.Range {
				g.stoppedBy = contacts[len(contacts)-1].Shape
			}
		}
		ray.Range = distance
	}
}
