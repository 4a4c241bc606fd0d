//go:build !js

package transport

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

func (l *lab) wantEach(count int, ordered, others []int) {
	l.Helper()
	want := make([]int, count)
	for n := range want {
		want[n] = n
	}
	if !slices.Equal(ordered, want) || !slices.Equal(slices.Sorted(slices.Values(others)), want) {
		l.Fatalf("%d ordered messages and %d others arrived; want %d of each, once, and the ordered ones in order", len(ordered), len(others), count)
	}
}

func (l *lab) wantImpaired(p *player) {
	l.Helper()
	if out, in, _ := p.socket.Links(); out.Lost == 0 || in.Lost == 0 {
		l.Fatalf("the link was not impaired: %+v, %+v", out, in)
	}
}

// sendNotes has the server send count notes of each kind when a player says "send".
func sendNotes(count int) func(*netcode.World[walker], netcode.Player, string) {
	return func(w *netcode.World[walker], from netcode.Player, text string) {
		for n := 0; n < count && text == "send"; n++ {
			for _, kind := range both {
				_ = kind.Send(w.To(from.ID), note{N: n})
			}
		}
	}
}

func TestTenThousandMessagesOfEachKindCrossTheAwfulLinkExactlyOnce(t *testing.T) {
	inLab(t, func(l *lab) {
		const count = 10_000
		l.command = sendNotes(count)
		l.start(ServerConfig{})
		p := l.join(ClientConfig{Conn: l.socketAt("10.0.0.2", profile(l, "awful"))})
		l.send(p, inOrder, note{Text: "send"})
		l.send(p, anyOrder, note{})
		for n := 1; n < count; n++ {
			l.send(p, inOrder, note{N: n})
			l.send(p, anyOrder, note{N: n})
		}
		for began := time.Now(); p.err == nil && time.Since(began) < 20*time.Minute; l.play(5 * time.Second) {
			if min(len(p.received[inOrder]), len(p.received[anyOrder]), len(l.inbox(inOrder)), len(l.inbox(anyOrder))) >= count {
				l.Log("all arrived within", time.Since(began))
				break
			}
		}
		l.play(5 * time.Second)
		equal(l, "error", p.err, nil)
		l.wantEach(count, l.inbox(inOrder), l.inbox(anyOrder))
		l.wantEach(count, p.received[inOrder], p.received[anyOrder])
		l.wantImpaired(p)
		equal(l, "any order is another order", slices.IsSorted(p.received[anyOrder]), false)
	})
}

func TestAStalledMessageHoldsUpNeitherSnapshotsNorOtherMessages(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{})
		p := l.join(ClientConfig{})
		l.play(time.Second)
		// One message of each kind is begun towards the client and not finished, as if its end were
		// lost again and again.
		finish := make(chan func(), 1)
		packet := func(kind *netcode.Message[note], n int) []byte {
			core, _ := netcode.NewClient(0, walkers(), netcode.ClientConfig{})
			welcome := p.Welcome()
			_ = core.Receive(0, new(wire.Encoder).Welcome(&welcome))
			_ = kind.Send(core, note{N: n, Text: strings.Repeat("x", 50)})
			return core.Packets()[1].Data
		}
		stalled := packet(anyOrder, 0)
		l.mu.Lock()
		l.command = func(w *netcode.World[walker], from netcode.Player, _ string) {
			guest := l.guest(from)
			stream, _ := guest.session.OpenStream(false)
			_, _ = stream.Write(stalled[:10])
			_, _ = guest.control.Write([]byte{100, 0x93})
			finish <- func() {
				_, _ = stream.Write(stalled[10:])
				_ = stream.Close()
			}
			_ = inOrder.Send(w.To(from.ID), note{N: 1})
			_ = anyOrder.Send(w.To(from.ID), note{N: 1})
		}
		l.mu.Unlock()
		l.send(p, inOrder, note{})
		before := p.Stats()
		l.play(2 * time.Second)
		equal(l, "snapshots", p.Stats().Snapshots-before.Snapshots, 40)
		equal(l, "coasted frames", p.Stats().CoastedFrames, before.CoastedFrames)
		equal(l, "ordered messages past the stalled one", len(p.received[inOrder]), 0)
		equal(l, "the other message overtook", slices.Equal(p.received[anyOrder], []int{1}), true)
		(<-finish)()
		l.play(100 * time.Millisecond)
		equal(l, "the stalled one followed", slices.Equal(p.received[anyOrder], []int{1, 0}), true)
	})
}

