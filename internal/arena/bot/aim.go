package bot

import (
	"slices"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

const (
	clearance = 0.5
	// A human tracks a target by extending what it saw reactionTime ago, and is off by aimError radians.
	reactionTime = 180 * time.Millisecond
	aimError     = 0.008
)

// aim returns whom to fire at with the held weapon, or nil, and which way.
func (b *Bot) aim(f *frame, quarry *drawn) (target *drawn, dir geom.Vec3) {
	weapon := b.Input.Weapon
	switch {
	case b.kind == Human:
		return b.anticipate(f, quarry, reactionTime, aimError)
	case b.kind == Perfect && weapon == arena.Launcher:
		return b.anticipate(f, quarry, 0, 0)
	}
	if target, dir = b.choose(f); target == nil || b.kind == Perfect {
		return target, dir
	}
	for try := range 16 {
		if wide := dir.Add(b.scatter(clearance + 0.3 + 0.1*float64(try))); clearOfAll(f, weapon, wide) {
			return target, wide
		}
	}
	return nil, dir
}

// inRange leaves some room beyond the distance that a bot closes to.
func inRange(f *frame, weapon arena.Gear, e *drawn) bool {
	return e.Position.Dist(f.Self.Position) <= 1.5*ranges[weapon]
}

// choose finds an enemy whose part is in plain sight, and the way to its centre. It mostly prefers
// the server's targets, so that bots spend their time shooting and not respawning.
func (b *Bot) choose(f *frame) (*drawn, geom.Vec3) {
	first, anyone, weapon := b.random.IntN(len(f.Entities)), b.random.IntN(16) == 0, b.Input.Weapon
	for n := range 2 * len(f.Entities) {
		index := (first + n) % len(f.Entities)
		e := &f.Entities[index]
		if preferred := anyone || e.State.Kind == arena.Target; preferred != (n < len(f.Entities)) || !isEnemy(f, e) || !inRange(f, weapon, e) {
			continue
		}
		dir, met := b.eyes.lineTo(f, e, b.Part)
		if met != b.Part {
			continue
		}
		if weapon == arena.Rifle {
			return e, dir
		}
		// Every pellet may stray, and a knife may fall short.
		if trace := f.TraceWith(weapon, dir); trace.Outcome == lagcomp.Hit && trace.Target == index {
			return e, dir
		}
	}
	return nil, geom.Vec3{}
}

func clearOfAll(f *frame, weapon arena.Gear, dir geom.Vec3) bool {
	passes := func(impact lagcomp.Impact) bool { return impact.Reason == lagcomp.Wide && impact.Gap >= clearance }
	trace := f.TraceWith(weapon, dir)
	if !passes(trace.Impact) {
		return false
	}
	// The gap is the first pellet's.
	return !slices.ContainsFunc(slices.Clone(trace.Rays[1:]), func(ray lagcomp.Ray) bool { return !passes(f.Trace(ray.Dir)) })
}

// anticipate aims at where the quarry's chest should be, going by what was seen a delay ago.
func (b *Bot) anticipate(f *frame, quarry *drawn, delay time.Duration, angle float64) (*drawn, geom.Vec3) {
	if !b.eyes.inSight || !inRange(f, b.Input.Weapon, quarry) {
		return nil, geom.Vec3{}
	}
	at := f.Time
	if b.Input.Weapon == arena.Launcher {
		at += time.Duration(quarry.Position.Dist(f.Muzzle) / arena.RocketSpeed * float64(time.Second))
	}
	feet, ok := b.eyes.expect(f.Time-delay, at)
	if !ok {
		return nil, geom.Vec3{}
	}
	dir := b.eyes.centre(quarry, "torso").Add(feet.Sub(quarry.Position)).Sub(f.Muzzle)
	return quarry, dir.Add(b.scatter(angle * dir.Len()))
}

func (b *Bot) scatter(size float64) geom.Vec3 {
	return geom.Vec3{X: b.random.NormFloat64(), Y: b.random.NormFloat64(), Z: b.random.NormFloat64()}.Scale(size)
}
