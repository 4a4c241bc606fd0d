// Package virtualnet is an in-memory UDP network with the link profiles of package netsim, for tests
// that run real QUIC in a testing/synctest bubble.
package virtualnet

import (
	"bytes"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"

	"github.com/hindsight/hindsight/pkg/netsim"
)

// Network joins sockets. The zero value works, and it is safe for concurrent use.
type Network struct {
	mu      sync.Mutex
	sockets map[string]*Socket
	seed    uint64
}

// Socket is a [net.PacketConn] with a link of its own in each direction.
type Socket struct {
	*simnet.SimConn
	network *Network
	out, in *lane
	largest int
	filter  func(packet []byte, outgoing bool) bool
}

// Listen opens a socket at IP:PORT, in place of any that was there.
func (n *Network) Listen(address string, profile netsim.Profile) *Socket {
	addr := net.UDPAddrFromAddrPort(netip.MustParseAddrPort(address))
	s := &Socket{network: n, SimConn: simnet.NewSimConn(addr, (*router)(n))}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.sockets == nil {
		n.sockets = map[string]*Socket{}
	}
	n.seed += 2
	s.out = newLane(&n.mu, profile, n.seed, func(packet simnet.Packet) {
		if to := n.sockets[packet.To.String()]; to != nil {
			to.offer(to.in, packet)
		}
	})
	s.in = newLane(&n.mu, profile, n.seed+1, func(packet simnet.Packet) {
		packet.Data = bytes.Clone(packet.Data) // a link may deliver it twice
		s.RecvPacket(packet)
	})
	n.sockets[addr.String()] = s
	return s
}

// SetProfile changes both of the socket's links.
func (s *Socket) SetProfile(profile netsim.Profile) {
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	s.out.link.SetProfile(profile)
	s.in.link.SetProfile(profile)
}

// SetFilter drops the packets for which keep is false. With nil all are kept.
func (s *Socket) SetFilter(keep func(packet []byte, outgoing bool) bool) {
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	s.filter = keep
}

// Links returns what the socket's links have done, and the largest packet offered to either.
func (s *Socket) Links() (out, in netsim.LinkStats, largest int) {
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	return s.out.link.Stats(), s.in.link.Stats(), s.largest
}

// Stall holds all that is sent either way for a while, and then sends it on.
func (s *Socket) Stall(d time.Duration) {
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	s.out.stall(d)
	s.in.stall(d)
}

// Transits returns how long each packet took to cross each link, of those delivered since the last call.
func (s *Socket) Transits() (out, in []time.Duration) {
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	out, in, s.out.transits, s.in.transits = s.out.transits, s.in.transits, nil, nil
	return out, in
}

func (s *Socket) offer(l *lane, packet simnet.Packet) {
	s.largest = max(s.largest, len(packet.Data))
	if s.filter == nil || s.filter(packet.Data, l == s.out) {
		l.send(packet)
	}
}

type router Network

func (r *router) AddNode(net.Addr, simnet.PacketReceiver) {}

func (r *router) SendPacket(packet simnet.Packet) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	from := r.sockets[packet.From.String()]
	packet.Data = bytes.Clone(packet.Data)
	from.offer(from.out, packet)
	return nil
}
