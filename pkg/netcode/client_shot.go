package netcode

import (
	"errors"
	"fmt"
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Reasons why a shot is not fired. Nothing is sent, and no verdict follows.
var (
	ErrNotAlive = errors.New("the player has no living avatar in this frame")
	ErrNotReady = errors.New("the weapon is cooling down, or the game says that it is not ready")
)

// shotRoom is the part of a datagram that shots may fill; the rest is for inputs.
const shotRoom = wire.MaxDatagram - 200

// Sight is the part of a frame that a shot is made from. A copy stays good for 150 ms, for a
// display that shows frames late.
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
// against exactly this frame, and one [Verdict] with the returned number follows, unless the
// connection is lost first.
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

// Verdict is the server's answer to a shot.
type Verdict struct {
	Shot    uint32
	Outcome lagcomp.Outcome
	Reason  lagcomp.Reason
	Target  wire.ID // for a hit
	Part    string
	Damage  int
}

func (c *Client[S, I]) present(view *wire.View) {
	if view.Epoch > c.presented.Epoch || view.Epoch == c.presented.Epoch && view.Own >= c.presented.Own || c.presented.Held.Newest == 0 {
		c.presented = *view
	}
}

func (c *Client[S, I]) fire(sight *Sight, weapon int, dir geom.Vec3) (uint32, error) {
	u := &c.uplink
	if weapon < 0 || weapon >= len(c.rules.Weapons) {
		return 0, fmt.Errorf("there is no weapon %d: the game has %d", weapon, len(c.rules.Weapons))
	}
	if dir = dir.Unit(); !(math.Abs(dir.Len()-1) < 1e-6) {
		return 0, errors.New("a shot needs a direction that is finite and not zero")
	}
	self := c.frame.Self
	switch ready := c.rules.Weapons[weapon].Ready; {
	case c.closed:
		return 0, ErrClosed
	case self == nil:
		return 0, ErrNotAlive
	case sight.view.Own < u.readyAt[weapon], ready != nil && !ready(&self.State):
		return 0, ErrNotReady
	}
	dir = asSent(dir)
	shot := wire.Shot{Number: u.lastShot + 1, Weapon: weapon, View: sight.view, Origin: sight.Muzzle, Dir: dir}
	waiting := append(u.packet.Shots, shot) //nolint:gocritic // kept only if it fits
	if len(waiting) > wire.MaxShots ||
		len(c.encoder.Input(&wire.Input{Clock: c.view.Own, Shots: waiting})) > shotRoom {
		return 0, ErrBacklog
	}
	u.packet.Shots, u.lastShot, u.repeats = waiting, shot.Number, shotRepeats
	u.readyAt[weapon] = sight.view.Own + c.terms.Period.Instant(c.rules.Weapons[weapon].Cooldown)
	c.stats.OpenShots++

	if launch := c.rules.Weapons[weapon].Launch; launch != nil {
		c.predictor.launch(wire.LaunchedID(c.welcome.Player, shot.Number), sight.view.Own, launch(&self.State, shot.Origin, dir.Unit()))
		c.drawPredicted()
	}
	c.present(&sight.view)
	c.sendInput(0)
	c.hurry()
	return shot.Number, nil
}

// asSent rounds a direction as the wire will, so that a trace or a predicted launch matches the server's.
func asSent(dir geom.Vec3) geom.Vec3 {
	return geom.Vec3{X: float64(float32(dir.X)), Y: float64(float32(dir.Y)), Z: float64(float32(dir.Z))}
}

func (c *Client[S, I]) takeVerdict(packet []byte) error {
	var v wire.Verdict
	if err := c.decoder.Verdict(packet, &v); err != nil {
		return err
	}
	if v.Shot > c.uplink.lastShot || c.stats.OpenShots == 0 {
		return errors.New("shot: no such shot awaits a verdict")
	}
	c.stats.OpenShots--
	c.uplink.forgetShots(v.Shot)
	c.verdicts.add(Verdict{v.Shot, lagcomp.Outcome(v.Outcome), lagcomp.Reason(v.Reason), v.Target, v.Part, v.Damage})
	if lagcomp.Outcome(v.Outcome) == lagcomp.Refused {
		c.predictor.cancel(wire.LaunchedID(c.welcome.Player, v.Shot))
	}
	return nil
}
