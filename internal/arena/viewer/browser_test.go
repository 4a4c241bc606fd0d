package viewer

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/internal/arena/bot"
	"github.com/hindsight/hindsight/internal/arena/trace"
	"github.com/hindsight/hindsight/internal/testkit/browsertest"
	"github.com/hindsight/hindsight/internal/testkit/race"
	"github.com/hindsight/hindsight/pkg/host"
)

// expose gives a test's expressions the page's main module.
const expose = `import("./main.js").then((main) => { globalThis.page = main; return true })`

// buildSite returns the folder of the page with its WebAssembly, or skips the test.
func buildSite(t *testing.T) string {
	t.Helper()
	if os.Getenv("HINDSIGHT_BROWSER") == "" || race.Enabled {
		t.Skip("set HINDSIGHT_BROWSER=chromium, without -race, to play in real browsers")
	}
	site := t.TempDir()
	out, err := exec.CommandContext(t.Context(), "go", "run", "../../../cmd/hindsight", "build", "web", "--client", Wasm, "--page", "page", "--out", site).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return site
}

// web serves a site for the match, and returns its address.
func (m *match) web(t *testing.T, site string) string {
	routes := http.NewServeMux()
	routes.Handle("/hindsight/", m.server.WebHandler())
	routes.Handle("/hindsight/link", m.session("").LinkHandler())
	routes.Handle("/", http.FileServerFS(os.DirFS(site)))
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL + "/"
}

// openFromAbove uses the camera that needs no graphics card, so that frames come at a player's rate.
func openFromAbove(tab *browsertest.Tab, url, query string) {
	tab.Open(url + "icon.svg")
	browsertest.Eval[bool](tab, `localStorage.setItem("hindsight-arena-switches", '{"above": true, "panel": false}')`)
	tab.Open(url + query)
	browsertest.Eval[bool](tab, expose)
}

func (m *match) await(t *testing.T, what string, wanted func(shotRecord) bool) {
	t.Helper()
	for end := time.Now().Add(patience); !slices.ContainsFunc(m.shots(), wanted); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("the server never logged", what)
		}
	}
}

// weavers is a trace of people who run in circles of different sizes, unless HINDSIGHT_TEST_TRACE names a file.
func weavers(t *testing.T) arena.Trace {
	rows := []string{"tick,player,x,y,z,yaw,pitch,life"}
	for tick := range 4000 {
		for n := range 6 {
			radius := 4 + 2*float64(n)
			sin, cos := math.Sincos(float64(tick) / 20 * 5 / radius)
			rows = append(rows, fmt.Sprintf("%d,%d,%.3f,%.3f,0,0,0,0", tick, n, radius*cos, radius*sin))
		}
	}
	path := filepath.Join(t.TempDir(), "weavers.csv")
	must(t, os.WriteFile(path, []byte(strings.Join(rows, "\n")), 0o600))
	loaded, err := trace.Load(cmp.Or(os.Getenv("HINDSIGHT_TEST_TRACE"), path))
	must(t, err)
	return loaded
}

func TestInBrowsers(t *testing.T) {
	site := buildSite(t)
	browsertest.Each(t, func(t *testing.T, tab *browsertest.Tab) {
		for _, transport := range []string{"webtransport", "websocket"} {
			t.Run("a perfect bot never misses over "+transport, func(t *testing.T) { playPerfectly(t, tab.In(t), site, transport) })
		}
		t.Run("a browser and a native client hit each other", func(t *testing.T) { duel(t, tab.In(t), site) })
		t.Run("a victim sees a kill cam and a spectator follows", func(t *testing.T) { watch(t, tab.In(t), site) })
	})
}

