//go:build !js

package transport

import (
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
)

func TestOneOfEightCutOffDoesNotDisturbTheRest(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{})
		for range 8 {
			l.join(ClientConfig{Reconnect: true})
		}
		l.play(time.Second)
		var before []netcode.ClientStats
		for _, p := range l.players {
			before = append(before, p.Stats())
		}
		l.players[0].cutOff()
		l.play(10 * time.Second)
		equal(l, "the cut took effect", l.players[0].Stats().Snapshots-before[0].Snapshots < 2, true)
		for n, p := range l.players[1:] {
			equal(l, "snapshots", p.Stats().Snapshots-before[n+1].Snapshots, 200)
			equal(l, "coasted frames", p.Stats().CoastedFrames, before[n+1].CoastedFrames)
		}
		l.players[0].socket.SetFilter(nil)
		l.play(3 * time.Second)
		stats := l.Stats()
		equal(l, "players, late and skipped ticks", [3]int{stats.Players, stats.LateTicks, stats.SkippedTicks}, [3]int{8, 0, 0})
		equal(l, "the cut client plays again", l.players[0].err == nil && !l.players[0].Reconnecting(), true)
	})
}

func TestAPlayerIsTakenBackBeforeAndAfterTheOldConnectionTimesOut(t *testing.T) {
	for name, away := range map[string]time.Duration{"before": time.Second, "after": 15 * time.Second} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				l.start(ServerConfig{Limits: Limits{Players: 1}})
				old := l.join(ClientConfig{})
				old.input.East = true
				l.play(59 * time.Second)
				old.input.East = false
				_, _ = old.frame.Shoot(geom.Vec3{X: 1})
				l.play(time.Second)
				avatar, stood := old.frame.Self.ID, old.east()
				old.cutOff()
				l.play(away)
				equal(l, "timed out", l.logged("lost", "") == 1, name == "after")
				l.wantRefused(ClientConfig{Play: netcode.ClientConfig{Resume: make([]byte, len(old.Welcome().Resume))}}, ServerFull, "full")

				p := l.join(ClientConfig{Play: netcode.ClientConfig{Resume: old.Welcome().Resume}})
				// East is held for the first frame only, so any movement comes from the first input.
				p.input.East = true
				l.play(frameTime)
				p.input.East = false
				l.play(time.Second)
				equal(l, "the first input counts", p.east(), stood+1)
				equal(l, "avatars", len(p.frame.Entities), 1)
				equal(l, "avatar", p.frame.Self.ID, avatar)
				equal(l, "name", p.Welcome().Tag, old.Welcome().Tag)
				number, _ := p.frame.Shoot(geom.Vec3{X: 1})
				equal(l, "the next shot's number", number, 2)
				l.play(20 * time.Second)
				stats := l.Stats()
				equal(l, "players, connections, reconnects and misses", [4]int{stats.Players, stats.Connections, stats.Reconnects, stats.Misses}, [4]int{1, 1, 1, 2})
				equal(l, "left records", l.logged("left", ""), 0)
			})
		})
	}
}

func TestAReplacedConnectionIsToldAndDoesNotFightBack(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{})
		old := l.join(ClientConfig{Reconnect: true})
		p := l.join(ClientConfig{Play: netcode.ClientConfig{Resume: old.Welcome().Resume}})
		l.play(3 * time.Second)
		l.wantEnd(old.err, Replaced, "elsewhere")
		equal(l, "the new connection's error", p.err, nil)
	})
}

