package host

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/host/internal/cli"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/token"
	"github.com/hindsight/hindsight/pkg/transport"
	"github.com/hindsight/hindsight/pkg/wire"
)

type (
	point   = geom.Vec3
	program = Program[point, bool]
)

func newGame(string) netcode.Game[point, bool] {
	return netcode.Game[point, bool]{
		State:   func(p *point, f *wire.Fields) { f.Position("pos", p, 10, 0.01) },
		Input:   func(pressed *bool, f *wire.Fields) { f.Bool("pressed", pressed) },
		Join:    func(*netcode.World[point], netcode.Player) point { return point{} },
		Weapons: []netcode.Weapon[point]{{Cooldown: 100 * time.Millisecond}},
	}
}

var gunner = Bot[point, bool]{Name: "gunner", New: func(uint64, netcode.Outbox) func(*netcode.Frame[point]) Turn[bool] {
	return func(f *netcode.Frame[point]) (turn Turn[bool]) {
		turn.Shot, _ = f.Shoot(point{Z: 1})
		return turn
	}
}}

// runCommand runs a command in this process, so tests that use it cannot be parallel.
func runCommand(t *testing.T, c Command, args ...string) error {
	saved := os.Args
	defer func() { os.Args = saved }()
	os.Args = append([]string{"game"}, args...)
	return dispatch(t.Context(), c, nil)
}

// spy is a game's flags. It keeps the config that it is given, and stops the command there.
type spy struct {
	RoundTime time.Duration `default:"5m"`
	config    transport.ServerConfig
}

var errSeen = errors.New("seen")

func (s *spy) Apply(config *transport.ServerConfig) error {
	s.config = *config
	return errSeen
}

func configOf(t *testing.T, base transport.ServerConfig, args ...string) *spy {
	t.Helper()
	flags := &spy{}
	err := runCommand(t, program{Name: "game", Game: newGame, Config: base, ServerFlags: flags}.Serve(), append(args, "--state=unused")...)
	if !errors.Is(err, errSeen) || !cli.IsUsage(err) {
		t.Fatalf("got %v, want the flags' own error as a fault of usage", err)
	}
	return flags
}

func TestFlagsGoOverAGamesDefaultsAndLeaveTheRest(t *testing.T) {
	base := transport.ServerConfig{
		Drain: time.Minute, Limits: transport.Limits{Rooms: 3, Players: 9},
		Match: netcode.ServerConfig{TickRate: 60, MaxRewind: time.Second, MaxPlayers: 4, Level: "docks"},
	}
	t.Setenv("HINDSIGHT_ROUND_TIME", "1m")
	got := configOf(t, base, "--max-rewind=2s", "--max-rooms=5", "--max-input-delay=0s")
	if c := got.config; c.Match.TickRate != 60 || c.Match.MaxPlayers != 4 || c.Match.Level != "docks" || c.Drain != time.Minute ||
		c.Limits.Players != 9 || c.Match.MaxRewind != 2*time.Second || c.Limits.Rooms != 5 || c.Match.MaxInputDelay >= 0 ||
		got.RoundTime != time.Minute {
		t.Errorf("got %+v", got)
	}
}

type takenFlag struct{ Listen string }

func (*takenFlag) Apply(*transport.ServerConfig) error { return nil }

