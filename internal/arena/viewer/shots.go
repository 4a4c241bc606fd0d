package viewer

import (
	"errors"
	"math"
	"slices"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
)

const (
	// lane is how near the line of fire a figure must stand, in metres, to set the shot's height.
	lane = 0.6
	// maxOpenShots bounds the frames that are kept for their verdicts.
	maxOpenShots = 256
)

// openShot is a shot that awaits its verdict.
type openShot struct {
	from   *frame
	path   tracer
	impact lagcomp.Impact
}

// aim gives a height to a pointer that is seen from above. It never changes the bearing.
func aim(f *frame, pointer geom.Vec3, weapon int) geom.Vec3 {
	toPointer := pointer.Sub(flat(f.Muzzle))
	if toPointer.Len() < 0.01 {
		return geom.Direction(f.Self.State.Yaw, 0)
	}
	bearing := toPointer.Unit()
	towards := func(distance, height float64) geom.Vec3 {
		return bearing.Scale(distance).Add(geom.Vec3{Z: height - f.Muzzle.Z})
	}

	dir := bearing
	if weapon == arena.Launcher && toPointer.Len() > arena.BlastRadius {
		dir = towards(toPointer.Len(), 0)
	}
	top, nearest := math.Inf(-1), math.Inf(1)
	var shapes []lagcomp.Shape
	for i := range f.Entities {
		e := &f.Entities[i]
		offset := flat(e.Position.Sub(f.Muzzle))
		ahead := offset.Dot(bearing)
		if e == f.Self || !e.State.Alive() || ahead <= 0 || offset.Dist(bearing.Scale(ahead)) > lane && flat(e.Position).Dist(pointer) > 2*lane {
			continue
		}
		shapes = arena.Hitboxes(&e.State, shapes[:0])
		for _, s := range shapes {
			// The highest part under the pointer is the one that is drawn there.
			if axis := axisOver(s, pointer); flat(axis).Dist(pointer) <= s.Radius && axis.Z+s.Radius > top {
				top, nearest, dir = axis.Z+s.Radius, 0, towards(toPointer.Len(), axis.Z)
			}
			if s.Part == "torso" && ahead < nearest {
				nearest, dir = ahead, towards(ahead, s.B.Z)
			}
		}
	}
	return dir
}

// axisOver returns a capsule's upper end if that covers p as seen from above, and otherwise the point
// of its axis that is nearest to p.
func axisOver(s lagcomp.Shape, p geom.Vec3) geom.Vec3 {
	upper, lower := s.B, s.A
	if lower.Z > upper.Z {
		upper, lower = lower, upper
	}
	run := flat(lower.Sub(upper))
	if flat(upper).Dist(p) <= s.Radius || run.Len() == 0 {
		return upper
	}
	return upper.Lerp(lower, min(max(p.Sub(upper).Dot(run)/run.Dot(run), 0), 1))
}

func flat(v geom.Vec3) geom.Vec3 { return geom.Vec3{X: v.X, Y: v.Y} }

func (p *player) fire(f *frame, pointer geom.Vec3, weapon int) {
	if f.Self == nil {
		return
	}
	dir := aim(f, pointer, weapon).Unit()
	impact := f.TraceWith(weapon, dir).Impact
	number, err := f.ShootWith(weapon, dir)
	if errors.Is(err, netcode.ErrBacklog) {
		p.tell(event{Notice: "backlog"})
	}
	if err != nil {
		return // a held button asks every frame, whether or not the weapon is ready
	}
	p.client.Fired(f, number, 0)

	reach := min(impact.Distance, weapons[weapon].Range)
	shot := openShot{f, tracer{pointOf(f.Muzzle), pointOf(f.Muzzle.Add(dir.Scale(reach)))}, impact}
	if len(p.shots) < maxOpenShots {
		p.shots[number] = shot
	}
	p.tell(event{Fired: &fired{shot.path, weapons[weapon].Name, impact.Outcome == lagcomp.Hit && impact.Distance <= reach}})
}

// judged tells the page of a verdict. The server judged the very frame that was fired from, so that
// frame's hitboxes are the rewound ones.
func (p *player) judged(v netcode.Verdict) {
	shot, open := p.shots[v.Shot]
	delete(p.shots, v.Shot)
	if !open || v.Outcome == lagcomp.Launched {
		return
	}
	told := &verdict{tracer: shot.path, Outcome: v.Outcome, Reason: v.Reason, Part: v.Part, Damage: v.Damage}
	target := find(shot.from.Entities, v.Target)
	if v.Outcome == lagcomp.Miss && shot.impact.Target >= 0 {
		target, told.Gap = &shot.from.Entities[shot.impact.Target], rounded(shot.impact.Gap)
	}
	if target != nil {
		told.Rewound, told.Present = p.body(target), p.body(find(slices.Collect(p.client.Newest()), target.ID))
	}
	p.tell(event{Verdict: told})
}
