package transport

import (
	"bytes"
	"io"
	"time"

	"github.com/hindsight/hindsight/pkg/transport/internal/pace"
	"github.com/hindsight/hindsight/pkg/wire"
)

// longestWait is the most that a piece waits on a path that answers. The largest message then ends
// well within its streamTimeout.
const longestWait = streamTimeout * 2 / 3 / (wire.MaxMessage / pace.LeastPiece)

func (s *sender) take(b *backlog) (messages [][]byte, last bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	messages, b.messages = b.messages, nil
	return messages, b.last
}

// eagerWriter is a stream that can be written without waiting, as QUIC's can.
type eagerWriter interface{ TryWriteAll([]byte) error }

// addVerdicts is for just after a snapshot is handed over, so that the verdicts share its packet. It
// reports whether they did; any that must wait are left to their own writer.
func (s *sender) addVerdicts() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.verdicts.messages) == 0 {
		return false
	}
	frames := bytes.Join(s.verdicts.messages, nil)
	if s.idleLane == nil || s.idleLane.TryWriteAll(frames) != nil {
		wake(s.verdicts.wake)
		return false
	}
	s.verdicts.messages = nil
	s.noteWritten(len(frames))
	return true
}

func (s *sender) writeVerdicts(lane io.WriteCloser) {
	// Only a peer that discards the lane makes a write fail while the session lasts.
	_, _ = lane.Write([]byte{laneMark, verdictLane})
	eager, _ := lane.(eagerWriter)
	setIdle := func(lane eagerWriter) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.idleLane = lane
	}
	setIdle(eager)
	for range wakings(s.session.Context(), s.verdicts.wake) {
		setIdle(nil)
		verdicts, last := s.take(&s.verdicts)
		frames := bytes.Join(verdicts, nil)
		_, _ = lane.Write(frames)
		if s.wrote(len(frames)); last {
			_ = lane.Close()
		} else {
			setIdle(eager)
		}
	}
}

func (s *sender) writeOrdered() {
	for range wakings(s.session.Context(), s.ordered.wake) {
		frames, _ := s.take(&s.ordered)
		if err := s.writePaced(s.control, bytes.Join(frames, nil)); err != nil {
			closeSession(s.session, Violation, "writing a stream: "+err.Error())
			return
		}
	}
}

func (s *sender) writeReliable() {
	for range wakings(s.session.Context(), s.reliable.wake) {
		messages, _ := s.take(&s.reliable)
		for _, message := range messages {
			stream, err := s.session.OpenStream(false)
			if err != nil {
				return
			}
			// Only a peer that cancels the stream makes these fail, and then it does not want the message.
			_ = s.writePaced(stream, message)
			_ = stream.Close()
		}
	}
}

func (s *sender) writePaced(stream io.Writer, data []byte) (err error) {
	defer func() { s.wrote(len(data)) }() // what an error leaves is not waiting either
	for since := time.Now(); len(data) > 0 && err == nil; {
		piece, wait := s.grant(len(data), time.Since(since))
		if wait == 0 {
			_, err = stream.Write(data[:piece])
			s.wrote(piece)
			data, since = data[piece:], time.Now()
		} else if !sleep(s.session.Context(), wait) {
			err = s.session.Err()
		}
	}
	return err
}

// grant returns how many of the waiting bytes may be written now, or else when to ask again.
func (s *sender) grant(waiting int, waited time.Duration) (piece int, wait time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.observe()
	piece = min(waiting, s.pacer.Piece())
	overdue := waited >= longestWait && !s.pacer.Silent()
	if wait = s.pacer.Wait(piece); wait > 0 && !overdue {
		return 0, wait
	}
	s.pacer.Spend(piece)
	return piece, 0
}

func (s *sender) wrote(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noteWritten(n)
}

func (s *sender) noteWritten(n int) {
	if s.written += n; s.unsent <= maxUnsent {
		s.unsent -= n
	}
}
