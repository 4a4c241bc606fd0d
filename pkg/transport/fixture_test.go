//go:build !js

package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/hindsight/hindsight/internal/testkit/virtualnet"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

type (
	walker struct{ At geom.Vec3 }
	stride struct{ East bool }
	note   struct {
		N    int
		Text string
	}
)

func declareNote(m *note, f *wire.Fields) {
	f.Int("n", &m.N, 0, 1<<20)
	f.Text("text", &m.Text, 16000)
}

var (
	inOrder  = netcode.NewMessage("in order", netcode.Ordered, declareNote)
	anyOrder = netcode.NewMessage("any order", netcode.Reliable, declareNote)
	both     = []*netcode.Message[note]{inOrder, anyOrder}
)

func walkers() netcode.Game[walker, stride] {
	return netcode.Game[walker, stride]{
		State:    func(s *walker, f *wire.Fields) { f.Position("at", &s.At, 10000, 0.01) },
		Input:    func(in *stride, f *wire.Fields) { f.Bool("east", &in.East) },
		Messages: []netcode.MessageKind{inOrder, anyOrder, blip},
		Join:     func(*netcode.World[walker], netcode.Player) walker { return walker{} },
		Step: func(_ *netcode.World[walker], e *netcode.Entity[walker], in stride) {
			if in.East {
				e.State.At.X++
			}
		},
	}
}

// inbox is the numbers of the notes that have arrived, by message.
type inbox map[*netcode.Message[note]][]int

func (box inbox) put(envelope netcode.Envelope) (text string) {
	for _, kind := range both {
		if n, ok := kind.Open(envelope); ok {
			box[kind], text = append(box[kind], n.N), n.Text
		}
	}
	return text
}

const (
	serverAddr = "10.0.0.1:4433"
	frameTime  = 25 * time.Millisecond
)

var near = netsim.Profile{Delay: 10 * time.Millisecond}

// lab is a server and its players on a network in virtual time.
type lab struct {
	*testing.T
	*Server[walker, stride]
	network virtualnet.Network
	socket  *virtualnet.Socket
	config  ServerConfig
	logs    *observer.ObservedLogs
	cancel  context.CancelFunc
	stopped chan struct{}
	players []*player
	sockets int
	opened  time.Time

	// Set these before start.
	address string
	alter   func(*netcode.Game[walker, stride])
	command func(w *netcode.World[walker], from netcode.Player, text string) // given each note's text

	mu       sync.Mutex
	received inbox
}

type player struct {
	*Client[walker, stride]
	socket       *virtualnet.Socket
	input        stride
	paused       bool
	frame        *netcode.Frame[walker]
	err          error
	notices      []netcode.Notice
	shots, blips int
	firedAt      map[uint32]time.Time
	verdicts     []netcode.Verdict
	received     inbox
}

func inLab(t *testing.T, test func(*lab)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		l := &lab{T: t, address: serverAddr, received: inbox{}}
		defer func() {
			for _, p := range l.players {
				p.Close()
			}
			l.stop()
			time.Sleep(time.Minute) // for what is in flight, and QUIC's closed connections
		}()
		test(l)
	})
}

func (l *lab) newGame(string) netcode.Game[walker, stride] {
	game := walkers()
	game.Receive = func(w *netcode.World[walker], from netcode.Player, m netcode.Envelope) {
		l.mu.Lock()
		text := l.received.put(m)
		l.mu.Unlock()
		if l.command != nil {
			l.command(w, from, text)
		}
	}
	if l.alter != nil {
		l.alter(&game)
	}
	return game
}

