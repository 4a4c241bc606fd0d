//go:build !js

package transport

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
)

func TestForgedHandshakesCannotLockTheRealAddressOut(t *testing.T) {
	for name, limits := range map[string]Limits{"rate": {PerAddress: 2, HandshakeRate: 1}, "places": {Handshakes: 8}} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				l.start(ServerConfig{Limits: limits})
				// To the server, a host that hears nothing is the same as a forged address.
				for range 30 {
					deaf := l.socketAt("10.0.0.2", near)
					deaf.SetFilter(func(_ []byte, outgoing bool) bool { return outgoing })
					go func() { _, _ = l.bare(deaf) }()
				}
				l.play(100 * ms)
				equal(l, "forged handshakes under way", l.Stats().Connections, 4)
				for range 2 {
					l.join(l.from("10.0.0.2"))
					l.play(100 * ms)
				}
				equal(l, "refusals", l.Stats().Rejections[TooManyHandshakes], 0)
			})
		})
	}
}

func TestOrdinaryNamesWorkAndOddOnesDoNot(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{})
		for _, name := range []string{"山田\u3000太郎", "علی\u200cرضا", "👩\u200d💻", "❤\ufe0f", "Zoe\u0308 d'Arc", "Jean\u00a0Luc", "_"} {
			p := l.join(ClientConfig{Play: netcode.ClientConfig{Name: name, Room: name}})
			equal(l, "the name is kept", strings.HasPrefix(p.Welcome().Tag, name+"-"), true)
		}
		for _, name := range []string{" ", "\u3000", "\u200d", "\u3164", "\u2800", "\u0301", "a\nb", "a\x7f", "a\u0085", "a\u202eb", "a\u2066b", "a\u200fb", "a\u2028b", "a\u200bb"} {
			l.wantRefused(ClientConfig{Play: netcode.ClientConfig{Name: name}}, BadHello, "printable")
		}
		for _, name := range []string{"", "a\xff", strings.Repeat("a", 33)} {
			wantWords(l, CheckName(name), "1 to 32 bytes")
		}
	})
}

func withPass(l *lab, config ServerConfig) (client ClientConfig) {
	expires := time.Now().Add(time.Hour)
	config.Admit = func(_ context.Context, r *Request) error {
		r.Pass, r.PassExpires = r.Token, expires
		return nil
	}
	l.start(config)
	return ClientConfig{Reconnect: true, Play: netcode.ClientConfig{Token: "only one"}}
}

func TestAPassLetsInOnePlayerWhoCanStillComeBack(t *testing.T) {
	inLab(t, func(l *lab) {
		l.command = func(w *netcode.World[walker], from netcode.Player, _ string) { w.Kick(from.ID, "") }
		config := withPass(l, ServerConfig{})
		p := l.join(config)
		for _, trip := range []struct {
			outage time.Duration
			notice netcode.Notice
		}{{15 * time.Second, Reconnected}, {40 * time.Second, JoinedAfresh}} {
			p.cutOff()
			l.play(trip.outage)
			l.wantRefused(config, NotAdmitted, "has been used")
			p.socket.SetFilter(nil)
			l.await(string(trip.notice), 4*time.Second, func() bool { return p.saw(trip.notice) })
			l.wantRefused(config, NotAdmitted, "has been used")
		}
		l.send(p, inOrder, note{})
		l.play(2 * time.Second)
		config.Play.Resume = p.Welcome().Resume
		l.wantRefused(config, NotAdmitted, "has been used")
	})
}

func TestAPassIsNotSpentOnARefusalAndIsForgottenWhenItExpires(t *testing.T) {
	inLab(t, func(l *lab) {
		config := withPass(l, ServerConfig{Match: netcode.ServerConfig{MaxPlayers: 1}})
		other := l.join(ClientConfig{})
		l.wantRefused(config, RoomFull, "full")
		other.Close()
		l.play(time.Second)
		l.join(config)
	})
	used := passes{used: map[passID]passUse{idOfPass("old"): {expires: time.Now().Add(-time.Second)}}}
	_, refused := used.use(idOfPass("new"), passUse{"secret", time.Now().Add(time.Hour)}, nil, nil)
	equal(t, "only the new one is remembered", refused == nil && len(used.used) == 1, true)
}
