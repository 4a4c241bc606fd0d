package quicsession

import (
	"context"
	"crypto/tls"
	"slices"

	"github.com/quic-go/quic-go"
)

const alpnHTTP3 = "h3"

// HTTP3 shares a listener's port with browsers. Their handshakes pass the same gate.
type HTTP3 struct {
	Certificate func() (*tls.Certificate, error)
	// Serve has a connection, and a goroutine, until the connection ends.
	Serve func(*quic.Conn)
}

// identity leaves a native client with the listener's own.
func (h *HTTP3) identity(hello *tls.ClientHelloInfo) (*tls.Config, error) {
	if !slices.Contains(hello.SupportedProtos, alpnHTTP3) {
		return nil, nil
	}
	cert, err := h.Certificate()
	if err != nil {
		return nil, err
	}
	// A resumed handshake would skip the certificate, which a page pins.
	return &tls.Config{Certificates: []tls.Certificate{*cert}, NextProtos: []string{alpnHTTP3}, SessionTicketsDisabled: true}, nil
}

// allowHTTP3 applies to native connections too, since QUIC is configured before a client says what it speaks.
func allowHTTP3(c *quic.Config) {
	const leastStreams = 8 // HTTP/3's own, and a session's
	c.EnableStreamResetPartialDelivery, c.RequireStreamCreditRelease = true, true
	c.MaxIncomingUniStreams = max(c.MaxIncomingUniStreams, leastStreams)
}

// HTTP3Conn is a client's connection. Release frees its socket once it has ended.
type HTTP3Conn struct {
	Conn    *quic.Conn
	Release func()
}

// DialHTTP3 is [Dial] for WebTransport. It takes no Protocol.
func DialHTTP3(ctx context.Context, config DialConfig) (HTTP3Conn, error) {
	config.http3 = true
	c, err := config.first(ctx)
	if err != nil {
		return HTTP3Conn{}, err
	}
	return HTTP3Conn{c.conn, c.release}, nil
}
