//go:build !js

package transport

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/hindsight/hindsight/internal/testkit/browsertest"
	"github.com/hindsight/hindsight/internal/testkit/race"
	"github.com/hindsight/hindsight/internal/testkit/toygame"
	"github.com/hindsight/hindsight/internal/testkit/webprobe"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
)

const (
	probePackage = "github.com/hindsight/hindsight/internal/testkit/webprobe/page"
	probePage    = `<!doctype html><link rel="icon" href="data:,"><script src="wasm_exec.js"></script><script>
const go = new Go();
let busyMs = 0;
WebAssembly.instantiateStreaming(fetch("probe.wasm"), go.importObject).then(({instance}) => {
	go.run(instance);
	(function draw() {
		frame();
		for (const end = performance.now() + busyMs; performance.now() < end; );
		requestAnimationFrame(draw);
	})();
});
</script>`
	patience = 30 * time.Second
)

func goForBrowser(t *testing.T, args ...string) string {
	t.Helper()
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("go %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestABrowsersClientLinksNothingHeavy(t *testing.T) {
	imports := strings.Fields(goForBrowser(t, "list", "-deps", "."))
	equal(t, "the browser's sessions are linked", slices.Contains(imports, "syscall/js"), true)
	for _, path := range imports {
		if path == "net/http" || path == "crypto/tls" || strings.Contains(path, "quic") || strings.Contains(path, "zap") {
			t.Errorf("%s is linked", path)
		}
	}
}

// venue is a real server on loopback, a relay before its UDP port, and a tab.
type venue struct {
	*testing.T
	*browsertest.Tab
	server *Server[toygame.State, toygame.Input]
	relay  *netsim.Relay
	page   http.Handler
	url    string
	logs   *observer.ObservedLogs
	lines  atomic.Int64 // of chat, that the game has yet to send
}

func (v *venue) must(err error) {
	v.Helper()
	if err != nil {
		v.Fatal(err)
	}
}

func (v *venue) newGame(string) netcode.Game[toygame.State, toygame.Input] {
	game, said := toygame.New(3), 0
	fly := game.Rules
	game.Walls = func(string) []lagcomp.Shape { return nil }
	game.Rules = func(w *netcode.World[toygame.State]) {
		fly(w)
		for v.lines.Load() > 0 && toygame.Chat.Send(w.ToAll(), toygame.Line{Number: said, Text: strings.Repeat("x", 40)}) == nil {
			v.lines.Add(-1)
			said++
		}
	}
	return game
}

func (v *venue) start(link netsim.Profile, web WebConfig) {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	v.must(err)
	v.relay, err = netsim.ListenRelay("127.0.0.1:0", socket.LocalAddr().String(), link, 1)
	v.must(err)
	core, logs := observer.New(zap.InfoLevel)
	v.logs, web.Advertise = logs, fmt.Sprint(":", v.relay.Addr().(*net.UDPAddr).Port)
	v.server, err = Listen(v.newGame, ServerConfig{Conn: socket, Web: &web, Log: zap.New(core)})
	v.must(err)
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- v.server.Run(ctx) }()
	v.Cleanup(func() {
		stop()
		v.must(<-stopped)
		v.must(v.relay.Close())
		if v.Failed() {
			for _, record := range logs.Filter(func(e observer.LoggedEntry) bool { return e.ContextMap()["verdict"] != "hit" }).All() {
				v.Log(record.Time.Format(time.StampMilli), record.Message, record.ContextMap())
			}
		}
	})
	routes := http.NewServeMux()
	routes.Handle("/", v.page)
	routes.Handle("/hindsight/", v.server.WebHandler())
	v.url = v.serve(routes)
}

func (v *venue) serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	v.Cleanup(server.Close)
	return strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
}

func (v *venue) state() webprobe.State {
	v.Helper()
	return browsertest.Eval[webprobe.State](v.Tab, "JSON.parse(state())")
}

func (v *venue) until(what string, happened func(webprobe.State) bool) webprobe.State {
	v.Helper()
	for end := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		if s := v.state(); happened(s) {
			return s
		} else if s.Error != "" || time.Now().After(end) {
			v.Fatalf("not %s: %+v", what, s)
		}
	}
}

// dial loads the page afresh, and returns once it has joined or failed.
func (v *venue) dial(page string, order webprobe.Order) webprobe.State {
	v.Helper()
	v.Open(page)
	v.Await("window.probe", patience)
	text, err := json.Marshal(order)
	v.must(err)
	browsertest.Eval[string](v.Tab, fmt.Sprintf("probe(%q)", text))
	return v.until("dialled", func(s webprobe.State) bool { return s.Error+s.Transport != "" })
}

