package column

import (
	"fmt"
	"math"
	"slices"
	"unsafe"
)

const (
	// WideBits is how many bits of a wide integer each of its columns holds.
	WideBits = 22
	// SumBits is the size of an attachment's checksum.
	SumBits = 24
)

// List collects the fields of one value, and keeps the first fault in their declaration. The lists that
// Of and For return add to the same fields.
type List struct {
	all      *declaration
	kinds    uint64
	audience uint8
}

type declaration struct {
	base    unsafe.Pointer
	size    uintptr
	columns []Column
	err     error
}

// NewList returns an empty list of probe's fields.
func NewList[T any](probe *T) *List {
	return &List{all: &declaration{base: unsafe.Pointer(probe), size: unsafe.Sizeof(*probe)}}
}

// Of returns a list whose fields only some kinds have.
func (l *List) Of(kinds uint64) *List { return &List{l.all, kinds, l.audience} }

// For returns a list whose fields have an audience.
func (l *List) For(audience uint8) *List { return &List{l.all, l.kinds, audience} }

// Scoped reports whether the list came from Of or For.
func (l *List) Scoped() bool { return l.kinds != 0 || l.audience != Everyone }

// Columns returns what has been added. The caller may change the columns in place.
func (l *List) Columns() []Column { return l.all.columns }

// Size returns the size of the value in bytes.
func (l *List) Size() uintptr { return l.all.size }

// Err returns the first fault.
func (l *List) Err() error { return l.all.err }

// Has reports whether one of the list's kinds has a column that matches.
func (l *List) Has(match func(*Column) bool) bool {
	return slices.ContainsFunc(l.all.columns, func(c Column) bool {
		return (c.Kinds == 0 || l.kinds == 0 || c.Kinds&l.kinds != 0) && match(&c)
	})
}

// Add appends c as the field at p, with the range given in the field's own unit.
func (l *List) Add(c Column, p unsafe.Pointer, lowest, highest float64) {
	if c.Offset, c.Kinds = uintptr(p)-uintptr(l.all.base), l.kinds; c.Offset >= l.all.size {
		l.Fail(c.Name, "the pointer is not to a field of the value being declared (is the receiver a pointer?)")
	}
	low, high := math.Round(lowest/c.Step), math.Round(highest/c.Step)
	switch {
	case !(c.Step > 0 && low < high):
		l.Fail(c.Name, "the step must be positive and the range must hold at least two values")
	case low < -MaxSteps || high > MaxSteps:
		l.Fail(c.Name, fmt.Sprintf("the range reaches more than %d steps from zero; use a larger step", MaxSteps))
	case l.Has(func(o *Column) bool { return o.Name == c.Name || o.Offset == c.Offset || o.Selects && c.Selects }):
		l.Fail(c.Name, "it is declared twice")
	case c.Kind == Position && c.Kinds != 0:
		l.Fail(c.Name, "every kind has the position, so declare it for all")
	default:
		c.Min, c.Max = int32(low), int32(high)
	}
	if l.audience != Everyone {
		l.SetAudience(&c, l.audience)
	}
	l.all.columns = append(l.all.columns, c)
}

// AddWide appends the three columns of a 64-bit integer.
func (l *List) AddWide(c Column, p unsafe.Pointer) {
	if c.Holds = SignedWide; c.Unsigned {
		c.Holds = UnsignedWide
	}
	l.Add(c, p, 0, 1<<WideBits-1)
	rest := l.all.columns[len(l.all.columns)-1]
	rest.Wide, rest.Size, rest.Holds = nil, 0, Number
	l.all.columns = append(l.all.columns, rest, rest)
}

// Attach appends text, bytes or a list, as the column of its checksum.
func (l *List) Attach(name string, p unsafe.Pointer, a *Attachment, longest int) {
	if a.Limit < 1 || a.Limit > longest {
		l.Fail(name, fmt.Sprintf("the limit must be from 1 to %d", longest))
	}
	if a.Item != nil && a.Item.Err() != nil {
		l.Fail(name, "its item's "+a.Item.Err().Error())
	}
	l.Add(Column{Kind: Int, Name: name, Step: 1, Attached: a, Holds: Checksum, Order: SumBits}, p, 0, 1<<SumBits-1)
}

// Mark gives a column its part in riding.
func (l *List) Mark(at int, part Riding) {
	c := &l.all.columns[at]
	if !c.Public() || l.Has(func(o *Column) bool { return o.Riding == part }) {
		l.Fail(c.Name, "a kind has one Carrier and one Heading at most, and they go to everyone")
	}
	c.Riding = part
}

// SetAudience says who is sent a column.
func (l *List) SetAudience(c *Column, audience uint8) {
	switch {
	case c.Kind == Position:
		l.Fail(c.Name, "the position goes to everyone who sees the entity")
	case audience > Always:
		l.Fail(c.Name, "the audience must be Everyone, Predictors, Owner, Team or Always")
	default:
		c.Audience = audience
	}
}

// Fail notes a fault in a field's declaration.
func (l *List) Fail(name, cause string) {
	if l.all.err == nil {
		l.all.err = fmt.Errorf("field %q: %s", name, cause)
	}
}
