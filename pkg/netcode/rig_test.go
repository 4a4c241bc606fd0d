package netcode_test

import (
	"math"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

// The game of these tests: balls that glide, and players who walk and shoot them.

const (
	ms        = time.Millisecond
	tick      = 50 * ms
	topSpeed  = 8.0
	radius    = 0.1
	fullLife  = 100
	gun       = 0
	launcher  = 1
	slowGun   = 2
	boltSpeed = 20.0
)

type vec = geom.Vec3

type ball struct {
	Pos, Vel vec
	Yaw      float64
	Life     int
	Ammo     int
	Presses  int
	Fuel     int // ticks until it removes itself
	Solid    bool
}

type keys struct {
	X, Y  float64
	Press bool
}

type (
	world  = netcode.World[ball]
	entity = netcode.Entity[ball]
	frame  = netcode.Frame[ball]
	game   = netcode.Game[ball, keys]
	player = netsim.Player[ball, keys]
)

func ballGame() game {
	return game{
		State: func(s *ball, f *wire.Fields) {
			f.Position("pos", &s.Pos, 100_000, 0.001)
			f.Vec3("vel", &s.Vel, 1000, 0.001).For(wire.Predictors)
			f.Angle("yaw", &s.Yaw, 4096)
			f.Int("life", &s.Life, -1000, 1000)
			f.Int("ammo", &s.Ammo, 0, 100).For(wire.Owner)
			f.Int("presses", &s.Presses, 0, 1<<20)
			f.Int("fuel", &s.Fuel, 0, 1000)
			f.Bool("solid", &s.Solid)
		},
		Input: func(in *keys, f *wire.Fields) {
			f.Float("x", &in.X, -1, 1, 1.0/64)
			f.Float("y", &in.Y, -1, 1, 1.0/64)
			f.Press("press", &in.Press)
		},
		Step: func(w *world, e *entity, in keys) {
			s := &e.State
			s.Pos = s.Pos.Add(s.Vel.Add(vec{X: in.X, Y: in.Y}.Scale(topSpeed)).Scale(w.Dt()))
			if in.Press {
				s.Presses++
				w.Effect(ball{Pos: s.Pos, Presses: int(w.Tick())})
			}
			if s.Fuel > 0 {
				if s.Fuel--; s.Fuel == 0 {
					w.Remove(e)
				}
			}
		},
		Hitboxes: func(s *ball, shapes []lagcomp.Shape) []lagcomp.Shape {
			if s.Solid {
				door := lagcomp.Box("door", s.Pos.Sub(vec{X: 0.3, Y: 0.05, Z: 1}), s.Pos.Add(vec{X: 0.3, Y: 0.05, Z: 1}))
				door.Cover = true
				return append(shapes, door)
			}
			if s.Life <= 0 {
				return shapes
			}
			return append(shapes, lagcomp.Sphere("ball", s.Pos, radius))
		},
		Alive: func(s *ball) bool { return s.Life > 0 },
		Weapons: []netcode.Weapon[ball]{
			gun: {},
			launcher: {
				Ready:  func(s *ball) bool { return s.Ammo > 0 },
				Launch: func(_ *ball, origin, dir vec) ball { return ball{Pos: origin, Vel: dir.Scale(boltSpeed), Fuel: 20} },
			},
			slowGun: {Cooldown: time.Second},
		},
		Join: func(_ *world, p netcode.Player) ball {
			return ball{Pos: vec{X: 3 * float64(p.ID-1), Y: -10}, Life: fullLife, Ammo: 5}
		},
	}
}

// rig is a match and what it has recorded.
type rig struct {
	*netsim.Match[ball, keys]
	t       *testing.T
	records []netcode.ShotRecord
}

func newRig(t *testing.T, g game, config netcode.ServerConfig) *rig {
	t.Helper()
	match, err := netsim.NewMatch(g, config, 1)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{Match: match, t: t}
	match.OnShot = func(record *netcode.ShotRecord) { r.records = append(r.records, *record) }
	return r
}

func defaultRig(t *testing.T) *rig { return newRig(t, ballGame(), netcode.ServerConfig{}) }

func roundTrip(d time.Duration) netsim.Profile { return netsim.Profile{Name: "steady", Delay: d / 2} }

func named(t *testing.T, name string) netsim.Profile {
	t.Helper()
	profile, err := netsim.ProfileNamed(name)
	if err != nil {
		t.Fatal(err)
	}
	return profile
}

func (r *rig) joinWith(profile netsim.Profile, config netcode.ClientConfig) *player {
	r.t.Helper()
	p, err := r.Join(profile, config)
	if err != nil {
		r.t.Fatal(err)
	}
	return p
}

// join adds a player, and lets their clocks settle.
func (r *rig) join(profile netsim.Profile) *player {
	p := r.joinWith(profile, netcode.ClientConfig{})
	r.Run(6 * time.Second)
	return p
}

func (r *rig) spawn(state ball) *entity { return r.Server.World().Spawn(state) }

func (r *rig) avatar(p *player) *entity { return r.Server.World().Avatar(p.Welcome().Player) }

func (r *rig) tick() wire.Tick { return r.Server.World().Tick() }

// once runs time until the player's next frame, and calls do with it.
func (r *rig) once(p *player, do func(*frame)) {
	before, done := p.OnFrame, false
	p.OnFrame = func(f *frame) {
		if p.OnFrame, done = before, true; before != nil {
			before(f)
		}
		do(f)
	}
	for !done {
		r.Run(ms)
	}
}

// shootAt fires at where the next frame draws an entity.
func (r *rig) shootAt(p *player, id wire.ID) {
	r.t.Helper()
	r.once(p, func(f *frame) {
		target := find(f, id)
		if target == nil {
			r.t.Fatalf("entity %d is not drawn", id)
		}
		r.shoot(f, target.Position)
	})
}

func (r *rig) shoot(f *frame, at vec) {
	r.t.Helper()
	if _, err := f.Shoot(at.Sub(f.Muzzle)); err != nil {
		r.t.Fatal(err)
	}
}

// expect waits for the open shots, and checks the reasons of those since the last call.
func (r *rig) expect(reasons ...lagcomp.Reason) []netcode.ShotRecord {
	r.t.Helper()
	r.Run(2 * time.Second)
	records := r.records
	r.records = nil
	if len(records) != len(reasons) {
		r.t.Fatalf("%d shots were judged, want %d: %+v", len(records), len(reasons), records)
	}
	for i, record := range records {
		if record.Reason != reasons[i] {
			r.t.Fatalf("shot %d is %s, %s; want %s: %+v", i, record.Outcome, record.Reason, reasons[i], record)
		}
	}
	return records
}

// loseSnapshots drops the snapshots that lose picks, and fails the test if there were none.
func (r *rig) loseSnapshots(p *player, lose func(wire.Tick) bool) {
	lost := 0
	p.Down.Tamper = func(_ time.Duration, packet []byte) []byte {
		var s wire.Snapshot
		if wire.KindOf(packet) == wire.KindSnapshot && new(wire.Decoder).Snapshot(packet, &s) == nil && lose(s.Tick) {
			lost++
			return nil
		}
		return packet
	}
	r.t.Cleanup(func() {
		if lost == 0 {
			r.t.Error("no snapshot was lost")
		}
	})
}

// loseNext drops count snapshots, starting skip ticks after the next.
func (r *rig) loseNext(p *player, skip, count wire.Tick) {
	first := r.tick() + 1 + skip
	r.loseSnapshots(p, func(t wire.Tick) bool { return t >= first && t < first+count })
}

// rewriteInputs lets a test play a dishonest client, by editing what an honest one sends.
func (r *rig) rewriteInputs(p *player, edit func(*wire.Input)) {
	p.Up.Tamper = func(_ time.Duration, packet []byte) []byte {
		var in wire.Input
		if wire.KindOf(packet) != wire.KindInput || new(wire.Decoder).Input(packet, &in) != nil {
			return packet
		}
		edit(&in)
		return new(wire.Encoder).Input(&in)
	}
}

func ballLayout(t *testing.T) *delta.Layout {
	state, _ := schema.New(ballGame().State)
	input, _ := schema.New(ballGame().Input)
	layout, err := delta.NewLayout(state, input)
	if err != nil {
		t.Fatal(err)
	}
	return layout
}

func find(f *frame, id wire.ID) *netcode.Drawn[ball] {
	for i := range f.Entities {
		if f.Entities[i].ID == id {
			return &f.Entities[i]
		}
	}
	return nil
}

// converged fails unless the player draws exactly the server's world, which must be at rest.
func (r *rig) converged(p *player) {
	r.t.Helper()
	r.once(p, func(f *frame) {
		count := 0
		for e := range r.Server.World().All() {
			count++
			if drawn := find(f, e.ID()); drawn == nil || drawn.Position.Dist(e.State.Pos) > 1e-6 || drawn.State.Life != e.State.Life {
				r.t.Fatalf("entity %d is %+v on the server and drawn as %+v", e.ID(), e.State, drawn)
			}
		}
		if len(f.Entities) != count {
			r.t.Fatalf("%d entities are drawn, and the server has %d", len(f.Entities), count)
		}
	})
}

// circling makes the entities that are not avatars go round at the given speed.
func circling(g game, speed float64) game {
	g.Rules = func(w *world) {
		for e := range w.All() {
			if e.Owner() == 0 && e.State.Life > 0 {
				e.State.Yaw += 3 * w.Dt()
				e.State.Vel = geom.Direction(e.State.Yaw, 0).Scale(speed)
			}
		}
	}
	return g
}

func near(a, b, within float64) bool { return math.Abs(a-b) <= within }
