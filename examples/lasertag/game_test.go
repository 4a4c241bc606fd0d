package main

import (
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
)

type (
	match  = netsim.Match[State, Input]
	player = netsim.Player[State, Input]
)

func start(t *testing.T, link string, count int) (*match, []*player) {
	profile, err := netsim.ProfileNamed(link)
	if err != nil {
		t.Fatal(err)
	}
	m, err := netsim.NewMatch(newGame(""), netcode.ServerConfig{}, 1)
	if err != nil {
		t.Fatal(err)
	}
	players := make([]*player, count)
	for i := range players {
		if players[i], err = m.Join(profile, netcode.ClientConfig{}); err != nil {
			t.Fatal(err)
		}
	}
	return m, players
}

func TestBotsHitWhatTheySeeOnALossyLink(t *testing.T) {
	m, players := start(t, "mobile", 4)
	for i, p := range players {
		bot := newTagger(uint64(i), p)
		p.OnFrame = func(f *frame) { p.Input = bot(f).Input }
	}
	var tags, withoutRewind int
	taggedAt := map[netcode.Player]time.Duration{}
	m.OnShot = func(shot *netcode.ShotRecord) {
		switch {
		case shot.Reason == lagcomp.Struck:
			tags, taggedAt[shot.TargetOwner] = tags+1, m.Now
			if shot.PresentOutcome == lagcomp.Hit {
				withoutRewind++
			}
		case shot.Outcome == lagcomp.Refused && m.Now-taggedAt[shot.Player] > time.Second:
			t.Errorf("at %v a shot was refused as %s, and its shooter had not just been tagged", m.Now, shot.Reason)
		}
	}
	m.Run(2 * time.Minute)

	stats, points := m.Server.Stats(), 0
	for e := range m.Server.World().All() {
		points += e.State.Score
	}
	t.Logf("%d hits, %d misses, %d refused; %d tags, of which %d needed no rewind",
		stats.Hits, stats.Misses, stats.Refusals, tags, withoutRewind)
	if stats.Misses > 0 || tags < 100 || withoutRewind > tags*3/4 || points != tags {
		t.Errorf("want no miss, and 100 tags or more, a quarter by the rewind, at a point each; the scores sum to %d", points)
	}
	if players[0].Stats().Loss == 0 {
		t.Error("the link lost nothing")
	}
}

func TestAPlayerMovesBeforeTheServerHearsAndIsNeverCorrected(t *testing.T) {
	m, players := start(t, "reference", 1)
	p := players[0]
	var drawn geom.Vec3
	p.OnFrame = func(f *frame) {
		if f.Self != nil {
			drawn = f.Self.Position
		}
	}
	m.Run(3 * time.Second)
	avatar := m.Server.World().Avatar(p.Welcome().Player)
	from := avatar.State.Pos

	p.Input.Move = east
	m.Run(75 * time.Millisecond)
	if drawn.X <= from.X || avatar.State.Pos != from {
		t.Errorf("from %v, the client has %v and the server %v; want only the client to have moved", from, drawn, avatar.State.Pos)
	}
	m.Run(5 * time.Second)
	if x := avatar.State.Pos.X; x < width-1 || x > width || drawn.Dist(avatar.State.Pos) > 1e-9 {
		t.Errorf("the client has %v and the server %v; want both at the east edge", drawn, avatar.State.Pos)
	}
	if n := p.Stats().Corrections; n != 0 {
		t.Errorf("%d corrections", n)
	}
}

func TestOthersMoveEvenlyBetweenSnapshots(t *testing.T) {
	m, players := start(t, "reference", 2)
	m.Run(3 * time.Second)
	players[0].Input.Move = west
	m.Run(500 * time.Millisecond)
	var xs []float64
	players[1].OnFrame = func(f *frame) { xs = append(xs, f.Entities[0].Position.X) }
	m.Run(500 * time.Millisecond)
	for i := range len(xs) - 1 {
		if share := (xs[i] - xs[i+1]) / (speed / 60.0); share < 0.9 || share > 1.1 {
			t.Fatalf("frame %d moved by %.2f of a frame's run", i, share)
		}
	}
}

func TestTheWallStopsRunnersAndShots(t *testing.T) {
	m, players := start(t, "lan", 2)
	m.Run(time.Second)
	runner, other := m.Server.World().Avatar(players[0].Welcome().Player), m.Server.World().Avatar(players[1].Welcome().Player)
	runner.State.Pos, other.State.Pos = geom.Vec3{X: 10, Y: 10}, geom.Vec3{X: 30, Y: 10}
	players[0].Input.Move = geom.Vec3{X: 1, Z: 1}
	m.Run(2 * time.Second)
	if p := runner.State.Pos; p.X < 15 || p.X > 16 || p.Z != 0 {
		t.Errorf("the runner is at %v; want it on the ground, at the wall", p)
	}
	reasons := map[lagcomp.Reason]int{}
	m.OnShot = func(shot *netcode.ShotRecord) { reasons[shot.Reason]++ }
	players[0].OnFrame = func(f *frame) { _, _ = f.Shoot(east) }
	m.Run(time.Second)
	if len(reasons) != 1 || reasons[lagcomp.Blocked] < 3 || reasons[lagcomp.Blocked] > 4 {
		t.Errorf("got %v; want 3 or 4 blocked shots in a second", reasons)
	}
}

func TestThePictureShowsTheFrameAndFitsAnOrdinaryTerminal(t *testing.T) {
	m, players := start(t, "lan", 2)
	m.Run(time.Second)
	for i, x := range []float64{10, 30} {
		m.Server.World().Avatar(players[i].Welcome().Player).State = State{Pos: geom.Vec3{X: x, Y: 10}, Score: 7 + i}
	}
	m.Run(2 * time.Second)
	var lines []string
	players[0].OnFrame = func(f *frame) {
		picture := drawField(players[0].Walls())
		picture.drawBeam(f, east)
		picture.drawEntities(f)
		lines = picture.lines()
	}
	m.Run(time.Second / 10)
	want := "##                  @7**********##############              x8              ##"
	if len(lines) > 24 || len(lines[11]) > 80 || lines[11] != want {
		t.Errorf("want a row like\n%s\nin\n%s", want, strings.Join(lines, "\n"))
	}
}
