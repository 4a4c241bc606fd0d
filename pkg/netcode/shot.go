package netcode

import (
	"iter"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Shot is a shot that passed the checks, for [Game.Shot] to apply. It is valid during that call.
//
// A shot counts if its shooter was alive, on the server, at the instant of firing. So two players
// whose shots cross both die. Shots that fall due together are applied in the order they were fired.
type Shot[S any] struct {
	Player  Player
	Shooter *Entity[S] // nil if it has been removed since
	Weapon  int
	Ray     lagcomp.Ray // from the muzzle as drawn, as far as the shot went

	// Target is the present entity that was hit. It is nil for a miss, and for a hit on something
	// that has died, teleported or left since.
	Target *Entity[S]
	Part   string
	// Launched is what a weapon with a Launch function spawned.
	Launched *Entity[S]

	// Damage is for the game to set. It goes into the verdict and the log.
	Damage int

	seen iter.Seq2[*Entity[S], []lagcomp.Shape]
}

// Rewound visits the other entities that can still be hurt, each with its hitboxes as the shooter
// saw them. Use it for queries of your own, such as a melee swing's overlap. It leaves out any
// that was drawn beyond the drift limit. Cover is always there: an entity that cannot be hurt comes
// with its Cover shapes alone.
func (s *Shot[S]) Rewound() iter.Seq2[*Entity[S], []lagcomp.Shape] { return s.seen }

// ShotRecord is all that the server knows of one shot, for the log.
type ShotRecord struct {
	Player  Player
	Number  uint32
	Weapon  string
	Outcome lagcomp.Outcome
	Reason  lagcomp.Reason

	View        time.Duration // the render instant, as time since the server started
	Rewind, RTT time.Duration // the frame's age when the shot arrived, and the round trip
	Origin, Dir geom.Vec3
	// OffBy is how far the target or the muzzle was out, for the reasons Drift and MuzzleFar.
	OffBy float64

	// The rest is set for a hit or a miss. For a miss Target is the nearest, or 0 if none was drawn.
	// For a launch it is what was spawned.
	Target      wire.ID
	TargetOwner Player // zero unless a player owns the target
	TargetPos   geom.Vec3
	Hitboxes    []lagcomp.Shape
	Part        string
	Gap         float64 // by how much it missed
	Distance    float64 // how far it went
	Damage      int
	Cover       lagcomp.Shape // what stopped it, for the reason Blocked

	TargetExists bool // still, at PresentPos
	PresentPos   geom.Vec3
	BehindCover  bool // by now the point that was hit is out of the muzzle's sight

	// What the same ray would have done with no rewind, and with a rewind to the true state at View.
	PresentOutcome, TimestampOutcome lagcomp.Outcome
}
