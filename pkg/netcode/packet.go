package netcode

import (
	"errors"
	"time"

	"github.com/hindsight/hindsight/pkg/wire"
)

// Delivery is what a packet asks of the transport.
type Delivery uint8

// The deliveries.
const (
	Unreliable Delivery = iota // at most once
	Reliable                   // exactly once, not held up by any other
	Ordered                    // exactly once, after the Ordered packets before it
	Latest                     // at most once, and worthless when a newer one waits; not for messages
	// InTime is for messages only. It is Ordered, and a client gets it in the frame whose render time reaches
	// the tick that it was sent in, so the entities that it names are there.
	InTime
)

// Packet is bytes for the transport to carry.
type Packet struct {
	To       wire.PlayerID // 0 is the server
	Delivery Delivery
	Data     []byte
	// Wait is how long the packet is to be held before it leaves; see [Client.SetAckDelay].
	Wait time.Duration
}

// maxBacklog bounds the bytes of game messages that wait to be collected.
const maxBacklog = 8 << 20

// ErrBacklog says that too much is waiting to be sent. Try again after the next tick.
var ErrBacklog = errors.New("too much is waiting to be sent")

// batch collects values to be handed over together. What take returns lasts until the next take.
type batch[T any] struct{ filling, taken []T }

func (b *batch[T]) take() []T {
	b.filling, b.taken = b.taken[:0], b.filling
	return b.taken
}

// add appends values and returns where they now are.
func (b *batch[T]) add(values ...T) []T {
	from := len(b.filling)
	b.filling = append(b.filling, values...)
	return b.filling[from:len(b.filling):len(b.filling)]
}

// outgoing is the packets that wait for the transport.
type outgoing struct {
	packets batch[Packet]
	bytes   batch[byte]
}

func (o *outgoing) add(to wire.PlayerID, delivery Delivery, data []byte) {
	o.packets.add(Packet{To: to, Delivery: delivery, Data: o.bytes.add(data...)})
}

func (o *outgoing) full() bool { return len(o.bytes.filling) > maxBacklog }

func (o *outgoing) take() []Packet {
	o.bytes.take()
	return o.packets.take()
}
