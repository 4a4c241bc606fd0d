package transport

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/hindsight/hindsight/pkg/wire"
)

// limitError says which limit a peer broke.
type limitError string

func (e limitError) Error() string { return string(e) }

// throttle holds one client to its rates. A client has none for its server: nil allows everything.
type throttle struct {
	limits      Limits
	count       atomic.Int64 // datagrams dropped and messages held back
	packetsLast atomic.Bool  // which of the two it was most recently

	packets, excess, padding, messages, bytes *rate.Limiter
}

// paddingBatch is how many empty frames are counted at a time, to spare the clock.
const paddingBatch = 256

func newThrottle(l Limits) *throttle {
	return &throttle{
		limits:  l,
		packets: newLimiter(l.PacketRate, 2*l.PacketRate), excess: newLimiter(max(l.PacketRate/10, 1), 4*l.PacketRate),
		padding:  newLimiter(1, 16), // twice the highest tick rate, and half a minute's worth at once
		messages: newLimiter(l.MessageRate, l.MessageRate), bytes: newLimiter(l.ByteRate, max(l.ByteRate, wire.MaxMessage)),
	}
}

// datagram reports whether one is to be kept. A client that goes on sending too many is an error.
func (t *throttle) datagram(now time.Time) (keep bool, err error) {
	if t == nil || t.packets.AllowN(now, 1) {
		return true, nil
	}
	t.packetsLast.Store(true)
	t.count.Add(1)
	if !t.excess.AllowN(now, 1) {
		err = limitError(t.explain())
	}
	return false, err
}

// message waits until a reliable one may be taken. The stream's flow control then slows the sender.
func (t *throttle) message(ctx context.Context, size int) {
	if t == nil {
		return
	}
	now := time.Now()
	wait := max(t.messages.ReserveN(now, 1).DelayFrom(now), t.bytes.ReserveN(now, size).DelayFrom(now))
	if wait > 0 {
		t.packetsLast.Store(false)
		t.count.Add(1)
		sleep(ctx, wait)
	}
}

// padded is called for each paddingBatch of empty frames.
func (t *throttle) padded() error {
	if t == nil || t.padding.Allow() {
		return nil
	}
	return limitError("more than one empty frame a tick")
}

func (t *throttle) explain() string {
	if t.packetsLast.Load() {
		return fmt.Sprintf("more than %d datagrams a second", t.limits.PacketRate)
	}
	return fmt.Sprintf("more than %d messages or %d bytes of them a second", t.limits.MessageRate, t.limits.ByteRate)
}
