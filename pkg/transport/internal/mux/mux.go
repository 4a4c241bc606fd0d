// Package mux makes a session of a carrier that only moves frames, as WebSocket and a browser's
// WebTransport do. It adds what they lack or hide: streams that cannot hold each other up, round trips,
// an idle timeout, and a close with a cause. It has no socket, and builds for a browser.
package mux

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/hindsight/hindsight/pkg/transport/internal/session"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Lane is a way through a carrier. The frames of each arrive in order, except for Datagrams on a lossy one.
type Lane int

// The lanes. The first [StreamLanes] are reliable.
const (
	control Lane = iota
	urgent
	ordinary
	Datagrams
	StreamLanes = int(Datagrams)
)

// Carrier moves frames. It is safe for concurrent use.
type Carrier interface {
	// Send may wait for room, though not for ever. It does not keep the frame.
	Send(lane Lane, frame []byte) error
	// Run passes on each frame, with when it arrived, until the carrier ends. It does not use the frame again.
	Run(receive func(frame []byte, at time.Time)) error
	// Close ends the carrier at once, and every call that waits on it.
	Close()
}

// Config describes a carrier.
type Config struct {
	Transport string
	Remote    func() net.Addr
	// Lossy says that the carrier drops the datagrams that it cannot deliver. Any other would queue them.
	Lossy bool
	// Path is the carrier's own knowledge of the way to the peer, if it has any.
	Path func() session.Path
}

const (
	// ackAfter is how long an end may have been quiet before it answers a frame with one that has nothing
	// else to say. It is checked as frames arrive, since a hidden page has no timers to speak of.
	ackAfter = 60 * time.Millisecond
	// An end looks at its session this often, and pings a peer that has been quiet for some looks.
	lookEvery, pingAfterLooks = 500 * time.Millisecond, 4
	// linger is how long a carrier is kept for a close to get through.
	linger          = time.Second
	queuedDatagrams = 128
)

type datagram struct {
	data []byte
	at   time.Time
}

// Session is a [session.Session].
type Session struct {
	carrier   Carrier
	config    Config
	ctx       context.Context
	end       context.CancelCauseFunc
	opened    chan struct{}
	stopped   chan struct{} // closed once the carrier has ended
	datagrams chan datagram
	answered  chan struct{}
	chores    chan struct{}

	mu       sync.Mutex
	protocol int
	timing   timing
	streams  streams
	path     session.Path
	sentAt   time.Time
	quiet    int // looks since the peer was heard
	looks    *time.Timer
	ackDue   bool
	pingDue  bool
}

func start(ctx context.Context, carrier Carrier, config Config, protocol int, windows windows) *Session {
	s := &Session{
		carrier: carrier, config: config, protocol: protocol, timing: timing{epoch: time.Now()},
		opened: make(chan struct{}), stopped: make(chan struct{}), datagrams: make(chan datagram, queuedDatagrams),
		answered: make(chan struct{}, 1), chores: make(chan struct{}, 1),
	}
	s.ctx, s.end = context.WithCancelCause(context.WithoutCancel(ctx))
	s.streams.init(s, windows)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.looks = time.AfterFunc(lookEvery, s.look)
	go s.doChores()
	go func() {
		defer close(s.stopped)
		s.abort(fmt.Errorf("the connection was lost: %w", carrier.Run(s.receive)))
		s.looks.Stop()
	}()
	return s
}

// Accept is the server's end. The session's context has the values of the one given.
func Accept(ctx context.Context, carrier Carrier, config Config, protocol int) *Session {
	s := start(ctx, carrier, config, protocol, windows{in: serverWindow, out: clientWindow})
	_ = s.send(control, kindOpen, varints(int64(protocol))) // a failure ends the session
	return s
}

// Open is the client's end. It waits for the server to choose a version of the protocol.
func Open(ctx context.Context, carrier Carrier, config Config) (session.Session, error) {
	s := start(context.Background(), carrier, config, 0, windows{in: clientWindow, out: serverWindow})
	select {
	case <-s.opened:
		return s, nil
	case <-s.ctx.Done():
		return nil, s.Err()
	case <-ctx.Done():
		s.abort(ctx.Err())
		return nil, ctx.Err()
	}
}

// Transport names the carrier.
func (s *Session) Transport() string { return s.config.Transport }

// RemoteAddr is the peer's.
func (s *Session) RemoteAddr() net.Addr { return s.config.Remote() }

// Context ends with the session.
func (s *Session) Context() context.Context { return s.ctx }

// Err is why it ended.
func (s *Session) Err() error { return context.Cause(s.ctx) }

// AckDelay is not known, since a browser does the acknowledging.
func (s *Session) AckDelay() time.Duration { return 0 }

// Flush has nothing to do, since datagrams are not gathered.
func (s *Session) Flush(<-chan struct{}) {}

// Interrupt has nothing to do either.
func (s *Session) Interrupt() {}

// Protocol is the version that the server chose.
func (s *Session) Protocol() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.protocol
}

