package eventlog

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
)

func randomPoint(random *rand.Rand, within float64) geom.Vec3 {
	// Quarters of a metre survive both the mesh's rounding and the log's.
	axis := func() float64 { return math.Round((random.Float64()*2-1)*within*4) / 4 }
	return geom.Vec3{X: axis(), Y: axis(), Z: axis()}
}

func rubble(t *testing.T, random *rand.Rand, count int, within float64, more ...level.Triangle) *level.Mesh {
	t.Helper()
	for range count {
		at := randomPoint(random, within)
		more = append(more, level.Triangle{A: at, B: at.Add(randomPoint(random, 1)), C: at.Add(randomPoint(random, 1))})
	}
	mesh, err := level.New(more, nil)
	if err != nil {
		t.Fatal(err)
	}
	return mesh
}

func missIn(mesh *level.Mesh, from, to geom.Vec3) *netcode.ShotRecord {
	return &netcode.ShotRecord{Outcome: lagcomp.Miss, Mesh: mesh, Origin: from, Dir: to.Sub(from).Unit(), Target: 1, TargetPos: to}
}

type loggedPatch struct {
	Msg     string
	Hash    string `json:"level_hash"`
	Low     [3]float64
	Points  []float64
	Faces   []int
	Partial bool
}

// takePatches empties a log, and returns its patches and their triangles.
func takePatches(t *testing.T, log *Log, out *disk) (patches []loggedPatch, triangles map[level.Triangle]bool) {
	t.Helper()
	if err := log.Sync(); err != nil {
		t.Fatal(err)
	}
	out.mu.Lock()
	defer out.mu.Unlock()
	defer out.data.Reset()
	triangles = map[level.Triangle]bool{}
	for line := range bytes.Lines(out.data.Bytes()) {
		var p loggedPatch
		if err := json.Unmarshal(line, &p); err != nil {
			t.Fatal(err)
		}
		if p.Msg != "level_patch" {
			continue
		}
		patches = append(patches, p)
		point := func(i int) geom.Vec3 { n := p.Points[3*p.Faces[i]:]; return geom.Vec3{X: n[0], Y: n[1], Z: n[2]} }
		for i := 0; i < len(p.Faces); i += 3 {
			triangles[level.Triangle{A: point(i), B: point(i + 1), C: point(i + 2)}] = true
		}
	}
	return patches, triangles
}

func TestTheLevelNearEveryShotIsLoggedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random, out := rand.New(rand.NewPCG(1, 2)), &disk{room: math.MaxInt}
		mesh, log := rubble(t, random, 20_000, 60), New(out)
		defer log.Close()
		var sights []level.Capsule
		for range 30 {
			sight := level.Capsule{A: randomPoint(random, 30), B: randomPoint(random, 30), Radius: 2}
			Shot(log.With(zap.String("room", "main")), missIn(mesh, sight.A, sight.B))
			sights = append(sights, sight)
		}
		time.Sleep(time.Second)
		patches, triangles := takePatches(t, log, out)
		cells, near := map[[3]float64]bool{}, 0
		for _, p := range patches {
			if cells[p.Low] || p.Partial || p.Hash != levelHash(mesh) {
				t.Fatalf("the patch at %v is repeated, partial or of another level", p.Low)
			}
			cells[p.Low] = true
		}
		for _, sight := range sights {
			for triangle := range mesh.Near(sight) {
				if near++; !triangles[triangle] {
					t.Fatalf("%v is missing", triangle)
				}
			}
		}
		if near < 100 || len(triangles) > mesh.Len()/3 {
			t.Errorf("%d triangles are near a shot, and %d were logged", near, len(triangles))
		}
	})
}

func TestPatchesAreRepeatedOnlyWhereTheyMayBeLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random, out := rand.New(rand.NewPCG(1, 2)), &disk{room: math.MaxInt}
		mesh, log := rubble(t, random, 50, 5), New(out)
		defer log.Close()
		shoot := func() { Shot(log.Logger, missIn(mesh, geom.Vec3{}, geom.Vec3{X: 4})) }
		expect := func(when string, want bool) {
			shoot()
			if patches, _ := takePatches(t, log, out); len(patches) > 0 != want {
				t.Errorf("%s: %d patches", when, len(patches))
			}
		}
		expect("at first", true)
		expect("again", false)
		log.Info("log_reopened")
		expect("in a new file", true)
		time.Sleep(repeatAfter + time.Second)
		expect("much later", true)
		mesh = rubble(t, random, 50, 5)
		out.setRoom(0)
		shoot()
		time.Sleep(time.Second)
		out.setRoom(math.MaxInt)
		expect("in a new level, after a full disk", true)
		expect("again", false)
	})
}

func TestADenseCellKeepsItsLargestTriangles(t *testing.T) {
	floor := level.Triangle{A: geom.Vec3{X: -50, Y: -50}, B: geom.Vec3{X: 50, Y: -50}, C: geom.Vec3{Y: 50}}
	p, _ := cut(rubble(t, rand.New(rand.NewPCG(1, 2)), 12_000, 3, floor), cell{})
	if len(p.faces) != 3*maxFaces || !p.partial || p.points[0].Len() < 50 {
		t.Errorf("%d faces, partial %v, starting at %v", len(p.faces)/3, p.partial, p.points[0])
	}
}

func TestSurveyingIsBoundedAndNeverDoneByTheCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := &disk{room: math.MaxInt}
		mesh, log := rubble(t, rand.New(rand.NewPCG(1, 2)), 50, 5), New(out)
		defer log.Close()
		for i := range maxWaitingSites + 10 {
			far := []float64{math.NaN(), math.Inf(1), 1e300, 0}[i%4]
			Shot(log.Logger, missIn(mesh, geom.Vec3{Y: far}, geom.Vec3{X: 1e9}))
		}
		// No time has passed, so the writer has not run.
		synctest.Wait()
		if len(log.surveyor.waiting) != maxWaitingSites || bytes.Contains(log.buffer, []byte("level_patch")) {
			t.Errorf("%d sites wait", len(log.surveyor.waiting))
		}
		if patches, _ := takePatches(t, log, out); len(patches) != 8 {
			t.Errorf("%d patches", len(patches))
		}
	})
}
