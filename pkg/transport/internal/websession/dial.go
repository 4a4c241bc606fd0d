//go:build !js

package websession

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/coder/websocket"
	"github.com/quic-go/quic-go"
	"github.com/quic-go/webtransport-go"

	"github.com/hindsight/hindsight/pkg/transport/internal/mux"
	"github.com/hindsight/hindsight/pkg/transport/internal/quicsession"
	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

// DialConfig says where to connect, and how.
type DialConfig struct {
	Server   *url.URL
	Protocol int // the latest version to offer
	HTTP     *http.Transport
}

func (c *DialConfig) route(path string) string {
	u := c.Server.JoinPath(path)
	u.RawQuery, u.Fragment = "protocol="+strconv.Itoa(c.Protocol), ""
	return u.String()
}

// client follows no redirect, which could lead from https to http.
func (c *DialConfig) client() *http.Client {
	return &http.Client{Transport: c.HTTP, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// DialSocket connects by WebSocket.
func DialSocket(ctx context.Context, config DialConfig) (session.Session, error) {
	ctx, cancel := context.WithTimeout(ctx, session.IdleTimeout)
	defer cancel()
	defer config.HTTP.CloseIdleConnections()
	//nolint:bodyclose // the library closes it
	conn, response, err := websocket.Dial(ctx, config.route(socketPath), &websocket.DialOptions{HTTPClient: config.client()})
	if err != nil {
		return nil, explain(response, err)
	}
	return mux.Open(ctx, newSocketCarrier(context.Background(), conn), mux.Config{Transport: WebSocket, Remote: func() net.Addr { return nil }})
}

func explain(response *http.Response, err error) error {
	switch {
	case errors.As(err, new(*tls.CertificateVerificationError)), errors.As(err, new(*session.HandshakeError)):
		return &session.HandshakeError{Err: err, Final: true}
	case response == nil:
		return err
	case response.StatusCode == http.StatusServiceUnavailable:
		return session.ErrBusy
	}
	return fmt.Errorf("the answer was HTTP status %d; give the address that the server's --web serves", response.StatusCode)
}

// DialTransport connects by WebTransport, as a browser would. The dial function gives the QUIC connection.
func DialTransport(ctx context.Context, config DialConfig,
	dial func(ctx context.Context, hostPort string, trust *tls.Config) (quicsession.HTTP3Conn, error),
) (session.Session, error) {
	ctx, cancel := context.WithTimeout(ctx, session.IdleTimeout)
	defer cancel()
	to, err := config.askDirections(ctx)
	if err != nil {
		return nil, err
	}
	address := net.JoinHostPort(cmp.Or(to.Host, config.Server.Hostname()), strconv.Itoa(to.Port))
	// The hashes take the place of the chain and the name.
	conn, err := dial(ctx, address, &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		if !slices.Contains(to.Hashes, hashOf(state.PeerCertificates[0].Raw)) {
			return errors.New("the certificate is not the one that the web address named")
		}
		return nil
	}})
	if err != nil {
		return nil, err
	}
	upgraded, err := upgrade(ctx, conn.Conn, fmt.Sprintf("https://%s%s?protocol=%d&pass=%s", address, transportPath, config.Protocol, url.QueryEscape(to.Pass)))
	carrier := releasing{&transportCarrier{conn: conn.Conn, session: upgraded}, conn.Release}
	if err != nil {
		carrier.Close()
		return nil, err
	}
	return mux.Open(ctx, carrier, transportConfig(conn.Conn))
}

func upgrade(ctx context.Context, conn *quic.Conn, address string) (*webtransport.Session, error) {
	client, err := new(webtransport.Transport).NewClientConn(conn)
	if err != nil {
		return nil, err
	}
	_, upgraded, err := client.Dial(ctx, address, nil) //nolint:bodyclose // its body is the session
	return upgraded, err
}

// releasing frees a client's socket with its carrier.
type releasing struct {
	mux.Carrier
	release func()
}

func (r releasing) Close() {
	r.Carrier.Close()
	r.release()
}

func (c *DialConfig) askDirections(ctx context.Context) (to directions, err error) {
	defer c.HTTP.CloseIdleConnections()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.route(connectPath), nil)
	if err != nil {
		return to, err
	}
	response, err := c.client().Do(request)
	if err != nil {
		return to, explain(nil, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || json.NewDecoder(io.LimitReader(response.Body, 4<<10)).Decode(&to) != nil {
		return to, explain(response, nil)
	}
	return to, nil
}
