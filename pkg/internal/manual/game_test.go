// Package manual_test has the game that docs/games.md, state.md and weapons.md quote, and plays it.
package manual_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

type Kind uint8

const (
	Soldier Kind = iota
	Crate
	Rocket
)

type State struct {
	Kind     Kind
	Pos, Vel geom.Vec3

	Name                string
	Team, Kills, Health int
	Bag                 []Item
	Shells, Reload      int
	Recoil              float64
	Fuel                int
}

func (s *State) Declare(f *wire.Fields) {
	f.Position("pos", &s.Pos, 500, 0.001)
	of := wire.Kinds(f, "kind", &s.Kind, Rocket)
	of(Soldier).Int("health", &s.Health, 0, 100)
	of(Rocket).Vec3("vel", &s.Vel, 50, 0.01)
	of(Rocket).Int("fuel", &s.Fuel, 0, 1000)
	s.declareBag(of(Soldier, Crate))
	s.declareScore(of(Soldier))
	s.declareGun(of(Soldier))
}

type Input struct {
	X, Y   float64
	Reload bool
}

func (in *Input) Declare(f *wire.Fields) {
	f.Float("x", &in.X, -1, 1, 1.0/64)
	f.Float("y", &in.Y, -1, 1, 1.0/64)
	f.Press("reload", &in.Reload)
}

type (
	World  = netcode.World[State]
	Entity = netcode.Entity[State]
)

type Item struct {
	Name  string
	Count int
}

const bagSize = 12

func (s *State) declareBag(f *wire.Fields) {
	wire.List(f, "bag", &s.Bag, bagSize, func(it *Item, f *wire.Fields) {
		f.Text("name", &it.Name, 24)
		f.Int("count", &it.Count, 0, 999)
	}).For(wire.Owner)
}

// loot is part of Game.Rules: a soldier empties the crates within a metre.
func loot(w *World, soldier *State) {
	for e := range w.All() {
		if crate := &e.State; crate.Kind == Crate && crate.Pos.Dist(soldier.Pos) < 1 {
			n := min(len(crate.Bag), bagSize-len(soldier.Bag))
			soldier.Bag, crate.Bag = append(soldier.Bag, crate.Bag[:n]...), crate.Bag[n:]
		}
	}
}

func (s *State) declareScore(f *wire.Fields) {
	always := f.For(wire.Always)
	always.Text("name", &s.Name, wire.MaxName)
	always.Int("team", &s.Team, 1, 2)
	always.Int("kills", &s.Kills, 0, 9999)
}

func scoreboard(frame *netcode.Frame[State]) (lines []string) {
	rows := slices.Clone(frame.Roster)
	slices.SortStableFunc(rows, func(a, b netcode.Drawn[State]) int { return cmp.Compare(b.State.Kills, a.State.Kills) })
	for _, row := range rows {
		lines = append(lines, fmt.Sprintf("%s, team %d: %d", row.State.Name, row.State.Team, row.State.Kills))
	}
	return lines
}

const magazine = 10

func (s *State) declareGun(f *wire.Fields) {
	own := f.For(wire.Owner)
	own.Int("shells", &s.Shells, 0, magazine)
	own.Int("reload", &s.Reload, 0, 1000)
	own.Float("recoil", &s.Recoil, 0, 1, 0.001)
}

var shotgun = netcode.Weapon[State]{
	Name: "shotgun", Range: 40, Cooldown: 400 * time.Millisecond, Pellets: 8, Spread: 0.05,
	Ready: func(s *State) bool { return s.Shells > 0 && s.Reload == 0 },
	Fire:  func(s *State) { s.Shells, s.Recoil = max(s.Shells-1, 0), min(s.Recoil+0.1, 1) },
}

// tend is part of Game.Step, so the reload is predicted too.
func tend(s *State, in Input, dt float64) {
	s.Recoil = max(s.Recoil-dt/4, 0)
	if s.Reload == 0 && in.Reload {
		s.Reload = int(1.5 / dt)
	} else if s.Reload > 0 {
		if s.Reload--; s.Reload == 0 {
			s.Shells = magazine
		}
	}
}

// hurt is Game.Shot. It runs on the server, once for each shot.
func hurt(_ *World, shot *netcode.Shot[State]) {
	for target, hit := range shot.Hits() {
		hit.Damage = min(int(math.Ceil(6*hit.Power)), target.State.Health)
		if target.State.Health -= hit.Damage; target.State.Health == 0 && shot.Shooter != nil {
			shot.Shooter.State.Kills++
		}
	}
}

