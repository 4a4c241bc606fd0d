package body_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hindsight/hindsight/internal/testkit/race"
	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	at "github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
)

func TestRoundingTakesNothingFromASlowWalk(t *testing.T) {
	atEachRate(t, func(t *testing.T, rate int) {
		w := stand(sceneOf(mesh(ground)), rate, v(0, 0, 0))
		if w.run(5, walk(0.2, 0.1)); w.Pos.Dist(v(1, 0.5, 0)) > 0.03 || w.Pos.Z != 0 || w.on.Material != "ground" {
			t.Errorf("%+v", w)
		}
	})
}

func TestItSlidesAlongAWallOfManyPieces(t *testing.T) {
	var wall []level.Triangle
	for i := range 40 {
		wall = append(wall, at.Block("", v(float64(i-2), 0.4, 0), v(float64(i-1), 1, 3))...)
	}
	atEachRate(t, func(t *testing.T, rate int) {
		for _, yaw := range []float64{0, 0.3, 2} {
			turn := geom.Turn(v(0, 0, 1), yaw)
			w, in := stand(sceneOf(mesh(ground, turned(wall, yaw))), rate, v(0, 0, 0)), body.Intent{Walk: turn.Rotate(v(3, 3, 0))}
			w.run(1, in)
			before := w.Pos
			if w.run(4, in); w.Pos.Sub(before).Dist(turn.Rotate(v(12, 0, 0))) > 0.1 || w.aloft > 0 {
				t.Errorf("yaw %v: from %v to %+v", yaw, before, w)
			}
		}
	})
}

func TestItClimbsAndDescendsWithoutLeavingTheGround(t *testing.T) {
	var open []level.Triangle
	for i := range 8 {
		x, z := 1+0.28*float64(i), 0.2*float64(i+1)
		open = append(open, at.Block("", v(x, -3, z-0.04), v(x+0.3+float64(i/7*40), 3, z))...)
	}
	for name, c := range map[string]struct {
		parts []level.Triangle
		top   float64
	}{
		"stairs": {stairs(8, 0.2, 0.28), 1.6}, "steep stairs": {stairs(5, 0.3, 0.25), 1.5}, "fine stairs": {stairs(12, 0.1, 0.1), 1.2},
		"highest steps": {stairs(3, 0.4, 0.5), 1.2}, "open stairs": {open, 1.6}, "kerb": {stairs(1, 0.03, 1), 0.03},
		"20°": {ramp(20, 1), 1}, "45°": {ramp(45, 2), 2}, "leaning step": {ramp(65, 0.35), 0.35},
		"low door":   {append(stairs(1, 0.15, 1), at.Block("", v(1, -3, 2), v(1.3, 3, 3))...), 0.15},
		"thin fence": {at.Quad("", v(1, -3, 0), v(0, 6, 0), v(0, 0, 0.3)), 0},
	} {
		scene := sceneOf(mesh(ground, turned(c.parts, 0.3)))
		atEachRate(t, func(t *testing.T, rate int) {
			for _, speed := range []float64{0.5, 2, 7} {
				for _, yaw := range []float64{0.3, 0.7} {
					w, dir := stand(scene, rate, v(0, 0, 0)), geom.Direction(yaw, 0)
					if w.run(5/speed, body.Intent{Walk: dir.Scale(speed)}); math.Abs(w.Pos.Z-c.top) > 0.011 || w.Pos.Dot(dir) < 4.3 || w.aloft > 0 {
						t.Errorf("up %s at %v m/s, yaw %v: %v, %d ticks aloft", name, speed, yaw, w.Pos, w.aloft)
					}
					w.run(0.3, body.Intent{})
					if w.run(6/speed, body.Intent{Walk: dir.Scale(-speed)}); w.Pos.Z != 0 || w.Pos.Dot(dir) > 0.3 || w.aloft > 0 {
						t.Errorf("down %s at %v m/s, yaw %v: %v, %d ticks aloft", name, speed, yaw, w.Pos, w.aloft)
					}
				}
			}
		})
	}
}

