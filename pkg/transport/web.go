//go:build !js

package transport

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/hindsight/hindsight/pkg/transport/internal/quicsession"
	"github.com/hindsight/hindsight/pkg/transport/internal/websession"
)

// WebConfig lets browsers into a server's rooms; see docs/web-server.md. The zero value works.
type WebConfig struct {
	// Origins are the other sites whose pages may bring players, such as "https://example.com", or "*" for
	// any. Pages from the host that serves [Server.WebHandler] always may.
	Origins []string
	// Proxies are the reverse proxies whose X-Forwarded-For and X-Forwarded-Host are believed.
	Proxies []netip.Prefix
	// Advertise is the HOST, HOST:PORT or :PORT at which browsers reach the UDP port. What it leaves out is the
	// host that they asked, and the port that the server listens on.
	Advertise string

	certificateTerm time.Duration // for tests
}

// WebHandler serves the routes that begin with /hindsight/: the directions for WebTransport, and WebSocket.
// It is nil without [ServerConfig.Web]. Bounding HTTP's requests is left to the [http.Server].
func (s *Server[S, I]) WebHandler() http.Handler { return s.web }

func (s *Server[S, I]) listenWithWeb(native quicsession.ListenConfig) (err error) {
	web := s.config.Web
	config := websession.ListenConfig{
		QUIC: native, Term: web.certificateTerm,
		Refused: func(from net.Addr, why error) { s.rejected(from, &rejection{WrongOrigin, why.Error()}) },
	}
	if config.Access, err = websession.NewAccess(web.Origins, web.Proxies); err != nil {
		return &ConfigError{err}
	}
	if config.Host, config.Port, err = splitAdvertised(web.Advertise); err != nil {
		return &ConfigError{err}
	}
	if config.QUIC.Socket, err = s.config.socket(); err != nil {
		return err
	}
	listener, err := websession.Listen(config)
	s.listener, s.web = listener, listener
	return err
}

func splitAdvertised(address string) (host string, port int, err error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		host, portText = strings.Trim(address, "[]"), ""
	}
	number, err := strconv.ParseUint(portText, 10, 16)
	_, notIP := netip.ParseAddr(host)
	if portText != "" && (err != nil || number == 0) || notIP != nil && strings.ContainsAny(host, ":/?#@ ") {
		return "", 0, fmt.Errorf("the address to advertise must be HOST or HOST:PORT, not %q", address)
	}
	return host, int(number), nil
}
