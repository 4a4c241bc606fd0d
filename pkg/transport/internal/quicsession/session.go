// Package quicsession carries sessions over QUIC. All that is particular to quic-go is here.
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

const (
	packetSize = 1200
	// leastHeader is the least that QUIC adds to a packet: flags, a number and the seal.
	leastHeader = 18
)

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
	conn     *quic.Conn
	protocol int
	acks     ackCarrier
	release  func() // frees what carries a client's connection

	seen    quic.ConnectionStats
	answers int
}

func newConnection(conn *quic.Conn, release func()) *connection {
	return &connection{
		conn: conn, release: release, acks: ackCarrier{epoch: time.Now()},
		protocol: slices.Index(alpns, conn.ConnectionState().TLS.NegotiatedProtocol) + 1,
	}
}

func (c *connection) Transport() string        { return "quic" }
func (c *connection) Protocol() int            { return c.protocol }
func (c *connection) RemoteAddr() net.Addr     { return c.conn.RemoteAddr() }
func (c *connection) Context() context.Context { return c.conn.Context() }

func (c *connection) Path() session.Path {
	now, before := c.conn.ConnectionStats(), c.seen
	c.seen = now
	// quic-go does not count acknowledgements, but each one moves its estimates of the round trip. Only
	// on a path with no jitter at all do they come to rest, and there any packet must do for one.
	const atRest = 20 * time.Microsecond
	moved := now.LatestRTT != before.LatestRTT || now.SmoothedRTT != before.SmoothedRTT || now.MeanDeviation != before.MeanDeviation
	// A rebinding resets the estimates to a made-up 100 ms, with no deviation.
	madeUp := now.MeanDeviation == 0 && now.LatestRTT != before.LatestRTT
	if moved && !madeUp || !moved && now.MeanDeviation < atRest && now.PacketsReceived != before.PacketsReceived {
		c.answers++
	}
	return session.Path{
		Answers: c.answers, RTT: now.LatestRTT, SmoothedRTT: now.SmoothedRTT, Window: int(now.CongestionWindow),
		Sent:     session.Traffic{Packets: int(now.PacketsSent), Bytes: int(now.BytesSent)},
		Received: session.Traffic{Packets: int(now.PacketsReceived), Bytes: int(now.BytesReceived)},
		Lost:     session.Traffic{Packets: int(now.PacketsLost), Bytes: int(now.BytesLost)},
		// Headers are most of the bare acknowledgements, which go out even when the window is full.
		Payload: int(now.BytesSent - leastHeader*now.PacketsSent),
	}
}

func (c *connection) SendDatagram(data []byte) error { return c.conn.SendDatagram(data) }
func (c *connection) Flush(more <-chan struct{})     { c.acks.offer(c.conn, more) }
func (c *connection) Interrupt()                     { c.acks.withdraw() }

func (c *connection) ReceiveDatagram() ([]byte, error) {
	data, err := c.conn.ReceiveDatagram(context.Background())
	if err != nil {
		// A datagram that came with the close can lose the race to wake this goroutine.
		data, err = c.conn.ReceiveDatagram(context.Background())
	}
	c.acks.received()
	return data, err
}

func (c *connection) OpenControl() (session.Stream, error) { return c.conn.OpenStream() }

func (c *connection) AcceptControl(ctx context.Context) (session.Stream, error) {
	return c.conn.AcceptStream(ctx)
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
	return receiveStream{stream}, err
}

type receiveStream struct{ *quic.ReceiveStream }

func (s receiveStream) Discard() { s.CancelRead(0) }

func (c *connection) Close(code int, reason string) {
	_ = c.conn.CloseWithError(quic.ApplicationErrorCode(code), reason)
	c.release()
}

func (c *connection) Err() error {
	err := context.Cause(c.conn.Context())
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
