package transport

import (
	"slices"
	"strings"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
)

// Closing a QUIC connection discards what is still on its way, and the reason itself can be lost.
// So the side that leaves sends a goodbye behind its ordered messages and another behind its other
// reliable ones, and the other side closes once it has everything before both.
//
// A goodbye is the msgpack string "cause detail". Every other message is an array.
const goodbyeMark = 0xd9 // str 8

func encodeGoodbye(cause Cause, detail string) []byte {
	text := clip(string(cause)+" "+detail, 255)
	return append([]byte{goodbyeMark, byte(len(text))}, text...)
}

// decodeGoodbye returns nil for any other message.
func decodeGoodbye(data []byte) *DisconnectError {
	if len(data) < 2 || data[0] != goodbyeMark || int(data[1]) != len(data)-2 {
		return nil
	}
	cause, detail, _ := strings.Cut(string(data[2:]), " ")
	if !slices.Contains(closeCodes, Cause(cause)) {
		return fromPeer(Failed, string(data[2:]))
	}
	return fromPeer(Cause(cause), detail)
}

// sayGoodbye ends the connection once what has been sent has arrived, or else after the wait.
func (p *peer) sayGoodbye(cause Cause, detail string, wait time.Duration) {
	// A peer that was already leaving has its own reason.
	if p.controlGoodbye.Load() == nil && p.conn.Context().Err() == nil {
		p.why.CompareAndSwap(nil, &DisconnectError{Cause: cause, Detail: detail})
	}
	for _, delivery := range [...]netcode.Delivery{netcode.Ordered, netcode.Reliable} {
		p.send(netcode.Packet{Delivery: delivery, Data: encodeGoodbye(cause, detail)})
	}
	sleep(p.conn.Context(), wait)
	closeConn(p.conn, cause, detail)
}

// refuse answers a hello with a goodbye. The peer has not been started.
func (p *peer) refuse(detail string) {
	_ = p.control.SetWriteDeadline(time.Now().Add(dismissalWait))
	if _, err := p.control.Write(appendFrame(nil, encodeGoodbye(Rejected, detail))); err == nil {
		sleep(p.conn.Context(), dismissalWait)
	}
}

// closeIfAllSaid is called as a goodbye arrives, and as a stream has been read.
func (p *peer) closeIfAllSaid() {
	if why := p.controlGoodbye.Load(); why != nil && p.streamGoodbye.Load() && p.reading.Load() == 0 {
		why = p.believe(why)
		p.close(why.Cause, why.Detail)
	}
}

// believe limits a client to the causes that are its to give.
func (p *peer) believe(why *DisconnectError) *DisconnectError {
	if p.throttle != nil && why.Cause != Timeout && why.Cause != Violation {
		return &DisconnectError{Cause: Quit, Detail: why.Detail}
	}
	return why
}
