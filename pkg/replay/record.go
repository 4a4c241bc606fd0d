package replay

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/tape"
	"github.com/hindsight/hindsight/pkg/wire"
)

// The layout is in docs/recordings.md.
const (
	magic   = "HSREPLAY"
	version = 1

	preambleSize = len(magic) + 1
	headSize     = 49

	maxAbout  = 16 << 20
	maxStream = 64 << 20  // of a block, once decompressed
	maxLevel  = 320 << 20 // the same
)

// The kinds of record.
const (
	kindAbout uint8 = iota + 1
	kindLevel
	kindBlock
)

// about is the first record, as JSON.
type about struct {
	Room    string
	Started time.Time
	tape.Header
}

// marker begins each record of one file. It is random, so that nothing that a player sends can pass for a record.
type marker [8]byte

// head comes before a record's payload.
type head struct {
	Marker      marker
	Kind        uint8
	Length      uint32
	First, Last wire.Tick // of a block
	Level       int64     // where in the file a block's level is
	Split       uint32    // how much of a block is its truth
	Sum         uint32    // of the payload
}

func (h *head) append(to []byte) []byte {
	from := len(to)
	to, _ = binary.Append(to, binary.LittleEndian, h)
	return binary.LittleEndian.AppendUint32(to, crc32.ChecksumIEEE(to[from:]))
}

// record is a head that was found in a file.
type record struct {
	head
	at int64
}

func (r *record) end() int64 { return r.at + headSize + int64(r.Length) }

var (
	errCutOff  = errors.New("the file ends in the middle of a record")
	errDamaged = errors.New("a record is damaged")
)

// file finds and reads records. Any part of it may be damaged.
type file struct {
	io.ReaderAt
	size   int64
	marker marker
	window []byte
}

// headAt returns the record that starts at an offset, if one does.
func (f *file) headAt(at int64) (r record, ok bool) {
	var data [headSize]byte
	if n, _ := f.ReadAt(data[:], at); n < headSize || crc32.ChecksumIEEE(data[:headSize-4]) != binary.LittleEndian.Uint32(data[headSize-4:]) {
		return r, false
	}
	_, _ = binary.Decode(data[:], binary.LittleEndian, &r.head)
	r.at = at
	return r, r.First >= 0 && r.First <= r.Last && r.Last < tape.MaxTick
}

// next returns the first record that starts from one offset up to another.
func (f *file) next(from, before int64) (record, bool) {
	if f.window == nil {
		f.window = make([]byte, 16<<10)
	}
	for from < before {
		n, _ := f.ReadAt(f.window, from)
		switch at := bytes.Index(f.window[:n], f.marker[:]); {
		case at >= 0:
			if r, ok := f.headAt(from + int64(at)); ok {
				return r, r.at < before
			}
			from += int64(at) + 1
		case n < len(f.window):
			return record{}, false
		default:
			from += int64(n - len(f.marker))
		}
	}
	return record{}, false
}

// nextBlock is next for blocks that are all there.
func (f *file) nextBlock(from, before int64) (record, bool) {
	for {
		r, ok := f.next(from, before)
		if !ok || r.Kind == kindBlock && r.end() <= f.size {
			return r, ok
		}
		from = r.at + headSize
	}
}

// search returns the last block that starts at or before a tick, and the first tick of the one after it.
func (f *file) search(tick wire.Tick) (found record, next wire.Tick, ok bool) {
	next = tape.MaxTick
	for low, high := int64(0), f.size; low < high; {
		middle := low + (high-low)/2
		switch r, there := f.nextBlock(middle, high); {
		case !there:
			high = middle
		case r.First > tick:
			high, next = middle, min(next, r.First)
		default:
			found, ok, low = r, true, r.at+headSize
		}
	}
	return found, next, ok
}

func (f *file) payload(r *record, most int) ([]byte, error) {
	switch {
	case int64(r.Length) > int64(most) || r.Split > r.Length:
		return nil, errors.New("a record claims a size that none can have")
	case r.end() > f.size:
		return nil, errCutOff
	}
	data := make([]byte, r.Length)
	if _, err := f.ReadAt(data, r.at+headSize); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if crc32.ChecksumIEEE(data) != r.Sum {
		return nil, errDamaged
	}
	return data, nil
}