func TestItClimbsNothingTooHighOrTooSteep(t *testing.T) {
	for name, parts := range map[string][]level.Triangle{
		"step": at.Block("", v(1, -30, 0), v(5, 30, 0.42)), "48°": ramp(48, 4), "60°": ramp(60, 4), "85°": ramp(85, 4), "leaning step": ramp(65, 0.45),
	} {
		scene := sceneOf(mesh(ground, parts))
		atEachRate(t, func(t *testing.T, rate int) {
			for _, in := range []body.Intent{walk(1, 0), walk(7, 0), walk(5, 5)} {
				w := stand(scene, rate, v(0, 0, 0))
				if w.run(3, in); w.Pos.Z != 0 || w.Pos.X > 1 || w.aloft > 0 || w.Pos.Y < 2.7*in.Walk.Y {
					t.Errorf("%s, walking %v: %v, %d ticks aloft", name, in.Walk, w.Pos, w.aloft)
				}
				for in.Jump = true; !strings.HasSuffix(name, "step") && w.aloft < 3*rate; {
					if w.tick(in); w.Pos.Z > 1.5 {
						t.Fatalf("%s: jumping got it to %v", name, w.Pos)
					}
				}
			}
		})
	}
}

func TestJumpsAndPushes(t *testing.T) {
	atEachRate(t, func(t *testing.T, rate int) {
		scene := sceneOf(mesh(ground, at.Block("", v(9, -1, 2.3), v(11, 1, 3))))
		for x, want := range map[float64]float64{0: 7.5 * 7.5 / 40, 10: 0.5} {
			w, highest := stand(scene, rate, v(x, 0, 0)), 0.0
			for w.tick(body.Intent{Jump: true}); !w.Grounded; w.tick(body.Intent{Jump: true}) {
				highest = max(highest, w.Pos.Z)
			}
			if math.Abs(highest-want) > 0.04 || w.Pos != v(x, 0, 0) {
				t.Errorf("it jumped %v, want %v, and landed at %v", highest, want, w.Pos)
			}
		}
		w := stand(scene, rate, v(0, 0, 0))
		w.Vel = w.Vel.Add(v(0, 10, 5))
		if w.run(2, body.Intent{}); w.aloft < rate*4/10 || w.Pos.Y < 3 || w.Vel != v(0, 0, 0) {
			t.Errorf("after a push: %+v", w)
		}
	})
}

func TestItStandsUpOnlyWhereThereIsRoom(t *testing.T) {
	atEachRate(t, func(t *testing.T, rate int) {
		w := stand(sceneOf(mesh(ground, at.Block("", v(1, -3, 1.25), v(4, 3, 3)))), rate, v(0, 0, 0))
		if w.run(1, walk(2, 0)); w.Pos.X > 0.7 {
			t.Fatalf("it walked upright to %v", w.Pos)
		}
		w.run(1, body.Intent{Walk: v(2, 0, 0), Crouch: true})
		if w.run(0.5, body.Intent{Jump: true}); !w.Crouched || w.Pos.X < 2 {
			t.Fatalf("in the tunnel: %+v", w.State)
		}
		if w.run(2, walk(2, 0)); w.Crouched || w.Pos.X < 5 {
			t.Fatalf("beyond the tunnel: %+v", w.State)
		}
	})
}

func TestItGetsOutOfAGutter(t *testing.T) {
	scene := sceneOf(mesh(at.Quad("", v(0, -30, 0), v(2, 0, 4), v(0, 60, 0)), at.Quad("", v(0, -30, 0), v(0, 60, 0), v(-2, 0, 4))))
	atEachRate(t, func(t *testing.T, rate int) {
		w := stand(scene, rate, v(0.1, 0, 1))
		if w.run(1, walk(1, 3)); w.Pos.Y < 2.5 || w.aloft > 0 {
			t.Errorf("walking along it: %+v", w)
		}
		if w.tick(body.Intent{Jump: true}); w.Vel.Z < 5 {
			t.Errorf("jumping: %+v", w)
		}
	})
}

func TestOtherBodiesBlockIt(t *testing.T) {
	atEachRate(t, func(t *testing.T, rate int) {
		scene := sceneOf(mesh(ground))
		scene.AddShapes(7, person.Shape(&body.State{Pos: v(2, 0, 0)}))
		w := stand(scene, rate, v(0, 0, 0))
		if w.run(2, walk(7, 0)); w.Pos.Dist(v(1.29, 0, 0)) > 0.011 {
			t.Errorf("head on: %v", w.Pos)
		}
		if w.run(2, walk(4, 0.5)); w.Pos.X < 4 || w.aloft > 0 {
			t.Errorf("brushing past: %+v", w)
		}
		if w = stand(scene, rate, v(2, 0, 0)); math.Abs(w.Pos.Dist(v(2, 0, 0))-0.71) > 0.011 || w.Pos.Z != 0 {
			t.Errorf("starting in the same place: %v", w.Pos)
		}
		if w = stand(scene, rate, v(2, 0, 2)); w.on.Entity != 7 {
			t.Errorf("on its head: %+v", w)
		}
	})
}

