package netcode

import (
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/wire"
)

// seat is an entity's part in riding.
type seat struct {
	carrier  wire.ID
	place    schema.Place // where that was when the entity last moved with it
	listed   bool
	carrying bool
}

// convoy moves the entities of a world with their carriers, as soon as those have moved.
type convoy[S any] struct {
	state *schema.Schema[S] // nil if nothing can ride
	// guessing keeps still what a prediction does not move and others ride on. It is their frame of reference.
	guessing bool
	riders   []*Entity[S]
}

// board starts afresh from where everything is now.
func (c *convoy[S]) board(w *World[S]) {
	if c.state == nil {
		return
	}
	clear(c.riders)
	c.riders = c.riders[:0]
	for e := range w.All() {
		e.seat = seat{}
	}
	for e := range w.All() {
		c.note(w, e)
	}
}

// stepped follows an entity's Step.
func (c *convoy[S]) stepped(w *World[S], e *Entity[S]) {
	if c.state != nil {
		if c.note(w, e); e.seat.carrying {
			c.carry(w)
		}
	}
}

// note takes in a change of carrier. A chain that is too long, or is a ring, carries nothing.
func (c *convoy[S]) note(w *World[S], e *Entity[S]) {
	id := c.state.Carrier(&e.State)
	if id == e.seat.carrier {
		return
	}
	e.seat.carrier = 0
	carrier := w.Get(id)
	for next, depth := carrier, 1; next != nil; next, depth = w.Get(c.state.Carrier(&next.State)), depth+1 {
		if depth > schema.MaxCarriers {
			return
		}
	}
	if carrier == nil {
		return
	}
	e.seat.carrier, e.seat.place, carrier.seat.carrying = id, c.state.Snap(&carrier.State), true
	if !e.seat.listed {
		e.seat.listed, c.riders = true, append(c.riders, e)
	}
}

// carry moves each rider by as much as its carrier has moved.
func (c *convoy[S]) carry(w *World[S]) {
	for again, depth := len(c.riders) > 0, 0; again && depth < schema.MaxCarriers; depth++ {
		again = false
		for _, e := range c.riders {
			c.note(w, e)
			carrier := w.Get(e.seat.carrier)
			if carrier == nil || c.guessing && e.seat.carrying && !e.Predicted {
				continue
			}
			if now := c.state.Snap(&carrier.State); now != e.seat.place {
				position := c.state.Position(&e.State)
				*position, e.seat.place = e.seat.place.Carry(now, *position), now
				e.cut, again = e.cut || carrier.cut, again || e.seat.carrying
			}
		}
	}
}
