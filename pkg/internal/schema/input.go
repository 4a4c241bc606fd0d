package schema

import "github.com/hindsight/hindsight/pkg/internal/column"

// Latch replaces the packed input held with next, keeping any press that no tick has taken yet.
func (s *Schema[T]) Latch(held, next []int32) {
	columns := s.Columns()
	for i := range columns {
		if columns[i].Kind != column.Press || next[i] != 0 {
			held[i] = next[i]
		}
	}
}

// Release clears a packed input's presses, so that it can be repeated.
func (s *Schema[T]) Release(values []int32) {
	columns := s.Columns()
	for i := range columns {
		if columns[i].Kind == column.Press {
			values[i] = 0
		}
	}
}

// HasPress reports whether a packed input presses anything.
func (s *Schema[T]) HasPress(values []int32) bool {
	columns := s.Columns()
	for i := range columns {
		if columns[i].Kind == column.Press && values[i] != 0 {
			return true
		}
	}
	return false
}

// CopyPresses gives one packed input the presses of another.
func (s *Schema[T]) CopyPresses(to, from []int32) {
	columns := s.Columns()
	for i := range columns {
		if columns[i].Kind == column.Press {
			to[i] = from[i]
		}
	}
}

// Rest clears all of a packed input but its angles: the player stops, facing the same way.
func (s *Schema[T]) Rest(values []int32) {
	columns := s.Columns()
	for i := range columns {
		if kind := columns[i].Kind; kind != column.Angle && kind != column.Rotation {
			values[i] = 0
		}
	}
}
