package viewer

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/transport"
)

func TestOnlyALoopbackHostAndItsOwnOriginAreAnswered(t *testing.T) {
	routes := handler(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), host.Session{})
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

func TestThePageKnowsTheGamesWeaponsAndMaterials(t *testing.T) {
	want := func(file, text string) {
		t.Helper()
		if script, err := fs.ReadFile(Page(), file); err != nil || !strings.Contains(string(script), text) {
			t.Errorf("%s does not have %q (%v)", file, text, err)
		}
	}
	var table string
	for i, weapon := range (arena.Options{}).Game().Weapons {
		magazine := arena.Magazines[i]
		table += fmt.Sprintf("  { name: %q, rounds: %d, reload: %d, radius: %v },\n", weapon.Name, magazine.Rounds, magazine.Reload.Milliseconds(), weapon.Radius)
	}
	want("rules.js", "[\n"+table+"]")
	want("rules.js", fmt.Sprintf("blastRadius = %v;", arena.BlastRadius))
	for _, surface := range surfacesOf(arena.Options{}.Configure(netcode.ServerConfig{}).Mesh) {
		want("draw/materials.js", "  "+surface.Name+": paint(")
	}
}

func joined(pic *picture) bool {
	return pic.Scene.Self != 0 && pic.Scene.first("target").State.Health > 0
}

func TestTheSwitchesChangeWhatIsDrawn(t *testing.T) {
	t.Parallel()
	page := open(t, startMatch(t, "reference").view(t, ""))
	page.until("the match", joined)
	lag := func(pic *picture, kind string) float64 {
		return geom.Vec3(pic.Scene.first(kind).Position).Dist(geom.Vec3(pic.Newest.first(kind).Position))
	}
	page.Next.Input.X = 1
	page.until("a player ahead of the snapshot, and a target behind it", func(pic *picture) bool {
		// The player turns back before a wall can stop them.
		if pic.Scene.first("player").Position.X*page.Next.Input.X > 5 {
			page.Next.Input.X *= -1
		}
		return lag(pic, "player") > 0.3 && lag(pic, "target") > 0
	})
	page.Next.NoInterpolation = true
	streak := 0
	page.until("the target as in the newest snapshot", func(pic *picture) bool {
		if streak++; lag(pic, "target") > 0 {
			streak = 0
		}
		return streak == 10
	})
}

func TestANewTabTakesOverAndBadRequestsDoNoHarm(t *testing.T) {
	t.Parallel()
	url := startMatch(t, "lan").view(t, "")
	old := open(t, url)
	old.until("the match", joined)
	page := open(t, url)
	if pic := page.until("a frame", joined); len(pic.Level) == 0 {
		t.Error("the new tab was not given the level")
	}
	wantClosed(t, old, statusReplaced)

	must(t, wsjson.Write(page.ctx, page.conn, request{Shown: -7, Fire: new(trigger)}))
	page.until("word of the unknown frame", func(pic *picture) bool {
		return slices.Contains(pic.News.Notices, "frame_too_old")
	})
	page.Next.Input.X, page.Next.Input.Yaw, page.Next.Input.Weapon, page.Follow = 1e308, -1e308, 99, -1
	for _, page.Fire = range []*trigger{{Weapon: 99}, {Weapon: -1}, {}, {Aim: geom.Vec3{X: 1e308, Y: -1e308}}} {
		from := page.Shown
		page.until("more frames", func(pic *picture) bool { return pic.Number > from+10 })
	}
	page.Next.Input.X, page.Fire = -1, nil
	from := page.until("a frame", joined).Newest.first("player").Position
	page.until("a move", func(pic *picture) bool { return pic.Newest.first("player").Position != from })
	must(t, page.conn.Write(page.ctx, websocket.MessageText, []byte(`{"shown":`)))
	wantClosed(t, page, websocket.StatusUnsupportedData)
	open(t, url).until("the match", joined)
}

func TestAServerThatShutsDownIsNoFault(t *testing.T) {
	t.Parallel()
	m := startMatch(t, "lan")
	page := open(t, m.view(t, ""))
	page.until("the match", joined)
	m.stopServer()
	wantClosed(t, page, websocket.StatusGoingAway)
	if closed, _ := errors.AsType[websocket.CloseError](page.ended); closed.Reason != "" {
		t.Errorf("the page was told of a fault: %s", closed.Reason)
	}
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
	m := startMatch(t, "lan")
	page := open(t, m.view(t, ""))
	page.until("the match", joined)
	// With its goodbye lost, the server seems to have crashed.
	m.relay.SetProfile(netsim.Profile{Loss: 1})
	m.stopServer()
	socket, err := net.ListenPacket("udp", m.server.Addr().String())
	must(t, err)
	m.serve(t, socket)
	m.relay.SetProfile(netsim.Profile{})
	page.until("a new player", func(pic *picture) bool { return slices.Contains(pic.News.Notices, transport.JoinedAfresh) })
	struck := map[uint32]bool{}
	page.until("a hit on what the shot was drawn to strike", func(pic *picture) bool {
		if self, target := pic.Scene.first("player"), pic.Scene.first("target"); joined(pic) && len(self.Hitboxes) > 0 {
			page.Fire = &trigger{Aim: geom.Vec3(target.Hitboxes[1].B).Sub(geom.Vec3(self.Hitboxes[0].A))}
		}
		for _, shot := range pic.News.Shots {
			struck[shot.Shot] = len(shot.Hits) > 0 && shot.Target.State.Kind == "target"
		}
		return slices.ContainsFunc(pic.News.Verdicts, func(v verdict) bool { return v.Outcome == lagcomp.Hit && struck[v.Shot] })
	})
}
