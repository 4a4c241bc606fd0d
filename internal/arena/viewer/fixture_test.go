package viewer

import (
	"bytes"
	"context"
	"encoding/json"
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
)

// patience bounds a wait for something that takes a second or two on an idle machine.
const patience = 80 * time.Second

// match is a real server with one running target, and a viewer that has joined it through a relay.
type match struct {
	url    string
	relay  *netsim.Relay
	server *transport.Server[arena.State, arena.Input]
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

func startMatch(t *testing.T, link, name string) *match {
	t.Helper()
	m := &match{stateDir: t.TempDir()}
	t.Cleanup(func() {
		if t.Failed() {
			reasons := map[string]int{}
			for _, shot := range m.shots() {
				reasons[shot.Reason]++
			}
			t.Log("shots by reason:", reasons)
		}
	})
	m.serve(t, "127.0.0.1:0")
	t.Cleanup(func() { m.stopServer() })
	profile, err := netsim.ProfileNamed(link)
	must(t, err)
	m.relay, err = netsim.ListenRelay("127.0.0.1:0", m.server.Addr().String(), profile, 1)
	must(t, err)
	t.Cleanup(func() { m.relay.Close() })
	page, err := Listen("127.0.0.1:0")
	must(t, err)
	m.url = page.URL()

	session := host.Session{
		Config: transport.ClientConfig{
			Server: m.relay.Addr().String(), Fingerprint: m.server.Fingerprint(), Reconnect: true,
			Play: netcode.ClientConfig{Name: name, ManualPresent: true},
		},
		Link: link, SetLink: m.relay.SetProfile,
	}
	t.Cleanup(background(t, func(ctx context.Context) error {
		defer page.Close()
		return host.Join(ctx, arena.Options{}.Game(), session, page.Play)
	}))
	return m
}

func (m *match) serve(t *testing.T, address string) {
	t.Helper()
	// Everyone starts at one spot with a clear view of the runner.
	game := func(string) netcode.Game[arena.State, arena.Input] {
		game := arena.Options{NPCs: 1}.Game()
		join := game.Join
		game.Join = func(w *netcode.World[arena.State], p netcode.Player) arena.State {
			state := join(w, p)
			state.Pos.X, state.Pos.Y, state.Health = -2.5, -5, arena.MaxHealth
			return state
		}
		return game
	}
	log := eventlog.New(m)
	server, err := transport.Listen(game, transport.ServerConfig{
		Listen: address, StateDir: m.stateDir, Log: log.Logger,
		// A busy machine adds delays of its own to every shot.
		Match: arena.Options{}.Configure(netcode.ServerConfig{MaxRewind: time.Second}),
	})
	must(t, err)
	m.server, m.stopServer = server, background(t, func(ctx context.Context) error {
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
	Msg, Shooter, Verdict, Reason string
	Target                        uint64
	Present                       string `json:"present_verdict"`
	TargetPos                     point  `json:"target_pos"`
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

func (m *match) open(t *testing.T) *fakePage {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	options := &websocket.DialOptions{HTTPHeader: map[string][]string{"Origin": {strings.TrimSuffix(m.url, "/")}}}
	conn, _, err := websocket.Dial(ctx, m.url+"play", options) //nolint:bodyclose // the library closes it
	must(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })
	p := &fakePage{t: t, ctx: ctx, conn: conn, pictures: make(chan *picture, 1024)}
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
	for p.Next = true; ; {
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
			// A player who is moving turns back before a wall can stop them.
			if pic.Predicted != nil && pic.Predicted.At[0]*p.Move[0] > 8 {
				p.Move[0] = -p.Move[0]
			}
			if p.Shown = pic.Number; wanted(pic) {
				return pic
			}
		}
	}
}

func (pic *picture) first(kind string) *body {
	for i := range pic.Bodies {
		if pic.Bodies[i].Kind == kind {
			return &pic.Bodies[i]
		}
	}
	return &body{}
}
