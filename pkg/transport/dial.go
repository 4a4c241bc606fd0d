//go:build !js

package transport

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/hindsight/hindsight/pkg/transport/internal/quicsession"
	"github.com/hindsight/hindsight/pkg/transport/internal/session"
	"github.com/hindsight/hindsight/pkg/transport/internal/websession"
)

// queuedMessages may wait for a tick or a frame. Then the streams are not read until there is room.
const queuedMessages = 256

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
func connect(ctx context.Context, config *ClientConfig, protocol int) (s session.Session, err error) {
	if strings.Contains(config.Server, "://") {
		if s, err = connectByURL(ctx, config, protocol); err != nil && !errors.As(err, new(*ConfigError)) && !errors.Is(err, session.ErrBusy) {
			err = fmt.Errorf("connecting to %s: %w", config.Server, err)
		}
		return s, advise(err, config.Server)
	}
	if config.Transport != "" {
		return nil, &ConfigError{fmt.Errorf("the transport %q needs the server's http or https URL, not %q", config.Transport, config.Server)}
	}
	dial, err := config.quic(ctx, config.Server, config.tls)
	if err != nil {
		return nil, err
	}
	dial.Protocol = protocol
	s, err = quicsession.Dial(ctx, dial)
	return s, advise(err, config.Server)
}

func (c *ClientConfig) quic(ctx context.Context, server string, trust func(host string) (*tls.Config, error)) (quicsession.DialConfig, error) {
	dial := quicsession.DialConfig{Socket: c.Conn, Streams: maxStreams}
	host, port, err := splitServer(server)
	if err == nil {
		dial.TLS, err = trust(host)
	}
	if err != nil {
		return dial, &ConfigError{err}
	}
	addrs, err := resolve(ctx, host)
	for _, addr := range addrs {
		dial.Addrs = append(dial.Addrs, netip.AddrPortFrom(addr.Unmap(), port))
	}
	return dial, err
}

func connectByURL(ctx context.Context, config *ClientConfig, protocol int) (session.Session, error) {
	server, err := url.Parse(config.Server)
	if err != nil || server.Scheme != "http" && server.Scheme != "https" || server.Hostname() == "" {
		return nil, &ConfigError{fmt.Errorf("the server's URL must be like https://HOST:PORT, not %q", config.Server)}
	}
	if server.Scheme == "http" && config.Fingerprint+config.CAFile != "" {
		return nil, &ConfigError{errors.New("an http URL has no certificate to check; use https, or give no fingerprint or CA")}
	}
	trust, err := config.tls(server.Hostname())
	if err != nil {
		return nil, &ConfigError{err}
	}
	dial := websession.DialConfig{
		Server: server, Protocol: protocol,
		HTTP: &http.Transport{TLSClientConfig: trust, Proxy: http.ProxyFromEnvironment, DialContext: config.dialTCP},
	}
	if config.Transport != websession.WebTransport {
		return websession.DialSocket(ctx, dial)
	}
	return websession.DialTransport(ctx, dial, func(ctx context.Context, address string, pinned *tls.Config) (quicsession.HTTP3Conn, error) {
		over, err := config.quic(ctx, address, func(string) (*tls.Config, error) { return pinned, nil })
		if err != nil {
			return quicsession.HTTP3Conn{}, err
		}
		return quicsession.DialHTTP3(ctx, over)
	})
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
