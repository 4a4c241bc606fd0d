package playback

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/replay"
	"github.com/hindsight/hindsight/pkg/wire"
)

type (
	vec    = geom.Vec3
	runner struct {
		Pos vec
		Yaw float64
	}
)

// Names are users' text.
const (
	room       = "<b>\x1b[2Jroom"
	ann, bob   = "ann-1", "<i>bob&=#-2"
	fixtureLen = 8 * time.Second
)

// ring has its players run in circles.
func ring() netcode.Game[runner, bool] {
	return netcode.Game[runner, bool]{
		State: func(r *runner, f *wire.Fields) {
			f.Position("pos", &r.Pos, 100, 0.01)
			f.Angle("yaw", &r.Yaw, 4096)
		},
		Input: func(pressed *bool, f *wire.Fields) { f.Bool("pressed", pressed) },
		Join: func(_ *netcode.World[runner], p netcode.Player) runner {
			return runner{Pos: vec{X: 12 * float64(p.ID-1)}}
		},
		Step: func(w *netcode.World[runner], e *netcode.Entity[runner], _ bool) {
			e.State.Yaw += w.Dt()
			e.State.Pos = e.State.Pos.Add(geom.Direction(e.State.Yaw, 0).Scale(4 * w.Dt()))
		},
		Hitboxes: func(r *runner, shapes []lagcomp.Shape) []lagcomp.Shape {
			return append(shapes, lagcomp.Capsule("chest", r.Pos.Add(vec{Z: 0.4}), r.Pos.Add(vec{Z: 1.4}), 0.4))
		},
		Muzzle: func(r *runner) vec { return r.Pos.Add(vec{Z: 1.5}) },
	}
}

// fired is what ann's client drew as it fired at bob.
type fired struct {
	view   time.Duration
	target wire.ID
	pos    vec
}

// recordMatch writes a match in which ann hits bob about twice a second, and returns her shots by number.
func recordMatch(t *testing.T) (path string, shots map[uint32]fired) {
	var file bytes.Buffer
	recorder, _ := replay.NewWriter(&file, room)
	floor := assettest.Must(level.New(assettest.Block("turf", vec{X: -30, Y: -30, Z: -1}, vec{X: 30, Y: 30}), nil))
	match := assettest.Must(netsim.NewMatch(ring(), netcode.ServerConfig{Level: "ring", Mesh: floor, Recorder: recorder}, 1))
	link := assettest.Must(netsim.ProfileNamed("reference"))
	shooter := assettest.Must(match.Join(link, netcode.ClientConfig{Name: "ann"}))
	match.Run(time.Second / 2) // so that she is the first
	assettest.Must(match.Join(link, netcode.ClientConfig{Name: bob[:len(bob)-2]}))
	shots = map[uint32]fired{}
	frames := 0
	shooter.OnFrame = func(f *netcode.Frame[runner]) {
		frames++
		for _, e := range f.Entities {
			if !e.Predicted && frames%30 == 0 && match.Now < fixtureLen-time.Second {
				shot, _ := f.Shoot(e.Position.Add(vec{Z: 1}).Sub(f.Muzzle))
				shots[shot] = fired{f.Time, e.ID, e.Position}
			}
		}
	}
	match.Run(fixtureLen - match.Now)
	match.Server.Close()
	path = filepath.Join(t.TempDir(), "match"+extension)
	save(t, path, file.Bytes())
	return path, shots
}

func save(t *testing.T, path string, data []byte) {
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}
