package wire

import (
	"fmt"
	"io"
	"math"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

const (
	// Version is the first protocol, which every release speaks.
	Version = 1
	// LatestVersion is the protocol that this release prefers. It names its capabilities in the
	// handshake and skips what it does not know, so it grows without another number.
	LatestVersion = 2

	// Spectator is among the capabilities of a client that comes only to watch.
	Spectator = "spectator"

	maxCapabilities = 64
)

// VersionError says that a peer speaks another version of the protocol.
type VersionError struct{ Theirs int64 }

func (e *VersionError) Error() string {
	return fmt.Sprintf("the client speaks protocol version %d and the server %d to %d; update the older one", e.Theirs, Version, LatestVersion)
}

// Skips reports whether a packet is of a kind that a later release has added, and is to be ignored.
func (d *Decoder) Skips(packet []byte) bool {
	return d.Version > Version && len(packet) >= 2 && msgpcode.IsFixedArray(packet[0]) &&
		packet[1] > byte(lastKind) && packet[1] <= msgpcode.PosFixedNumHigh
}

// expect checks a message's length. Where it may be longer, end skips the rest.
func (d *Decoder) expect(fields, known int, mayGrow bool) {
	if d.unknown = fields - known; d.unknown < 0 || d.unknown > 0 && !mayGrow {
		d.fail("message", "wrong number of elements")
	}
}

// skip passes over values of any type. It counts instead of recursing, and each value takes a byte
// at least, so the packet's length bounds the work.
func (d *Decoder) skip(values int) {
	const field = "unknown element"
	for ; values > 0 && d.next(field, func(byte) bool { return true }); values-- {
		var inner, length int
		var err error
		switch code := d.peek(); {
		case msgpcode.IsFixedArray(code), code == msgpcode.Array16, code == msgpcode.Array32:
			inner, err = d.msgpack.DecodeArrayLen()
		case msgpcode.IsFixedMap(code), code == msgpcode.Map16, code == msgpcode.Map32:
			inner, err = d.msgpack.DecodeMapLen()
			inner = 2 * min(inner, math.MaxInt32/2)
		case msgpcode.IsString(code), msgpcode.IsBin(code):
			length, err = d.msgpack.DecodeBytesLen()
		case msgpcode.IsExt(code):
			_, length, err = d.msgpack.DecodeExtHeader()
		default:
			err = d.msgpack.Skip() // what is left has a fixed size
		}
		if min(inner, length) < 0 || max(inner, length) > d.reader.Len() {
			err = io.ErrUnexpectedEOF
		}
		if d.check(field, err, true) {
			_, _ = d.reader.Seek(int64(length), io.SeekCurrent)
			values += inner
		}
	}
}

func (e *Encoder) capabilities(names []string) {
	e.array(len(names))
	for _, name := range names {
		e.text(name)
	}
}

func (d *Decoder) capabilities() (names []string) {
	for range d.array("capabilities", 0, maxCapabilities) {
		names = append(names, d.text("capability", MaxName))
	}
	return names
}
