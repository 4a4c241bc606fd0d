package transport

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"time"

	"github.com/hindsight/hindsight/pkg/wire"
)

// streamTimeout is how long a message may take to arrive once it has begun.
const streamTimeout = 15 * time.Second

// From protocol 2, a one-way stream that begins with laneMark is not a message but a lane: a byte for
// its kind, and then frames. A lane of an unknown kind is skipped.
const (
	laneMark    = 0xc1 // the one byte that begins no msgpack value
	verdictLane = 1
)

func hasLanes(protocol int) bool { return protocol > wire.Version }

var errTooLong = limitError(fmt.Sprintf("a message is longer than %d bytes", wire.MaxMessage))

// framed puts a varint length before a message. An empty frame is padding.
func framed(message []byte) []byte {
	return append(binary.AppendUvarint(nil, uint64(len(message))), message...)
}

type timedReader interface {
	io.Reader
	SetReadDeadline(time.Time) error
}

// frameReader reads the messages of the control stream or of a lane.
type frameReader struct {
	stream   timedReader
	buffer   *bufio.Reader
	throttle *throttle
	padding  int  // empty frames read
	timed    bool // false in the handshake, whose time is shorter and set already
}

func newFrameReader(stream timedReader, throttle *throttle) *frameReader {
	return &frameReader{stream: stream, buffer: bufio.NewReaderSize(stream, 256), throttle: throttle}
}

func (f *frameReader) next() ([]byte, error) {
	for {
		length, err := binary.ReadUvarint(f.buffer)
		switch {
		case length > wire.MaxMessage:
			return nil, errTooLong
		case err != nil:
			return nil, err
		case length > 0:
			return f.body(int(length))
		}
		if f.padding++; f.padding%paddingBatch == 0 {
			if err := f.throttle.padded(); err != nil {
				return nil, err
			}
		}
	}
}

func (f *frameReader) body(length int) ([]byte, error) {
	if f.timed && f.buffer.Buffered() < length {
		_ = f.stream.SetReadDeadline(time.Now().Add(streamTimeout))
		defer func() { _ = f.stream.SetReadDeadline(time.Time{}) }()
	}
	data := make([]byte, length)
	_, err := io.ReadFull(f.buffer, data)
	return data, err
}
