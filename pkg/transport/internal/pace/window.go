package pace

import (
	"math"
	"time"
)

const (
	// ackDelay is how long a peer may hold an acknowledgement back.
	ackDelay = 25 * time.Millisecond
	// lossMemory is how long after a loss another is expected.
	lossMemory = 2 * time.Second
	// afterLoss is what a loss leaves of the window.
	afterLoss = 0.7
	// reserve is room for a snapshot. The window grows only while it has under three packets' room.
	reserve = 1800
)

// window is the carrier's own limit on unacknowledged bytes. Whatever is handed to a full one waits
// and cannot be replaced, so it is never filled. While packets are being lost it is about to shrink, and
// much is left free. Otherwise it is kept nearly full, or it would not grow back.
type window struct {
	size  float64 // infinite if the carrier does not say
	rtt   time.Duration
	lossy bool
}

func newWindow(size int, rtt time.Duration, lossy bool) window {
	if size == 0 {
		return window{math.Inf(1), rtt, lossy}
	}
	return window{float64(size), rtt, lossy}
}

func (w window) turnover(bytes float64) float64 { return bytes / (w.rtt + ackDelay).Seconds() }

// rate is for everything together.
func (w window) rate() float64 {
	if w.lossy {
		return w.turnover(0.75 * w.size)
	}
	return w.turnover(1.5 * w.size) // enough to reach forMessages
}

// latestRate is for snapshots or inputs, without their headers.
func (w window) latestRate() float64 {
	if w.lossy {
		return w.turnover(w.size / 2)
	}
	return w.turnover(max(w.size/2, w.size-reserve))
}

// forMessages is how full messages may make it.
func (w window) forMessages() float64 {
	if w.lossy {
		return afterLoss * w.size
	}
	return max(afterLoss*w.size, w.size-reserve)
}
