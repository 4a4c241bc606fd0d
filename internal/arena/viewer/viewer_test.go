package viewer

import (
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/hindsight/hindsight/internal/arena"
	capsule "github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
)

func TestOnlyALoopbackHostAndItsOwnOriginAreAnswered(t *testing.T) {
	routes := handler(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	for _, c := range []struct {
		host, origin, path string
		allowed            bool
	}{
		{"127.0.0.1:8080", "", "/", true},
		{"localhost:9", "http://localhost:9", "/play", true},
		{"[::1]:8080", "http://[::1]:8080", "/play", true},
		{"localhost", "http://localhost", "/main.js", true},
		{"game.example:8080", "", "/", false},
		{"localhost.example:8080", "http://localhost.example:8080", "/play", false},
		{"192.0.2.1:8080", "", "/", false},
		{"0.0.0.0:8080", "", "/", false},
		{"localhost:8080", "http://localhost:8081", "/play", false},
		{"localhost:8080", "http://game.example", "/main.js", false},
		{"localhost:8080", "null", "/play", false},
		{"localhost:8080", "", "/play", false},
	} {
		r, w := httptest.NewRequest(http.MethodGet, c.path, nil), httptest.NewRecorder()
		if r.Host = c.host; c.origin != "" {
			r.Header.Set("Origin", c.origin)
		}
		if routes.ServeHTTP(w, r); c.allowed && w.Code != http.StatusOK || !c.allowed && w.Code != http.StatusForbidden {
			t.Errorf("%+v was answered with %d", c, w.Code)
		}
	}
}

func TestAnOutwardAddressIsRefusedWithTheCure(t *testing.T) {
	if _, err := Listen("192.0.2.1:0"); err == nil || !strings.Contains(err.Error(), "loopback only") {
		t.Errorf("got %v", err)
	}
}

func TestAClickAnywhereOnADrawnFigureHitsIt(t *testing.T) {
	for _, pose := range []arena.State{
		{State: capsule.State{Pos: geom.Vec3{X: 8, Y: 3}}, Yaw: 1, Stride: 1.5},
		{State: capsule.State{Pos: geom.Vec3{X: -2, Y: 1}}, Yaw: 4, Crouch: 1, Pitch: 0.7},
		{State: capsule.State{Pos: geom.Vec3{Y: -20, Z: 1.4}}, Stride: 4, Pitch: -1.4},
		{State: capsule.State{Pos: geom.Vec3{X: 5, Y: 5, Z: -6}}, Crouch: 0.5},
	} {
		pose.Health = arena.MaxHealth
		f := &frame{Entities: []drawn{{}, {State: pose, Position: pose.Pos}}}
		f.Self, f.Muzzle = &f.Entities[0], geom.Vec3{Z: 1.68}
		shapes, clicks := arena.Hitboxes(&pose, nil), 0
		meets := func(origin, dir geom.Vec3) bool {
			return slices.ContainsFunc(shapes, func(s lagcomp.Shape) bool {
				_, hit := s.Intersect(lagcomp.Ray{Origin: origin, Dir: dir.Unit(), Range: 100})
				return hit
			})
		}
		for n := range 50 * 50 {
			pointer := geom.Vec3{X: pose.Pos.X + float64(n%50-25)*0.031, Y: pose.Pos.Y + float64(n/50-25)*0.031}
			dir := aim(f, pointer, arena.Rifle)
			if math.Abs(math.Atan2(dir.Y, dir.X)-math.Atan2(pointer.Y, pointer.X)) > 1e-9 {
				t.Fatalf("a click at %v was turned to %v", pointer, dir)
			}
			if meets(pointer.Add(geom.Vec3{Z: 50}), geom.Vec3{Z: -1}) {
				if clicks++; !meets(f.Muzzle, dir) {
					t.Errorf("a click at %v missed the figure at %v", pointer, pose.Pos)
				}
			}
		}
		if beyond := (geom.Vec3{X: pose.Pos.X, Y: pose.Pos.Y}).Scale(2); clicks < 100 || !meets(f.Muzzle, aim(f, beyond, arena.Rifle)) {
			t.Errorf("%d clicks were on the figure at %v, or a shot through it missed", clicks, pose.Pos)
		}
	}
}

func TestTheNetGraphShowsRecentLossRatherThanTheMatchs(t *testing.T) {
	var m meter
	var last sample
	sent, got := 0, 0
	play := func(samples, arriving int) {
		for range samples {
			sent, got = sent+5, got+arriving
			stats := netcode.ClientStats{Snapshots: got, Loss: 1 - float64(got)/float64(sent), BytesIn: 100 * got}
			last, _ = m.read(time.Time{}.Add(time.Duration(sent/5)*sampleEvery), stats)
		}
	}
	for _, c := range []struct {
		arriving   int
		loss, down float64
	}{{5, 0, 2000}, {4, 20, 1600}, {0, 100, 0}, {5, 0, 2000}} {
		if play(20, c.arriving); last.Loss != c.loss || last.Down != c.down || m.stalled() != (c.arriving == 0) {
			t.Errorf("with %d snapshots of 5 arriving: %+v, stalled %v", c.arriving, last, m.stalled())
		}
	}
}

func joined(pic *picture) bool { return pic.Ghost != nil && pic.first("target").Health > 0 }

func TestTheSwitchesChangeWhatIsDrawn(t *testing.T) {
	t.Parallel()
	page := startMatch(t, "reference", "").open(t)
	page.until("the match", joined)
	page.Move, page.Snapshot = [2]float64{1, 0}, true
	runner := func(pic *picture) (drawn, newest point) {
		return pic.first("target").At, (&picture{Bodies: pic.Snapshot}).first("target").At
	}
	page.until("a player ahead of the ghost, and a target behind the snapshot", func(pic *picture) bool {
		drawn, newest := runner(pic)
		return len(pic.Snapshot) > 0 && pic.first("self").At[0] > pic.Ghost.At[0]+0.3 && drawn != newest
	})
	page.NoPrediction, page.NoInterpolation = true, true
	streak := 0
	page.until("everyone as in the newest snapshot", func(pic *picture) bool {
		if drawn, newest := runner(pic); drawn == newest && pic.first("self").At == pic.Ghost.At && pic.Predicted.At != pic.Ghost.At {
			streak++
		} else {
			streak = 0
		}
		return streak == 10
	})
}

func TestANewTabTakesOverAndBadRequestsDoNoHarm(t *testing.T) {
	t.Parallel()
	m := startMatch(t, "lan", "")
	old := m.open(t)
	old.until("the match", joined)
	page := m.open(t)
	if pic := page.until("a frame", joined); pic.Setup == nil || len(pic.Setup.Walls) == 0 {
		t.Errorf("the new tab's setup is %+v", pic.Setup)
	}
	wantClosed(t, old, statusReplaced)

	page.request = request{Shown: -7, Fire: new(99), Move: [2]float64{1e308, 0}, Pointer: [2]float64{1e308, -1e308}, Link: "none"}
	must(t, wsjson.Write(page.ctx, page.conn, page.request))
	page.until("word of the unknown frame", func(pic *picture) bool {
		return slices.ContainsFunc(pic.Events, func(e event) bool { return e.Notice == "frame_too_old" })
	})
	page.Move[0] = 1
	from := page.until("a frame", joined).Ghost.At
	page.until("a move", func(pic *picture) bool { return pic.Ghost.At != from && pic.Link == "lan" })
	must(t, page.conn.Write(page.ctx, websocket.MessageText, []byte(`{"shown":`)))
	wantClosed(t, page, websocket.StatusUnsupportedData)
	m.open(t).until("the match", joined)
}

func wantClosed(t *testing.T, page *fakePage, want websocket.StatusCode) {
	t.Helper()
	for open := true; open; {
		_, open = <-page.pictures
	}
	if websocket.CloseStatus(page.ended) != want {
		t.Errorf("the tab ended with %v, not %v", page.ended, want)
	}
}

func TestPlayGoesOnAfterTheServerRestarts(t *testing.T) {
	t.Parallel()
	m := startMatch(t, "lan", "")
	page := m.open(t)
	page.until("the match", joined)
	// With its goodbye lost, the server seems to have crashed.
	m.relay.SetProfile(netsim.Profile{Loss: 1})
	m.stopServer()
	m.serve(t, m.server.Addr().String())
	m.relay.SetProfile(netsim.Profile{})
	page.until("a second setup", func(pic *picture) bool { return pic.Setup != nil })
	page.Fire = new(arena.Rifle)
	page.until("a hit with its hitboxes", func(pic *picture) bool {
		page.Pointer = [2]float64(pic.first("target").At[:2])
		return slices.ContainsFunc(pic.Events, func(e event) bool {
			return e.Verdict != nil && e.Verdict.Outcome == lagcomp.Hit && e.Verdict.Rewound != nil && e.Verdict.Present != nil
		})
	})
}
