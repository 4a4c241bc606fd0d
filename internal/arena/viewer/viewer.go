// Package viewer lets a person play the arena through a page on loopback. The page only draws frames
// and reports keys and mouse; all netcode stays in the Go client.
//
// The page asks for one frame each time it paints, and every message from it names the frame on
// screen. So frames are paced by the display, and a click is fired from exactly what was seen.
package viewer

import (
	"context"
	"embed"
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
)

//go:embed page
var pageFiles embed.FS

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
		Handler: handler(tabs), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
	}
	go func() { stop(server.Serve(v.listener)) }()
	defer server.Close()

	client.Info("page", zap.String("url", v.URL()))
	player := newPlayer(client)
	err := player.run(ctx, tabs)
	tabs.close(player.tab, err)
	return err
}

func handler(socket http.Handler) http.Handler {
	files, _ := fs.Sub(pageFiles, "page")
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(files))
	routes.Handle("GET /play", socket)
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
