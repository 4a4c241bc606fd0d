package netcode

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

const (
	defaultRange = 1000
	maxWeapons   = 256
	maxPellets   = 64
	maxSpread    = math.Pi / 3
)

// Weapon is one way of shooting. But for Strike, its functions run on both sides, so they must read only
// declared fields.
type Weapon[S any] struct {
	Name     string
	Range    float64       // in metres; zero means 1000
	Cooldown time.Duration // the time between its shots while the trigger is held

	// Pellets is how many rays a shot has, up to 64; zero means one. Spread is how far each may stray from
	// the aim, in radians up to π/3. Both sides derive the same pattern, from a seed of the server's.
	Pellets int
	Spread  float64
	// Radius makes each ray a ball that is swept along it, for a blade or a thick beam. Cover stops its
	// centre, and it reaches no target through cover beside it.
	Radius float64
	// Penetration lets a ray go on through targets and cover until their resistance adds up to it. A shape's
	// resistance is the metres of it that the ray crosses, unless Resistance says otherwise.
	Penetration float64
	Resistance  func(shape lagcomp.Shape, thickness float64) float64
	// Passes lets the ray through a target, such as a teammate, as if it were not there. It sees the
	// target as the shooter did, so what it reads must be declared for everyone.
	Passes func(shooter, target *S) bool

	// Ready can refuse a shot for want of ammunition, say. The client asks it of the avatar as drawn.
	// The server asks it of the state at firing, less what Fire and [Game.Shot] take for earlier shots.
	Ready func(shooter *S) bool
	// Fire is what a shot does to its shooter: it spends a round, or adds recoil. The shooter sees that in
	// the same frame. The world gets it just before the Step that has the player's next input, so it must
	// cope with a state in which the weapon is no longer ready.
	Fire func(shooter *S)

	// Launch makes the weapon spawn an entity instead of casting a ray. The shooter sees it at once,
	// and every client predicts its flight with Step. Tell [World.Impact] what it hits, or set Strike.
	Launch func(shooter *S, origin, dir geom.Vec3) S
	// Strike is called on the server as the launched entity, a ball of Radius, meets a target: once for
	// each, after the Step that took it there even if that removed it. Set the hit's Damage.
	Strike func(w *World[S], projectile, target *Entity[S], hit *Hit)
	// Rewind is for how long after the launch Strike's targets are where the shooter was drawing them, so
	// that a close shot hits what it was aimed at. After that they are where they are. It can be up to 1s.
	Rewind time.Duration
}

// resolve fills in the defaults, and names a contradiction.
func (w *Weapon[S]) resolve() error {
	if w.Range <= 0 {
		w.Range = defaultRange
	}
	w.Pellets = cmp.Or(w.Pellets, 1)
	switch {
	case w.Pellets < 1 || w.Pellets > maxPellets:
		return fmt.Errorf("it has %d pellets; the limit is %d", w.Pellets, maxPellets)
	case !(w.Spread >= 0 && w.Spread <= maxSpread):
		return fmt.Errorf("its Spread is %v; that is in radians, from 0 to %.2f", w.Spread, maxSpread)
	case !(w.Radius >= 0 && w.Penetration >= 0) || math.IsInf(w.Radius+w.Penetration, 0):
		return errors.New("its Radius and Penetration must be finite and not negative")
	case w.Resistance != nil && w.Penetration == 0:
		return errors.New("it has a Resistance, but no Penetration to spend on it")
	case w.Launch != nil && (w.Pellets > 1 || w.Penetration > 0):
		return errors.New("a weapon that launches has no Pellets or Penetration")
	case w.Launch == nil && w.Strike != nil, w.Launch != nil && w.Strike == nil && w.Radius > 0, w.Strike == nil && w.Rewind != 0:
		return errors.New("its Strike needs a Launch, and a launch's Radius and Rewind need a Strike")
	case w.Rewind < 0 || w.Rewind > time.Second:
		return errors.New("its Rewind must be from 0 to 1s")
	}
	return nil
}

// plain reports whether a shot is one thin ray that the first thing stops.
func (w *Weapon[S]) plain() bool { return w.Pellets == 1 && w.Radius == 0 && w.Penetration == 0 }

// needsProtocol2 reports whether a client of the first release would see its shots otherwise.
func (w *Weapon[S]) needsProtocol2() bool {
	return !w.plain() || w.Spread > 0 || w.Fire != nil || w.Strike != nil
}

// signature is what protocol 2's handshake covers of it.
func (w *Weapon[S]) signature() string {
	bits := math.Float64bits
	return fmt.Sprintf("%x %d %d %x %x %x %t", bits(w.Range), w.Cooldown, w.Pellets, bits(w.Spread), bits(w.Radius), bits(w.Penetration), w.Fire != nil)
}