func playPerfectly(t *testing.T, tab *browsertest.Tab, site, transport string) {
	m := (&match{options: arena.Options{Trace: weavers(t)}}).start(t, "mobile")
	openFromAbove(tab, m.web(t, site), "?bot=perfect&transport="+transport)
	defer tab.Open("about:blank")

	// A stall of a busy machine costs a burst of shots, so play goes on until the latest 100 are good.
	const sample = 100
	var all, refused, rescued int
	for end := time.Now().Add(patience); all < sample || refused >= 3; time.Sleep(250 * time.Millisecond) {
		all, refused, rescued = 0, 0, 0
		for _, shot := range slices.Backward(m.shots()) {
			switch all++; {
			case shot.Verdict == "miss":
				t.Fatalf("a miss: %+v", shot)
			case all > sample:
			case shot.Verdict == "refused":
				refused++
			case shot.Present == "miss":
				rescued++
			}
		}
		if time.Now().After(end) {
			t.Fatalf("%d of the latest shots were refused, after %d", refused, all)
		}
	}
	if got := browsertest.Eval[string](tab, "page.shown.frame.transport"); got != transport || rescued < sample/4 {
		t.Errorf("over %s, %d of %d hits needed the rewind", got, rescued, sample)
	}
	if up, down := m.relay.Stats(); (up.Lost > 0 && down.Lost > 0) != (transport == "webtransport") {
		t.Errorf("the relay saw %+v and %+v", up, down)
	}
}

// addBot joins a native perfect bot.
func (m *match) addBot(t *testing.T) {
	t.Cleanup(background(t, func(ctx context.Context) error {
		return host.Join(ctx, arena.Options{}.Game(), m.session("native"), func(_ context.Context, client *host.Client[arena.State, arena.Input]) error {
			for mind := bot.New(bot.Perfect, 1); ; time.Sleep(25 * time.Millisecond) {
				f, err := client.Update(mind.Input)
				if err != nil {
					return err
				}
				mind.Play(f)
			}
		})
	}))
}

func duel(t *testing.T, tab *browsertest.Tab, site string) {
	m := (&match{rewind: time.Second}).start(t, "reference")
	openFromAbove(tab, m.web(t, site), "?bot=perfect&name=browser")
	defer tab.Open("about:blank")
	tab.Await("page.shown.frame?.self", patience)
	m.addBot(t)
	// There is nobody else to hurt.
	for _, shooter := range []string{"browser", "native"} {
		m.await(t, "damage by "+shooter, func(s shotRecord) bool { return strings.HasPrefix(s.Shooter, shooter) && s.Damage > 0 })
	}
}

func watch(t *testing.T, tab *browsertest.Tab, site string) {
	m := (&match{rewind: time.Second}).start(t, "lan")
	url := m.web(t, site)
	openFromAbove(tab, url, "")
	defer tab.Open("about:blank")
	tab.Await("page.shown.frame?.self", patience)
	m.addBot(t)
	const (
		banner     = `document.getElementById("status").textContent === `
		pressSpace = `(document.querySelector("dialog").close(), dispatchEvent(new KeyboardEvent("keydown", { code: "Space" })), true)`
		twoFrames  = `new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))`
	)
	seesFrom := func(entity string) string {
		return fmt.Sprintf("%[1]s.state.name === 'native-2' && page.shown.camera.eye.x === %[1]s.position.x", entity)
	}
	// One expression, so that the clip cannot end by itself between seeing it and skipping it.
	tab.Await(banner+`"Kill cam: what native-2 saw" && `+seesFrom("page.shown.frame.killCam.self")+` && (globalThis.skipped ??= `+
		pressSpace+` && `+twoFrames+`.then(() => page.shown.frame.killCam === null))`, patience)
	if !browsertest.Eval[bool](tab, "skipped") {
		t.Error("the kill cam played on after Space")
	}

	openFromAbove(tab, url, "?spectate")
	tab.Await(banner+`"Watching player-1"`, patience)
	browsertest.Eval[bool](tab, pressSpace)
	tab.Await(banner+`"Watching native-2" && page.shown.frame.self === null && `+seesFrom("page.shown.frame.entities.find((e) => e.owner === 2)"), patience)
}
