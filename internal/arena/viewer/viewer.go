// Package viewer is the arena's page. A server gives it out with the client as WebAssembly. A native client
// serves it on loopback, and then feeds it frames over a socket: all netcode stays in Go either way.
//
// On that socket the page asks for one frame each time it paints, and every message from it names the frame
// on screen. So frames are paced by the display, and a click is fired from exactly what was seen.
package viewer

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/transport"
)

//go:embed page
var pageFiles embed.FS

// Wasm is the import path of the client that [Page] runs in the browser.
const Wasm = "github.com/hindsight/hindsight/internal/arena/wasm"

// Page returns the page's files.
func Page() fs.FS {
	files, _ := fs.Sub(pageFiles, "page")
	return files
}

// Viewer is the address that the page is served on.
type Viewer struct{ listener net.Listener }

// CheckAddress takes a loopback address, or in a container the unspecified one.
func CheckAddress(address string) error {
	name, _, err := net.SplitHostPort(address)
	if err == nil && name != "" && name != "0.0.0.0" && name != "::" && !isLoopback(name) {
		err = fmt.Errorf("the page is served on loopback only, not on %q; in a container use 0.0.0.0 and publish the port on loopback", name)
	}
	return err
}

// Listen takes an address that passes CheckAddress.
func Listen(address string) (*Viewer, error) {
	if err := CheckAddress(address); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	return &Viewer{listener}, nil
}

// URL returns the page's address.
func (v *Viewer) URL() string {
	address := v.listener.Addr().(*net.TCPAddr)
	name := address.IP.String()
	if address.IP.IsUnspecified() {
		name = "localhost"
	}
	return "http://" + net.JoinHostPort(name, strconv.Itoa(address.Port)) + "/"
}

// Close frees the address.
func (v *Viewer) Close() { _ = v.listener.Close() }

// Play serves the page until the match is over. The client must have ManualPresent.
func (v *Viewer) Play(ctx context.Context, client *host.Client[arena.State, arena.Input]) error {
	ctx, stop := context.WithCancelCause(ctx)
	tabs := newTabs()
	server := &http.Server{
		Handler: handler(tabs, client.Session), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
	}
	go func() { stop(server.Serve(v.listener)) }()
	defer server.Close()

	client.Info("page", zap.String("url", v.URL()))
	player := &player{client: client}
	err := player.run(ctx, tabs)
	if gone, is := errors.AsType[*transport.DisconnectError](err); is && gone.Cause == transport.Shutdown || client.TimeUp() || errors.Is(err, context.Canceled) {
		tabs.close(player.tab, nil) // the match is over, which is no fault
	} else {
		tabs.close(player.tab, err)
	}
	return err
}

func handler(socket http.Handler, session host.Session) http.Handler {
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServerFS(Page()))
	routes.HandleFunc("GET /feed.js", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, Page(), "local-feed.js") })
	routes.Handle("GET /play", socket)
	if session.SetLink != nil {
		routes.Handle("/hindsight/link", session.LinkHandler())
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The host stops a site whose name was rebound to loopback, and the origin stops any other.
		// The port is free, since a container's may be published as another.
		if !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, "This page answers only as localhost or a loopback address.", http.StatusForbidden)
			return
		}
		if origin := r.Header.Get("Origin"); origin != "http://"+r.Host && (origin != "" || r.URL.Path == "/play") {
			http.Error(w, "This page answers only its own origin.", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		routes.ServeHTTP(w, r)
	})
}

func isLoopback(name string) bool {
	ip, err := netip.ParseAddr(name)
	return err == nil && ip.IsLoopback() || strings.EqualFold(name, "localhost")
}
