package wire_test

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/hindsight/hindsight/internal/testkit/toygame"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/wire"
)

// The runtime counts small allocations a span at a time, so the limit cannot be much tighter.
const fuzzAllocationLimit = 4 << 20

// fuzzRoundTrip checks that whatever a decoder accepts means the same when it is sent on.
func fuzzRoundTrip[T any](t *testing.T, packet []byte, decode func([]byte, *T) error, encode func(*T) []byte) {
	first, err := decoded(decode, packet)
	if err != nil {
		return
	}
	if second, err := decoded(decode, encode(&first)); err != nil || !reflect.DeepEqual(first, second) {
		t.Fatalf("%+v came back as %+v, %v", first, second, err)
	}
}

// FuzzMessage covers every packet that is read without a baseline.
func FuzzMessage(f *testing.F) {
	up, down := toygame.Record(f)
	for _, packet := range slices.Concat(up, down) {
		if wire.KindOf(packet) != wire.KindSnapshot {
			f.Add(packet)
		}
	}
	f.Add(new(wire.Encoder).Hello(&wire.Hello{
		Schema: 1 << 60, Name: "ada", Room: "red", Token: "a.b.c", Resume: []byte{1, 2}, InputDelay: time.Second,
	}))
	for _, message := range slices.Concat(secondMessages(), levelMessages()) {
		f.Add(encodeAny(message))
		f.Add(grown(encodeAny(message), []byte("\x81\xa1a\x92\xd4\x01\x02\xc4\x01b")))
	}
	layout := toyLayout()
	lines, err := schema.NewMessage((*toygame.Line).Fields)
	if err != nil {
		f.Fatal(err)
	}

	f.Fuzz(func(t *testing.T, packet []byte) {
		toygame.LimitAllocation(t, fuzzAllocationLimit)
		d := wire.Decoder{Version: wire.LatestVersion}
		var e wire.Encoder
		fuzzRoundTrip(t, packet, d.Hello, e.Hello)
		fuzzRoundTrip(t, packet, d.Welcome, e.Welcome)
		fuzzRoundTrip(t, packet, d.Verdict, e.Verdict)
		fuzzRoundTrip(t, packet, d.Hits, e.Hits)
		fuzzRoundTrip(t, packet, d.Level, e.Level)
		fuzzRoundTrip(t, packet, d.LevelAsk, e.LevelAsk)
		fuzzRoundTrip(t, packet, d.LevelPart, e.LevelPart)
		fuzzRoundTrip(t, packet, d.Viewpoint, e.Viewpoint)
		fuzzRoundTrip(t, packet, d.Clip, e.Clip)
		fuzzRoundTrip(t, packet, func(packet []byte, m *wire.Message) error {
			err := d.Message(packet, m)
			if err == nil && lines.Check(m) == nil {
				lines.Read(new(toygame.Line), m)
			}
			if err == nil && notes.Check(m) == nil {
				notes.Read(new(note), m)
			}
			return err
		}, e.Message)
		fuzzRoundTrip(t, packet, func(packet []byte, in *wire.Input) error {
			var inputs delta.Inputs
			if err := d.Input(packet, in); err != nil {
				return err
			}
			err := inputs.Decode(layout, in)
			in.Block = inputs.Encode(layout)
			return err
		}, func(in *wire.Input) []byte {
			// A direction is rounded on every trip, and an ease from nothing is not sent.
			fuzzDropEmptyEase(&in.View)
			for i := range in.Shots {
				fuzzDropEmptyEase(&in.Shots[i].View)
				in.Shots[i].Dir.X, in.Shots[i].Dir.Y, in.Shots[i].Dir.Z = 1, 0, 0
			}
			// Written in full, a packet at the limit may be over it.
			for len(e.Input(in)) > wire.MaxDatagram && len(in.Shots) > 1 {
				in.Shots = in.Shots[1:]
			}
			return e.Input(in)
		})
	})
}

func fuzzDropEmptyEase(v *wire.View) {
	if v.EaseFrom.Newest == 0 {
		v.EaseAt = 0
	}
}

