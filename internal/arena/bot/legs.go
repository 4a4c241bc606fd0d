package bot

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/geom"
)

// roam is how far a bot strays from where it began to fight.
const roam = 12

// legs take a bot to its quarry, and keep it moving there.
type legs struct {
	random *rand.Rand
	home   geom.Vec3
	turnAt time.Duration
}

func (l *legs) steer(f *frame, quarry *drawn, engaged bool, in *arena.Input) {
	in.Jump = false
	if quarry != nil && !engaged || l.turnAt == 0 {
		l.home = f.Self.Position
	}
	if quarry != nil && !engaged {
		head(in, quarry.Position.Sub(f.Self.Position))
		in.Run, in.Crouch = true, false
		return
	}
	if f.Time < l.turnAt {
		return
	}
	l.turnAt = f.Time + time.Duration(300+l.random.IntN(900))*time.Millisecond
	head(in, geom.Direction(l.random.Float64()*2*math.Pi, 0))
	if away := l.home.Sub(f.Self.Position); away.Len() > roam {
		head(in, away)
	}
	in.Run, in.Crouch, in.Jump = l.random.IntN(2) == 0, l.random.IntN(6) == 0, l.random.IntN(4) == 0
}

func head(in *arena.Input, way geom.Vec3) {
	way = geom.Vec3{X: way.X, Y: way.Y}.Unit()
	in.MoveX, in.MoveY = way.X, way.Y
}