func TestAMistakeInTheProgramIsNamedAtTheStart(t *testing.T) {
	takenMetric := prometheus.NewCounter(prometheus.CounterOpts{Name: "hindsight_ticks_total"})
	for want, command := range map[string]Command{
		"Program.Name":          program{Game: newGame}.Serve(),
		"Program.Game":          program{Name: "game"}.Serve(),
		"Program.Bots[1]":       program{Name: "game", Game: newGame, Bots: []Bot[point, bool]{gunner, gunner}}.Serve(),
		"needs Program.Bots or": program{Name: "game", Game: newGame}.Demo(),
		"--listen":              program{Name: "game", Game: newGame, ServerFlags: &takenFlag{}}.Serve(),
		"hindsight_ticks_total": program{Name: "game", Game: newGame, Metrics: []prometheus.Collector{takenMetric}}.Serve(),
	} {
		dir := t.TempDir()
		err := runCommand(t, command, "--listen=127.0.0.1:0", "--duration=1ms", "--state="+dir, "--log="+filepath.Join(dir, "log"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

type lockedBuffer struct {
	mu   sync.Mutex
	data bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.String()
}

// serve runs a server until the test ends or stop is called.
func serve(t *testing.T, server Server[point, bool]) (session Session, stop func()) {
	listening, ended := make(chan struct{}), make(chan error, 1)
	server.Game, server.Config.Listen = newGame, "127.0.0.1:0"
	server.Listening = func(addr net.Addr, fingerprint, _ string) string {
		session.Config = transport.ClientConfig{Server: addr.String(), Fingerprint: fingerprint}
		close(listening)
		return ""
	}
	ctx, stop := context.WithCancel(t.Context())
	go func() { ended <- server.Run(ctx) }()
	select {
	case <-listening:
	case err := <-ended:
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return session, stop
}

func TestThePartsWorkWithoutFlagsAndKeepTheGamesHooks(t *testing.T) {
	var written lockedBuffer
	var ticks atomic.Int64
	log := eventlog.New(&written)
	defer log.Close()
	shots := prometheus.NewCounter(prometheus.CounterOpts{Name: "game_shots_total"})
	session, _ := serve(t, Server[point, bool]{
		Log: log, HTTP: "127.0.0.1:0", Metrics: []prometheus.Collector{shots},
		Config: transport.ServerConfig{Observer: transport.Observer{
			Tick: func(transport.TickSample) { ticks.Add(1) },
			Shot: func(string, *netcode.ShotRecord) { shots.Inc() },
		}},
	})
	session.Log, session.Duration = log.Logger, 1500*time.Millisecond
	if err := errors.Join(Squad[point, bool]{Game: newGame, Bot: gunner, Count: 2, Session: session}.Run(t.Context()), log.Sync()); err != nil {
		t.Fatal(err)
	}
	records := written.String()
	count := func(msg string) int { return strings.Count(records, `"msg":"`+msg+`","shooter":"gunner-`) }
	if count("fired") == 0 || count("verdict") != count("fired") || count("summary") != 2 || ticks.Load() == 0 {
		t.Fatalf("%d ticks were observed, and the log is:\n%s", ticks.Load(), records)
	}
	response, err := http.Get("http://" + regexp.MustCompile(`"http":"([^"]+)"`).FindStringSubmatch(records)[1] + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	if !regexp.MustCompile(`(?s)\ngame_shots_total [1-9].*\nhindsight_shots_total\{`).Match(page) {
		t.Errorf("the metrics are:\n%s", page)
	}
}

func TestAGamesAdmitIsAskedAfterTheToken(t *testing.T) {
	keys, _ := token.ReadKeys(strings.NewReader(token.NewKey()))
	signed, err := keys.Sign(token.Claims{Player: "ada", Room: "main", Expires: time.Now().Add(time.Hour)})
	if err != nil {
		t.Fatal(err)
	}
	ban := func(_ context.Context, r *transport.Request) error { return errors.New(r.Name + " is banned") }
	session, _ := serve(t, Server[point, bool]{Tokens: keys.Admit(""), Config: transport.ServerConfig{Admit: ban}})
	for presented, want := range map[string]string{"": "needs a join token", signed: "ada is banned"} {
		session.Config.Play.Token, session.Duration = presented, time.Millisecond
		err := Squad[point, bool]{Game: newGame, Bot: gunner, Session: session}.Run(t.Context())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestJoinTellsAnOrderlyEndFromAFailure(t *testing.T) {
	errOwn := errors.New("the game's own")
	for _, ending := range []string{"time", "context", "server", "failure"} {
		session, stopServer := serve(t, Server[point, bool]{})
		ctx, cancel := context.WithCancel(t.Context())
		if ending == "time" {
			session.Duration = time.Millisecond
		}
		err := Join(ctx, newGame(""), session, func(_ context.Context, client *Client[point, bool]) error {
			switch ending {
			case "context":
				cancel()
			case "server":
				stopServer()
			case "failure":
				return errOwn
			}
			for range 6000 {
				if _, err := client.Update(false); err != nil {
					return err
				}
				time.Sleep(10 * time.Millisecond)
			}
			return errors.New("it did not end")
		})
		if cancel(); (ending == "failure") != (err != nil) {
			t.Errorf("ended by %s: %v", ending, err)
		}
	}
}

func TestADemoEndsWhenItsPersonQuits(t *testing.T) {
	var link string
	err := runCommand(t, program{Name: "game", Game: newGame, Bots: []Bot[point, bool]{gunner},
		Play: func(_ context.Context, client *Client[point, bool]) error {
			link = client.Session.Link
			return nil
		},
	}.Demo(), "--play", "--link=lan")
	if err != nil || link != "lan" {
		t.Errorf("got %v on the link %q", err, link)
	}
}
