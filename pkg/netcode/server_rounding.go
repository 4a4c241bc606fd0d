package netcode

import (
	"math"
	"strings"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/column"
	"github.com/hindsight/hindsight/pkg/internal/schema"
)

const (
	// roundingLimit is the share of a field's change that rounding may add or take without being named.
	roundingLimit = 0.05
	// nudge is in steps, and too small to change what any value rounds to.
	nudge      = 1e-3
	nudgeEvery = 500 * time.Millisecond
	// An error counts as steady once it has repeated so often.
	steadyTicks = 3
)

// roundingWatch finds a field whose step is too coarse for its speed. Such a field is rounded the same
// way in every tick. So is one that is set to the same value in every tick, as against a wall, and there
// rounding does no harm; a nudge tells them apart, since only a sum carries it into the next tick.
// It watches one entity at a time, so it costs the same in any world.
type roundingWatch[S any] struct {
	state     *schema.Schema[S]
	entity    *Entity[S]
	shape     *schema.Shape // of its kind
	turn      int
	restUntil time.Duration

	ticks                  int
	rounded, errors, moves []float64 // in steps, at the last tick
	suspect, steady        int       // a column, and for how many ticks its error has repeated
	nudged, by             float64
}

func newRoundingWatch[S any](state *schema.Schema[S]) roundingWatch[S] {
	width := state.Width()
	return roundingWatch[S]{state: state, rounded: make([]float64, width), errors: make([]float64, width), moves: make([]float64, width)}
}

// beforeStep picks an entity if none is being watched, every other time an avatar, and nudges a suspect.
func (r *roundingWatch[S]) beforeStep(w *World[S], entities []*Entity[S]) {
	if w.Time() < r.restUntil {
		return
	}
	if r.entity == nil || r.entity.removed {
		r.turn++
		r.entity, r.ticks, r.steady = nil, 0, 0
		if players := w.host.roster(); r.turn%2 == 0 && len(players) > 0 {
			r.entity = w.Get(players[r.turn/2%len(players)].avatar)
		} else if len(entities) > 0 {
			r.entity = w.Get(entities[r.turn/2%len(entities)].id)
		}
	}
	if r.nudged = 0; r.entity != nil && r.steady >= steadyTicks && r.state.ShapeOf(&r.entity.State) == r.shape {
		r.restUntil = w.Time() + nudgeEvery
		r.nudged = math.Copysign(nudge, r.errors[r.suspect])
		c := &r.shape.Columns[r.suspect]
		*r.state.Float(&r.entity.State, c) += float64(r.nudged * c.Step)
	}
}

// afterStep looks at the entity before it is rounded, and names a field that is at fault.
func (r *roundingWatch[S]) afterStep(stats *ServerStats) {
	if r.entity == nil {
		return
	}
	if shape := r.state.ShapeOf(&r.entity.State); shape != r.shape {
		r.shape, r.ticks, r.steady, r.nudged = shape, 0, 0, 0
	}
	columns, suspect, worst := r.shape.Columns, -1, 10*nudge
	for i := range columns {
		c := &columns[i]
		if !c.Smooth() || c.Kind == column.Rotation {
			continue
		}
		exact := *r.state.Float(&r.entity.State, c) / c.Step
		rounded := math.RoundToEven(exact)
		repeated := r.ticks > 0 && math.Abs(rounded-exact+r.nudged-r.errors[i]) < nudge/100
		if r.nudged != 0 && i == r.suspect && repeated {
			stats.RoundedField, stats.RoundedBy = c.Name, r.by
		}
		r.moves[i], r.errors[i], r.rounded[i] = exact-r.rounded[i], rounded-exact, rounded
		if repeated && math.Abs(r.errors[i]) > worst {
			suspect, worst = i, math.Abs(r.errors[i])
		}
	}
	if r.ticks++; suspect != r.suspect {
		r.suspect, r.steady = suspect, 0
	}
	if r.steady++; suspect >= 0 {
		r.by = r.share(suspect)
	}
	if suspect < 0 || math.Abs(r.by) <= roundingLimit {
		r.steady = 0
	}
	if r.nudged != 0 || r.ticks > 2+r.steady {
		r.entity = nil
	}
}

// share returns how much faster rounding makes a column go, as a share of its whole field's speed.
func (r *roundingWatch[S]) share(at int) float64 {
	columns := r.shape.Columns
	field, _, _ := strings.Cut(columns[at].Name, ".")
	var speed float64
	for i := range columns {
		if other, _, _ := strings.Cut(columns[i].Name, "."); other == field {
			speed = math.Hypot(speed, r.moves[i])
		}
	}
	return r.errors[at] / math.Copysign(speed, r.moves[at])
}
