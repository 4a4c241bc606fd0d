package netcode

import (
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/internal/volley"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// stage is the frame that the shot in hand was fired from, drawn again.
type stage[S, I any] struct {
	rules   *rules[S, I]
	terms   *wire.Terms
	world   *World[S]
	history *pose.History

	claim   *claim
	seen    *pose.Scene[S]
	shooter wire.ID
	self    int // the shooter's place in seen, or -1
	firedAt wire.Instant
	state   S // the shooter's, as it truly was at firing

	// These are made only for the shots that need them.
	gunnery               gunnery[S]
	finders               []coverFinder[S] // by the shooter's group, since groups share no values
	covering              []wire.ID        // the entities that have Cover in seen
	lossless, truth       *pose.Scene[S]
	hasCover, hasLossless bool

	values, spent []int32
}

func newStage[S, I any](rules *rules[S, I], terms *wire.Terms, world *World[S], history *pose.History) *stage[S, I] {
	s := &stage[S, I]{
		rules: rules, terms: terms, world: world, history: history, gunnery: newGunnery[S](world.terrain, rules.Reach),
		values: make([]int32, rules.state.Width()), spent: make([]int32, rules.state.Width()),
	}
	s.seen, s.lossless, s.truth = s.newScene(), s.newScene(), s.newScene()
	return s
}

// newScene returns a scene whose hitboxes are those that the shot in hand can meet.
func (s *stage[S, I]) newScene() *pose.Scene[S] {
	return pose.NewScene(s.rules.state, s.rules.layout, *s.terms, func(target *S, shapes []lagcomp.Shape) []lagcomp.Shape {
		return s.rules.shapes(s.claim.Weapon, &s.state, target, shapes)
	})
}

// set draws a claim's frame, and reports whether its tables are still kept.
func (s *stage[S, I]) set(c *claim) bool {
	s.claim, s.self, s.hasCover, s.hasLossless, s.firedAt = c, -1, false, false, c.View.Own
	s.gunnery.clearCover()
	if oldest, _ := s.history.Edges(); c.View.Own < oldest || !s.seen.Draw(c.player.sent, &c.View) {
		return false
	}
	s.seen.AddPredicted(s.history)
	if avatar := avatarRow(s.rules.layout, c.player.sent.Get(c.View.Held.Newest), c.player.ID); avatar != nil {
		s.shooter, s.self = avatar.ID, s.seen.Index(avatar.ID)
		// With input delay, a client takes over a new avatar before its own timeline gets there.
		if e := s.world.find(avatar.ID); e != nil && e.drivenAt > c.View.Own.Floor() && e.drivenAt <= c.View.Held.Newest {
			if s.self >= 0 {
				s.seen.Bodies = slices.Delete(s.seen.Bodies, s.self, s.self+1)
			}
			if s.self, s.firedAt = -1, e.drivenAt.Instant(); s.seen.AddTrue(s.history, avatar.ID, s.firedAt) {
				s.self = s.seen.Len() - 1
			}
		}
		if s.self >= 0 {
			s.seen.State(s.self, &s.state)
		}
	}
	return true
}

func (s *stage[S, I]) muzzle() geom.Vec3 { return s.rules.muzzle(&s.state, s.seen.Position(s.self)) }

// lessSpent writes the shooter's state at an instant, less what their earlier shots have spent since then,
// which the history of that instant does not show. It reports false if one of them spent something unknown.
func (s *stage[S, I]) lessSpent(state *S, at wire.Instant) bool {
	arsenal := &s.claim.player.arsenal
	if s.truth.Clear(); !s.truth.AddTrue(s.history, s.shooter, at) || !arsenal.spentAfter(at.Floor(), s.world.tick, s.spent) {
		return false
	}
	s.truth.State(0, state)
	if slices.ContainsFunc(s.spent, func(change int32) bool { return change != 0 }) {
		s.rules.state.Pack(s.values, state)
		for i, c := range s.rules.state.Of(s.values).Columns {
			if s.spent[i] != 0 {
				s.values[i] = c.Clamp(s.truth.Bodies[0].Row().Values[i] + s.spent[i])
			}
		}
		s.rules.state.Unpack(state, s.values)
	}
	for _, owed := range arsenal.spends {
		if owed.shot < s.claim.Number && (owed.madeAt == 0 || owed.madeAt > at.Floor()) {
			s.rules.Weapons[owed.weapon].Fire(state)
		}
	}
	return true
}

func (s *stage[S, I]) loadCover() {
	if s.hasCover {
		return
	}
	s.hasCover, s.covering = true, s.covering[:0]
	for len(s.finders) <= s.claim.player.group {
		s.finders = append(s.finders, coverFinder[S]{hitboxes: s.rules.Hitboxes})
	}
	finder := &s.finders[s.claim.player.group]
	for i := range s.seen.Bodies {
		if i != s.self && finder.mayCover(s.seen, i) && s.gunnery.addCover(s.seen, i) {
			s.covering = append(s.covering, s.seen.Bodies[i].ID)
		}
	}
}

// clear reports whether a muzzle can be moved to the claimed origin without passing a wall or cover.
func (s *stage[S, I]) clear(muzzle, origin geom.Vec3) bool {
	path := lagcomp.Between(muzzle, origin)
	if path.Range < 2.0/volley.OriginSteps {
		return true
	}
	s.loadCover()
	casts := s.rules.Weapons[s.claim.Weapon].Launch == nil
	return !slices.ContainsFunc(s.gunnery.Walls, func(wall lagcomp.Shape) bool {
		// A ray that starts inside something goes nowhere, so there is nothing to refuse.
		_, crossed := wall.Intersect(path)
		return crossed && (!casts || wall.Distance(origin) > 0)
	})
}

// cast fires the shot in hand along its aim, and also returns the body of each hit.
func (s *stage[S, I]) cast(aim lagcomp.Ray) (*Trace, []int) {
	weapon := &s.rules.Weapons[s.claim.Weapon]
	if s.gunnery.needsCover(weapon) {
		s.loadCover()
	}
	trace := s.gunnery.cast(weapon, aim, s.claim.dice, s.seen, s.self, true)
	return trace, s.gunnery.struck
}

// drift returns how far a body was drawn from where a client that lost nothing had it.
func (s *stage[S, I]) drift(body *pose.Body) float64 {
	if !s.hasLossless {
		view, p := s.claim.View, s.claim.player
		newest := min((view.At + s.terms.Period.Instant(s.terms.RenderDelay)).Floor(), p.lastSent)
		view.Held, view.EaseFrom = shelf{ring: p.sent, terms: s.terms}.heldUpTo(max(newest, view.Held.Newest)), wire.Held{}
		s.lossless.Load(p.sent, &view)
		s.hasLossless = true
	}
	last := func() *pose.Body { return &s.lossless.Bodies[len(s.lossless.Bodies)-1] }
	switch {
	case body.Predicted:
		return 0
	case s.lossless.Add(body.ID) && last().Since == body.Since:
	case living(s.rules, s.world, body) != nil && s.lossless.AddTrue(s.history, body.ID, s.claim.View.At):
		// It had left the shooter's view, and can still be hurt.
	default:
		// It is gone or has teleported, so it takes no damage and needs no protection.
		return 0
	}
	return last().Position.Dist(body.Position.Sub(body.Carried))
}

// living returns the present entity of a body, if it is still the same life.
func living[S, I any](rules *rules[S, I], w *World[S], body *pose.Body) *Entity[S] {
	if e := w.Get(body.ID); e != nil && !e.cut && e.since <= body.Since && rules.alive(&e.State) {
		return e
	}
	return nil
}
