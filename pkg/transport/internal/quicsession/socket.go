package quicsession

import "net"

// OpenSocket returns a socket for a listener that may be busy.
func OpenSocket(local *net.UDPAddr) (net.PacketConn, error) {
	socket, err := net.ListenUDP("udp", local)
	if err != nil {
		return nil, err
	}
	return batched(socket), nil
}
