package netcode

import (
	"iter"
	"time"

	"github.com/hindsight/hindsight/pkg/wire"
)

// Watch sets where a player watches from while they have no avatar. Until then it is where their avatar last was.
// One who follows another is sent what that player is, their own fields too, and takes nothing from them. While that
// player has no avatar either, the viewpoint stays. On a client it has no effect.
func (w *World[S]) Watch(p wire.PlayerID, from wire.Viewpoint) { w.host.watch(p, from) }

// Watcher returns the player whom [Game.Visible] is being asked for, during that call. For one who follows
// another, Visible's viewer is that other's avatar.
func (w *World[S]) Watcher() Player {
	if w.watcher == nil {
		return Player{}
	}
	return w.watcher.Player
}

// Spectators visits those who came only to watch, in order of id. They are not among the Players.
func (w *World[S]) Spectators() iter.Seq[Player] { return w.people(true) }

// KillCam asks for the last seconds as one player saw them to be shown to another.
type KillCam[S any] struct {
	Victim, Killer wire.PlayerID
	// Length is how much is shown, up to half a second after the call. Zero is all of [ServerConfig.KillCam].
	Length time.Duration
	// Shows says what else the victim may see, of all that the killer was sent. Without it they see only what
	// the two of them own, and what they were sent themselves at the time. It is asked once of each entity, with its
	// declared fields as they were. Fields that are not for the victim stay zero in any case.
	Shows func(e *Entity[S]) bool
}

// KillCam sends a kill cam, which the victim gets in [Frame.KillCam] while the match goes on. It fails if the server
// keeps nothing for one, or the victim's last is still playing. On a client it has no effect.
func (w *World[S]) KillCam(cam KillCam[S]) error { return w.host.killCam(cam) }
