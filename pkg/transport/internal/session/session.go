// Package session is what package transport needs of a connection, whatever carries it: datagrams,
// streams, a close with a cause, and what is known of the path.
package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"
)

// IdleTimeout is how long a session outlasts its peer's silence.
const IdleTimeout = 10 * time.Second

// Session is one end of a connection whose handshake is done. Once it has ended, every call that
// waits returns an error, and streams return one that is [net.ErrClosed].
//
// One goroutine at a time may send datagrams, and one may ask for the Path. All else is safe for
// concurrent use.
type Session interface {
	// Transport names what carries the session, for the log.
	Transport() string
	// Protocol is the version of the wire protocol that the two ends agreed on.
	Protocol() int
	RemoteAddr() net.Addr
	Path() Path
	// AckDelay is how long an acknowledgement is kept for a datagram to take along, or 0 if that is not known.
	AckDelay() time.Duration

	// SendDatagram may wait for room. It does not keep the data.
	SendDatagram(data []byte) error
	// Flush follows a run of SendDatagram. It may wait for them to leave, but not while more has
	// an element, nor past a call of Interrupt.
	Flush(more <-chan struct{})
	Interrupt()
	ReceiveDatagram() (data []byte, arrived time.Time, err error)

	// The client opens the control stream, and the server accepts it.
	OpenControl() (Stream, error)
	AcceptControl(ctx context.Context) (Stream, error)
	// OpenStream waits until the peer allows another one-way stream. What is written to an urgent one
	// leaves before what is written to others.
	OpenStream(urgent bool) (io.WriteCloser, error)
	// AcceptStream returns the peer's one-way streams in the order that they were opened.
	AcceptStream() (ReceiveStream, error)

	// Close ends the session at once, and discards what is on its way.
	Close(code int, reason string)
	// Context ends with the session.
	Context() context.Context
	// Err is nil while the session lasts. Then it is a [*ClosedError], [ErrIdle], [ErrReset],
	// [ErrViolation] or a fault.
	Err() error
}

// Stream is reliable and ordered, in both directions.
type Stream interface {
	io.ReadWriter
	SetReadDeadline(time.Time) error
	SetWriteDeadline(time.Time) error
}

// ReceiveStream is the far end of a one-way stream.
type ReceiveStream interface {
	io.Reader
	SetReadDeadline(time.Time) error
	// Discard drops the rest, and tells the sender to stop.
	Discard()
}

// Path is what an end knows of the way to its peer. The counts are totals.
type Path struct {
	// Answers grows when something newly sent has been acknowledged, and RTT is how long that took.
	Answers          int
	RTT, SmoothedRTT time.Duration
	// Window is how many bytes the carrier lets be unacknowledged, or 0 if it does not say.
	Window int

	Sent, Received, Lost Traffic
	// Payload grows by at least the size of each datagram as it leaves, and hardly at all while none can.
	Payload int
}

// Traffic counts packets, and their bytes without the UDP and IP headers.
type Traffic struct{ Packets, Bytes int }

// ClosedError is the end of a session by a call of Close.
type ClosedError struct {
	Code   int
	Reason string
	Remote bool // the peer made the call
}

func (e *ClosedError) Error() string { return fmt.Sprintf("closed with code %d: %s", e.Code, e.Reason) }

// Why a session ended, or never began.
var (
	ErrIdle      = fmt.Errorf("nothing was heard for %v", IdleTimeout)
	ErrReset     = errors.New("the server has restarted, or has given this connection up")
	ErrViolation = errors.New("the peer broke the protocol")
	ErrStopped   = errors.New("the listener was closed")
	ErrNoAnswer  = errors.New("no answer; check that the server runs there and that the port is open for UDP")
	ErrBusy      = errors.New("the server has too many handshakes under way, in all or from this address; try again shortly")
)

// HandshakeError is a handshake that the server answered, and that failed all the same.
type HandshakeError struct {
	Err   error
	Final bool // another try would end the same way, as when the certificate is not trusted
}

func (e *HandshakeError) Error() string { return e.Err.Error() }
func (e *HandshakeError) Unwrap() error { return e.Err }
