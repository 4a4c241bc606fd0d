// Package bot plays the arena from what a client has, and from nothing else. It builds for the browser.
package bot

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Kind is how a bot plays.
type Kind string

// The kinds.
const (
	Perfect Kind = "perfect" // fires at the centre of a drawn head
	Wide    Kind = "wide"    // aims to pass clear of everything drawn
	Human   Kind = "human"   // reacts late, aims roughly and uses every weapon
	Idle    Kind = "idle"    // only connects
)

// AnyWeapon leaves the choice to the bot: a human goes by the distance, and the others take the rifle.
const AnyWeapon arena.Gear = -1

// ranges is how near a bot comes with each weapon, in metres.
var ranges = [...]float64{arena.Rifle: 150, arena.Launcher: 12, arena.Knife: 1.1, arena.Shotgun: 7}

type (
	frame = netcode.Frame[arena.State]
	drawn = netcode.Drawn[arena.State]
)

// Shot is a shot that a bot fired, and what it meant by it.
type Shot struct {
	Number uint32
	Weapon arena.Gear
	Target wire.ID
	Drawn  geom.Vec3 // where the target was drawn
}

// Bot is one player's mind.
type Bot struct {
	Input  arena.Input   // what to give the client's next Update
	Every  time.Duration // between shots, if the weapon allows; 0 holds fire
	Part   string        // what a perfect bot aims at
	Weapon arena.Gear    // the only one that it uses, or AnyWeapon

	kind          Kind
	random        *rand.Rand
	eyes          eyes
	legs          legs
	fireAt, armAt time.Duration
}

// New returns a bot. The same seed makes the same choices.
func New(kind Kind, seed uint64) *Bot {
	random := rand.New(rand.NewPCG(seed, 2))
	b := &Bot{
		Every: 130 * time.Millisecond, Part: "head", Weapon: AnyWeapon,
		kind: kind, random: random, eyes: eyes{random: random}, legs: legs{random: random},
	}
	if kind == Human {
		b.Every = 400 * time.Millisecond
	}
	return b
}

// Play looks at a frame, sets the next Input, and perhaps fires.
func (b *Bot) Play(f *frame) (Shot, bool) {
	if b.kind == Idle || f.Self == nil || !f.Self.State.Alive() {
		return Shot{}, false
	}
	quarry := b.eyes.watch(f)
	b.arm(f, quarry)
	engaged := b.eyes.inSight && quarry.Position.Dist(f.Self.Position) <= ranges[b.Input.Weapon]
	b.legs.steer(f, quarry, engaged, &b.Input)
	if b.Every == 0 || f.Time < b.fireAt || !f.Self.State.Ready(b.Input.Weapon) {
		return Shot{}, false
	}
	target, dir := b.aim(f, quarry)
	if target == nil {
		return Shot{}, false
	}
	shot := Shot{Weapon: b.Input.Weapon, Target: target.ID, Drawn: target.Position}
	var err error
	if shot.Number, err = f.ShootWith(shot.Weapon, dir); err != nil {
		return Shot{}, false
	}
	// An uneven beat, so that shots fall at every phase of the tick.
	b.fireAt = f.Time + b.Every*9/10 + time.Duration(b.random.Int64N(int64(b.Every/5)+1))
	b.Input.Yaw, b.Input.Pitch = math.Atan2(dir.Y, dir.X), math.Asin(dir.Unit().Z)
	return shot, true
}

// arm chooses a weapon, and reloads and heals when that is worth it.
func (b *Bot) arm(f *frame, quarry *drawn) {
	self, in := &f.Self.State, &b.Input
	in.Reload = !b.eyes.inSight && 2*self.Count(self.Weapon) < arena.Magazines[self.Weapon].Rounds
	in.Heal = 2*self.Health <= arena.MaxHealth && self.Count(arena.Medkit) > 0
	switch {
	case b.Weapon != AnyWeapon:
		in.Weapon = b.Weapon
	case b.kind == Human && quarry != nil && f.Time >= b.armAt:
		b.armAt, in.Weapon = f.Time+2500*time.Millisecond, arena.Rifle
		if distance := quarry.Position.Dist(f.Self.Position); distance < 2.5 {
			in.Weapon = arena.Knife
		} else if distance < ranges[arena.Shotgun] {
			in.Weapon = arena.Shotgun
		} else if b.random.IntN(3) == 0 {
			in.Weapon = arena.Launcher
		}
	}
}
