// Package arena is the reference game: a small 3D shooter with cover, a sliding door, targets that
// the server drives, and three weapons.
package arena

import (
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Kind is what an entity is.
type Kind int

// The kinds. Tracer and Blast are effects.
const (
	Player Kind = iota
	Target
	Door
	Rocket
	Scoreboard
	Tracer
	Blast
)

const (
	// MaxHealth is what a player or a target spawns with.
	MaxHealth = 100
	// Extent bounds every coordinate, in metres.
	Extent   = 1000
	maxScore = 1 << 20
)

// State is an entity of any kind.
type State struct {
	Kind       Kind
	Pos        geom.Vec3 // of a figure's feet, and the centre of anything else
	Yaw, Pitch float64
	Stride     float64 // where the legs are in their swing
	Crouch     float64 // from 0 to 1
	Vel        geom.Vec3
	Health     int
	Score      int       // a player's kills, or on the scoreboard all players' together
	End        geom.Vec3 // where a tracer ends
	Shooter    int       // whose tracer it is

	// The server keeps these to itself.
	respawnAt wire.Tick
	route     route
}

func (s *State) fields(f *wire.Fields) {
	f.Position("pos", &s.Pos, Extent, 0.01)
	f.Angle("yaw", &s.Yaw, 4096)
	f.Angle("pitch", &s.Pitch, 4096)
	f.Angle("stride", &s.Stride, 64)
	f.Float("crouch", &s.Crouch, 0, 1, 1.0/32)
	f.Vec3("vel", &s.Vel, 100, 0.01).For(wire.Predictors)
	f.Int("health", &s.Health, 0, MaxHealth)
	f.Int("score", &s.Score, 0, maxScore)
	wire.Integer(f, "kind", &s.Kind, 0, Blast)
	f.Vec3("end", &s.End, 2*Extent, 0.05)
	f.Int("shooter", &s.Shooter, 0, 1<<28)
}

// Alive reports whether the entity is a living player or target.
func (s *State) Alive() bool { return s.Kind <= Target && s.Health > 0 }

// Input is what a player does in one tick.
type Input struct {
	MoveX, MoveY      float64 // from -1 to 1, along the world's axes
	Yaw, Pitch        float64
	Run, Crouch, Jump bool
}

func (in *Input) fields(f *wire.Fields) {
	f.Float("move.x", &in.MoveX, -1, 1, 1.0/32)
	f.Float("move.y", &in.MoveY, -1, 1, 1.0/32)
	f.Angle("yaw", &in.Yaw, 4096)
	f.Angle("pitch", &in.Pitch, 4096)
	f.Bool("run", &in.Run)
	f.Bool("crouch", &in.Crouch)
	f.Press("jump", &in.Jump)
}

// Name tells a client what a player is called. An empty name says that they have left.
type Name struct {
	Player int
	Text   string
}

// Kill is a line of the kill feed. The victim is 0 for a target.
type Kill struct{ Killer, Victim, Weapon int }

// The arena's messages, which the server sends.
var (
	Named = netcode.NewMessage("named", netcode.Ordered, func(m *Name, f *wire.Fields) {
		f.Int("player", &m.Player, 1, 1<<28)
		f.Text("text", &m.Text, 2*wire.MaxName)
	})
	Killed = netcode.NewMessage("killed", netcode.Reliable, func(m *Kill, f *wire.Fields) {
		f.Int("killer", &m.Killer, 0, 1<<28)
		f.Int("victim", &m.Victim, 0, 1<<28)
		f.Int("weapon", &m.Weapon, 0, Knife)
	})
)
