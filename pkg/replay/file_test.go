package replay_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/replay"
	"github.com/hindsight/hindsight/pkg/wire"
)

var update = flag.Bool("update", false, "rewrite the sample; never once it has been released")

const samplePath = "testdata/v1.hsreplay"

// digest describes all that a recording plays back.
func digest(r *replay.Recording) string {
	var out strings.Builder
	survey, viewer := r.Survey(), replay.NewViewer(r)
	fmt.Fprintf(&out, "%s %v %v %+v\n", r.Room, r.Start, r.End, survey)
	player, err := replay.NewPlayer(r, rink(1, 3))
	for _, person := range survey.Players[:min(len(survey.Players), 4)] {
		sum := crc32.NewIEEE()
		for m := range r.Moments(person.ID) {
			for _, e := range viewer.Show(m).Entities {
				fmt.Fprintf(sum, "%d %.4f %d %d", e.ID, e.Position, len(e.State.Hitboxes), len(viewer.Walls()))
			}
			if err == nil {
				for _, e := range player.Show(m).Entities {
					fmt.Fprint(sum, e.State.Name, e.State.Plan, e.State.Ammo)
				}
			}
		}
		fmt.Fprintf(&out, "%s %08x\n", person.Tag, sum.Sum32())
	}
	for shot := range r.Shots() {
		fmt.Fprintln(&out, shot.Player, shot.Shot, shot.Drawn, shot.Reason, shot.Hits)
	}
	return out.String()
}

func TestTheStoredSampleOpensWhole(t *testing.T) {
	if *update {
		data := brief(t, 6*time.Second)
		if os.WriteFile(samplePath, data, 0o600) != nil || os.WriteFile(samplePath+".txt", []byte(digest(open(t, data))), 0o600) != nil {
			t.Fatal("it could not be written")
		}
	}
	got, want := digest(open(t, assettest.Must(os.ReadFile(samplePath)))), string(assettest.Must(os.ReadFile(samplePath+".txt")))
	if got != want {
		t.Errorf("it plays back as\n%s", got)
	}
}