func TestLiftsCarryItAndSaySo(t *testing.T) {
	// The deck lies along x, and is under the body only when it is turned.
	deck, floor := mesh(at.Block("deck", v(2, -1, -0.2), v(4, 1, 0))), mesh(ground)
	for name, add := range map[string]func(*body.Scene, float64){
		"mesh": func(s *body.Scene, z float64) {
			s.AddShapes(9, deck.Shape(v(0, -3, z), geom.Turn(v(0, 0, 1), math.Pi/2)))
		},
		"box": func(s *body.Scene, z float64) { s.AddShapes(9, lagcomp.Box("deck", v(-1, -1, z-0.2), v(1, 1, z))) },
	} {
		atEachRate(t, func(t *testing.T, rate int) {
			var scene body.Scene
			w := walker{State: body.State{Pos: v(0.2, 0, 1), Grounded: true}, world: &scene, rate: rate}
			for tick := range 2 * rate {
				z := 4 - 3*math.Abs(float64(tick)/float64(rate)-1)
				scene.Reset()
				scene.AddShapes(0, floor.Shape(geom.Vec3{}, geom.Quat{}))
				add(&scene, z)
				if w.tick(body.Intent{}); w.on.Entity != 9 || w.on.Material != "deck" || w.Pos.Dist(v(0.2, 0, z)) > 0.011 || w.on.Point.Dist(w.Pos) > 0.011 {
					t.Fatalf("%s at %v: %+v", name, z, w)
				}
			}
		})
	}
}

func TestADoorPushesItButNotThroughAWall(t *testing.T) {
	room := mesh(ground, at.Quad("", v(3, -5, 0), v(0, 10, 0), v(0, 0, 9)))
	atEachRate(t, func(t *testing.T, rate int) {
		w, furthest := stand(sceneOf(room), rate, v(0, 0, 0)), 0.0
		for tick := range 3 * rate {
			scene, x := sceneOf(room), 2*float64(tick)/float64(rate)-1
			scene.AddShapes(1, lagcomp.Box("door", v(x-1, -4, 0), v(x, 4, 8)))
			w.world = scene
			w.tick(body.Intent{})
			furthest = max(furthest, w.Pos.X)
		}
		if furthest < 2.6 || furthest > 2.65 {
			t.Errorf("it was pushed as far as %v", furthest)
		}
	})
}

// rubble is a closed room of slabs at all angles.
func rubble(r *rand.Rand) *level.Mesh {
	parts := slices.Concat(at.Block("", v(-8, -8, 0), v(8, 8, 9)), stairs(6, 0.2, 0.3))
	for i := range 30 {
		turn := geom.Turn(v(0, 0, 1).Add(at.Point(r, float64(i%3))), 6*r.Float64())
		parts = append(parts, at.Moved(at.Block("", v(0, 0, 0), v(3*r.Float64(), 3*r.Float64(), 2*r.Float64())), turn, at.Point(r, 8))...)
		parts = append(parts, at.Moved(at.Quad("", v(-1, -1, 0), v(2, 0, 0), v(0, 2, 0.5)), turn, v(16*r.Float64()-8, 16*r.Float64()-8, r.Float64()))...)
	}
	return mesh(parts)
}

// roam makes random moves, and fails if one ends in a surface or beyond one.
func roam(t *testing.T, r *rand.Rand, m *level.Mesh, start geom.Vec3, moves int) {
	t.Helper()
	w := stand(sceneOf(m), []int{10, 20, 60, 128}[r.IntN(4)], start)
	var in body.Intent
	for range moves {
		if r.IntN(10) == 0 {
			in = body.Intent{Walk: at.Point(r, 8), Jump: r.IntN(4) == 0, Crouch: r.IntN(4) == 0}
		}
		if r.IntN(100) == 0 {
			w.Vel = at.Point(r, 55)
		}
		before := w.State
		trail := &trail{World: w.world, mesh: m, reached: []geom.Vec3{w.capsule().A}}
		w.world = trail
		w.tick(in)
		w.world = trail.World
		if hit, inside := m.Overlap(w.capsule()); inside || !trail.reach(w.capsule().A) {
			t.Fatalf("at %d Hz, %+v with %+v became %+v; in a surface: %+v", w.rate, before, in, w.State, hit)
		}
		if low, _ := m.Bounds(); w.Pos.Z < low.Z-5 { // it left by a door or a window
			w.State = body.State{Pos: start}
		}
	}
}

