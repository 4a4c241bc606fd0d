//go:build !js

package transport

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

func TestTheLatestProtocolThatTheClientOffersIsSpoken(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{})
		for offered, agreed := range map[int]int{0: 2, 1: 1, 2: 2} {
			p := l.join(ClientConfig{Play: netcode.ClientConfig{Protocol: offered}})
			l.play(time.Second)
			p.shoot()
			l.play(time.Second)
			equal(l, "protocol", [2]int{p.link.session.Protocol(), max(p.Welcome().Version, 1)}, [2]int{agreed, agreed})
			equal(l, "verdicts", len(p.verdicts), 1)
			equal(l, "lanes", int(p.link.in.streams.Load()), agreed-1)
		}
		equal(l, "transport", fmt.Sprint(l.logs.FilterMessage("joined").All()[0].ContextMap()["transport"]), "quic")

		socket := l.socketAt("10.0.0.2", near)
		_, err := l.dial(ClientConfig{Conn: socket, Play: netcode.ClientConfig{Protocol: wire.LatestVersion + 1}})
		out, _, _ := socket.Links()
		equal(l, "an unknown protocol is a fault of the config, found before dialling", errors.As(err, new(*ConfigError)) && out.Sent == 0, true)
	})
}

func TestAHelloOfAnotherVersionThanTheAgreedOneIsRefused(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{})
		conn, err := l.bare(l.socketAt("10.0.0.2", near))
		equal(l, "error", err, nil)
		control, _ := conn.OpenControl()
		_, _ = control.Write(framed(new(wire.Encoder).Hello(&wire.Hello{Version: wire.LatestVersion})))
		answer, _ := newFrameReader(control, nil).next()
		l.wantEnd(decodeGoodbye(answer), Rejected, "version 2, and 1 was agreed")
	})
}

func TestLanesOfAnUnknownKindAreSkippedByBothEnds(t *testing.T) {
	inLab(t, func(l *lab) {
		// More than either end has places or flow control for.
		openLanes := func(from *peer) {
			for range 2 * maxStreams {
				lane, _ := from.session.OpenStream(false)
				_, _ = lane.Write(append([]byte{laneMark, 99}, make([]byte, 5000)...))
			}
		}
		server := make(chan *peer, 1)
		l.command = func(_ *netcode.World[walker], from netcode.Player, text string) {
			if text == "who" {
				server <- l.guest(from).peer
			}
		}
		l.start(ServerConfig{})
		p := l.join(ClientConfig{})
		l.send(p, inOrder, note{Text: "who"})
		openLanes(<-server)
		openLanes(p.link.peer)
		l.send(p, anyOrder, note{})
		l.play(streamTimeout + time.Second)
		equal(l, "error", p.err, nil)
		equal(l, "messages and bad packets", [2]int{len(l.inbox(anyOrder)), l.Stats().BadPackets + p.Stats().BadPackets}, [2]int{1, 0})
	})
}
