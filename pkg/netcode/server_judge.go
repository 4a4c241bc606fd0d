package netcode

import (
	"cmp"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// claim is a shot that waits for the server to reach the instant it was fired at.
type claim struct {
	wire.Shot
	player  *player
	refusal lagcomp.Reason // found on arrival
}

// judge decides each shot once.
type judge[S, I any] struct {
	*Server[S, I]
	claims, due []claim
	records     batch[ShotRecord]
	shapes      batch[lagcomp.Shape]

	seen    *pose.Scene[S] // the shooter's frame
	other   *pose.Scene[S] // whichever view it is being compared with
	present *pose.Scene[S]
	caster  lagcomp.Caster

	// The shot in hand.
	claim   *claim
	shooter wire.ID
	shot    Shot[S]
	state   S // the shooter's, as it fired
	scratch []lagcomp.Shape
}

func (j *judge[S, I]) init(s *Server[S, I]) {
	j.Server, j.caster = s, lagcomp.Caster{Walls: s.world.walls, Reach: s.rules.Reach}
	j.shot.seen = j.rewound
	j.newScenes()
}

func (j *judge[S, I]) newScenes() {
	for _, scene := range []**pose.Scene[S]{&j.seen, &j.other, &j.present} {
		*scene = pose.NewScene(j.rules.state, j.rules.layout, j.terms, j.hitboxes)
	}
}

func (j *judge[S, I]) hitboxes(target *S, shapes []lagcomp.Shape) []lagcomp.Shape {
	return j.rules.shapes(j.claim.Weapon, &j.state, target, shapes)
}

func (j *judge[S, I]) enqueue(p *player, shot *wire.Shot, refusal lagcomp.Reason) {
	p.queued++
	j.claims = append(j.claims, claim{*shot, p, refusal})
}

// extract moves the claims that match into j.due.
func (j *judge[S, I]) extract(match func(*claim) bool) {
	j.due = j.due[:0]
	waiting := j.claims[:0]
	for i := range j.claims {
		if c := &j.claims[i]; match(c) {
			c.player.queued--
			j.due = append(j.due, *c)
		} else {
			waiting = append(waiting, *c)
		}
	}
	j.claims = waiting
}

// dismiss refuses the shots of a client that has gone, so that each still has its record.
func (j *judge[S, I]) dismiss(p *player) {
	j.extract(func(c *claim) bool { return c.player == p })
	for i := range j.due {
		record := j.open(&j.due[i], j.world.Time())
		record.Reason = lagcomp.ShooterLeft
		j.stats.Refusals++
	}
}

// decide judges the shots that are due, and reports whether any may have changed the world.
func (j *judge[S, I]) decide(now time.Duration) (applied bool) {
	tick := j.world.tick.Instant()
	j.extract(func(c *claim) bool { return c.refusal != "" || c.View.Own <= tick })
	if len(j.due) == 0 {
		return false
	}
	slices.SortStableFunc(j.due, func(a, b claim) int { return cmp.Compare(a.View.Own, b.View.Own) })
	j.present.Rewind(j.history, tick)
	for i := range j.due {
		j.claim = &j.due[i]
		record := j.open(j.claim, max(now, j.world.Time()))
		if record.Reason = j.check(record); record.Reason == "" {
			j.fire(record)
		}
		verdict := wire.Verdict{Shot: record.Number, Outcome: string(record.Outcome), Reason: string(record.Reason), Damage: record.Damage}
		switch record.Outcome {
		case lagcomp.Hit:
			verdict.Target, verdict.Part = record.Target, record.Part
			j.stats.Hits++
		case lagcomp.Miss:
			j.stats.Misses++
		case lagcomp.Launched:
			j.stats.Launches++
		case lagcomp.Refused:
			j.stats.Refusals++
		}
		j.out.add(j.claim.player.ID, Ordered, j.encoder.Verdict(&verdict))
		applied = applied || record.Outcome != lagcomp.Refused
	}
	return applied
}

// open starts a shot's record, as a refusal.
func (j *judge[S, I]) open(c *claim, now time.Duration) *ShotRecord {
	view := j.terms.Period.Duration(c.View.At)
	return &j.records.add(ShotRecord{
		Player: c.player.Player, Number: c.Number, Weapon: j.rules.Weapons[c.Weapon].Name, Outcome: lagcomp.Refused,
		View: view, Rewind: now - view, RTT: c.player.rtt.Smoothed, Origin: c.Origin, Dir: c.Dir,
	})[0]
}

// check rebuilds the shooter's frame, and returns why the shot cannot be fired from it, or "".
func (j *judge[S, I]) check(record *ShotRecord) lagcomp.Reason {
	c, p := j.claim, j.claim.player
	if c.refusal != "" {
		return c.refusal
	}
	// The tick's own time, so that the verdict does not depend on how late the tick ran.
	record.Rewind = j.world.Time() - record.View
	oldest := j.world.tick.Instant() - j.terms.Period.Instant(j.terms.MaxRewind)
	if min(c.View.At, c.View.Own+wire.MaxInputDelay*wire.OneTick) < oldest || !j.seen.Draw(p.sent, &c.View) {
		return lagcomp.TooOld
	}
	j.seen.AddPredicted(j.history)

	avatar := avatarRow(j.rules.layout, p.sent.Get(c.View.Held.Newest), p.ID)
	if avatar == nil {
		return lagcomp.ShooterDead
	}
	j.shooter = avatar.ID
	self := j.seen.Index(avatar.ID)
	if self < 0 {
		return lagcomp.ShooterDead
	}
	j.seen.State(self, &j.state)
	if !j.rules.alive(&j.state) {
		return lagcomp.ShooterDead
	}
	muzzle := j.rules.muzzle(&j.state, j.seen.Position(self))
	if off := muzzle.Dist(c.Origin); !(off <= j.config.MuzzleLimit) {
		if j.seen.Bodies[self].Since > avatar.Since {
			// It has respawned or teleported, and its player has yet to hear.
			return lagcomp.ShooterDead
		}
		record.OffBy = off
		return lagcomp.MuzzleFar
	}
	if !j.caster.Clear(muzzle, c.Origin) {
		return lagcomp.MuzzleBlocked
	}
	weapon := &j.rules.Weapons[c.Weapon]
	if c.View.Own < p.readyAt[c.Weapon] || weapon.Ready != nil && !weapon.Ready(&j.state) {
		return lagcomp.WeaponNotReady
	}
	// Shots spend ammunition in the present, where the history does not show it yet.
	if present := j.living(&j.seen.Bodies[self]); present != nil && weapon.Ready != nil && !weapon.Ready(&present.State) {
		return lagcomp.WeaponNotReady
	}
	p.readyAt[c.Weapon] = c.View.Own + j.terms.Period.Instant(weapon.Cooldown)
	return ""
}

// avatarRow finds a player's avatar in a table that was sent to them.
func avatarRow(layout *delta.Layout, table *delta.Table, id wire.PlayerID) *delta.Row {
	for _, row := range table.Rows {
		if meta := layout.Meta(row.Values); meta.Owner == id && meta.Role&delta.RoleAvatar != 0 && row.Gone == 0 {
			return row
		}
	}
	return nil
}

// fire casts or launches a shot that passed the checks, and lets the game apply it.
func (j *judge[S, I]) fire(record *ShotRecord) {
	c, weapon := j.claim, &j.rules.Weapons[j.claim.Weapon]
	j.shot = Shot[S]{
		Player: c.player.Player, Shooter: j.world.Get(j.shooter), Weapon: c.Weapon, seen: j.shot.seen,
		Ray: lagcomp.Ray{Origin: c.Origin, Dir: c.Dir, Range: weapon.Range},
	}
	if weapon.Launch != nil {
		j.shot.Launched = j.launch(c.player.ID, &j.state, &c.Shot)
		record.Outcome, record.Reason, record.Target = lagcomp.Launched, lagcomp.Spawned, j.shot.Launched.id
	} else if !j.cast(record) {
		return
	}
	if j.rules.Shot != nil {
		j.rules.Shot(&j.world, &j.shot)
		record.Damage = j.shot.Damage
	}
}

// cast sends the ray through the shooter's frame, and reports whether the shot stands.
func (j *judge[S, I]) cast(record *ShotRecord) bool {
	ray := &j.shot.Ray
	impact := j.caster.Cast(*ray, j.seen, j.seen.Index(j.shooter))
	if impact.Outcome == lagcomp.Hit {
		body := &j.seen.Bodies[impact.Target]
		j.loadLossless()
		if record.OffBy = j.drift(body); record.OffBy > j.config.DriftLimit {
			record.Reason = lagcomp.Drift
			return false
		}
		if j.shot.Target, j.shot.Part = j.living(body), impact.Part; j.shot.Target == nil {
			impact.Reason = lagcomp.TargetGone
		}
	}
	record.Outcome, record.Reason, record.OffBy = impact.Outcome, impact.Reason, 0
	record.Part, record.Gap, record.Distance, record.Cover = impact.Part, impact.Gap, impact.Distance, impact.Cover
	if impact.Target >= 0 {
		j.describeTarget(record, impact.Target, ray.At(impact.Distance))
	}

	record.PresentOutcome = j.caster.Strike(*ray, j.present, j.present.Index(j.shooter)).Outcome
	j.other.Rewind(j.history, j.claim.View.At)
	record.TimestampOutcome = j.caster.Strike(*ray, j.other, j.other.Index(j.shooter)).Outcome
	ray.Range = impact.Distance
	return true
}

func (j *judge[S, I]) describeTarget(record *ShotRecord, index int, struck geom.Vec3) {
	body := &j.seen.Bodies[index]
	record.Target, record.TargetPos = body.ID, body.Position
	j.scratch = j.seen.Shapes(index, j.scratch[:0])
	record.Hitboxes = j.shapes.add(j.scratch...)
	if owner := j.player(j.rules.layout.Meta(body.Row().Values).Owner); owner != nil {
		record.TargetOwner = owner.Player
	}
	now := j.present.Index(body.ID)
	if now < 0 {
		return
	}
	record.TargetExists, record.PresentPos = true, j.present.Position(now)
	if record.Reason == lagcomp.Struck {
		sight := lagcomp.Between(record.Origin, struck.Add(record.PresentPos.Sub(body.Position)))
		record.BehindCover = j.caster.Covered(sight, j.present)
	}
}

// loadLossless points j.other at what the shooter would have drawn from had nothing been lost.
func (j *judge[S, I]) loadLossless() {
	view, sent := j.claim.View, j.claim.player.sent
	every := wire.Tick(j.terms.SnapshotEvery)
	newest := min((view.At + j.terms.Period.Instant(j.terms.RenderDelay)).Floor(), j.claim.player.lastSent)
	view.Held, view.EaseFrom = heldIn(sent, max(newest/every*every, view.Held.Newest), &j.terms), wire.Held{}
	j.other.Load(sent, &view)
}

// drift returns how far a body was drawn from its place in the lossless view.
func (j *judge[S, I]) drift(body *pose.Body) float64 {
	last := func() *pose.Body { return &j.other.Bodies[len(j.other.Bodies)-1] }
	switch {
	case body.Predicted:
		return 0
	case j.other.Add(body.ID) && last().Since == body.Since:
	case j.living(body) != nil && j.other.AddTrue(j.history, body.ID, j.claim.View.At):
		// It had left the shooter's view, and can still be hurt.
	default:
		// It is gone or has teleported, so it takes no damage and needs no protection.
		return 0
	}
	return last().Position.Dist(body.Position)
}

// living returns the present entity of a body, if it is still the same life.
func (j *judge[S, I]) living(body *pose.Body) *Entity[S] {
	if e := j.world.Get(body.ID); e != nil && !e.cut && e.since <= body.Since && j.rules.alive(&e.State) {
		return e
	}
	return nil
}

func (j *judge[S, I]) rewound(yield func(*Entity[S], []lagcomp.Shape) bool) {
	j.loadLossless()
	for i := range j.seen.Bodies {
		body := &j.seen.Bodies[i]
		if e := j.living(body); e != nil && body.ID != j.shooter && j.drift(body) <= j.config.DriftLimit {
			if j.scratch = j.seen.Shapes(i, j.scratch[:0]); len(j.scratch) > 0 && !yield(e, j.scratch) {
				return
			}
		}
	}
}

// heldIn describes the tables that a ring has, from the newest at or before the given snapshot.
func heldIn(ring *delta.Ring, newest wire.Tick, terms *wire.Terms) wire.Held {
	every := wire.Tick(terms.SnapshotEvery)
	for ; ring.Get(newest) == nil; newest -= every {
		if ring.Expired(newest) {
			return wire.Held{}
		}
	}
	held := wire.Held{Newest: newest}
	for age := range terms.Window() {
		if ring.Get(newest-wire.Tick(age+1)*every) == nil {
			held.Drop(age + 1)
		}
	}
	return held
}
