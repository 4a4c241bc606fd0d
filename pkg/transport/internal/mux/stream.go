package mux

import (
	"io"
	"net"
	"time"
)

// stream is the control stream, or either end of a one-way stream.
type stream struct {
	all  *streams
	id   int64
	lane Lane // of the peer's one-way stream, control until its first frame

	unread           []byte
	ended, discarded bool
	readBy, writeBy  time.Time
}

func (st *stream) Read(into []byte) (int, error) {
	s := st.all.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := st.all.await(s.ctx, &st.readBy, func() bool { return len(st.unread) > 0 || st.ended }); err != nil {
		return 0, err
	} else if len(st.unread) == 0 {
		return 0, io.EOF
	}
	n := copy(into, st.unread)
	if st.unread = st.unread[n:]; len(st.unread) == 0 {
		st.unread = nil
	}
	st.all.noteRead(st.lane, n)
	return n, nil
}

func (st *stream) Discard() {
	st.change(func() {
		st.all.noteRead(st.lane, len(st.unread))
		st.unread, st.discarded = nil, true
	})
}

func (st *stream) Write(data []byte) (written int, err error) {
	for written < len(data) {
		n, err := st.reserve(len(data) - written)
		if err == nil {
			err = st.all.session.send(st.lane, kindData, varints(st.id, int64(st.lane)), data[written:written+n])
		}
		if err != nil {
			return written, err
		}
		written += n
	}
	return written, nil
}

// reserve waits for room in the peer's window, and returns how many of the bytes go in the next frame.
func (st *stream) reserve(wanted int) (int, error) {
	m, s := st.all, st.all.session
	s.mu.Lock()
	defer s.mu.Unlock()
	room := func() int64 { return m.credited.bytes[st.lane] + m.windows.out - m.sent.bytes[st.lane] }
	if s.ctx.Err() != nil {
		return 0, net.ErrClosed
	} else if err := m.await(s.ctx, &st.writeBy, func() bool { return room() > 0 }); err != nil {
		return 0, err
	}
	n := min(int64(wanted), room(), mostData)
	m.sent.bytes[st.lane] += n
	return int(n), nil
}

func (st *stream) Close() error {
	return st.all.session.send(st.lane, kindEnd, varints(st.id, int64(st.lane)))
}

func (st *stream) SetReadDeadline(t time.Time) error {
	st.change(func() { st.readBy = t })
	return nil
}

func (st *stream) SetWriteDeadline(t time.Time) error {
	st.change(func() { st.writeBy = t })
	return nil
}

func (st *stream) change(apply func()) {
	st.all.session.mu.Lock()
	defer st.all.session.mu.Unlock()
	apply()
	st.all.signal()
}