var rifle = netcode.Weapon[State]{
	Name: "rifle", Cooldown: 100 * time.Millisecond, Penetration: 0.5,
	Resistance: func(shape lagcomp.Shape, thickness float64) float64 {
		if shape.Part == "steel" {
			return 100 * thickness
		}
		return thickness
	},
}

var knife = netcode.Weapon[State]{Name: "knife", Range: 1.5, Radius: 0.4, Cooldown: 500 * time.Millisecond}

var launcher = netcode.Weapon[State]{
	Name: "launcher", Cooldown: time.Second, Radius: 0.1, Rewind: 250 * time.Millisecond,
	Launch: func(_ *State, origin, dir geom.Vec3) State {
		return State{Kind: Rocket, Pos: origin, Vel: dir.Scale(30), Fuel: 60}
	},
	Strike: func(w *World, rocket, target *Entity, hit *netcode.Hit) {
		hit.Damage = min(60, target.State.Health)
		target.State.Health -= hit.Damage
		w.Remove(rocket)
	},
}

// fly is Game.Step for a rocket.
func fly(w *World, e *Entity) {
	s := &e.State
	path := lagcomp.Between(s.Pos, s.Pos.Add(s.Vel.Scale(w.Dt())))
	for _, wall := range w.Walls() {
		if distance, hit := wall.Intersect(path); hit {
			path.Range, s.Fuel = distance, 1
		}
	}
	s.Pos = path.At(path.Range)
	if s.Fuel--; s.Fuel == 0 {
		w.Impact(e, nil, "", 0)
		w.Remove(e)
	}
}

type Drop struct{ Crate wire.ID }

var Dropped = netcode.NewMessage("dropped", netcode.InTime, func(m *Drop, f *wire.Fields) {
	f.Ref("crate", &m.Crate)
})

func airdrop(w *World, at geom.Vec3) error {
	crate := w.Spawn(State{Kind: Crate, Pos: at, Bag: []Item{{"bandage", 3}}})
	return Dropped.Send(w.ToAll(), Drop{crate.ID()})
}

func newCrates(frame *netcode.Frame[State]) (places []geom.Vec3) {
	for _, envelope := range frame.Messages {
		// A crate that is out of view is not in the frame.
		if drop, ok := Dropped.Open(envelope); ok && frame.Get(drop.Crate) != nil {
			places = append(places, frame.Get(drop.Crate).Position)
		}
	}
	return places
}

func newGame() netcode.Game[State, Input] {
	return netcode.Game[State, Input]{
		State: (*State).Declare, Input: (*Input).Declare, Messages: []netcode.MessageKind{Dropped},
		Weapons: []netcode.Weapon[State]{shotgun, rifle, knife, launcher}, Shot: hurt, ViewRadius: 50,
		Alive: func(s *State) bool { return s.Health > 0 },
		Walls: func(string) []lagcomp.Shape {
			return []lagcomp.Shape{
				lagcomp.Box("wood", geom.Vec3{X: 3, Y: -1, Z: -1}, geom.Vec3{X: 3.1, Y: 1, Z: 1}),
				lagcomp.Box("steel", geom.Vec3{X: -3.1, Y: -1, Z: -1}, geom.Vec3{X: -3, Y: 1, Z: 1}),
			}
		},
		Hitboxes: func(s *State, shapes []lagcomp.Shape) []lagcomp.Shape {
			if s.Kind != Soldier {
				return shapes
			}
			return append(shapes, lagcomp.Sphere("body", s.Pos, 0.4))
		},
		Join: func(_ *World, p netcode.Player) State {
			return State{Name: p.Name, Team: 1, Health: 100, Shells: magazine}
		},
		Step: func(w *World, e *Entity, in Input) {
			switch s := &e.State; s.Kind {
			case Soldier:
				s.Pos = s.Pos.Add(geom.Vec3{X: in.X, Y: in.Y}.Scale(5 * w.Dt()))
				tend(s, in, w.Dt())
			case Rocket:
				fly(w, e)
			}
		},
		Rules: func(w *World) {
			for p := range w.Players() {
				loot(w, &w.Avatar(p.ID).State)
			}
		},
	}
}
