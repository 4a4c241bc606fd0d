package netcode

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/ballistics"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/volley"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Reasons why a shot is not fired. Nothing is sent, and no verdict follows.
var (
	ErrNotAlive = errors.New("the player has no living avatar in this frame")
	ErrNotReady = errors.New("the weapon is cooling down, or the game says that it is not ready")
)

// Sight is the part of a frame that a shot is made from. For a display that shows frames late, a copy
// stays good for 150 ms, or until a later frame is shown; see [ClientConfig.ManualPresent].
type Sight struct {
	Muzzle geom.Vec3 // where the player's shots start in this frame

	view   wire.View
	alive  bool
	client shooter
}

type shooter interface {
	fire(sight *Sight, weapon int, dir geom.Vec3) (uint32, error)
	present(view *wire.View)
}

// Shoot fires the game's first weapon; see [Sight.ShootWith].
func (s *Sight) Shoot(dir geom.Vec3) (shot uint32, err error) { return s.ShootWith(0, dir) }

// ShootWith fires one of [Game.Weapons] from the muzzle in a direction. The server judges the shot
// against exactly this frame, and one [Verdict] with the returned number follows. For a weapon that
// fires faster than frames are drawn, call it until it returns [ErrNotReady].
func (s *Sight) ShootWith(weapon int, dir geom.Vec3) (shot uint32, err error) {
	if !s.alive {
		return 0, ErrNotAlive
	}
	return s.client.fire(s, weapon, dir)
}

// Present says that this frame is now on screen; see [ClientConfig.ManualPresent].
func (s *Sight) Present() {
	if s.client != nil {
		s.client.present(&s.view)
	}
}

// Verdict is the server's answer to a shot. Target, Part and Damage are of its first hit.
type Verdict struct {
	Shot    uint32
	Outcome lagcomp.Outcome
	Reason  lagcomp.Reason
	Target  wire.ID // for a hit
	Part    string
	Damage  int
	Cover   string // for a miss, the material or the part that stopped it, if any did; protocol 1 does not say

	hits *[]Hit // if there are several; a pointer, so that verdicts can be compared
}

// Hits visits every hit: of each pellet, and of each target that one went through.
func (v Verdict) Hits() iter.Seq[Hit] {
	return func(yield func(Hit) bool) {
		switch {
		case v.hits != nil:
			slices.Values(*v.hits)(yield)
		case v.Outcome == lagcomp.Hit:
			yield(Hit{Target: v.Target, Part: v.Part, Damage: v.Damage})
		}
	}
}

// trigger numbers a client's shots, and holds each weapon to its rate.
type trigger struct {
	last    uint32
	open    []uint32       // fired, and not yet answered
	readyAt []wire.Instant // by weapon
	fired   []uint32       // by weapon, on this connection
	seed    uint64
	catchUp wire.Instant
}

func newTrigger(welcome *wire.Welcome, weapons int) trigger {
	t := trigger{last: welcome.LastShot, readyAt: make([]wire.Instant, weapons), fired: make([]uint32, weapons), seed: welcome.Seed}
	if welcome.Version > wire.Version {
		t.catchUp = welcome.Terms.Period.Instant(fireCatchUp)
	}
	return t
}

// dice returns what scatters a weapon's next shot.
func (t *trigger) dice(weapon int) ballistics.Dice {
	if t.fired == nil {
		return 0
	}
	return ballistics.NewDice(t.seed, weapon, t.fired[weapon])
}

// pull counts a shot. One that follows closely on the cooldown is counted from the cooldown's end, not
// from the frame, or the rate would depend on the frame rate.
func (t *trigger) pull(weapon int, at, cooldown wire.Instant) {
	if at-t.readyAt[weapon] > t.catchUp {
		t.readyAt[weapon] = at
	}
	t.readyAt[weapon] += cooldown
	t.last++
	t.fired[weapon]++
	t.open = append(t.open, t.last)
}

func (c *Client[S, I]) present(view *wire.View) { c.reports.present(view) }

