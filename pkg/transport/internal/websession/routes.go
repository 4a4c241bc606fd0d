//go:build !js

package websession

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"time"

	"github.com/coder/websocket"
	"github.com/quic-go/quic-go"

	"github.com/hindsight/hindsight/pkg/transport/internal/mux"
	"github.com/hindsight/hindsight/pkg/wire"
)

// directions tell a page how to dial WebTransport.
type directions struct {
	Host   string   `json:"host"` // empty for the one that was asked
	Port   int      `json:"port"`
	Hashes []string `json:"hashes"`
	// Pass shows the UDP port that the page's origin was allowed. The port cannot tell by itself which
	// origin is the server's own, since it does not know the names that the pages are served under.
	Pass string `json:"pass"`
}

func (l *Listener) routes() http.Handler {
	routes := http.NewServeMux()
	// Only with POST does a browser name the origin of the server's own page.
	routes.HandleFunc("POST "+connectPath, l.serveDirections)
	routes.HandleFunc("GET "+socketPath, l.serveSocket)
	return routes
}

func (l *Listener) allows(w http.ResponseWriter, r *http.Request) bool {
	// A page that is refused may read why, and nothing else.
	w.Header().Set("Access-Control-Allow-Origin", cmp.Or(r.Header.Get("Origin"), anyOrigin))
	w.Header().Set("Cache-Control", "no-store")
	err := l.config.Access.check(r)
	if err != nil {
		l.config.Refused(l.config.Access.client(r), err)
		http.Error(w, err.Error(), http.StatusForbidden)
	}
	return err == nil
}

func (l *Listener) serveDirections(w http.ResponseWriter, r *http.Request) {
	if !l.allows(w, r) {
		return
	}
	hashes, err := l.certificates.hashes()
	if err != nil {
		http.Error(w, "the server could not make a certificate", http.StatusInternalServerError)
		return
	}
	listening, _ := netip.ParseAddrPort(l.Addr().String())
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(directions{l.config.Host, cmp.Or(l.config.Port, int(listening.Port())), hashes, l.passFor(r)})
}

func (l *Listener) passFor(r *http.Request) string {
	mac := hmac.New(sha256.New, []byte(l.passKey))
	mac.Write([]byte(r.Header.Get("Origin")))
	return hex.EncodeToString(mac.Sum(nil))
}

func (l *Listener) hasPass(r *http.Request) bool {
	return hmac.Equal([]byte(r.URL.Query().Get("pass")), []byte(l.passFor(r)))
}

var errNoProtocol = errors.New("the query must give the latest protocol that the client speaks")

func agree(r *http.Request) (protocol int, err error) {
	offered, err := strconv.Atoi(r.URL.Query().Get("protocol"))
	if err != nil || offered < wire.Version {
		return 0, errNoProtocol
	}
	return min(offered, wire.LatestVersion), nil
}

func (l *Listener) serveSocket(w http.ResponseWriter, r *http.Request) {
	if !l.allows(w, r) {
		return
	}
	protocol, err := agree(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	from := l.config.Access.client(r)
	ctx, end := context.WithCancelCause(l.ctx)
	// TCP's own handshake has proven the address.
	ticketed, err := l.config.QUIC.Gate.Enter(ctx, from, true)
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		end(err)
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // the origin has been checked
	if err != nil {
		end(err)
		return
	}
	s := mux.Accept(ticketed, newSocketCarrier(l.ctx, conn), mux.Config{Transport: WebSocket, Remote: func() net.Addr { return from }}, protocol)
	context.AfterFunc(s.Context(), func() { end(s.Err()) })
	l.offer(s)
}

// visit is an HTTP/3 connection, which may make one request.
type visit struct {
	conn *quic.Conn
	late *time.Timer
}

type visitKey struct{}

func (l *Listener) serveTransport(w http.ResponseWriter, r *http.Request) {
	v := r.Context().Value(visitKey{}).(visit)
	protocol, err := agree(r)
	if err != nil || r.URL.Path != transportPath {
		hangUp(v.conn, "this port serves only the game's WebTransport sessions")
		return
	}
	upgraded, err := l.transports.Upgrade(w, r)
	if err != nil {
		hangUp(v.conn, err.Error())
		return
	}
	if !v.late.Stop() {
		hangUp(v.conn, "a connection carries one session")
		return
	}
	l.offer(mux.Accept(v.conn.Context(), &transportCarrier{conn: v.conn, session: upgraded}, measuredConfig(v.conn), protocol))
}
