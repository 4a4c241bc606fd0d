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
	return &Schema[T]{list.Columns(), list.Texts()}, nil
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
func (s *Schema[T]) Unpack(v *T, values []int32) {
	for i := range s.columns {
		store(&s.columns[i], unsafe.Pointer(v), float64(values[i]))
	}
}

// UnpackBlended sets v's declared fields from values that lie between steps.
func (s *Schema[T]) UnpackBlended(v *T, values []float64) {
	for i := 0; i < len(s.columns); i++ {
		c := &s.columns[i]
		if c.Kind != column.Rotation {
			store(c, unsafe.Pointer(v), values[i])
			continue
		}
		q := geom.Quat{X: values[i], Y: values[i+1], Z: values[i+2], W: values[i+3]}
		*(*geom.Quat)(unsafe.Add(unsafe.Pointer(v), c.Offset)) = q.Unit()
		i += 3
	}
}

func store(c *column.Column, base unsafe.Pointer, steps float64) {
	switch field := unsafe.Add(base, c.Offset); c.Kind {
	case column.Bool, column.Press:
		*(*bool)(field) = steps != 0
	case column.Int:
		storeInt(c, field, int64(steps))
	default:
		*(*float64)(field) = steps * c.Step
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

func storeInt(c *column.Column, field unsafe.Pointer, v int64) {
	switch c.Size {
	case 1:
		*(*int8)(field) = int8(v)
	case 2:
		*(*int16)(field) = int16(v)
	case 4:
		*(*int32)(field) = int32(v)
	default:
		*(*int64)(field) = v
	}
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
