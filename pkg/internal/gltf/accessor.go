package gltf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

type component int

const (
	signedByte    component = 5120
	unsignedByte  component = 5121
	signedShort   component = 5122
	unsignedShort component = 5123
	unsignedInt   component = 5125
	float         component = 5126
)

var (
	sizes  = map[component]int{signedByte: 1, unsignedByte: 1, signedShort: 2, unsignedShort: 2, unsignedInt: 4, float: 4}
	widths = map[string]int{"SCALAR": 1, "VEC3": 3, "VEC4": 4}
)

type bufferView struct{ Buffer, ByteOffset, ByteLength, ByteStride int }

// source is where packed numbers lie.
type source struct {
	BufferView    *int
	ByteOffset    int
	ComponentType component
	Normalized    bool
}

type accessor struct {
	source
	Count  int
	Type   string
	Sparse *struct {
		Count           int
		Indices, Values source
	}
}

func (s *source) whole() bool {
	return !s.Normalized && (s.ComponentType == unsignedByte || s.ComponentType == unsignedShort || s.ComponentType == unsignedInt)
}

func (s *source) number(data []byte) float64 {
	var value, full float64
	switch s.ComponentType {
	case signedByte:
		value, full = float64(int8(data[0])), math.MaxInt8
	case unsignedByte:
		value, full = float64(data[0]), math.MaxUint8
	case signedShort:
		value, full = float64(int16(binary.LittleEndian.Uint16(data))), math.MaxInt16
	case unsignedShort:
		value, full = float64(binary.LittleEndian.Uint16(data)), math.MaxUint16
	case unsignedInt:
		return float64(binary.LittleEndian.Uint32(data))
	default:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))
	}
	if s.Normalized {
		return max(value/full, -1)
	}
	return value
}

// vectors returns an accessor's numbers, width to an element. The slice is shared.
func (f *File) vectors(index, width int) ([]float32, error) { return access(f, f.floats, index, width) }

func (f *File) wholeNumbers(index int) ([]uint32, error) {
	if a, err := item(f.doc.Accessors, index, "accessor"); err == nil && !a.whole() {
		return nil, fmt.Errorf("accessor %d: indices must be unsigned whole numbers", index)
	}
	return access(f, f.indices, index, 1)
}

func access[T float32 | uint32](f *File, cache map[int][]T, index, width int) ([]T, error) {
	a, err := item(f.doc.Accessors, index, "accessor")
	if err != nil {
		return nil, err
	}
	if widths[a.Type] != width {
		return nil, fmt.Errorf("accessor %d is a %.10q where %d numbers are needed", index, a.Type, width)
	}
	numbers, ok := cache[index]
	if !ok {
		if numbers, err = unpack[T](f, &a.source, a.Count, width); err == nil && a.Sparse != nil {
			err = patch(f, a, numbers, width)
		}
		if err != nil {
			return nil, fmt.Errorf("accessor %d: %w", index, err)
		}
		cache[index] = numbers
	}
	return numbers, nil
}

// patch puts in the elements that a sparse accessor replaces.
func patch[T float32 | uint32](f *File, a *accessor, numbers []T, width int) error {
	if !a.Sparse.Indices.whole() || a.Sparse.Indices.BufferView == nil || a.Sparse.Values.BufferView == nil {
		return errors.New("its sparse part is damaged")
	}
	places, err := unpack[uint32](f, &a.Sparse.Indices, a.Sparse.Count, 1)
	if err != nil {
		return err
	}
	from := a.Sparse.Values
	from.ComponentType, from.Normalized = a.ComponentType, a.Normalized
	values, err := unpack[T](f, &from, a.Sparse.Count, width)
	if err != nil {
		return err
	}
	for i, place := range places {
		if int64(place) >= int64(a.Count) {
			return fmt.Errorf("it replaces element %d of %d", place, a.Count)
		}
		copy(numbers[int(place)*width:], values[i*width:][:width])
	}
	return nil
}

func unpack[T float32 | uint32](f *File, s *source, count, width int) ([]T, error) {
	size := sizes[s.ComponentType]
	if size == 0 || count < 0 {
		return nil, fmt.Errorf("%d elements of component type %d make no sense", count, s.ComponentType)
	}
	if err := f.spend(count, width); err != nil {
		return nil, err
	}
	if s.BufferView == nil || count == 0 {
		return make([]T, count*width), nil
	}
	data, stride, err := f.view(*s.BufferView, size*width)
	if err != nil {
		return nil, err
	}
	if s.ByteOffset < 0 || s.ByteOffset > len(data)-size*width || count-1 > (len(data)-s.ByteOffset-size*width)/stride {
		return nil, fmt.Errorf("it runs past the end of buffer view %d", *s.BufferView)
	}
	numbers := make([]T, 0, count*width)
	for i := range count {
		for part := range width {
			value := s.number(data[s.ByteOffset+i*stride+part*size:])
			if math.IsNaN(value) || math.IsInf(value, 0) {
				return nil, fmt.Errorf("element %d is not a finite number", i)
			}
			numbers = append(numbers, T(value))
		}
	}
	return numbers, nil
}

// view returns a buffer view's bytes, and how far apart its elements are.
func (f *File) view(index, elementSize int) (data []byte, stride int, err error) {
	view, err := item(f.doc.BufferViews, index, "buffer view")
	if err != nil {
		return nil, 0, err
	}
	if data, err = f.buffer(view.Buffer); err != nil {
		return nil, 0, err
	}
	if view.ByteOffset < 0 || view.ByteLength < 0 || view.ByteOffset > len(data)-view.ByteLength {
		return nil, 0, fmt.Errorf("buffer view %d runs past the end of buffer %d, which may be cut off", index, view.Buffer)
	}
	if view.ByteStride != 0 && view.ByteStride < elementSize {
		return nil, 0, fmt.Errorf("the stride of buffer view %d is shorter than an element", index)
	}
	return data[view.ByteOffset:][:view.ByteLength], max(view.ByteStride, elementSize), nil
}
