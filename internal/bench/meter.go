package bench

import (
	"math/rand/v2"
	"net"
	"sync"
)

// udpHeaders has IPv4's too.
const udpHeaders = 28

// meter counts at a client's socket, and loses a share of the packets each way. It hides the socket's own
// type, or quic-go would go round it.
type meter struct {
	net.PacketConn
	loss float64

	mu    sync.Mutex
	count Traffic // totals, the lost included
	lost  int
}

func newMeter(loss float64) (*meter, error) {
	socket, err := net.ListenPacket("udp4", anyPort)
	return &meter{PacketConn: socket, loss: loss}, err
}

func (m *meter) ReadFrom(packet []byte) (int, net.Addr, error) {
	for {
		n, from, err := m.PacketConn.ReadFrom(packet)
		if err != nil || m.passes(Traffic{PacketsDown: 1, BytesDown: float64(n + udpHeaders)}) {
			return n, from, err
		}
	}
}

func (m *meter) WriteTo(packet []byte, to net.Addr) (int, error) {
	if !m.passes(Traffic{PacketsUp: 1, BytesUp: float64(len(packet) + udpHeaders)}) {
		return len(packet), nil
	}
	return m.PacketConn.WriteTo(packet, to)
}

func (m *meter) passes(packet Traffic) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.count.add(packet, 1); rand.Float64() < m.loss {
		m.lost++
		return false
	}
	return true
}

func (m *meter) totals() (count Traffic, lost int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.count, m.lost
}
