package netcode

import (
	"errors"
	"slices"

	"github.com/hindsight/hindsight/pkg/wire"
)

// Lobby makes a match wait for its players. The world runs meanwhile, as a warm-up. Clients learn
// nothing of it unless the game puts it in an entity's state or a message.
type Lobby[S any] struct {
	// MinPlayers is how many must be there. The match begins on the first tick when they are, and
	// everyone present is ready: see [World.SetReady]. With zero it begins at once.
	MinPlayers int
	// Begin is called on that tick, before Rules.
	Begin func(w *World[S])
	// Closed turns newcomers away while the match is on. Players can still reconnect.
	Closed bool
}

// lobbyState is kept by the server's world.
type lobbyState struct {
	begun bool
	ready []wire.PlayerID
}

// SetReady says whether a player is ready to begin, usually on a message from them.
func (w *World[S]) SetReady(p wire.PlayerID, ready bool) {
	w.lobby.ready = slices.DeleteFunc(w.lobby.ready, func(other wire.PlayerID) bool { return other == p })
	if ready {
		w.lobby.ready = append(w.lobby.ready, p)
	}
}

// Ready reports whether a player is ready. On a client it is false, so Step must not depend on it.
func (w *World[S]) Ready(p wire.PlayerID) bool { return slices.Contains(w.lobby.ready, p) }

// Begun reports whether the match has begun. On a client it is false, so Step must not depend on it.
func (w *World[S]) Begun() bool { return w.lobby.begun }

// Reopen goes back to waiting, with nobody ready, as after a round. So does a match that everyone has left.
func (w *World[S]) Reopen() { w.lobby = lobbyState{} }

// addLobby puts the lobby's work around the game's Rules and Leave.
func (r *rules[S, I]) addLobby() error {
	lobby, rules, leave := r.Lobby, r.Rules, r.Leave
	if lobby.MinPlayers < 0 || lobby.Closed && lobby.MinPlayers == 0 {
		return errors.New("the Lobby's MinPlayers must not be negative, and a Closed lobby needs at least 1")
	}
	r.Rules = func(w *World[S]) {
		players := w.host.roster()
		if !w.lobby.begun && (lobby.MinPlayers == 0 || count(players, false) >= lobby.MinPlayers &&
			!slices.ContainsFunc(players, func(p *player) bool { return !p.Spectator && !w.Ready(p.ID) })) {
			if w.lobby.begun = true; lobby.Begin != nil {
				lobby.Begin(w)
			}
		}
		if rules != nil {
			rules(w)
		}
	}
	r.Leave = func(w *World[S], p Player) {
		if leave != nil {
			leave(w, p)
		}
		if w.SetReady(p.ID, false); lobby.MinPlayers > 0 && count(w.host.roster(), false) == 1 {
			w.Reopen()
		}
	}
	return nil
}
