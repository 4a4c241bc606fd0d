package quicsession

import (
	"errors"
	"os"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
)

// ackDelay is how long QUIC may hold an acknowledgement back.
const ackDelay = 25 * time.Millisecond

// ackCarrier saves a packet for many a datagram. quic-go adds a pending acknowledgement to a packet only
// while some stream has data waiting, and otherwise sends it alone a moment later. So a stream that the
// peer never hears of offers a byte beside the datagram, and then lets none of it go.
type ackCarrier struct {
	stream   *quic.Stream // nil until the first offer, and if the peer allows none
	epoch    time.Time
	dueBy    atomic.Int64 // since epoch: when QUIC will have acknowledged the last datagram by itself
	offering atomic.Bool
}

func (a *ackCarrier) received() { a.dueBy.Store(int64(time.Since(a.epoch) + ackDelay)) }

var offered = []byte{0}

// offer is for just after a datagram is queued. It returns once quic-go has built a packet, or on withdraw.
// With another datagram waiting it offers nothing.
func (a *ackCarrier) offer(conn *quic.Conn, waiting <-chan struct{}) {
	if time.Since(a.epoch) > time.Duration(a.dueBy.Swap(0)) {
		return
	}
	if a.stream == nil {
		if a.stream, _ = conn.OpenStream(); a.stream == nil {
			return
		}
	}
	a.offering.Store(true)
	defer a.offering.Store(false)
	if len(waiting) > 0 {
		return
	}
	_, err := a.stream.WriteWithLimit(offered, func(int) int { return 0 })
	if errors.Is(err, os.ErrDeadlineExceeded) {
		_ = a.stream.SetWriteDeadline(time.Time{})
	}
}

// withdraw ends an offer that is held up, as it is while the peer's flow control is full. A deadline on
// every offer would do the same, but its timer costs more than the packet that is saved.
func (a *ackCarrier) withdraw() {
	if a.offering.Load() {
		_ = a.stream.SetWriteDeadline(time.Now())
	}
}
