//go:build !js

package transport

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
)

func TestMatchesAreJoinedByNameAndCloseWhenEmpty(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{})
		for n := range 24 {
			l.join(inRoom(fmt.Sprint("room ", n%12)))
		}
		l.play(time.Second)
		equal(l, "rooms", l.Stats().Rooms, 13)
		for _, p := range l.players {
			equal(l, "avatars in view", len(p.frame.Entities), 2)
		}
		ticks := l.Stats().Ticks
		for _, p := range l.players {
			p.Close()
		}
		l.play(time.Second)
		stats := l.Stats()
		equal(l, "rooms, players and connections", [3]int{stats.Rooms, stats.Players, stats.Connections}, [3]int{1, 0, 0})
		equal(l, "the closed rooms' ticks are kept", stats.Ticks > ticks, true)
		equal(l, "quits", l.logged("left", "quit"), 24)
		equal(l, "a reopened room's first player", l.join(inRoom("room 0")).Welcome().Player, 1)
	})
}

func TestAMatchBeginsWhenEnoughPlayersAreAllReady(t *testing.T) {
	inLab(t, func(l *lab) {
		var begun atomic.Int32
		l.alter = func(game *netcode.Game[walker, stride]) {
			game.Lobby = netcode.Lobby[walker]{MinPlayers: 2, Closed: true, Begin: func(*netcode.World[walker]) { begun.Add(1) }}
		}
		l.command = func(w *netcode.World[walker], from netcode.Player, text string) { w.SetReady(from.ID, text == "ready") }
		l.start(ServerConfig{})
		say := func(p *player, text string, want int32) {
			l.Helper()
			l.send(p, inOrder, note{Text: text})
			l.play(time.Second)
			equal(l, "matches begun", begun.Load(), want)
		}
		first := l.join(ClientConfig{})
		say(first, "ready", 0)
		second := l.join(ClientConfig{})
		say(first, "wait", 0)
		say(second, "ready", 0)
		say(first, "ready", 1)
		l.wantRefused(ClientConfig{}, MatchBegun, "has begun")
		back := l.join(ClientConfig{Play: netcode.ClientConfig{Resume: first.Welcome().Resume}})
		back.Close()
		second.Close()
		l.play(time.Second)
		say(l.join(ClientConfig{}), "ready", 1)
		say(l.join(ClientConfig{}), "ready", 2)
	})
}

func TestAPanicEndsOnlyItsRoomAndTheDefaultRoomComesBack(t *testing.T) {
	inLab(t, func(l *lab) {
		l.command = func(*netcode.World[walker], netcode.Player, string) { panic("a bug in the rules") }
		l.start(ServerConfig{})
		culprit, bystander, elsewhere := l.join(ClientConfig{Reconnect: true}), l.join(ClientConfig{}), l.join(inRoom("other"))
		l.send(culprit, inOrder, note{})
		l.play(2 * time.Second)
		l.wantEnd(culprit.err, Crashed, "join again")
		l.wantEnd(bystander.err, Crashed, "join again")
		equal(l, "the other room's error", elsewhere.err, nil)
		stats := l.Stats()
		equal(l, "rooms, players and panics", [3]int{stats.Rooms, stats.Players, stats.Panics}, [3]int{2, 1, 1})
		record := l.logs.FilterMessage("panic").All()[0].ContextMap()
		equal(l, "the panic's room and text", fmt.Sprint(record["room"], ": ", record["detail"]), "main: a bug in the rules")
		equal(l, "the stack names the game", strings.Contains(fmt.Sprint(record["stack"]), "room_test.go"), true)
		l.join(ClientConfig{})
	})
}

func TestAPanicWhileStartingOrJoiningRefusesTheNewcomer(t *testing.T) {
	inLab(t, func(l *lab) {
		var hook atomic.Value
		hook.Store("")
		fail := func(name string) {
			if hook.Load() == name {
				panic(name)
			}
		}
		l.alter = func(game *netcode.Game[walker, stride]) {
			fail("new")
			game.Start = func(*netcode.World[walker]) { fail("start") }
			game.Join = func(*netcode.World[walker], netcode.Player) walker { fail("join"); return walker{} }
		}
		l.start(ServerConfig{Limits: Limits{Players: 1}})
		for _, name := range []string{"new", "start", "join"} {
			hook.Store(name)
			l.wantRefused(inRoom("doomed"), RoomFailed, "has failed")
		}
		hook.Store("")
		l.join(inRoom("doomed"))
	})
}

