//go:build !js

package transport

import (
	"errors"
	"fmt"
	"math"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport/internal/session"
	"github.com/hindsight/hindsight/pkg/wire"
)

func (l *lab) from(host string) ClientConfig { return ClientConfig{Conn: l.socketAt(host, near)} }

// bare completes a handshake for protocol 1, and no more.
func (l *lab) bare(socket net.PacketConn) (session.Session, error) {
	s, err := connect(l.Context(), &ClientConfig{Server: l.address, Insecure: true, Conn: socket}, wire.Version)
	if err == nil {
		l.Cleanup(func() { closeSession(s, Quit, "") })
	}
	return s, err
}

func TestEachCapacityRefusesQuicklyWithItsReason(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{Limits: Limits{Players: 4, PerAddress: 3, Rooms: 2}, Match: netcode.ServerConfig{MaxPlayers: 2}})
		first := l.join(inRoom("a"))
		l.join(inRoom("a"))
		l.wantRefused(inRoom("a"), RoomFull, "the match is full; try again later or join another room")
		l.wantRefused(inRoom("b"), TooManyRooms, "limit of 2 rooms")
		l.join(ClientConfig{})
		l.wantRefused(ClientConfig{}, AddressFull, "limit of 3 players")
		l.join(l.from("10.0.0.3"))
		l.wantRefused(l.from("10.0.0.4"), ServerFull, "the server is full, with 4 players; try again later")
		first.Close()
		l.play(time.Second)
		l.join(inRoom("a"))
	})
}

func TestAnAddressIsAnIPv4HostOrAnIPv6Network(t *testing.T) {
	of := func(addr string) netip.Prefix { return origin(net.UDPAddrFromAddrPort(netip.MustParseAddrPort(addr))) }
	equal(t, "one /64", of("[2001:db8::1]:1"), of("[2001:db8::2]:2"))
	equal(t, "mapped", of("[::ffff:192.0.2.1]:1"), of("192.0.2.1:2"))
	equal(t, "neighbours", of("192.0.2.1:1") == of("192.0.2.2:1") || of("[2001:db8::1]:1") == of("[2001:db8:0:1::1]:1"), false)
}

func TestSilentConnectionsAreBoundedAndTimeOut(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{Limits: Limits{Handshakes: 8, HandshakeTimeout: 3 * time.Second}})
		var silent session.Session
		for n := range 8 {
			var err error
			if silent, err = l.bare(l.socketAt(fmt.Sprint("10.0.1.", n/2), near)); err != nil {
				l.Fatal(err)
			}
			if n == 1 {
				l.wantRefused(l.from("10.0.1.0"), TooManyHandshakes, "too many handshakes")
				l.join(ClientConfig{})
			}
		}
		l.wantRefused(ClientConfig{}, TooManyHandshakes, "too many handshakes")
		l.play(3100 * time.Millisecond)
		l.wantEnd(disconnect(silent.Err()), Rejected, "no hello came within 3s")
		equal(l, "logged", l.logged("rejected", string(NoHello)), 8)
		l.join(ClientConfig{})
	})
}

// A client that tries two addresses closes the slower connection, some time after its handshake.
func TestAConnectionClosedBeforeItsHelloIsLoggedOnceAndNotAsLate(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{})
		for n := range 20 {
			conn, err := l.bare(l.socketAt(fmt.Sprint("10.0.1.", n), near))
			if err != nil {
				l.Fatal(err)
			}
			if n%2 == 0 {
				l.play(100 * time.Millisecond)
			}
			closeSession(conn, Quit, "")
			l.play(time.Second)
		}
		equal(l, "logged as late", l.logged("rejected", string(NoHello)), 0)
		equal(l, "logged as failed", l.logged("rejected", string(HandshakeFailed)), 20)
	})
}

func TestAddressesAreValidatedOnlyUnderLoad(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{Limits: Limits{ValidateAbove: 4}})
		l.join(ClientConfig{})
		equal(l, "validations when idle", l.Stats().Validations, 0)
		// To the server, a host that hears nothing is the same as a forged address.
		for n := range 20 {
			deaf := l.socketAt(fmt.Sprint("10.0.1.", n), near)
			deaf.SetFilter(func(_ []byte, outgoing bool) bool { return outgoing })
			go func() { _, _ = l.bare(deaf) }()
		}
		l.play(time.Second)
		equal(l, "connections", l.Stats().Connections, 1+4)
		before := l.Stats().Validations
		l.join(ClientConfig{})
		equal(l, "the honest newcomer was validated", l.Stats().Validations > before, true)
		l.play(11 * time.Second)
		equal(l, "connections later", l.Stats().Connections, 2)
	})
}

