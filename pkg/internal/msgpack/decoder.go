package msgpack

import (
	"bytes"
	"errors"
	"math"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

var errType = errors.New("msgpack: a value of another type")

// decoder takes only the types that package wire has checked for, where the library's also converts.
type decoder struct{ from *bytes.Reader }

func (d *decoder) number(size int) (v uint64, err error) {
	for ; size > 0 && err == nil; size-- {
		var next byte
		next, err = d.from.ReadByte()
		v = v<<8 | uint64(next)
	}
	return v, err
}

// sized reads the number after one of a run of codes, each for twice as many bytes as the one before.
func (d *decoder) sized(code, first, last byte, firstSize int) (uint64, error) {
	if code < first || code > last {
		return 0, errType
	}
	return d.number(firstSize << (code - first))
}

func (d *decoder) DecodeInt64() (int64, error) {
	code, err := d.from.ReadByte()
	switch {
	case err != nil, msgpcode.IsFixedNum(code):
		return int64(int8(code)), err
	case code >= msgpcode.Int8 && code <= msgpcode.Int64:
		size := 1 << (code - msgpcode.Int8)
		v, err := d.number(size)
		return int64(v<<(64-8*size)) >> (64 - 8*size), err
	}
	v, err := d.sized(code, msgpcode.Uint8, msgpcode.Uint64, 1)
	return int64(v), err
}

func (d *decoder) DecodeUint64() (uint64, error) {
	v, err := d.DecodeInt64()
	return uint64(v), err
}

func (d *decoder) DecodeFloat64() (float64, error) {
	code, _ := d.from.ReadByte()
	bits, err := d.sized(code, msgpcode.Float, msgpcode.Double, 4)
	if code == msgpcode.Float {
		return float64(math.Float32frombits(uint32(bits))), err
	}
	return math.Float64frombits(bits), err
}

func (d *decoder) DecodeArrayLen() (int, error) {
	code, _ := d.from.ReadByte()
	if msgpcode.IsFixedArray(code) {
		return int(code & msgpcode.FixedArrayMask), nil
	}
	return length(d.sized(code, msgpcode.Array16, msgpcode.Array32, 2))
}

func (d *decoder) DecodeMapLen() (int, error) {
	code, _ := d.from.ReadByte()
	if msgpcode.IsFixedMap(code) {
		return int(code & msgpcode.FixedMapMask), nil
	}
	return length(d.sized(code, msgpcode.Map16, msgpcode.Map32, 2))
}

func (d *decoder) DecodeBytesLen() (int, error) {
	switch code, _ := d.from.ReadByte(); {
	case msgpcode.IsFixedString(code):
		return int(code & msgpcode.FixedStrMask), nil
	case msgpcode.IsBin(code):
		return length(d.sized(code, msgpcode.Bin8, msgpcode.Bin32, 1))
	default:
		return length(d.sized(code, msgpcode.Str8, msgpcode.Str32, 1))
	}
}

func (d *decoder) DecodeExtHeader() (id int8, n int, err error) {
	code, _ := d.from.ReadByte()
	if msgpcode.IsFixedExt(code) {
		n = 1 << (code - msgpcode.FixExt1)
	} else if n, err = length(d.sized(code, msgpcode.Ext8, msgpcode.Ext32, 1)); err != nil {
		return 0, 0, err
	}
	kind, err := d.from.ReadByte()
	return int8(kind), n, err
}

// Skip passes over a nil, a boolean or a number.
func (d *decoder) Skip() error {
	code, err := d.from.ReadByte()
	if err != nil || code == msgpcode.Nil || code == msgpcode.False || code == msgpcode.True {
		return err
	}
	if _ = d.from.UnreadByte(); code == msgpcode.Float || code == msgpcode.Double {
		_, err = d.DecodeFloat64()
	} else {
		_, err = d.DecodeInt64()
	}
	return err
}

func length(n uint64, err error) (int, error) { return int(n), err }
