package netcode

import (
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/ballistics"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// maxShotWait is how long before the instant of its firing a shot may arrive.
	maxShotWait = 600 * time.Millisecond
	// fireCatchUp is how much of a cooldown a held trigger can make up: a frame at 30 a second, and some.
	fireCatchUp = 50 * time.Millisecond
)

// claim is a shot that waits for the server to reach the instant it was fired at.
type claim struct {
	wire.Shot
	player  *player
	arrived time.Duration
	refusal lagcomp.Reason // found on arrival
	dice    ballistics.Dice
}

// checker has every check of a claim, in the order of docs/shots.md. Each returns the reason for a
// refusal, or "". Its parts give evidence and decide nothing.
type checker[S, I any] struct {
	rules                   *rules[S, I]
	terms                   *wire.Terms
	world                   *World[S]
	muzzleLimit, driftLimit float64

	stage      *stage[S, I]
	understudy *understudy[S, I]
	state      S // scratch
}

// onArrival checks a claim's view against the time, and against all that its client has said before the
// packet that brought it.
func (k *checker[S, I]) onArrival(c *claim, packet *wire.Input) lagcomp.Reason {
	period, view, w := k.terms.Period, &c.View, c.player.witness
	now := period.Instant(c.arrived)
	if view.At > now || view.Own > now+period.Instant(maxShotWait) || view.Own > packet.Clock {
		return lagcomp.Future
	}
	if oldest := now - period.Instant(k.terms.MaxRewind); view.At < oldest || view.Own < oldest-c.player.inputDelay.Instant() {
		return lagcomp.TooOld
	}
	if view.Held.Newest == 0 {
		return lagcomp.UnsentSnapshot
	}
	for _, held := range [...]*wire.Held{&view.Held, &view.EaseFrom} {
		if reason := k.wasSent(held, c.player); reason != "" {
			return reason
		}
	}

	easing, eased := view.EaseFrom.Newest != 0, view.At-view.EaseAt
	switch {
	case w.Late(view) && w.Trailing():
		return lagcomp.TooOld
	case !w.Follow(now, view):
		return lagcomp.RestartLimit
	case w.Late(view), w.Precedes(view):
		return lagcomp.Backdated
	case w.Jumps(view), view.At > packet.View.At+wire.OneTick, easing && (eased < 0 || eased > period.Instant(k.terms.Ease)):
		return lagcomp.ViewJumped
	case w.Hides(&view.Held, view.Own), easing && w.Hides(&view.EaseFrom, view.Own-eased*3/2-1):
		return lagcomp.HiddenSnapshot
	}
	if w.Believe(view); view.Own < c.player.arsenal.readyAt[c.Weapon] {
		return lagcomp.WeaponNotReady
	}
	return ""
}

func (k *checker[S, I]) wasSent(held *wire.Held, p *player) lagcomp.Reason {
	for age := range k.terms.Window() + 1 {
		if tick := held.Newest - wire.Tick(age*k.terms.SnapshotEvery); held.Has(age) && p.sent.Get(tick) == nil {
			if tick > 0 && p.sent.Expired(tick) {
				return lagcomp.TooOld
			}
			return lagcomp.UnsentSnapshot
		}
	}
	return ""
}

// whenDue sets the stage for a claim, and checks the shooter. For MuzzleFar it also says how far.
func (k *checker[S, I]) whenDue(c *claim) (_ lagcomp.Reason, offBy float64) {
	switch {
	case c.View.Held.Newest != 0 && c.View.Held.Newest < k.world.terrain.Since:
		return lagcomp.LevelChanged, 0
	case c.refusal != "":
		return c.refusal, 0
	case !k.stage.set(c):
		return lagcomp.TooOld, 0
	case k.stage.self < 0 || !k.alive(c):
		return lagcomp.ShooterDead, 0
	case !k.ready(c):
		return lagcomp.WeaponNotReady, 0
	}
	return k.muzzle(c)
}

// alive reports whether the shooter lived at the instant of firing, and in the life that its client knew
// of. Input delay puts that instant in the past, and a death that the frame shows or the client has been
// told of counts all the same.
func (k *checker[S, I]) alive(c *claim) bool {
	e, view := k.world.find(k.stage.shooter), &c.View
	if e == nil || !k.rules.alive(&k.stage.state) {
		return false
	}
	from, to := min(view.Own.Floor(), view.Held.Newest), max(view.Own.Floor(), view.At.Floor(), view.Held.Newest)
	return e.diedAt <= from || e.diedAt > to
}

// ready reports whether the weapon could fire at that instant, given the shots fired before it.
func (k *checker[S, I]) ready(c *claim) bool {
	ready, own := k.rules.Weapons[c.Weapon].Ready, k.stage.firedAt
	readyAt := func(at wire.Instant) bool { return k.stage.lessSpent(&k.state, at) && ready(&k.state) }
	switch {
	case ready == nil:
		return true
	case c.player.arsenal.spentIn(own.Ceil()):
		// The history blends such a spend in over the tick, and the client does not.
		return readyAt(own.Floor().Instant()) || readyAt(own.Ceil().Instant())
	}
	return readyAt(own)
}

// muzzle checks that a shot starts near where the shooter truly was, or else near where an honest client
// would have drawn them, with nothing in between.
func (k *checker[S, I]) muzzle(c *claim) (_ lagcomp.Reason, offBy float64) {
	truth := k.stage.muzzle()
	reason, offBy := lagcomp.MuzzleFar, truth.Dist(c.Origin)
	explains := func(muzzle geom.Vec3) bool {
		off := muzzle.Dist(c.Origin)
		if offBy = min(offBy, off); !(off <= k.muzzleLimit) {
			return false
		}
		reason = lagcomp.MuzzleBlocked
		return k.stage.clear(muzzle, c.Origin)
	}
	if explains(truth) || k.understudy.anyMuzzle(c, k.world.tick, explains) {
		return "", 0
	}
	if reason == lagcomp.MuzzleBlocked {
		offBy = 0
	}
	return reason, offBy
}

// onHit checks that loss, real or faked, did not have a target drawn too far from its path.
func (k *checker[S, I]) onHit(body *pose.Body) (_ lagcomp.Reason, offBy float64) {
	if offBy = k.stage.drift(body); offBy > k.driftLimit {
		return lagcomp.Drift, offBy
	}
	return "", 0
}
