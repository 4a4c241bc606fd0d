// Package websession carries sessions over WebTransport and WebSocket: the server's end, a native
// client's, and under GOOS=js a browser's. Package mux does what the two have in common.
package websession

// The transports.
const (
	WebTransport = "webtransport"
	WebSocket    = "websocket"
)

// The routes, below the server's URL.
const (
	// Prefix begins every route.
	Prefix      = "/hindsight/"
	connectPath = Prefix + "connect"
	socketPath  = Prefix + "socket"
	// transportPath is on the UDP port.
	transportPath = Prefix + "transport"
)

// OriginError says that a server does not take players from this page.
type OriginError string

func (e OriginError) Error() string { return string(e) }
