//go:build !js

package transport

import (
	"net"

	"go.uber.org/zap"
	"golang.org/x/time/rate"
)

var rejections = []Rejection{
	TooManyHandshakes, HandshakeFailed, WrongOrigin, NoHello, BadHello, OtherVersion, OtherGame, NotAdmitted,
	ServerFull, AddressFull, TooManyRooms, RoomFull, MatchBegun, RoomFailed, Draining,
}

type rejection struct {
	reason Rejection
	detail string
}

func (r *rejection) Error() string { return r.detail }

// told is the detail that the client is given: the reason's word, then the prose.
func (r *rejection) told() string { return string(r.reason) + " " + r.detail }

// rejectionLog is one reason's share of the log, so that a flood of one cannot hide another.
type rejectionLog struct {
	rate     *rate.Limiter
	unlogged int
}

// rejected counts a rejection, and logs it unless there have been too many of its kind.
func (s *Server[S, I]) rejected(addr net.Addr, why *rejection) {
	const perSecond, burst = 2, 50
	s.mu.Lock()
	defer s.mu.Unlock()
	s.totals.Rejections[why.reason]++
	share := s.rejectionLogs[why.reason]
	if share == nil {
		share = &rejectionLog{rate: newLimiter(perSecond, burst)}
		s.rejectionLogs[why.reason] = share
	}
	if !share.rate.Allow() {
		share.unlogged++
		return
	}
	s.logUnlogged(why.reason, share)
	s.log.Warn("rejected", zap.Stringer("addr", addr), zap.String("reason", string(why.reason)), zap.String("detail", printable(why.detail)))
}

func (s *Server[S, I]) logUnlogged(reason Rejection, share *rejectionLog) {
	if share.unlogged > 0 {
		s.log.Warn("rejected_more", zap.String("reason", string(reason)), zap.Int("count", share.unlogged))
		share.unlogged = 0
	}
}
