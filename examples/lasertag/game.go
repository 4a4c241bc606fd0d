package main

import (
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	width, height = 38, 20 // metres
	speed         = 8      // metres a second
	bodyRadius    = 0.8
	clearance     = 0.6 // between a player's centre and a wall
	maxScore      = 9999
)

var wall = lagcomp.Box("wall", geom.Vec3{X: 16, Y: 7}, geom.Vec3{X: 22, Y: 13})

// State is a player. The field is flat, so Z stays 0.
type State struct {
	Pos   geom.Vec3
	Score int
}

// Input is the direction to run in.
type Input struct{ Move geom.Vec3 }

type (
	world = netcode.World[State]
	frame = netcode.Frame[State]
)

func newGame(string) netcode.Game[State, Input] {
	return netcode.Game[State, Input]{
		State: func(s *State, f *wire.Fields) {
			f.Position("pos", &s.Pos, width, 0.01)
			f.Int("score", &s.Score, 0, maxScore)
		},
		Input: func(in *Input, f *wire.Fields) {
			f.Vec3("move", &in.Move, 1, 1)
		},
		Join: func(_ *world, p netcode.Player) State {
			return State{Pos: spawnPoint(int(p.ID))}
		},
		Hitboxes: func(s *State, shapes []lagcomp.Shape) []lagcomp.Shape {
			return append(shapes, lagcomp.Sphere("body", s.Pos, bodyRadius))
		},
		Walls:   func(string) []lagcomp.Shape { return []lagcomp.Shape{wall} },
		Weapons: []netcode.Weapon[State]{{Name: "laser", Cooldown: 300 * time.Millisecond}},
		Step:    run,
		Shot:    tag,
	}
}

func run(w *world, player *netcode.Entity[State], in Input) {
	in.Move.Z = 0 // a client can send anything in range
	to := player.State.Pos.Add(in.Move.Unit().Scale(speed * w.Dt()))
	toEdge := min(to.X, to.Y, width-to.X, height-to.Y)
	if toEdge >= clearance && wall.Distance(to) >= clearance {
		player.State.Pos = to
	}
}

// tag gives the shooter a point, and sends the other back to the edge. A shot that the other fires
// before they hear of it is refused.
func tag(w *world, shot *netcode.Shot[State]) {
	if shot.Target == nil || shot.Shooter == nil {
		return
	}
	shot.Shooter.State.Score = min(shot.Shooter.State.Score+1, maxScore)
	shot.Target.State.Pos = spawnPoint(int(w.Tick()))
	w.Teleport(shot.Target)
}

// spawnPoint scatters numbers along the top and bottom edges.
func spawnPoint(n int) geom.Vec3 {
	const margin, stride = 2, 11
	return geom.Vec3{
		X: float64(margin + n*stride%(width-2*margin+1)),
		Y: float64(margin + n%2*(height-2*margin)),
	}
}
