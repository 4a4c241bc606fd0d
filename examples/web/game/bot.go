package game

import (
	"math"

	"github.com/hindsight/hindsight/pkg/bind"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
)

// NewMarksman returns a bot that circles the first head that it has in plain sight, and fires at it.
func NewMarksman(uint64, netcode.Outbox) func(*netcode.Frame[State]) bind.Turn[Input] {
	return func(f *netcode.Frame[State]) (turn bind.Turn[Input]) {
		for i := range f.Entities {
			e := &f.Entities[i]
			aim := e.Position.Add(geom.Vec3{Z: eyeHeight}).Sub(f.Muzzle)
			if e != f.Self && f.Trace(aim).Outcome == lagcomp.Hit {
				turn.Input, turn.Target = Input{Left: 1, Yaw: math.Atan2(aim.Y, aim.X)}, e.ID
				turn.Shot, _ = f.Shoot(aim)
				break
			}
		}
		return turn
	}
}
