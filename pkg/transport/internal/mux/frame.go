package mux

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

// A frame is a kind, a [timing] header and a body. One of an unknown kind is skipped.
// docs/web-server.md has the bodies.
type kind byte

const (
	kindOpen kind = iota
	kindClose
	kindAck
	kindPing
	kindDatagram
	kindData
	kindEnd
	kindCredit
)

const (
	headerSize = 1 + timingSize
	// MaxFrame is the longest frame that a carrier need take.
	MaxFrame = 4096
	mostData = MaxFrame - headerSize - 1 - binary.MaxVarintLen64
)

var errMalformed = fmt.Errorf("%w: a frame is malformed", session.ErrViolation)

// numbers reads varints from the front of a body, and returns what is left.
func numbers(body []byte, into ...*int64) (rest []byte, err error) {
	for _, number := range into {
		value, size := binary.Uvarint(body)
		if size <= 0 || value > math.MaxInt64/2 {
			return nil, errMalformed
		}
		*number, body = int64(value), body[size:]
	}
	return body, nil
}

func varints(values ...int64) (body []byte) {
	for _, value := range values {
		body = binary.AppendUvarint(body, uint64(value))
	}
	return body
}

func decodeClose(body []byte) error {
	const mostCode = 1 << 30 // fits any int, and is no known cause
	var code int64
	reason, err := numbers(body, &code)
	if err != nil {
		return err
	}
	return &session.ClosedError{Code: int(min(code, mostCode)), Reason: string(reason), Remote: true}
}