// FuzzSnapshot reads a snapshot against the tables of a real match.
func FuzzSnapshot(f *testing.F) {
	layout, tables := toyLayout(), map[wire.Tick]*delta.Table{}
	decode := func(packet []byte) (*delta.Table, error) {
		var d wire.Decoder
		var header wire.Snapshot
		if err := d.Snapshot(packet, &header); err != nil {
			return nil, err
		}
		var baseline []*delta.Row
		if base := tables[header.Baseline]; base != nil {
			var others []*delta.Table
			for n := range wire.Tick(32) {
				if other := tables[header.Baseline-n-1]; other != nil && delta.Also(&header)>>n&1 != 0 {
					others = append(others, other)
				}
			}
			baseline = delta.Baseline(nil, base, others)
		}
		table := new(delta.Table)
		return table, new(delta.Decoder).Entities(layout, &header, baseline, table)
	}
	_, down := toygame.Record(f)
	for _, packet := range down {
		if wire.KindOf(packet) == wire.KindSnapshot {
			table, err := decode(packet)
			if err != nil {
				f.Fatal(err)
			}
			tables[table.Tick] = table
			f.Add(bytes.Clone(packet))
		}
	}

	f.Fuzz(func(t *testing.T, packet []byte) {
		toygame.LimitAllocation(t, fuzzAllocationLimit)
		// Anyone can work out a digest, so the table must be sound whether or not it matches.
		table, err := decode(packet)
		if err != nil && !errors.Is(err, delta.ErrDiverged) {
			return
		}
		last := wire.ID(0)
		for _, row := range table.Rows {
			if row.ID <= last || len(row.Values) != layout.Width() || row.Born < 1 || row.Since < 1 || row.Gone < 0 {
				t.Fatalf("after entity %d comes %+v", last, row)
			}
			last = row.ID
		}
	})
}

// FuzzPages reads a snapshot of the game with kinds, pages and cards against its golden tables, and draws it.
func FuzzPages(f *testing.F) {
	layout, tables := secondLayout(), side{}
	for _, packet := range secondSnapshots() {
		must(tables.decode(layout, packet))
		f.Add(packet)
	}
	scene, ring := pose.NewScene(units, layout, goldenTerms, nil), delta.NewRing(&goldenTerms)
	for tick := wire.Tick(100); tables[tick] != nil; tick++ {
		*ring.Slot(tick) = *tables[tick]
	}

	f.Fuzz(func(t *testing.T, packet []byte) {
		toygame.LimitAllocation(t, fuzzAllocationLimit)
		var header wire.Snapshot
		var table delta.Table
		if new(wire.Decoder).Snapshot(packet, &header) != nil || tables[header.Tick] == nil || header.Baseline != 0 && tables[header.Baseline] == nil {
			return
		}
		// Anyone can work out a digest, so one that does not match is no protection.
		if err := new(delta.Decoder).Entities(layout, &header, tables.baseline(&header, 0), &table); err != nil && !errors.Is(err, delta.ErrDiverged) {
			return
		}
		*ring.Get(header.Tick) = table
		defer func() { *ring.Get(header.Tick) = *tables[header.Tick] }()
		for _, offset := range []float64{-0.5, 0.5, 1.5} {
			view := wire.View{At: instant(float64(header.Tick) + offset), Held: holding(106), EaseFrom: holding(header.Tick)}
			view.EaseAt = view.At
			expect(t, "drawn", scene.Draw(ring, &view), true)
			for i := range scene.Bodies {
				var u unit
				scene.State(i, &u)
				expectDeclared(t, &u)
			}
			for _, u := range rosterOf(scene, layout) {
				expectDeclared(t, &u)
			}
		}
	})
}

func expectDeclared(t *testing.T, u *unit) {
	fits := func(text string, limit int) bool { return len(text) <= limit && utf8.ValidString(text) }
	badSlot := func(s slot) bool { return s.Count < 0 || s.Count > 99 || !fits(s.Label, 3) }
	if math.IsNaN(u.Pos.Len()) || u.Kind > panel || !fits(u.Name, 16) || !(u.Phase >= 0 && u.Phase < 1) || max(u.Debt, -u.Debt) > 1<<40 ||
		len(u.Bag) > 40 || slices.ContainsFunc(u.Bag, badSlot) || slices.Min(u.Dials[:]) < -8 || slices.Max(u.Dials[:]) > 7 {
		t.Fatalf("drew %+v", *u)
	}
}

func toyLayout() *delta.Layout {
	// The declarations are fixed, and every match checks them.
	state, _ := schema.New((*toygame.State).Fields)
	input, _ := schema.New((*toygame.Input).Fields)
	layout, _ := delta.NewLayout(state, input)
	return layout
}
