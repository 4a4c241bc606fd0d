package netcode

import (
	"cmp"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// maxQueuedShots bounds a player's unjudged shots. A packet with more is dropped, and they repeat.
const maxQueuedShots = 128

// docket is the shots that wait to be judged, and the records and verdicts of those that have been.
type docket struct {
	claims  []claim
	records batch[ShotRecord]
	shapes  batch[lagcomp.Shape]
	out     *outgoing
	encoder wire.Encoder
	stats   *ServerStats
}

// close counts a shot that has been decided, and answers it unless its client has gone.
func (d *docket) close(record *ShotRecord, answer bool) {
	verdict := wire.Verdict{Shot: record.Number, Outcome: string(record.Outcome), Reason: string(record.Reason), Damage: record.Damage}
	switch record.Outcome {
	case lagcomp.Hit:
		verdict.Target, verdict.Part = record.Target, record.Part
		d.stats.Hits++
	case lagcomp.Miss:
		d.stats.Misses++
	case lagcomp.Launched:
		d.stats.Launches++
	default:
		d.stats.Refusals++
	}
	if answer {
		d.out.add(record.Player.ID, Ordered, d.encoder.Verdict(&verdict))
	}
}

// judge decides each shot once, and applies it to the world.
type judge[S, I any] struct {
	rules  *rules[S, I]
	terms  *wire.Terms
	world  *World[S]
	docket *docket

	checker    checker[S, I]
	stage      *stage[S, I]
	comparison comparison[S, I]

	claim         claim // the one in hand
	shot          Shot[S]
	scratch       []lagcomp.Shape
	before, after []int32
	still         I
}

func newJudge[S, I any](rules, replayRules *rules[S, I], terms *wire.Terms, config *ServerConfig, world *World[S], history *pose.History, docket *docket) *judge[S, I] {
	stage := newStage(rules, terms, world, history)
	j := &judge[S, I]{
		rules: rules, terms: terms, world: world, docket: docket, stage: stage, comparison: newComparison(stage),
		checker: checker[S, I]{
			rules: rules, terms: terms, world: world, muzzleLimit: config.MuzzleLimit, driftLimit: config.DriftLimit,
			stage: stage, understudy: newUnderstudy(replayRules, terms, world, docket.stats),
		},
		before: make([]int32, rules.state.Width()), after: make([]int32, rules.state.Width()),
	}
	j.shot.seen = j.rewound
	return j
}

// hear queues the new shots of a packet, and then believes what it reports.
func (j *judge[S, I]) hear(now time.Duration, p *player, in *wire.Input) {
	for i := range in.Shots {
		if in.Shots[i].Number != p.lastShot+1 || p.dismissed {
			continue
		}
		if p.queued == maxQueuedShots {
			return // the report is from after the shots that are left, and would make them look backdated
		}
		p.lastShot++
		p.queued++
		j.docket.claims = append(j.docket.claims, claim{Shot: in.Shots[i], player: p, arrived: now})
		c := &j.docket.claims[len(j.docket.claims)-1]
		c.refusal = j.checker.onArrival(c, in)
	}
	p.witness.Observe(j.terms.Period.Instant(now), in)
}

// dismiss refuses a player's waiting shots, so that each still has its record.
func (j *judge[S, I]) dismiss(p *player, answer bool) {
	j.docket.claims = slices.DeleteFunc(j.docket.claims, func(c claim) bool {
		if c.player == p {
			j.docket.close(j.open(&c, lagcomp.ShooterLeft), answer)
		}
		return c.player == p
	})
}

// decide judges the shots that are due, in the order they were fired, and reports whether any may have
// changed the world.
func (j *judge[S, I]) decide() (applied bool) {
	d, done := j.docket, 0
	dueAt := func(c *claim) wire.Instant {
		if c.refusal != "" {
			return min(c.View.Own, j.world.tick.Instant())
		}
		return c.View.Own
	}
	slices.SortStableFunc(d.claims, func(a, b claim) int { return cmp.Compare(dueAt(&a), dueAt(&b)) })
	// Deferred, so that after a panic in the game's code each shot is either recorded or still waiting.
	defer func() { d.claims = slices.Delete(d.claims, 0, done) }()
	for done < len(d.claims) && dueAt(&d.claims[done]) <= j.world.tick.Instant() {
		j.claim = d.claims[done]
		done++
		applied = j.try(&j.claim) || applied
	}
	return applied
}

// open starts a shot's record, as a refusal.
func (j *judge[S, I]) open(c *claim, reason lagcomp.Reason) *ShotRecord {
	c.player.queued--
	view := j.terms.Period.Duration(c.View.At)
	return &j.docket.records.add(ShotRecord{
		Player: c.player.Player, Number: c.Number, Weapon: j.rules.Weapons[c.Weapon].Name, Outcome: lagcomp.Refused, Reason: reason,
		View: view, Rewind: c.arrived - view, RTT: c.player.rtt.Smoothed, Origin: c.Origin, Dir: c.Dir,
	})[0]
}

// try checks one shot, casts or launches it, and lets the game apply it. It reports whether it stood.
func (j *judge[S, I]) try(c *claim) bool {
	record := j.open(c, lagcomp.GameFailed)
	defer j.docket.close(record, true)
	if reason, offBy := j.checker.whenDue(c); reason != "" {
		record.Reason, record.OffBy = reason, offBy
		return false
	}
	weapon, period := &j.rules.Weapons[c.Weapon], j.terms.Period
	c.player.arsenal.cool(c.Weapon, c.View.Own, period.Instant(weapon.Cooldown), period.Instant(fireCatchUp))
	j.shot = Shot[S]{
		Player: c.player.Player, Shooter: j.world.Get(j.stage.shooter), Weapon: c.Weapon, seen: j.shot.seen,
		Ray: lagcomp.Ray{Origin: c.Origin, Dir: c.Dir, Range: weapon.Range},
	}
	if weapon.Launch != nil {
		j.shot.Launched = j.launch(c)
		record.Outcome, record.Reason, record.Target = lagcomp.Launched, lagcomp.Spawned, j.shot.Launched.id
	} else if !j.cast(record) {
		return false
	}
	if j.rules.Shot != nil {
		j.apply(c)
		record.Damage = j.shot.Damage
	}
	return true
}

// apply calls the game, and notes what the shot cost its shooter.
func (j *judge[S, I]) apply(c *claim) {
	shooter, ready := j.shot.Shooter, j.rules.Weapons[c.Weapon].Ready
	// A magazine that has been emptied or dropped since cannot show what a round costs.
	telling := j.rules.hasReady && shooter != nil && (ready == nil || ready(&shooter.State)) && j.rules.alive(&shooter.State)
	if telling {
		j.rules.state.Pack(j.before, &shooter.State)
	}
	j.rules.Shot(j.world, &j.shot)
	if telling {
		j.rules.state.Pack(j.after, &shooter.State)
		c.player.arsenal.learn(c.Weapon, j.before, j.after)
	}
	if telling || ready != nil || c.player.arsenal.costs[c.Weapon] != nil {
		c.player.arsenal.spend(c.Weapon, j.world.tick)
	}
}

// launch spawns what a shot fired at an earlier tick, and steps it up to the present.
func (j *judge[S, I]) launch(c *claim) *Entity[S] {
	p, w := c.player, j.world
	e := &Entity[S]{
		State: j.rules.Weapons[c.Weapon].Launch(&j.stage.state, c.Origin, c.Dir), Predicted: true,
		id: wire.LaunchedID(p.ID, c.Number), owner: p.ID,
	}
	w.insert(e)
	j.rules.quantise(e, j.before)
	p.launches = slices.DeleteFunc(p.launches, func(l launched) bool { return w.Time()-l.firedAt > spawnTimeout })
	p.launches = append(p.launches, launched{e.id, c.View.Own.Floor(), slices.Clone(j.before), w.Time(), w.tick})

	present := w.tick
	defer func() { w.tick = present }()
	for w.tick = c.View.Own.Floor() + 1; w.tick <= present; w.tick++ {
		j.rules.step(w, e, &j.still)
		j.rules.quantise(e, j.before)
	}
	return e
}

// cast sends the ray through the shooter's frame, and reports whether the shot stands.
func (j *judge[S, I]) cast(record *ShotRecord) bool {
	ray, seen := &j.shot.Ray, j.stage.seen
	impact := j.stage.cast(*ray)
	if impact.Outcome == lagcomp.Hit {
		body := &seen.Bodies[impact.Target]
		if reason, offBy := j.checker.onHit(body); reason != "" {
			record.Reason, record.OffBy = reason, offBy
			return false
		}
		if j.shot.Target, j.shot.Part = j.stage.living(body), impact.Part; j.shot.Target == nil {
			impact.Reason = lagcomp.TargetGone
		}
	}
	record.Outcome, record.Reason = impact.Outcome, impact.Reason
	record.Part, record.Gap, record.Distance, record.Cover = impact.Part, impact.Gap, impact.Distance, impact.Cover
	if impact.Target >= 0 {
		body := &seen.Bodies[impact.Target]
		j.scratch = seen.Shapes(impact.Target, j.scratch[:0])
		record.Target, record.TargetPos, record.Hitboxes = body.ID, body.Position, j.docket.shapes.add(j.scratch...)
		record.TargetOwner, _ = j.world.Player(j.rules.layout.Meta(body.Row().Values).Owner)
	}
	j.comparison.fill(record, *ray, ray.At(impact.Distance))
	ray.Range = impact.Distance
	return true
}

func (j *judge[S, I]) rewound(yield func(*Entity[S], []lagcomp.Shape) bool) {
	seen := j.stage.seen
	for i := range seen.Bodies {
		if i == j.stage.self {
			continue
		}
		body := &seen.Bodies[i]
		j.scratch = seen.Shapes(i, j.scratch[:0])
		e := j.stage.living(body)
		if e != nil {
			if reason, _ := j.checker.onHit(body); reason != "" {
				e = nil
			}
		}
		if e == nil {
			// What cannot be hurt stops shots all the same.
			j.scratch = slices.DeleteFunc(j.scratch, func(s lagcomp.Shape) bool { return !s.Cover })
			if e = j.world.find(body.ID); e == nil && len(j.scratch) > 0 {
				e = &Entity[S]{id: body.ID, removed: true}
				seen.State(i, &e.State)
			}
		}
		if len(j.scratch) > 0 && !yield(e, j.scratch) {
			return
		}
	}
}
