//go:build !js

package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/internal/testkit/virtualnet"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

const webURL = "http://10.0.0.1"

// webLab is a lab whose server has a web address too.
type webLab struct {
	*lab
	streams   *virtualnet.Streams
	transport string
	tcp       *virtualnet.Socket // the client's, of the last connection
}

func overEachWebTransport(t *testing.T, test func(*webLab)) {
	for _, transport := range []string{"websocket", "webtransport"} {
		t.Run(transport, func(t *testing.T) { inWebLab(t, transport, test) })
	}
}

func inWebLab(t *testing.T, transport string, test func(*webLab)) {
	inLab(t, func(l *lab) {
		w := &webLab{lab: l, streams: virtualnet.NewStreams(), transport: transport}
		defer w.streams.Close()
		test(w)
	})
}

func (l *webLab) start(config ServerConfig) {
	config.Web = &WebConfig{}
	l.lab.start(config)
	go func() { _ = http.Serve(l.streams, l.WebHandler()) }()
}

// dial gives TCP the link too, less what TCP would mend. The player's socket is the one that carries the game.
func (l *webLab) dial(link netsim.Profile, config ClientConfig) (*player, error) {
	udp := l.socketAt("10.0.0.2", link)
	reliable := netsim.Profile{Delay: link.Delay, Bandwidth: cmp.Or(link.Bandwidth, 10<<20), Queue: 1 << 20}
	config.Server, config.Transport, config.Conn = webURL, l.transport, udp
	config.dialTCP = func(context.Context, string, string) (net.Conn, error) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.tcp = l.socketAt("10.0.0.2", reliable)
		return l.streams.Dial(l.tcp, l.socketAt("10.0.0.1", netsim.Profile{})), nil
	}
	client, err := Dial(l.Context(), walkers(), config)
	if err != nil {
		return nil, err
	}
	p := &player{Client: client, socket: udp, received: inbox{}, firedAt: map[uint32]time.Time{}}
	if l.transport == "websocket" {
		p.socket = l.tcp
	}
	l.players = append(l.players, p)
	return p, nil
}

func (l *webLab) join(link netsim.Profile, config ClientConfig) *player {
	l.Helper()
	p, err := l.dial(link, config)
	if err != nil {
		l.Fatal(err)
	}
	return p
}

func TestAWebPlayerSharesARoomWithANativeOne(t *testing.T) {
	overEachWebTransport(t, func(l *webLab) {
		l.start(ServerConfig{})
		p, native := l.join(near, ClientConfig{}), l.lab.join(ClientConfig{})
		p.input.East = true
		b := l.fight(p, 5*time.Second)
		l.want("playing", b, b.Shots > 20, b.Refused == 0, b.Snapshots > 95, p.east() > 90)
		l.play(time.Second)
		equal(l, "others that the native player sees", len(native.frame.Entities) > 0, true)
		equal(l, "transports", p.Transport()+" "+native.Transport(), l.transport+" quic")
		equal(l, "joins by it", l.logs.FilterMessage("joined").FilterField(zap.String("transport", l.transport)).Len(), 1)

		p.Close()
		native.Close()
		l.play(2 * time.Second)
		stats := l.Stats()
		equal(l, "quits", stats.Disconnects[Quit], 2)
		equal(l, "connections", stats.Connections, 0)
		equal(l, "rejections", l.logged("rejected", ""), 0)
	})
}

func TestMessagesCrossTheWebTransportsExactlyOnce(t *testing.T) {
	overEachWebTransport(t, func(l *webLab) {
		const count = 3000
		l.command = sendNotes(count)
		l.start(ServerConfig{})
		p := l.join(profile(l, "awful"), ClientConfig{})
		l.send(p, inOrder, note{Text: "send"})
		l.send(p, anyOrder, note{})
		for n := 1; n < count; n++ {
			text := strings.Repeat("x", map[bool]int{true: 16000}[n%500 == 0])
			l.send(p, inOrder, note{n, text})
			l.send(p, anyOrder, note{n, text})
		}
		l.await("all have arrived", 5*time.Minute, func() bool {
			return p.err != nil || min(len(p.received[inOrder]), len(p.received[anyOrder]), len(l.inbox(inOrder)), len(l.inbox(anyOrder))) >= count
		})
		l.play(5 * time.Second)
		equal(l, "error", p.err, nil)
		l.wantEach(count, l.inbox(inOrder), l.inbox(anyOrder))
		l.wantEach(count, p.received[inOrder], p.received[anyOrder])
		if l.transport == "webtransport" {
			l.wantImpaired(p)
		}
	})
}

