package netcode_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

// The game of the property tests has all that makes a prediction wrong: players who block each other,
// pushes and stuns, portals, a sliding door, a car to get into, and rockets that throw their owner.

const (
	fighter = iota
	drone
	gate
	rocket
	thud // an effect of Step
	bang // an effect of a rocket's end

	yardEdge = 12.0
)

type bruiser struct {
	Pos, Vel          vec
	Kind, Stun, Fuel  int
	Hops, Waves, Mark int
}

type pad struct {
	Run       vec
	Hop, Wave bool
}

type (
	meleeWorld  = netcode.World[bruiser]
	meleeEntity = netcode.Entity[bruiser]
	meleeFrame  = netcode.Frame[bruiser]
)

func meleeGame(cooldown time.Duration) netcode.Game[bruiser, pad] {
	return netcode.Game[bruiser, pad]{
		State: func(s *bruiser, f *wire.Fields) {
			f.Position("pos", &s.Pos, 1000, 0.001)
			f.Vec3("vel", &s.Vel, 100, 0.001).For(wire.Predictors)
			f.Int("kind", &s.Kind, 0, bang)
			f.Int("stun", &s.Stun, 0, 1000).For(wire.Owner)
			f.Int("fuel", &s.Fuel, 0, 1000).For(wire.Predictors)
			f.Int("hops", &s.Hops, 0, 1<<20).For(wire.Owner)
			f.Int("waves", &s.Waves, 0, 1<<20).For(wire.Owner)
			f.Int("mark", &s.Mark, 0, 1<<20)
		},
		Input: func(in *pad, f *wire.Fields) {
			f.Vec3("run", &in.Run, 1, 1.0/8)
			f.Press("hop", &in.Hop)
			f.Press("wave", &in.Wave)
		},
		Step: meleeStep, Reach: 0.6,
		Hitboxes: func(s *bruiser, shapes []lagcomp.Shape) []lagcomp.Shape {
			switch s.Kind {
			case fighter, drone:
				return append(shapes, lagcomp.Sphere("bruiser", s.Pos, 0.3))
			case gate:
				panel := lagcomp.Box("gate", s.Pos.Sub(vec{X: 4, Y: 0.1, Z: 9}), s.Pos.Add(vec{X: 4, Y: 0.1, Z: 9}))
				panel.Cover = true
				return append(shapes, panel)
			}
			return shapes
		},
		Weapons: []netcode.Weapon[bruiser]{gun: {Cooldown: cooldown}, launcher: {
			Cooldown: 700 * ms,
			Launch: func(_ *bruiser, origin, dir vec) bruiser {
				return bruiser{Kind: rocket, Pos: origin, Vel: dir.Scale(6), Fuel: 200}
			},
		}},
		Start: func(w *meleeWorld) {
			w.Spawn(bruiser{Kind: gate})
			for n := range 3 {
				w.Spawn(bruiser{Kind: drone, Mark: n})
			}
		},
		Join: func(_ *meleeWorld, p netcode.Player) bruiser { return bruiser{Pos: vec{X: 2 * float64(p.ID)}} },
		Rules: func(w *meleeWorld) {
			for e := range w.All() {
				switch s, t := &e.State, w.Time().Seconds(); s.Kind {
				case gate:
					s.Pos = vec{X: 5 * math.Sin(t/2), Y: yardEdge + 4}
				case drone:
					s.Pos = geom.Direction(t/8+2*float64(s.Mark), 0).Scale(yardEdge + 12).Add(vec{Z: 3})
				}
			}
		},
	}
}

func meleeStep(w *meleeWorld, e *meleeEntity, in pad) {
	s, elapsed := &e.State, int(w.Dt()*1000)
	switch s.Kind {
	case rocket:
		s.Pos = s.Pos.Add(s.Vel.Scale(w.Dt()))
		if s.Fuel = max(s.Fuel-elapsed, 0); s.Fuel == 0 {
			w.Remove(e)
			w.Effect(bruiser{Kind: bang, Pos: s.Pos})
			if owner := w.Avatar(e.Owner()); owner != nil {
				owner.State.Vel = vec{X: -s.Vel.X, Y: -s.Vel.Y}.Scale(2)
			}
		}
	case fighter:
		if in.Hop {
			s.Hops++
			w.Effect(bruiser{Kind: thud, Pos: s.Pos, Mark: int(e.Owner())})
		}
		if in.Wave {
			s.Waves++
		}
		if s.Stun = max(s.Stun-elapsed, 0); s.Stun > 0 {
			in.Run = vec{}
		}
		to := s.Pos.Add(s.Vel.Add(in.Run.Scale(topSpeed)).Scale(w.Dt()))
		to.Y, s.Vel = min(max(to.Y, -yardEdge), yardEdge), s.Vel.Scale(1-3*w.Dt())
		for other := range w.All() {
			if apart := other.State.Pos.Dist(to); other != e && other.State.Kind == fighter && apart < 1 && apart < other.State.Pos.Dist(s.Pos) {
				return
			}
		}
		if s.Pos = to; math.Abs(to.X) > yardEdge {
			s.Pos.X = -math.Copysign(yardEdge-2, to.X)
			w.Teleport(e)
		}
	}
}

// brawler runs, presses and fires at random, and keeps what it did and saw.
type brawler struct {
	*netsim.Player[bruiser, pad]
	id      wire.PlayerID
	resting bool
	actAt   time.Duration

	traced         map[uint32]lagcomp.Outcome
	firedAt        map[uint32]time.Duration
	hops, waves    int
	thuds, bangs   int
	noSelf, frames int
}

