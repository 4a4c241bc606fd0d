package lagcomp

import "github.com/hindsight/hindsight/pkg/wire"

// History keeps a T, such as a world's state, for each of the last few ticks.
type History[T any] struct {
	records      []record[T]
	newest, size int
}

type record[T any] struct {
	at    wire.Instant
	value T
}

// Span is the two records around an instant. At a recorded tick both are that tick's.
type Span[T any] struct {
	Before, After *T
	Weight        float64 // how far the instant is from Before towards After, from 0 up to 1
}

// NewHistory returns a history that keeps the given number of ticks, and at least one.
func NewHistory[T any](ticks int) *History[T] {
	return &History[T]{records: make([]record[T], max(ticks, 1))}
}

// Record returns the place for a tick's value. It holds the value that is dropped to make room, so its
// memory can be reused. Ticks may be skipped. A tick at or before the newest drops the records
// from it on.
func (h *History[T]) Record(tick wire.Tick) *T {
	for h.size > 0 && h.back(0).at >= tick.Instant() {
		h.newest, h.size = (h.newest+len(h.records)-1)%len(h.records), h.size-1
	}
	h.newest, h.size = (h.newest+1)%len(h.records), min(h.size+1, len(h.records))
	h.back(0).at = tick.Instant()
	return &h.back(0).value
}

func (h *History[T]) back(n int) *record[T] {
	return &h.records[(h.newest-n+len(h.records))%len(h.records)]
}

// Edges returns the oldest and newest instants held. Both are zero while the history is empty.
func (h *History[T]) Edges() (oldest, newest wire.Instant) {
	return h.back(max(h.size-1, 0)).at, h.back(0).at
}

// At returns the records around an instant. It fails outside the edges.
func (h *History[T]) At(at wire.Instant) (Span[T], bool) {
	for n := range h.size {
		switch before := h.back(n); {
		case before.at == at:
			return Span[T]{&before.value, &before.value, 0}, true
		case before.at < at && n > 0:
			after := h.back(n - 1)
			return Span[T]{&before.value, &after.value, float64(at-before.at) / float64(after.at-before.at)}, true
		case before.at < at:
			return Span[T]{}, false
		}
	}
	return Span[T]{}, false
}

// Clamped is [History.At] with an instant outside the edges moved to the nearer one. It fails only
// while the history is empty.
func (h *History[T]) Clamped(at wire.Instant) (Span[T], bool) {
	oldest, newest := h.Edges()
	return h.At(min(max(at, oldest), newest))
}