func TestAFileHasNoSecretAndIsOfOneGame(t *testing.T) {
	data := brief(t, 4*time.Second)
	decoder, plain := assettest.Must(zstd.NewReader(nil)), slices.Clone(data)
	defer decoder.Close()
	for _, r := range records(data)[1:] {
		split := r.payload + int(binary.LittleEndian.Uint32(data[r.at+37:]))
		plain = slices.Concat(plain, unpack(decoder, data[r.payload:split]), unpack(decoder, data[split:r.end]))
	}
	if !bytes.Contains(plain, []byte("player-1")) || bytes.Contains(plain, []byte("secret")) {
		t.Error("it lacks a tag, or has a token")
	}
	other := rink(1, 3)
	other.State = func(s *skater, f *wire.Fields) { f.Position("pos", &s.Pos, 10, 1) }
	if _, err := replay.NewPlayer(open(t, data), other); err == nil {
		t.Error("another game can play it")
	}
	for text, want := range map[string]string{"": "not a Hindsight recording", "{\"msg\":\"shot\"}": "not a Hindsight recording", "HSREPLAY\x02": "version 2", "HSREPLAY\x01": "at byte 9"} {
		if _, err := replay.Open(strings.NewReader(text), int64(len(text))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

type span struct{ at, payload, end int }

// records lists those of a sound file, by the layout in the docs.
func records(data []byte) (all []span) {
	for at := 9; at < len(data); at = all[len(all)-1].end {
		all = append(all, span{at, at + 49, at + 49 + int(binary.LittleEndian.Uint32(data[at+9:]))})
	}
	return all
}

func unpack(decoder *zstd.Decoder, packed []byte) []byte {
	_, size := binary.Uvarint(packed)
	return assettest.Must(decoder.DecodeAll(packed[size:], nil))
}

// replace gives a record another payload, with sums that match.
func replace(data []byte, r span, payload []byte, split int) []byte {
	head := slices.Clone(data[r.at:r.payload])
	binary.LittleEndian.PutUint32(head[9:], uint32(len(payload)))
	binary.LittleEndian.PutUint32(head[37:], uint32(split))
	binary.LittleEndian.PutUint32(head[41:], crc32.ChecksumIEEE(payload))
	binary.LittleEndian.PutUint32(head[45:], crc32.ChecksumIEEE(head[:45]))
	return slices.Concat(data[:r.at], head, payload, data[r.end:])
}

func TestADamagedFileGivesTheRestAndNamesThePlace(t *testing.T) {
	data, r := brief(t, 12*time.Second), rand.New(rand.NewPCG(1, 1))
	whole, all := open(t, data).Survey(), records(data)
	for n := range 150 {
		at, edited := all[1].at+r.IntN(len(data)-all[1].at-60), slices.Clone(data)
		lost := 2 * 32
		switch n % 3 {
		case 0:
			edited[at] ^= 1 << r.IntN(8)
		case 1:
			edited = slices.Delete(edited, at, at+1+r.IntN(40))
		case 2:
			edited, lost = edited[:at], whole.Ticks
		}
		hit := all[slices.IndexFunc(all, func(r span) bool { return at < r.end })]
		rec := open(t, edited)
		survey := rec.Survey()
		if at > hit.at && (len(survey.Damage) == 0 || survey.Damage[0].Offset != int64(hit.at)) || survey.Ticks < whole.Ticks-lost {
			t.Fatalf("edit %d at byte %d, in the record at %d: %d of %d ticks, and %v", n%3, at, hit.at, survey.Ticks, whole.Ticks, survey.Damage)
		}
		if n%3 == 2 && len(survey.Damage) > 0 && survey.Ticks != int(survey.Damage[0].After/rec.Tick) {
			t.Fatalf("cut at byte %d it has %d ticks, and %v", at, survey.Ticks, survey.Damage)
		}
		viewer := replay.NewViewer(rec)
		for viewer.Viewer, viewer.Speed = 2, 20; viewer.Time() < rec.End; {
			viewer.Update(time.Second / 60)
		}
	}
}

func TestAFileThatClaimsAbsurdSizesTakesNoMemoryForThem(t *testing.T) {
	data := brief(t, 4*time.Second)
	block := records(data)[2]
	// A frame that says that it holds a terabyte.
	bomb := binary.LittleEndian.AppendUint64([]byte{0x28, 0xb5, 0x2f, 0xfd, 0xe0}, 1<<40)
	long := replace(data, block, nil, 0)
	binary.LittleEndian.PutUint32(long[block.at+9:], 1<<32-1)
	binary.LittleEndian.PutUint32(long[block.at+45:], crc32.ChecksumIEEE(long[block.at:block.at+45]))
	for i, edited := range [][]byte{
		replace(data, block, binary.AppendUvarint(nil, 1<<40), 0), long, replace(data, block, slices.Concat([]byte{9}, bomb, []byte{1, 0, 0}), 0),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		survey := open(t, edited).Survey()
		if runtime.ReadMemStats(&after); len(survey.Damage) != 1 || i < 2 && !strings.Contains(survey.Damage[0].Error(), "claims") || after.TotalAlloc-before.TotalAlloc > 32<<20 {
			t.Errorf("%v, with %d bytes of memory", survey.Damage, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

// counting counts the bytes that are read.
type counting struct {
	io.ReaderAt
	bytes int
}

func (c *counting) ReadAt(p []byte, at int64) (int, error) {
	c.bytes += len(p)
	return c.ReaderAt.ReadAt(p, at)
}

// long returns the file of a match that nobody is in.
func long(t testing.TB, length time.Duration) []byte {
	s := record(t, rink(1, 10), netcode.ServerConfig{}, 1)
	s.Run(length)
	s.finish()
	return s.file.Bytes()
}

func TestSeekingInALongFileReadsLittleMoreThanInAShortOne(t *testing.T) {
	read := func(length time.Duration) int {
		data := long(t, length)
		file := &counting{ReaderAt: bytes.NewReader(data)}
		viewer := replay.NewViewer(assettest.Must(replay.Open(file, int64(len(data)))))
		if viewer.Seek(length * 2 / 3); len(viewer.Update(0).Entities) != 11 {
			t.Fatal("the frame is not whole")
		}
		return file.bytes
	}
	if minute, longer := read(time.Minute), read(15*time.Minute); longer > 2*minute {
		t.Errorf("a seek reads %d bytes of a minute, and %d of fifteen", minute, longer)
	}
}

func BenchmarkSeek(b *testing.B) {
	for _, length := range []time.Duration{time.Minute, time.Hour} {
		viewer, r := replay.NewViewer(open(b, long(b, length))), rand.New(rand.NewPCG(1, 1))
		b.Run(length.String(), func(b *testing.B) {
			for b.Loop() {
				viewer.Seek(time.Duration(r.Int64N(int64(length))))
				viewer.Update(0)
			}
		})
	}
}

// FuzzRecording changes what is inside the sums and the compression, which would otherwise stop nearly every input.
func FuzzRecording(f *testing.F) {
	data := brief(f, 2*time.Second)
	all, decoder, encoder := records(data), assettest.Must(zstd.NewReader(nil)), assettest.Must(zstd.NewWriter(nil))
	defer decoder.Close()
	inner := func(from, to int) []byte { return unpack(decoder, data[from:to]) }
	pack := func(to, stream []byte) []byte {
		return encoder.EncodeAll(stream, binary.AppendUvarint(to, uint64(len(stream))))
	}
	split := all[2].payload + int(binary.LittleEndian.Uint32(data[all[2].at+37:]))
	f.Add(data[all[0].payload:all[0].end], inner(all[1].payload, all[1].end), inner(all[2].payload, split), inner(split, all[2].end))
	f.Fuzz(func(_ *testing.T, about, level, truth, events []byte) {
		payload := pack(nil, truth)
		edited := replace(data[:all[2].end], all[2], pack(slices.Clone(payload), events), len(payload))
		edited = replace(replace(edited, all[1], pack(nil, level), 0), all[0], about, 0)
		if r, err := replay.Open(bytes.NewReader(edited), int64(len(edited))); err == nil {
			digest(r)
			player, err := replay.NewPlayer(r, rink(1, 3))
			for viewer := range 3 {
				for n := 0; err == nil && n < 5; n++ {
					player.Viewer = wire.PlayerID(viewer)
					player.Update(60 * time.Millisecond)
				}
			}
		}
	})
}
