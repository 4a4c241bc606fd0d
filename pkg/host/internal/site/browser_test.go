package site

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"github.com/hindsight/hindsight/internal/testkit/browsertest"
	"github.com/hindsight/hindsight/internal/testkit/gallery"
	"github.com/hindsight/hindsight/internal/testkit/gallery/gallerytest"
	"github.com/hindsight/hindsight/pkg/host/internal/compile"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/transport"
)

const patience = 60 * time.Second

func buildGallery(t testing.TB) *Site {
	built, err := Build(t.Context(), compile.Client{Package: galleryClient, Progress: io.Discard}, os.DirFS("testdata/page"), "")
	must(t, err)
	return built
}

// venue is a real server on loopback, with a relay before its UDP port.
type venue struct {
	server *transport.Server[gallery.State, gallery.Input]
	relay  *netsim.Relay
	url    string
	stop   func()
}

func serve(t testing.TB, built *Site, runners int, match netcode.ServerConfig) *venue {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	v := new(venue)
	v.relay, err = netsim.ListenRelay("127.0.0.1:0", socket.LocalAddr().String(), netsim.Profile{}, 1)
	must(t, err)
	match.Mesh = gallery.Floor(15)
	v.server, err = transport.Listen(func(string) netcode.Game[gallery.State, gallery.Input] { return gallery.New(runners) },
		transport.ServerConfig{Conn: socket, Match: match, Web: &transport.WebConfig{Advertise: v.relay.Addr().String()}})
	must(t, err)
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- v.server.Run(ctx) }()

	routes := http.NewServeMux()
	routes.Handle("/hindsight/", v.server.WebHandler())
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		// These give the page a clock that is fine enough for the benchmark.
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Embedder-Policy", "require-corp")
		w.Header().Set("Content-Security-Policy", "script-src 'self' 'wasm-unsafe-eval'; worker-src blob:")
		http.FileServerFS(built).ServeHTTP(w, r)
	})
	web := httptest.NewServer(routes)
	v.url, v.stop = web.URL+"/", stop
	t.Cleanup(func() {
		stop()
		must(t, <-stopped)
		must(t, v.relay.Close())
		web.Close()
	})
	return v
}

type visit struct {
	*testing.T
	*browsertest.Tab
	*venue
}

func (v visit) open(query string) {
	v.Helper()
	v.Open(v.url + query)
	v.await("globalThis.page?.frame?.self")
}

func (v visit) await(condition string) {
	v.Helper()
	v.Await(condition, patience)
}

func (v visit) do(statements string) {
	v.Helper()
	browsertest.Eval[bool](v.Tab, "(async () => {"+statements+"})()")
}

func (v visit) want(expression, want string) {
	v.Helper()
	if got := browsertest.Eval[string](v.Tab, "Promise.resolve("+expression+").then(String)"); got != want {
		v.Errorf("%s\n got: %s\nwant: %s", expression, got, want)
	}
}

func TestThePackageInBrowsers(t *testing.T) {
	var built *Site
	browsertest.Each(t, func(t *testing.T, tab *browsertest.Tab) {
		if built == nil {
			built = buildGallery(t)
		}
		for _, scene := range []struct {
			name string
			play func(visit)
		}{
			{"bot", playAsABot}, {"types", carryEveryType}, {"mistakes", nameMistakes}, {"slow", fireInSlowFrames},
			{"hidden", outlastAHiddenTab}, {"reload", comeBackAfterAReload}, {"outage", reconnectThenEnd},
			{"replay", seekAndFollowInAReplay},
		} {
			t.Run(scene.name, func(t *testing.T) {
				// A long rewind limit, so that a busy machine does not turn hits into refusals.
				scene.play(visit{t, tab.In(t), serve(t, built, 1, netcode.ServerConfig{MaxRewind: time.Second})})
			})
		}
	})
}

// wantHits waits for so many more verdicts, and lets none of them be a miss.
func (v visit) wantHits(count int) {
	v.Helper()
	v.do("page.verdicts = []")
	v.await(fmt.Sprint("page.verdicts.length >= ", count))
	reasons := browsertest.Eval[[]string](v.Tab, "page.verdicts.filter((v) => v.outcome !== 'hit').map((v) => v.outcome + ' ' + v.reason)")
	if len(reasons) > count/4 || slices.ContainsFunc(reasons, func(r string) bool { return strings.HasPrefix(r, "miss") }) {
		v.Errorf("of %d shots: %v", count, reasons)
	}
}

