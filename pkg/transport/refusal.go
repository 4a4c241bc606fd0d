package transport

import (
	"net"
	"time"

	"go.uber.org/zap"
)

// Refusal is why a server turned a newcomer away, from a closed list.
type Refusal string

// The refusals.
const (
	TooManyHandshakes Refusal = "handshakes"   // too many are under way, or they come too fast; counted by packet
	NoHello           Refusal = "no_hello"     // the handshake failed, or the hello did not come in time
	BadHello          Refusal = "bad_hello"    // it is malformed, or a name in it will not do
	OtherVersion      Refusal = "version"      // another version of the protocol
	OtherGame         Refusal = "schema"       // another version of the game
	NotAdmitted       Refusal = "not_admitted" // by [ServerConfig.Admit]
	ServerFull        Refusal = "server_full"
	AddressFull       Refusal = "address_full"
	TooManyRooms      Refusal = "rooms"
	RoomFull          Refusal = "room_full"
	RoomClosed        Refusal = "room_closed" // its match has begun, or it has crashed
	Draining          Refusal = "draining"    // the server is stopping
)

var refusals = []Refusal{
	TooManyHandshakes, NoHello, BadHello, OtherVersion, OtherGame, NotAdmitted,
	ServerFull, AddressFull, TooManyRooms, RoomFull, RoomClosed, Draining,
}

type rejection struct {
	reason Refusal
	detail string
}

func (r *rejection) Error() string { return r.detail }

// refusalLog is one reason's share of the log, so that a flood of one cannot hide another.
type refusalLog struct {
	bucket
	unlogged int
}

// rejected counts a refusal, and logs it unless there have been too many of its kind.
func (s *Server[S, I]) rejected(addr net.Addr, why *rejection) {
	const perSecond, burst = 2, 50
	s.mu.Lock()
	defer s.mu.Unlock()
	s.totals.Rejections[why.reason]++
	share := s.refusalLogs[why.reason]
	if share == nil {
		share = &refusalLog{bucket: newBucket(perSecond, burst)}
		s.refusalLogs[why.reason] = share
	}
	if !share.allow(time.Now()) {
		share.unlogged++
		return
	}
	s.logUnlogged(why.reason, share)
	s.log.Warn("rejected", zap.Stringer("addr", addr), zap.String("reason", string(why.reason)), zap.String("detail", printable(why.detail)))
}

func (s *Server[S, I]) logUnlogged(reason Refusal, share *refusalLog) {
	if share.unlogged > 0 {
		s.log.Warn("rejected_more", zap.String("reason", string(reason)), zap.Int("count", share.unlogged))
		share.unlogged = 0
	}
}