// wantPlay checks that the page goes on to hit what it aims at, over a transport that both ends agree on.
func (v *venue) wantPlay(transport string, hits int) webprobe.State {
	v.Helper()
	before := v.state()
	s := v.until("hitting", func(s webprobe.State) bool { return s.Hits >= before.Hits+hits })
	equal(v, "the page's transport", s.Transport, transport)
	joins := v.logs.FilterMessageSnippet("joined").All()
	equal(v, "the log's transport", fmt.Sprint(joins[len(joins)-1].ContextMap()["transport"]), transport)
	equal(v, "misses", s.Misses, 0)
	equal(v, "bad packets", s.Stats.BadPackets, 0)
	return s
}

func TestInRealBrowsers(t *testing.T) {
	if race.Enabled {
		t.Skip("it takes minutes, and native clients take the detector down the same paths")
	}
	browsertest.Each(t, func(t *testing.T, tab *browsertest.Tab) {
		dir := t.TempDir()
		goForBrowser(t, "build", "-o", filepath.Join(dir, "probe.wasm"), probePackage)
		page := http.NewServeMux()
		page.Handle("/", http.FileServer(http.Dir(dir)))
		page.Handle("/wasm_exec.js", http.FileServer(http.Dir(filepath.Join(goForBrowser(t, "env", "GOROOT"), "lib", "wasm"))))
		page.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, probePage) })
		for _, scene := range []struct {
			name string
			play func(*venue)
		}{
			{"relay", playThroughTheRelay}, {"fallback", fallBackWhenUDPIsBlocked}, {"renewal", outlastACertificate},
			{"proxy", playBehindAProxy}, {"origins", playFromAnotherOrigin}, {"reload", resumeAfterAReload},
			{"hidden", outlastAHiddenTab}, {"outage", reconnectAfterAnOutage}, {"slow", stampPacketsDuringSlowFrames},
		} {
			t.Run(scene.name, func(t *testing.T) { scene.play(&venue{T: t, Tab: tab.In(t), page: page}) })
		}
	})
}

func playThroughTheRelay(v *venue) {
	v.start(profile(v, "mobile"), WebConfig{})
	v.dial(v.url, webprobe.Order{Transport: "webtransport"})
	v.lines.Store(3000) // more than a window's worth
	v.wantPlay("webtransport", 30)
	s := v.until("given every line", func(s webprobe.State) bool { return s.Lines == 3000 })
	up, down := v.relay.Stats()
	equal(v, "the link lost packets, and delayed them", up.Lost > 0 && down.Lost > 0 && s.Stats.RTT > 100*time.Millisecond, true)
	v.Logf("%d hits, %d refused, a round trip of %v, joined in %d ms", s.Hits, s.Refusals, s.Stats.RTT, s.DialMillis)
}

var blocked = netsim.Profile{Loss: 1}

func fallBackWhenUDPIsBlocked(v *venue) {
	v.start(blocked, WebConfig{})
	took := v.dial(v.url, webprobe.Order{}).DialMillis
	v.wantPlay("websocket", 5)
	up, _ := v.relay.Stats()
	equal(v, "WebTransport was tried", up.Lost > 0, true)
	v.Logf("joined in %d ms", took)
	browsertest.Eval[string](v.Tab, "quit()")
	// The page may say that it has quit before the server does, which until would take for a failure.
	for end := time.Now().Add(patience); v.server.Stats().Disconnects[Quit] != 1; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(end) {
			v.Fatalf("the server did not see it quit: %+v", v.state())
		}
	}
}

func outlastACertificate(v *venue) {
	const term = 2 * time.Second
	v.start(near, WebConfig{certificateTerm: term})
	hashes := func() []string {
		return browsertest.Eval[[]string](v.Tab, `fetch("hindsight/connect", {method: "POST"}).then((r) => r.json()).then((d) => d.hashes)`)
	}
	v.dial(v.url, webprobe.Order{Transport: "webtransport"})
	first := hashes()
	time.Sleep(2 * term)
	equal(v, "the first certificates are still offered", slices.ContainsFunc(hashes(), func(h string) bool { return slices.Contains(first, h) }), false)
	v.wantPlay("webtransport", 3)
	equal(v, "joins", v.logs.FilterMessageSnippet("joined").Len(), 1)
	v.dial(v.url, webprobe.Order{Transport: "webtransport"})
	v.wantPlay("webtransport", 3)
}

func playBehindAProxy(v *venue) {
	v.start(near, WebConfig{Proxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}})
	behind, err := url.Parse(strings.Replace(v.url, "localhost", "127.0.0.1", 1))
	v.must(err)
	front := v.serve(http.StripPrefix("/games/one", &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(behind)
		r.SetXForwarded()
		r.Out.Header.Set("X-Forwarded-For", "192.0.2.7")
	}})) + "/games/one/"
	v.dial(front, webprobe.Order{Transport: "websocket"})
	v.wantPlay("websocket", 3)
	equal(v, "the player's address", fmt.Sprint(v.logs.FilterMessage("joined").All()[0].ContextMap()["addr"]), "192.0.2.7:0")
	v.dial(front, webprobe.Order{Transport: "webtransport"})
	v.wantPlay("webtransport", 3)
}

