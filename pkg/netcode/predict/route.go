package predict

import "slices"

// maxTrail is how many places behind it a Route remembers, for a server that is still back there.
const maxTrail = 1024

// Route predicts click-to-move. The client walks the route that the server will, a little ahead of
// it, so the server's position is only checked against the route. The prediction is moved only when
// the server has come to rest somewhere else.
type Route[P comparable] struct {
	// At is the predicted place. Set it to the first one.
	At P
	// Plan is the server's own pathfinder. It returns the places after from, one for each step.
	Plan func(from, to P) []P

	trail, ahead []P
	order        int
}

// Heard is what a report meant for a [Route].
type Heard string

// What [Route.Hear] returns.
const (
	Early    Heard = "early"     // the server has not had the last order yet
	OnRoute  Heard = "on_route"  // it is on the predicted route, or at rest at its end
	OffRoute Heard = "off_route" // it is walking another way, which may yet end in the same place
	Settled  Heard = "settled"   // it came to rest elsewhere, and At has moved there
)

// Go sets out for a place. Send the place and the returned number to the server, reliably and in order.
func (r *Route[P]) Go(to P) (order int) {
	r.ahead = r.Plan(r.At, to)
	r.order++
	return r.order
}

// Advance takes one step, and reports false if the route has ended.
func (r *Route[P]) Advance() bool {
	if len(r.ahead) == 0 {
		return false
	}
	r.trail = append(r.trail[max(len(r.trail)-maxTrail+1, 0):], r.At)
	r.At, r.ahead = r.ahead[0], r.ahead[1:]
	return true
}

// Next returns where the next step leads, for drawing between steps. At rest it is At.
func (r *Route[P]) Next() P {
	if len(r.ahead) == 0 {
		return r.At
	}
	return r.ahead[0]
}

// Hear takes the server's newest report: where it has the player, whether its route has ended, and
// the number of the last order it had.
func (r *Route[P]) Hear(at P, resting bool, order int) Heard {
	end := r.At
	if len(r.ahead) > 0 {
		end = r.ahead[len(r.ahead)-1]
	}
	switch {
	case order != r.order:
		return Early
	case resting && at != end:
		r.At, r.trail, r.ahead = at, r.trail[:0], nil
		return Settled
	case at == r.At || slices.Contains(r.trail, at) || slices.Contains(r.ahead, at):
		return OnRoute
	}
	return OffRoute
}
