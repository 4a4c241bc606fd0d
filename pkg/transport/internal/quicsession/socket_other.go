//go:build !linux

package quicsession

import "net"

// batched needs recvmmsg, which only Linux has.
func batched(socket *net.UDPConn) net.PacketConn { return socket }
