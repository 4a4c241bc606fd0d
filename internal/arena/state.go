// Package arena is the reference game: a team shooter on two floors, with four weapons, thin cover, a lift,
// and targets that the server drives. It builds for the browser.
package arena

import (
	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

type (
	world  = netcode.World[State]
	entity = netcode.Entity[State]
)

// Kind is what an entity is.
type Kind int

// The kinds. Tracer and Blast are effects.
const (
	Player Kind = iota
	Target
	Door
	Lift
	Rocket
	Supply // a medkit, waiting to be taken
	Scoreboard
	Tracer
	Blast
)

// Team is a side. Targets are on none, and are everyone's enemy.
type Team int

// The teams.
const (
	NoTeam Team = iota
	Red
	Blue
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
	Kind Kind
	// Pos is a figure's feet, the middle of the lift's floor, and the centre of anything else.
	body.State

	// A figure's: a player's or a target's.
	Yaw, Pitch float64
	Stride     float64 // where the legs are in their swing, in radians
	Crouch     float64 // from 0 to 1
	Health     int
	On         wire.ID // the lift or the door, from landing on it until landing on something else

	// A player's, for the scoreboard. They are in [netcode.Frame.Roster] wherever the player is.
	Name          string
	Team          Team // a rocket has its shooter's
	Kills, Deaths int

	Weapon Gear // what a player holds, or what fired a tracer

	// Only the player is told of these.
	Inventory []Item
	ReloadMS  int  // how long the held weapon's reload has left
	Endless   bool // shots spend no rounds

	FuelMS              int       // how long a rocket has left. At 0 it has gone off, and should not be drawn.
	RedKills, BlueKills int       // on the scoreboard, which is in the roster too
	End                 geom.Vec3 // where a tracer ends; for a shotgun, its first pellet
	Shooter             wire.PlayerID

	// The server keeps these to itself.
	respawnAt                wire.Tick
	wantsKillCam, hasKillCam bool
	route                    route
	settled                  bool // a rocket's blast has done its damage
}

func (s *State) fields(f *wire.Fields) {
	s.Declare(f, Extent)
	of := wire.Kinds(f, "kind", &s.Kind, Blast)

	figure := of(Player, Target)
	figure.Angle("yaw", &s.Yaw, 4096)
	figure.Angle("pitch", &s.Pitch, 4096)
	figure.Angle("stride", &s.Stride, strideSteps)
	figure.Float("crouch", &s.Crouch, 0, 1, crouchStep)
	figure.Int("health", &s.Health, 0, MaxHealth)
	figure.Carrier("on", &s.On)
	of(Player, Tracer).Int("weapon", &s.Weapon, 0, lastWeapon)

	listed := of(Player).For(wire.Always)
	listed.Text("name", &s.Name, 2*wire.MaxName)
	wire.Integer(listed, "team", &s.Team, NoTeam, Blue)
	listed.Int("kills", &s.Kills, 0, maxScore)
	listed.Int("deaths", &s.Deaths, 0, maxScore)

	own := of(Player).For(wire.Owner)
	wire.List(own, "inventory", &s.Inventory, Medkit+1, (*Item).fields)
	own.Int("reload", &s.ReloadMS, 0, 10_000)
	own.Bool("endless", &s.Endless)

	wire.Integer(of(Rocket), "side", &s.Team, NoTeam, Blue)
	of(Rocket).Int("fuel", &s.FuelMS, 0, rocketFuelMS)
	of(Scoreboard).Int("red", &s.RedKills, 0, maxScore).For(wire.Always)
	of(Scoreboard).Int("blue", &s.BlueKills, 0, maxScore).For(wire.Always)
	of(Tracer).Vec3("end", &s.End, 2*Extent, 0.05)
	wire.Integer(of(Tracer), "shooter", &s.Shooter, 0, 1<<28)
}

func placed(kind Kind, at geom.Vec3) State { return State{Kind: kind, State: body.State{Pos: at}} }

// Figure returns a player or a target in full health.
func Figure(kind Kind, feet geom.Vec3) State {
	s := placed(kind, feet)
	s.Health = MaxHealth
	return s
}

// Alive reports whether the entity is a living player or target.
func (s *State) Alive() bool { return s.Kind <= Target && s.Health > 0 }

// Allied reports whether two entities are on one team. Their shots pass through each other.
func (s *State) Allied(other *State) bool { return s.Team != NoTeam && s.Team == other.Team }

// Input is what a player does in one tick.
type Input struct {
	MoveX, MoveY      float64 // from -1 to 1, along the world's axes
	Yaw, Pitch        float64
	Run, Crouch, Jump bool
	Weapon            Gear // the one to hold, which alone can be fired
	Reload, Heal      bool
	KillCam           bool // held by a player who wants to see who killed them; letting go respawns them sooner
}

func (in *Input) fields(f *wire.Fields) {
	f.Float("move.x", &in.MoveX, -1, 1, 1.0/32)
	f.Float("move.y", &in.MoveY, -1, 1, 1.0/32)
	f.Angle("yaw", &in.Yaw, 4096)
	f.Angle("pitch", &in.Pitch, 4096)
	f.Bool("run", &in.Run)
	f.Bool("crouch", &in.Crouch)
	f.Press("jump", &in.Jump)
	f.Int("weapon", &in.Weapon, 0, lastWeapon)
	f.Press("reload", &in.Reload)
	f.Press("heal", &in.Heal)
	f.Bool("killCam", &in.KillCam)
}

// Kill is a line of the kill feed. The roster has the players' names, and no target. The killer is 0 if they have left.
type Kill struct {
	Killer, Victim wire.ID
	Weapon         Gear
}

// Killed is the kill feed, which the server sends.
var Killed = netcode.NewMessage("killed", netcode.Reliable, func(m *Kill, f *wire.Fields) {
	f.Ref("killer", &m.Killer)
	f.Ref("victim", &m.Victim)
	f.Int("weapon", &m.Weapon, 0, lastWeapon)
})
