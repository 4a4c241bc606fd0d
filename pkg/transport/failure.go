//go:build !js

package transport

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"sync"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/pkg/wire"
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

// atOnce runs jobs on as many cores. A panic in one is its caller's, so that it ends only that room.
func atOnce(jobs []func()) {
	var others sync.WaitGroup
	crashes := make([]*crash, len(jobs))
	for i := 1; i < len(jobs); i++ {
		others.Go(func() { crashes[i] = guard(jobs[i]) })
	}
	crashes[0] = guard(jobs[0])
	others.Wait()
	if c := cmp.Or(crashes...); c != nil {
		panic(c.value + "\n" + c.stack)
	}
}

// logPanic logs at a bounded rate, since a client may be able to cause a panic at will.
func (s *Server[S, I]) logPanic(log *zap.Logger, c *crash, token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.panicLog.Allow() {
		log.Error("panic", zap.String("detail", conceal(c.value, token)), zap.String("stack", c.stack))
	}
}

var errRoomFailed = &DisconnectError{Cause: Crashed, Detail: "the room's game has failed; join again"}

// abort ends a room whose game has panicked. Its state cannot be trusted, so nothing is sent from it.
func (r *room[S, I]) abort(c *crash) {
	r.server.logPanic(r.log, c, "")
	r.publish()
	r.server.count(func(s *Stats) {
		s.Panics++
		r.retire()
	})
	for _, id := range r.evacuate() {
		// Leaving makes the records of the player's waiting shots, before it calls the game.
		guard(func() { r.dog.call(func() { r.match.Leave(id) }) })
	}
	if r.match != nil {
		guard(r.logShots)
		r.server.count(func(s *Stats) { s.Refusals += r.match.Stats().Refusals - r.stats.Refusals })
	}
}

// giveUp ends a room whose game has hung. The match still belongs to the goroutine that is stuck in it.
func (r *room[S, I]) giveUp(stack string, ended <-chan struct{}) {
	r.log.Error("hung", zap.String("detail", fmt.Sprintf("the game's code has not returned for %v", hangAfter)), zap.String("stack", stack))
	// Nothing can stop such a goroutine, and it may be spinning. So past a few of them the room's name stays
	// taken, and a game that always hangs cannot pile them up.
	const mostHung = 3
	reopens := r.server.hung.Add(1) < mostHung
	r.server.count(func(s *Stats) {
		if s.Hangs++; reopens {
			r.retire()
		}
	})
	r.evacuate()
	go func() {
		<-ended
		r.server.hung.Add(-1)
		r.server.count(func(*Stats) { r.retire() })
	}()
}

// evacuate tells every player that the room has failed, and frees their seats. It leaves the match alone.
func (r *room[S, I]) evacuate() (players []wire.PlayerID) {
	for id, st := range r.seats {
		if g := st.guest; g != nil {
			go g.close(errRoomFailed.Cause, errRoomFailed.Detail)
			r.detach(st, errRoomFailed)
		}
		r.vacate(st, errRoomFailed)
		players = append(players, id)
	}
	return players
}
