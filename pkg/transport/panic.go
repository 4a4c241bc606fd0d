package transport

import (
	"fmt"
	"runtime/debug"
	"time"

	"go.uber.org/zap"
)

type crash struct{ value, stack string }

// guard runs a game's code, and returns its panic if it has one.
func guard(work func()) (c *crash) {
	defer func() {
		if value := recover(); value != nil {
			c = &crash{fmt.Sprint(value), string(debug.Stack())}
		}
	}()
	work()
	return nil
}

// logPanic logs at a bounded rate, since a client may be able to cause a panic at will.
func (s *Server[S, I]) logPanic(log *zap.Logger, c *crash, token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.panicLog.allow(time.Now()) {
		log.Error("panic", zap.String("detail", conceal(c.value, token)), zap.String("stack", c.stack))
	}
}

// abort ends a room whose game has panicked. Its state cannot be trusted, so nothing is sent from it.
func (r *room[S, I]) abort(c *crash) {
	r.server.logPanic(r.log, c, "")
	r.server.count(func(s *Stats) { s.Panics++ })
	why := &DisconnectError{Cause: Crashed, Detail: "the room's game has failed; join again"}
	for _, st := range r.seats {
		if g := st.guest; g != nil {
			go g.close(why.Cause, why.Detail)
			r.detach(st, why)
		}
		// Leaving makes the records of the player's waiting shots, before it calls the game.
		guard(func() { r.leave(st, why) })
	}
	if r.match != nil {
		guard(r.logShots)
	}
}
