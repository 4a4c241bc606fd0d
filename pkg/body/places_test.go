package body_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
	at "github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/level"
)

// checkPlaces wants room to stand at each, apart from each other and near the first.
func checkPlaces(t *testing.T, m *level.Mesh, count int) []geom.Vec3 {
	t.Helper()
	places := person.Places(m, count)
	if len(places) != count || !slices.Equal(places, person.Places(at.Must(level.Decode(m.Encode())), count)) {
		t.Fatalf("too few, or not the same twice: %v", places)
	}
	for i, p := range places {
		w, way := stand(sceneOf(m), 20, p), p.Sub(places[0])
		if !w.Grounded || w.Pos.Dist(p) > 0.05 || math.Hypot(way.X, way.Y) > 12.7 || slices.ContainsFunc(places[:i], func(q geom.Vec3) bool { return q.Dist(p) < 1 }) {
			t.Errorf("place %d of %v: a body put there becomes %+v", i, places, w.State)
		}
	}
	return places
}

func TestPlacesAreIndoorsAndOnOpenGround(t *testing.T) {
	house := mesh(at.Block("floor", v(-6, -6, -1), v(6, 6, 0)), at.Block("roof", v(-8, -8, 3), v(8, 8, 3.3)),
		at.Block("pillar", v(1, 1, -0.5), v(5, 5, 3)), at.Block("island", v(30, 0, 0), v(33, 3, 1)))
	for _, p := range checkPlaces(t, house, 8) {
		if p.Z != 0 || p.X > 1 && p.X < 5 && p.Y > 1 && p.Y < 5 {
			t.Errorf("%v is not on the floor", p)
		}
	}
	checkPlaces(t, mesh(at.Quad("inside out", v(0, 0, 0), v(0, 9, 0), v(9, 0, 0))), 8)
	if places := person.Places(mesh(at.Quad("wall", v(0, 0, 0), v(0, 9, 0), v(0, 0, 9))), 4); len(places) != 0 {
		t.Errorf("a wall has the places %v", places)
	}
}

func TestPlacesAmongRubble(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 2 {
		checkPlaces(t, rubble(r), 12)
	}
}