func playFromAnotherOrigin(v *venue) {
	allowed, other := v.serve(v.page), v.serve(v.page)
	v.start(near, WebConfig{Origins: []string{allowed}})
	for _, transport := range []string{"webtransport", "websocket"} {
		v.dial(allowed, webprobe.Order{Server: v.url, Transport: transport})
		v.wantPlay(transport, 3)
	}
	if s := v.dial(other, webprobe.Order{Server: v.url}); !strings.Contains(s.Error, "rejected") || !strings.Contains(s.Error, "--web-origin") {
		v.Fatalf("got %+v, want a refusal that names its cure", s)
	}
	// A page that goes round the client, with a pass that was given to another.
	answer, err := http.Post(v.url+"/hindsight/connect", "", nil)
	v.must(err)
	defer answer.Body.Close()
	var directions json.RawMessage
	v.must(json.NewDecoder(answer.Body).Decode(&directions))
	opened := browsertest.Eval[[]bool](v.Tab, fmt.Sprintf(`(({port, hashes, pass}) => {
		const transport = new WebTransport("https://127.0.0.1:" + port + "/hindsight/transport?protocol=2&pass=" + pass,
			{serverCertificateHashes: hashes.map((hex) => ({algorithm: "sha-256", value: Uint8Array.fromHex(hex)}))});
		transport.closed.catch(() => {});
		const socket = new WebSocket("%s/hindsight/socket?protocol=2");
		return Promise.all([transport.ready.then(() => true, () => false),
			new Promise((done) => { socket.onopen = () => done(true); socket.onclose = () => done(false); })]);
	})(%s)`, strings.Replace(v.url, "http", "ws", 1), directions))
	equal(v, "what opened", fmt.Sprint(opened), "[false false]")
	equal(v, "refusals of the origin", v.server.Stats().Rejections[WrongOrigin], 2)
	v.until("refused for its pass", func(webprobe.State) bool {
		return strings.Contains(fmt.Sprint(v.logs.FilterMessage("rejected").All()), "origin not allowed")
	})
}

func resumeAfterAReload(v *venue) {
	v.start(near, WebConfig{})
	s := v.dial(v.url, webprobe.Order{Transport: "webtransport"})
	player := s.Player
	for _, transport := range []string{"websocket", "webtransport"} {
		v.dial(v.url, webprobe.Order{Transport: transport, Resume: s.Resume, LastShot: s.LastShot + 100})
		s = v.wantPlay(transport, 3)
		equal(v, "the player", s.Player, player)
	}
	equal(v, "players who left", v.logs.FilterMessage("left").Len(), 0)
}

func outlastAHiddenTab(v *venue) {
	v.start(near, WebConfig{})
	transport := v.dial(v.url, webprobe.Order{}).Transport
	show := v.Hide()
	frames := v.state().Stats.Frames
	v.lines.Store(6000)
	time.Sleep(stalledAfter + 3*time.Second)
	if drawn := v.state().Stats.Frames - frames; drawn > 30 {
		v.Fatalf("the hidden tab drew %d frames", drawn)
	}
	show()
	equal(v, "lines", v.wantPlay(transport, 3).Lines, 6000)
	equal(v, "joins", v.logs.FilterMessageSnippet("joined").Len(), 1)
}

func reconnectAfterAnOutage(v *venue) {
	v.start(near, WebConfig{})
	player := v.dial(v.url, webprobe.Order{}).Player
	v.wantPlay("webtransport", 1)
	v.relay.SetProfile(blocked)
	v.until("back", func(s webprobe.State) bool { return slices.Contains(s.Notices, Reconnected) })
	equal(v, "the player", v.wantPlay("websocket", 3).Player, player)
}

func stampPacketsDuringSlowFrames(v *venue) {
	v.start(near, WebConfig{})
	transport := v.dial(v.url, webprobe.Order{}).Transport
	before := v.wantPlay(transport, 10)
	browsertest.Eval[int](v.Tab, "busyMs = 100")
	slow := v.wantPlay(transport, 20)
	v.Logf("in frames of 100 ms, %d hits and %d refused", slow.Hits-before.Hits, slow.Refusals-before.Refusals)
	// Stamped by the page, an answer would seem to take the whole frame.
	s := browsertest.Eval[webprobe.State](v.Tab, `(async () => {
		busyMs = 1500;
		for (let n = 0; n < 6; n++) {
			await new Promise(requestAnimationFrame);
		}
		busyMs = 0;
		await new Promise((done) => setTimeout(done));
		frame();
		return JSON.parse(state());
	})()`)
	v.Logf("a round trip of %v, and in frames of 1.5 s %v", before.Stats.RTT, s.Stats.RTT)
	equal(v, "the round trip includes the frame", s.Stats.RTT > before.Stats.RTT+100*time.Millisecond, false)
}
