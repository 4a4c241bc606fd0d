//go:build !linux

package transport

import "net"

// batched needs recvmmsg, which only Linux has.
func batched(socket *net.UDPConn) net.PacketConn { return socket }
