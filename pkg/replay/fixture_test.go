package replay_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/replay"
	"github.com/hindsight/hindsight/pkg/wire"
)

// The game of these tests: skaters with names and teams, some of them on a raft. The sample in testdata is of
// it, so its declarations must not change.

type vec = geom.Vec3

type skater struct {
	Raft     bool
	Pos, Vel vec
	Yaw      float64
	Low      bool
	On       wire.ID
	Team     int
	Plan     int
	Ammo     int
	Name     string
	Debt     int64
}

type keys struct{ Turn float64 }

type (
	world = netcode.World[skater]
	frame = netcode.Frame[skater]
)

var news = netcode.NewMessage("news", netcode.Ordered, func(n *int, f *wire.Fields) { f.Int("tick", n, 0, 1<<24) })

func rink(seed uint64, skaters int) netcode.Game[skater, keys] {
	r := rand.New(rand.NewPCG(seed, 1))
	anywhere := func() vec { return vec{X: 60*r.Float64() - 30, Y: 60*r.Float64() - 30} }
	return netcode.Game[skater, keys]{
		State: func(s *skater, f *wire.Fields) {
			f.Bool("raft", &s.Raft)
			f.Position("pos", &s.Pos, 10_000, 0.01)
			f.Vec3("vel", &s.Vel, 50, 0.01).For(wire.Predictors)
			f.Angle("yaw", &s.Yaw, 4096)
			f.Bool("low", &s.Low)
			f.Carrier("on", &s.On)
			f.Int("team", &s.Team, 0, 2)
			f.Int("plan", &s.Plan, 0, 9).For(wire.Team)
			f.Int("ammo", &s.Ammo, 0, 99).For(wire.Owner)
			f.For(wire.Always).Text("name", &s.Name, 16)
			wire.Integer(f, "debt", &s.Debt, math.MinInt64, math.MaxInt64)
		},
		Input:    func(in *keys, f *wire.Fields) { f.Float("turn", &in.Turn, -4, 4, 0.1) },
		Messages: []netcode.MessageKind{news},
		Step: func(w *world, e *netcode.Entity[skater], in keys) {
			s := &e.State
			s.Yaw += (in.Turn + 0.7) * w.Dt()
			s.Vel = s.Vel.Lerp(geom.Direction(s.Yaw, 0).Scale(6), 0.2)
			s.Pos = s.Pos.Add(s.Vel.Scale(w.Dt()))
		},
		Hitboxes: hitboxes,
		Muzzle:   func(s *skater) vec { return s.Pos.Add(vec{Z: 1.5}) },
		Team:     func(s *skater) int { return s.Team },
		Start: func(w *world) {
			raft := w.Spawn(skater{Raft: true})
			raft.Predicted = true
			for n := range skaters {
				e := w.Spawn(skater{Pos: anywhere(), Yaw: 6 * r.Float64(), Team: n % 3, Plan: 7, Ammo: 9, Name: "bystander"})
				if e.Curved = n%4 == 1; n%5 == 2 {
					e.State.On = raft.ID()
				}
			}
		},
		Join: func(_ *world, p netcode.Player) skater {
			return skater{Pos: anywhere(), Team: 1 + int(p.ID%2), Plan: 3, Ammo: 30, Name: p.Tag, Debt: -5_000_000_000}
		},
		Rules: func(w *world) {
			if w.Tick()%20 == 0 {
				_ = news.Send(w.ToAll(), int(w.Tick()))
				w.Effect(skater{Debt: int64(w.Tick())})
			}
			for e := range w.All() {
				switch n := r.IntN(600); {
				case e.State.Raft:
				case n < 10:
					e.State.Low = !e.State.Low
				case n == 10:
					e.State.Pos = anywhere()
					w.Teleport(e)
				case n == 11 && e.Owner() == 0:
					w.Remove(e)
					w.Spawn(skater{Pos: anywhere(), Name: "newcomer"})
				}
			}
		},
		Shot: func(_ *world, shot *netcode.Shot[skater]) {
			if shot.Target != nil {
				shot.Damage = 10
			}
		},
	}
}

func head(s *skater) vec {
	if s.Low {
		return s.Pos.Add(geom.Direction(s.Yaw, 0).Scale(0.4)).Add(vec{Z: 0.9})
	}
	return s.Pos.Add(vec{Z: 1.7})
}

func hitboxes(s *skater, shapes []lagcomp.Shape) []lagcomp.Shape {
	if s.Raft {
		return shapes
	}
	pack := lagcomp.TurnedBox("pack", s.Pos.Add(geom.Direction(s.Yaw, 0).Scale(-0.3)).Add(vec{Z: 0.5}), vec{X: 0.2, Y: 0.4, Z: 0.4}, geom.Turn(vec{Z: 1}, s.Yaw))
	return append(shapes, lagcomp.Sphere("head", head(s), 0.1), pack)
}

func slab(material string) *level.Mesh {
	return assettest.Must(level.New(assettest.Block(material, vec{X: -99, Y: -99, Z: -2}, vec{X: 99, Y: 99, Z: -1}), nil))
}

// session is a match that is being recorded to memory.
type session struct {
	*netsim.Match[skater, keys]
	t      testing.TB
	game   netcode.Game[skater, keys]
	file   bytes.Buffer
	failed func() error
}

func record(t testing.TB, game netcode.Game[skater, keys], config netcode.ServerConfig, seed uint64) *session {
	s := &session{t: t, game: game, failed: func() error { return nil }}
	if config.Recorder == nil {
		config.Recorder, s.failed = replay.NewWriter(&s.file, "main")
	}
	s.Match = assettest.Must(netsim.NewMatch(game, config, seed))
	return s
}

// join adds a player who weaves about, and fires at a drawn head in one frame of so many.
func (s *session) join(link string, fireEvery int, each func(f *frame, shot uint32)) *netsim.Player[skater, keys] {
	p := assettest.Must(s.Join(assettest.Must(netsim.ProfileNamed(link)), netcode.ClientConfig{Token: "a-secret-token"}))
	r := rand.New(rand.NewPCG(uint64(fireEvery), 2))
	p.OnFrame = func(f *frame) {
		var shot uint32
		if r.IntN(30) == 0 {
			p.Input.Turn = 8*r.Float64() - 4
		}
		if len(f.Entities) > 0 && r.IntN(fireEvery) == 0 {
			if target := &f.Entities[r.IntN(len(f.Entities))]; !target.Predicted {
				shot, _ = f.Shoot(head(&target.State).Sub(f.Muzzle))
			}
		}
		if each != nil {
			each(f, shot)
		}
	}
	return p
}

func (s *session) finish() *replay.Recording {
	if s.Server.Close(); s.failed() != nil {
		s.t.Fatal(s.failed())
	}
	return open(s.t, s.file.Bytes())
}

func open(t testing.TB, data []byte) *replay.Recording {
	t.Helper()
	r, err := replay.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// brief returns the file of a short match.
func brief(t testing.TB, length time.Duration) []byte {
	s := record(t, rink(1, 3), netcode.ServerConfig{Level: "first", Mesh: slab("ice")}, 1)
	s.join("reference", 15, nil)
	s.join("awful", 16, nil)
	s.Run(length / 2)
	_ = s.Server.World().ChangeLevel("second", slab("snow"))
	s.Run(length / 2)
	s.finish()
	return s.file.Bytes()
}
