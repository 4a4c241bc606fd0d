package arena

import (
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	killCamLength = 2500 * time.Millisecond
	// killCamWait is how much longer a player stays dead to watch one, which takes a moment to arrive.
	killCamWait = 1500 * time.Millisecond
)

// Follow is a spectator's wish to watch with a player. Frame.Viewpoint says whom they do watch with.
var Follow = netcode.NewMessage("follow", netcode.Ordered, func(m *Followed, f *wire.Fields) {
	wire.Integer(f, "player", &m.Player, 0, 1<<24)
})

// Followed is whom a spectator follows.
type Followed struct{ Player wire.PlayerID }

func (m *match) receive(w *world, from netcode.Player, e netcode.Envelope) {
	if wish, ok := Follow.Open(e); ok && from.Spectator && w.Avatar(wish.Player) != nil {
		m.follow(w, from.ID, wish.Player)
	}
}

func (m *match) follow(w *world, spectator, player wire.PlayerID) {
	m.following[spectator] = player
	w.Watch(spectator, wire.Viewpoint{Follow: player, At: m.centre})
}

// seatSpectators finds a player for each spectator who is new, or whose player has left.
func (m *match) seatSpectators(w *world) {
	for spectator, followed := range m.following {
		if _, there := w.Player(spectator); !there {
			delete(m.following, spectator)
		} else if w.Avatar(followed) == nil {
			m.follow(w, spectator, anyPlayer(w))
		}
	}
}

func anyPlayer(w *world) wire.PlayerID {
	for p := range w.Players() {
		return p.ID
	}
	return 0
}

// showDeath sends a kill cam to a victim who asks for them. With walls hiding enemies, it must not give away the
// killer's team.
func showDeath(w *world, victim *entity, killer wire.PlayerID) {
	if s := &victim.State; s.wantsKillCam && killer != victim.Owner() {
		team := s.Team
		s.hasKillCam = w.KillCam(netcode.KillCam[State]{
			Victim: victim.Owner(), Killer: killer,
			Shows: func(e *entity) bool { return e.State.Kind != Player || e.State.Team == team },
		}) == nil
	}
}

// respawnDue keeps a player dead while they watch their kill cam.
func respawnDue(w *world, s *State) bool {
	if s.hasKillCam && s.wantsKillCam {
		return w.Tick() >= s.respawnAt+wire.Tick(killCamWait.Seconds()/w.Dt())
	}
	return w.Tick() >= s.respawnAt
}
