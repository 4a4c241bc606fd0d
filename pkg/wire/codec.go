package wire

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

const (
	// MaxDatagram is the largest datagram. It fits QUIC on any path, also after a NAT rebinding.
	MaxDatagram = 1100
	// MaxMessage is the largest message on a stream.
	MaxMessage = 16 << 10

	// maxTick leaves room for sums of instants, and for any tick as a time.Duration.
	maxTick = 1 << 36
)

// Kind is the first element of every message.
type Kind uint8

// The kinds of message.
const (
	KindHello Kind = iota + 1
	KindWelcome
	KindSnapshot
	KindInput
	KindVerdict
	KindMessage
	KindHits // this and those after it are in protocol 2
	KindLevel
	KindLevelAsk
	KindLevelPart
	KindViewpoint
	KindClip

	lastKind = KindClip
)

// KindOf returns what a packet claims to be, or 0.
func KindOf(packet []byte) Kind {
	if len(packet) < 2 || !msgpcode.IsFixedArray(packet[0]) || packet[1] > byte(lastKind) {
		return 0
	}
	return Kind(packet[1])
}

// Encoder writes messages. What a method returns is valid until the next call.
// The zero value is ready to use and must not be copied.
type Encoder struct {
	buffer  bytes.Buffer
	msgpack *msgpack.Encoder
	scratch []byte
}

// Writes to a bytes.Buffer cannot fail, so the methods below drop msgpack's errors.

func (e *Encoder) begin(kind Kind, fields int) {
	if e.msgpack == nil {
		e.msgpack = msgpack.NewEncoder(&e.buffer)
	}
	e.buffer.Reset()
	e.array(fields)
	e.int(int64(kind))
}

func (e *Encoder) array(n int)       { _ = e.msgpack.EncodeArrayLen(n) }
func (e *Encoder) int(v int64)       { _ = e.msgpack.EncodeInt(v) }
func (e *Encoder) uint(v uint64)     { _ = e.msgpack.EncodeUint(v) }
func (e *Encoder) float32(v float64) { _ = e.msgpack.EncodeFloat32(float32(v)) }
func (e *Encoder) float64(v float64) { _ = e.msgpack.EncodeFloat64(v) }
func (e *Encoder) text(v string)     { _ = e.msgpack.EncodeString(v) }

func (e *Encoder) bin(v []byte) {
	_ = e.msgpack.EncodeBytesLen(len(v))
	e.buffer.Write(v)
}

// Decoder reads messages, and is safe on any bytes. After an error, ignore what it has filled in.
// The zero value is ready to use and must not be copied.
type Decoder struct {
	// Version is the protocol agreed with the sender. From 2 on, elements that a later release has added
	// to the end of a message are skipped. A Hello and a Welcome give their own.
	Version int

	packet []byte
	reader bytes.Reader
	// Only its primitives are used: Unmarshal, Skip and DecodeString allocate whatever length a packet claims.
	msgpack *msgpack.Decoder
	err     error
	unknown int // elements to skip at the message's end
	words   map[string]string
}

// open starts on a packet and returns how many elements it has.
func (d *Decoder) open(packet []byte, kind Kind) int {
	if d.msgpack == nil {
		d.msgpack = msgpack.NewDecoder(&d.reader)
	}
	d.packet, d.err, d.unknown = packet, nil, 0
	d.reader.Reset(packet)
	if len(packet) > MaxMessage || len(packet) > MaxDatagram && (kind == KindSnapshot || kind == KindInput) {
		d.fail("packet", "too long")
	}
	fields := d.array("message", 1, 15)
	d.int("kind", int64(kind), int64(kind))
	return fields
}

func (d *Decoder) begin(packet []byte, kind Kind, fields int) {
	d.expect(d.open(packet, kind), fields, d.Version > Version)
}

func (d *Decoder) end() error {
	if d.skip(d.unknown); d.reader.Len() > 0 {
		d.fail("message", "bytes after its end")
	}
	return d.err
}

func (d *Decoder) fail(field, cause string) {
	if d.err == nil {
		d.err = fmt.Errorf("%s: %s", field, cause)
	}
}