func TestAdmitRewritesOrRefusesAndNoSecretIsLogged(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{Admit: func(_ context.Context, r *Request) error {
			switch r.Token {
			case "good-secret":
				r.Name, r.Room = "ada", "from "+origin(r.Addr).Addr().String()
			case "odd-secret":
				r.Name = strings.Repeat("a", 33)
			case "fatal-secret":
				panic("cannot read " + r.Token)
			default:
				return errors.New("the token " + r.Token + " has expired")
			}
			return nil
		}})
		with := func(token string) ClientConfig {
			return ClientConfig{Play: netcode.ClientConfig{Name: "eve", Token: token}}
		}
		p := l.join(with("good-secret"))
		equal(l, "name", p.Welcome().Tag, "ada-1")
		equal(l, "room", fmt.Sprint(l.logs.FilterMessage("joined").All()[0].ContextMap()["room"]), "from 10.0.0.2")
		l.wantRefused(with("stale-secret"), NotAdmitted, "has expired")
		l.wantRefused(with("fatal-secret"), NotAdmitted, "the server failed")
		l.wantRefused(with("odd-secret"), BadHello, "at most 32 bytes")
		l.wantRefused(ClientConfig{Play: netcode.ClientConfig{Resume: []byte("a guess")}}, NotAdmitted, "has expired")
		for _, record := range l.logs.All() {
			if text := fmt.Sprint(record.ContextMap()); strings.Contains(text, "-secret") || strings.Contains(text, string(p.Welcome().Resume)) {
				l.Errorf("a secret is in %s", text)
			}
		}
	})
}

func TestDrainingRefusesNewcomersAndThenTellsPlayersWhy(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{Drain: 5 * time.Second})
		p := l.join(ClientConfig{Reconnect: true})
		l.cancel()
		l.play(4 * time.Second)
		l.wantRefused(ClientConfig{}, Draining, "stopping")
		equal(l, "error while draining", p.err, nil)
		l.play(2 * time.Second)
		l.wantEnd(p.err, Shutdown, "the server is stopping")
		l.stop()
		equal(l, "left records", l.logged("left", "shutdown"), 1)
	})
}

func TestDrainingEndsWhenTheLastPlayerLeaves(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{Drain: time.Hour})
		p, began := l.join(ClientConfig{}), time.Now()
		l.cancel()
		l.play(time.Second)
		p.Close()
		l.stop()
		equal(l, "stopped early", time.Since(began) < 2*time.Second, true)
	})
}

func TestTheObserverAndStatsFollowPlay(t *testing.T) {
	inLab(t, func(l *lab) {
		var ticks, shots, links int
		var totals []int
		var rtt time.Duration
		var loss float64
		l.start(ServerConfig{Observer: Observer{
			Tick:    func(TickSample) { ticks++ },
			Shot:    func(string, *netcode.ShotRecord) { shots++ },
			Link:    func(s LinkSample) { links, rtt, loss = links+1, s.RTT, loss+s.Loss },
			Players: func(total int) { totals = append(totals, total) },
		}})
		lossy := netsim.Profile{Delay: 50 * time.Millisecond, Loss: 0.1}
		p := l.join(ClientConfig{})
		p.socket.SetProfile(lossy)
		l.play(20 * time.Second)
		if _, err := p.frame.Shoot(geom.Vec3{X: 1}); err != nil {
			l.Fatal(err)
		}
		l.play(time.Second)
		p.Close()
		l.stop()
		stats := l.Stats()
		equal(l, "ticks", ticks-stats.Ticks >= 0 && ticks-stats.Ticks <= 1, true)
		equal(l, "shots", shots, 1)
		equal(l, "totals", slices.Equal(totals, []int{1, 0}), true)
		if loss /= float64(links); links < 20 || links > 24 || rtt < 90*time.Millisecond || rtt > 130*time.Millisecond || loss < 0.04 || loss > 0.2 {
			l.Errorf("%d reports of the link, with a round trip of %v and loss of %.2f", links, rtt, loss)
		}
		if stats.BytesOut < stats.SnapshotBytes || stats.BytesIn < p.Stats().BytesOut/2 || stats.ThrottledPackets > 0 {
			l.Errorf("traffic: %+v", stats)
		}
	})
}