// Path counts frames as packets, unless the carrier knows better.
func (s *Session) Path() session.Path {
	if s.config.Path != nil {
		return s.config.Path()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	path := s.path
	path.Answers, path.RTT, path.SmoothedRTT = s.timing.answers, s.timing.rtt, s.timing.smoothed
	return path
}

// Close waits until the peer has been told, or for a second.
func (s *Session) Close(code int, reason string) {
	closed := &session.ClosedError{Code: code, Reason: reason}
	if s.end(closed); errors.Is(s.Err(), closed) {
		giveUp := time.AfterFunc(linger, s.carrier.Close)
		defer giveUp.Stop()
		_ = s.send(urgent, kindClose, varints(int64(code)), []byte(reason))
	}
	<-s.stopped
}

// abort ends the session without a word.
func (s *Session) abort(cause error) {
	s.end(cause)
	s.carrier.Close()
}

// SendDatagram waits while the carrier is holding earlier ones, which could only go stale behind them.
func (s *Session) SendDatagram(data []byte) error {
	if !s.config.Lossy {
		if err := s.awaitAnswers(); err != nil {
			return err
		}
	}
	err := s.send(Datagrams, kindDatagram, data)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.path.Payload += len(data)
	return err
}

func (s *Session) awaitAnswers() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.timing.overdue(time.Now()) && s.ctx.Err() == nil {
		s.pingDue = true // the peer may only have had nothing to say
		wake(s.chores)
		s.mu.Unlock()
		select {
		case <-s.answered:
		case <-s.ctx.Done():
		}
		s.mu.Lock()
	}
	s.timing.noteDatagram(time.Now())
	return s.Err()
}

// ReceiveDatagram also gives those that came before the session's end.
func (s *Session) ReceiveDatagram() ([]byte, time.Time, error) {
	select {
	case d := <-s.datagrams:
		return d.data, d.at, nil
	case <-s.ctx.Done():
	}
	select {
	case d := <-s.datagrams:
		return d.data, d.at, nil
	default:
		return nil, time.Time{}, s.Err()
	}
}

func (s *Session) send(lane Lane, k kind, body ...[]byte) error {
	size := headerSize
	for _, part := range body {
		size += len(part)
	}
	frame := append(make([]byte, 0, size), byte(k))
	s.mu.Lock()
	s.sentAt, s.ackDue = time.Now(), false
	frame = s.timing.appendHeader(frame, s.sentAt)
	s.path.Sent.Packets++
	s.path.Sent.Bytes += size
	s.mu.Unlock()
	for _, part := range body {
		frame = append(frame, part...)
	}
	if err := s.carrier.Send(lane, frame); err != nil {
		// The peer's close may be among what has yet to be read.
		select {
		case <-s.stopped:
		case <-time.After(linger):
			s.abort(fmt.Errorf("the connection was lost: %w", err))
		}
		return net.ErrClosed
	}
	return nil
}

// receive never waits, so that nothing that the peer sends can keep an answer from being read.
func (s *Session) receive(frame []byte, at time.Time) {
	s.mu.Lock()
	err := s.take(frame, at)
	s.mu.Unlock()
	if err != nil {
		s.abort(err)
	}
}

func (s *Session) take(frame []byte, at time.Time) error {
	if len(frame) < headerSize || len(frame) > MaxFrame {
		return errMalformed
	}
	k, body := kind(frame[0]), frame[headerSize:]
	if k == kindClose {
		return decodeClose(body)
	}
	s.quiet = 0
	s.path.Received.Packets++
	s.path.Received.Bytes += len(frame)
	if s.timing.takeHeader(frame[1:], at) {
		wake(s.answered)
	}
	if k == kindPing || k != kindAck && time.Since(s.sentAt) > ackAfter {
		s.ackDue = true
		wake(s.chores)
	}
	switch k {
	case kindOpen:
		return s.takeOpen(body)
	case kindDatagram:
		select {
		case s.datagrams <- datagram{body, at}:
		default:
		}
	case kindData, kindEnd:
		return s.streams.takeData(body, k == kindEnd)
	case kindCredit:
		return s.streams.takeCredit(body)
	}
	return nil
}

func (s *Session) takeOpen(body []byte) error {
	var protocol int64
	if _, err := numbers(body, &protocol); err != nil || s.protocol != 0 || protocol < wire.Version || protocol > wire.LatestVersion {
		return errMalformed
	}
	s.protocol = int(protocol)
	close(s.opened)
	return nil
}

// look counts its own calls, not time, so that a page that was frozen reads what came meanwhile before it gives up.
func (s *Session) look() {
	s.mu.Lock()
	s.quiet++
	idle := s.quiet > int(session.IdleTimeout/lookEvery)
	if s.quiet >= pingAfterLooks {
		s.pingDue = true
		wake(s.chores)
	}
	if s.ctx.Err() == nil {
		s.looks.Reset(lookEvery)
	}
	s.mu.Unlock()
	if idle {
		s.abort(session.ErrIdle)
	}
}

// doChores sends the frames that nobody is waiting to send.
func (s *Session) doChores() {
	for {
		select {
		case <-s.chores:
		case <-s.ctx.Done():
			return
		}
		s.mu.Lock()
		credit, ping, ack := s.streams.creditDue(), s.pingDue, s.ackDue
		s.pingDue = false
		s.mu.Unlock()
		if credit != nil {
			_ = s.send(urgent, kindCredit, credit)
		}
		if ping {
			_ = s.send(Datagrams, kindPing)
		} else if ack {
			_ = s.send(Datagrams, kindAck)
		}
	}
}

func wake(worker chan struct{}) {
	select {
	case worker <- struct{}{}:
	default:
	}
}