func TestAFloodOfHandshakesIsRefusedAndItsLogIsBounded(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{Limits: Limits{PerAddress: 1, HandshakeRate: 1}})
		for range 120 {
			if p, err := l.dial(ClientConfig{}); err == nil {
				p.Close()
			}
		}
		l.join(l.from("10.0.0.3"))
		l.stop()
		counted, logged := l.Stats().Rejections[TooManyHandshakes], l.logged("rejected", string(TooManyHandshakes))
		if counted < 110 || logged > 60 {
			l.Errorf("%d rejections were counted and %d logged", counted, logged)
		}
		for _, record := range l.logs.FilterMessage("rejected_more").All() {
			if fields := record.ContextMap(); fields["reason"] == string(TooManyHandshakes) {
				logged += int(fields["count"].(int64))
			}
		}
		equal(l, "rejections that the log accounts for", logged, counted)
	})
}

func TestAnotherVersionOrGameOrAnOddNameIsToldWhy(t *testing.T) {
	inLab(t, func(l *lab) {
		l.alter = func(game *netcode.Game[walker, stride]) { game.Messages = nil }
		l.start(ServerConfig{})
		l.wantRefused(ClientConfig{}, OtherGame, "another version of the game")
		l.wantRefused(inRoom("\x1b[2J"), BadHello, "printable")

		conn, err := l.bare(l.socketAt("10.0.0.2", near))
		if err != nil {
			l.Fatal(err)
		}
		control, _ := conn.OpenControl()
		hello := new(wire.Encoder).Hello(&wire.Hello{})
		hello[2] = wire.LatestVersion + 1 // after the array's header and the kind
		_, _ = control.Write(framed(hello))
		answer, _ := newFrameReader(control, nil).next()
		l.wantEnd(decodeGoodbye(answer), Rejected, "update the older one")
		equal(l, "logged", l.logged("rejected", string(OtherVersion)), 1)
	})
}

func TestTheBusiestHonestClientIsNotThrottled(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{Match: netcode.ServerConfig{TickRate: 128}})
		p := l.join(ClientConfig{Conn: l.socketAt("10.0.0.2", profile(l, "mobile"))})
		for n := range 2500 {
			time.Sleep(2 * time.Millisecond)
			frame, err := p.Update(stride{East: n%2 == 0})
			equal(l, "error", err, nil)
			if n%20 == 0 {
				_, _ = frame.Shoot(geom.Vec3{X: 1})
			}
		}
		l.wantImpaired(p)
		l.stop()
		stats := l.Stats()
		equal(l, "it was shooting", stats.Misses > 50, true)
		equal(l, "throttled and bad packets", stats.ThrottledPackets+stats.BadPackets, 0)
	})
}

func TestMessagesPastTheRateAreHeldBackNotLost(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{Limits: Limits{MessageRate: 50}})
		p := l.join(ClientConfig{})
		for n := range 100 {
			l.send(p, inOrder, note{N: n})
			l.send(p, anyOrder, note{N: n})
		}
		l.play(time.Second)
		if got := len(l.inbox(inOrder)) + len(l.inbox(anyOrder)); got > 100 {
			l.Errorf("%d messages were taken in the first second", got)
		}
		l.play(3 * time.Second)
		l.wantEach(100, l.inbox(inOrder), l.inbox(anyOrder))
		equal(l, "throttled records", l.logged("throttled", ""), 1)
	})
}

func TestAClientWhoseSnapshotsCannotLeaveIsCutOff(t *testing.T) {
	inLab(t, func(l *lab) {
		// This is how a full congestion window looks to the sender.
		l.command = func(_ *netcode.World[walker], from netcode.Player, _ string) {
			out := l.guest(from).out
			out.mu.Lock()
			defer out.mu.Unlock()
			out.latestLeftAt = math.MaxInt
		}
		l.start(ServerConfig{})
		p := l.join(ClientConfig{})
		l.send(p, inOrder, note{})
		l.play(stalledAfter + 2*time.Second)
		l.wantEnd(p.err, Stalled, "no snapshot was acknowledged")
		equal(l, "logged", l.logged("left", "stalled"), 1)
	})
}

func TestAFloodOfPacketsThatCarryNothingIsCutOff(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{Limits: Limits{PacketRate: 25, MessageRate: 1, ByteRate: 1}})
		p := l.join(ClientConfig{})
		for range 400 {
			time.Sleep(5 * time.Millisecond)
			_, _ = p.link.control.Write([]byte{0})
		}
		l.play(frameTime)
		l.wantEnd(p.err, Violation, "packets a second")
	})
}

func TestAContradictoryConfigIsRefused(t *testing.T) {
	for words, config := range map[string]ServerConfig{
		"limits":    {Limits: Limits{Rooms: -1}},
		"drain":     {Drain: -1},
		"together":  {CertFile: "cert.pem"},
		"tick rate": {Match: netcode.ServerConfig{TickRate: 1}},
	} {
		if _, err := Listen((&lab{}).newGame, config); !errors.As(err, new(*ConfigError)) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want a config error about %s", err, words)
		}
	}
}
