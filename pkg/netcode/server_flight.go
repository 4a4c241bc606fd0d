package netcode

import (
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// flight is a launched entity whose weapon has a Strike.
type flight[S any] struct {
	entity  *Entity[S]
	shooter wire.ID
	state   S // the shooter's, at firing
	at      geom.Vec3
	struck  []wire.ID

	// Until this instant of the shooter's own timeline, targets are drawn as far behind it as they were then.
	rewindUntil, lag wire.Instant
}

// flights launches entities, and finds the targets that they meet.
type flights[S, I any] struct {
	rules   *rules[S, I]
	terms   *wire.Terms
	world   *World[S]
	history *pose.History
	docket  *docket

	flying        []*flight[S]
	current       *flight[S]
	seen, present *pose.Scene[S]
	presentAt     wire.Tick
	gunnery       gunnery[S]
	packed        packed
	hit           Hit
	still         I
}

func newFlights[S, I any](rules *rules[S, I], terms *wire.Terms, world *World[S], history *pose.History, docket *docket) *flights[S, I] {
	f := &flights[S, I]{
		rules: rules, terms: terms, world: world, history: history, docket: docket,
		gunnery: newGunnery[S](world.terrain, rules.Reach), packed: newPacked(rules.state.Width()),
	}
	hitboxes := func(target *S, shapes []lagcomp.Shape) []lagcomp.Shape {
		return rules.shapes(f.current.entity.launcher.weapon, &f.current.state, target, shapes)
	}
	f.seen, f.present = pose.NewScene(rules.state, rules.layout, *terms, hitboxes), pose.NewScene(rules.state, rules.layout, *terms, hitboxes)
	return f
}

// launch spawns what a shot fired at an earlier tick, and steps it up to the present.
func (f *flights[S, I]) launch(c *claim, shooter wire.ID, state *S, dir geom.Vec3) *Entity[S] {
	p, w, weapon := c.player, f.world, &f.rules.Weapons[c.Weapon]
	e := &Entity[S]{
		State: weapon.Launch(state, c.Origin, dir), Predicted: true,
		id: wire.LaunchedID(p.ID, c.Number), owner: p.ID, launcher: launcher{p, c.Weapon},
	}
	f.rules.state.Unshare(&e.State)
	w.insert(e)
	f.rules.quantise(e, &f.packed)
	p.launches = slices.DeleteFunc(p.launches, func(l launched) bool { return w.Time()-l.firedAt > spawnTimeout })
	p.launches = append(p.launches, launched{e.id, c.View.Own.Floor(), f.packed.clone(), w.Time(), w.tick})

	var fl *flight[S]
	if weapon.Strike != nil {
		fl = &flight[S]{
			entity: e, shooter: shooter, state: *state, at: w.position(&e.State),
			rewindUntil: c.View.Own + f.terms.Period.Instant(weapon.Rewind), lag: c.View.Own - c.View.At,
		}
		f.rules.state.Unshare(&fl.state)
		f.flying = append(f.flying, fl)
	}
	present := w.tick
	defer func() { w.tick = present }()
	for tick := c.View.Own.Floor() + 1; tick <= present && !e.removed; tick++ {
		w.tick = tick
		f.rules.step(w, e, &f.still)
		f.rules.quantise(e, &f.packed)
		if w.tick = present; fl != nil {
			f.meet(fl, tick)
		}
	}
	return e
}

// advance follows each flight through the tick that has just been made, and reports whether any struck.
func (f *flights[S, I]) advance() (struck bool) {
	f.flying = slices.DeleteFunc(f.flying, func(fl *flight[S]) bool { return fl.entity.gone != 0 && fl.entity.gone < f.world.tick })
	for _, fl := range f.flying {
		struck = f.meet(fl, f.world.tick) || struck
	}
	return struck
}

// meet sweeps a flight from where it last was, and reports whether it struck.
func (f *flights[S, I]) meet(fl *flight[S], tick wire.Tick) bool {
	e, weapon := fl.entity, f.rules.Weapons[fl.entity.launcher.weapon]
	to := f.world.position(&e.State)
	path := lagcomp.Between(fl.at, to)
	if fl.at, f.current = to, fl; path.Range == 0 || e.cut || e.since == tick && e.born != tick {
		path = lagcomp.Ray{Origin: to, Dir: geom.Vec3{Z: 1}}
	}
	scene := f.scene(fl, tick)
	// It goes through every target in its way, unless Strike removes it. Cover shields what is behind it, and Step
	// says whether it also stops the flight.
	weapon.Spread, weapon.Penetration, weapon.Resistance = 0, 1, stopAtCover
	self := scene.Index(fl.shooter)
	f.gunnery.setCover(&weapon, scene, self)
	trace, struck, removed := f.gunnery.cast(&weapon, path, 0, scene, self, false), false, e.removed
	for i := range trace.Hits {
		body := &scene.Bodies[f.gunnery.struck[i]]
		target := living(f.rules, f.world, body)
		if target == nil || target == e || slices.Contains(fl.struck, body.ID) || struck && (removed || e.removed) {
			continue
		}
		f.hit, fl.struck, struck = trace.Hits[i], append(fl.struck, body.ID), true
		f.hit.Passed = nil
		// Its place is taken first, so that the direct hit comes before the blast that Strike reports.
		at := len(f.docket.impacts)
		f.docket.impacts = append(f.docket.impacts, impact{e.id, e.launcher, lagcomp.Struck, f.hit.Point, f.world.hitRecord(target, f.hit, body.Position)})
		weapon.Strike(f.world, e, target, &f.hit)
		f.docket.impacts[at].hit.Damage = f.hit.Damage
	}
	return struck
}

func stopAtCover(shape lagcomp.Shape, _ float64) float64 {
	if shape.Cover {
		return 1
	}
	return 0
}

// scene returns the targets of a flight's tick: as its shooter draws them halfway through, or as they are.
func (f *flights[S, I]) scene(fl *flight[S], tick wire.Tick) *pose.Scene[S] {
	if p := fl.entity.launcher.player; (tick-1).Instant() < fl.rewindUntil && f.rules.Weapons[fl.entity.launcher.weapon].Rewind > 0 && p.sent != nil {
		own := tick.Instant() - wire.OneTick/2
		view := wire.View{Own: own, At: own - fl.lag}
		newest := min((view.At + f.terms.Period.Instant(f.terms.RenderDelay)).Floor(), p.lastSent)
		if view.Held = (shelf{ring: p.sent, terms: f.terms}).heldUpTo(newest); view.Held.Newest != 0 && f.seen.Draw(p.sent, &view) {
			f.seen.AddPredicted(f.history)
			return f.seen
		}
	}
	if f.presentAt != f.world.tick {
		f.presentAt = f.world.tick
		f.present.Rewind(f.history, f.presentAt.Instant())
	}
	return f.present
}
