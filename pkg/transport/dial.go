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

	"github.com/quic-go/quic-go"
)

// line is a QUIC connection on a socket of its own.
type line struct {
	socket    net.PacketConn
	transport *quic.Transport
	conn      *quic.Conn
}

func (l *line) close() {
	if l.conn != nil {
		closeConn(l.conn, Quit, "")
	}
	_ = l.transport.Close()
	_ = l.socket.Close()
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

// connect tries all of a name's addresses at once, since the server may listen on one family only.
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
	for _, addr := range addrs {
		go func() {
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
			a.line.close()
		}
	}
	if winner != nil {
		return winner, nil
	}
	// An address that answered has more to say than one that did not.
	for _, failure := range failures {
		if errors.As(failure, new(*quic.TransportError)) {
			return nil, failure
		}
	}
	return nil, errors.Join(failures...)
}

func dialAddr(ctx context.Context, addr netip.AddrPort, socket net.PacketConn, tlsConfig *tls.Config) (l *line, err error) {
	if socket == nil {
		network := "udp6"
		if addr.Addr().Is4() {
			network = "udp4"
		}
		if socket, err = net.ListenUDP(network, nil); err != nil {
			return nil, fmt.Errorf("connecting to %s: %w", addr, err)
		}
	}
	l = &line{socket: socket, transport: &quic.Transport{Conn: socket}}
	if l.conn, err = l.transport.Dial(ctx, net.UDPAddrFromAddrPort(addr), tlsConfig, quicConfig()); err != nil {
		l.close()
		return nil, fmt.Errorf("connecting to %s: %w", addr, advise(err))
	}
	return l, nil
}
