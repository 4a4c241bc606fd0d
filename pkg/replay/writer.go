package replay

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"io"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/hindsight/hindsight/pkg/internal/tape"
	"github.com/hindsight/hindsight/pkg/netcode"
)

const (
	// blockLength is how much a killed server can lose, with the time that it takes to write.
	blockLength = 1600 * time.Millisecond
	blockSize   = 16 << 20
)

// compressor is shared, since its tables take megabytes.
var compressor = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithEncoderLevel(zstd.SpeedBetterCompression), zstd.WithEncoderConcurrency(2), zstd.WithWindowSize(1<<20))
	return encoder
})

// compress appends the pieces' whole length, and then a frame of each.
func compress(to []byte, pieces ...[]byte) []byte {
	var length uint64
	for _, piece := range pieces {
		length += uint64(len(piece))
	}
	to = binary.AppendUvarint(to, length)
	for _, piece := range pieces {
		to = compressor().EncodeAll(piece, to)
	}
	return to
}

// NewWriter returns a recorder that writes during the tick, and so waits for w. That suits a test or a
// simulation; a live server wants a [Folder]. Once the match has been closed, failed returns the first error.
func NewWriter(w io.Writer, room string) (_ netcode.Recorder, failed func() error) {
	writer := &writer{to: w, about: about{Room: room, Started: time.Now()}}
	return writer, func() error { return writer.err }
}

// writer writes one file. After an error it writes nothing.
type writer struct {
	to     io.Writer
	about  about
	err    error
	size   int64
	blocks int

	block tape.Block
	head  head // of the block
	level *tape.Level
}

func (w *writer) Begin(header *tape.Header) {
	w.about.Header, w.about.Started = *header, w.about.Started.UTC().Truncate(time.Millisecond)
	_, _ = rand.Read(w.head.Marker[:])
	description, err := json.Marshal(&w.about)
	if w.err = err; err == nil {
		w.write(append([]byte(magic), version))
		w.record(head{Kind: kindAbout}, description)
	}
}

func (w *writer) Take(t *tape.Tick) {
	if t.Level != w.level {
		w.End()
		w.level, w.head.Level = t.Level, w.size
		w.record(head{Kind: kindLevel}, compress(nil, t.Level.Encode()))
	}
	if w.block.Ticks == 0 {
		w.head.First = t.Tick
	}
	w.block.Add(t)
	if w.head.Last = t.Tick; w.about.Terms.Period.Duration((t.Tick+1-w.head.First).Instant()) >= blockLength || w.block.Size >= blockSize {
		w.End()
	}
}

// End writes the ticks that wait. More may follow.
func (w *writer) End() {
	if w.block.Ticks == 0 {
		return
	}
	truth, events := w.block.Lanes()
	payload := compress(nil, truth...)
	w.head.Kind, w.head.Split = kindBlock, uint32(len(payload))
	if w.record(w.head, compress(payload, events...)); w.err == nil {
		w.blocks++
	}
	w.block.Reset()
}

func (w *writer) record(h head, payload []byte) {
	h.Marker, h.Length, h.Sum = w.head.Marker, uint32(len(payload)), crc32.ChecksumIEEE(payload)
	w.write(append(h.append(make([]byte, 0, headSize+len(payload))), payload...))
}

func (w *writer) write(data []byte) {
	if w.err == nil {
		_, w.err = w.to.Write(data)
		w.size += int64(len(data))
	}
}
