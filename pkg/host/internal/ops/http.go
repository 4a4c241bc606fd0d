package ops

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/net/netutil"
)

const (
	maxConnections = 256
	maxScrapes     = 4
)

// Handler answers /metrics, /healthz and /readyz, and on request /debug/pprof/. The server stops
// being ready when the context ends.
func (m *Monitor) Handler(admitting context.Context, profiles bool) http.Handler {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes}))
	probe := func(readiness bool) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			switch {
			case !m.Healthy():
				http.Error(w, fmt.Sprint("no room has ticked for ", stuckAfter), http.StatusServiceUnavailable)
			case readiness && admitting.Err() != nil:
				http.Error(w, "draining", http.StatusServiceUnavailable)
			default:
				fmt.Fprintln(w, "ok")
			}
		}
	}
	routes.Handle("GET /healthz", probe(false))
	routes.Handle("GET /readyz", probe(true))
	if profiles {
		routes.HandleFunc("GET /debug/pprof/", pprof.Index)
		routes.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
		routes.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	}
	return routes
}

// Serve answers on the listener until stop is called.
func Serve(listener net.Listener, handler http.Handler) (stop func()) {
	server := &http.Server{
		Handler: handler, MaxHeaderBytes: 16 << 10,
		// A profile lengthens its own deadline.
		ReadTimeout: 5 * time.Second, WriteTimeout: 15 * time.Second, IdleTimeout: time.Minute,
	}
	go func() { _ = server.Serve(netutil.LimitListener(listener, maxConnections)) }() // it ends only when closed
	return func() { _ = server.Close() }
}
