package netcode_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

func TestAnEnemyBehindAWallIsInNoPacket(t *testing.T) {
	for material, hidden := range map[string]bool{"stone": true, "glass": false} {
		mesh := floored(t, block(material, vec{X: -50, Y: 1}, vec{X: 50, Y: 1.1, Z: 6}))
		y := newYard(t, netcode.ServerConfig{Mesh: mesh, HideBehindWalls: true, SeeThrough: []string{"glass"}}, 1)
		// This one hugs the wall, and the deck is cover.
		enemy, deck := y.world.Spawn(figure{State: body.State{Pos: vec{X: -3, Y: 1.47}}}), y.world.Spawn(figure{State: body.State{Pos: vec{Y: 20}}, Deck: true})
		friend := y.world.Spawn(figure{State: body.State{Pos: vec{Y: -20}}})
		p, r := y.join(named(t, "reference"), netcode.ClientConfig{}), rand.New(rand.NewPCG(1, 1))
		sent := map[wire.ID]bool{}
		p.each = func(*yardFrame) {
			for e := range p.Newest() {
				sent[e.ID] = true
			}
			if r.IntN(30) == 0 {
				p.Input = body.Intent{Walk: geom.Direction(r.Float64()*math.Pi, 0).Scale(walkSpeed), Jump: r.IntN(3) == 0}
			}
		}
		if y.Run(10 * time.Second); sent[enemy.ID()] == hidden || !sent[deck.ID()] || !sent[friend.ID()] {
			t.Errorf("through %s it was sent %v", material, sent)
		}
		friend.State.Pos.Y = 20
		y.world.Teleport(friend)
		p.each = func(*yardFrame) {
			for e := range p.Newest() {
				if hidden && e.ID == friend.ID() && e.Position.Y > 0 {
					t.Fatal("it was told where an enemy respawned")
				}
			}
		}
		y.Run(2 * time.Second)
	}
}

// ruin is a walled yard with pieces of wall at all angles.
func ruin(t *testing.T) *level.Mesh {
	r, blocks := rand.New(rand.NewPCG(5, 5)), [][]level.Triangle{}
	for side := range 4 {
		blocks = append(blocks, assettest.Moved(block("stone", vec{X: -16, Y: 15}, vec{X: 16, Y: 16, Z: 4}), geom.Turn(up, float64(side)*math.Pi/2), vec{}))
	}
	for n := range 16 {
		at := vec{X: float64(n%4*7) - 10.5, Y: float64(n/4*7) - 10.5}
		blocks = append(blocks, assettest.Moved(block("stone", vec{X: -2.8}, vec{X: 2.8, Y: 0.3, Z: 4}), geom.Turn(up, r.Float64()*math.Pi), at))
	}
	return floored(t, blocks...)
}

func TestAnEnemyWhoComesIntoSightIsDrawnInThatFrame(t *testing.T) {
	t.Parallel()
	t.Run("ruin", func(t *testing.T) {
		testSightings(t, ruin(t), []vec{{}, {X: 7}, {Y: 7}, {X: -7}, {Y: -7}, {X: 7, Y: 7}}, 40*time.Second)
	})
	t.Run("dungeon", func(t *testing.T) {
		mesh := assettest.Must(level.Load(assettest.Real(t), "dungeon.glb"))
		testSightings(t, mesh, person.Places(mesh, 6), 10*time.Minute)
	})
}

// testSightings has players run about, stop and jump, and looks from each one's drawn eye at where the others
// truly were at its render time.
func testSightings(t *testing.T, mesh *level.Mesh, places []vec, length time.Duration) {
	y := newYard(t, netcode.ServerConfig{Mesh: mesh, HideBehindWalls: true}, 1)
	r, players := rand.New(rand.NewPCG(2, 2)), make([]*watcher, len(places))
	for i := range players {
		players[i] = y.join(named(t, "reference"), netcode.ClientConfig{})
	}
	y.Run(5 * time.Second)
	for i, p := range players {
		y.put(p, places[i])
	}
	y.Run(2 * time.Second)
	var sightings, late, unseen, unsent int
	for _, p := range players {
		inSight := map[*watcher]bool{}
		p.each = func(f *yardFrame) {
			if p.Input.Jump = r.IntN(300) == 0; r.IntN(60) == 0 {
				p.Input.Walk = geom.Direction(r.Float64()*2*math.Pi, 0).Scale(float64(min(r.IntN(4), 1) * walkSpeed))
			}
			for _, other := range players {
				id := y.avatar(other).ID()
				truth, _ := y.world.Past(id, f.Time)
				seen, drawn := mesh.Clear(f.Muzzle, truth.Pos.Add(eyes)) || mesh.Clear(f.Muzzle, truth.Pos.Add(vec{Z: 0.7})), f.Get(id) != nil
				switch was, known := inSight[other]; {
				case seen && known && !was:
					if sightings++; !drawn {
						late++
					}
				case !seen:
					if unseen++; !drawn {
						unsent++
					}
				}
				inSight[other] = seen
			}
		}
	}
	y.Run(length)
	t.Logf("%d of %d sightings were late, and enemies out of sight were not sent %d%% of the time", late, sightings, 100*unsent/unseen)
	if sightings < 100 || late*100 > sightings || unsent*10 < unseen {
		t.Fail()
	}
}
