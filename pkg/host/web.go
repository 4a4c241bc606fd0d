package host

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"strings"

	"github.com/hindsight/hindsight/pkg/host/internal/web"
	"github.com/hindsight/hindsight/pkg/transport"
)

// webRoutes begins every route that is not a file of the site.
const webRoutes = "/hindsight/"

// webPort is the TCP port for browsers, between being opened and being served.
type webPort struct {
	net.Listener
	routes *http.ServeMux
	config web.Config
	link   string
}

// openWeb also turns on the server's side of it, in the config. The site may be nil, and with no address so is the port.
func openWeb(address string, site fs.FS, config *transport.ServerConfig) (*webPort, error) {
	if address == "" {
		return nil, nil
	}
	config.Web = cmp.Or(config.Web, &transport.WebConfig{})
	// Beside the players' WebSockets there is room for browsers that are loading the page.
	const loading, loadingPerAddress = 2048, 64
	p := &webPort{routes: http.NewServeMux(), config: web.Config{
		Connections: cmp.Or(config.Limits.Players, 1024) + loading, PerAddress: cmp.Or(config.Limits.PerAddress, 320) + loadingPerAddress,
		Proxies: config.Web.Proxies,
	}}
	scheme := "http"
	if config.CertFile != "" && config.KeyFile != "" {
		cert, err := tls.LoadX509KeyPair(config.CertFile, config.KeyFile)
		if err != nil {
			return nil, Usage(fmt.Errorf("certificate %s with key %s: %w", config.CertFile, config.KeyFile, err))
		}
		scheme, p.config.Certificate = "https", &cert
	}
	if site != nil {
		p.routes.Handle("/", web.Files(site))
	}
	var err error
	if p.Listener, err = listenTCP("--web", address); err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(p.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		advertised, _, err := net.SplitHostPort(config.Web.Advertise)
		if err != nil {
			advertised = strings.Trim(config.Web.Advertise, "[]")
		}
		host = cmp.Or(advertised, "localhost")
	}
	p.link = scheme + "://" + net.JoinHostPort(host, port) + "/"
	return p, nil
}

func (p *webPort) serve(sessions http.Handler) (stop func()) {
	p.routes.Handle(webRoutes, sessions)
	return web.Serve(p, p.routes, p.config)
}