func TestABacklogOfLargeMessagesDoesNotDelaySnapshots(t *testing.T) {
	inLab(t, func(l *lab) {
		const count = 20
		l.command = func(w *netcode.World[walker], from netcode.Player, text string) {
			for _, kind := range both {
				_ = kind.Send(w.To(from.ID), note{N: len(l.inbox(anyOrder)) - 1, Text: text})
			}
		}
		l.start(ServerConfig{})
		narrow := profile(l, "broadband")
		narrow.Bandwidth, narrow.Loss = 250_000, 0
		p := l.join(ClientConfig{Conn: l.socketAt("10.0.0.2", narrow)})
		l.play(time.Second)
		before := p.Stats()
		for n := range count {
			l.send(p, anyOrder, note{N: n, Text: strings.Repeat("x", 16000)})
		}
		l.await("the echoes", 20*time.Second, func() bool { return len(p.received[inOrder])+len(p.received[anyOrder]) == 2*count })
		l.wantEach(count, p.received[inOrder], p.received[anyOrder])
		equal(l, "coasted frames", p.Stats().CoastedFrames, before.CoastedFrames)
	})
}

func TestWhatWasSentJustBeforeCloseArrives(t *testing.T) {
	inLab(t, func(l *lab) {
		const count = 30
		l.start(ServerConfig{})
		p := l.join(ClientConfig{})
		l.play(time.Second)
		for n := range count {
			l.send(p, inOrder, note{N: n})
			l.send(p, anyOrder, note{N: n})
		}
		if _, err := p.frame.Shoot(geom.Vec3{X: 1}); err != nil {
			l.Fatal(err)
		}
		began := time.Now()
		p.Close()
		equal(l, "Close was quick", time.Since(began) < quitWait/4, true)
		l.play(time.Second)
		l.wantEach(count, l.inbox(inOrder), l.inbox(anyOrder))
		equal(l, "shot records", l.logged("shot", ""), 1)
		equal(l, "left records", l.logged("left", "quit"), 1)
	})
}

func TestMessagesThatArrivedBeforeTheEndComeNoLaterThanTheError(t *testing.T) {
	inLab(t, func(l *lab) {
		const count = queuedMessages/2 + 10 // more than the queue holds, so some wait in their readers
		l.command = sendNotes(count)
		l.start(ServerConfig{})
		p := l.join(ClientConfig{})
		l.send(p, inOrder, note{Text: "send"})
		p.paused = true
		l.play(time.Second)
		l.stop()
		l.play(time.Second)
		p.paused = false
		l.await("the end", time.Second, func() bool { return p.err != nil })
		l.wantEnd(p.err, Shutdown, "stopping")
		l.wantEach(count, p.received[inOrder], p.received[anyOrder])
	})
}

func TestAShotThatArrivedBeforeAnAbruptEndIsLogged(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{Match: netcode.ServerConfig{TickRate: 10}})
		p := l.join(ClientConfig{})
		l.play(time.Second)
		if _, err := p.frame.Shoot(geom.Vec3{X: 1}); err != nil {
			l.Fatal(err)
		}
		time.Sleep(time.Millisecond)
		p.link.close(Crashed, "\x1b[2J")
		l.play(time.Second)
		equal(l, "shot records", l.logged("shot", ""), 1)
		equal(l, "a client cannot claim the server's causes", l.logged("left", "quit"), 1)
		equal(l, "detail", l.logs.FilterMessage("left").All()[0].ContextMap()["detail"].(string), "?[2J")
	})
}

func TestEveryClientGetsInOverTheAwfulLink(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{})
		const clients = 40
		failures := make(chan error)
		for range clients {
			config := ClientConfig{Server: serverAddr, Fingerprint: l.Fingerprint(), Conn: l.socketAt("10.0.0.2", profile(l, "awful"))}
			go func() {
				client, err := Dial(l.Context(), walkers(), config)
				if err == nil {
					client.Close()
				}
				failures <- err
			}()
		}
		for range clients {
			if err := <-failures; err != nil {
				l.Error(err)
			}
		}
	})
}

func FuzzGoodbye(f *testing.F) {
	f.Add(encodeGoodbye(Shutdown, stopping))
	f.Add(encodeGoodbye(Rejected, strings.Repeat("é\n", 200)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if why := decodeGoodbye(data); why != nil {
			equal(t, "printable", printable(why.Detail), why.Detail)
			equal(t, "cause", decodeGoodbye(encodeGoodbye(why.Cause, why.Detail)).Cause, why.Cause)
		}
	})
}

func TestInputsFlowWhileTheServersWindowIsFullOfMessages(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{Limits: Limits{ByteRate: 4 << 10}})
		p := l.join(ClientConfig{})
		l.play(2 * time.Second)
		for n := range 60 {
			l.send(p, both[n%2], note{n, strings.Repeat("x", 15_000)})
		}
		l.play(4 * time.Second)
		before := l.Stats().MissedInputs
		l.play(5 * time.Second)
		equal(l, "messages are held back", l.Stats().ThrottledPackets > 0 && len(l.inbox(anyOrder)) < 15, true)
		equal(l, "inputs missed", l.Stats().MissedInputs-before, 0)
	})
}