// With WebTransport's settings on the port, a stream's place is not given back by itself.
func TestANativeClientsStreamsAreRenewedOnASharedPort(t *testing.T) {
	inWebLab(t, "", func(l *webLab) {
		l.start(ServerConfig{})
		p := l.lab.join(ClientConfig{})
		for n := range 100 {
			l.send(p, anyOrder, note{N: n})
		}
		l.await("all have arrived", 10*time.Second, func() bool { return len(l.inbox(anyOrder)) == 100 })
	})
}

func TestStaleSnapshotsAreNotQueuedOnAWebSocket(t *testing.T) {
	inWebLab(t, "websocket", func(l *webLab) {
		l.alter = crowd(100)
		l.start(ServerConfig{})
		p := l.join(near, ClientConfig{})
		l.fight(p, 3*time.Second)
		p.socket.Stall(5 * time.Second)
		b := l.fight(p, 6*time.Second)
		stale := 0
		for _, age := range b.Ages {
			if age > 500*ms {
				stale++
			}
		}
		// The stall lasted for 100 snapshots. Those sent before it could be noticed are beyond recall.
		l.Log("stale snapshots:", stale)
		l.want("stalled", b, b.Down.at(100) > 4*time.Second, stale > 0, stale <= 6)
		b = l.fight(p, 5*time.Second)
		l.want("afterwards", b, b.Refused == 0, b.Snapshots > 95, b.Ages.at(100) < 100*ms)
	})
}

func TestNoQueueFormsOnANarrowLinkToAWebPlayer(t *testing.T) {
	skipIfSlow(t)
	overEachWebTransport(t, func(l *webLab) {
		l.alter = crowd(400)
		l.start(ServerConfig{})
		p := l.join(narrowed(l, 128), ClientConfig{})
		l.fight(p, 6*time.Second)
		b := l.fight(p, 30*time.Second)
		l.want("playing", b, b.RTT.at(100) < 250*ms, b.Refused == 0, b.Snapshots > 550, b.SnapshotBytes > 300, l.Stats().Backoffs > 0)
	})
}

func TestAWebPlayerWhoLosesTheLinkIsTakenBack(t *testing.T) {
	overEachWebTransport(t, func(l *webLab) {
		l.start(ServerConfig{})
		p, gone := l.join(near, ClientConfig{Reconnect: true}), l.join(near, ClientConfig{})
		l.play(time.Second)
		gone.cutOff()
		id := p.Welcome().Player
		p.cutOff()
		l.await("the loss is noticed", 12*time.Second, func() bool { return p.saw(Reconnecting) && l.logged("lost", "") > 0 && gone.err != nil })
		l.wantEnd(gone.err, Timeout, "nothing was heard")
		p.socket.SetFilter(nil)
		l.await("the player is back", 10*time.Second, func() bool { return p.saw(Reconnected) })
		equal(l, "the player", p.Welcome().Player, id)
	})
}

func TestAWebPlayerWhoDrawsNothingStaysConnected(t *testing.T) {
	overEachWebTransport(t, func(l *webLab) {
		l.start(ServerConfig{})
		p := l.join(near, ClientConfig{})
		time.Sleep(2 * time.Minute)
		l.play(2 * time.Second)
		b := l.fight(p, 3*time.Second)
		l.want("afterwards", b, b.Refused == 0, b.Shots > 10, l.logged("lost", "") == 0)
	})
}

