// Package quicsession carries sessions over QUIC.
package quicsession

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

const packetSize = 1200

// alpns has the name of each version of the protocol, from 1.
var alpns = []string{"hindsight", "hindsight/2"}

// offer lists the versions up to the given one, with the preferred one first.
func offer(latest int) []string {
	names := slices.Clone(alpns[:latest])
	slices.Reverse(names)
	return names
}

func settings(streams int) *quic.Config {
	return &quic.Config{
		EnableDatagrams: true,
		// The least that QUIC allows, so that the handshake gets through a tunnel. No datagram needs more.
		InitialPacketSize: packetSize, DisablePathMTUDiscovery: true,
		MaxIdleTimeout: session.IdleTimeout, KeepAlivePeriod: session.IdleTimeout / 4,
		// The control stream, and the peer's ackCarrier.
		MaxIncomingStreams: 2, MaxIncomingUniStreams: int64(streams),
	}
}

// limitUnread bounds what a peer can leave in this end's memory.
func limitUnread(c *quic.Config, inStream, inAll uint64) {
	c.InitialStreamReceiveWindow, c.MaxStreamReceiveWindow = inStream, inStream
	c.InitialConnectionReceiveWindow, c.MaxConnectionReceiveWindow = inAll, inAll
}

type connection struct {
	*Gauge
	conn     *quic.Conn
	protocol int
	acks     ackCarrier
	release  func() // frees what carries a client's connection
}

func newConnection(conn *quic.Conn, release func()) *connection {
	return &connection{
		Gauge: NewGauge(conn), conn: conn, release: release, acks: ackCarrier{epoch: time.Now()},
		protocol: slices.Index(alpns, conn.ConnectionState().TLS.NegotiatedProtocol) + 1,
	}
}

func (c *connection) Transport() string        { return "quic" }
func (c *connection) Protocol() int            { return c.protocol }
func (c *connection) RemoteAddr() net.Addr     { return c.conn.RemoteAddr() }
func (c *connection) AckDelay() time.Duration  { return ackDelay }
func (c *connection) Context() context.Context { return c.conn.Context() }

func (c *connection) SendDatagram(data []byte) error { return c.conn.SendDatagram(data) }
func (c *connection) Flush(more <-chan struct{})     { c.acks.offer(c.conn, more) }
func (c *connection) Interrupt()                     { c.acks.withdraw() }

func (c *connection) ReceiveDatagram() ([]byte, time.Time, error) {
	data, err := c.conn.ReceiveDatagram(context.Background())
	if err != nil {
		// A datagram that came with the close can lose the race to wake this goroutine.
		data, err = c.conn.ReceiveDatagram(context.Background())
	}
	c.acks.received()
	return data, time.Now(), err
}

func (c *connection) OpenControl() (session.Stream, error) { return c.conn.OpenStream() }

func (c *connection) AcceptControl(ctx context.Context) (session.Stream, error) {
	stream, err := c.conn.AcceptStream(ctx)
	if err == nil {
		stream.ReleaseStreamCredit()
	}
	return stream, err
}

func (c *connection) OpenStream(urgent bool) (io.WriteCloser, error) {
	stream, err := c.conn.OpenUniStreamSync(c.conn.Context())
	if err == nil && urgent {
		stream.SetPriority(0, true)
	}
	return stream, err
}

func (c *connection) AcceptStream() (session.ReceiveStream, error) {
	stream, err := c.conn.AcceptUniStream(context.Background())
	if err == nil {
		stream.ReleaseStreamCredit() // a port that is shared with WebTransport does not do so by itself
	}
	return receiveStream{stream}, err
}

type receiveStream struct{ *quic.ReceiveStream }

func (s receiveStream) Discard() { s.CancelRead(0) }

func (c *connection) Close(code int, reason string) {
	_ = c.conn.CloseWithError(quic.ApplicationErrorCode(code), reason)
	c.release()
}

func (c *connection) Err() error { return Err(c.conn) }

// Err is why a connection has ended, as for a [session.Session].
func Err(conn *quic.Conn) error {
	err := context.Cause(conn.Context())
	if closed, ok := errors.AsType[*quic.ApplicationError](err); ok {
		const mostCode = 1 << 30 // fits any int, and is no known cause
		return &session.ClosedError{Code: int(min(closed.ErrorCode, mostCode)), Reason: closed.ErrorMessage, Remote: closed.Remote}
	}
	switch {
	case errors.As(err, new(*quic.IdleTimeoutError)):
		return session.ErrIdle
	case errors.As(err, new(*quic.StatelessResetError)):
		return session.ErrReset
	}
	return err
}
