package netcode

import (
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/wire"
)

// longestHold is how long an InTime message waits past its tick for entities that the budget puts off.
const longestHold = 2 * time.Second

// inbox is the messages that wait for a frame.
type inbox struct {
	ready   batch[Envelope]
	timed   []Envelope
	dropped int
}

func (b *inbox) add(e Envelope) {
	switch {
	case len(b.ready.filling)+len(b.timed) >= maxWaiting:
		b.dropped++
	case e.tick != 0:
		b.timed = append(b.timed, e)
	default:
		b.ready.add(e)
	}
}

// release makes ready, in order, the InTime messages up to a tick.
func (b *inbox) release(tick wire.Tick) {
	due := 0
	for due < len(b.timed) && b.timed[due].tick <= tick {
		due++
	}
	b.ready.add(b.timed[:due]...)
	b.timed = slices.Delete(b.timed, 0, due)
}
