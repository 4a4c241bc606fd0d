package netcode

import (
	"cmp"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/ballistics"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// maxQueuedShots bounds a player's unjudged shots. A packet with more is dropped, and they repeat.
const maxQueuedShots = 128

// judge decides each shot once, and applies it to the world.
type judge[S, I any] struct {
	rules  *rules[S, I]
	terms  *wire.Terms
	world  *World[S]
	docket *docket

	checker    checker[S, I]
	stage      *stage[S, I]
	comparison comparison[S, I]
	flights    *flights[S, I]

	claim         claim // the one in hand
	shot          Shot[S]
	scratch       []lagcomp.Shape
	before, after []int32
	tally         tally[S]
}

func newJudge[S, I any](rules, replayRules *rules[S, I], terms *wire.Terms, config *ServerConfig, world *World[S], history *pose.History, docket *docket) *judge[S, I] {
	stage := newStage(rules, terms, world, history)
	j := &judge[S, I]{
		rules: rules, terms: terms, world: world, docket: docket, stage: stage, comparison: newComparison(stage),
		flights: newFlights(rules, terms, world, history, docket),
		checker: checker[S, I]{
			rules: rules, terms: terms, world: world, muzzleLimit: config.MuzzleLimit, driftLimit: config.DriftLimit,
			stage: stage, understudy: newUnderstudy(replayRules, terms, world, stage.seen, docket.stats),
		},
		before: make([]int32, rules.state.Width()), after: make([]int32, rules.state.Width()),
	}
	j.shot.seen, j.tally.reported = j.rewound, j.reported
	j.tally.living = func(body int) *Entity[S] { return living(rules, world, &stage.seen.Bodies[body]) }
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
		j.charge(c)
	}
	p.witness.Observe(j.terms.Period.Instant(now), in)
}

// charge takes from a shooter what a shot that has arrived costs them, whatever its verdict is to be.
func (j *judge[S, I]) charge(c *claim) {
	p, weapon, period := c.player, &j.rules.Weapons[c.Weapon], j.terms.Period
	c.dice = ballistics.NewDice(p.seed, c.Weapon, p.fired[c.Weapon])
	p.fired[c.Weapon]++
	latest := period.Instant(c.arrived + maxShotWait)
	// A refused shot moves the spread on, so it must not be a quick way to a better pattern.
	if c.refusal == "" || weapon.Spread > 0 {
		p.arsenal.cool(c.Weapon, min(c.View.Own, latest), period.Instant(weapon.Cooldown), period.Instant(fireCatchUp))
	}
	if weapon.Fire != nil && !refunds(c.refusal) {
		owed := newSpend(&c.Shot, p.inputDelay)
		owed.due = min(owed.due, latest.Ceil()+2+p.inputDelay)
		p.arsenal.spends = append(p.arsenal.spends, owed)
	}
}

// dismiss refuses a player's waiting shots, so that each still has its record. The verdicts go to to, if any.
func (j *judge[S, I]) dismiss(p, to *player) {
	j.docket.claims = slices.DeleteFunc(j.docket.claims, func(c claim) bool {
		if c.player == p {
			j.docket.close(j.open(&c, lagcomp.ShooterLeft), c.View, to)
		}
		return c.player == p
	})
}

// decide follows the projectiles, and judges the shots that are due in the order they were fired. It reports
// whether any may have changed the world.
func (j *judge[S, I]) decide() (applied bool) {
	d, done := j.docket, 0
	applied = j.flights.advance()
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
	j.tally.hits = closeImpacts(d, j.rules.Weapons, j.world, j.tally.hits)
	return applied
}

// open starts a shot's record, as a refusal.
func (j *judge[S, I]) open(c *claim, reason lagcomp.Reason) *ShotRecord {
	c.player.queued--
	view := j.terms.Period.Duration(c.View.At)
	return &j.docket.records.add(ShotRecord{
		Player: c.player.Player, Number: c.Number, Weapon: j.rules.Weapons[c.Weapon].Name, Outcome: lagcomp.Refused, Reason: reason,
		View: view, Rewind: c.arrived - view, RTT: c.player.rtt.Smoothed, Origin: c.Origin, Dir: c.Dir,
		Mesh: j.world.Mesh(),
	})[0]
}

// try checks one shot, casts or launches it, and lets the game apply it. It reports whether it stood.
func (j *judge[S, I]) try(c *claim) bool {
	record := j.open(c, lagcomp.GameFailed)
	defer j.docket.close(record, c.View, c.player)
	if reason, offBy := j.checker.whenDue(c); reason != "" {
		if record.Reason, record.OffBy, record.Limit = reason, offBy, j.checker.muzzleLimit; refunds(reason) {
			c.player.arsenal.refund(c.Number)
		}
		return false
	}
	weapon := &j.rules.Weapons[c.Weapon]
	j.tally.hits, j.tally.found = j.tally.hits[:0], j.tally.found[:0]
	j.shot = Shot[S]{
		Player: c.player.Player, Shooter: j.world.Get(j.stage.shooter), Weapon: c.Weapon, Number: c.Number, seen: j.shot.seen, tally: &j.tally,
		Ray: lagcomp.Ray{Origin: c.Origin, Dir: c.Dir, Range: weapon.Range},
	}
	if weapon.Launch != nil {
		j.shot.Ray.Dir = c.dice.Scatter(c.Dir, weapon.Spread)
		j.shot.Launched = j.flights.launch(c, j.stage.shooter, &j.stage.state, j.shot.Ray.Dir)
		record.Outcome, record.Reason, record.Target = lagcomp.Launched, lagcomp.Spawned, j.shot.Launched.id
	} else if !j.cast(record) {
		return false
	}
	if j.rules.Shot != nil {
		j.apply(c)
	}
	j.conclude(record)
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
		if j.rules.state.Pack(j.after, &shooter.State); j.rules.state.Of(j.before) != j.rules.state.Of(j.after) {
			copy(j.after, j.before)
		}
		c.player.arsenal.learn(c.Weapon, j.before, j.after)
	}
	if telling || ready != nil || c.player.arsenal.costs[c.Weapon] != nil {
		c.player.arsenal.spend(c.Weapon, j.world.tick)
	}
}

