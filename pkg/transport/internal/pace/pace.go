// Package pace decides how much one end of a session may send, so that no queue forms on the way.
//
// It goes by the round trip and by what is acknowledged. A congestion window is respected where there
// is one, but says nothing of a deep queue, since it shrinks only on loss.
//
// Call [Controller.Observe], then ask: [Controller.Budget] or [Controller.InputRate] for snapshots or
// inputs, which come first, and [Controller.Wait] for each piece of a game message. Verdicts need not
// ask. Nothing here has a clock, and nothing is safe for concurrent use.
package pace

import (
	"math"
	"time"

	"github.com/hindsight/hindsight/pkg/transport/internal/session"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// messageShare is what messages get when snapshots or inputs could use everything.
	messageShare = 0.25
	// headers is about what a datagram costs on the link beyond its size.
	headers     = 56
	leastBudget = 120
	// LeastPiece is the least that [Controller.Piece] returns.
	LeastPiece = 400

	// sampleEvery keeps the many acknowledgements of a busy path from passing for as much evidence.
	sampleEvery = 40 * time.Millisecond
	// silentAfter is how overdue an answer must be to mean an outage, or a queue too deep to wait for.
	silentAfter = 400 * time.Millisecond
	// trickleEvery is the time between datagrams when the window is all but full, or the credit spent.
	trickleEvery = 250 * time.Millisecond
	// useMemory is the time over which the rate in use is averaged.
	useMemory = 150 * time.Millisecond
)

// Controller paces one direction of a session.
type Controller struct {
	interval time.Duration
	now      time.Duration
	path     session.Path
	lostAt   time.Duration

	flight flight
	limit  limit
	window window
	used   float64 // bytes a second

	// Credit in bytes. Each account overflows into the other.
	latest, messages float64
	prepaid          float64 // message bytes that are charged, and have not been seen to leave
	spacedUntil      time.Duration
	latestAt         time.Duration
}

// New returns a controller for an end that has a snapshot or an input to send every interval.
func New(now, interval time.Duration, path session.Path) *Controller {
	// The handshake sent about two full packets in a round trip.
	const handshake, fastest = 2400, 256 << 10
	rate := min(max(handshake/path.SmoothedRTT.Seconds(), (leastBudget+headers)/interval.Seconds()), fastest)
	c := &Controller{
		interval: interval, now: now, path: path, lostAt: now - lossMemory, limit: newLimit(now, path.RTT, rate),
		window: newWindow(path.Window, path.SmoothedRTT, false), latest: rate * interval.Seconds(), messages: LeastPiece,
	}
	c.flight.note(now, path.Sent)
	c.flight.answer(now)
	return c
}

// Observe takes the present state of the path. The time must not go back.
func (c *Controller) Observe(now time.Duration, path session.Path) {
	elapsed, spent := now-c.now, wired(path.Sent)-wired(c.path.Sent)
	c.used = c.used*math.Exp(-elapsed.Seconds()/useMemory.Seconds()) + spent/(useMemory+elapsed/2).Seconds()
	if path.Lost.Packets > c.path.Lost.Packets {
		c.lostAt = now
	}
	c.window = newWindow(path.Window, path.SmoothedRTT, now-c.lostAt < lossMemory)
	c.flight.note(now, path.Sent)
	if path.Answers != c.path.Answers {
		// The answer came at some time since the last look.
		sentAt := now - min(elapsed, c.interval)/2 - path.RTT
		if c.flight.answer(sentAt); now-c.limit.last.at >= sampleEvery {
			c.limit.take(answer{now, sentAt, path.RTT, c.flight.answered.wired - wired(path.Lost)}, c.used)
		}
	}
	c.now, c.path = now, path
	c.settle(c.Rate()*elapsed.Seconds(), spent)
}

