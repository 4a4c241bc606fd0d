// Package virtualnet is an in-memory UDP network with the link profiles of package netsim, for tests
// that run real QUIC in a testing/synctest bubble.
package virtualnet

import (
	"bytes"
	"math"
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
	epoch   time.Time
	out, in *netsim.Link[struct{}]
	largest int
	filter  func(packet []byte, outgoing bool) bool
}

// Listen opens a socket at IP:PORT, in place of any that was there.
func (n *Network) Listen(address string, profile netsim.Profile) *Socket {
	addr := net.UDPAddrFromAddrPort(netip.MustParseAddrPort(address))
	s := &Socket{network: n, epoch: time.Now(), SimConn: simnet.NewSimConn(addr, (*router)(n))}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.sockets == nil {
		n.sockets = map[string]*Socket{}
	}
	n.seed += 2
	s.out, s.in = netsim.NewLink[struct{}](profile, n.seed), netsim.NewLink[struct{}](profile, n.seed+1)
	n.sockets[addr.String()] = s
	return s
}

// SetProfile changes both of the socket's links.
func (s *Socket) SetProfile(profile netsim.Profile) {
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	s.out.SetProfile(profile)
	s.in.SetProfile(profile)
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
	return s.out.Stats(), s.in.Stats(), s.largest
}

// cross returns the delay of each copy of a packet that gets through a link.
func (s *Socket) cross(link *netsim.Link[struct{}], packet []byte) (delays []time.Duration) {
	s.largest = max(s.largest, len(packet))
	if s.filter != nil && !s.filter(packet, link == s.out) {
		return nil
	}
	now := time.Since(s.epoch)
	link.Send(now, len(packet), struct{}{})
	for {
		_, at, ok := link.Receive(math.MaxInt64)
		if !ok {
			return delays
		}
		delays = append(delays, at-now)
	}
}

type router Network

func (r *router) AddNode(net.Addr, simnet.PacketReceiver) {}

func (r *router) SendPacket(packet simnet.Packet) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	from, to := r.sockets[packet.From.String()], r.sockets[packet.To.String()]
	if to == nil {
		return nil
	}
	for _, out := range from.cross(from.out, packet.Data) {
		for _, in := range to.cross(to.in, packet.Data) {
			duplicate := packet
			duplicate.Data = bytes.Clone(packet.Data)
			time.AfterFunc(out+in, func() { to.RecvPacket(duplicate) })
		}
	}
	return nil
}
