package tape

import (
	"encoding/binary"
	"slices"
)

// A stream is some lanes, each written as bytes are: its length, and then its contents.

func pieces(lanes []coder) (all [][]byte) {
	for _, lane := range lanes {
		all = append(all, append(binary.AppendUvarint(nil, uint64(len(lane.bytes))), lane.bytes...))
	}
	return all
}

// divide readies the lanes of a stream for reading.
func divide(stream []byte, lanes []coder) {
	c := coder{bytes: stream, reading: true}
	for i := range lanes {
		lanes[i] = coder{bytes: c.raw(nil, len(stream)), reading: true}
	}
	lanes[0].check(c.end() == nil)
}

func empty(lanes []coder) {
	for i := range lanes {
		lanes[i].bytes = lanes[i].bytes[:0]
	}
}

func failed(lanes []coder) bool {
	return slices.ContainsFunc(lanes, func(c coder) bool { return c.failed })
}
