// Package schema packs a game's declared fields into integers, and unpacks them.
package schema

import (
	"fmt"
	"hash/fnv"
	"math"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/column"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Schema converts between a T and its declared fields as integers, counted in each field's steps.
// It does not change once made, and is safe for concurrent use.
type Schema[T any] struct {
	columns []column.Column
	texts   []column.Text

	// The columns by how they are stored, so that a frame's many unpackings take no branches.
	floats, flags, words []place
	narrow, rotations    []place // integers of under 8 bytes, and the first column of each quaternion
}

type place struct {
	column, offset int32
	step           float64
}

// New runs a declaration. A nil declaration has no fields.
func New[T any](declare func(*T, *wire.Fields)) (*Schema[T], error) {
	probe := new(T)
	list := column.NewList(probe)
	if declare != nil {
		declare(probe, (*wire.Fields)(list))
	}
	if err := list.Err(); err != nil {
		return nil, fmt.Errorf("%T: %w", *probe, err)
	}
	s := &Schema[T]{columns: list.Columns(), texts: list.Texts()}
	var parts int
	for i, c := range s.columns {
		at := place{int32(i), int32(c.Offset), c.Step}
		switch {
		case c.Smooth():
			s.floats = append(s.floats, at)
		case c.Kind != column.Int:
			s.flags = append(s.flags, at)
		case c.Size == 8:
			s.words = append(s.words, at)
		default:
			s.narrow = append(s.narrow, at)
		}
		if c.Kind == column.Rotation {
			if parts++; parts%4 == 1 {
				s.rotations = append(s.rotations, at)
			}
		}
	}
	return s, nil
}

// Columns returns the declared columns, which must not be changed.
func (s *Schema[T]) Columns() []column.Column { return s.columns }

// HasText reports whether any string is declared.
func (s *Schema[T]) HasText() bool { return len(s.texts) > 0 }

// Width returns how many integers a packed T takes.
func (s *Schema[T]) Width() int { return len(s.columns) }

// Hash sums up the declaration, so that two programs can tell whether they share it.
func (s *Schema[T]) Hash() uint64 {
	hash := fnv.New64a()
	for _, c := range s.columns {
		fmt.Fprintf(hash, "%s %d %d %d %d %x\n", c.Name, c.Kind, c.Audience, c.Min, c.Max, math.Float64bits(c.Step))
	}
	for _, t := range s.texts {
		fmt.Fprintf(hash, "%s %d\n", t.Name, t.Limit)
	}
	return hash.Sum64()
}

// Pack quantises v into values. A field that is out of range or NaN is brought into range, and the
// name of the last such field is returned.
func (s *Schema[T]) Pack(values []int32, v *T) (clamped string) {
	for i := range s.columns {
		c := &s.columns[i]
		var steps float64
		switch field := unsafe.Add(unsafe.Pointer(v), c.Offset); c.Kind {
		case column.Bool, column.Press:
			if *(*bool)(field) {
				steps = 1
			}
		case column.Int:
			steps = loadInt(c, field)
		default:
			steps = math.RoundToEven(*(*float64)(field) / c.Step)
		}
		switch {
		case steps >= float64(c.Min) && steps <= float64(c.Max) || steps == 0:
			values[i] = int32(steps)
		case math.IsNaN(steps) || c.Kind == column.Angle && math.IsInf(steps, 0):
			values[i], clamped = 0, c.Name
		case c.Kind == column.Angle:
			values[i] = c.Wrap(int32(math.Mod(steps, float64(c.Max-c.Min+1))))
		default:
			values[i], clamped = int32(min(max(steps, float64(c.Min)), float64(c.Max))), c.Name
		}
	}
	return clamped
}

// Unpack sets v's declared fields from values.
func (s *Schema[T]) Unpack(v *T, values []int32) { unpack(s, v, values) }

// UnpackBlended sets v's declared fields from values that lie between steps.
func (s *Schema[T]) UnpackBlended(v *T, values []float64) {
	unpack(s, v, values)
	for _, at := range s.rotations {
		q := values[at.column:]
		*(*geom.Quat)(unsafe.Add(unsafe.Pointer(v), at.offset)) = geom.Quat{X: q[0], Y: q[1], Z: q[2], W: q[3]}.Unit()
	}
}

func unpack[T any, V int32 | float64](s *Schema[T], v *T, values []V) {
	base := unsafe.Pointer(v)
	for _, at := range s.floats {
		*(*float64)(unsafe.Add(base, at.offset)) = float64(values[at.column]) * at.step
	}
	for _, at := range s.flags {
		*(*bool)(unsafe.Add(base, at.offset)) = values[at.column] != 0
	}
	for _, at := range s.words {
		*(*int64)(unsafe.Add(base, at.offset)) = int64(values[at.column])
	}
	for _, at := range s.narrow {
		switch field, value := unsafe.Add(base, at.offset), int32(values[at.column]); s.columns[at.column].Size {
		case 1:
			*(*int8)(field) = int8(value)
		case 2:
			*(*int16)(field) = int16(value)
		default:
			*(*int32)(field) = value
		}
	}
}

func loadInt(c *column.Column, field unsafe.Pointer) float64 {
	var raw uint64
	switch c.Size {
	case 1:
		raw = uint64(*(*uint8)(field))
	case 2:
		raw = uint64(*(*uint16)(field))
	case 4:
		raw = uint64(*(*uint32)(field))
	default:
		raw = *(*uint64)(field)
	}
	if c.Unsigned {
		return float64(raw)
	}
	unused := 64 - 8*c.Size
	return float64(int64(raw<<unused) >> unused)
}

// Latch replaces the packed input held with next, keeping any press that no tick has taken yet.
func (s *Schema[T]) Latch(held, next []int32) {
	for i := range s.columns {
		if s.columns[i].Kind != column.Press || next[i] != 0 {
			held[i] = next[i]
		}
	}
}

// Release clears a packed input's presses, so that it can be repeated.
func (s *Schema[T]) Release(values []int32) {
	for i := range s.columns {
		if s.columns[i].Kind == column.Press {
			values[i] = 0
		}
	}
}

// HasPress reports whether a packed input presses anything.
func (s *Schema[T]) HasPress(values []int32) bool {
	for i := range s.columns {
		if s.columns[i].Kind == column.Press && values[i] != 0 {
			return true
		}
	}
	return false
}

// CopyPresses gives one packed input the presses of another.
func (s *Schema[T]) CopyPresses(to, from []int32) {
	for i := range s.columns {
		if s.columns[i].Kind == column.Press {
			to[i] = from[i]
		}
	}
}

// Float returns the field of v that a smooth column is packed from.
func (s *Schema[T]) Float(v *T, column int) *float64 {
	return (*float64)(unsafe.Add(unsafe.Pointer(v), s.columns[column].Offset))
}

// Rest clears all of a packed input but its angles: the player stops, facing the same way.
func (s *Schema[T]) Rest(values []int32) {
	for i := range s.columns {
		if kind := s.columns[i].Kind; kind != column.Angle && kind != column.Rotation {
			values[i] = 0
		}
	}
}

// Furthest names the field in which two packed values differ by the most steps, and gives b - a in
// the field's own unit. The name is empty if they are equal.
func (s *Schema[T]) Furthest(a, b []int32) (name string, by float64) {
	var most int32
	for i := range s.columns {
		c := &s.columns[i]
		if d := c.Wrap(b[i] - a[i]); max(d, -d) > most {
			most, name, by = max(d, -d), c.Name, float64(d)*c.Step
		}
	}
	return name, by
}
