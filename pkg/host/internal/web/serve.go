// Package web is the HTTP server that faces players: its bounds, and a site's files.
package web

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"
)

const (
	maxHeader = 16 << 10
	maxBody   = 1 << 10
	// A request must arrive within readTime, and its answer be taken within writeTime.
	readTime, writeTime, idleTime = 10 * time.Second, 2 * time.Minute, 30 * time.Second
)

// Config says how to serve. A WebSocket counts as a connection for as long as it lasts.
type Config struct {
	Certificate             *tls.Certificate // nil serves plain HTTP
	Connections, PerAddress int
	Proxies                 []netip.Prefix // PerAddress is not for these
}

// Serve answers on the listener until stop is called.
func Serve(listener net.Listener, handler http.Handler, config Config) (stop func()) {
	listener = &bounded{Listener: listener, config: config, from: map[netip.Prefix]int{}}
	if config.Certificate != nil {
		// HTTP/1.1 alone, so that a connection is one request at a time.
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{*config.Certificate}, NextProtos: []string{"http/1.1"}})
	}
	server := &http.Server{
		Handler: http.MaxBytesHandler(handler, maxBody), MaxHeaderBytes: maxHeader,
		ReadTimeout: readTime, WriteTimeout: writeTime, IdleTimeout: idleTime,
		ErrorLog: log.New(io.Discard, "", 0), // anyone could fill the log with failed handshakes
	}
	go func() { _ = server.Serve(listener) }() // it ends only when closed
	return func() { _ = server.Close() }
}

// bounded closes each connection that is over a limit, so that those under theirs never wait behind it.
type bounded struct {
	net.Listener
	config Config

	mu   sync.Mutex
	open int
	from map[netip.Prefix]int
}

func (b *bounded) Accept() (net.Conn, error) {
	for {
		conn, err := b.Listener.Accept()
		if err != nil {
			return nil, err
		}
		peer, _ := netip.ParseAddrPort(conn.RemoteAddr().String())
		if release := b.admit(peer.Addr().Unmap().WithZone("")); release != nil {
			return counted{conn, release}, nil
		}
		_ = conn.Close()
	}
}

func (b *bounded) admit(addr netip.Addr) (release func()) {
	from, _ := addr.Prefix(min(addr.BitLen(), 64)) // one IPv6 host usually has a whole /64
	isProxy := slices.ContainsFunc(b.config.Proxies, func(p netip.Prefix) bool { return p.Contains(addr) })
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.open >= b.config.Connections || b.from[from] >= b.config.PerAddress && !isProxy {
		return nil
	}
	b.open++
	b.from[from]++
	return sync.OnceFunc(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.open--
		if b.from[from]--; b.from[from] == 0 {
			delete(b.from, from)
		}
	})
}

type counted struct {
	net.Conn
	release func()
}

func (c counted) Close() error {
	c.release()
	return c.Conn.Close()
}
