package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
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
	addrs, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	const mostAddrs = 4
	if addrs = addrs[:min(len(addrs), mostAddrs)]; config.Conn != nil {
		addrs = addrs[:1]
	}

	type attempt struct {
		line *line
		err  error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	attempts := make(chan attempt)
	for n, addr := range addrs {
		go func() {
			// The head start spares a server on both families a handshake that would be abandoned.
			if n > 0 && !sleep(ctx, time.Duration(n)*250*time.Millisecond) {
				attempts <- attempt{nil, ctx.Err()}
				return
			}
			l, err := dialAddr(ctx, netip.AddrPortFrom(addr.Unmap(), port), config.Conn, tlsConfig.Clone())
			attempts <- attempt{l, err}
		}()
	}
	var winner *line
	var failures []error
	for range addrs {
		switch a := <-attempts; {
		case a.err != nil:
			failures = append(failures, a.err)
		case winner == nil:
			winner = a.line
			cancel()
		default:
			a.line.close(Quit)
		}
	}
	if winner != nil {
		return winner, nil
	}
	// An address that answered has more to say than one that did not.
	for _, failure := range failures {
		if errors.As(failure, new(*quic.TransportError)) || errors.Is(failure, errBusy) {
			return nil, failure
		}
	}
	return nil, errors.Join(failures...)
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
	if l.conn, err = l.transport.Dial(ctx, net.UDPAddrFromAddrPort(addr), tlsConfig, quicConfig()); err != nil {
		l.close(Quit)
		return nil, fmt.Errorf("connecting to %s: %w", addr, advise(err))
	}
	return l, nil
}