// next reports whether the next value has a type that accept allows.
func (d *Decoder) next(field string, accept func(code byte) bool) bool {
	switch {
	case d.err != nil:
	case d.reader.Len() == 0:
		d.fail(field, "the packet ends early")
	case !accept(d.peek()):
		d.fail(field, "wrong type")
	}
	return d.err == nil
}

func (d *Decoder) peek() byte { return d.packet[len(d.packet)-d.reader.Len()] }

func (d *Decoder) check(field string, err error, inRange bool) bool {
	if err != nil {
		d.fail(field, "the packet ends early")
	} else if !inRange {
		d.fail(field, "out of range")
	}
	return d.err == nil
}

func isUnsigned(code byte) bool {
	return code <= msgpcode.PosFixedNumHigh || code >= msgpcode.Uint8 && code <= msgpcode.Uint64
}

func isSigned(code byte) bool {
	return code >= msgpcode.NegFixedNumLow || code >= msgpcode.Int8 && code <= msgpcode.Int64
}

// int returns lowest if anything is wrong, so that what follows stays in range.
func (d *Decoder) int(field string, lowest, highest int64) int64 {
	var signed bool
	if !d.next(field, func(code byte) bool { signed = isSigned(code); return signed || isUnsigned(code) }) {
		return lowest
	}
	v, err := d.msgpack.DecodeInt64()
	if !d.check(field, err, (signed || v >= 0) && v >= lowest && v <= highest) {
		return lowest
	}
	return v
}

func (d *Decoder) uint(field string) uint64 {
	if !d.next(field, isUnsigned) {
		return 0
	}
	v, err := d.msgpack.DecodeUint64()
	d.check(field, err, true)
	return v
}

func (d *Decoder) float(field string, limit float64) float64 {
	if !d.next(field, func(code byte) bool { return code == msgpcode.Float || code == msgpcode.Double }) {
		return 0
	}
	v, err := d.msgpack.DecodeFloat64()
	if !d.check(field, err, math.Abs(v) <= limit) {
		return 0
	}
	return v
}

func (d *Decoder) array(field string, fewest, most int) int {
	if !d.next(field, func(code byte) bool { return msgpcode.IsFixedArray(code) || code == msgpcode.Array16 }) {
		return 0
	}
	n, err := d.msgpack.DecodeArrayLen()
	if !d.check(field, err, n >= fewest && n <= most) {
		return 0
	}
	return n
}

// bin returns a part of the packet, not a copy.
func (d *Decoder) bin(field string, limit int) []byte { return d.bytes(field, limit, msgpcode.IsBin) }

func (d *Decoder) text(field string, limit int) string { return string(d.utf8(field, limit)) }

// word is text from a small vocabulary, which is kept so that reading it again allocates nothing.
func (d *Decoder) word(field string, limit int) string {
	const mostWords = 128
	text := d.utf8(field, limit)
	word, known := d.words[string(text)]
	if !known {
		if word = string(text); d.words == nil {
			d.words = map[string]string{}
		}
		if len(d.words) < mostWords && len(word) <= MaxName {
			d.words[word] = word
		}
	}
	return word
}

func (d *Decoder) utf8(field string, limit int) []byte {
	text := d.bytes(field, limit, msgpcode.IsString)
	if !utf8.Valid(text) {
		d.fail(field, "not UTF-8")
		return nil
	}
	return text
}

func (d *Decoder) bytes(field string, limit int, accept func(byte) bool) []byte {
	if !d.next(field, accept) {
		return nil
	}
	n, err := d.msgpack.DecodeBytesLen()
	if err == nil && (n < 0 || n > limit) {
		d.fail(field, fmt.Sprintf("longer than %d bytes", limit))
	}
	if n > d.reader.Len() {
		err = io.ErrUnexpectedEOF
	}
	if !d.check(field, err, true) {
		return nil
	}
	from := len(d.packet) - d.reader.Len()
	_, _ = d.reader.Seek(int64(n), io.SeekCurrent)
	return d.packet[from : from+n]
}
