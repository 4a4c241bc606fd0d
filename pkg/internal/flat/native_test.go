package flat

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"unsafe"
)

// These are sample and row as C has them.
type (
	nativeSample struct {
		flag       bool
		side, wait int32
		name       *byte
		rows       *nativeRow
		count      uint64
	}
	nativeRow struct {
		label *byte
		count int32
	}
)

func needPointersOf8(t *testing.T) {
	if unsafe.Sizeof(uintptr(0)) != pointerSize {
		t.Skip("the native form is for 64 bits")
	}
}

func TestTheNativeFormIsCsAndComesBack(t *testing.T) {
	needPointersOf8(t)
	layout, random := declare(t, (*sample).fields), rand.New(rand.NewPCG(1, 2))
	form := NativeOf(layout)
	if uintptr(form.Size) != unsafe.Sizeof(nativeSample{}) || uintptr(form.Offsets[3]) != unsafe.Offsetof(nativeSample{}.name) {
		t.Fatalf("it takes %d bytes, with fields at %v", form.Size, form.Offsets)
	}
	var w, back Writer
	var e Expander
	for range 200 {
		value := sample{Flag: random.IntN(2) == 0, Side: side(random.IntN(2)), Name: strings.Repeat("é", random.IntN(5))}
		for range random.IntN(3) {
			value.Rows = append(value.Rows, row{strings.Repeat("x", random.IntN(9)), uint8(random.IntN(200))})
		}
		size := e.Expand(form, Write(&w, layout, &value))
		memory := unsafe.Slice((*byte)(unsafe.Pointer(&make([]uint64, size/8+1)[0])), size)
		e.Place(memory)

		c := (*nativeSample)(unsafe.Pointer(&memory[0]))
		if unsafe.String(c.name, len(value.Name)+1) != value.Name+"\x00" || int(c.count) != len(value.Rows) || (c.rows == nil) != (c.count == 0) {
			t.Fatalf("%+v became %+v", value, c)
		}
		for i, r := range unsafe.Slice(c.rows, c.count) {
			if want := value.Rows[i]; unsafe.String(r.label, len(want.Label)+1) != want.Label+"\x00" || r.count != int32(want.Count) {
				t.Fatalf("%+v became %+v", want, r)
			}
		}
		var got sample
		buffer, err := Gather(&back, form, unsafe.Pointer(c))
		if err = errors.Join(err, Read(buffer, layout, &got)); len(got.Rows) == 0 {
			got.Rows = nil
		}
		if err != nil || !reflect.DeepEqual(got, value) {
			t.Fatalf("%+v came back as %+v: %v", value, got, err)
		}
		runtime.KeepAlive(memory)
	}
}

func TestBadPointersAndCountsFromCAreErrors(t *testing.T) {
	needPointersOf8(t)
	form := NativeOf(declare(t, (*sample).fields))
	for want, value := range map[string]*nativeSample{
		"it is a null pointer":        nil,
		`"rows": it is a null`:        {count: 1},
		`"rows": it takes more than`:  {rows: new(nativeRow), count: 1<<64 - 1},
		`"rows": it takes more than `: {rows: new(nativeRow), count: maxGathered / 2},
	} {
		if _, err := Gather(new(Writer), form, unsafe.Pointer(value)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	if _, err := Gather(new(Writer), form, unsafe.Pointer(new(nativeSample))); err != nil {
		t.Errorf("a zero struct gave %v", err)
	}
}
