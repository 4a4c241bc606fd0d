package transport

import (
	"slices"
	"strings"
	"time"
)

// Closing a session discards what is still on its way, and the reason itself can be lost.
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

// sayGoodbye ends the session once what has been sent has arrived, or else after the wait.
func (p *peer) sayGoodbye(cause Cause, detail string, wait time.Duration) {
	// A peer that was already leaving has its own reason.
	if p.in.goodbye.Load() == nil && p.session.Err() == nil {
		p.why.CompareAndSwap(nil, &DisconnectError{Cause: cause, Detail: detail})
	}
	p.out.finish(encodeGoodbye(cause, detail))
	sleep(p.session.Context(), wait)
	p.close(cause, detail)
}
