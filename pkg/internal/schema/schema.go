// Package schema packs a game's declared fields into integers, and unpacks them.
package schema

import (
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/internal/column"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Schema converts between a T and its declared fields as integers, counted in each field's steps. Numbers
// are packed apart from attachments: text, bytes and lists. Where a T has kinds or attachments, its first
// number is its kind. A Schema does not change once made, and is safe for concurrent use.
type Schema[T any] struct {
	kinds       []*Shape
	kinded      bool
	width       int
	attachments []*Attachment // of all kinds
	declared    []column.Column
}

// New runs the declaration of a state or an input. A nil declaration has no fields.
func New[T any](declare func(*T, *wire.Fields)) (*Schema[T], error) {
	columns, err := run(declare)
	if err != nil {
		return nil, err
	}
	s := &Schema[T]{declared: columns}
	selector := column.Column{Name: "kind", Step: 1, Selects: true}
	if at := slices.IndexFunc(columns, func(c column.Column) bool { return c.Selects }); at >= 0 {
		selector, columns = columns[at], slices.Concat(columns[:at], columns[at+1:])
	}
	if s.attachments, err = attach(columns); err != nil {
		return nil, fmt.Errorf("%T: %w", *new(T), err)
	}
	s.kinded = selector.Max > 0 || len(s.attachments) > 0
	for kind := range selector.Max + 1 {
		var own []column.Column
		if s.kinded {
			own = append(own, selector)
		}
		// The common columns come first, so that the position is in one place.
		for _, common := range []bool{true, false} {
			for _, c := range columns {
				if common && c.Kinds == 0 || !common && c.Kinds>>kind&1 != 0 {
					own = append(own, c)
				}
			}
		}
		s.kinds, s.width = append(s.kinds, newShape(own, s.attachments)), max(s.width, len(own))
	}
	return s, nil
}

// NewFlat is New for a type that can have only numbers, and no kinds.
func NewFlat[T any](declare func(*T, *wire.Fields)) (*Schema[T], error) {
	s, err := New(declare)
	if err == nil && s.kinded {
		return nil, errors.New("it cannot hold Text, Bytes, a List or Kinds; send those in a message")
	}
	return s, err
}

func run[T any](declare func(*T, *wire.Fields)) ([]column.Column, error) {
	probe := new(T)
	list := column.NewList(probe)
	if declare != nil {
		declare(probe, (*wire.Fields)(list))
	}
	if err := list.Err(); err != nil {
		return nil, fmt.Errorf("%T: %w", *probe, err)
	}
	return list.Columns(), nil
}

// Kinds returns the shape of each kind; a T without kinds has one.
func (s *Schema[T]) Kinds() []*Shape { return s.kinds }

// Kinded reports whether the first number is the kind.
func (s *Schema[T]) Kinded() bool { return s.kinded }

// Attachments returns those of every kind.
func (s *Schema[T]) Attachments() []*Attachment { return s.attachments }

// Of returns the shape of packed values.
func (s *Schema[T]) Of(values []int32) *Shape { return shapeOf(s, values) }

func shapeOf[T any, V int32 | float64](s *Schema[T], values []V) *Shape {
	if s.kinded {
		return s.kinds[int(values[0])]
	}
	return s.kinds[0]
}

// ShapeOf returns the shape of a T's kind.
func (s *Schema[T]) ShapeOf(v *T) *Shape {
	if len(s.kinds) == 1 {
		return s.kinds[0]
	}
	c := &s.kinds[0].Columns[0]
	return s.kinds[int(min(max(loadInt(c, unsafe.Add(unsafe.Pointer(v), c.Offset)), 0), float64(c.Max)))]
}

// Columns returns those of a T without kinds, which must not be changed.
func (s *Schema[T]) Columns() []column.Column { return s.kinds[0].Columns }

// Declares reports whether any kind has a column that matches.
func (s *Schema[T]) Declares(match func(*column.Column) bool) bool {
	return slices.ContainsFunc(s.declared, func(c column.Column) bool { return match(&c) })
}

// Width returns how many numbers the largest kind has.
func (s *Schema[T]) Width() int { return s.width }

// Hash sums up the declaration, so that two programs can tell whether they share it.
func (s *Schema[T]) Hash() uint64 {
	hash := fnv.New64a()
	describe(hash, s.declared)
	return hash.Sum64()
}

// Pack quantises v's numbers into values, and leaves its attachments' checksums zero. A field that is out
// of range or NaN is brought into range, and the name of the last such field is returned.
func (s *Schema[T]) Pack(values []int32, v *T) (clamped string) {
	shape := s.ShapeOf(v)
	clear(values[len(shape.Columns):s.width])
	return shape.pack(values, unsafe.Pointer(v))
}

// Unpack sets the numbers that v's kind declares from values.
func (s *Schema[T]) Unpack(v *T, values []int32) { unpack(s.Of(values), unsafe.Pointer(v), values) }

// UnpackBlended is Unpack for values that lie between steps.
func (s *Schema[T]) UnpackBlended(v *T, values []float64) {
	shape := shapeOf(s, values)
	unpack(shape, unsafe.Pointer(v), values)
	shape.normalise(unsafe.Pointer(v), values)
}

// Float returns the field of v that a smooth column is packed from.
func (s *Schema[T]) Float(v *T, c *column.Column) *float64 {
	return (*float64)(unsafe.Add(unsafe.Pointer(v), c.Offset))
}

// Furthest names the field in which two packed values differ by the most steps, and gives b - a in
// the field's own unit. The name is empty if they are equal. A field that is no plain number is named only
// if no other differs, and has no difference.
func (s *Schema[T]) Furthest(a, b []int32) (name string, by float64) {
	columns := s.Of(a).Columns
	if s.Of(a) != s.Of(b) {
		columns = columns[:1]
	}
	var most int32
	for i := range columns {
		c := &columns[i]
		switch d := c.Wrap(b[i] - a[i]); {
		case c.Kind == column.Int && (c.Size == 0 || c.Wide != nil):
			if d != 0 && name == "" {
				name = c.Name
			}
		case max(d, -d) > most:
			most, name, by = max(d, -d), c.Name, float64(d)*c.Step
		}
	}
	return name, by
}
