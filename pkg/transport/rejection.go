package transport

import (
	"net"

	"go.uber.org/zap"
	"golang.org/x/time/rate"
)

// Rejection is why a server turned a newcomer away. A later server may give others.
type Rejection string

// The rejections.
const (
	TooManyHandshakes Rejection = "too_many_handshakes" // too many are under way, or they come too fast; counted by packet
	HandshakeFailed   Rejection = "handshake_failed"    // as when the client does not trust the certificate
	NoHello           Rejection = "no_hello"            // it did not come in time
	BadHello          Rejection = "bad_hello"           // it is malformed, or a name in it will not do
	OtherVersion      Rejection = "other_version"       // of the protocol
	OtherGame         Rejection = "other_game"          // another game, or another version of it
	NotAdmitted       Rejection = "not_admitted"        // by [ServerConfig.Admit]
	ServerFull        Rejection = "server_full"
	AddressFull       Rejection = "address_full"
	TooManyRooms      Rejection = "too_many_rooms"
	RoomFull          Rejection = "room_full"
	MatchBegun        Rejection = "match_begun" // and takes no latecomers
	RoomFailed        Rejection = "room_failed" // its game has panicked or hung
	Draining          Rejection = "draining"    // the server is stopping
)

var rejections = []Rejection{
	TooManyHandshakes, HandshakeFailed, NoHello, BadHello, OtherVersion, OtherGame, NotAdmitted,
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