// melee is a match of brawlers, in which the server's rules meddle.
type melee struct {
	*netsim.Match[bruiser, pad]
	t        *testing.T
	random   *rand.Rand
	brawlers []*brawler
	reasons  map[lagcomp.Reason]int
	onShot   func(*brawler, *netcode.ShotRecord)
}

func upTo(r *rand.Rand, most time.Duration) time.Duration {
	return time.Duration(r.Int64N(int64(most) + 1))
}

func newMelee(t *testing.T, seed int) *melee {
	r := rand.New(rand.NewPCG(uint64(seed), 12))
	config := netcode.ServerConfig{TickRate: []int{10, 20, 20, 30, 60, 128}[r.IntN(6)], SnapshotEvery: 1}
	// These pushes are so hard that one lost snapshot would have a target drawn past the usual limit.
	config.DriftLimit = 1000
	if config.TickRate >= 60 {
		config.SnapshotEvery += r.IntN(3)
	}
	match, err := netsim.NewMatch(meleeGame(20*ms+upTo(r, 100*ms)), config, r.Uint64())
	if err != nil {
		t.Fatal(err)
	}
	m := &melee{Match: match, t: t, random: r, reasons: map[lagcomp.Reason]int{}}
	m.OnShot = func(record *netcode.ShotRecord) {
		m.reasons[record.Reason]++
		for _, b := range m.brawlers {
			if b.id == record.Player.ID {
				m.onShot(b, record)
			}
		}
	}
	return m
}

func (m *melee) join(profile netsim.Profile, config netcode.ClientConfig) *brawler {
	p, err := m.Join(profile, config)
	if err != nil {
		m.t.Fatal(err)
	}
	b := &brawler{Player: p, traced: map[uint32]lagcomp.Outcome{}, firedAt: map[uint32]time.Duration{}}
	b.FrameTime = time.Second / time.Duration(30+m.random.IntN(115))
	b.OnFrame = func(f *meleeFrame) {
		f.Present()
		b.watch(f)
		if b.Input.Hop, b.Input.Wave = false, false; f.Self != nil && !b.resting {
			b.act(m.Now, m.random, f)
		}
	}
	m.brawlers = append(m.brawlers, b)
	return b
}

func (b *brawler) watch(f *meleeFrame) {
	b.id = b.Welcome().Player
	if f.Self != nil {
		b.frames++
	} else if b.frames > 0 {
		b.noSelf++
	}
	for _, effect := range f.Effects {
		if effect.Kind == thud {
			b.thuds++
		} else {
			b.bangs++
		}
	}
}

func (b *brawler) act(now time.Duration, r *rand.Rand, f *meleeFrame) {
	target := f.Entities[r.IntN(len(f.Entities))]
	if now >= b.actAt {
		b.actAt = now + 220*ms + upTo(r, 500*ms)
		// Half the time it runs at something, so that players meet.
		b.Input.Run = geom.Direction(7*r.Float64(), 0)
		if to := target.Position.Sub(f.Self.Position); r.IntN(2) == 0 && to.Len() > 0 {
			b.Input.Run = vec{X: to.X, Y: to.Y}.Unit()
		}
		if b.Input.Hop = r.IntN(2) == 0; b.Input.Hop {
			b.hops++
		} else {
			b.Input.Wave, b.waves = true, b.waves+1
		}
	}
	weapon, aim := gun, target.Position.Sub(f.Muzzle).Add(vec{Z: 0.6 * r.Float64()})
	outcome := f.Trace(aim).Outcome
	if r.IntN(60) == 0 {
		weapon, outcome = launcher, lagcomp.Launched
	}
	if shot, err := f.ShootWith(weapon, aim); err == nil {
		b.traced[shot], b.firedAt[shot] = outcome, now
	}
}

// meddle does something to a player that their client cannot know of.
func (m *melee) meddle() {
	r, w := m.random, m.Server.World()
	b := m.brawlers[r.IntN(len(m.brawlers))]
	e := w.Avatar(b.id)
	if e == nil {
		return
	}
	switch r.IntN(6) {
	case 0, 1:
		e.State.Vel = geom.Direction(7*r.Float64(), 0).Scale(25 * r.Float64())
	case 2:
		e.State.Stun = r.IntN(800)
	case 3:
		e.State.Pos.Y = yardEdge * (2*r.Float64() - 1)
	case 4:
		e.State.Pos.X = (yardEdge - 1) * (2*r.Float64() - 1)
		w.Teleport(e)
	case 5:
		// Another bruiser takes over, with the counts, and the old one is left standing for a while.
		car := w.Spawn(bruiser{Pos: vec{X: r.Float64() * 8, Y: r.Float64() * 8}})
		m.Run(upTo(r, 300*ms))
		car.State.Hops, car.State.Waves = e.State.Hops, e.State.Waves
		w.Control(b.id, car)
		e.State.Kind, e.State.Mark = drone, r.IntN(100)
		w.Teleport(e)
	}
}

// settle lets everything arrive over a good link.
func (m *melee) settle() {
	for _, b := range m.brawlers {
		b.resting, b.Input.Run = true, vec{}
	}
	m.Run(2 * time.Second)
	for _, b := range m.brawlers {
		b.SetProfile(roundTrip(20 * ms))
	}
	m.Run(4 * time.Second)
}
