package netcode

import (
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/ballistics"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Trace returns what [Sight.Shoot] in this direction would do, as this frame has it: its first hit, or
// its miss. Target indexes Entities.
func (f *Frame[S]) Trace(dir geom.Vec3) lagcomp.Impact { return f.TraceWith(0, dir).Impact }

// TraceWith returns all that [Sight.ShootWith] would do. Call it before that, since the next shot has
// another spread. The result is valid until the next call. A weapon that launches is traced as a straight line.
func (f *Frame[S]) TraceWith(weapon int, dir geom.Vec3) Trace {
	s := f.scope
	if s == nil || weapon < 0 || weapon >= len(s.weapons) {
		return Trace{Impact: lagcomp.Impact{Outcome: lagcomp.Miss, Reason: lagcomp.NoTarget, Target: -1}}
	}
	s.frame, s.weapon = f, &s.weapons[weapon]
	s.gunnery.setCover(s.weapon, s, f.self)
	aim := lagcomp.Ray{Origin: f.Muzzle, Dir: asSent(dir.Unit()).Unit(), Range: s.weapon.Range}
	return *s.gunnery.cast(s.weapon, aim, s.dice(weapon), s, f.self, true)
}

// scope is a frame as a weapon sees it.
type scope[S any] struct {
	weapons  []Weapon[S]
	hitboxes func(*S, []lagcomp.Shape) []lagcomp.Shape
	dice     func(weapon int) ballistics.Dice
	gunnery  gunnery[S]

	frame  *Frame[S]
	weapon *Weapon[S]
}

func (s *scope[S]) Len() int                 { return len(s.frame.Entities) }
func (s *scope[S]) ID(i int) wire.ID         { return s.frame.Entities[i].ID }
func (s *scope[S]) Position(i int) geom.Vec3 { return s.frame.Entities[i].Position }

// Shapes lets someone who only watches pass through nothing, since they have no weapon.
func (s *scope[S]) Shapes(i int, shapes []lagcomp.Shape) []lagcomp.Shape {
	self, target := s.frame.Self, &s.frame.Entities[i].State
	if s.hitboxes == nil || self != nil && s.weapon.Passes != nil && s.weapon.Passes(&self.State, target) {
		return shapes
	}
	return s.hitboxes(target, shapes)
}
