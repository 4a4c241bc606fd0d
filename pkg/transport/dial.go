package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
)

// line is a QUIC connection and what carries it.
type line struct {
	socket    net.PacketConn // nil if it is the config's, which outlasts the line
	transport *quic.Transport
	conn      *quic.Conn
}

func (l *line) close(cause Cause) {
	if l.conn != nil {
		closeConn(l.conn, cause, "")
	}
	_ = l.transport.Close()
	if l.socket != nil {
		_ = l.socket.Close()
	}
}

func splitServer(server string) (host string, port uint16, err error) {
	host, portText, err := net.SplitHostPort(server)
	if err != nil {
		host, portText = strings.Trim(server, "[]"), "4433"
		if _, notIP := netip.ParseAddr(host); notIP != nil && strings.Contains(host, ":") {
			host = ""
		}
	}
	number, err := strconv.ParseUint(portText, 10, 16)
	if host == "" || err != nil || number == 0 {
		return "", 0, fmt.Errorf("the server's address must be HOST:PORT, not %q", server)
	}
	return host, uint16(number), nil
}

func resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	// Many a hosts file gives localhost one family only.
	if strings.EqualFold(host, "localhost") {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	if literal, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{literal}, nil
	}
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

// connect tries a name's addresses side by side, since the server may listen on one family only.
func connect(ctx context.Context, config *ClientConfig) (*line, error) {
	host, port, err := splitServer(config.Server)
	if err != nil {
		return nil, &ConfigError{err}
	}
	tlsConfig, err := config.tls(host)
	if err != nil {
		return nil, &ConfigError{err}
	}
	addrs, err := resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	const mostAddrs = 4
	if addrs = addrs[:min(len(addrs), mostAddrs)]; config.Conn != nil {
		addrs = addrs[:1]
	}

	// The first address's head start spares a server on both families a handshake that would be abandoned.
	l, failures := race(ctx, len(addrs), 250*time.Millisecond, func(ctx context.Context, n int) (*line, error) {
		return dialAddr(ctx, netip.AddrPortFrom(addrs[n].Unmap(), port), config.Conn, tlsConfig)
	}, func(l *line) { l.close(Quit) })
	if l != nil {
		return l, nil
	}
	if at := slices.IndexFunc(failures, answered); at >= 0 {
		return nil, failures[at]
	}
	return nil, errors.Join(failures...)
}

// answered reports whether a handshake failed for a reason, which says more than silence does.
func answered(err error) bool {
	return errors.As(err, new(*quic.TransportError)) || errors.Is(err, errBusy)
}

// race starts attempts a gap apart until one succeeds or is answered, and discards any other successes.
func race[T any](ctx context.Context, count int, gap time.Duration,
	attempt func(ctx context.Context, n int) (*T, error), discard func(*T),
) (winner *T, failures []error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var mu sync.Mutex
	var attempts sync.WaitGroup
	for n := 0; n == 0 || n < count && sleep(ctx, gap); n++ {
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
	}
	attempts.Wait()
	return winner, failures
}

func dialAddr(ctx context.Context, addr netip.AddrPort, socket net.PacketConn, tlsConfig *tls.Config) (l *line, err error) {
	l = &line{}
	if socket == nil {
		network := "udp6"
		if addr.Addr().Is4() {
			network = "udp4"
		}
		if socket, err = net.ListenUDP(network, nil); err != nil {
			return nil, fmt.Errorf("connecting to %s: %w", addr, err)
		}
		l.socket = socket
	}
	l.transport = &quic.Transport{Conn: socket}
	// A handshake that meets a burst of loss backs off for seconds, so a slow one is joined by another.
	const handshakes, gap, longest = 4, 1500 * time.Millisecond, 7 * time.Second
	limited, cancel := context.WithTimeoutCause(ctx, longest, errNoAnswer)
	defer cancel()
	var failures []error
	l.conn, failures = race(limited, handshakes, gap, func(ctx context.Context, _ int) (*quic.Conn, error) {
		return l.transport.Dial(ctx, net.UDPAddrFromAddrPort(addr), tlsConfig.Clone(), quicConfig())
	}, func(conn *quic.Conn) { closeConn(conn, Quit, "") })
	if l.conn == nil {
		l.close(Quit)
		return nil, fmt.Errorf("connecting to %s: %w", addr, advise(failures[max(slices.IndexFunc(failures, answered), 0)]))
	}
	return l, nil
}