func (l *lab) start(config ServerConfig) {
	l.Helper()
	l.opened = time.Now()
	core, logs := observer.New(zap.InfoLevel)
	l.socket = l.network.Listen(l.address, netsim.Profile{})
	config.Conn, config.Log = l.socket, zap.New(core)
	server, err := Listen(l.newGame, config)
	if err != nil {
		l.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	l.Server, l.config, l.logs, l.cancel, l.stopped = server, config, logs, cancel, stopped
	go func() {
		defer close(stopped)
		if err := server.Run(ctx); err != nil {
			l.Error(err)
		}
	}()
	synctest.Wait()
}

func (l *lab) stop() {
	if l.cancel != nil {
		l.cancel()
		<-l.stopped
	}
}

func (l *lab) socketAt(host string, profile netsim.Profile) *virtualnet.Socket {
	l.sockets++
	return l.network.Listen(net.JoinHostPort(host, fmt.Sprint(1000+l.sockets)), profile)
}

// dial fills in what the config leaves out: the lab's server, its pin and a nearby socket.
func (l *lab) dial(config ClientConfig) (*player, error) {
	if config.Conn == nil {
		config.Conn = l.socketAt("10.0.0.2", near)
	}
	if config.Server = l.address; config.Fingerprint+config.CAFile == "" && !config.Insecure {
		config.Fingerprint = l.Fingerprint()
	}
	client, err := Dial(l.Context(), walkers(), config)
	if err != nil {
		return nil, err
	}
	p := &player{Client: client, socket: config.Conn.(*virtualnet.Socket), received: inbox{}, firedAt: map[uint32]time.Time{}}
	l.players = append(l.players, p)
	return p, nil
}

func (l *lab) join(config ClientConfig) *player {
	l.Helper()
	p, err := l.dial(config)
	if err != nil {
		l.Fatal(err)
	}
	return p
}

func inRoom(room string) ClientConfig { return ClientConfig{Play: netcode.ClientConfig{Room: room}} }

// play draws every player's frames for a while.
func (l *lab) play(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); {
		time.Sleep(frameTime)
		for _, p := range l.players {
			if !p.paused {
				p.update()
			}
		}
	}
}

func (p *player) update() {
	p.frame, p.err = p.Update(p.input)
	p.notices, p.verdicts = append(p.notices, p.frame.Notices...), append(p.verdicts, p.frame.Verdicts...)
	for _, envelope := range p.frame.Messages {
		p.received.put(envelope)
		if _, ok := blip.Open(envelope); ok {
			p.blips++
		}
	}
}

// shoot fires at nothing, if the player can.
func (p *player) shoot() {
	if shot, err := p.frame.Shoot(geom.Vec3{X: -1}); err == nil {
		p.firedAt[shot] = time.Now()
		p.shots++
	}
}

// await plays until something has happened.
func (l *lab) await(what string, within time.Duration, happened func() bool) {
	l.Helper()
	for end := time.Now().Add(within); !happened(); l.play(frameTime) {
		if time.Now().After(end) {
			l.Fatalf("not within %v: %s", within, what)
		}
	}
}

func (l *lab) send(p *player, kind *netcode.Message[note], n note) {
	l.Helper()
	if err := kind.Send(p.Client, n); err != nil {
		l.Fatal(err)
	}
}

func (l *lab) inbox(kind *netcode.Message[note]) []int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.received[kind])
}

// guest is for a command to call, since that runs on the default room's goroutine.
func (l *lab) guest(of netcode.Player) *guest {
	l.Server.mu.Lock()
	defer l.Server.mu.Unlock()
	return l.rooms[defaultRoom].seats[of.ID].guest
}

// logged counts the records with a message and, unless it is empty, a reason.
func (l *lab) logged(msg, reason string) int {
	records := l.logs.FilterMessage(msg)
	if reason != "" {
		records = records.FilterField(zap.String("reason", reason))
	}
	return records.Len()
}

func (l *lab) wantEnd(err error, cause Cause, words string) {
	l.Helper()
	if why, ok := errors.AsType[*DisconnectError](err); !ok || why.Cause != cause || !strings.Contains(err.Error(), words) {
		l.Fatalf("got %v, want %s with %q", err, cause, words)
	}
}

// wantRefused checks that the client is told at once, and that the reason is logged and counted.
func (l *lab) wantRefused(config ClientConfig, reason Rejection, words string) {
	l.Helper()
	began, before, logged := time.Now(), l.Stats().Rejections[reason], l.logged("rejected", string(reason))
	_, err := l.dial(config)
	l.wantEnd(err, Rejected, words)
	why, _ := errors.AsType[*DisconnectError](err)
	equal(l, "the client's reason", why.Rejection, reason)
	equal(l, "a quick refusal", time.Since(began) < 200*time.Millisecond, true)
	equal(l, "refusals counted", l.Stats().Rejections[reason] > before, true)
	equal(l, "refusals logged", l.logged("rejected", string(reason))-logged, l.Stats().Rejections[reason]-before)
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func (p *player) saw(notice netcode.Notice) bool { return slices.Contains(p.notices, notice) }

func (p *player) cutOff() { p.socket.SetFilter(func([]byte, bool) bool { return false }) }

// east is where the server last had the player.
func (p *player) east() float64 {
	for e := range p.Newest() {
		if e.Owner == p.Welcome().Player {
			return e.Position.X
		}
	}
	return -1
}

func profile(t testing.TB, name string) netsim.Profile {
	p, err := netsim.ProfileNamed(name)
	if err != nil {
		t.Fatal(err)
	}
	return p
}
