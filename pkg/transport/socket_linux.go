package transport

import (
	"net"
	"time"

	"golang.org/x/net/ipv4"
)

// gatherFor is the most that batching delays a packet.
const gatherFor = 4 * time.Millisecond

// batchedSocket reads a busy socket in batches. Waking for each packet costs more than the packet does.
type batchedSocket struct {
	*net.UDPConn
	reader  *ipv4.PacketConn
	emptied time.Time
}

func batched(socket *net.UDPConn) net.PacketConn {
	return &batchedSocket{UDPConn: socket, reader: ipv4.NewPacketConn(socket)}
}

// ReadBatch is what quic-go calls, from one goroutine. Once the socket has been emptied, packets are
// left to gather for a moment; after a quiet spell the first is read at once.
func (s *batchedSocket) ReadBatch(messages []ipv4.Message, flags int) (int, error) {
	time.Sleep(gatherFor - time.Since(s.emptied))
	n, err := s.reader.ReadBatch(messages, flags)
	if n < len(messages) {
		s.emptied = time.Now()
	}
	return n, err
}
