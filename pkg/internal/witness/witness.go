// Package witness keeps what one client has said about its screen, so that a shot cannot say otherwise.
// It gives the evidence, and package netcode decides.
//
// Shots repeat until they are acknowledged, so a new shot was fired after every packet that lacked it.
// Ask about it as it arrives, call [Witness.Believe] if it stands, and then give its packet to
// [Witness.Observe].
package witness

import (
	"math"
	"time"

	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// MaxTrail is how late a frame may be shown and fired from; a page shows frames late.
	MaxTrail = 150 * time.Millisecond
	// RestartBurst is how many times a client may restart its timelines at once.
	RestartBurst = 4
	// RestartEvery is how often it may after that.
	RestartEvery = 2 * time.Second
	// A client's two clocks may slew apart by one part in slewDivisor.
	slewDivisor = 4
)

// Witness follows a client's render clock against its own timeline. A report can move it only as fast
// as an honest clock goes, and where reports are missing it runs on by itself.
type Witness struct {
	terms      wire.Terms
	inputDelay wire.Tick
	trail      wire.Instant

	started  bool
	epoch    uint32
	own, at  wire.Instant // the latest frame that is believed
	slack    wire.Instant // how far the clocks may still slew apart
	assumed  bool         // that frame was not reported
	standing bool         // the own timeline has not moved since the last restart
	restarts wire.Instant // when the allowance of restarts is whole again

	clock wire.Instant // the own timeline at the latest packet
	acked wire.Tick
	held  holdings
}

// New returns a witness for a client whose inputs are for inputDelay ticks past its timeline.
func New(terms wire.Terms, inputDelay wire.Tick) *Witness {
	return &Witness{terms: terms, inputDelay: inputDelay, trail: terms.Period.Instant(MaxTrail), held: newHoldings(&terms)}
}

// Follow takes up a view's epoch, and reports false if it is one restart too many. A restart excuses a
// jump, but never one into the past.
func (w *Witness) Follow(now wire.Instant, view *wire.View) bool {
	if !w.started {
		w.started, w.epoch, w.own, w.at, w.slack = true, view.Epoch, view.Own, view.At, wire.OneTick
	}
	if view.Epoch <= w.epoch {
		return true
	}
	cost := w.terms.Period.Instant(RestartEvery)
	if w.restarts-now > (RestartBurst-1)*cost {
		return false
	}
	if w.assumed {
		w.runOn(min(view.Own, w.clock))
	}
	w.restarts, w.epoch, w.slack, w.standing = max(w.restarts, now)+cost, view.Epoch, wire.OneTick, true
	w.own, w.at, w.assumed = max(w.own, view.Own), max(w.at, view.At), false
	w.held.forget()
	return true
}

// Late reports whether a view was fired from too long after it was made.
func (w *Witness) Late(view *wire.View) bool { return view.Own < w.clock-w.trail }

// Trailing reports whether the client has been showing its frames late.
func (w *Witness) Trailing() bool { return w.own < w.clock-w.trail/2 }

// Precedes reports whether a view lies before one that is believed.
func (w *Witness) Precedes(view *wire.View) bool {
	return view.At < w.at-wire.OneTick || view.Own < w.own-wire.OneTick
}

// Jumps reports whether the render clock cannot have slewed to a view.
func (w *Witness) Jumps(view *wire.View) bool {
	earliest, latest := w.reach(view, wire.OneTick)
	return view.At < earliest || view.At > latest
}

// Hides reports whether held lacks a snapshot that the client had by the instant own.
func (w *Witness) Hides(held *wire.Held, own wire.Instant) bool { return w.held.lack(held, own) }

// HeldSince returns the first instant of its own timeline at which the client said it had a snapshot.
func (w *Witness) HeldSince(tick wire.Tick) (wire.Instant, bool) { return w.held.since(tick) }

// Believe moves on to a view, or as far towards it as the clocks can have gone.
func (w *Witness) Believe(view *wire.View) {
	elapsed := view.Own - w.own
	if elapsed < 0 {
		return
	}
	earliest, latest := w.reach(view, w.slack)
	at := max(min(view.At, latest), earliest, w.at)
	slewed := max(at-w.at-elapsed, w.at+elapsed-at)
	w.slack = min(max(w.slack+elapsed/slewDivisor-slewed, 0), wire.OneTick)
	w.own, w.at, w.assumed, w.standing = view.Own, at, false, w.standing && elapsed == 0
	w.held.remember(&view.Held, view.Own)
}

// Observe takes a packet's report and acknowledgement.
func (w *Witness) Observe(now wire.Instant, packet *wire.Input) {
	switch view := &packet.View; {
	case !w.started && view.Held.Newest == 0:
	case w.started && w.Late(view):
		// Saying nothing new must not earn the room to slew that the time would.
		w.runOn(w.clock - w.trail)
		w.assumed = true
	default:
		w.Follow(now, view)
		w.Believe(view)
	}
	w.clock, w.acked = max(w.clock, packet.Clock), max(w.acked, packet.Ack.Newest)
	if packet.Count > 0 {
		// Only an input for a new tick is taken, so a client that moves cannot hold its clock still.
		w.clock = max(w.clock, (packet.First + wire.Tick(packet.Count) - 2 - w.inputDelay).Instant())
	}
	w.held.remember(&packet.Ack, packet.Clock+1)
}

func (w *Witness) runOn(own wire.Instant) {
	if elapsed := own - w.own; elapsed > 0 {
		w.own, w.at, w.standing = own, w.at+elapsed, false
	}
}

// reach returns the render instants that an honest client can have got to by a view's own instant.
func (w *Witness) reach(view *wire.View, slack wire.Instant) (earliest, latest wire.Instant) {
	elapsed := view.Own - w.own
	give := slack + max(elapsed, 0)/slewDivisor
	earliest, latest = w.at+elapsed-give, w.at+elapsed+give
	if w.standing {
		// The own timeline may be waiting for the server to catch up, while drawing goes on.
		latest = math.MaxInt64
	}
	if view.At < earliest {
		// The render clock may wait, but only for snapshots that it lacks.
		newest := view.Held.Newest
		if newest == 0 || w.Hides(&view.Held, view.Own) {
			newest = w.acked
		}
		earliest = min(earliest, newest.Instant()-w.terms.Period.Instant(w.terms.RenderDelay+w.terms.Interval()))
	}
	return earliest, latest
}
