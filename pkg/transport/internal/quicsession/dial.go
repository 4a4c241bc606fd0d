package quicsession

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

// DialConfig says where to connect, and how.
type DialConfig struct {
	Addrs    []netip.AddrPort // of one server
	Socket   net.PacketConn   // used for the first address alone, and left open; with nil each gets its own
	TLS      *tls.Config
	Protocol int // the latest version to offer
	Streams  int // one-way streams that the server may have open

	http3 bool
}

// Dial tries the addresses side by side, since the server may listen on one family only. The session
// must be closed even if it has ended by itself.
func Dial(ctx context.Context, config DialConfig) (session.Session, error) {
	c, err := config.first(ctx)
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (config *DialConfig) first(ctx context.Context) (*connection, error) {
	const mostAddrs = 4
	count := min(len(config.Addrs), mostAddrs)
	if config.Socket != nil {
		count = 1
	}
	// The first address's head start spares a server on both families a handshake that would be abandoned.
	c, failures := race(ctx, count, 250*time.Millisecond, func(ctx context.Context, n int) (*connection, error) {
		c, err := config.dial(ctx, config.Addrs[n])
		if err != nil {
			return nil, fmt.Errorf("connecting to %s: %w", config.Addrs[n], err)
		}
		return c, nil
	}, func(c *connection) { c.Close(0, "") })
	if c != nil {
		return c, nil
	}
	if at := slices.IndexFunc(failures, answered); at >= 0 {
		return nil, failures[at]
	}
	return nil, errors.Join(failures...)
}

func (config *DialConfig) dial(ctx context.Context, addr netip.AddrPort) (*connection, error) {
	transport := &quic.Transport{Conn: config.Socket}
	if config.Socket == nil {
		network := "udp6"
		if addr.Addr().Is4() {
			network = "udp4"
		}
		socket, err := net.ListenUDP(network, nil)
		if err != nil {
			return nil, err
		}
		transport.Conn = socket
	}
	release := sync.OnceFunc(func() {
		_ = transport.Close()
		if config.Socket == nil {
			_ = transport.Conn.Close()
		}
	})

	// A handshake that meets a burst of loss backs off for seconds, so a slow one is joined by another.
	const handshakes, gap, longest = 4, 1500 * time.Millisecond, 7 * time.Second
	limited, cancel := context.WithTimeoutCause(ctx, longest, session.ErrNoAnswer)
	defer cancel()
	conn, failures := race(limited, handshakes, gap, func(ctx context.Context, _ int) (*quic.Conn, error) {
		return config.handshake(ctx, transport, addr)
	}, func(conn *quic.Conn) { _ = conn.CloseWithError(0, "") })
	if conn == nil {
		release()
		return nil, failures[max(slices.IndexFunc(failures, answered), 0)]
	}
	return newConnection(conn, release), nil
}

func (config *DialConfig) handshake(ctx context.Context, transport *quic.Transport, addr netip.AddrPort) (*quic.Conn, error) {
	trust, c := config.TLS.Clone(), settings(config.Streams)
	trust.NextProtos, c.HandshakeIdleTimeout = offer(config.Protocol), 5*time.Second
	limitUnread(c, 128<<10, 256<<10)
	if config.http3 {
		trust.NextProtos = []string{alpnHTTP3}
		allowHTTP3(c)
	}
	conn, err := transport.Dial(ctx, net.UDPAddrFromAddrPort(addr), trust, c)
	refused, isRefused := errors.AsType[*quic.TransportError](err)
	switch {
	case isRefused && refused.ErrorCode == quic.ConnectionRefused:
		// QUIC cannot carry a reason this early, and a server refuses this early for only one.
		err = &session.HandshakeError{Err: session.ErrBusy}
	case isRefused:
		err = &session.HandshakeError{Err: err, Final: refused.ErrorCode.IsCryptoError()}
	case errors.As(err, new(*quic.IdleTimeoutError)), errors.As(err, new(*quic.HandshakeTimeoutError)):
		err = session.ErrNoAnswer
	}
	return conn, err
}

// answered reports whether a handshake failed for a reason, which says more than silence does.
func answered(err error) bool { return errors.As(err, new(*session.HandshakeError)) }

// race starts attempts a gap apart until one succeeds or is answered, and discards any other successes.
func race[T any](ctx context.Context, count int, gap time.Duration,
	attempt func(ctx context.Context, n int) (*T, error), discard func(*T),
) (winner *T, failures []error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var mu sync.Mutex
	var attempts sync.WaitGroup
	for n := 0; n == 0 || ctx.Err() == nil; n++ {
		attempts.Go(func() {
			result, err := attempt(ctx, n)
			if err == nil || answered(err) {
				cancel()
			}
			mu.Lock()
			defer mu.Unlock()
			switch {
			case err != nil:
				failures = append(failures, err)
			case winner == nil:
				winner = result
			default:
				discard(result)
			}
		})
		if n == count-1 {
			break
		}
		select {
		case <-time.After(gap):
		case <-ctx.Done():
		}
	}
	attempts.Wait()
	return winner, failures
}
