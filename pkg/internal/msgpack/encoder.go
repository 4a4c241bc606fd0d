package msgpack

import (
	"bytes"
	"math"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// encoder never fails. It returns errors because the library's does.
type encoder struct{ to *bytes.Buffer }

// put writes a code, and then the low bytes of a number.
func (e *encoder) put(code byte, v uint64, size int) error {
	err := e.to.WriteByte(code)
	for i := size - 1; i >= 0; i-- {
		err = e.to.WriteByte(byte(v >> (8 * i)))
	}
	return err
}

// putSized writes a number in the fewest of 1, 2, 4 or 8 bytes, whose codes follow on from the first's.
func (e *encoder) putSized(first byte, v uint64) error {
	var step byte
	for step < 3 && v>>(8<<step) != 0 {
		step++
	}
	return e.put(first+step, v, 1<<step)
}

func (e *encoder) EncodeUint(v uint64) error {
	if v <= uint64(msgpcode.PosFixedNumHigh) {
		return e.put(byte(v), 0, 0)
	}
	return e.putSized(msgpcode.Uint8, v)
}

func (e *encoder) EncodeInt(v int64) error {
	switch {
	case v >= 0:
		return e.EncodeUint(uint64(v))
	case v >= int64(int8(msgpcode.NegFixedNumLow)):
		return e.put(byte(v), 0, 0)
	}
	var step byte
	for step < 3 && v>>(8<<step-1) != -1 {
		step++
	}
	return e.put(msgpcode.Int8+step, uint64(v), 1<<step)
}

func (e *encoder) EncodeFloat32(v float32) error {
	return e.put(msgpcode.Float, uint64(math.Float32bits(v)), 4)
}

func (e *encoder) EncodeFloat64(v float64) error {
	return e.put(msgpcode.Double, math.Float64bits(v), 8)
}

func (e *encoder) EncodeBytesLen(n int) error { return e.putSized(msgpcode.Bin8, uint64(n)) }

func (e *encoder) EncodeString(v string) error {
	if len(v) <= int(msgpcode.FixedStrMask) {
		_ = e.put(msgpcode.FixedStrLow|byte(len(v)), 0, 0)
	} else {
		_ = e.putSized(msgpcode.Str8, uint64(len(v)))
	}
	_, err := e.to.WriteString(v)
	return err
}

func (e *encoder) EncodeArrayLen(n int) error {
	switch {
	case n <= int(msgpcode.FixedArrayMask):
		return e.put(msgpcode.FixedArrayLow|byte(n), 0, 0)
	case n <= math.MaxUint16:
		return e.put(msgpcode.Array16, uint64(n), 2)
	}
	return e.put(msgpcode.Array32, uint64(n), 4)
}
