//go:build !js

package transport

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
)

// hanging makes Step wait, for a player who walks east, until the test ends.
func hanging(l *lab) (release func()) {
	stuck, release := context.WithCancel(l.Context())
	l.alter = func(game *netcode.Game[walker, stride]) {
		game.Step = func(_ *netcode.World[walker], _ *netcode.Entity[walker], in stride) {
			if in.East {
				<-stuck.Done()
			}
		}
	}
	return release
}

func TestARoomThatHangsIsLoggedAndItsPlayersAreTold(t *testing.T) {
	inLab(t, func(l *lab) {
		release := hanging(l)
		l.start(ServerConfig{})
		culprit, bystander, elsewhere := l.join(ClientConfig{}), l.join(ClientConfig{}), l.join(inRoom("other"))
		culprit.input.East = true
		l.play(hangAfter)
		equal(l, "error so far", bystander.err, nil)
		l.play(2500 * ms)
		l.wantEnd(culprit.err, Crashed, "join again")
		l.wantEnd(bystander.err, Crashed, "join again")
		record := l.logs.FilterMessage("hung").All()[0].ContextMap()
		equal(l, "the room, and a stack that names the game", record["room"] == "main" && strings.Contains(fmt.Sprint(record["stack"]), "hanging"), true)
		newcomer := l.join(ClientConfig{})

		release()
		l.play(time.Second)
		stats := l.Stats()
		equal(l, "rooms, players, hangs and left records", [4]int{stats.Rooms, stats.Players, stats.Hangs, l.logged("left", "crashed")}, [4]int{2, 2, 1, 2})
		equal(l, "the others play on", newcomer.err == nil && elsewhere.err == nil, true)
	})
}

func TestAGameThatAlwaysHangsCannotPileUpGoroutines(t *testing.T) {
	inLab(t, func(l *lab) {
		release := hanging(l)
		l.start(ServerConfig{})
		for range 3 {
			l.join(ClientConfig{}).input.East = true
			l.play(hangAfter + 2500*ms)
		}
		l.wantRefused(ClientConfig{}, RoomFailed, "has failed")
		release()
		l.play(2 * time.Second)
		l.join(ClientConfig{})
	})
}

func TestShutdownIsBoundedWhateverHangs(t *testing.T) {
	inLab(t, func(l *lab) {
		hanging(l)
		l.start(ServerConfig{
			Admit: func(_ context.Context, r *Request) error {
				if r.Room == "admit" {
					<-l.Context().Done()
				}
				return nil
			},
			Configure: func(room string, _ *netcode.ServerConfig) {
				if room == "opening" {
					<-l.Context().Done()
				}
			},
		})
		p := l.join(ClientConfig{})
		p.input.East = true
		for _, room := range []string{"admit", "opening"} {
			config := ClientConfig{Server: serverAddr, Insecure: true, Conn: l.socketAt("10.0.0.3", near), Play: netcode.ClientConfig{Room: room}}
			go func() { _, _ = Dial(l.Context(), walkers(), config) }()
		}
		l.play(time.Second)
		began := time.Now()
		l.stop()
		l.Log("stopping took", time.Since(began))
		equal(l, "stopped in time", time.Since(began) <= hangAfter+2*time.Second, true)
		equal(l, "hung records", l.logged("hung", ""), 2)
		l.play(frameTime)
		l.wantEnd(p.err, Crashed, "join again")
	})
}

func TestARoomMayTakeItsTimeToOpen(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{Configure: func(room string, _ *netcode.ServerConfig) {
			if room == "vast" {
				time.Sleep(hangAfter + 3*time.Second)
			}
		}})
		l.join(inRoom("vast"))
		equal(l, "hangs", l.Stats().Hangs, 0)
	})
}
