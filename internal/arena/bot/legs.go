package bot

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

const (
	// roam is how far a bot strays from where it began to fight, in metres.
	roam = 12
	// A route is planned afresh this often, and sooner while the search is unfinished.
	planEvery, planAgain = 500 * time.Millisecond, 100 * time.Millisecond
	// A bot that gets nowhere for so long has met what the mesh does not have: a player, the door or the lift.
	stuckAfter = 700 * time.Millisecond
	searchFor  = 8 * time.Second
)

// legs take a bot to its quarry, and keep it moving there.
type legs struct {
	random *rand.Rand
	atlas  *atlas // nil in the open level
	way    []geom.Vec3

	home, haunt, passed                       geom.Vec3
	turnAt, planAt, hauntAt, checkAt, freedAt time.Duration
}

// steer dodges while the bot is engaged, and otherwise makes for the quarry, or looks for one.
func (l *legs) steer(f *frame, quarry *drawn, engaged bool, in *arena.Input) {
	here := f.Self.Position
	if in.Jump = false; f.Mesh == nil {
		l.atlas = nil
	} else if l.atlas == nil || l.atlas.mesh != f.Mesh {
		l.atlas, l.way, l.turnAt = newAtlas(f.Mesh), nil, 0
	}
	if l.turnAt == 0 {
		l.home, l.turnAt = here, f.Time
	}
	switch {
	case engaged, f.Time < l.freedAt, quarry == nil && l.atlas == nil:
		l.dodge(f, in)
		l.checkAt, l.passed, l.planAt = f.Time+stuckAfter, here, 0
	case quarry != nil:
		l.home = here
		l.travel(f, quarry.Position, in)
	default:
		l.travel(f, l.search(f), in)
	}
}

func (l *legs) dodge(f *frame, in *arena.Input) {
	here := f.Self.Position
	if f.Time >= l.turnAt {
		l.turnAt = f.Time + time.Duration(300+l.random.IntN(900))*time.Millisecond
		head(in, geom.Direction(l.random.Float64()*2*math.Pi, 0))
		if away := l.home.Sub(here); away.Len() > roam {
			head(in, away)
		}
		in.Run, in.Crouch, in.Jump = l.random.IntN(2) == 0, l.random.IntN(6) == 0, l.random.IntN(4) == 0
	}
	if f.Mesh == nil {
		return
	}
	// It turns back from a wall, and from a drop of more than a floor.
	waist, heading := here.Add(geom.Vec3{Z: 1}), geom.Vec3{X: in.MoveX, Y: in.MoveY}
	_, ground := f.Mesh.Cast(lagcomp.Ray{Origin: waist.Add(heading.Scale(1.5)), Dir: geom.Vec3{Z: -1}, Range: 6})
	if !ground || !f.Mesh.Clear(waist, waist.Add(heading.Scale(0.6))) {
		head(in, geom.Direction(l.random.Float64()*2*math.Pi, 0).Sub(heading))
		in.Jump = false
	}
}

// search returns where to look for an enemy: at one of the level's markers, or else near the last fight.
func (l *legs) search(f *frame) geom.Vec3 {
	if f.Time >= l.hauntAt || l.haunt.Dist(f.Self.Position) < 2*pace {
		l.hauntAt = f.Time + searchFor
		l.haunt = l.home.Add(geom.Direction(l.random.Float64()*2*math.Pi, 0).Scale(roam))
		if markers := f.Mesh.Markers(); len(markers) > 0 {
			l.haunt = markers[l.random.IntN(len(markers))].Pos
			l.hauntAt += time.Duration(2 * l.haunt.Dist(f.Self.Position) / arena.RunSpeed * float64(time.Second))
		}
	}
	return l.haunt
}

func (l *legs) travel(f *frame, goal geom.Vec3, in *arena.Input) {
	here := f.Self.Position
	if f.Time >= l.checkAt {
		if flat(here).Dist(flat(l.passed)) < 0.5 {
			l.freedAt, l.turnAt, l.hauntAt = f.Time+stuckAfter, f.Time, 0
		}
		l.checkAt, l.passed = f.Time+stuckAfter, here
	}
	if l.atlas != nil && f.Time >= l.planAt && f.Self.State.Grounded {
		var unfinished bool
		if l.way, unfinished = l.atlas.route(l.way[:0], here, goal); unfinished {
			l.planAt = f.Time + planAgain
		} else {
			l.planAt = f.Time + planEvery
		}
	}
	for len(l.way) > 0 && flat(l.way[len(l.way)-1]).Dist(flat(here)) < 0.8*pace {
		l.way = l.way[:len(l.way)-1]
	}
	if len(l.way) > 0 {
		goal = l.way[len(l.way)-1]
	}
	head(in, goal.Sub(here))
	in.Run, in.Crouch, in.Yaw, in.Pitch = true, false, math.Atan2(in.MoveY, in.MoveX), 0
}

func head(in *arena.Input, way geom.Vec3) {
	way = flat(way).Unit()
	in.MoveX, in.MoveY = way.X, way.Y
}
