package transport

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/hindsight/hindsight/pkg/transport/internal/quicsession"
	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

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

// connect opens a session that speaks the given version of the protocol, or an earlier one.
func connect(ctx context.Context, config *ClientConfig, protocol int) (session.Session, error) {
	host, port, err := splitServer(config.Server)
	if err != nil {
		return nil, &ConfigError{err}
	}
	dial := quicsession.DialConfig{Socket: config.Conn, Protocol: protocol, Streams: maxStreams}
	if dial.TLS, err = config.tls(host); err != nil {
		return nil, &ConfigError{err}
	}
	addrs, err := resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	for _, addr := range addrs {
		dial.Addrs = append(dial.Addrs, netip.AddrPortFrom(addr.Unmap(), port))
	}
	s, err := quicsession.Dial(ctx, dial)
	return s, advise(err, config.Server)
}

// advise adds the cure to a failed handshake's error.
func advise(err error, server string) error {
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	switch {
	case errors.Is(err, session.ErrBusy):
		busy := &DisconnectError{Cause: Rejected, Rejection: TooManyHandshakes, Detail: session.ErrBusy.Error()}
		return fmt.Errorf("connecting to %s: %w", server, busy)
	case isInvalid && invalid.Reason == x509.Expired:
		return fmt.Errorf("%w; renew the server's certificate, or check this machine's clock", err)
	case errors.As(err, new(x509.UnknownAuthorityError)), errors.As(err, new(x509.HostnameError)):
		return fmt.Errorf("%w; pin the fingerprint that the server printed, or give the CA that signed its certificate for this name", err)
	}
	return err
}
