package body_test

import (
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	at "github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

var reference = at.Must(netsim.ProfileNamed("reference"))

// patrol has a lone player run between two places for 20 seconds on the reference link, and returns how often it arrived.
func patrol(t *testing.T, m *level.Mesh, rate int, ends [2]geom.Vec3) (arrivals int) {
	t.Helper()
	scene := sceneOf(m)
	game := netcode.Game[body.State, body.Intent]{
		State: declare,
		Input: func(in *body.Intent, f *wire.Fields) {
			f.Vec3("walk", &in.Walk, 8, 0.1)
			f.Press("jump", &in.Jump)
			f.Bool("crouch", &in.Crouch)
		},
		Join: func(*netcode.World[body.State], netcode.Player) body.State { return body.State{Pos: ends[0]} },
		Step: func(w *netcode.World[body.State], e *netcode.Entity[body.State], in body.Intent) {
			person.Move(scene, &e.State, in, w.Dt())
		},
	}
	match := at.Must(netsim.NewMatch(game, netcode.ServerConfig{TickRate: rate}, 1))
	player := at.Must(match.Join(reference, netcode.ClientConfig{}))
	match.Run(2 * time.Second)
	for range 400 {
		for e := range match.Server.World().All() {
			way := ends[(arrivals+1)%2].Sub(e.State.Pos)
			if way.Len() < 0.8 {
				arrivals++
			}
			way.Z = 0
			player.Input = body.Intent{Walk: way.Unit().Scale(6.5), Jump: arrivals%4 == 3, Crouch: arrivals%3 == 2}
		}
		match.Run(50 * time.Millisecond)
	}
	if stats := player.Stats(); stats.Corrections != 0 || player.Err != nil {
		t.Errorf("%d corrections; %v", stats.Corrections, player.Err)
	}
	return arrivals
}

func TestStairsArePredictedWithNoCorrection(t *testing.T) {
	m := mesh(ground, turned(stairs(12, 0.2, 0.3), 0.4))
	atEachRate(t, func(t *testing.T, rate int) {
		if arrivals := patrol(t, m, rate, [2]geom.Vec3{v(-1, 0, 0), v(7, 2, 2.4)}); arrivals < 6 {
			t.Errorf("it ran the stairs %d times", arrivals)
		}
	})
}