func TestReconnectRedialsWithoutAnError(t *testing.T) {
	for want, outage := range map[netcode.Notice]time.Duration{Reconnected: 15 * time.Second, JoinedAfresh: 40 * time.Second} {
		t.Run(string(want), func(t *testing.T) {
			inLab(t, func(l *lab) {
				l.start(ServerConfig{})
				p := l.join(ClientConfig{Reconnect: true})
				l.play(time.Second)
				name, frames := p.Welcome().Tag, p.Stats().Frames
				p.cutOff()
				for end := time.Now().Add(outage); time.Now().Before(end); {
					l.play(frameTime)
					equal(l, "error while redialling", p.err, nil)
				}
				equal(l, "redialling", p.Reconnecting() && p.saw(Reconnecting), true)
				p.socket.SetFilter(nil)
				l.await("the notice", 4*time.Second, func() bool { return p.saw(want) })
				equal(l, "the same player", p.Welcome().Tag == name, want == Reconnected)
				equal(l, "a place given up", l.logged("left", "timeout") == 1, want == JoinedAfresh)
				equal(l, "counts carry on", p.Stats().Frames > frames, true)
				l.play(time.Second)
				equal(l, "avatars", len(p.frame.Entities), 1)
			})
		})
	}
}

func TestRediallingBacksOffAndGivesUpWithTheReason(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{Limits: Limits{Grace: -1}})
		p, impatient := l.join(ClientConfig{Reconnect: true, ReconnectFor: 20 * time.Second}), l.join(ClientConfig{Reconnect: true})
		l.play(time.Second)
		l.socket.SetProfile(netsim.Profile{Loss: 1})
		l.await("redialling", 13*time.Second, func() bool { return p.Reconnecting() && impatient.Reconnecting() })
		before, _, _ := p.socket.Links()
		began := time.Now()
		impatient.Close()
		equal(l, "Close while redialling takes", time.Since(began), 0)
		l.play(21 * time.Second)
		l.wantEnd(p.err, Timeout, "reconnecting failed: connecting to 10.0.0.1:4433: no answer")
		if after, _, _ := p.socket.Links(); after.Sent-before.Sent > 150 {
			l.Errorf("%d packets were sent while redialling", after.Sent-before.Sent)
		}
		equal(l, "players who left with no grace", l.logged("left", "timeout")-l.logged("lost", ""), 2)
	})
}

func TestARestartedServerIsNoticedInUnderASecond(t *testing.T) {
	inLab(t, func(l *lab) {
		config := ServerConfig{StateDir: l.TempDir()}
		l.start(config)
		plain, persistent := l.join(ClientConfig{Conn: l.socketAt("10.0.0.2", profile(l, "reference"))}), l.join(ClientConfig{Reconnect: true})
		l.play(2 * time.Second)
		// The server is killed: nobody hears its goodbyes.
		l.socket.SetFilter(func([]byte, bool) bool { return false })
		l.cancel()
		l.play(2 * time.Second)
		l.stop()
		equal(l, "error before the restart", plain.err, nil)
		l.start(config)
		l.await("the reset", time.Second, func() bool { return plain.err != nil && persistent.saw(JoinedAfresh) })
		l.wantEnd(plain.err, Reset, "restarted")
	})
}

func TestAClientThatStoppedUpdatingResumesOnceFromAFreshBaseline(t *testing.T) {
	inLab(t, func(l *lab) {
		l.start(ServerConfig{})
		p, mover := l.join(ClientConfig{}), l.join(ClientConfig{})
		mover.input.East = true
		l.play(2 * time.Second)
		before, server := p.Stats(), l.Stats()
		p.paused = true
		l.play(30 * time.Second)
		equal(l, "the server stopped streaming", l.Stats().WithheldSnapshots-server.WithheldSnapshots > 500, true)
		p.paused = false
		l.play(frameTime)
		equal(l, "snapshots read from the backlog", p.Stats().Snapshots, before.Snapshots)
		equal(l, "the backlog was there", p.Stats().StalePackets-before.StalePackets > 30, true)
		l.play(2 * time.Second)
		equal(l, "resumed", p.err == nil && p.saw(netcode.Unpaused), true)
		equal(l, "restarts", p.Stats().Restarts, before.Restarts+1)
		equal(l, "a full snapshot", l.Stats().FullSnapshots > server.FullSnapshots, true)
		equal(l, "avatars", len(p.frame.Entities), 2)
		if behind := mover.east() - p.frame.Entities[0].Position.X; behind < 0 || behind > 4 {
			l.Errorf("the mover is drawn %.1f ticks behind", behind)
		}
	})
}
