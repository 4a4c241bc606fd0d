package game

import (
	"math/rand/v2"
	"time"

	"github.com/hindsight/hindsight/pkg/bind"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
)

// hunter wanders, and fires at any drone in plain sight. Like a person, it has only what its client draws.
type hunter struct {
	random *rand.Rand
	input  Input
	turnAt time.Duration
}

// NewHunter returns what one bot does with each frame. This one has no messages for the server.
func NewHunter(seed uint64, _ netcode.Outbox) func(*frame) bind.Turn[Input] {
	h := &hunter{random: rand.New(rand.NewPCG(seed, 0))}
	return h.play
}

func (h *hunter) play(f *frame) bind.Turn[Input] {
	if f.Time >= h.turnAt {
		h.input.Move = anyDirection(h.random)
		h.turnAt = f.Time + time.Second
	}
	turn := bind.Turn[Input]{Input: h.input}
	if len(f.Entities) == 0 {
		return turn
	}
	target := f.Entities[h.random.IntN(len(f.Entities))]
	aim := target.Position.Sub(f.Muzzle)
	if target.State.Kind == Drone && f.Trace(aim).Outcome == lagcomp.Hit {
		turn.Shot, _ = f.Shoot(aim) // while the weapon is not ready, nothing is fired
		turn.Target = target.ID
	}
	return turn
}
