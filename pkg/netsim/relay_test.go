package netsim

import (
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
)

// relayPatience is only ever used up by a failing test.
const relayPatience = 5 * time.Second

type udpPeer struct {
	*net.UDPConn
	t *testing.T
}

func newUDPPeer(t *testing.T, port int) udpPeer {
	t.Helper()
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return udpPeer{conn, t}
}

func (p udpPeer) say(text string, to net.Addr) {
	p.t.Helper()
	if _, err := p.WriteTo([]byte(text), to); err != nil {
		p.t.Fatal(err)
	}
}

// expect reads the next packet and returns its sender.
func (p udpPeer) expect(text string) net.Addr {
	p.t.Helper()
	buffer := make([]byte, 4096)
	_ = p.SetReadDeadline(time.Now().Add(relayPatience))
	n, from, err := p.ReadFrom(buffer)
	if err != nil || string(buffer[:n]) != text {
		p.t.Fatalf("got %.20q (%v), want %.20q", buffer[:n], err, text)
	}
	return from
}

func startTestRelay(t *testing.T, p Profile, sessions int, idle time.Duration) (relay *Relay, client, server udpPeer) {
	t.Helper()
	others := goleak.IgnoreCurrent()
	client, server = newUDPPeer(t, 0), newUDPPeer(t, 0)
	relay, err := listenRelay("127.0.0.1:0", server.LocalAddr().String(), p, 1, sessions, idle)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := relay.Close(); err != nil {
			t.Error(err)
		}
		goleak.VerifyNone(t, others)
	})
	return relay, client, server
}

func awaitRelay(t *testing.T, relay *Relay, done func(up, down LinkStats) bool) {
	t.Helper()
	for start := time.Now(); !done(relay.Stats()); time.Sleep(time.Millisecond) {
		if time.Since(start) > relayPatience {
			up, down := relay.Stats()
			t.Fatalf("stuck at up %+v, down %+v", up, down)
		}
	}
}

func TestRelayKeepsClientsApart(t *testing.T) {
	relay, ann, server := startTestRelay(t, Profile{}, 2, time.Hour)
	bob := newUDPPeer(t, 0)
	ann.say("ann", relay.Addr())
	toAnn := server.expect("ann")
	bob.say("bob", relay.Addr())
	toBob := server.expect("bob")
	server.say("for bob", toBob)
	server.say("for ann", toAnn)
	ann.expect("for ann")
	bob.expect("for bob")

	ann.say("again", relay.Addr())
	if from := server.expect("again"); from.String() != toAnn.String() {
		t.Fatalf("a client moved from %v to %v", toAnn, from)
	}
}

func TestRelayDelaysBothWaysInOrder(t *testing.T) {
	const shortest = 10 * time.Millisecond
	relay, client, server := startTestRelay(t, Profile{Delay: 2 * shortest, Jitter: shortest}, 1, time.Hour)
	cross := func(from, to udpPeer, via net.Addr) (sender net.Addr) {
		start := time.Now()
		for i := range 50 {
			from.say(strconv.Itoa(i), via)
		}
		for i := range 50 {
			sender = to.expect(strconv.Itoa(i))
			if took := time.Since(start); took < shortest {
				t.Fatalf("a packet took only %v", took)
			}
		}
		return sender
	}
	cross(server, client, cross(client, server, relay.Addr()))
}

func TestRelayProfileChangesForOldAndNewClients(t *testing.T) {
	relay, client, server := startTestRelay(t, Profile{}, 2, time.Hour)
	client.say("hello", relay.Addr())
	back := server.expect("hello")

	relay.SetProfile(Profile{Loss: 1})
	client.say("lost", relay.Addr())
	server.say("lost", back)
	newUDPPeer(t, 0).say("lost", relay.Addr())
	awaitRelay(t, relay, func(up, down LinkStats) bool { return up.Lost == 2 && down.Lost == 1 })

	relay.SetProfile(Profile{Duplicate: 1})
	server.say("twice", back)
	client.expect("twice")
	client.expect("twice")
}

func TestRelayOutlivesAServerRestart(t *testing.T) {
	relay, client, server := startTestRelay(t, Profile{}, 1, time.Hour)
	port := server.LocalAddr().(*net.UDPAddr).Port
	server.Close()
	for range 3 {
		client.say("anyone?", relay.Addr())
	}
	awaitRelay(t, relay, func(up, _ LinkStats) bool { return up.Delivered == 3 })

	server = newUDPPeer(t, port)
	client.say("hello", relay.Addr())
	server.say("welcome", server.expect("hello"))
	client.expect("welcome")
}

func TestRelayCountsWhatItHasNoRoomFor(t *testing.T) {
	relay, client, server := startTestRelay(t, Profile{}, 1, time.Hour)
	largest := strings.Repeat("x", relayDatagram)
	client.say(largest+"x", relay.Addr())
	newUDPPeer(t, 0).say("one client too many", relay.Addr())
	client.say(largest, relay.Addr())
	server.expect(largest)
	awaitRelay(t, relay, func(up, _ LinkStats) bool { return up == LinkStats{Sent: 3, Delivered: 1, Overflowed: 2} })
}

func TestIdleClientMakesRoomOnceItsPacketsHaveArrived(t *testing.T) {
	relay, client, server := startTestRelay(t, Profile{Delay: 30 * time.Millisecond}, 1, 5*time.Millisecond)
	client.say("first", relay.Addr())
	server.expect("first")
	awaitRelay(t, relay, func(_, _ LinkStats) bool {
		relay.mu.Lock()
		defer relay.mu.Unlock()
		return len(relay.sessions) == 0
	})
	newUDPPeer(t, 0).say("second", relay.Addr())
	server.expect("second")
	awaitRelay(t, relay, func(up, _ LinkStats) bool { return up.Delivered == 2 })
}

func TestClosingARelayDoesNotWaitForPacketsInFlight(t *testing.T) {
	relay, client, _ := startTestRelay(t, Profile{Delay: time.Minute}, 1, time.Hour)
	client.say("slow", relay.Addr())
	awaitRelay(t, relay, func(up, _ LinkStats) bool { return up.Sent == 1 })
	if err := relay.Close(); err != nil {
		t.Fatal(err)
	}
	if up, _ := relay.Stats(); up != (LinkStats{Sent: 1}) {
		t.Fatalf("got %+v", up)
	}
}

func TestRelayNamesWhatIsWrongWithItsSettings(t *testing.T) {
	taken := newUDPPeer(t, 0).LocalAddr().String()
	_, port, _ := net.SplitHostPort(taken)
	for _, c := range []struct {
		listen, to, cause string
		loss              float64
	}{
		{"127.0.0.1", taken, "to listen on", 0},
		{"127.0.0.1:0", "127.0.0.1", "to relay to", 0},
		{"127.0.0.1:0", "127.0.0.1:0", "needs a port", 0},
		{taken, taken, "the relay itself", 0},
		{":" + port, taken, "the relay itself", 0},
		{"127.0.0.1:0", taken, "link loss", 2},
	} {
		relay, err := ListenRelay(c.listen, c.to, Profile{Loss: c.loss}, 1)
		if err == nil {
			relay.Close()
		}
		if err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s to %s: got %v, want %q", c.listen, c.to, err, c.cause)
		}
	}
}
