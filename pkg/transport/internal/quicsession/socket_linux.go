package quicsession

import (
	"encoding/binary"
	"net"
	"runtime"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

const (
	// gatherFor is the most that batching delays a packet on its way in.
	gatherFor = 4 * time.Millisecond
	// writeBatch is the most packets that wait to be written together.
	writeBatch  = 32
	mostControl = 128
)

// batchedSocket reads and writes a busy socket in batches. Waking for each packet, and entering the
// kernel for it, costs more than the packet does.
type batchedSocket struct {
	*net.UDPConn
	reader  *ipv4.PacketConn
	emptied time.Time

	raw           syscall.RawConn
	send          func(fd uintptr) (done bool) // sendWaiting, bound once
	mu            sync.Mutex
	headers       [writeBatch]messageHeader
	packets       [writeBatch]waitingPacket
	sent, waiting int
}

// messageHeader is the kernel's mmsghdr.
type messageHeader struct {
	unix.Msghdr
	_ uint32
}

type waitingPacket struct {
	vector  unix.Iovec
	control [mostControl]byte
	to      [unix.SizeofSockaddrInet6]byte
	data    [packetSize]byte
}

func batched(socket *net.UDPConn) net.PacketConn {
	raw, err := socket.SyscallConn()
	if err != nil {
		return socket
	}
	s := &batchedSocket{UDPConn: socket, reader: ipv4.NewPacketConn(socket), raw: raw}
	s.send = s.sendWaiting
	return s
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

// WriteMsgUDP is what quic-go calls, from a goroutine for each connection. The first of a batch lets
// the others that are ready run, and then writes for them all. So a packet waits on no clock.
func (s *batchedSocket) WriteMsgUDP(data, control []byte, to *net.UDPAddr) (n, controlN int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(data) > packetSize || len(control) > mostControl || to.Zone != "" {
		s.flush()
		return s.UDPConn.WriteMsgUDP(data, control, to)
	}
	s.packets[s.waiting].fill(&s.headers[s.waiting].Msghdr, data, control, to)
	switch s.waiting++; s.waiting {
	case 1:
		s.mu.Unlock()
		runtime.Gosched()
		s.mu.Lock()
		s.flush()
	case writeBatch:
		s.flush()
	}
	return len(data), len(control), nil
}

// Close sends what is waiting first, since that may be a connection's goodbye.
func (s *batchedSocket) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flush()
	return s.UDPConn.Close()
}

func (s *batchedSocket) flush() {
	if s.waiting > 0 {
		_ = s.raw.Write(s.send) // fails only once the socket is closed
		s.sent, s.waiting = 0, 0
	}
}

func (s *batchedSocket) sendWaiting(fd uintptr) (done bool) {
	for s.sent < s.waiting {
		// The call never blocks. Told of one this long, the scheduler would wake another thread for nothing.
		n, _, errno := unix.RawSyscall6(unix.SYS_SENDMMSG, fd, uintptr(unsafe.Pointer(&s.headers[s.sent])), uintptr(s.waiting-s.sent), 0, 0, 0)
		switch errno {
		case 0:
			s.sent += int(n)
		case unix.EAGAIN:
			return false
		case unix.EINTR:
		default:
			s.sent++ // a packet that the system refuses is lost, as one that the network refuses is
		}
	}
	return true
}

func (p *waitingPacket) fill(header *unix.Msghdr, data, control []byte, to *net.UDPAddr) {
	p.vector.Base = &p.data[0]
	p.vector.SetLen(copy(p.data[:], data))
	*header = unix.Msghdr{Name: &p.to[0], Iov: &p.vector, Iovlen: 1, Control: &p.control[0]}
	header.SetControllen(len(appendUnsegmented(p.control[:0], control)))

	clear(p.to[:])
	binary.BigEndian.PutUint16(p.to[2:], uint16(to.Port))
	// Linux takes an IPv4 address on a socket of both families too.
	if ip := to.IP.To4(); ip != nil {
		binary.NativeEndian.PutUint16(p.to[:], unix.AF_INET)
		copy(p.to[unsafe.Offsetof(unix.RawSockaddrInet4{}.Addr):], ip)
		header.Namelen = unix.SizeofSockaddrInet4
	} else {
		binary.NativeEndian.PutUint16(p.to[:], unix.AF_INET6)
		copy(p.to[unsafe.Offsetof(unix.RawSockaddrInet6{}.Addr):], to.IP)
		header.Namelen = unix.SizeofSockaddrInet6
	}
}

// appendUnsegmented copies control messages, but for a request to segment. One packet needs none, and
// quic-go could not be told if it were refused.
func appendUnsegmented(kept, control []byte) []byte {
	for len(control) > 0 {
		header, _, rest, err := unix.ParseOneSocketControlMessage(control)
		if err != nil {
			break
		}
		if header.Level != unix.IPPROTO_UDP || header.Type != unix.UDP_SEGMENT {
			kept = append(kept, control[:len(control)-len(rest)]...)
		}
		control = rest
	}
	return kept
}
