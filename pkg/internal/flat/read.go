package flat

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"time"
	"unsafe"
)

var (
	errShort = errors.New("it reaches past the end of the buffer")
	errRange = errors.New("it is out of range")
)

// Read sets a value from a buffer that another language wrote, which it keeps no part of. The type must be
// the value's, with no kinds or Variant.
func Read[T any](buffer []byte, t *Type, value *T) error {
	return ReadAt(buffer, t, unsafe.Pointer(value))
}

// ReadAt is [Read] for a value whose Go type is known only at run time.
func ReadAt(buffer []byte, t *Type, value unsafe.Pointer) error {
	if len(buffer) < t.Size {
		return fmt.Errorf("%s takes %d bytes, and the buffer has %d", t.Name, t.Size, len(buffer))
	}
	return get(buffer, t, 0, value)
}

func get(buffer []byte, t *Type, at int, p unsafe.Pointer) error {
	switch t.Kind {
	case Bool:
		*(*bool)(p) = buffer[at] != 0
	case Int32, Enum:
		return setInt(p, t, int64(int32(order.Uint32(buffer[at:]))))
	case Count, Int64, Uint64:
		return setInt(p, t, int64(order.Uint64(buffer[at:])))
	case Float64:
		return setFloat(p, t, math.Float64frombits(order.Uint64(buffer[at:])))
	case Struct:
		for i := range t.Fields {
			f := &t.Fields[i]
			if err := get(buffer, f.Type, at+f.Offset, unsafe.Add(p, f.sources[0].offset)); err != nil {
				return fmt.Errorf("field %q: %w", f.Name, err)
			}
		}
	case Text, Bytes, List:
		return getSpan(buffer, t, at, p)
	default:
		return errors.New("it cannot be read")
	}
	return nil
}

func setInt(p unsafe.Pointer, t *Type, value int64) error {
	if storeInt(p, t.held.size, value); loadInt(p, &t.held) != value || value < 0 && t.held.unsigned && t.Kind != Uint64 {
		return errRange
	}
	return nil
}

func setFloat(p unsafe.Pointer, t *Type, value float64) error {
	if !t.held.duration {
		*(*float64)(p) = value
		return nil
	}
	nanoseconds := value * float64(time.Millisecond)
	if !(math.Abs(nanoseconds) < math.MaxInt64) {
		return errRange
	}
	*(*time.Duration)(p) = time.Duration(nanoseconds)
	return nil
}

func getSpan(buffer []byte, t *Type, at int, p unsafe.Pointer) error {
	start, count, size := uint64(order.Uint32(buffer[at:])), uint64(order.Uint32(buffer[at+4:])), uint64(1)
	if t.Kind == List {
		size = uint64(t.Item.Size)
	}
	if start+count*size > uint64(len(buffer)) {
		return errShort
	}
	switch contents := buffer[start : start+count*size]; t.Kind {
	case Text:
		*(*string)(p) = string(contents)
	case Bytes:
		*(*[]byte)(p) = bytes.Clone(contents)
	default:
		slices := t.held.slices()
		slices.Take(p, int(count))
		first, _ := slices.Items(p)
		for n := range int(count) {
			if err := get(buffer, t.Item, int(start)+n*t.Item.Size, unsafe.Add(first, uintptr(n)*t.Item.held.size)); err != nil {
				return fmt.Errorf("item %d: %w", n, err)
			}
		}
	}
	return nil
}
