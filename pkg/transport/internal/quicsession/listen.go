package quicsession

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"net"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

// ListenConfig sets up a listener.
type ListenConfig struct {
	Socket      net.PacketConn // closed with the listener
	Certificate tls.Certificate
	// ResetKey lets a server that has restarted with the same one tell its old clients so.
	ResetKey         [32]byte
	Gate             session.Gate
	HandshakeTimeout time.Duration
	Streams          int    // one-way streams that a client may have open
	HTTP3            *HTTP3 // nil takes native clients only
}

type listener struct {
	socket    net.PacketConn
	transport *quic.Transport
	accepted  *quic.Listener
	http3     *HTTP3
}

// Listen takes sessions of every version of the protocol.
func Listen(config ListenConfig) (session.Listener, error) {
	// Servers that share a key must not be able to reset each other's connections.
	_, port, _ := net.SplitHostPort(config.Socket.LocalAddr().String())
	resetKey := quic.StatelessResetKey(sha256.Sum256(append(config.ResetKey[:], port...)))
	transport := &quic.Transport{
		Conn: config.Socket, StatelessResetKey: &resetKey, VerifySourceAddress: config.Gate.MustProve,
		ConnContext: func(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
			return config.Gate.Enter(withPlainCause(ctx), client.RemoteAddr, client.AddrVerified)
		},
	}
	c := settings(config.Streams)
	c.HandshakeIdleTimeout = config.HandshakeTimeout / 2 // QUIC gives a whole handshake twice its idle time
	limitUnread(c, 32<<10, 64<<10)
	identity := &tls.Config{Certificates: []tls.Certificate{config.Certificate}, NextProtos: offer(len(alpns))}
	if config.HTTP3 != nil {
		allowHTTP3(c)
		identity.GetConfigForClient = config.HTTP3.identity
	}
	accepted, err := transport.Listen(identity, c)
	if err != nil {
		return nil, errors.Join(err, config.Socket.Close())
	}
	return &listener{config.Socket, transport, accepted, config.HTTP3}, nil
}

// withPlainCause gives the listener's closing the cause that a [session.Gate] knows it by.
func withPlainCause(ctx context.Context) context.Context {
	plain, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() {
		cause := context.Cause(ctx)
		if errors.Is(cause, quic.ErrTransportClosed) {
			cause = session.ErrStopped
		}
		cancel(cause)
	})
	return plain
}

func (l *listener) Accept(ctx context.Context) (session.Session, error) {
	conn, err := l.accepted.Accept(ctx)
	for ; err == nil && conn.ConnectionState().TLS.NegotiatedProtocol == alpnHTTP3; conn, err = l.accepted.Accept(ctx) {
		go l.http3.Serve(conn)
	}
	if err != nil {
		return nil, err
	}
	return newConnection(conn, func() {}), nil
}

func (l *listener) Addr() net.Addr { return l.socket.LocalAddr() }
func (l *listener) Close() error   { return errors.Join(l.transport.Close(), l.socket.Close()) }
