package column

import (
	"slices"
	"unsafe"
)

// Form is what an [Attachment] holds.
type Form uint8

// The forms.
const (
	Text Form = iota
	Bytes
	Items
)

// Attachment is a field whose length varies.
type Attachment struct {
	Form   Form
	Limit  int           // in bytes or items
	Item   *List         // for Items
	Slices func() Slices // but for Text
}

// Slices handles a field of some slice type, given a pointer to it, for code that does not know the type.
// It also keeps memory for such slices.
type Slices interface {
	// Items returns the first item and how many there are.
	Items(field unsafe.Pointer) (unsafe.Pointer, int)
	Truncate(field unsafe.Pointer, n int)
	Clone(field unsafe.Pointer)
	// Take sets the field to n zero items, which last until Reset.
	Take(field unsafe.Pointer, n int)
	Reset()
}

// SlicesOf returns the way to make a [Slices] for fields of type []T.
func SlicesOf[T any]() func() Slices { return func() Slices { return new(slicesOf[T]) } }

type slicesOf[T any] struct{ memory []T }

func (*slicesOf[T]) Items(field unsafe.Pointer) (unsafe.Pointer, int) {
	items := *(*[]T)(field)
	return unsafe.Pointer(unsafe.SliceData(items)), len(items)
}

func (*slicesOf[T]) Truncate(field unsafe.Pointer, n int) { *(*[]T)(field) = (*(*[]T)(field))[:n] }

func (*slicesOf[T]) Clone(field unsafe.Pointer) { *(*[]T)(field) = slices.Clone(*(*[]T)(field)) }

func (s *slicesOf[T]) Take(field unsafe.Pointer, n int) {
	if n == 0 {
		*(*[]T)(field) = nil
		return
	}
	if len(s.memory)+n > cap(s.memory) {
		s.memory = make([]T, 0, 2*cap(s.memory)+n)
	}
	from := len(s.memory)
	s.memory = s.memory[:from+n]
	clear(s.memory[from:])
	// With no room to spare, an append cannot reach another field's items.
	*(*[]T)(field) = s.memory[from : from+n : from+n]
}

func (s *slicesOf[T]) Reset() { s.memory = s.memory[:0] }
