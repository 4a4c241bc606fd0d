package bind

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/flat"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
)

// defaultRange is that of a [netcode.Weapon] which gives none.
const defaultRange = 1000

// sights reads aims and traces them. What it returns is valid until the next call.
type sights[S any] struct {
	hitboxes func(*S, []lagcomp.Shape) []lagcomp.Shape
	weapons  []netcode.Weapon[S]

	aim    aim
	trace  trace
	caster lagcomp.Caster

	// As [lagcomp.Targets]:
	collected []netcode.Drawn[S]
	shooter   *netcode.Drawn[S]
}

func (s *sights[S]) read(request []byte, layout *flat.Type) (*aim, error) {
	a := &s.aim
	if err := flat.Read(request, layout, a); err != nil {
		return nil, mistake{err}
	}
	if a.Weapon < 0 || int(a.Weapon) >= len(s.weapons) {
		return nil, mistake{fmt.Errorf("there is no weapon %d: the game has %d", a.Weapon, len(s.weapons))}
	}
	if !(math.Abs(a.Dir.Unit().Len()-1) < 1e-6) {
		return nil, mistake{errors.New("an aim must be finite and not zero")}
	}
	return a, nil
}

func (s *sights[S]) traceFrame(f *netcode.Frame[S], a *aim) *trace {
	found := f.TraceWith(int(a.Weapon), a.Dir)
	t := s.begin(&found.Impact, f.Entities)
	t.Rays = append(t.Rays, found.Rays...)
	for i := range found.Hits {
		h := &found.Hits[i]
		t.Hits = append(t.Hits, contact{h.Target, h.Part, int32(h.Pellet), h.Point, h.Distance})
	}
	return t
}

func (s *sights[S]) collect(entities iter.Seq[netcode.Drawn[S]]) []netcode.Drawn[S] {
	s.collected = slices.AppendSeq(s.collected[:0], entities)
	return s.collected
}

// traceCollected casts one thin ray, whatever the weapon's pellets and radius.
func (s *sights[S]) traceCollected(walls []lagcomp.Shape, shooter *netcode.Drawn[S], a *aim) *trace {
	s.caster.Walls, s.shooter = walls, shooter
	self := slices.IndexFunc(s.collected, func(e netcode.Drawn[S]) bool { return shooter != nil && e.ID == shooter.ID })
	ray := lagcomp.Ray{Origin: a.Origin, Dir: a.Dir.Unit(), Range: cmp.Or(max(s.weapons[a.Weapon].Range, 0), defaultRange)}
	impact := s.caster.Cast(ray, s, self)
	t := s.begin(&impact, s.collected)
	ray.Range = impact.Distance
	if t.Rays = append(t.Rays, ray); impact.Outcome == lagcomp.Hit {
		t.Hits = append(t.Hits, contact{Target: t.Target, Part: t.Part, Point: ray.At(t.Distance), Distance: t.Distance})
	}
	return t
}

func (s *sights[S]) begin(impact *lagcomp.Impact, targets []netcode.Drawn[S]) *trace {
	t := &s.trace
	*t = trace{
		Outcome: impact.Outcome, Reason: impact.Reason, Part: impact.Part, Distance: impact.Distance, Gap: impact.Gap,
		Covered: impact.Covered, Cover: impact.Cover.Part, Rays: t.Rays[:0], Hits: t.Hits[:0],
	}
	if impact.Target >= 0 {
		t.Target = targets[impact.Target].ID
	}
	return t
}

func (s *sights[S]) Len() int                 { return len(s.collected) }
func (s *sights[S]) Position(i int) geom.Vec3 { return s.collected[i].Position }

func (s *sights[S]) Shapes(i int, shapes []lagcomp.Shape) []lagcomp.Shape {
	passes, target := s.weapons[s.aim.Weapon].Passes, &s.collected[i].State
	if s.hitboxes == nil || s.shooter != nil && passes != nil && passes(&s.shooter.State, target) {
		return shapes
	}
	return s.hitboxes(target, shapes)
}
