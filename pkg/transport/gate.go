package transport

import (
	"context"
	"fmt"
	"hash/maphash"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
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

// gate decides which handshakes begin, before any cryptography is spent on them.
type gate struct {
	limits Limits

	mu                         sync.Mutex
	open, pending, validations int
	pendingFrom                tally
	// Origins share a fixed number of buckets, so that many of them cannot grow a table.
	rates [4096]bucket
	seed  maphash.Seed
}

// ticket is a connection's place among the handshakes under way.
type ticket struct {
	deadline time.Time
	release  func()      // may be called more than once
	claimed  atomic.Bool // by whoever is to log the connection's fate
}

type ticketKey struct{}

func newGate(limits Limits) *gate {
	g := &gate{limits: limits, pendingFrom: tally{}, seed: maphash.MakeSeed()}
	for i := range g.rates {
		g.rates[i] = newBucket(limits.HandshakeRate, 2*limits.PerAddress)
	}
	return g
}

// mustValidate keeps forged addresses, which never finish a handshake, to a few of the places.
func (g *gate) mustValidate(net.Addr) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.pending < min(g.limits.ValidateAbove, (g.limits.Handshakes+1)/2) {
		return false
	}
	g.validations++
	return true
}

// enter counts a connection until its context ends.
func (g *gate) enter(ctx context.Context, addr net.Addr) (*ticket, *rejection) {
	from, now, each := origin(addr), time.Now(), max(g.limits.Handshakes/4, 1)
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.pending >= g.limits.Handshakes:
		return nil, &rejection{TooManyHandshakes, fmt.Sprintf("%d handshakes are under way", g.pending)}
	case g.pendingFrom[from] >= each:
		return nil, &rejection{TooManyHandshakes, fmt.Sprintf("%d handshakes from this address are under way", each)}
	case !g.rates[maphash.Comparable(g.seed, from)%uint64(len(g.rates))].allow(now):
		return nil, &rejection{TooManyHandshakes, fmt.Sprintf("more than %d handshakes a second from this address", g.limits.HandshakeRate)}
	}
	g.open++
	g.pending++
	g.pendingFrom.add(from, 1)
	t := &ticket{deadline: now.Add(g.limits.HandshakeTimeout), release: sync.OnceFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.pending--
		g.pendingFrom.add(from, -1)
	})}
	context.AfterFunc(ctx, func() {
		t.release()
		g.mu.Lock()
		defer g.mu.Unlock()
		g.open--
	})
	return t, nil
}

func (g *gate) counts() (open, validations int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.open, g.validations
}
