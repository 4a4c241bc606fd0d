package body_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	at "github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
)

func dungeon(t testing.TB) *level.Mesh { return at.Must(level.Load(at.Real(t), "dungeon.glb")) }

// rooms returns places all over the dungeon.
func rooms(t testing.TB, m *level.Mesh) []geom.Vec3 {
	rays, _ := at.DungeonRays(t)
	return floorsUnder(m, rays)
}

func floorsUnder(m *level.Mesh, rays []lagcomp.Ray) (places []geom.Vec3) {
	for _, ray := range rays {
		if floor, ok := m.Cast(lagcomp.Ray{Origin: ray.Origin, Dir: v(0, 0, -1), Range: 10}); ok {
			if _, in := m.Overlap(level.Capsule{A: floor.Point.Add(v(0, 0, 0.6)), B: floor.Point.Add(v(0, 0, 1.7)), Radius: 0.4}); !in {
				places = append(places, floor.Point.Add(v(0, 0, 0.2)))
			}
		}
	}
	return places
}

func TestRandomMovesInTheDungeon(t *testing.T) {
	m, r := dungeon(t), rand.New(rand.NewPCG(5, 5))
	for _, start := range rooms(t, m)[:400] {
		roam(t, r, m, start, 250)
	}
}

func TestNoJitterOrStickingInTheDungeon(t *testing.T) {
	m, r := dungeon(t), rand.New(rand.NewPCG(6, 6))
	for round, start := range rooms(t, m)[:1000] {
		lean(t, round, stand(sceneOf(m), []int{10, 20, 60, 128}[round%4], start), body.Intent{Walk: at.Point(r, 7)})
	}
}

func TestTheDungeonsStairsArePredictedWithNoCorrection(t *testing.T) {
	// A flight is wherever a straight walk down loses 3 m in 10 and keeps to the ground.
	m, flights := dungeon(t), 0
	for i, start := range rooms(t, m) {
		w := stand(sceneOf(m), 20, start)
		top, dir := w.Pos, geom.Direction(float64(i%4)*math.Pi/2, 0)
		if w.run(2, body.Intent{Walk: dir.Scale(5)}); w.aloft > 0 || top.Z-w.Pos.Z < 3 || w.Pos.Sub(top).Dot(dir) < 9.7 {
			continue
		}
		flights++
		if arrivals := patrol(t, m, []int{20, 60}[flights%2], [2]geom.Vec3{w.Pos, top}); arrivals < 3 {
			t.Errorf("it ran between %v and %v %d times", w.Pos, top, arrivals)
		}
	}
	if t.Logf("%d runs", flights); flights == 0 {
		t.Fail()
	}
}

func TestPlacesInTheDungeon(t *testing.T) { t.Log(checkPlaces(t, dungeon(t), 16)) }

func TestJointsAgreeWithBlender(t *testing.T) {
	knight, worst := at.Must(body.LoadRig(at.Real(t), "knight.glb")), 0.0
	rows := at.Rows(at.Real(t), "knight-joints.csv")
	for _, row := range rows {
		clip := at.Must(knight.Clip(row[0]))
		joints := knight.Joints(body.Pose{Clip: clip, Phase: knight.Clips()[clip].Phase(at.Must(time.ParseDuration(row[1] + "s")))})
		joint := joints[slices.IndexFunc(joints, func(j body.Joint) bool { return j.Name == row[2] })]
		worst = max(worst, joint.Pos.Dist(at.Vector(row[3:])))
	}
	if t.Logf("%d joints, at worst %.2f mm off", len(rows), 1000*worst); !(worst <= 0.002) {
		t.Fail()
	}
}