func TestEveryCountOfAMatchIsAddedToTheTotals(t *testing.T) {
	var one, total netcode.ServerStats
	for _, field := range reflect.ValueOf(&one).Elem().Fields() {
		if field.CanInt() {
			field.SetInt(1)
		}
	}
	addStats(&total, one)
	equal(t, "totals", total, one)
}

func TestRoomsCanDifferAndPlayersKeepWhatAdmittedThem(t *testing.T) {
	inLab(t, func(l *lab) {
		heard := make(chan netcode.Player, 1)
		l.command = func(_ *netcode.World[walker], from netcode.Player, _ string) { heard <- from }
		l.start(ServerConfig{
			Configure: func(room string, match *netcode.ServerConfig) { match.Level = "map of " + room },
			Admit: func(ctx context.Context, r *Request) error {
				if r.Data = "team red"; r.Name == "slow" {
					<-ctx.Done()
				}
				return ctx.Err()
			},
		})
		p := l.join(ClientConfig{Play: netcode.ClientConfig{Name: "ada", Room: "snow"}})
		equal(l, "levels", p.Welcome().Level+", "+l.join(ClientConfig{}).Welcome().Level, "map of snow, map of main")
		l.send(p, inOrder, note{})
		l.play(time.Second)
		equal(l, "the player", <-heard, netcode.Player{ID: 1, Name: "ada", Tag: "ada-1", Data: "team red"})
		_, err := l.dial(ClientConfig{Play: netcode.ClientConfig{Name: "slow"}})
		l.wantEnd(err, Rejected, "deadline")
	})
}

func TestAKickedPlayerIsToldWhyAndDoesNotComeBack(t *testing.T) {
	inLab(t, func(l *lab) {
		l.command = func(w *netcode.World[walker], from netcode.Player, _ string) {
			_ = inOrder.Send(w.To(from.ID), note{N: 7})
			w.Kick(from.ID, "no swearing")
		}
		l.start(ServerConfig{})
		p := l.join(ClientConfig{Reconnect: true})
		l.send(p, inOrder, note{})
		l.await("the end", 2*time.Second, func() bool { return p.err != nil })
		l.wantEnd(p.err, Kicked, "no swearing")
		l.play(time.Second)
		equal(l, "messages, records and players", [3]int{len(p.received[inOrder]), l.logged("left", "kicked"), l.Stats().Players}, [3]int{1, 1, 0})
		equal(l, "sending afterwards", errors.Is(inOrder.Send(p.Client, note{}), netcode.ErrClosed), true)
	})
}

func TestAQuitJustBeforeTheServerStopsIsAQuit(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{Match: netcode.ServerConfig{TickRate: 10}})
		l.join(ClientConfig{Conn: l.socketAt("10.0.0.2", netsim.Profile{Delay: time.Millisecond})}).Close()
		l.stop()
		equal(l, "quits", l.logged("left", "quit"), 1)
	})
}

func TestJoiningDuringTheGoodbyesIsRefusedAtOnce(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{})
		l.join(ClientConfig{}).cutOff()
		l.cancel()
		time.Sleep(100 * time.Millisecond)
		l.wantRefused(ClientConfig{}, Draining, "stopping")
	})
}

func TestAChangeOfLevelIsLoggedOnce(t *testing.T) {
	inLab(t, func(l *lab) {
		l.alter = func(game *netcode.Game[walker, stride]) {
			game.Rules = func(w *netcode.World[walker]) {
				if w.Tick() == 5 {
					equal(l, "the change's error", w.ChangeLevel("yard", nil), nil)
				}
			}
		}
		l.start(ServerConfig{})
		l.join(ClientConfig{})
		l.play(time.Second)
		equal(l, "level_changed records", l.logged("level_changed", ""), 1)
	})
}
