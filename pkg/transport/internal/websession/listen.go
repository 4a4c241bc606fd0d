//go:build !js

package websession

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/hindsight/hindsight/pkg/transport/internal/quicsession"
	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

// ListenConfig sets up a listener.
type ListenConfig struct {
	QUIC   quicsession.ListenConfig
	Access Access
	// Host and Port are where browsers reach the UDP socket. Without them it is the page's server, and the socket's port.
	Host string
	Port int
	// Refused is told of each request from a page that is not allowed.
	Refused func(from net.Addr, why error)
	// Term is how long each certificate is used for: 7 days.
	Term time.Duration
}

// Listener takes native and WebTransport sessions on one UDP socket, and as an [http.Handler] WebSocket ones.
type Listener struct {
	session.Listener // the native one
	http.Handler

	config       ListenConfig
	certificates certificates
	passKey      string
	transports   webtransport.Server

	ctx      context.Context
	stop     context.CancelCauseFunc
	sessions chan session.Session
	begin    func()
}

// Listen takes sessions of every version of the protocol.
func Listen(config ListenConfig) (*Listener, error) {
	l := &Listener{
		config: config, passKey: rand.Text(), sessions: make(chan session.Session),
		certificates: certificates{term: cmp.Or(config.Term, defaultTerm), byTerm: map[int64]*tls.Certificate{}},
	}
	l.Handler = l.routes()
	l.transports.CheckOrigin = l.hasPass
	l.transports.H3 = &http3.Server{
		Handler: http.HandlerFunc(l.serveTransport), MaxHeaderBytes: 8 << 10,
		ConnContext: func(ctx context.Context, conn *quic.Conn) context.Context {
			// Its ticket is held until it has a session, which then has a deadline of its own.
			late := time.AfterFunc(config.QUIC.HandshakeTimeout, func() { hangUp(conn, "no WebTransport session was asked for") })
			context.AfterFunc(conn.Context(), func() { late.Stop() })
			return context.WithValue(ctx, visitKey{}, visit{conn, late})
		},
	}
	config.QUIC.HTTP3 = &quicsession.HTTP3{
		Certificate: func() (*tls.Certificate, error) { return l.certificates.ahead(0) },
		Serve: func(conn *quic.Conn) {
			_ = l.transports.ServeQUICConn(conn) // the gate logs a connection that ends with no session
			hangUp(conn, "")
		},
	}
	var err error
	if l.Listener, err = quicsession.Listen(config.QUIC); err != nil {
		return nil, err
	}
	l.ctx, l.stop = context.WithCancelCause(context.Background())
	l.begin = sync.OnceFunc(func() { go l.acceptNative() })
	return l, nil
}

func (l *Listener) acceptNative() {
	s, err := l.Listener.Accept(l.ctx)
	for ; err == nil; s, err = l.Listener.Accept(l.ctx) {
		l.offer(s)
	}
	l.stop(err)
}

func (l *Listener) offer(s session.Session) {
	select {
	case l.sessions <- s:
	case <-l.ctx.Done():
	}
}

// Accept returns the next session of any transport.
func (l *Listener) Accept(ctx context.Context) (session.Session, error) {
	l.begin()
	select {
	case s := <-l.sessions:
		return s, nil
	case <-l.ctx.Done():
		return nil, context.Cause(l.ctx)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Close frees the port, and ends the WebSocket sessions.
func (l *Listener) Close() error {
	l.stop(session.ErrStopped)
	err := l.Listener.Close()
	_ = l.transports.Close() // it has no listener of its own that could fail to close
	return err
}
