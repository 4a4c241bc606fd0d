package netcode_test

import (
	"math"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

// The game of protocol 2's tests uses every declaration that it adds.

type thingKind uint8

const (
	soldier thingKind = iota
	board
	console
	arrow
	plank
)

type item struct {
	Rounds int
	Wear   float64
	Label  string
}

type thing struct {
	Kind     thingKind
	Pos, Vel vec

	Team, Score, Health, Reload int
	Name, Plan                  string
	Bag                         []item
	Phase, Kick                 float64
	Account                     uint64
	Debt                        int64
	Holds                       wire.ID

	Notice string
	Image  []byte
	Rows   []item
	Dials  [256]int
}

func (it *item) fields(f *wire.Fields) {
	f.Int("rounds", &it.Rounds, 0, 1000)
	f.Float("wear", &it.Wear, 0, 1, 0.125)
	f.Text("label", &it.Label, 10)
}

func (s *thing) fields(f *wire.Fields) {
	f.Position("pos", &s.Pos, 1000, 0.001)
	of := wire.Kinds(f, "kind", &s.Kind, plank)
	of(soldier, arrow).Vec3("vel", &s.Vel, 100, 0.001).For(wire.Predictors)

	known, own := of(soldier).For(wire.Always), of(soldier).For(wire.Owner)
	known.Text("name", &s.Name, 32)
	known.Int("team", &s.Team, 0, 2)
	known.Int("score", &s.Score, 0, 1000)
	of(soldier).For(wire.Team).Text("plan", &s.Plan, 32)
	of(soldier).Int("health", &s.Health, 0, 1<<20).For(wire.Team)
	of(soldier).Loop("phase", &s.Phase, 2, 256)
	of(soldier).Ref("holds", &s.Holds)
	wire.List(own, "bag", &s.Bag, 8, (*item).fields)
	own.Int("reload", &s.Reload, 0, 100)
	own.Float("kick", &s.Kick, 0, 100, 0.01)
	wire.Integer(own, "account", &s.Account, 0, math.MaxUint64)
	wire.Integer(own, "debt", &s.Debt, math.MinInt64, 1<<40)

	of(board).Text("notice", &s.Notice, 4000)
	of(board).Bytes("image", &s.Image, wire.MaxMessage)
	wire.List(of(board), "rows", &s.Rows, 500, (*item).fields)
	for i := range s.Dials {
		of(console).Int("dial"+string(rune('a'+i)), &s.Dials[i], -1<<28, 1<<28)
	}
}

type parcel struct {
	About wire.ID
	Items []item
	Data  []byte
	Words string
}

var parcels = netcode.NewMessage("parcel", netcode.InTime, func(m *parcel, f *wire.Fields) {
	f.Ref("about", &m.About)
	wire.List(f, "items", &m.Items, 4, (*item).fields)
	f.Bytes("data", &m.Data, 8)
	f.Text("words", &m.Words, 8)
})

const (
	carbine = iota
	shotgun
	blade
	railgun
	bow

	magazine = 10
)

type (
	outpostWorld  = netcode.World[thing]
	outpostEntity = netcode.Entity[thing]
	outpostFrame  = netcode.Frame[thing]
	outpostPlayer = netsim.Player[thing, keys]
)

func outpostGame() netcode.Game[thing, keys] {
	return netcode.Game[thing, keys]{
		State: (*thing).fields, Input: ballGame().Input, Messages: []netcode.MessageKind{parcels},
		Team: func(s *thing) int { return s.Team }, Reach: 1,
		Join: func(_ *outpostWorld, p netcode.Player) thing {
			return thing{Pos: vec{X: 3 * float64(p.ID-1), Y: -10}, Name: p.Tag, Team: 1 + int(p.ID)%2, Bag: []item{{Rounds: magazine}}}
		},
		Step: func(w *outpostWorld, e *outpostEntity, in keys) {
			s := &e.State
			s.Pos = s.Pos.Add(s.Vel.Add(vec{X: in.X, Y: in.Y}.Scale(topSpeed)).Scale(w.Dt()))
			if s.Kind != soldier {
				return
			}
			s.Phase, s.Kick = s.Phase+0.25, max(s.Kick-0.5, 0)
			if s.Reload == 1 && len(s.Bag) > 0 {
				s.Bag[0].Rounds = magazine
			}
			if s.Reload = max(s.Reload-1, 0); in.Press {
				s.Reload = 20
			}
		},
		Hitboxes: func(s *thing, shapes []lagcomp.Shape) []lagcomp.Shape {
			switch s.Kind {
			case soldier:
				head := lagcomp.Sphere("head", s.Pos.Add(vec{Z: 0.6, X: 0.1 * s.Phase}), 0.15)
				return append(shapes, head, lagcomp.Box("chest", s.Pos.Sub(vec{X: 0.3, Y: 0.2, Z: 0.4}), s.Pos.Add(vec{X: 0.3, Y: 0.2, Z: 0.4})))
			case plank:
				wood := lagcomp.Box("wood", s.Pos.Sub(vec{X: 2, Y: 0.05, Z: 2}), s.Pos.Add(vec{X: 2, Y: 0.05, Z: 2}))
				wood.Cover = true
				return append(shapes, wood)
			}
			return shapes
		},
		Weapons: []netcode.Weapon[thing]{
			carbine: {
				Name: "carbine", Cooldown: 30 * ms,
				Ready: func(s *thing) bool { return s.Reload == 0 && len(s.Bag) > 0 && s.Bag[0].Rounds > 0 },
				Fire: func(s *thing) {
					if s.Kick++; len(s.Bag) > 0 {
						s.Bag[0].Rounds--
					}
				},
			},
			shotgun: {Name: "shotgun", Cooldown: 100 * ms, Pellets: 12, Spread: 0.06},
			blade:   {Name: "blade", Range: 12, Radius: 0.5},
			railgun: {Name: "railgun", Penetration: 1},
			bow: {
				Name: "bow", Radius: 0.05, Rewind: 500 * ms,
				Launch: func(_ *thing, origin, dir vec) thing { return thing{Kind: arrow, Pos: origin, Vel: dir.Scale(40)} },
				Strike: func(w *outpostWorld, projectile, _ *outpostEntity, hit *netcode.Hit) {
					hit.Damage = 30
					w.Remove(projectile)
				},
			},
		},
		Shot: func(_ *outpostWorld, shot *netcode.Shot[thing]) {
			for _, hit := range shot.Hits() {
				hit.Damage = int(math.Ceil(10 * hit.Power))
			}
		},
	}
}

type outpost struct {
	*netsim.Match[thing, keys]
	t       *testing.T
	world   *outpostWorld
	records []netcode.ShotRecord
}

func newOutpost(t *testing.T, g netcode.Game[thing, keys]) *outpost {
	t.Helper()
	match, err := netsim.NewMatch(g, netcode.ServerConfig{}, 1)
	if err != nil {
		t.Fatal(err)
	}
	o := &outpost{Match: match, t: t, world: match.Server.World()}
	match.OnShot = func(record *netcode.ShotRecord) {
		kept := *record
		kept.Hits = nil
		for _, hit := range record.Hits {
			hit.Passed = append([]netcode.Passage(nil), hit.Passed...)
			kept.Hits = append(kept.Hits, hit)
		}
		o.records = append(o.records, kept)
	}
	return o
}

func (o *outpost) join(profile netsim.Profile) (*outpostPlayer, *thing) {
	p, err := o.Join(profile, netcode.ClientConfig{})
	if err != nil {
		o.t.Fatal(err)
	}
	o.Run(4 * time.Second)
	return p, &o.world.Avatar(p.Welcome().Player).State
}

// once runs time until the player's next frame, and calls do with it.
func (o *outpost) once(p *outpostPlayer, do func(*outpostFrame)) {
	before, done := p.OnFrame, false
	p.OnFrame = func(f *outpostFrame) {
		if p.OnFrame, done = before, true; before != nil {
			before(f)
		}
		do(f)
	}
	for !done {
		o.Run(ms)
	}
}

// bytesDuring returns the snapshot bytes that a player gets in two seconds, from a change on.
func (o *outpost) bytesDuring(p *outpostPlayer, change func()) int {
	before := p.Stats().BytesIn
	change()
	o.Run(2 * time.Second)
	return p.Stats().BytesIn - before
}
