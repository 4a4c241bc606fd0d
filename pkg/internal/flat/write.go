package flat

import (
	"encoding/binary"
	"math"
	"slices"
	"time"
	"unsafe"
)

var order = binary.LittleEndian

// Writer flattens values. It keeps its memory, so that a value like the last allocates nothing.
type Writer struct{ buffer []byte }

// Write returns the flat form of a value, which is valid until the next call. The type must be the value's.
func Write[T any](w *Writer, t *Type, value *T) []byte {
	w.buffer = w.buffer[:0]
	w.put(t, w.reserve(t.Size, t.Align), unsafe.Pointer(value))
	return w.buffer
}

// reserve appends zeros, and returns their offset.
func (w *Writer) reserve(size, align int) int {
	from := len(w.buffer)
	at := roundUp(from, align)
	w.buffer = slices.Grow(w.buffer, at+size-from)[:at+size]
	clear(w.buffer[from:])
	return at
}

func (w *Writer) put(t *Type, at int, p unsafe.Pointer) {
	if t.held.indirect {
		if p = *(*unsafe.Pointer)(p); p == nil {
			return
		}
	}
	switch t.Kind {
	case Float64:
		value := *(*float64)(p)
		if t.held.duration {
			value = float64(*(*time.Duration)(p)) / float64(time.Millisecond)
		}
		order.PutUint64(w.buffer[at:], math.Float64bits(value))
	case Struct:
		w.putFields(t, at, p)
	case Bool:
		w.buffer[at] = *(*byte)(p)
	case Int32, Enum:
		if t.held.word {
			order.PutUint32(w.buffer[at:], uint32(max(slices.Index(t.Names, *(*string)(p)), 0)))
			return
		}
		order.PutUint32(w.buffer[at:], uint32(loadInt(p, &t.held)))
	case Count, Int64, Uint64:
		order.PutUint64(w.buffer[at:], uint64(loadInt(p, &t.held)))
	case Float32:
		order.PutUint32(w.buffer[at:], *(*uint32)(p))
	case Text:
		text := *(*string)(p)
		start := w.putSpan(at, len(text), len(text)+1, 1)
		copy(w.buffer[start:], text)
	case Bytes:
		data := *(*[]byte)(p)
		start := w.putSpan(at, len(data), len(data), 1)
		copy(w.buffer[start:], data)
	case List:
		w.putItems(t.Item, at, *(*[]struct{})(p))
	case Variant:
		choice := (*Choice)(p)
		chosen := t.Fields[choice.Case].Type
		w.put(chosen, w.putSpan(at, choice.Case, chosen.Size, chosen.Align), choice.Value)
	}
}

func (w *Writer) putFields(t *Type, at int, p unsafe.Pointer) {
	var kind uint64
	if by := t.held.selector; by != nil {
		kind = 1 << uint64(loadInt(unsafe.Add(p, by.offset), &by.typ.held))
	}
	for i := range t.Fields {
		f := &t.Fields[i]
		for n := range f.sources {
			// Most fields are numbers and vectors, and a call is dear in WebAssembly.
			switch from := &f.sources[n]; {
			case from.kinds != 0 && from.kinds&kind == 0:
			case from.typ.held.verbatim:
				for part := 0; part < from.typ.Size; part += 8 {
					order.PutUint64(w.buffer[at+f.Offset+part:], *(*uint64)(unsafe.Add(p, from.offset+uintptr(part))))
				}
			default:
				w.put(from.typ, at+f.Offset, unsafe.Add(p, from.offset))
			}
		}
	}
}

// putItems takes a slice of any type, since all have the same header.
func (w *Writer) putItems(item *Type, at int, items []struct{}) {
	first, stride := unsafe.Pointer(unsafe.SliceData(items)), item.held.size
	if item.held.indirect {
		stride = unsafe.Sizeof(first)
	}
	start := w.putSpan(at, len(items), len(items)*item.Size, item.Align)
	for n := range items {
		w.put(item, start+n*item.Size, unsafe.Add(first, uintptr(n)*stride))
	}
}

// putSpan makes room for a span's contents, and returns where that is.
func (w *Writer) putSpan(at, count, size, align int) int {
	start := w.reserve(size, align)
	order.PutUint32(w.buffer[at:], uint32(start))
	order.PutUint32(w.buffer[at+4:], uint32(count))
	return start
}

func loadInt(p unsafe.Pointer, held *holding) int64 {
	var bits uint64
	switch held.size {
	case 1:
		bits = uint64(*(*uint8)(p))
	case 2:
		bits = uint64(*(*uint16)(p))
	case 4:
		bits = uint64(*(*uint32)(p))
	default:
		return *(*int64)(p)
	}
	if unused := 64 - 8*held.size; !held.unsigned {
		return int64(bits<<unused) >> unused
	}
	return int64(bits)
}

func storeInt(p unsafe.Pointer, size uintptr, value int64) {
	switch size {
	case 1:
		*(*uint8)(p) = uint8(value)
	case 2:
		*(*uint16)(p) = uint16(value)
	case 4:
		*(*uint32)(p) = uint32(value)
	default:
		*(*int64)(p) = value
	}
}
