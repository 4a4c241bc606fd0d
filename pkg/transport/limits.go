package transport

import (
	"cmp"
	"errors"
	"time"

	"golang.org/x/time/rate"
)

// Limits bounds what clients can take from a server. Each zero field takes the default given.
// An address is one IPv4 address or one IPv6 /64.
type Limits struct {
	Players    int // in all rooms, those whose place is being kept included: 1024
	PerAddress int // players from one address: 320
	Rooms      int // rooms, the default one included: 64

	Handshakes       int           // connections that have not joined yet: 256, and a quarter of that from one address
	HandshakeTimeout time.Duration // from a connection's first packet to its hello: 10 s
	HandshakeRate    int           // new connections a second from one proven address, after a first 2 × PerAddress: 50
	ValidateAbove    int           // with this many handshakes under way, a new one must prove its address: 16

	PacketRate  int // datagrams a second from one client: 400 + 4 × the tick rate
	MessageRate int // reliable messages a second from one client: 500
	ByteRate    int // their bytes a second: 128 KiB
	Streams     int // reliable messages on their way from one client at once: 16

	Grace time.Duration // how long a lost player's place is kept: 15 s, or with a negative value not at all

	_ [0]func() // so that fields can be added: no == and no unkeyed literals
}

func (l Limits) resolve(tickRate int) (Limits, error) {
	l.Players, l.PerAddress, l.Rooms = cmp.Or(l.Players, 1024), cmp.Or(l.PerAddress, 320), cmp.Or(l.Rooms, 64)
	l.Handshakes, l.HandshakeTimeout = cmp.Or(l.Handshakes, 256), cmp.Or(l.HandshakeTimeout, 10*time.Second)
	l.HandshakeRate, l.ValidateAbove = cmp.Or(l.HandshakeRate, 50), cmp.Or(l.ValidateAbove, 16)
	l.PacketRate, l.MessageRate = cmp.Or(l.PacketRate, 400+4*tickRate), cmp.Or(l.MessageRate, 500)
	l.ByteRate, l.Streams = cmp.Or(l.ByteRate, 128<<10), cmp.Or(l.Streams, 16)
	l.Grace = cmp.Or(l.Grace, 15*time.Second)
	if l.HandshakeTimeout < 0 || min(l.Players, l.PerAddress, l.Rooms, l.Handshakes, l.HandshakeRate,
		l.ValidateAbove, l.PacketRate, l.MessageRate, l.ByteRate, l.Streams) < 0 {
		return l, errors.New("of the limits, only Grace can be negative")
	}
	return l, nil
}

func newLimiter(perSecond, burst int) *rate.Limiter {
	return rate.NewLimiter(rate.Limit(perSecond), burst)
}
