package rollback

import (
	"errors"
	"fmt"
	"math"

	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	version      = 1
	headerValues = 9
	maxLead      = 2 * maxWindow

	// A datagram's bytes are shared out, so that neither run can starve the other.
	headerRoom = 5 + 5*headerValues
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

// codec carries its message as a [wire.Message] of numbers, reusing its buffers.
type codec struct {
	message
	packed  wire.Message
	encoder wire.Encoder
	decoder wire.Decoder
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

func (c *codec) encode() []byte {
	values := c.packed.Values[:0]
	for _, v := range [...]int{int(c.hash), c.from, c.frame, c.lead, c.needsInput, c.needsDigest, c.inputs.first, c.digests.first, len(c.inputs.values)} {
		values = append(values, int32(v))
	}
	c.packed = wire.Message{Values: append(append(values, c.inputs.values...), c.digests.values...)}
	return c.encoder.Message(&c.packed)
}

func (c *codec) decode(packet []byte) error {
	if len(packet) > wire.MaxDatagram {
		return errors.New("packet: too long")
	}
	if err := c.decoder.Message(packet, &c.packed); err != nil {
		return err
	}
	if c.packed.Index != 0 || len(c.packed.Texts) > 0 || len(c.packed.Values) < headerValues {
		return errors.New("packet: it is not a rollback session's")
	}
	const lastFrame, furthestLead = math.MaxInt32 - wire.MaxDatagram, (maxLead + 1) * leadScale
	header, runs := c.packed.Values[:headerValues], c.packed.Values[headerValues:]
	var inputs int
	for i, field := range [...]struct {
		name            string
		value           *int
		lowest, highest int
	}{
		{"player", &c.from, 0, maxPlayers - 1},
		{"frame", &c.frame, 0, lastFrame},
		{"lead", &c.lead, -furthestLead, furthestLead},
		{"input acknowledgement", &c.needsInput, 0, lastFrame},
		{"digest acknowledgement", &c.needsDigest, 0, lastFrame},
		{"first input", &c.inputs.first, 0, lastFrame},
		{"first digest", &c.digests.first, 0, lastFrame},
		{"input count", &inputs, 0, len(runs)},
	} {
		if *field.value = int(header[1+i]); *field.value < field.lowest || *field.value > field.highest {
			return fmt.Errorf("%s: out of range", field.name)
		}
	}
	c.hash = header[0]
	c.inputs.values = append(c.inputs.values[:0], runs[:inputs]...)
	c.digests.values = append(c.digests.values[:0], runs[inputs:]...)
	return nil
}