func TestAWebPlayerIsToldWhyItEnded(t *testing.T) {
	overEachWebTransport(t, func(l *webLab) {
		l.start(ServerConfig{Limits: Limits{PerAddress: 3}, Admit: func(_ context.Context, r *Request) error {
			return map[string]error{"bad": errors.New("sign in again")}[r.Token]
		}})
		_, err := l.dial(near, ClientConfig{Play: netcode.ClientConfig{Token: "bad"}})
		l.wantEnd(err, Rejected, "sign in again")

		old := l.join(near, ClientConfig{Reconnect: true})
		taker := l.join(near, ClientConfig{Play: netcode.ClientConfig{Resume: old.Welcome().Resume}})
		l.play(time.Second)
		l.wantEnd(old.err, Replaced, "elsewhere")

		l.lab.join(ClientConfig{})
		early := l.join(near, ClientConfig{Play: netcode.ClientConfig{Protocol: wire.Version}})
		equal(l, "the protocol", early.link.session.Protocol(), wire.Version)
		_, err = l.dial(near, ClientConfig{})
		l.wantEnd(err, Rejected, "limit of 3 players")

		l.cancel()
		l.play(2 * time.Second)
		l.wantEnd(taker.err, Shutdown, stopping)
	})
}

func TestWebHandshakesAreLimitedInNumberAndTime(t *testing.T) {
	overEachWebTransport(t, func(l *webLab) {
		l.start(ServerConfig{Limits: Limits{Handshakes: 4}})
		config := l.join(near, ClientConfig{}).config
		config.Conn = l.socketAt("10.0.0.2", near)
		defer config.Conn.Close()
		mute, err := connect(l.Context(), &config, wire.LatestVersion)
		equal(l, "error", err, nil)
		defer mute.Close(0, "")
		_, err = l.dial(near, ClientConfig{})
		l.wantEnd(err, Rejected, "too many handshakes")
		l.play(12 * time.Second)
		equal(l, "refusals for silence", l.logged("rejected", string(NoHello)), 1)
		equal(l, "the silent session lasts", mute.Err() == nil, false)
		l.join(near, ClientConfig{})
	})
}

func TestRenewingTheBrowsersCertificateDropsNobody(t *testing.T) {
	inWebLab(t, "webtransport", func(l *webLab) {
		l.lab.start(ServerConfig{Web: &WebConfig{certificateTerm: 5 * time.Second}})
		go func() { _ = http.Serve(l.streams, l.WebHandler()) }()
		directions := func() string {
			answer := httptest.NewRecorder()
			l.WebHandler().ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/hindsight/connect", nil))
			return answer.Body.String()
		}
		first, seen := l.join(near, ClientConfig{}), map[string]bool{}
		// Some of these ask in one term, and shake hands in the next.
		for range 25 {
			seen[directions()] = true
			l.join(netsim.Profile{Delay: 200 * ms}, ClientConfig{}).Close()
			first.update()
		}
		equal(l, "several terms passed", len(seen) > 5, true)
		equal(l, "the first player's error", first.err, nil)
		l.lab.join(ClientConfig{}) // by the fingerprint that the server began with
	})
}

func TestAMistakeInAWebConfigIsNamed(t *testing.T) {
	for want, web := range map[string]WebConfig{
		`"example.com" is not`:           {Origins: []string{"example.com"}},
		`"https://a.example/play" is no`: {Origins: []string{"https://a.example/play"}},
		`"https://*.example" is not`:     {Origins: []string{"https://*.example"}},
		`not "host:0"`:                   {Advertise: "host:0"},
		`not "https://host"`:             {Advertise: "https://host"},
	} {
		_, err := Listen(func(string) netcode.Game[walker, stride] { return walkers() }, ServerConfig{Listen: "127.0.0.1:0", Web: &web})
		if !errors.As(err, new(*ConfigError)) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want a fault of the config with %s", err, want)
		}
	}
	for want, config := range map[string]ClientConfig{
		"no transport":        {Server: webURL, Transport: "pigeon"},
		"needs the server's":  {Server: serverAddr, Transport: "websocket"},
		"must be like https":  {Server: "ws://10.0.0.1"},
		"has no certificate ": {Server: webURL, Fingerprint: strings.Repeat("0", 64)},
	} {
		config.dialTCP = func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("it dialled") }
		if _, err := Dial(t.Context(), walkers(), config); !errors.As(err, new(*ConfigError)) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want a fault of the config with %s", err, want)
		}
	}
}
