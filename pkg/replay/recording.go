package replay

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/tape"
	"github.com/hindsight/hindsight/pkg/wire"
)

// keptBlocks is enough for three players at one moment, with what their views reach back to.
const keptBlocks = 8

// decompressor never gives more than the capacity that it is handed.
var decompressor = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
	return decoder
})

// Recording is an open file. It reads only the seconds that are asked for, and passes over any that are damaged.
// It and its players are for one goroutine.
type Recording struct {
	Room    string
	Started time.Time     // when the file was begun
	Tick    time.Duration // the length of one
	// Start and End are its first and last ticks. Every time here is since the match started, as in the log.
	Start, End time.Duration

	file    file
	header  tape.Header
	layout  *delta.Layout
	blocks  []block // the last used first
	level   *tape.Level
	levelAt int64
}

// block is some ticks, and the span of ticks that no other block has any of.
type block struct {
	from, before wire.Tick
	level        int64
	ticks        []tape.Tick
}

// Open reads what a recording says of itself. It is safe on any bytes.
func Open(r io.ReaderAt, size int64) (*Recording, error) {
	var preamble [preambleSize]byte
	if n, err := r.ReadAt(preamble[:], 0); n < preambleSize && !errors.Is(err, io.EOF) {
		return nil, err
	} else if n < preambleSize || string(preamble[:len(magic)]) != magic {
		return nil, errors.New("it is not a Hindsight recording")
	}
	if theirs := preamble[len(magic)]; theirs != version {
		return nil, fmt.Errorf("it is a recording of version %d, and this program reads version %d; update it", theirs, version)
	}
	rec := &Recording{file: file{ReaderAt: r, size: size}}
	if err := rec.readAbout(); err != nil {
		return nil, fmt.Errorf("the description at byte %d, without which nothing can be read: %w", preambleSize, err)
	}
	if first, ok := rec.file.nextBlock(0, size); ok {
		last, _, _ := rec.file.search(tape.MaxTick)
		rec.Start, rec.End = rec.time(first.First.Instant()), rec.time(max(last.Last, first.First).Instant())
	}
	return rec, nil
}

func (r *Recording) readAbout() error {
	first, ok := r.file.headAt(int64(preambleSize))
	if !ok || first.Kind != kindAbout {
		return errDamaged
	}
	data, err := r.file.payload(&first, maxAbout)
	var a about
	if err == nil {
		err = json.Unmarshal(data, &a)
	}
	if err != nil {
		return err
	}
	t := &a.Terms
	if period := time.Duration(t.Period); period < time.Second/128 || period > time.Second/10 || t.SnapshotEvery < 1 || t.SnapshotEvery > 64 ||
		min(t.MaxRewind, t.Coast, t.Ease) < 0 || max(t.MaxRewind, t.Coast, t.Ease) > 5*time.Second {
		return errors.New("its timings are not ones that a server can have")
	}
	r.Room, r.Started, r.Tick, r.header, r.file.marker = a.Room, a.Started, time.Duration(t.Period), a.Header, first.Marker
	r.layout, err = delta.Restore(a.Kinds, a.Inputs)
	return err
}

func (r *Recording) time(at wire.Instant) time.Duration { return r.header.Terms.Period.Duration(at) }

func (r *Recording) instant(t time.Duration) wire.Instant { return r.header.Terms.Period.Instant(t) }

// tick returns one, or nil if the file does not have it.
func (r *Recording) tick(tick wire.Tick) *tape.Tick { return tape.Among(r.blockOf(tick).ticks, tick) }

func (r *Recording) blockOf(tick wire.Tick) *block {
	tick = min(max(tick, 0), tape.MaxTick-1)
	at := slices.IndexFunc(r.blocks, func(b block) bool { return tick >= b.from && tick < b.before })
	if at < 0 {
		found, next, ok := r.file.search(tick)
		b := block{from: found.First, before: next, level: found.Level}
		if ok {
			b.ticks, _ = r.read(&found, true) // Survey names the damage
		}
		r.blocks = append(r.blocks[:min(len(r.blocks), keptBlocks-1)], b)
		at = len(r.blocks) - 1
	}
	for ; at > 0; at-- {
		r.blocks[at], r.blocks[at-1] = r.blocks[at-1], r.blocks[at]
	}
	return &r.blocks[0]
}

// read returns a block's ticks, with or without their rows.
func (r *Recording) read(b *record, rows bool) ([]tape.Tick, error) {
	data, err := r.file.payload(b, 2*maxStream)
	if err != nil {
		return nil, err
	}
	events, err := decompress(data[b.Split:], maxStream)
	var truth []byte
	if err == nil && rows {
		truth, err = decompress(data[:b.Split], maxStream)
	}
	if err != nil {
		return nil, err
	}
	return tape.Read(truth, events)
}

// decompress goes by the size that the data claims, so that it can refuse before it takes any memory.
func decompress(data []byte, most uint64) ([]byte, error) {
	length, size := binary.Uvarint(data)
	if size <= 0 {
		return nil, errDamaged
	} else if length > most {
		return nil, fmt.Errorf("a record claims to hold %d bytes; the limit is %d", length, most)
	}
	return decompressor().DecodeAll(data[size:], make([]byte, 0, length))
}

// levelOf returns the level at a tick, which is empty if it cannot be read.
func (r *Recording) levelOf(tick wire.Tick) *tape.Level {
	if at := r.blockOf(tick).level; r.level == nil || at != r.levelAt {
		r.levelAt, r.level = at, new(tape.Level)
		if found, ok := r.file.headAt(at); ok && found.Kind == kindLevel {
			if l, err := r.readLevel(&found); err == nil {
				r.level = l
			}
		}
	}
	return r.level
}

func (r *Recording) readLevel(found *record) (*tape.Level, error) {
	data, err := r.file.payload(found, maxLevel)
	if err == nil {
		data, err = decompress(data, maxLevel)
	}
	if err != nil {
		return nil, err
	}
	return tape.DecodeLevel(data)
}
