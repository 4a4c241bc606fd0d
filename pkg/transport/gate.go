//go:build !js

package transport

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

// origin is what the per-address limits count by. One IPv6 host usually has a whole /64.
func origin(addr net.Addr) netip.Prefix {
	parsed, _ := netip.ParseAddrPort(addr.String())
	ip := parsed.Addr().Unmap()
	prefix, _ := ip.Prefix(min(ip.BitLen(), 64))
	return prefix
}

// tally counts by origin, and keeps no entry for zero.
type tally map[netip.Prefix]int

func (t tally) add(from netip.Prefix, n int) {
	if t[from] += n; t[from] == 0 {
		delete(t, from)
	}
}

// gate decides which handshakes begin. Anyone can put another's address on a packet, so a handshake
// counts against its address's limits only once the address is proven.
type gate struct {
	limits   Limits
	rejected func(net.Addr, *rejection)

	mu                         sync.Mutex
	open, pending, validations int
	pendingFrom                tally
	// Origins share a fixed number of rates, so that many of them cannot grow a table.
	rates [4096]*handshakeRates
	seed  maphash.Seed
}

// handshakeRates is an origin's. One that is past its rate of unproven handshakes is asked for proof.
type handshakeRates struct{ proven, unproven *rate.Limiter }

// ticket is a connection's place among the handshakes under way.
type ticket struct {
	from     netip.Prefix
	deadline time.Time
	claimed  atomic.Bool // by whoever is to log the connection's fate

	proven, released bool // guarded by the gate's lock
}

type ticketKey struct{}

func ticketIn(ctx context.Context) *ticket { return ctx.Value(ticketKey{}).(*ticket) }

func newGate(limits Limits, rejected func(net.Addr, *rejection)) *gate {
	return &gate{limits: limits, rejected: rejected, pendingFrom: tally{}, seed: maphash.MakeSeed()}
}

func (g *gate) ratesOf(from netip.Prefix) *handshakeRates {
	rates := &g.rates[maphash.Comparable(g.seed, from)%uint64(len(g.rates))]
	if *rates == nil {
		perSecond, burst := g.limits.HandshakeRate, 2*g.limits.PerAddress
		*rates = &handshakeRates{newLimiter(perSecond, burst), newLimiter(perSecond, burst)}
	}
	return *rates
}

// MustProve keeps forged addresses, which never finish a handshake, to a few of the places.
func (g *gate) MustProve(addr net.Addr) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.pending < min(g.limits.ValidateAbove, (g.limits.Handshakes+1)/2) && g.ratesOf(origin(addr)).unproven.Allow() {
		return false
	}
	g.validations++
	return true
}

// Enter counts a connection until its context ends, and logs its end if nobody has claimed that.
func (g *gate) Enter(ctx context.Context, addr net.Addr, proven bool) (context.Context, error) {
	t := &ticket{from: origin(addr), deadline: time.Now().Add(g.limits.HandshakeTimeout)}
	if refused := g.issue(t, proven); refused != nil {
		g.rejected(addr, refused)
		return nil, refused
	}
	context.AfterFunc(ctx, func() {
		g.release(t)
		g.mu.Lock()
		g.open--
		g.mu.Unlock()
		if err := context.Cause(ctx); !t.claimed.Swap(true) && !errors.Is(err, session.ErrStopped) {
			g.rejected(addr, handshakeFailed(err))
		}
	})
	return context.WithValue(ctx, ticketKey{}, t), nil
}

func (g *gate) issue(t *ticket, proven bool) *rejection {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.pending >= g.limits.Handshakes {
		return &rejection{TooManyHandshakes, fmt.Sprintf("too many handshakes: %d are under way", g.pending)}
	}
	if refused := g.overLimit(t.from); refused != nil {
		return refused
	}
	g.open++
	if g.pending++; proven {
		g.charge(t)
	}
	return nil
}

// prove is for a handshake that has finished, which shows whose it was.
func (g *gate) prove(t *ticket) *rejection {
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.proven || t.released {
		return nil
	}
	refused := g.overLimit(t.from)
	if refused == nil {
		g.charge(t)
	}
	return refused
}

func (g *gate) overLimit(from netip.Prefix) *rejection {
	if each := max(g.limits.Handshakes/4, 1); g.pendingFrom[from] >= each {
		return &rejection{TooManyHandshakes, fmt.Sprintf("too many handshakes: %d from this address are under way", each)}
	}
	if g.ratesOf(from).proven.Tokens() < 1 {
		return &rejection{TooManyHandshakes, fmt.Sprintf("too many handshakes: more than %d a second from this address", g.limits.HandshakeRate)}
	}
	return nil
}

func (g *gate) charge(t *ticket) {
	t.proven = true
	g.ratesOf(t.from).proven.Allow()
	g.pendingFrom.add(t.from, 1)
}

// release gives up a ticket's place. It may be called more than once.
func (g *gate) release(t *ticket) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.released {
		return
	}
	t.released = true
	if g.pending--; t.proven {
		g.pendingFrom.add(t.from, -1)
	}
}

func (g *gate) counts() (open, validations int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.open, g.validations
}

func handshakeFailed(err error) *rejection {
	return &rejection{HandshakeFailed, "the handshake failed: " + err.Error()}
}