func playAsABot(v visit) {
	mobile, err := netsim.ProfileNamed("mobile")
	must(v, err)
	v.relay.SetProfile(mobile)
	v.open("?bot=perfect&transport=webtransport&room=den")
	v.wantHits(30)
	v.want("[page.client.transport, page.client.welcome.tag, page.client.stats().rtt > 100, page.fired >= 30]", "webtransport,perfect-1,true,true")
	if up, down := v.relay.Stats(); up.Lost+down.Lost == 0 {
		v.Error("the link lost nothing")
	}
}

func carryEveryType(v visit) {
	v.open("?name=%3Cb%3E%C3%A5da&transport=websocket")
	const parcel = `{urgent: true, small: -7, kind: "door", about: 2 ** 40 + 3, account: 2n ** 64n - 1n, debt: -(2n ** 63n), "net weight": 2.25,
		turn: {x: 0, y: 0, z: 0, w: 1}, words: "\ufeff" + "né 😀".repeat(99), data: Uint8Array.of(0, 255), items: [{label: "a", at: {x: 1, y: 2, z: -1.5}}]}`
	const show = `((value) => JSON.stringify(value, (_, v) => (typeof v === "bigint" ? v + "n" : v)))`
	v.do(`page.client.send("echo", ` + parcel + `); page.client.set({hitboxes: true}); page.input = {walk: {x: 0, y: 2, z: 0}}`)
	v.await("page.messages.length === 1 && page.frame.self.position.y > 1")
	v.want(show+"(page.messages[0])", browsertest.Eval[string](v.Tab, show+`({name: "echo", value: `+parcel+"})"))
	v.want("[page.client.transport, page.frame.self.state.name, page.frame.self.hitboxes.length, page.frame.roster.length]", "websocket,<b>åda,8,2")
	v.want("page.client.newest().entities.map((e) => e.state.kind)", "door,runner,player")

	const triangles = "[page.frame.level.mesh, page.frame.entities[0].hitboxes[0].mesh].map((mesh) => mesh.positions.length / 9)"
	v.want(triangles, "1800,8")
	v.do(`page.input = {}; page.client.send("travel", {reach: 20})`)
	v.await("page.frame.level.name === 'elsewhere' && page.frame.self")
	v.want(triangles, "3200,8")
}

func nameMistakes(v visit) {
	v.open("")
	for call, want := range map[string]string{
		`page.client.update({wlak: 1})`:                 `invalid: input has no field "wlak"; it has: walk, jump, yaw`,
		`page.client.update({walk: {x: NaN}})`:          `invalid: input.walk.x must be a finite number`,
		`page.client.send("ehco", {})`:                  `invalid: there is no message "ehco"; the game has: travel, echo`,
		`page.client.send("echo", {items: [{at: 1}]})`:  `invalid: echo.items[0].at must be an object`,
		`page.client.send("echo", {small: 101})`:        `invalid: message "echo": field "small" is outside its declared range`,
		`page.frame.shoot({x: 1, y: 0, z: 0}, "sword")`: `invalid: there is no weapon "sword"; the game has: rifle, shotgun`,
		`page.frame.shoot({x: 0, y: 0, z: 0})`:          `invalid: an aim must be finite and not zero`,
		`page.connect({bot: "nobody"})`:                 `invalid: there is no bot "nobody"; the game has ["perfect"]`,
		`page.connect({assets: "/lost"})`:               `download: the game's client did not load from ` + v.url + `lost/: /lost/game.json: status 404`,
	} {
		v.want("(async () => "+call+")().catch((error) => error.cause + ': ' + error.message)", want)
	}
	v.want("((old) => [page.client.update().self.state.ammo, old.shoot({x: 1, y: 0, z: 0}), old.unfired])(page.frame)", "1000,0,old_frame")
	v.want("((f) => [f.shoot({x: 1, y: 0, z: 0}), f.self.state.ammo, f.shoot({x: 1, y: 0, z: 0}), f.unfired])(page.client.update())", "1,999,0,not_ready")
}

