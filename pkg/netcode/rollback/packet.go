package rollback

import (
	"bytes"
	"fmt"
	"math"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	version       = 1
	messageFields = 10
	maxLead       = 2 * maxWindow

	// A datagram's bytes are shared out, so that neither run can starve the other.
	headerRoom = 50
	digestRoom = 250
	inputRoom  = wire.MaxDatagram - headerRoom - digestRoom
)

// message is the one thing that peers say to each other.
type message struct {
	hash                    int32
	from, frame, lead       int
	needsInput, needsDigest int
	inputs, digests         run
}

// codec turns its message to msgpack and back, reusing its buffers.
type codec struct {
	message
	buffer  bytes.Buffer
	encoder *msgpack.Encoder
	reader  bytes.Reader
	decoder *msgpack.Decoder
	err     error
}

func encodedSize(v int32) int {
	switch {
	case v >= -32 && v <= math.MaxInt8:
		return 1
	case v >= math.MinInt8 && v <= math.MaxUint8:
		return 2
	case v >= math.MinInt16 && v <= math.MaxUint16:
		return 3
	}
	return 5
}

// encode drops msgpack's errors, since writes to a bytes.Buffer cannot fail.
func (c *codec) encode() []byte {
	if c.encoder == nil {
		c.encoder = msgpack.NewEncoder(&c.buffer)
	}
	c.buffer.Reset()
	_ = c.encoder.EncodeArrayLen(messageFields)
	for _, v := range [...]int{int(c.hash), c.from, c.frame, c.lead, c.needsInput, c.needsDigest} {
		_ = c.encoder.EncodeInt(int64(v))
	}
	for _, r := range [...]*run{&c.inputs, &c.digests} {
		_ = c.encoder.EncodeInt(int64(r.first))
		_ = c.encoder.EncodeArrayLen(len(r.values))
		for _, v := range r.values {
			_ = c.encoder.EncodeInt(int64(v))
		}
	}
	return c.buffer.Bytes()
}

// decode uses only msgpack's primitives: its Unmarshal allocates whatever length a packet claims.
func (c *codec) decode(packet []byte) error {
	if c.decoder == nil {
		c.decoder = msgpack.NewDecoder(&c.reader)
	}
	c.err = nil
	c.reader.Reset(packet)
	c.expect(len(packet) <= wire.MaxDatagram, "packet", "too long")
	c.expect(c.length("packet") == messageFields, "packet", "wrong number of elements")
	c.hash = int32(c.number("hash", math.MinInt32, math.MaxInt32))
	c.from = c.number("player", 0, maxPlayers-1)
	c.frame = c.frameNumber("frame")
	c.lead = c.number("lead", -(maxLead+1)*leadScale, (maxLead+1)*leadScale)
	c.needsInput, c.needsDigest = c.frameNumber("input acknowledgement"), c.frameNumber("digest acknowledgement")
	c.run("inputs", &c.inputs)
	c.run("digests", &c.digests)
	c.expect(c.reader.Len() == 0, "packet", "bytes after its end")
	return c.err
}

// expect keeps the first fault, and reports whether all is still well.
func (c *codec) expect(ok bool, field, otherwise string) bool {
	if !ok && c.err == nil {
		c.err = fmt.Errorf("%s: %s", field, otherwise)
	}
	return c.err == nil
}

func (c *codec) length(field string) int {
	n, err := c.decoder.DecodeArrayLen()
	if !c.expect(err == nil && n >= 0 && n <= c.reader.Len(), field, "not an array that fits the packet") {
		return 0
	}
	return n
}

func (c *codec) number(field string, lowest, highest int64) int {
	// The library reads nil as 0, and wraps a large uint64 round to a negative number.
	code, _ := c.decoder.PeekCode()
	v, err := c.decoder.DecodeInt64()
	c.expect(err == nil && code != msgpcode.Nil, field, "missing, or not a whole number")
	c.expect(v >= lowest && v <= highest && (v >= 0 || code != msgpcode.Uint64), field, "out of range")
	return int(v)
}

func (c *codec) frameNumber(field string) int {
	return c.number(field, 0, math.MaxInt32-wire.MaxDatagram)
}

func (c *codec) run(field string, r *run) {
	r.first, r.values = c.frameNumber(field), r.values[:0]
	for range c.length(field) {
		r.values = append(r.values, int32(c.number(field, math.MinInt32, math.MaxInt32)))
	}
}