// trail checks with rays that there is a way from where a body was to where it is. A straight line will
// not do, since in one tick it may round a corner.
type trail struct {
	body.World
	mesh    *level.Mesh
	reached []geom.Vec3
}

func (t *trail) reach(p geom.Vec3) bool {
	for _, from := range slices.Backward(t.reached) {
		if t.mesh.Clear(from, p) {
			t.reached = append(t.reached, p)
			return true
		}
	}
	return false
}

func (t *trail) Sweep(c level.Capsule, move geom.Vec3) (body.Contact, bool) {
	if c.A != c.B {
		t.reach(c.A)
	}
	return t.World.Sweep(c, move)
}

// freeSpot returns a place in the air or on the ground where a body fits.
func freeSpot(r *rand.Rand, m *level.Mesh) geom.Vec3 {
	for {
		p := at.Point(r, 7)
		p.Z = 0.1 + math.Abs(p.Z)/3
		if _, in := m.Overlap(level.Capsule{A: p.Add(v(0, 0, 0.36)), B: p.Add(v(0, 0, 1.44)), Radius: 0.38}); !in {
			return p
		}
	}
}

func TestRandomMovesEndInNothingAndBeyondNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range race.Fewer(30) {
		m := rubble(r)
		roam(t, r, m, freeSpot(r, m), 500)
	}
}

func TestItNeitherJittersNorSticks(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for round := range race.Fewer(240) {
		m := rubble(r)
		w, in := stand(sceneOf(m), []int{10, 20, 60, 128}[round%4], freeSpot(r, m)), body.Intent{Walk: at.Point(r, 7)}
		if round%5 == 0 {
			in = body.Intent{}
		}
		lean(t, round, w, in)
	}
}

// lean holds one direction until the body has come to rest, if it does, and then tries to get away.
func lean(t *testing.T, round int, w *walker, in body.Intent) {
	t.Helper()
	w.run(4, in)
	start, travel := w.Pos, 0.0
	for range w.rate {
		before := w.Pos
		w.tick(in)
		travel += w.Pos.Dist(before)
	}
	if w.Pos.Dist(start) < 0.05 && (travel > 0.1 || !w.Grounded) {
		t.Errorf("round %d: it moved %.2f m on the spot: %+v", round, travel, w)
	}
	furthest := 0.0
	for way := 0; way < 16 && furthest < 0.3; way++ {
		away := *w
		away.run(0.5, body.Intent{Walk: geom.Direction(float64(way)*math.Pi/4, 0).Scale(4), Jump: way >= 8})
		furthest = max(furthest, away.Pos.Dist(w.Pos))
	}
	if furthest < 0.3 {
		t.Errorf("round %d: it is stuck: %+v", round, w)
	}
}

func TestMovingDoesNotAllocate(t *testing.T) {
	m, scene, s := mesh(ground, stairs(8, 0.2, 0.3)), new(body.Scene), body.State{}
	if n := testing.AllocsPerRun(30, func() {
		scene.Reset()
		scene.AddShapes(0, m.Shape(geom.Vec3{}, geom.Quat{}))
		scene.AddShapes(1, person.Shape(&body.State{Pos: v(1, 0.5, 0)}))
		person.Move(scene, &s, walk(4, 0), 0.05)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestNonsenseMovesNothing(t *testing.T) {
	w := stand(sceneOf(mesh(ground)), 20, v(1, 2, 0))
	w.Vel.X = math.Inf(1)
	if w.run(1, walk(math.NaN(), 0)); w.Pos != v(1, 2, 0) {
		t.Errorf("%+v", w)
	}
}

func TestAConfigThatContradictsItselfIsRefused(t *testing.T) {
	for want, config := range map[string]body.Config{
		"radians": {MaxSlope: 45}, "at least 2.022": {Radius: 1}, "under Height": {CrouchHeight: 2}, "-9.8": {Gravity: -9.8},
		"centimetres": {Radius: 0.01}, "JumpSpeed": {JumpSpeed: 200},
	} {
		if _, err := body.NewController(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", config, err)
		}
	}
}
