package arena

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/level"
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
	match, err := netsim.NewMatch(options.Game(), options.Configure(netcode.ServerConfig{}), 1)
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

func built(t *testing.T, m *mason) *Level {
	t.Helper()
	mesh, err := level.New(m.triangles, m.markers)
	if err != nil {
		t.Fatal(err)
	}
	l, err := NewLevel("test", mesh)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// firingRange is a flat floor. Across x=5 stand thin wood at y=10, thick wood at y=20 and thin brick at y=30.
func firingRange(t *testing.T) *Level {
	t.Helper()
	var m mason
	m.block(paving, rectangle(0, -40, 40, 40), -1, 0)
	m.block("Wood.001", rectangle(5, 9, 5.1, 11), 0, 3)
	m.block(Wood, rectangle(5, 19, 5.4, 21), 0, 3)
	m.block(brick, rectangle(5, 29, 5.1, 31), 0, 3)
	m.mark("spawn", 10, -20, 0)
	m.mark("spawn", 20, -20, 0)
	return built(t, &m)
}

func onRange(t *testing.T, link string, players int) *simulated {
	t.Helper()
	return start(t, Options{Level: firingRange(t)}, link, players)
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
