package vectors

import (
	"testing"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netcode/determinism"
)

type world = netcode.World[arena.State]

// restless changes its mind every 16 ticks.
func restless(w *world, e *netcode.Entity[arena.State]) arena.Input {
	r := determinism.Seed(int64(e.ID()), int64(w.Tick()/16))
	return arena.Input{
		MoveX: Within(&r, 1), MoveY: Within(&r, 1), Yaw: Within(&r, 3), Pitch: Within(&r, 2),
		Run: r.IntN(2) == 0, Crouch: r.IntN(4) == 0, Jump: r.IntN(3) == 0,
	}
}

func TestArenaStepVectors(t *testing.T) {
	var steps, shapes Sheet
	for _, rate := range []int{20, 60} {
		game, r := arena.Options{}.Game(), determinism.Seed(6)
		step, start := game.Step, game.Start
		game.Start = func(w *world) {
			start(w)
			for n := range 8 {
				w.Spawn(arena.Figure(arena.Player, geom.Vec3{X: float64(3*n - 11), Y: -1}))
			}
		}
		game.Rules = func(w *world) {
			if w.Tick()%10 == 0 {
				w.Spawn(game.Weapons[arena.Launcher].Launch(&arena.State{}, geom.Vec3{Z: 1.5}, Point(&r, 1).Unit()))
			}
		}
		// The state is read before it is rounded, which would hide nearly every difference.
		game.Step = func(w *world, e *netcode.Entity[arena.State], _ arena.Input) {
			step(w, e, restless(w, e))
			s := &e.State
			steps.Add(s.Pos, s.Vel)
			steps.Digest = steps.Digest.AddFloat(s.Yaw, s.Pitch, s.Stride, s.Crouch).Add(int64(s.Health))
			for _, shape := range game.Hitboxes(s, nil) {
				shapes.Add(shape.A, shape.B)
			}
		}
		server, err := netcode.NewServer(game, arena.Options{}.Configure(netcode.ServerConfig{TickRate: rate}))
		Must(t, err)
		for range 3 {
			for range 400 {
				server.Advance(server.Next())
			}
			tick := server.World().Tick()
			steps.Sum("%d Hz to tick %d, with the first player at %v", rate, tick, server.World().Get(4).State.Pos)
			shapes.Sum("%d Hz to tick %d", rate, tick)
		}
	}
	steps.Check(t, "step")
	shapes.Check(t, "hitboxes")
}
