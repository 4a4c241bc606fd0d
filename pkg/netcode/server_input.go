package netcode

import (
	"time"

	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// repeatInputFor is how long a silent player keeps doing the same before they stop.
	repeatInputFor = 500 * time.Millisecond
	// maxInputAge is how late a press may still act.
	maxInputAge = time.Second
	// maxLead is how far ahead of the server an input is taken.
	maxLead = 1500 * time.Millisecond
)

// inputQueue turns a client's inputs, on time or late, into exactly one for each tick.
type inputQueue struct {
	ticks   tickRing // as the client had them, for rebuilding its prediction too
	present []int32  // what the present tick runs on
	last    wire.Tick

	// The latest input whose held values have been taken, and the latest whose presses have.
	held, pressed wire.Tick
	heardAt       wire.Tick // when there was last a new one to take
}

func newInputQueue(terms *wire.Terms, width int) inputQueue {
	return inputQueue{ticks: newTickRing(terms.Period.Instant(inputMemory+maxLead).Ceil(), width), present: make([]int32, width)}
}

// add keeps the new ones among a packet's inputs, up to the furthest tick allowed.
func (q *inputQueue) add(in *wire.Input, values []int32, furthest wire.Tick) {
	for n := range in.Count {
		if tick := in.First + wire.Tick(n); tick > q.last && tick <= furthest {
			q.last = tick
			copy(q.ticks.put(tick), values[n*len(q.present):])
		}
	}
}

// nextInput sets what a player does in a tick. A missing input is never waited for, and late ones never
// add a step: the newest gives the held values, and their presses follow one to a tick, in order.
func nextInput[I any](q *inputQueue, inputs *schema.Schema[I], period wire.Period, tick wire.Tick, stats *ServerStats) {
	newest, forgotten := min(q.last, tick), q.last-q.ticks.size()
	for q.held = max(q.held, forgotten); q.held < newest; q.held++ {
		if values, ok := q.ticks.get(q.held + 1); ok {
			copy(q.present, values)
			if q.heardAt = tick; q.held+1 < tick {
				stats.LateInputs++
			}
		}
	}
	inputs.Release(q.present)
	if _, onTime := q.ticks.get(tick); period.Duration((tick - q.heardAt).Instant()) > repeatInputFor {
		inputs.Rest(q.present)
	} else if !onTime && q.heardAt != 0 {
		stats.MissedInputs++
	}

	q.pressed = max(q.pressed, forgotten)
	stats.DroppedPresses += nextPress(&q.ticks, inputs, period, &q.pressed, newest, tick, q.present)
}

// nextPress gives a tick's input the presses of the first one after *pressed that has any, and moves
// *pressed on, up to newest. It returns how many it passed over as too old.
func nextPress[I any](ticks *tickRing, inputs *schema.Schema[I], period wire.Period, pressed *wire.Tick, newest, tick wire.Tick, input []int32) (dropped int) {
	for *pressed < newest {
		*pressed++
		switch values, ok := ticks.get(*pressed); {
		case !ok || !inputs.HasPress(values):
		case period.Duration((tick - *pressed).Instant()) > maxInputAge:
			dropped++
		default:
			inputs.CopyPresses(input, values)
			return dropped
		}
	}
	return dropped
}
