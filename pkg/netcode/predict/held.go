// Package predict has two predictors for things that a server does not move by one input a tick.
// An avatar in package netcode needs neither: Game.Step predicts it.
//
// [Held] is for a server that keeps applying the last input it was sent, and [Route] for one that
// walks to where the player clicked. Both return what is to be sent and take what the server reports,
// so they work over netcode messages or any other channel. Neither is safe for concurrent use.
package predict

import "slices"

const (
	// A Held keeps maxChanges unanswered changes, and replays maxReplay ticks at most.
	maxChanges = 256
	maxReplay  = 1024

	repeatEvery    = 2
	keepAliveEvery = 20
)

// Held predicts a state that the server steps every tick with the last input it received.
// It coalesces inputs: one that has not changed is rarely sent.
//
// The server keeps the input with the highest number, and counts the ticks it has stepped with it.
// It starts with the zero input, as number 0.
type Held[S any, I comparable] struct {
	// State is the prediction. Set it to the first state.
	State S
	// Step is the server's own function for one tick.
	Step func(state *S, input I)

	changes      []change[I] // from the one that the server last reported
	heard, quiet int         // ticks of changes[0] reported, and ticks since the last send
	answered     bool        // the server has reported the newest change
}

// change is an input, and the ticks for which the player has held it.
type change[I any] struct {
	number, ticks int
	input         I
}

// Advance predicts one tick. If send is true, send the input with its number, unreliably: it is
// asked for on a change, every other tick until the server has it, and every 20 ticks after that.
func (h *Held[S, I]) Advance(input I) (number int, send bool) {
	if h.changes == nil {
		h.changes, h.answered = make([]change[I], 1), true
	}
	h.quiet++
	send = h.quiet >= keepAliveEvery || !h.answered && h.quiet >= repeatEvery
	if last := h.changes[len(h.changes)-1]; input != last.input {
		if len(h.changes) == maxChanges {
			h.changes, h.heard = slices.Delete(h.changes, 0, 1), 0
		}
		h.changes, h.answered, send = append(h.changes, change[I]{number: last.number + 1, input: input}), false, true
	}
	if send {
		h.quiet = 0
	}
	last := &h.changes[len(h.changes)-1]
	last.ticks++
	h.Step(&h.State, input)
	return last.number, send
}

// Hear takes the server's state after it has held the numbered input for some ticks, and predicts
// on from there. It reports false, and changes nothing, for a report that has been overtaken or that
// names no input it knows. Hide the jump in State with a smooth.Decay.
func (h *Held[S, I]) Hear(state S, number, ticks int) bool {
	at := slices.IndexFunc(h.changes, func(c change[I]) bool { return c.number == number })
	if at < 0 || ticks < 0 || at == 0 && ticks < h.heard {
		return false
	}
	h.changes = slices.Delete(h.changes, 0, at)
	h.State, h.heard, h.answered = state, ticks, len(h.changes) == 1

	// Counting ticks rather than messages is what lets one message stand for many ticks.
	budget := maxReplay
	for _, c := range h.changes {
		for ; ticks < c.ticks && budget > 0; ticks, budget = ticks+1, budget-1 {
			h.Step(&h.State, c.input)
		}
		ticks = 0
	}
	return true
}
