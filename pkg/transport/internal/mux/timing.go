package mux

import (
	"encoding/binary"
	"math"
	"time"
)

const (
	timingSize = 6
	noEcho     = math.MaxUint16
	// overdueAfter is how much later than usual an answer must be to mean that the carrier is holding frames.
	overdueAfter = ackAfter + 100*time.Millisecond
)

// timing measures round trips, which a browser does not tell a page. Every frame has the sender's clock,
// the newest clock that it has had from the peer, and how long it has had that: each is 16 bits of
// milliseconds. So time that a frame spends waiting for a busy page is not taken for a queue on the way.
type timing struct {
	epoch time.Time

	heard   uint16
	heardAt time.Time

	answers       int
	answered      time.Duration // when the newest frame that has been echoed was sent
	rtt, smoothed time.Duration
	unanswered    []time.Duration // when each datagram since then was sent, on a carrier that loses none
}

func (t *timing) clock(now time.Time) time.Duration {
	return now.Sub(t.epoch).Truncate(time.Millisecond)
}

func (t *timing) appendHeader(frame []byte, now time.Time) []byte {
	held := int64(noEcho)
	if !t.heardAt.IsZero() {
		held = min(max(now.Sub(t.heardAt).Milliseconds(), 0), noEcho)
	}
	frame = binary.BigEndian.AppendUint16(frame, uint16(t.clock(now).Milliseconds()))
	frame = binary.BigEndian.AppendUint16(frame, t.heard)
	return binary.BigEndian.AppendUint16(frame, uint16(held))
}

// takeHeader reports whether the header answers something new.
func (t *timing) takeHeader(header []byte, at time.Time) bool {
	stamp, echo, held := binary.BigEndian.Uint16(header), binary.BigEndian.Uint16(header[2:]), binary.BigEndian.Uint16(header[4:])
	if t.heardAt.IsZero() || int16(stamp-t.heard) > 0 {
		t.heard, t.heardAt = stamp, at
	}
	present := t.clock(time.Now())
	sent := present - time.Duration(uint16(present.Milliseconds())-echo)*time.Millisecond
	if held == noEcho || sent < 0 || t.answers > 0 && sent <= t.answered {
		return false
	}
	t.rtt = max(t.clock(at)-sent-time.Duration(held)*time.Millisecond, time.Millisecond)
	if t.answers++; t.answers == 1 {
		t.smoothed = t.rtt
	}
	t.answered, t.smoothed = sent, t.smoothed+(t.rtt-t.smoothed)/8
	for len(t.unanswered) > 0 && t.unanswered[0] <= sent {
		t.unanswered = t.unanswered[1:]
	}
	return true
}

// overdue reports whether a datagram should have been answered by now.
func (t *timing) overdue(now time.Time) bool {
	return len(t.unanswered) > 0 && t.clock(now)-t.unanswered[0] > t.smoothed+overdueAfter
}

func (t *timing) noteDatagram(now time.Time) {
	sent := t.clock(now)
	if last := len(t.unanswered) - 1; sent > t.answered && (last < 0 || t.unanswered[last] < sent) {
		t.unanswered = append(t.unanswered, sent)
	}
}
