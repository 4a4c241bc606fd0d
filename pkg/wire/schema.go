package wire

import (
	"fmt"
	"hash/fnv"
	"math"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/geom"
)

// Schema converts between a T and its declared fields as integers, counted in each field's steps.
// It does not change once made, and is safe for concurrent use.
type Schema[T any] struct {
	columns []column
	texts   []textField
}

// NewSchema runs a declaration. A nil declaration has no fields.
func NewSchema[T any](declare func(*T, *Fields)) (*Schema[T], error) {
	probe := new(T)
	fields := &Fields{base: unsafe.Pointer(probe), size: unsafe.Sizeof(*probe)}
	if declare != nil {
		declare(probe, fields)
	}
	if fields.err != nil {
		return nil, fmt.Errorf("%T: %w", *probe, fields.err)
	}
	return &Schema[T]{fields.columns, fields.texts}, nil
}

// Width returns how many integers a packed T takes.
func (s *Schema[T]) Width() int { return len(s.columns) }

// Hash sums up the declaration, so that two programs can tell whether they share it.
func (s *Schema[T]) Hash() uint64 {
	hash := fnv.New64a()
	for _, c := range s.columns {
		fmt.Fprintf(hash, "%s %d %d %d %d %x\n", c.name, c.kind, c.audience, c.min, c.max, math.Float64bits(c.step))
	}
	for _, t := range s.texts {
		fmt.Fprintf(hash, "%s %d\n", t.name, t.limit)
	}
	return hash.Sum64()
}

// Pack quantises v into values. A field that is out of range or NaN is brought into range, and the
// name of the last such field is returned.
func (s *Schema[T]) Pack(values []int32, v *T) (clamped string) {
	for i := range s.columns {
		c := &s.columns[i]
		var steps float64
		switch field := unsafe.Add(unsafe.Pointer(v), c.offset); c.kind {
		case kindBool, kindPress:
			if *(*bool)(field) {
				steps = 1
			}
		case kindInt:
			steps = float64(*(*int)(field))
		default:
			steps = math.RoundToEven(*(*float64)(field) / c.step)
		}
		switch {
		case steps >= float64(c.min) && steps <= float64(c.max) || steps == 0:
			values[i] = int32(steps)
		case math.IsNaN(steps) || c.kind == kindAngle && math.IsInf(steps, 0):
			values[i], clamped = 0, c.name
		case c.kind == kindAngle:
			values[i] = c.wrap(int32(math.Mod(steps, float64(c.max-c.min+1))))
		default:
			values[i], clamped = int32(min(max(steps, float64(c.min)), float64(c.max))), c.name
		}
	}
	return clamped
}

// Unpack sets v's declared fields from values.
func (s *Schema[T]) Unpack(v *T, values []int32) {
	for i := range s.columns {
		s.columns[i].store(unsafe.Pointer(v), float64(values[i]))
	}
}

// UnpackBlended sets v's declared fields from values that lie between steps; see [Layout.Blend].
func (s *Schema[T]) UnpackBlended(v *T, values []float64) {
	for i := 0; i < len(s.columns); i++ {
		c := &s.columns[i]
		if c.kind != kindRotation {
			c.store(unsafe.Pointer(v), values[i])
			continue
		}
		q := geom.Quat{X: values[i], Y: values[i+1], Z: values[i+2], W: values[i+3]}
		*(*geom.Quat)(unsafe.Add(unsafe.Pointer(v), c.offset)) = q.Unit()
		i += 3
	}
}

func (c *column) store(base unsafe.Pointer, steps float64) {
	switch field := unsafe.Add(base, c.offset); c.kind {
	case kindBool, kindPress:
		*(*bool)(field) = steps != 0
	case kindInt:
		*(*int)(field) = int(steps)
	default:
		*(*float64)(field) = steps * c.step
	}
}

// Latch replaces the packed input held with next, keeping any press that no tick has taken yet.
func (s *Schema[T]) Latch(held, next []int32) {
	for i := range s.columns {
		if s.columns[i].kind != kindPress || next[i] != 0 {
			held[i] = next[i]
		}
	}
}

// Release clears a packed input's presses, so that it can be repeated.
func (s *Schema[T]) Release(values []int32) {
	for i := range s.columns {
		if s.columns[i].kind == kindPress {
			values[i] = 0
		}
	}
}

// Rest clears all of a packed input but its angles: the player stops, facing the same way.
func (s *Schema[T]) Rest(values []int32) {
	for i := range s.columns {
		if kind := s.columns[i].kind; kind != kindAngle && kind != kindRotation {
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
		if d := c.wrap(b[i] - a[i]); max(d, -d) > most {
			most, name, by = max(d, -d), c.name, float64(d)*c.step
		}
	}
	return name, by
}
