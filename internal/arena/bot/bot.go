// Package bot plays the arena from what a client draws, and from nothing else.
package bot

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/lagcomp"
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

// Bot is the kind as a program runs it.
func (k Kind) Bot() host.Bot[arena.State, arena.Input] {
	return host.Bot[arena.State, arena.Input]{Name: string(k), New: func(seed uint64, _ netcode.Outbox) func(*frame) turn {
		mind := New(k, seed)
		return func(f *frame) turn {
			shot, _ := mind.Play(f)
			return turn{Input: mind.Input, Shot: shot.Number, Target: shot.Target}
		}
	}}
}

// Squad is some bots of the kind.
func (k Kind) Squad(count, frameRate int, session host.Session) host.Squad[arena.State, arena.Input] {
	return host.Squad[arena.State, arena.Input]{Game: arena.Options{}.RoomGame, Bot: k.Bot(), Count: count, FrameRate: frameRate, Session: session}
}

const (
	clearance = 0.5
	// A human tracks a target by extending what it saw reactionTime ago, and is off by aimError radians.
	reactionTime = 180 * time.Millisecond
	aimError     = 0.008
	// roam is how far a bot strays from where it first stood.
	roam = 12
)

type (
	frame = netcode.Frame[arena.State]
	drawn = netcode.Drawn[arena.State]
	turn  = host.Turn[arena.Input]
)

// Shot is a shot that a bot fired, and what it meant by it.
type Shot struct {
	Number uint32
	Weapon int
	Target wire.ID
	Drawn  geom.Vec3 // where the target was drawn
}

// Bot is one player's mind.
type Bot struct {
	Input arena.Input   // what to give the client's next Update
	Every time.Duration // between shots; 0 holds fire
	Part  string        // what a perfect bot aims at

	kind           Kind
	random         *rand.Rand
	home           *geom.Vec3
	turnAt, fireAt time.Duration
	quarry         wire.ID
	glimpses       []glimpse
	shapes         []lagcomp.Shape
}

type glimpse struct {
	at    time.Duration
	chest geom.Vec3
}

// New returns a bot. The same seed makes the same choices.
func New(kind Kind, seed uint64) *Bot {
	b := &Bot{kind: kind, random: rand.New(rand.NewPCG(seed, 2)), Every: 180 * time.Millisecond, Part: "head"}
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
	b.steer(f)
	if b.kind == Human {
		b.watch(f)
	}
	if b.Every == 0 || f.Time < b.fireAt {
		return Shot{}, false
	}
	target, dir, weapon := b.aim(f)
	if target == nil {
		return Shot{}, false
	}
	shot := Shot{Weapon: weapon, Target: target.ID, Drawn: target.Position}
	var err error
	if shot.Number, err = f.ShootWith(weapon, dir); err != nil {
		return Shot{}, false
	}
	// An uneven beat, so that shots fall at every phase of the tick.
	b.fireAt = f.Time + b.Every*9/10 + time.Duration(b.random.Int64N(int64(b.Every/5)+1))
	b.Input.Yaw, b.Input.Pitch = math.Atan2(dir.Y, dir.X), math.Asin(dir.Unit().Z)
	return shot, true
}

func (b *Bot) steer(f *frame) {
	b.Input.Jump = false
	if b.home == nil {
		b.home = new(f.Self.Position)
	}
	if f.Time < b.turnAt {
		return
	}
	b.turnAt = f.Time + time.Duration(300+b.random.IntN(900))*time.Millisecond
	heading := geom.Direction(b.random.Float64()*2*math.Pi, 0)
	if away := b.home.Sub(f.Self.Position); away.Len() > roam {
		heading = away.Unit()
	}
	b.Input.MoveX, b.Input.MoveY = heading.X, heading.Y
	b.Input.Run, b.Input.Crouch, b.Input.Jump = b.random.IntN(2) == 0, b.random.IntN(6) == 0, b.random.IntN(4) == 0
}

