package arena

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
)

type frame = netcode.Frame[State]

// simulated is a match in virtual time. Its players' teams alternate, from Red.
type simulated struct {
	*netsim.Match[State, Input]
	t       *testing.T
	players []*netsim.Player[State, Input]
	records []netcode.ShotRecord
}

func start(t *testing.T, options Options, link string, players int) *simulated {
	t.Helper()
	game := options.Game()
	config := options.Configure(netcode.ServerConfig{})
	if options.Seed == 99 {
		config.Level = "range"
		game.Walls = func(string) []lagcomp.Shape {
			return []lagcomp.Shape{
				lagcomp.Box("floor", geom.Vec3{X: -40, Y: -40, Z: -1}, geom.Vec3{X: 40, Y: 40}),
				box("Wood.001", 5, 9, 5.1, 11, 3), box(Wood, 5, 19, 5.4, 21, 3), box("brick", 5, 29, 5.1, 31, 3),
			}
		}
	}
	match, err := netsim.NewMatch(game, config, 1)
	if err != nil {
		t.Fatal(err)
	}
	m := &simulated{Match: match, t: t}
	match.OnShot = func(record *netcode.ShotRecord) {
		m.records = append(m.records, *record)
		m.records[len(m.records)-1].Hits = slices.Clone(record.Hits)
	}
	for range players {
		m.join(link)
	}
	m.Run(2 * time.Second)
	return m
}

// onRange plays on a flat floor. Across x=5 stand thin wood at y=10, thick wood at y=20 and thin brick at y=30.
func onRange(t *testing.T, link string, players int) *simulated {
	t.Helper()
	return start(t, Options{Seed: 99}, link, players)
}

func (m *simulated) join(link string) *netsim.Player[State, Input] {
	m.t.Helper()
	profile, _ := netsim.ProfileNamed(link)
	p, err := m.Join(profile, netcode.ClientConfig{Name: "p"})
	if err != nil {
		m.t.Fatal(err)
	}
	m.players = append(m.players, p)
	m.Run(time.Second)
	return p
}

func (m *simulated) avatar(player int) *entity {
	return m.Server.World().Avatar(m.players[player].Welcome().Player)
}

func (m *simulated) place(player int, at geom.Vec3) *State {
	e := m.avatar(player)
	e.State.State = body.State{Pos: at}
	m.Server.World().Teleport(e)
	m.Run(time.Second)
	return &e.State
}

// once runs until the player's next frame, and calls do with it.
func (m *simulated) once(player int, do func(*frame)) {
	p, done := m.players[player], false
	before := p.OnFrame
	p.OnFrame = func(f *frame) {
		if p.OnFrame, done = before, true; before != nil {
			before(f)
		}
		do(f)
	}
	for !done {
		m.Run(time.Millisecond)
	}
}

// fire has the first player take up a weapon and fire it once, and returns the last record of that.
func (m *simulated) fire(weapon Gear, dir geom.Vec3) netcode.ShotRecord {
	m.t.Helper()
	m.players[0].Input.Weapon = weapon
	m.Run(time.Second)
	m.once(0, func(f *frame) {
		if _, err := f.ShootWith(weapon, dir); err != nil {
			m.t.Fatal(err)
		}
	})
	m.Run(time.Second)
	return m.records[len(m.records)-1]
}

// jolts counts a frame's corrections, but for those that only bring news of damage or a medkit.
func jolts(f *frame) (count int) {
	for _, c := range f.Corrections {
		if c.Distance > 0 || c.Field != "health" && !strings.HasPrefix(c.Field, "inventory") {
			count++
		}
	}
	return count
}
