package viewer

import (
	"bytes"
	"context"
	"encoding/json"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/transport"
	"github.com/hindsight/hindsight/pkg/wire"
)

// patience bounds a wait for something that takes a second or two on an idle machine.
const patience = 80 * time.Second

// match is a real server behind a relay.
type match struct {
	options arena.Options
	rewind  time.Duration
	relay   *netsim.Relay
	server  *transport.Server[arena.State, arena.Input]
	// stopServer returns once the server's address is free.
	stopServer func()
	stateDir   string

	mu  sync.Mutex
	log bytes.Buffer
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startMatch has one running target. Its rewind limit is long, since a busy machine delays every shot.
func startMatch(t *testing.T, link string) *match {
	t.Helper()
	return (&match{options: arena.Options{NPCs: 1}, rewind: time.Second}).start(t, link)
}

func (m *match) start(t *testing.T, link string) *match {
	t.Helper()
	m.stateDir = t.TempDir()
	t.Cleanup(func() { t.Log("shots by reason:", m.reasons()) })
	profile, err := netsim.ProfileNamed(link)
	must(t, err)
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	m.relay, err = netsim.ListenRelay("127.0.0.1:0", socket.LocalAddr().String(), profile, 1)
	must(t, err)
	t.Cleanup(func() { m.relay.Close() })
	m.serve(t, socket)
	t.Cleanup(func() { m.stopServer() })
	return m
}

func (m *match) session(name string) host.Session {
	return host.Session{Link: "lan", SetLink: m.relay.SetProfile, Config: transport.ClientConfig{
		Server: m.relay.Addr().String(), Fingerprint: m.server.Fingerprint(), Reconnect: true, Play: netcode.ClientConfig{Name: name},
	}}
}

// view joins with a native client, and returns the address of its page.
func (m *match) view(t *testing.T, name string) string {
	t.Helper()
	page, err := Listen("127.0.0.1:0")
	must(t, err)
	session := m.session(name)
	session.Config.Play.ManualPresent = true
	t.Cleanup(background(t, func(ctx context.Context) error {
		defer page.Close()
		return host.Join(ctx, arena.Options{}.Game(), session, page.Play)
	}))
	return page.URL()
}

func (m *match) serve(t *testing.T, socket net.PacketConn) {
	t.Helper()
	game := func(string) netcode.Game[arena.State, arena.Input] {
		game := m.options.Game()
		join := game.Join
		game.Join = func(w *netcode.World[arena.State], p netcode.Player) arena.State {
			state := join(w, p)
			if m.options.Trace == nil { // everyone starts with a clear view of the runner, and of each other
				state.Pos.X, state.Pos.Y, state.Health = -2.5+4*float64(p.ID-1), -5, arena.MaxHealth
			}
			return state
		}
		return game
	}
	log := eventlog.New(m)
	server, err := transport.Listen(game, transport.ServerConfig{
		Conn: socket, StateDir: m.stateDir, Log: log.Logger, Web: &transport.WebConfig{Advertise: m.relay.Addr().String()},
		Match: m.options.Configure(netcode.ServerConfig{MaxRewind: m.rewind, MaxSpectators: 1}),
	})
	must(t, err)
	m.server, m.stopServer = server, background(t, func(ctx context.Context) error {
		defer socket.Close()
		defer log.Close()
		return server.Run(ctx)
	})
}

func background(t *testing.T, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := run(ctx); err != nil && ctx.Err() == nil {
			t.Error(err)
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

func (m *match) Write(p []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.log.Write(p)
}

type shotRecord struct {
	Msg, Shooter, Weapon, Verdict, Reason string
	Shot                                  uint32
	Target                                wire.ID
	Damage                                int
	Present                               string     `json:"present_verdict"`
	TargetPos                             [3]float64 `json:"target_pos"`
}

func (m *match) reasons() map[string]int {
	reasons := map[string]int{}
	for _, shot := range m.shots() {
		reasons[shot.Reason]++
	}
	return reasons
}

func (m *match) shots() (shots []shotRecord) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for line := range strings.Lines(m.log.String()) {
		var r shotRecord
		if json.Unmarshal([]byte(line), &r) == nil && r.Msg == "shot" {
			shots = append(shots, r)
		}
	}
	return shots
}

// fakePage speaks the page's protocol without a browser.
type fakePage struct {
	t    *testing.T
	ctx  context.Context
	conn *websocket.Conn
	request

	pictures chan *picture
	ended    error // set before pictures is closed
}

func open(t *testing.T, url string) *fakePage {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	options := &websocket.DialOptions{HTTPHeader: map[string][]string{"Origin": {strings.TrimSuffix(url, "/")}}}
	conn, _, err := websocket.Dial(ctx, url+"play", options) //nolint:bodyclose // the library closes it
	must(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(1 << 20)
	p := &fakePage{t: t, ctx: ctx, conn: conn, request: request{Next: new(controls)}, pictures: make(chan *picture, 1024)}
	go func() {
		defer close(p.pictures)
		for p.ended == nil {
			pic := new(picture)
			if p.ended = wsjson.Read(ctx, conn, pic); p.ended == nil {
				select {
				case p.pictures <- pic:
				case <-ctx.Done():
				}
			}
		}
	}()
	return p
}

// until shows frames until one is as wanted.
func (p *fakePage) until(what string, wanted func(*picture) bool) *picture {
	p.t.Helper()
	paints := time.NewTicker(10 * time.Millisecond)
	defer paints.Stop()
	for {
		select {
		case <-paints.C:
			// Like a page, it takes all that has come before it asks for more.
			if len(p.pictures) == 0 {
				_ = wsjson.Write(p.ctx, p.conn, p.request) // the reader reports a closed connection
			}
		case pic, open := <-p.pictures:
			if !open {
				p.t.Fatalf("waiting for %s: %v", what, p.ended)
			}
			if p.Shown = pic.Number; wanted(pic) {
				return pic
			}
		}
	}
}

func (s scene) first(kind string) *entity {
	for i := range s.Entities {
		if s.Entities[i].State.Kind == kind {
			return &s.Entities[i]
		}
	}
	return &entity{}
}
