package netcode

import "github.com/hindsight/hindsight/pkg/wire"

// tickRing keeps a packed value for each of the last few ticks.
type tickRing struct {
	ticks  []wire.Tick
	values []int32
	width  int
}

func newTickRing(size wire.Tick, width int) tickRing {
	return tickRing{make([]wire.Tick, size), make([]int32, int(size)*width), width}
}

func (r *tickRing) size() wire.Tick { return wire.Tick(len(r.ticks)) }

func (r *tickRing) slot(tick wire.Tick) (int, []int32) {
	at := int(uint64(tick) % uint64(len(r.ticks)))
	return at, r.values[at*r.width : (at+1)*r.width]
}

// put returns the place for a tick's value, to be filled.
func (r *tickRing) put(tick wire.Tick) []int32 {
	at, values := r.slot(tick)
	r.ticks[at] = tick
	return values
}

func (r *tickRing) get(tick wire.Tick) ([]int32, bool) {
	at, values := r.slot(tick)
	return values, r.ticks[at] == tick
}