func (c *Client[S, I]) fire(sight *Sight, weapon int, dir geom.Vec3) (uint32, error) {
	if weapon < 0 || weapon >= len(c.rules.Weapons) {
		return 0, fmt.Errorf("there is no weapon %d: the game has %d", weapon, len(c.rules.Weapons))
	}
	if dir = dir.Unit(); !(math.Abs(dir.Len()-1) < 1e-6) {
		return 0, errors.New("a shot needs a direction that is finite and not zero")
	}
	self, spec := c.frame.Self, &c.rules.Weapons[weapon]
	shot := wire.Shot{Number: c.trigger.last + 1, Weapon: weapon, View: sight.view, Origin: sight.Muzzle, Dir: asSent(dir)}
	switch {
	case c.closed:
		return 0, ErrClosed
	case self == nil, c.knownDead(self.ID):
		return 0, ErrNotAlive
	case sight.view.Own < c.trigger.readyAt[weapon], spec.Ready != nil && !spec.Ready(&self.State):
		return 0, ErrNotReady
	case len(c.trigger.open) >= maxWaiting, !c.uplink.addShot(&shot):
		return 0, ErrBacklog
	}
	dice := c.trigger.dice(weapon)
	c.trigger.pull(weapon, sight.view.Own, c.terms.Period.Instant(spec.Cooldown))
	if spec.Fire != nil {
		c.predictor.spend(newSpend(&shot, c.timing.inputDelay))
	}
	if spec.Launch != nil {
		state := spec.Launch(&self.State, shot.Origin, dice.Scatter(shot.Dir.Unit(), spec.Spread))
		c.predictor.launch(wire.LaunchedID(c.welcome.Player, shot.Number), sight.view.Own, state)
	}
	if spec.Fire != nil || spec.Launch != nil {
		c.drawPredicted()
	}
	c.reports.present(&sight.view)
	if c.uplink.due(c.now, false, false) {
		c.sendInput(false, 0)
		c.hurry()
	}
	return shot.Number, nil
}

// knownDead reports whether a snapshot has the avatar dead at a tick that input delay has yet to show.
func (c *Client[S, I]) knownDead(id wire.ID) bool {
	table := c.mirror.get(c.mirror.newest)
	if c.rules.Alive == nil || table == nil || table.Tick <= c.view.Own.Floor() {
		return false
	}
	var blank S
	row := table.Find(id, new(int))
	if c.scratch = blank; row != nil {
		c.rules.unpack(&c.scratch, id, row, delta.Stack{table}, &c.unpacker)
	}
	return row == nil || !c.rules.Alive(&c.scratch)
}

// asSent rounds a direction as the wire will, so that a trace or a predicted launch matches the server's.
func asSent(dir geom.Vec3) geom.Vec3 { return volley.Round(dir, volley.DirSteps) }

func (c *Client[S, I]) takeVerdict(packet []byte) error {
	var v wire.Verdict
	if err := c.decoder.Verdict(packet, &v); err != nil {
		return err
	}
	verdict := Verdict{Shot: v.Shot, Outcome: lagcomp.Outcome(v.Outcome), Reason: lagcomp.Reason(v.Reason), Target: v.Target, Part: v.Part, Damage: v.Damage}
	if verdict.Outcome == lagcomp.Miss {
		verdict.Part, verdict.Cover = "", v.Part
	}
	return c.takeAnswer(verdict)
}

func (c *Client[S, I]) takeHits(packet []byte) error {
	var list wire.Hits
	if err := c.decoder.Hits(packet, &list); err != nil {
		return err
	}
	v, hits := Verdict{Shot: list.Shot, Outcome: lagcomp.Miss, Reason: lagcomp.Reason(list.Reason)}, make([]Hit, len(list.Hits))
	for i, hit := range list.Hits {
		hits[i] = Hit{Target: hit.Target, Part: hit.Part, Damage: hit.Damage}
	}
	if len(hits) > 0 {
		v.Outcome, v.Target, v.Part, v.Damage, v.hits = lagcomp.Hit, hits[0].Target, hits[0].Part, hits[0].Damage, &hits
	}
	switch {
	case !list.Impact:
		return c.takeAnswer(v)
	case len(c.impacts.filling) < maxWaiting:
		c.impacts.add(v)
	default:
		c.stats.DroppedEvents++
	}
	return nil
}

func (c *Client[S, I]) takeAnswer(v Verdict) error {
	if !slices.Contains(c.trigger.open, v.Shot) {
		return errors.New("shot: no such shot awaits a verdict")
	}
	c.answer(v)
	return nil
}

func (c *Client[S, I]) answer(v Verdict) {
	c.trigger.open = slices.DeleteFunc(c.trigger.open, func(shot uint32) bool { return shot == v.Shot })
	c.uplink.forgetShots(v.Shot)
	if c.verdicts.add(v); refunds(v.Reason) {
		c.predictor.refund(v.Shot)
	}
	if id := wire.LaunchedID(c.welcome.Player, v.Shot); v.Outcome == lagcomp.Refused {
		c.predictor.cancel(func(l launched) bool { return l.id == id })
	}
}
