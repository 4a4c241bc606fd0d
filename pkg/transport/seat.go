//go:build !js

package transport

import (
	"crypto/subtle"
	"errors"
	"net/netip"
	"time"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/pkg/netcode"
)

// seat is a player's place in a room. It outlasts a connection that is lost.
type seat struct {
	netcode.Player
	secret string // whoever has it can take the seat
	from   netip.Prefix
	pass   passID

	guest  *guest // nil while the place is being kept
	lost   *DisconnectError
	lostAt time.Duration
}

var errSeatGone = &rejection{RoomFailed, "the player has left"}

// enter hands a guest to the room, which expects it, and waits for the answer.
func (r *room[S, I]) enter(g *guest) *rejection {
	select {
	case r.arrivals <- g:
		select {
		case refused := <-g.admitted:
			return refused
		case <-r.closed:
		}
	case <-r.closed:
	}
	select {
	case refused := <-g.admitted:
		return refused
	default:
		return &rejection{RoomFailed, "the room's game has failed; try again"}
	}
}

// join seats a guest: in the new seat that it claims, or else in the one that its secret names.
func (r *room[S, I]) join(g *guest) *rejection {
	r.server.mu.Lock()
	r.expected--
	r.server.mu.Unlock()
	if r.stopping {
		return errDraining
	}
	st, hello := g.claim, g.hello
	if st == nil {
		return r.rejoin(g)
	}
	hello.Name, hello.Resume = "", []byte(st.secret)
	var err error
	r.dog.call(func() { st.ID, err = r.match.Join(time.Since(r.epoch), hello, st.Player) })
	if err != nil {
		return rejectionOf(err)
	}
	r.seats[st.ID] = st
	r.attach(st, g, "joined")
	r.server.addPlayers(1)
	return nil
}

func (r *room[S, I]) rejoin(g *guest) *rejection {
	for _, st := range r.seats {
		if subtle.ConstantTimeCompare([]byte(st.secret), g.hello.Resume) == 0 {
			continue
		}
		old := st.guest
		if old != nil {
			r.receive(st)
			r.flush() // what is queued is for the old connection, and must not precede the welcome
		}
		var err error
		r.dog.call(func() { err = r.match.Rejoin(time.Since(r.epoch), st.ID, g.hello) })
		if err != nil {
			return rejectionOf(err)
		}
		if old != nil {
			why := &DisconnectError{Cause: Replaced, Detail: "the player has connected again from elsewhere"}
			old.expel(why.Cause, why.Detail)
			r.detach(st, why)
		}
		r.attach(st, g, "rejoined")
		r.server.count(func(s *Stats) { s.Reconnects++ })
		return nil
	}
	return errSeatGone
}

func rejectionOf(err error) *rejection {
	switch {
	case errors.Is(err, netcode.ErrSchema):
		return &rejection{OtherGame, err.Error()}
	case errors.Is(err, netcode.ErrProtocol):
		return &rejection{OtherVersion, err.Error()}
	case errors.Is(err, netcode.ErrFull):
		return &rejection{RoomFull, err.Error()}
	case errors.Is(err, netcode.ErrBegun):
		return &rejection{MatchBegun, err.Error()}
	}
	return &rejection{NotAdmitted, err.Error()}
}

func (r *room[S, I]) attach(st *seat, g *guest, msg string) {
	now, terms := time.Since(r.epoch), r.match.Terms()
	g.out.prepare(terms.Interval(), true)
	st.guest, g.flowedAt, g.streamedAt, g.reviewedAt = g, now, now, now
	r.log.Info(msg, zap.String("player", st.Tag), zap.Stringer("addr", g.session.RemoteAddr()), zap.String("transport", g.session.Transport()))
}

func (r *room[S, I]) detach(st *seat, why *DisconnectError) {
	g := st.guest
	st.guest = nil
	g.in.abandon()
	used := g.measure(g.out.progress())
	r.server.count(func(s *Stats) {
		used.addTo(s)
		s.Disconnects[why.Cause]++
	})
}

// disconnected keeps the place of a player whose link has failed. Any other leaves at once.
func (r *room[S, I]) disconnected(st *seat, why *DisconnectError) {
	g := st.guest
	r.detach(st, why)
	if why.Cause != Timeout && why.Cause != Failed || g.leaving || r.server.limits.Grace < 0 || r.stopping {
		r.leave(st, why)
		return
	}
	st.lost, st.lostAt = why, time.Since(r.epoch)
	r.match.SetSnapshotBudget(st.ID, 0)
	r.log.Info("lost", zap.String("player", st.Tag), zap.String("detail", why.Detail), zap.Duration("grace", r.server.limits.Grace))
}

// dismiss sends a player away, behind all that has been sent to them and a verdict for each of their shots.
func (r *room[S, I]) dismiss(st *seat, cause Cause, detail string) {
	if st.guest != nil {
		r.dog.call(func() { r.match.Dismiss(st.ID) })
		r.sendPackets()
		st.guest.dismiss(cause, detail)
	} else if cause == Kicked {
		r.leave(st, &DisconnectError{Cause: cause, Detail: detail})
	}
}

func (r *room[S, I]) leave(st *seat, why *DisconnectError) {
	r.vacate(st, why)
	r.dog.call(func() { r.match.Leave(st.ID) })
}

func (r *room[S, I]) vacate(st *seat, why *DisconnectError) {
	delete(r.seats, st.ID)
	r.server.free(st, func() {
		if why.Cause == Kicked {
			r.server.passes.bar(st.pass)
		}
	})
	r.log.Info("left", zap.String("player", st.Tag), zap.String("reason", string(why.Cause)), zap.String("detail", why.Detail))
	r.server.addPlayers(-1)
}
