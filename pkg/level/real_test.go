package level_test

import (
	"math"
	"testing"

	at "github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/level"
)

func TestRaysAgreeWithBlender(t *testing.T) {
	rays, distances := at.DungeonRays(t)
	for _, name := range []string{"dungeon.glb", "dungeon.obj"} {
		m, worst := at.Must(level.Load(at.Real(t), name)), 0.0
		for i, ray := range rays {
			if hit, ok := m.Cast(ray); ok != (distances[i] != "") {
				t.Errorf("%s, ray %d: %+v, want %q", name, i, hit, distances[i])
			} else if ok {
				worst = max(worst, math.Abs(hit.Distance-at.Number(distances[i])))
			}
		}
		if t.Logf("%s: %d rays, at worst %.2f mm off", name, len(rays), 1000*worst); worst > 0.01 {
			t.Fail()
		}
	}
}
