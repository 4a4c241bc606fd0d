package transport

import (
	"bytes"
	"time"
)

const (
	// staleAfter is how long an unreliable message may wait for its turn.
	staleAfter  = 250 * time.Millisecond
	longestPoll = 8 * time.Millisecond
)

func (s *sender) queueLatest(data []byte, wait time.Duration) {
	if len(s.held) > 0 {
		s.held = s.held[:0]
		s.replaced.Add(1)
	}
	if wait > 0 {
		if s.held = append(s.held, data...); s.holding == nil {
			s.holding = time.AfterFunc(wait, s.endHold)
		} else {
			s.holding.Reset(wait)
		}
		return
	}
	if len(s.latest) > 0 {
		s.dropped.Add(1)
		s.replaced.Add(1)
	}
	s.latest = append(s.latest[:0], data...)
	s.wakeDatagramWriter()
}

func (s *sender) endHold() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if held := s.held; len(held) > 0 {
		s.held = held[:0]
		s.queueLatest(held, 0)
	}
}

func (s *sender) queueUnreliable(data []byte) {
	if len(s.unreliable) == queuedDatagrams {
		s.unreliable = s.unreliable[1:]
		s.dropped.Add(1)
	}
	s.unreliable = append(s.unreliable, arrival{time.Now(), bytes.Clone(data)})
	s.wakeDatagramWriter()
}

func (s *sender) wakeDatagramWriter() {
	wake(s.wakeDatagrams)
	s.session.Interrupt()
}

// writeDatagrams hands over only what can leave at once. A session's own queue cannot be emptied, so
// stale packets in it would hold up fresh ones for seconds after a stall.
func (s *sender) writeDatagrams() {
	var latest []byte
	ctx := s.session.Context()
	retry := time.AfterFunc(time.Hour, s.wakeDatagramWriter)
	defer retry.Stop()
	for range wakings(ctx, s.wakeDatagrams) {
		for wait := time.Millisecond; !s.takeLatest(&latest); wait = min(2*wait, longestPoll) {
			if s.addVerdicts(); !sleep(ctx, wait) {
				return
			}
		}
		// A failed send means that the session has ended, which ends the loop.
		sent := len(latest) > 0
		if sent {
			_ = s.session.SendDatagram(latest)
		}
		// A packet with a stream's data takes any acknowledgement along by itself.
		sent = !s.addVerdicts() && sent
		message, wait := s.takeUnreliable()
		for ; message != nil; message, wait = s.takeUnreliable() {
			_ = s.session.SendDatagram(message)
			sent = true
		}
		if wait > 0 {
			retry.Reset(wait)
		}
		if sent {
			s.session.Flush(s.wakeDatagrams)
		}
	}
}

// takeLatest swaps the buffer for the packet that waits, if any. It reports false if none may go yet.
func (s *sender) takeLatest(buffer *[]byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	left := s.session.Path().Payload
	if left < s.latestLeftAt || s.pacer.Holds() {
		s.observe()
		return false
	}
	if *buffer, s.latest = s.latest, (*buffer)[:0]; len(*buffer) > 0 {
		s.latestLeftAt = left + len(*buffer)
		s.pacer.NoteLatest()
	}
	return true
}

// takeUnreliable returns a message that may go now, or else when to ask again, or 0 if none waits.
func (s *sender) takeUnreliable() (message []byte, wait time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.unreliable) > 0 && time.Since(s.unreliable[0].at) > staleAfter {
		s.unreliable = s.unreliable[1:]
		s.dropped.Add(1)
	}
	if len(s.unreliable) == 0 {
		return nil, 0
	}
	s.observe()
	message = s.unreliable[0].data
	if wait = s.pacer.Wait(len(message)); wait > 0 {
		return nil, wait
	}
	s.pacer.Spend(len(message))
	s.unreliable = s.unreliable[1:]
	return message, 0
}
