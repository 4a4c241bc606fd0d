package game

import (
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
)

// startMatch runs the real server and clients in virtual time, each over a link of its own.
func startMatch(t *testing.T, link string, players int) (*netsim.Match[State, Input], []*netsim.Player[State, Input]) {
	t.Helper()
	profile, err := netsim.ProfileNamed(link)
	if err != nil {
		t.Fatal(err)
	}
	m, err := netsim.NewMatch(New(Settings{Drones: 6}), netcode.ServerConfig{}, 1)
	if err != nil {
		t.Fatal(err)
	}
	joined := make([]*netsim.Player[State, Input], players)
	for i := range joined {
		if joined[i], err = m.Join(profile, netcode.ClientConfig{}); err != nil {
			t.Fatal(err)
		}
	}
	return m, joined
}

func TestBotsHitWhatTheySeeOnALossyLink(t *testing.T) {
	m, players := startMatch(t, "mobile", 4)
	for i, p := range players {
		bot := NewHunter(uint64(i), p)
		p.OnFrame = func(f *frame) { p.Input = bot(f).Input }
	}
	downed := 0
	m.OnShot = func(shot *netcode.ShotRecord) {
		if shot.Reason == lagcomp.Struck {
			downed++
		}
	}
	m.Run(time.Minute)

	stats := m.Server.Stats()
	t.Logf("%d hits, %d misses, %d refused", stats.Hits, stats.Misses, stats.Refusals)
	if stats.Hits < 100 || stats.Misses > 0 || stats.Refusals > stats.Hits/20 {
		t.Error("want 100 hits or more, no miss, and few refusals")
	}
	points := 0
	for e := range m.Server.World().All() {
		points += e.State.Score
	}
	if points != downed {
		t.Errorf("%d drones were downed, for %d points", downed, points)
	}
	if stats.ClampedField != "" {
		t.Errorf("%s left its declared range", stats.ClampedField)
	}
	if stats.RoundedField != "" {
		t.Errorf("rounding %s changes its speed by %+.0f%%; declare a finer step", stats.RoundedField, 100*stats.RoundedBy)
	}
}

// A correction on a link that loses nothing means that step uses something that the client does not have.
func TestAPlayerIsPredictedWithoutCorrections(t *testing.T) {
	m, players := startMatch(t, "reference", 1)
	p := players[0]
	m.Run(3 * time.Second)
	avatar := m.Server.World().Avatar(p.Welcome().Player)
	from := avatar.State.Pos

	p.Input.Move = pillar.A.Sub(from).Unit()
	m.Run(10 * time.Second)
	if to := avatar.State.Pos; to == from || pillar.Distance(to) < radius/2 {
		t.Errorf("the player ran from %v to %v; want a stop before the pillar", from, to)
	}
	if n := p.Stats().Corrections; n != 0 {
		t.Errorf("%d corrections", n)
	}
}
