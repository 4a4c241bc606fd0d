package netcode

import (
	"fmt"
	"iter"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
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
	Number  uint32        // the shooter's own count
	Ray     lagcomp.Ray   // from the muzzle as drawn, as far as the shot went
	Rays    []lagcomp.Ray // the same for each pellet; Ray is the first

	// Target is the present entity that was hit first. It is nil for a miss, and for a hit on something
	// that has died, teleported or left since.
	Target *Entity[S]
	Part   string
	// Launched is what a weapon with a Launch function spawned.
	Launched *Entity[S]

	// Damage is for the game to set: what the first hit did. It goes into the verdict and the log, and
	// makes a hit of a miss. For a weapon that can hit more than once, see [Shot.Hits].
	Damage int

	seen  iter.Seq2[*Entity[S], []lagcomp.Shape]
	tally *tally[S]
}

// Hits visits each hit whose target can still be hurt, when its turn comes, with that present entity.
// Set the hit's Damage.
func (s *Shot[S]) Hits() iter.Seq2[*Entity[S], *Hit] {
	return func(yield func(*Entity[S], *Hit) bool) {
		if t := s.tally; t != nil {
			for i := range t.found {
				if target := t.living(t.found[i]); target != nil && !yield(target, &t.hits[i].Hit) {
					return
				}
			}
		}
	}
}

// Report adds a hit that the game has found by itself, as through [Shot.Rewound], to the verdict and the
// log. It fails once the shot has [wire.MaxHits].
func (s *Shot[S]) Report(target *Entity[S], part string, damage int) error {
	if t := s.tally; t != nil {
		if len(t.hits) >= wire.MaxHits {
			return fmt.Errorf("a shot lists %d hits at most", wire.MaxHits)
		}
		t.hits = append(t.hits, t.reported(target, part, damage))
	}
	return nil
}

// tally is the hits of the shot in hand: those that the library found, and then the game's.
type tally[S any] struct {
	hits     []HitRecord
	found    []int // the place in the shooter's frame of each that the library found
	living   func(body int) *Entity[S]
	reported func(target *Entity[S], part string, damage int) HitRecord
}

// HitRecord is one hit, for the log.
type HitRecord struct {
	Hit
	Owner     Player    // zero unless a player owns the target
	TargetPos geom.Vec3 // as judged
}

// Rewound visits the other entities that can still be hurt, each with its hitboxes as the shooter
// saw them. Use it for queries of your own, such as a melee swing's overlap. It leaves out any
// that was drawn beyond the drift limit. Cover is always there: an entity that cannot be hurt comes
// with its Cover shapes alone.
func (s *Shot[S]) Rewound() iter.Seq2[*Entity[S], []lagcomp.Shape] { return s.seen }

// ShotRecord is all that the server knows of one shot, for the log.
type ShotRecord struct {
	// Impact marks a further record of a shot that launched: what its entity did in one tick. Its View is that
	// tick and its Origin the place. It has no Dir, Hitboxes or other methods' outcomes.
	Impact bool

	Player  Player
	Number  uint32
	Weapon  string
	Outcome lagcomp.Outcome
	Reason  lagcomp.Reason

	View        time.Duration // the render instant, as time since the server started
	Rewind, RTT time.Duration // the frame's age when the shot arrived, and the round trip
	Origin, Dir geom.Vec3
	// OffBy is how far the target or the muzzle was out, and Limit how far it may be, for the reasons Drift and MuzzleFar.
	OffBy, Limit float64

	// The rest is set for a hit or a miss, and describes the first of the Hits. For a miss Target is the nearest, or 0 if none was drawn.
	// For a launch it is what was spawned.
	Target      wire.ID
	TargetOwner Player // zero unless a player owns the target
	TargetPos   geom.Vec3
	Hitboxes    []lagcomp.Shape
	Part        string
	Gap         float64 // by how much it missed
	Distance    float64 // how far it went
	Damage      int
	Cover       lagcomp.Shape // what stopped a miss, or a hit is now BehindCover of; a mesh's Part is its material
	Mesh        *level.Mesh   // the level's, or nil

	Hits   []HitRecord
	Rays   []lagcomp.Ray // each pellet's, as far as it went, unless the shot is just its aim
	Radius float64       // of a sweep

	TargetExists bool // still, at PresentPos
	PresentPos   geom.Vec3
	BehindCover  bool // by now the point that was hit is out of the muzzle's sight

	// What the same ray would have done with no rewind, and with a rewind to the true state at View.
	PresentOutcome, TimestampOutcome lagcomp.Outcome
}
