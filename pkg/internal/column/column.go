// Package column describes the integers that a game's declared fields become.
package column

import (
	"fmt"
	"math"
	"slices"
	"unsafe"
)

// MaxSteps keeps the difference of any two values, and a prediction from it, inside an int32.
const MaxSteps = 1 << 28

// Kind is how a column was declared. The numbers are part of the schema's hash.
type Kind uint8

// The kinds. Those from Float on are smooth.
const (
	Int Kind = iota
	Bool
	Press
	Float
	Position
	Velocity
	Angle
	Rotation
)

// Column is one integer of a packed value.
type Column struct {
	Name     string
	Kind     Kind
	Audience uint8
	Size     uint8 // of an Int, in bytes
	Unsigned bool
	Offset   uintptr
	Step     float64
	Min, Max int32
}

// Smooth reports whether the column is blended between snapshots.
func (c *Column) Smooth() bool { return c.Kind >= Float }

// Wrap brings an angle, or a difference of angles, to within half a turn of zero.
func (c *Column) Wrap(v int32) int32 {
	if c.Kind != Angle || v >= c.Min && v <= c.Max {
		return v
	}
	turn := c.Max - c.Min + 1
	return ((v-c.Min)%turn+turn)%turn + c.Min
}

// Clamp brings a value into range.
func (c *Column) Clamp(v int32) int32 {
	if v = c.Wrap(v); v == 0 {
		return 0
	}
	return min(max(v, c.Min), c.Max)
}

// Admits reports whether v is in range. Zero always is, since a field outside the audience holds it.
func (c *Column) Admits(v int64) bool { return v == 0 || v >= int64(c.Min) && v <= int64(c.Max) }

// Text is a string field of a message.
type Text struct {
	Name   string
	Offset uintptr
	Limit  int
}

// List collects the fields of one value, and keeps the first fault in their declaration.
type List struct {
	base    unsafe.Pointer
	size    uintptr
	columns []Column
	texts   []Text
	err     error
}

// NewList returns an empty list of probe's fields.
func NewList[T any](probe *T) *List {
	return &List{base: unsafe.Pointer(probe), size: unsafe.Sizeof(*probe)}
}

// Columns returns what has been added. The caller may change the columns in place.
func (l *List) Columns() []Column { return l.columns }

// Texts returns the texts that have been added.
func (l *List) Texts() []Text { return l.texts }

// Err returns the first fault.
func (l *List) Err() error { return l.err }

// Add appends c as the field at p, with the range given in the field's own unit.
func (l *List) Add(c Column, p unsafe.Pointer, lowest, highest float64) {
	c.Offset = l.offsetOf(c.Name, p)
	low, high := math.Round(lowest/c.Step), math.Round(highest/c.Step)
	switch {
	case !(c.Step > 0 && low < high):
		l.Fail(c.Name, "the step must be positive and the range must hold at least two values")
	case low < -MaxSteps || high > MaxSteps:
		l.Fail(c.Name, fmt.Sprintf("the range reaches more than %d steps from zero; use a larger step", MaxSteps))
	case slices.ContainsFunc(l.columns, func(o Column) bool { return o.Name == c.Name || o.Offset == c.Offset }):
		l.Fail(c.Name, "it is declared twice")
	default:
		c.Min, c.Max = int32(low), int32(high)
	}
	l.columns = append(l.columns, c)
}

// AddText appends a string field.
func (l *List) AddText(name string, p *string, limit int) {
	text := Text{name, l.offsetOf(name, unsafe.Pointer(p)), limit}
	if slices.ContainsFunc(l.texts, func(o Text) bool { return o.Name == name || o.Offset == text.Offset }) {
		l.Fail(name, "it is declared twice")
	}
	l.texts = append(l.texts, text)
}

func (l *List) offsetOf(name string, p unsafe.Pointer) uintptr {
	offset := uintptr(p) - uintptr(l.base)
	if offset >= l.size {
		l.Fail(name, "the pointer is not to a field of the value being declared (is the receiver a pointer?)")
	}
	return offset
}

// Fail notes a fault in a field's declaration.
func (l *List) Fail(name, cause string) {
	if l.err == nil {
		l.err = fmt.Errorf("field %q: %s", name, cause)
	}
}