// settle shares out what was earned. All that was sent and was no message is charged to the latest.
func (c *Controller) settle(earned, spent float64) {
	paid := min(c.prepaid, spent)
	c.prepaid -= paid
	c.latest += (1-messageShare)*earned - (spent - paid)
	c.messages += messageShare * earned

	burst := c.Rate() * c.interval.Seconds()
	mostLatest, mostMessages := burst, burst
	if c.limit.growth == unknown && !c.limit.draining && !c.Silent() {
		mostLatest = max(burst, wire.MaxDatagram+headers) // so that a sudden crowd need not wait for a probe
	}
	toLatest, toMessages := max(c.messages-mostMessages, 0), max(c.latest-mostLatest, 0)
	c.latest, c.messages = min(c.latest+toLatest, mostLatest), min(c.messages+toMessages, mostMessages)

	// Messages pay the latest's debt, which their own headers and repeats may have caused, as far as they can.
	const mostDebt = wire.MaxDatagram
	moved := min(max(-c.latest, 0), c.messages+mostDebt)
	c.latest, c.messages = max(c.latest+moved, -mostDebt), c.messages-moved
}

// Silent reports whether answers have stopped coming.
func (c *Controller) Silent() bool {
	return c.now-c.flight.answered.at > c.limit.delay.floor+c.limit.delay.tolerance()+c.interval+silentAfter
}

// Rate returns the bytes a second that may be sent in all, headers included.
func (c *Controller) Rate() float64 {
	if c.Silent() {
		return leastRate
	}
	return max(min(c.limit.rate, c.window.rate()), leastRate)
}

func (c *Controller) inFlight() float64 { return c.flight.unanswered() + c.prepaid }
func (c *Controller) room() float64     { return c.window.size - c.inFlight() }

// Holds reports whether even a snapshot or an input must wait. The last of the window is spun out over an
// outage, since a full one sends nothing until the carrier's own probe, which backs off for seconds.
func (c *Controller) Holds() bool {
	return c.now-c.latestAt < trickleEvery && c.room() < reserve && c.Silent()
}

// NoteLatest says that a snapshot or an input is being sent.
func (c *Controller) NoteLatest() { c.latestAt = c.now }

// Backoffs counts the times that a queue was met.
func (c *Controller) Backoffs() int { return c.limit.backoffs }

// Budget returns how large a snapshot may be now, or 0 if there should be none.
func (c *Controller) Budget() int {
	if c.latest < 0 && c.now-c.latestAt < trickleEvery || c.Holds() {
		return 0
	}
	return int(max(min(c.latest-headers, c.window.latestRate()*c.interval.Seconds(), c.room()-reserve/3), leastBudget))
}

// InputRate returns the bytes a second that inputs may take.
func (c *Controller) InputRate() int {
	// The rest is for acknowledgements and messages.
	return int(min((1-messageShare)*c.Rate(), c.window.latestRate()))
}

// Piece returns how much of a stream to write at a time. A narrow link is soon rid of a small piece, and a
// window grows by the packets acknowledged, whatever their size.
func (c *Controller) Piece() int {
	const lasts = 1500 * time.Microsecond
	return int(min(max(c.Rate()*lasts.Seconds(), LeastPiece), wire.MaxDatagram))
}

// Wait returns 0 if so many bytes of a message may be sent now, and otherwise when to ask again.
func (c *Controller) Wait(bytes int) time.Duration {
	const soonest, latest = time.Millisecond, 20 * time.Millisecond
	if c.now < c.spacedUntil {
		return c.spacedUntil - c.now
	}
	// The wait is for a piece's worth, so that small messages share packets.
	lacking := LeastPiece - c.messages
	if c.inFlight()+float64(bytes) > c.window.forMessages() {
		lacking = LeastPiece
	} else if c.messages > 0 {
		return 0
	}
	return min(max(time.Duration(lacking/c.Rate()*float64(time.Second)), soonest), latest)
}

// Spend charges for bytes of a message that are about to be sent.
func (c *Controller) Spend(bytes int) {
	c.messages -= float64(bytes)
	c.prepaid += float64(bytes)
	if c.window.rate() < c.limit.rate && bytes >= LeastPiece && bytes < wire.MaxDatagram {
		// Pieces that were written together would share a packet.
		c.spacedUntil = c.now + time.Duration(float64(bytes)/c.Rate()/2*float64(time.Second))
	}
}
