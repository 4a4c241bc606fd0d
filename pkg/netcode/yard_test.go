package netcode_test

import (
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

// The game of the tests of levels and riding: people who walk on meshes, and decks that move.

const walkSpeed = 6

type figure struct {
	body.State
	Deck    bool
	On      wire.ID
	Yaw     float64
	Speed   vec // a deck's, as it faces
	Turning float64
}

type (
	yardWorld  = netcode.World[figure]
	yardEntity = netcode.Entity[figure]
	yardFrame  = netcode.Frame[figure]
	yardPlayer = netsim.Player[figure, body.Intent]
)

var (
	up     = vec{Z: 1}
	eyes   = vec{Z: 1.6}
	person = func() *body.Controller {
		c, _ := body.NewController(body.Config{})
		return c
	}()
)

func yardGame() netcode.Game[figure, body.Intent] {
	hitboxes := func(s *figure, shapes []lagcomp.Shape) []lagcomp.Shape {
		if s.Deck {
			deck := lagcomp.TurnedBox("deck", s.Pos.Sub(vec{Z: 0.25}), vec{X: 10, Y: 6, Z: 0.5}, geom.Turn(up, s.Yaw))
			deck.Cover = true
			return append(shapes, deck)
		}
		return append(shapes, lagcomp.Sphere("head", s.Pos.Add(eyes), radius), lagcomp.Capsule("body", s.Pos.Add(vec{Z: 0.3}), s.Pos.Add(vec{Z: 1.1}), 0.3))
	}
	return netcode.Game[figure, body.Intent]{
		State: func(s *figure, f *wire.Fields) {
			s.Declare(f, 10_000)
			f.Bool("deck", &s.Deck)
			f.Carrier("on", &s.On)
			f.Heading("yaw", &s.Yaw, 1<<14)
			f.Vec3("speed", &s.Speed, 50, 0.01).For(wire.Predictors)
			f.Float("turning", &s.Turning, -4, 4, 0.01).For(wire.Predictors)
		},
		Input: func(in *body.Intent, f *wire.Fields) {
			f.Vec3("walk", &in.Walk, walkSpeed, 0.1)
			f.Press("jump", &in.Jump)
		},
		Step: func(w *yardWorld, e *yardEntity, in body.Intent) {
			s := &e.State
			if s.Deck {
				s.Yaw += s.Turning * w.Dt()
				s.Pos = s.Pos.Add(geom.Turn(up, s.Yaw).Rotate(s.Speed).Scale(w.Dt()))
				return
			}
			var scene body.Scene
			scene.AddShapes(0, w.Walls()...)
			for other := range w.All() {
				if other.State.Deck {
					scene.AddShapes(other.ID(), hitboxes(&other.State, nil)...)
				}
			}
			if ground := person.Move(&scene, &s.State, in, w.Dt()); s.Grounded {
				s.On = ground.Entity
			}
		},
		Hitboxes: hitboxes,
		Muzzle:   func(s *figure) vec { return s.Pos.Add(eyes) },
		Weapons: []netcode.Weapon[figure]{{}, {Penetration: 0.25, Resistance: func(s lagcomp.Shape, thickness float64) float64 {
			if s.Part == "stone" {
				return 10 * thickness
			}
			return thickness
		}}},
		Join: func(_ *yardWorld, p netcode.Player) figure {
			return figure{State: body.State{Pos: vec{X: -3 * float64(p.ID), Z: 0.1}}}
		},
	}
}

type yard struct {
	*netsim.Match[figure, body.Intent]
	t       *testing.T
	world   *yardWorld
	records []netcode.ShotRecord
}

func newYard(t *testing.T, config netcode.ServerConfig, seed uint64) *yard {
	t.Helper()
	match, err := netsim.NewMatch(yardGame(), config, seed)
	if err != nil {
		t.Fatal(err)
	}
	y := &yard{Match: match, t: t, world: match.Server.World()}
	match.OnShot = func(record *netcode.ShotRecord) { y.records = append(y.records, *record) }
	return y
}

// watcher is a player, and what they have been told.
type watcher struct {
	*yardPlayer
	notices  []netcode.Notice
	verdicts []netcode.Verdict
	each     func(*yardFrame)
}

func (y *yard) join(profile netsim.Profile, config netcode.ClientConfig) *watcher {
	y.t.Helper()
	p, err := y.Join(profile, config)
	if err != nil {
		y.t.Fatal(err)
	}
	w := &watcher{yardPlayer: p}
	p.OnFrame = func(f *yardFrame) {
		if w.notices, w.verdicts = append(w.notices, f.Notices...), append(w.verdicts, f.Verdicts...); w.each != nil {
			w.each(f)
		}
	}
	return w
}

func (y *yard) avatar(w *watcher) *yardEntity { return y.world.Avatar(w.Welcome().Player) }

// put teleports a player.
func (y *yard) put(w *watcher, at vec) {
	e := y.avatar(w)
	e.State = figure{State: body.State{Pos: at}}
	y.world.Teleport(e)
}

func (y *yard) once(w *watcher, do func(*yardFrame)) {
	before, done := w.each, false
	for w.each = func(f *yardFrame) { w.each, done = before, true; do(f) }; !done; {
		y.Run(time.Millisecond)
	}
}

var block = assettest.Block

// floored makes a mesh of some blocks on a floor.
func floored(t *testing.T, blocks ...[]level.Triangle) *level.Mesh {
	t.Helper()
	triangles := block("earth", vec{X: -100, Y: -100, Z: -1}, vec{X: 100, Y: 100})
	for _, b := range blocks {
		triangles = append(triangles, b...)
	}
	mesh, err := level.New(triangles, nil)
	if err != nil {
		t.Fatal(err)
	}
	return mesh
}