func fireInSlowFrames(v visit) {
	v.open("")
	v.do("page.firing = true; page.busyAfter = 200")
	v.wantHits(8)
	v.do("page.busyAfter = 0; page.busyBefore = 200")
	v.wantHits(8)

	// A shot from a frame that is past the rewind limit is still judged.
	v.do("page.firing = false; page.busyBefore = 0")
	v.await("page.client.stats().openShots === 0")
	v.do(`page.verdicts = [];
		for (let hitch = 0; hitch < 3; hitch++) {
			await new Promise((wake) => setTimeout(wake, 1000));
			for (const end = performance.now() + 1100; performance.now() < end; );
			page.frame.shoot({x: 0, y: 0, z: 1});
		}`)
	v.await("page.verdicts.length === 3")
	v.want("page.verdicts.some((v) => v.outcome === 'miss')", "true")
}

func outlastAHiddenTab(v visit) {
	v.open("")
	v.do("page.input = {walk: {x: 0, y: 1, z: 0}, yaw: 1}")
	v.await("page.frame.self.position.y > 0.2")
	show := v.Hide()
	time.Sleep(1500 * time.Millisecond)
	const own = "page.client.newest().self"
	v.do(`page.stood = ` + own + `.position.y; for (let small = 0; small < 50; small++) page.client.send("echo", {small})`)
	snapshots := browsertest.Eval[int](v.Tab, "page.client.stats().snapshots")
	time.Sleep(netcode.PauseAfter + time.Second)
	v.want(fmt.Sprint("[page.messages.length, page.client.stats().snapshots > ", snapshots, ", "+own+".position.y - page.stood < 1.5, "+own+".state.yaw.toFixed(2)]"), "0,true,true,1.00")
	show()
	v.await("page.messages.length >= 50")
	v.want("page.messages.every(({value}, i) => value.small === i)", "true")
	v.do("page.firing = true")
	v.wantHits(8)
}

func comeBackAfterAReload(v visit) {
	v.open("?bot=perfect")
	v.wantHits(8)
	v.await("caches.open('hindsight-levels').then((cache) => cache.keys()).then((keys) => (page.kept = keys.some((key) => key.url.includes(location.host)))) && page.kept")
	v.open("?bot=perfect")
	v.wantHits(8)
	v.want("[page.frame.player, page.verdicts[0].shot > 8, page.frame.self.state.ammo < 985, page.client.stats().bytesIn < 15000]", "1,true,true,true")
	v.want("sessionStorage.length && Object.keys(sessionStorage).filter((key) => key.includes(location.host)).length", "0")

	v.do("await page.client.close()")
	v.await("page.frame.ended?.cause === 'quit'")
	v.open("?bot=perfect")
	v.want("page.frame.player", "2")
}

func reconnectThenEnd(v visit) {
	v.open("?bot=perfect")
	v.want("page.client.transport", "webtransport")
	v.relay.SetProfile(netsim.Profile{Loss: 1})
	v.await("page.notices.includes('reconnecting') && page.notices.includes('reconnected')")
	v.wantHits(8)
	v.want("[page.client.transport, page.frame.player, page.frame.level.mesh !== null]", "websocket,1,true")
	v.stop()
	v.await("page.frame.ended?.cause === 'shutdown'")
	v.want(`[page.client.send("echo", {}), page.frame.shoot({x: 1, y: 0, z: 0})]`, "false,0")
}

