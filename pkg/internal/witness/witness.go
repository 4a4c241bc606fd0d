// Package witness checks a shot's view against what its client has said before. When a shot first
// arrives call [Witness.Check], and then give its packet to [Witness.Observe].
package witness

import (
	"time"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// MaxLead is how far a client's own timeline may run ahead of the server.
	MaxLead = 1500 * time.Millisecond
	// maxTrail is how late a frame may be shown and fired from; a page shows frames late.
	maxTrail = 150 * time.Millisecond
	// A client's two clocks may slew apart by one part in slewDivisor.
	slewDivisor = 4
	// A client may restart its timeline restartBurst times at once, then once per restartEvery.
	restartBurst = 4
	restartEvery = 2 * time.Second
)

// Witness keeps what one client has said about its screen, so that a shot cannot say otherwise.
// Shots repeat until acknowledged, so a new shot was fired after every packet that lacked it.
type Witness struct {
	terms      wire.Terms
	inputDelay wire.Tick

	last     wire.View    // the latest report that was believed
	clock    wire.Instant // the client's own timeline at its latest packet
	slack    wire.Instant // how far its clocks may still slew apart
	restarts wire.Instant // when its allowance of restarts is whole again
	held     []heldSince
	noted    wire.Held // the last set remembered
	notedAt  wire.Instant
}

// heldSince says from which instant of its own timeline a client has had a snapshot.
type heldSince struct {
	tick  wire.Tick
	since wire.Instant
}

// New returns a witness for a client whose inputs are for inputDelay ticks past its timeline.
func New(terms wire.Terms, inputDelay wire.Tick) *Witness {
	return &Witness{terms: terms, inputDelay: inputDelay, held: make([]heldSince, 2*terms.Window())}
}

// Check returns why a shot's view cannot be believed, or "". Call it when the shot first arrives,
// before Observe is given the packet that brought it.
func (w *Witness) Check(now wire.Instant, view *wire.View, packet *wire.Input, sent *delta.Ring) lagcomp.Reason {
	period := w.terms.Period
	if view.At > now || view.Own > now+period.Instant(MaxLead) || view.Own > packet.Clock {
		return lagcomp.Future
	}
	if view.Held.Newest == 0 {
		return lagcomp.UnsentSnapshot
	}
	for _, held := range [...]*wire.Held{&view.Held, &view.EaseFrom} {
		if reason := w.wasSent(held, sent); reason != "" {
			return reason
		}
	}
	if !w.follow(now, view) {
		return lagcomp.RestartLimit
	}

	easing, eased := view.EaseFrom.Newest != 0, view.At-view.EaseAt
	switch last := &w.last; {
	case view.Epoch < last.Epoch, view.At < last.At-wire.OneTick, view.Own < last.Own-wire.OneTick,
		view.Own < w.clock-period.Instant(maxTrail):
		return lagcomp.Backdated
	case slew(last, view) > wire.OneTick+max(view.Own-last.Own, 0)/slewDivisor,
		view.Epoch == packet.View.Epoch && view.At > packet.View.At+wire.OneTick,
		easing && (eased < 0 || eased > period.Instant(w.terms.Ease)):
		return lagcomp.ViewJumped
	case w.hides(&view.Held, view.Own), easing && w.hides(&view.EaseFrom, view.Own-eased*3/2-1):
		return lagcomp.HiddenSnapshot
	}
	return ""
}

// Observe takes a packet's report and acknowledgement. A report that goes back or slews too fast is
// not believed, and shots are still held to the one before it.
func (w *Witness) Observe(now wire.Instant, packet *wire.Input) {
	if view := &packet.View; view.Held.Newest != 0 && w.follow(now, view) && view.Epoch == w.last.Epoch {
		earned := (view.Own - w.last.Own) / slewDivisor
		if slack := w.slack + earned - slew(&w.last, view); slack >= 0 && view.At >= w.last.At && view.Own >= w.last.Own {
			w.last, w.slack = *view, min(slack, wire.OneTick)
			w.remember(&view.Held, view.Own)
		}
	}
	w.clock = max(w.clock, packet.Clock)
	if packet.Count > 0 {
		// Inputs must arrive on time to count, which ties the client's clock to the server's.
		w.clock = max(w.clock, (packet.First + wire.Tick(packet.Count) - 2 - w.inputDelay).Instant())
	}
	w.remember(&packet.Ack, packet.Clock+1)
}

// follow starts afresh from a view of a new epoch, unless there have been too many.
func (w *Witness) follow(now wire.Instant, view *wire.View) bool {
	if view.Epoch <= w.last.Epoch && w.last.Held.Newest != 0 {
		return true
	}
	cost := w.terms.Period.Instant(restartEvery)
	if w.restarts-now > (restartBurst-1)*cost {
		return false
	}
	w.restarts, w.last, w.slack = max(w.restarts, now)+cost, *view, wire.OneTick
	clear(w.held)
	w.noted = wire.Held{}
	return true
}

// slew is how much the distance between a client's two timelines changed from one view to another.
func slew(from, to *wire.View) wire.Instant {
	change := (to.Own - to.At) - (from.Own - from.At)
	return max(change, -change)
}

func (w *Witness) wasSent(held *wire.Held, sent *delta.Ring) lagcomp.Reason {
	for age := range w.terms.Window() + 1 {
		if tick := held.Newest - wire.Tick(age*w.terms.SnapshotEvery); held.Has(age) && sent.Get(tick) == nil {
			if tick > 0 && sent.Expired(tick) {
				return lagcomp.TooOld
			}
			return lagcomp.UnsentSnapshot
		}
	}
	return ""
}

func (w *Witness) remember(held *wire.Held, since wire.Instant) {
	// A packet's view and acknowledgement, and the packets of one tick, mostly name the same set.
	if *held == w.noted && since >= w.notedAt {
		return
	}
	w.noted, w.notedAt = *held, since
	every := wire.Tick(w.terms.SnapshotEvery)
	slot := int(held.Newest/every) % len(w.held)
	for age := range w.terms.Window() + 1 {
		if tick, known := held.Newest-wire.Tick(age)*every, &w.held[slot]; tick > 0 && held.Has(age) {
			if known.tick != tick || since < known.since {
				*known = heldSince{tick, since}
			}
		}
		if slot--; slot < 0 {
			slot = len(w.held) - 1
		}
	}
}

// hides reports whether held lacks a snapshot that the client had by the instant own.
func (w *Witness) hides(held *wire.Held, own wire.Instant) bool {
	window := w.terms.Window()
	for _, known := range w.held {
		if known.tick == 0 || known.since > own {
			continue
		}
		if age := int(held.Newest-known.tick) / w.terms.SnapshotEvery; age <= window && !held.Has(age) {
			return true
		}
	}
	return false
}
