package pace

import (
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

const (
	// ipHeaders is what UDP and IPv4 add to a packet. The link carries them, and a window leaves them out.
	ipHeaders = 28
	// mostMarks bounds a flight's memory. Past it, the newest mark moves.
	mostMarks = 512
)

// mark is how much had been sent by a time.
type mark struct {
	at           time.Duration
	bytes, wired float64 // without and with ipHeaders
}

func wired(t session.Traffic) float64 { return float64(t.Bytes + ipHeaders*t.Packets) }

// flight works out what has been acknowledged from round trips alone: an answer that took d is for
// what was sent d ago, and all that was sent before that has arrived or is lost.
type flight struct {
	answered mark
	marks    []mark // later than answered
}

func (f *flight) sent() mark {
	if len(f.marks) == 0 {
		return f.answered
	}
	return f.marks[len(f.marks)-1]
}

func (f *flight) note(now time.Duration, sent session.Traffic) {
	if n := len(f.marks); n == mostMarks || n > 1 && now-f.marks[n-2].at < 2*time.Millisecond {
		f.marks = f.marks[:n-1]
	}
	f.marks = append(f.marks, mark{now, float64(sent.Bytes), wired(sent)})
}

func (f *flight) answer(sentAt time.Duration) {
	done := 0
	for ; done < len(f.marks) && f.marks[done].at <= sentAt; done++ {
		f.answered = f.marks[done]
	}
	f.marks = slices.Delete(f.marks, 0, done)
	if from := f.answered; len(f.marks) > 0 && sentAt > from.at {
		to := f.marks[0]
		part := float64(sentAt-from.at) / float64(to.at-from.at)
		f.answered = mark{sentAt, from.bytes + part*(to.bytes-from.bytes), from.wired + part*(to.wired-from.wired)}
	}
}

func (f *flight) unanswered() float64 { return f.sent().bytes - f.answered.bytes }