// cast sends the shot through the shooter's frame, and reports whether it stands.
func (j *judge[S, I]) cast(record *ShotRecord) bool {
	seen, weapon, t := j.stage.seen, &j.rules.Weapons[j.claim.Weapon], &j.tally
	trace, struck := j.stage.cast(j.shot.Ray)
	hurts := false
	for i, at := range struck {
		body := &seen.Bodies[at]
		if reason, offBy := j.checker.onHit(body); reason != "" {
			record.Reason, record.OffBy, record.Limit = reason, offBy, j.checker.driftLimit
			return false
		}
		owner, _ := j.world.Player(j.rules.layout.Meta(body.Row().Values).Owner)
		t.hits, t.found, hurts = append(t.hits, HitRecord{trace.Hits[i], owner, body.Position}), append(t.found, at), hurts || t.living(at) != nil
	}
	record.Outcome, record.Reason = trace.Outcome, trace.Reason
	if len(struck) > 0 {
		if j.shot.Target, j.shot.Part = t.living(struck[0]), trace.Part; !hurts {
			record.Reason = lagcomp.TargetGone
		}
	}
	record.Part, record.Gap, record.Distance, record.Cover = trace.Part, trace.Gap, trace.Distance, trace.Cover
	if !weapon.plain() || weapon.Spread > 0 {
		record.Rays, record.Radius = j.docket.rays.add(trace.Rays...), weapon.Radius
	}
	j.describe(record, trace.Target)
	j.comparison.fill(record, j.shot.Ray, trace.Hits)
	j.shot.Ray, j.shot.Rays = trace.Rays[0], trace.Rays
	return true
}

// describe gives a record a target of the shooter's frame, if the index is one.
func (j *judge[S, I]) describe(record *ShotRecord, index int) {
	if record.Target, record.TargetOwner, record.Hitboxes = 0, (Player{}), nil; index >= 0 {
		body := &j.stage.seen.Bodies[index]
		j.scratch = j.stage.seen.Shapes(index, j.scratch[:0])
		record.Target, record.TargetPos, record.Hitboxes = body.ID, body.Position, j.docket.shapes.add(j.scratch...)
		record.TargetOwner, _ = j.world.Player(j.rules.layout.Meta(body.Row().Values).Owner)
		if j.docket.takeDown != nil {
			j.docket.targetYaw = delta.Yaw(j.rules.layout, j.stage.seen.Blended(index))
		}
	}
}

// conclude puts the hits and their damage into a record. Whatever did damage is a hit.
func (j *judge[S, I]) conclude(record *ShotRecord) {
	t := &j.tally
	if record.Damage = j.shot.Damage; len(t.found) == 0 && (len(t.hits) > 0 || record.Outcome == lagcomp.Miss && record.Damage != 0) {
		if record.Outcome == lagcomp.Launched {
			for _, hit := range t.hits {
				j.docket.impacts = append(j.docket.impacts, impact{record.Target, j.shot.Launched.launcher, lagcomp.Reported, record.Origin, hit})
			}
			return
		}
		// The nearest target of the library's miss need not be whom the game hit.
		index := -1
		if len(t.hits) > 0 {
			index = j.stage.seen.Index(t.hits[0].Target)
		}
		j.describe(record, index)
		j.comparison.locate(record)
		record.Outcome, record.Reason, record.Part, record.Gap, record.Cover = lagcomp.Hit, lagcomp.Reported, "", 0, lagcomp.Shape{}
	}
	if len(t.hits) > 0 {
		if t.hits[0].Damage = cmp.Or(t.hits[0].Damage, j.shot.Damage); record.Reason == lagcomp.TargetGone && len(t.hits) > len(t.found) {
			record.Reason = lagcomp.Reported
		}
		j.docket.setHits(record, t.hits)
	}
}

// reported makes the record of a hit that the game found, where the shooter saw its target.
func (j *judge[S, I]) reported(target *Entity[S], part string, damage int) HitRecord {
	at := j.world.position(&target.State)
	if i := j.stage.seen.Index(target.id); i >= 0 {
		at = j.stage.seen.Position(i)
	}
	return j.world.hitRecord(target, Hit{Target: target.id, Part: part, Damage: damage, Point: at, Distance: at.Dist(j.claim.Origin), Power: 1}, at)
}

func (j *judge[S, I]) rewound(yield func(*Entity[S], []lagcomp.Shape) bool) {
	seen := j.stage.seen
	for i := range seen.Bodies {
		if i == j.stage.self {
			continue
		}
		body := &seen.Bodies[i]
		j.scratch = seen.Shapes(i, j.scratch[:0])
		e := living(j.rules, j.world, body)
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
