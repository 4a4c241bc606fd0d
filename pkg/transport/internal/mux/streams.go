package mux

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

const (
	// The windows are how many unread bytes an end will hold for each lane.
	serverWindow, clientWindow = 32 << 10, 128 << 10
	// mostWaiting is how many one-way streams may have been opened and not accepted.
	mostWaiting = 64
	controlID   = 0 // one-way streams count from 1, in each direction
)

var errOverrun = fmt.Errorf("%w: it sent more than it had credit for", session.ErrViolation)

type windows struct{ in, out int64 }

// progress is how far one direction has got: bytes in each lane, and one-way streams.
type progress struct {
	bytes   [StreamLanes]int64
	streams int64
}

// streams is a session's streams and their flow control. The session's lock guards it.
type streams struct {
	session *Session
	windows windows
	changed chan struct{} // closed when a call that waits should look again; nil if none waits

	sent, credited      progress
	arrived, read, told progress

	control *stream
	open    map[int64]*stream // the peer's, until each ends
	waiting []*stream
}

func (m *streams) init(s *Session, w windows) {
	*m = streams{session: s, windows: w, control: &stream{all: m, lane: control}}
	m.open = map[int64]*stream{controlID: m.control}
}

func (m *streams) signal() {
	if m.changed != nil {
		close(m.changed)
		m.changed = nil
	}
}

// await is called with the lock, and returns with it. The deadline may change meanwhile.
func (m *streams) await(ctx context.Context, deadline *time.Time, ready func() bool) error {
	for !ready() {
		if m.session.ctx.Err() != nil {
			return net.ErrClosed
		} else if ctx.Err() != nil {
			return ctx.Err()
		}
		var expired <-chan time.Time
		if !deadline.IsZero() {
			if !time.Now().Before(*deadline) {
				return os.ErrDeadlineExceeded
			}
			expired = time.After(time.Until(*deadline))
		}
		if m.changed == nil {
			m.changed = make(chan struct{})
		}
		changed := m.changed
		m.session.mu.Unlock()
		select {
		case <-changed:
		case <-expired:
		case <-ctx.Done():
		case <-m.session.ctx.Done():
		}
		m.session.mu.Lock()
	}
	return nil
}

func (m *streams) takeData(body []byte, last bool) error {
	var id, lane int64
	data, err := numbers(body, &id, &lane)
	switch {
	case err != nil, lane >= int64(StreamLanes), (id == controlID) != (Lane(lane) == control):
		return errMalformed
	case id > m.read.streams+mostWaiting:
		return errOverrun
	}
	// Lanes overtake each other, so a stream opens all that come before it.
	for m.arrived.streams < id {
		m.arrived.streams++
		st := &stream{all: m}
		m.open[m.arrived.streams], m.waiting = st, append(m.waiting, st)
	}
	st := m.open[id]
	if st == nil || st.lane != control && st.lane != Lane(lane) {
		return errMalformed
	}
	if m.arrived.bytes[lane] += int64(len(data)); m.arrived.bytes[lane] > m.read.bytes[lane]+m.windows.in {
		return errOverrun
	}
	if st.lane, st.ended = Lane(lane), last; last {
		delete(m.open, id)
	}
	if st.discarded {
		m.noteRead(st.lane, len(data))
	} else {
		st.unread = append(st.unread, data...)
	}
	m.signal()
	return nil
}

func (m *streams) takeCredit(body []byte) error {
	c := &m.credited
	_, err := numbers(body, &c.bytes[control], &c.bytes[urgent], &c.bytes[ordinary], &c.streams)
	m.signal()
	return err
}

func (m *streams) noteRead(lane Lane, n int) {
	if m.read.bytes[lane] += int64(n); m.worthTelling() {
		wake(m.session.chores)
	}
}

func (m *streams) worthTelling() bool {
	for lane, read := range m.read.bytes {
		if read-m.told.bytes[lane] >= m.windows.in/4 {
			return true
		}
	}
	return m.read.streams-m.told.streams >= mostWaiting/4
}

// creditDue returns the body of a credit frame, or nil if there is little to tell.
func (m *streams) creditDue() []byte {
	if !m.worthTelling() {
		return nil
	}
	m.told = m.read
	return varints(m.told.bytes[control], m.told.bytes[urgent], m.told.bytes[ordinary], m.told.streams)
}

// OpenControl returns the control stream, which is always there.
func (s *Session) OpenControl() (session.Stream, error) { return s.streams.control, nil }

// AcceptControl waits for the first of the client's bytes.
func (s *Session) AcceptControl(ctx context.Context) (session.Stream, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := &s.streams
	return m.control, m.await(ctx, new(time.Time), func() bool { return m.arrived.bytes[control] > 0 })
}

// OpenStream waits until the peer allows another.
func (s *Session) OpenStream(isUrgent bool) (io.WriteCloser, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := &s.streams
	if err := m.await(s.ctx, new(time.Time), func() bool { return m.sent.streams < m.credited.streams+mostWaiting }); err != nil {
		return nil, err
	}
	m.sent.streams++
	if isUrgent {
		return &stream{all: m, id: m.sent.streams, lane: urgent}, nil
	}
	return &stream{all: m, id: m.sent.streams, lane: ordinary}, nil
}

// AcceptStream returns the peer's one-way streams in order.
func (s *Session) AcceptStream() (session.ReceiveStream, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := &s.streams
	if err := m.await(s.ctx, new(time.Time), func() bool { return len(m.waiting) > 0 }); err != nil {
		return nil, err
	}
	st := m.waiting[0]
	m.waiting[0], m.waiting = nil, m.waiting[1:]
	m.read.streams++
	m.noteRead(ordinary, 0)
	return st, nil
}
