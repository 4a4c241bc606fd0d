package msgpack

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	library "github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

type writes interface {
	EncodeInt(int64) error
	EncodeUint(uint64) error
	EncodeFloat32(float32) error
	EncodeFloat64(float64) error
	EncodeString(string) error
	EncodeBytesLen(int) error
	EncodeArrayLen(int) error
}

type reads interface {
	DecodeInt64() (int64, error)
	DecodeUint64() (uint64, error)
	DecodeFloat64() (float64, error)
	DecodeArrayLen() (int, error)
	DecodeMapLen() (int, error)
	DecodeBytesLen() (int, error)
	DecodeExtHeader() (int8, int, error)
	Skip() error
}

func TestABrowserWritesWhatTheLibraryDoes(t *testing.T) {
	write := func(e writes, v uint64) {
		_, _, _ = e.EncodeUint(v), e.EncodeInt(int64(v)), e.EncodeInt(-int64(v))
		_, _ = e.EncodeFloat32(float32(v)/3), e.EncodeFloat64(-float64(v)/3)
		if v <= math.MaxInt32 {
			_, _ = e.EncodeBytesLen(int(v)), e.EncodeArrayLen(int(v))
		}
		if v < 1<<17 {
			_ = e.EncodeString(strings.Repeat("x", int(v)))
		}
	}
	for bit := range 64 {
		for _, v := range []uint64{1<<bit - 1, 1 << bit, 1<<bit + 1} {
			var ours, theirs bytes.Buffer
			write(&encoder{&ours}, v)
			if write(library.NewEncoder(&theirs), v); !bytes.Equal(ours.Bytes(), theirs.Bytes()) {
				t.Errorf("for %d:\n%.64x\n%.64x", v, ours.Bytes(), theirs.Bytes())
			}
		}
	}
}

// readBy uses each method that package wire would for a value with this code.
func readBy(code byte) []func(reads) (string, error) {
	type read = func(reads) (string, error)
	skip := func(d reads) (string, error) { return "", d.Skip() }
	switch {
	case msgpcode.IsFixedNum(code), code >= msgpcode.Uint8 && code <= msgpcode.Int64:
		return []read{skip, shown(reads.DecodeInt64), shown(reads.DecodeUint64)}
	case code == msgpcode.Float, code == msgpcode.Double:
		return []read{skip, shown(reads.DecodeFloat64)}
	case msgpcode.IsFixedArray(code), code == msgpcode.Array16, code == msgpcode.Array32:
		return []read{shown(reads.DecodeArrayLen)}
	case msgpcode.IsFixedMap(code), code == msgpcode.Map16, code == msgpcode.Map32:
		return []read{shown(reads.DecodeMapLen)}
	case msgpcode.IsString(code), msgpcode.IsBin(code):
		return []read{shown(reads.DecodeBytesLen)}
	case msgpcode.IsExt(code):
		return []read{func(d reads) (string, error) {
			id, n, err := d.DecodeExtHeader()
			return fmt.Sprint(id, n), err
		}}
	}
	return []read{skip}
}

func shown[T any](read func(reads) (T, error)) func(reads) (string, error) {
	return func(d reads) (string, error) {
		v, err := read(d)
		return fmt.Sprint(v), err
	}
}

func TestABrowserReadsWhatTheLibraryDoes(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for try := range 256 * 40 {
		packet := make([]byte, 1+try/256%10)
		_, _ = random.Read(packet)
		packet[0] = byte(try)
		for _, read := range readBy(packet[0]) {
			ours, theirs := bytes.NewReader(packet), bytes.NewReader(packet)
			got, err := read(&decoder{ours})
			want, wantErr := read(library.NewDecoder(theirs))
			if (err == nil) != (wantErr == nil) || err == nil && (got != want || ours.Len() != theirs.Len()) {
				t.Fatalf("%x gave %s, %v; want %s, %v", packet, got, err, want, wantErr)
			}
		}
	}
}
