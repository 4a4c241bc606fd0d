package flat

import (
	"errors"
	"fmt"
	"unsafe"
)

const (
	pointerSize = 8
	// maxGathered bounds all that one value from C may point to.
	maxGathered = 1 << 28
)

var (
	errNull    = errors.New("it is a null pointer")
	errTooLong = fmt.Errorf("it takes more than %d bytes", maxGathered)
)

// Native is a type as a 64-bit C program has it, with pointers for offsets. A Text is a pointer to its characters.
// Bytes and a List are a pointer and a count of 8 bytes. A Variant has a pointer for each case, and all but one are null.
type Native struct {
	Flat        *Type
	Size, Align int
	Offsets     []int     // of the Fields
	Parts       []*Native // the Fields' types, or the Item

	plain bool // it has no pointers, so both forms are the same
}

// NativeOf returns a type's native form.
func NativeOf(t *Type) *Native {
	n := &Native{Flat: t, Size: t.Size, Align: pointerSize}
	switch t.Kind {
	case Text:
	case Bytes:
		n.Size, n.Parts = 2*pointerSize, []*Native{{Flat: &Type{Size: 1, Align: 1}, Size: 1, Align: 1, plain: true}}
	case List:
		n.Size, n.Parts = 2*pointerSize, []*Native{NativeOf(t.Item)}
	case Variant:
		for i, f := range t.Fields {
			n.Offsets, n.Parts = append(n.Offsets, i*pointerSize), append(n.Parts, NativeOf(f.Type))
		}
		n.Size = max(len(t.Fields), 1) * pointerSize
	case Struct:
		n.Size, n.Align, n.plain = 0, 1, true
		for _, f := range t.Fields {
			part := NativeOf(f.Type)
			at := roundUp(n.Size, part.Align)
			n.Offsets, n.Parts = append(n.Offsets, at), append(n.Parts, part)
			n.Size, n.Align, n.plain = at+part.Size, max(n.Align, part.Align), n.plain && part.plain
		}
		n.Size = max(roundUp(n.Size, n.Align), 1)
	default:
		n.Align, n.plain = t.Align, true
	}
	return n
}

// Expander turns flat buffers into native values. It keeps its memory, as a [Writer] does.
type Expander struct {
	out      Writer
	pointers []int // where out has an offset that is to become an address
	from     []byte
}

// Expand converts what [Write] gave, and returns how much room [Expander.Place] needs for it.
func (e *Expander) Expand(n *Native, buffer []byte) int {
	e.out.buffer, e.pointers, e.from = e.out.buffer[:0], e.pointers[:0], buffer
	e.expand(n, e.out.reserve(n.Size, n.Align), 0)
	e.from = nil
	return len(e.out.buffer)
}

// Place puts the value at the start of some memory, which must be aligned to 8 bytes and never move.
func (e *Expander) Place(memory []byte) {
	copy(memory, e.out.buffer)
	base := uint64(uintptr(unsafe.Pointer(unsafe.SliceData(memory))))
	for _, at := range e.pointers {
		order.PutUint64(memory[at:], base+order.Uint64(memory[at:]))
	}
}

func (e *Expander) expand(n *Native, to, from int) {
	t := n.Flat
	switch {
	case n.plain:
		copy(e.out.buffer[to:], e.from[from:from+t.Size])
		return
	case t.Kind == Struct:
		for i, part := range n.Parts {
			e.expand(part, to+n.Offsets[i], from+t.Fields[i].Offset)
		}
		return
	}
	start, count := int(order.Uint32(e.from[from:])), int(order.Uint32(e.from[from+4:]))
	switch {
	case t.Kind == Text:
		at := e.point(to, count+1, 1)
		copy(e.out.buffer[at:], e.from[start:start+count])
	case t.Kind == Variant:
		chosen := n.Parts[count]
		e.expand(chosen, e.point(to+n.Offsets[count], chosen.Size, chosen.Align), start)
	case count > 0:
		item := n.Parts[0]
		first := e.point(to, count*item.Size, item.Align)
		order.PutUint64(e.out.buffer[to+pointerSize:], uint64(count))
		if item.plain {
			copy(e.out.buffer[first:], e.from[start:start+count*item.Size])
			return
		}
		for i := range count {
			e.expand(item, first+i*item.Size, start+i*item.Flat.Size)
		}
	}
}

// point makes room for what a pointer points to, and returns where that is.
func (e *Expander) point(pointer, size, align int) int {
	at := e.out.reserve(size, align)
	order.PutUint64(e.out.buffer[pointer:], uint64(at))
	e.pointers = append(e.pointers, pointer)
	return at
}

// Gather returns the flat form of a native value with no Variant, which is valid until the Writer's next use. A null
// Text is empty.
func Gather(w *Writer, n *Native, value unsafe.Pointer) ([]byte, error) {
	if value == nil {
		return nil, errNull
	}
	w.buffer = w.buffer[:0]
	err := w.gather(n, w.reserve(n.Flat.Size, n.Flat.Align), value)
	return w.buffer, err
}

func (w *Writer) gather(n *Native, at int, p unsafe.Pointer) error {
	switch t := n.Flat; {
	case n.plain:
		copy(w.buffer[at:], unsafe.Slice((*byte)(p), n.Size))
	case t.Kind == Struct:
		for i, part := range n.Parts {
			if err := w.gather(part, at+t.Fields[i].Offset, unsafe.Add(p, n.Offsets[i])); err != nil {
				return fmt.Errorf("field %q: %w", t.Fields[i].Name, err)
			}
		}
	case t.Kind == Text:
		return w.gatherText(at, *(**byte)(p))
	default:
		return w.gatherItems(n.Parts[0], at, p)
	}
	return nil
}

func (w *Writer) gatherText(at int, text *byte) error {
	length := 0
	for text != nil && *(*byte)(unsafe.Add(unsafe.Pointer(text), length)) != 0 {
		if length++; len(w.buffer)+length > maxGathered {
			return errTooLong
		}
	}
	start := w.putSpan(at, length, length+1, 1)
	copy(w.buffer[start:], unsafe.Slice(text, length))
	return nil
}

func (w *Writer) gatherItems(item *Native, at int, span unsafe.Pointer) error {
	count := *(*uint64)(unsafe.Add(span, pointerSize))
	if count == 0 {
		return nil // the pointer may be anything, so Go must not hold it
	}
	if count > maxGathered || uint64(len(w.buffer))+count*uint64(item.Flat.Size) > maxGathered {
		return errTooLong
	}
	first := *(*unsafe.Pointer)(span)
	if first == nil {
		return errNull
	}
	start := w.putSpan(at, int(count), int(count)*item.Flat.Size, item.Flat.Align)
	for i := range int(count) {
		if err := w.gather(item, start+i*item.Flat.Size, unsafe.Add(first, i*item.Size)); err != nil {
			return fmt.Errorf("item %d: %w", i, err)
		}
	}
	return nil
}