func seekAndFollowInAReplay(v visit) {
	file, err := gallerytest.Record()
	must(v, err)
	v.open("")
	v.do(`page.file = Uint8Array.from(atob("` + base64.StdEncoding.EncodeToString(file) + `"), (c) => c.charCodeAt(0));
		globalThis.replay = await page.openReplay(page.file.buffer)`)
	v.want("[replay.recording.room, replay.recording.players.map((p) => p.tag), replay.recording.damage.length]", "den,ada-1,bob-2,0")
	v.want("Object.keys(replay.update(0)).sort()", browsertest.Eval[string](v.Tab, "String(Object.keys(page.frame).sort())"))

	v.do("replay.seek(3000); page.shown = replay.update(0)")
	v.want("[page.shown.time, page.shown.self, page.shown.entities.map((e) => e.state.kind), page.shown.level.mesh.positions.length / 9]", "3000,,door,runner,player,player,128")
	v.do("replay.viewer = 1; replay.hitboxes = true; replay.speed = 2; page.shown = replay.update(500)")
	v.want("[replay.time, page.shown.time < 3950, page.shown.self.state.name, page.shown.self.hitboxes.length, page.shown.verdicts[0].part]", "4000,true,ada,8,head")
	v.want("[page.shown.shoot({x: 1, y: 0, z: 0}), page.shown.unfired, page.shown.trace({x: 1, y: 0, z: 0}).outcome]", "0,closed,miss")
	v.do("replay.viewer = 0; replay.step(-2); replay.update(500)")
	v.want("[replay.time, replay.speed]", "3900,0")
	v.do("replay.speed = 1; await new Promise((wake) => setTimeout(wake, 100)); replay.update()")
	v.want("replay.time > 3950 && replay.time <= 4900", "true")

	for _, wrong := range [][2]string{
		{"replay.viewer = 9", "invalid: the recording has no player 9"},
		{"replay.speed = '2'", "invalid: replay.speed must be a finite number"},
		{"replay.seek()", "invalid: time must be a finite number"},
		{"replay.step(0.5)", "invalid: frames must be a whole number"},
		{"page.openReplay('a.hsreplay')", "invalid: a recording must be an ArrayBuffer or a Uint8Array"},
		{"page.openReplay(page.file.subarray(1))", "unreadable: the file cannot be played: it is not a Hindsight recording"},
		{"[replay.close(), replay.close(), replay.update()]", "invalid: the replay is closed"},
	} {
		v.want("(async () => "+wrong[0]+")().catch((error) => error.cause + ': ' + error.message)", wrong[1])
	}
	v.want("[replay.viewer, replay.speed, page.client.update().self.state.ammo]", "0,1,1000")
}

// BenchmarkUpdateInChromium times the package's update, from input to objects, with 64 people in view. The player
// walks and fires. script-cpu-ms is the processor time of all the page's script, with packets and shots, for each
// frame; unlike the others it leaves out the waits for a core. Run it with -benchtime 1800x, for so many frames.
func BenchmarkUpdateInChromium(b *testing.B) {
	built := buildGallery(b)
	for _, hitboxes := range []bool{false, true} {
		b.Run(fmt.Sprint("hitboxes=", hitboxes), func(b *testing.B) {
			v, ctx := serve(b, built, 63, netcode.ServerConfig{}), browsertest.Start(b)
			reference, err := netsim.ProfileNamed("reference")
			must(b, err)
			v.relay.SetProfile(reference)
			must(b, chromedp.Do(ctx, chromedp.Navigate(v.url)))
			timesOnce := func(condition, then string) []float64 {
				times, err := chromedp.Run(ctx, chromedp.Evaluate[[]float64](`(async () => {
					while (!(`+condition+`)) await new Promise((wake) => setTimeout(wake, 100));
					`+then+`;
					return page.updateTimes.splice(0);
				})()`, chromedp.EvalAwaitPromise))
				must(b, err)
				return times
			}
			timesOnce("globalThis.page?.frame?.entities.length === 65", fmt.Sprintf(`page.client.set({hitboxes: %t});
				page.firing = true;
				setInterval(() => (page.input = {walk: {x: 4 * Math.cos(Date.now() / 500), y: 4 * Math.sin(Date.now() / 500), z: 0}}), 50)`, hitboxes))
			_, err = chromedp.Call(ctx, performance.Enable, performance.EnableParams{TimeDomain: performance.EnableTimeDomainThreadTicks})
			must(b, err)
			times := timesOnce(fmt.Sprint("page.updateTimes.length >= ", b.N), "")
			used, err := chromedp.Call(ctx, performance.GetMetrics, struct{}{})
			must(b, err)
			script := used.Metrics[slices.IndexFunc(used.Metrics, func(m *performance.Metric) bool { return m.Name == "ScriptDuration" })]

			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1000*script.Value/float64(len(times)), "script-cpu-ms")
			b.ReportMetric(times[len(times)/2], "median-ms")
			b.ReportMetric(times[len(times)*99/100], "p99-ms")
		})
	}
}
