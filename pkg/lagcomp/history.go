package lagcomp

import "github.com/hindsight/hindsight/pkg/wire"

// History is the true state of the last few ticks.
type History[S any] struct {
	schema       *wire.Schema[S]
	layout       *wire.Layout
	tables       []wire.Table
	newest, size int
	blended      []float64
	state        S
}

// NewHistory returns a history that keeps the given number of ticks.
func NewHistory[S any](schema *wire.Schema[S], layout *wire.Layout, ticks int) *History[S] {
	return &History[S]{
		schema: schema, layout: layout,
		tables: make([]wire.Table, max(ticks, 1)), blended: make([]float64, schema.Width()),
	}
}

// Record drops the oldest tick if need be, and returns an empty table to fill for a later one.
// Recording the newest tick again replaces it.
func (h *History[S]) Record(tick wire.Tick) *wire.Table {
	if h.size == 0 || h.back(0).Tick != tick {
		h.newest, h.size = (h.newest+1)%len(h.tables), min(h.size+1, len(h.tables))
	}
	h.tables[h.newest].Reset(tick)
	return &h.tables[h.newest]
}

func (h *History[S]) back(n int) *wire.Table {
	return &h.tables[(h.newest-n+len(h.tables))%len(h.tables)]
}

// Edges returns the oldest and newest instants held. Both are zero while the history is empty.
func (h *History[S]) Edges() (oldest, newest wire.Instant) {
	return h.back(max(h.size-1, 0)).Tick.Instant(), h.back(0).Tick.Instant()
}

// At returns an entity's state at an instant, blended between ticks but never across a teleport.
// It fails outside the edges, and where the entity did not exist.
func (h *History[S]) At(id wire.ID, at wire.Instant) (state S, ok bool) {
	span := h.around(at)
	blend, ok := span.find(id)
	if !ok {
		return state, false
	}
	blend.write(h.layout, h.blended)
	h.schema.UnpackBlended(&h.state, h.blended)
	return h.state, true
}

// Clamped is [History.At] with an instant outside the edges moved to the nearer one.
func (h *History[S]) Clamped(id wire.ID, at wire.Instant) (state S, ok bool) {
	oldest, newest := h.Edges()
	return h.At(id, min(max(at, oldest), newest))
}

// span is the two recorded ticks around an instant.
type span struct {
	before, after *wire.Table
	weight        float64
	hints         [2]int
}

func (h *History[S]) around(at wire.Instant) span {
	for n := range h.size {
		before := h.back(n)
		switch from := before.Tick.Instant(); {
		case from == at:
			return span{before: before}
		case from < at && n > 0:
			after := h.back(n - 1)
			return span{before: before, after: after, weight: float64(at-from) / float64(after.Tick.Instant()-from)}
		case from < at:
			return span{}
		}
	}
	return span{}
}

func (s *span) find(id wire.ID) (blend, bool) {
	if s.before == nil {
		return blend{}, false
	}
	from := s.before.Find(id, &s.hints[0])
	if from == nil || from.Gone != 0 {
		return blend{}, false
	}
	if s.after != nil {
		if to := s.after.Find(id, &s.hints[1]); to != nil && to.Since == from.Since {
			return blend{from, to, s.weight}, true
		}
	}
	return blend{from, from, 0}, true
}
