package netcode_test

import (
	"math"
	"slices"
	"testing"

	"github.com/hindsight/hindsight/internal/testkit/toygame"
	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

// playDownload has two players fetch a level, ride a deck on it and follow a change to another. The first is
// handed to tamper, and the second must come through unharmed.
func playDownload(t testing.TB, tamper func(*yardPlayer)) {
	var meshes [2]*level.Mesh
	for i := range meshes {
		z := -1 - float64(i)
		meshes[i], _ = level.New([]level.Triangle{{A: vec{X: -50, Y: -50, Z: z}, B: vec{X: 50, Y: -50, Z: z}, C: vec{Y: 50, Z: z}}}, nil)
	}
	match, err := netsim.NewMatch(yardGame(), netcode.ServerConfig{Mesh: meshes[0], HideBehindWalls: true}, 1)
	if err != nil {
		t.Fatal(err)
	}
	match.Server.World().Spawn(figure{State: body.State{Pos: vec{X: -4}}, Deck: true, Speed: vec{X: 1}, Turning: 1})
	var players [2]*yardPlayer
	for i := range players {
		p, err := match.Join(roundTrip(20*ms), netcode.ClientConfig{})
		if err != nil {
			t.Fatal(err)
		}
		p.FrameTime, players[i] = 40*ms, p
		p.OnFrame = func(f *yardFrame) {
			_, _ = f.Shoot(vec{X: 1}) // whether it can go just now is no part of the script
			for _, e := range f.Entities {
				if far := e.Position.Len(); math.IsNaN(far) || math.IsInf(far, 0) {
					t.Fatalf("drew %+v", e)
				}
			}
		}
	}
	tamper(players[0])
	match.Run(toygame.ScriptLength)
	if err := match.Server.World().ChangeLevel("next", meshes[1]); err != nil {
		t.Fatal(err)
	}
	match.Run(fuzzAftermath)
	honest := players[1]
	if stats := honest.Stats(); meshOf(honest.Walls()) == nil || meshOf(honest.Walls()).Hash() != meshes[1].Hash() || stats.BadPackets > 0 || stats.Frames == 0 {
		t.Errorf("the honest player suffered: %+v", stats)
	}
}

// FuzzLevelDownload changes two packets in one direction while levels are fetched and ridden on.
func FuzzLevelDownload(f *testing.F) {
	var up, down [][]byte
	playDownload(f, func(p *yardPlayer) { p.Up.Tamper, p.Down.Tamper = toygame.Keep(&up), toygame.Keep(&down) })
	all := slices.Concat(up, down)
	for _, kind := range []wire.Kind{wire.KindLevel, wire.KindLevelAsk, wire.KindLevelPart, wire.KindSnapshot} {
		if !slices.ContainsFunc(all, func(packet []byte) bool { return wire.KindOf(packet) == kind }) {
			f.Fatalf("the script no longer has a packet of kind %d", kind)
		}
	}
	// Each seed plays a match, so most inputs and snapshots are left out.
	for at := range len(all) - 1 {
		if wire.KindOf(all[at]) >= wire.KindLevel || at%10 == 0 {
			f.Add(uint8(at), all[at], all[at+1])
		}
	}
	state, _ := schema.New(yardGame().State)
	input, _ := schema.New(yardGame().Input)
	layout, _ := delta.NewLayout(state, input)
	sealer := newFuzzSealer(layout, down)
	f.Fuzz(func(t *testing.T, at uint8, first, second []byte) {
		toygame.LimitAllocation(t, fuzzAllocationLimit)
		playDownload(t, func(p *yardPlayer) {
			if at %= uint8(len(all)); int(at) < len(up) {
				p.Up.Tamper = fuzzReplace(at, first, second)
			} else {
				p.Down.Tamper = fuzzReplace(at-uint8(len(up)), sealer.seal(t, first), sealer.seal(t, second))
			}
		})
	})
}