func (b *Bot) aim(f *frame) (target *drawn, dir geom.Vec3, weapon int) {
	if b.kind == Human {
		return b.aimRoughly(f)
	}
	if target, dir = b.choose(f, b.Part); target == nil || b.kind == Perfect {
		return target, dir, arena.Rifle
	}
	for range 16 {
		wide := dir.Add(b.scatter(clearance + 0.3))
		if impact := f.Trace(wide); impact.Reason == lagcomp.Wide && impact.Gap >= clearance {
			return target, wide, arena.Rifle
		}
	}
	return nil, dir, arena.Rifle
}

// choose finds someone whose part is in plain sight, and the way to its centre. It mostly prefers
// the server's targets, so that bots spend their time shooting and not respawning.
func (b *Bot) choose(f *frame, part string) (*drawn, geom.Vec3) {
	first, anyone := b.random.IntN(len(f.Entities)), b.random.IntN(16) == 0
	for n := range 2 * len(f.Entities) {
		index := (first + n) % len(f.Entities)
		e := &f.Entities[index]
		if e == f.Self || !e.State.Alive() || e.State.Kind != arena.Target && !anyone && n < len(f.Entities) {
			continue
		}
		dir := b.centre(e, part).Sub(f.Muzzle)
		if impact := f.Trace(dir); impact.Outcome == lagcomp.Hit && impact.Target == index && impact.Part == part {
			return e, dir
		}
	}
	return nil, geom.Vec3{}
}

func (b *Bot) centre(e *drawn, part string) geom.Vec3 {
	b.shapes = arena.Hitboxes(&e.State, b.shapes[:0])
	shape := b.shapes[slices.IndexFunc(b.shapes, func(s lagcomp.Shape) bool { return s.Part == part })]
	return shape.A.Lerp(shape.B, 0.5)
}

func (b *Bot) scatter(size float64) geom.Vec3 {
	return geom.Vec3{X: b.random.NormFloat64(), Y: b.random.NormFloat64(), Z: b.random.NormFloat64()}.Scale(size)
}

func (b *Bot) tracked(f *frame) *drawn {
	if at := slices.IndexFunc(f.Entities, func(e drawn) bool { return e.ID == b.quarry && e.State.Alive() }); at >= 0 {
		return &f.Entities[at]
	}
	return nil
}

// watch keeps the last moments of a human's quarry, and finds another when it is lost.
func (b *Bot) watch(f *frame) {
	quarry := b.tracked(f)
	if quarry == nil {
		if quarry, _ = b.choose(f, "torso"); quarry == nil {
			return
		}
		b.quarry, b.glimpses = quarry.ID, b.glimpses[:0]
	}
	b.glimpses = slices.DeleteFunc(b.glimpses, func(g glimpse) bool { return f.Time-g.at > 2*reactionTime })
	if n := len(b.glimpses); n == 0 || f.Time > b.glimpses[n-1].at {
		b.glimpses = append(b.glimpses, glimpse{f.Time, b.centre(quarry, "torso")})
	}
}

func (b *Bot) aimRoughly(f *frame) (*drawn, geom.Vec3, int) {
	quarry := b.tracked(f)
	last := slices.IndexFunc(b.glimpses, func(g glimpse) bool { return f.Time-g.at < reactionTime }) - 1
	if quarry == nil || last < 1 {
		return nil, geom.Vec3{}, arena.Rifle
	}
	from, to := b.glimpses[last-1], b.glimpses[last]
	dir := from.chest.Lerp(to.chest, float64(f.Time-from.at)/float64(to.at-from.at)).Sub(f.Muzzle)
	if f.Trace(dir).Reason == lagcomp.Blocked || b.random.IntN(8) == 0 {
		b.quarry = 0
	}
	weapon := arena.Rifle
	if dir.Len() < 1.5 {
		weapon = arena.Knife
	} else if b.random.IntN(10) == 0 {
		weapon = arena.Launcher
	}
	return quarry, dir.Add(b.scatter(aimError * dir.Len())), weapon
}
