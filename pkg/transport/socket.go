package transport

import (
	"errors"
	"fmt"
	"net"
)

// listenUDP opens the server's socket.
func listenUDP(address string) (net.PacketConn, error) {
	local, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return nil, &ConfigError{fmt.Errorf("listen address %q: %w", address, err)}
	}
	socket, err := net.ListenUDP("udp", local)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", address, errors.Unwrap(err))
	}
	return batched(socket), nil
}
