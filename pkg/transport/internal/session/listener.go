package session

import (
	"context"
	"net"
)

// Listener takes sessions on one port.
type Listener interface {
	Accept(ctx context.Context) (Session, error)
	Addr() net.Addr
	// Close frees the port, and tells no client.
	Close() error
}

// Gate decides which of a listener's handshakes begin, before any cryptography is spent on them.
type Gate interface {
	// MustProve reports whether a newcomer must first show that it receives at the address it gave.
	MustProve(from net.Addr) bool
	// Enter is given a context that ends when the connection does, with [ErrStopped] as the
	// cause if the listener was closed. The session's context has the values of the one returned.
	Enter(ctx context.Context, from net.Addr, proven bool) (context.Context, error)
}
