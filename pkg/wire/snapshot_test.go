package wire_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/wire"
)

// stream is both ends of a run of snapshots.
type stream struct {
	t              *testing.T
	layout         *delta.Layout
	server, client side
}

func newStream(t *testing.T, l *delta.Layout) stream { return stream{t, l, side{}, side{}} }

// send returns the header that arrives, having checked that both ends have the same table.
func (s stream) send(header wire.Snapshot, rows []delta.Row, skipped ...wire.ID) wire.Snapshot {
	s.t.Helper()
	return s.sendMerged(header, 0, rows, skipped...)
}

func (s stream) sendMerged(header wire.Snapshot, also uint32, rows []delta.Row, skipped ...wire.ID) wire.Snapshot {
	s.t.Helper()
	got, err := s.client.decode(s.layout, s.server.encodeMerged(s.layout, header, also, rows, skipped...))
	if err != nil {
		s.t.Fatalf("tick %d: %v", header.Tick, err)
	}
	expect(s.t, "the client's table", said(s.client[header.Tick]), said(s.server[header.Tick]))
	return got
}

// said leaves out the notes that an encoder keeps in its rows.
func said(table *delta.Table) (rows []string) {
	for _, r := range table.Rows {
		rows = append(rows, fmt.Sprint(r.ID, r.Sampled, r.Born, r.Since, r.Gone, r.Values, reflect.ValueOf(*r).FieldByName("history")))
	}
	return rows
}

func (s stream) row(tick wire.Tick, id wire.ID) *delta.Row { return s.client[tick].Find(id, new(int)) }

func TestASnapshotHeaderSurvivesItsExtremes(t *testing.T) {
	const last, unit = 1 << 36, 250 * time.Microsecond
	for _, c := range [][2]wire.Snapshot{
		{{Tick: 1, InputAck: 1}},
		{{Tick: last, Baseline: 1, Digest: 65535, Echo: 65535, Hold: 32767 * unit, Received: 127, InputAck: last + 127, ShotAck: 127}},
		// Counters wrap, and the rest stop at their bounds.
		{{Tick: 9, Hold: -time.Hour, Received: 130, ShotAck: 255}, {Tick: 9, Hold: -32768 * unit, Received: 2, InputAck: 9, ShotAck: 127}},
		{{Tick: 9, Hold: time.Hour, InputAck: 900}, {Tick: 9, Hold: 32767 * unit, InputAck: 136}},
	} {
		if c[1].Tick == 0 {
			c[1] = c[0]
		}
		var got wire.Snapshot
		if err := new(wire.Decoder).Snapshot(new(wire.Encoder).Snapshot(&c[0]), &got); err != nil {
			t.Fatal(err)
		}
		got.Block = nil
		expect(t, "header", got, c[1])
	}
}

func TestASnapshotHeaderTakesAtMost24Bytes(t *testing.T) {
	const tick = 1<<32 - 1 // six years at 20 Hz
	var rows []delta.Row
	for id := range wire.ID(100) {
		rows = append(rows, pawnRow(id+1, tick, 1000, 1000))
	}
	server := side{tick - 255: new(delta.Table)}
	packet := server.encode(layout, wire.Snapshot{
		Tick: tick, Baseline: tick - 255, Echo: 65535, Hold: -time.Hour, Received: 255, InputAck: 2 * tick, ShotAck: 255,
	}, rows)
	header := must(server.decode(layout, packet))
	if size := len(packet) - len(header.Block); size > 24 || len(header.Block) < 256 {
		t.Errorf("%d bytes around a block of %d", size, len(header.Block))
	}
}

func TestUnchangedSkippedAndGoneDifferInWhenTheyWereSampled(t *testing.T) {
	s := newStream(t, layout)
	rows := []delta.Row{pawnRow(1, 5, 10), pawnRow(2, 5, 20), pawnRow(3, 5, 30), pawnRow(4, 5, 40)}
	s.send(wire.Snapshot{Tick: 10}, rows)
	died := pawnRow(3, 5, 31)
	died.Gone = 12
	s.send(wire.Snapshot{Tick: 14, Baseline: 10}, []delta.Row{rows[0], pawnRow(2, 5, 99), died, pawnRow(5, 14)}, 2, 5)

	type summary struct{ id, x, sampled, gone int }
	var got []summary
	for _, row := range s.client[14].Rows {
		got = append(got, summary{int(row.ID), int(row.Values[0]), int(row.Sampled), int(row.Gone)})
	}
	expect(t, "rows", got, []summary{{1, 10, 14, 0}, {2, 20, 10, 0}, {3, 31, 12, 12}, {4, 40, 10, 14}})
	s.send(wire.Snapshot{Tick: 15, Baseline: 14}, rows[:2])
	expect(t, "rows once the ends are acknowledged", len(s.client[15].Rows), 2)
}

func TestAMergedBaselineKeepsTheNewerSample(t *testing.T) {
	s := newStream(t, layout)
	s.send(wire.Snapshot{Tick: 1}, []delta.Row{pawnRow(1, 1, 10)})
	s.send(wire.Snapshot{Tick: 2, Baseline: 1}, []delta.Row{pawnRow(1, 1, 20)})
	s.send(wire.Snapshot{Tick: 3, Baseline: 1}, []delta.Row{pawnRow(1, 1, 30)}, 1)
	s.send(wire.Snapshot{Tick: 4, Baseline: 3}, []delta.Row{pawnRow(1, 1, 40)}, 1)
	s.sendMerged(wire.Snapshot{Tick: 5, Baseline: 3}, 1, []delta.Row{pawnRow(1, 1, 50)}, 1)
	expect(t, "x without and with the merge", [2]int32{s.row(4, 1).Values[0], s.row(5, 1).Values[0]}, [2]int32{10, 20})
}

func TestAThousandEntitiesAtRestCostAFewBytes(t *testing.T) {
	s := newStream(t, layout)
	var rows []delta.Row
	for tick := wire.Tick(1); tick <= 10; tick++ {
		for range 100 {
			rows = append(rows, pawnRow(wire.ID(len(rows)+1), tick, int32(len(rows))))
		}
		s.send(wire.Snapshot{Tick: tick, Baseline: tick - 1}, rows)
	}
	if header := s.send(wire.Snapshot{Tick: 11, Baseline: 10}, rows); len(header.Block) > 3 {
		t.Errorf("%d bytes", len(header.Block))
	}
}

func TestTheWidestRowSwingsBetweenItsExtremes(t *testing.T) {
	l := must(delta.NewLayout(must(schema.New(withInts(54))), sticks))
	expect(t, "width", l.Width(), delta.MaxColumns)
	s, id, baseline := newStream(t, l), wire.LaunchedID(math.MaxInt32/2, math.MaxUint32), wire.Tick(0)
	for n := range int32(30) {
		tick, sign := 1<<36-wire.Tick(30-n), n%2*2-1
		values := append(slices.Repeat([]int32{sign << 28}, 57), sign*8, n%2, n%2*(math.MaxInt32/2), n%2*15, n%2<<28)
		s.send(wire.Snapshot{Tick: tick, Baseline: baseline}, []delta.Row{{ID: id, Born: 1, Since: tick / 8 * 8, Values: values}})
		expect(t, "values", s.row(tick, id).Values, values)
		baseline = tick
	}
}

// churn moves, teleports, removes and spawns entities at random.
func churn(random *rand.Rand, rows []delta.Row, tick wire.Tick) []delta.Row {
	rows = slices.DeleteFunc(rows, func(delta.Row) bool { return random.IntN(60) == 0 })
	for i := range rows {
		switch v := rows[i].Values; random.IntN(12) {
		case 0:
			v[0], v[1], rows[i].Since = random.Int32N(16001)-8000, random.Int32N(16001)-8000, tick
		case 1:
			v[4], v[5], v[7] = random.Int32N(101), random.Int32N(17)-8, random.Int32N(1000)
		case 2, 3:
		default:
			v[0], v[2], v[3] = v[0]+random.Int32N(20), random.Int32N(3), int32(int8(v[3]+random.Int32N(90)))
		}
	}
	if random.IntN(3) == 0 {
		id := []wire.ID{wire.ID(tick), wire.LaunchedID(wire.PlayerID(1+tick%3), uint32(tick))}[random.IntN(2)]
		rows = append(rows, pawnRow(id, tick))
	}
	return rows
}

func TestAChangingWorldDecodesAgainstAnyAcknowledgedBaseline(t *testing.T) {
	random, s := rand.New(rand.NewPCG(1, 1)), newStream(t, layout)
	var rows []delta.Row
	for tick := wire.Tick(1); tick < 1500 && !t.Failed(); tick++ {
		rows = churn(random, rows, tick)
		header := wire.Snapshot{Tick: tick, Baseline: max(tick-1-wire.Tick(random.IntN(6)), 0)}
		if tick%200 == 0 {
			header.Baseline = tick - 150
		}
		var also uint32
		if header.Baseline > 32 && tick%2 == 0 {
			also = random.Uint32()
		}
		var skipped []wire.ID
		for _, row := range rows {
			if random.IntN(4) == 0 {
				skipped = append(skipped, row.ID)
			}
		}
		s.sendMerged(header, also, rows, skipped...)
		for _, want := range rows {
			got := s.row(tick, want.ID)
			if !slices.Contains(skipped, want.ID) &&
				(got == nil || got.Sampled != tick || got.Born != want.Born || got.Since != want.Since || !slices.Equal(got.Values, want.Values)) {
				t.Fatalf("tick %d: got %+v, want %+v", tick, got, want)
			}
		}
	}
}

func TestABaselineThatDiffersIsNoticed(t *testing.T) {
	for name, spoil := range map[string]func(*delta.Row){
		"value":    func(row *delta.Row) { row.Values[4]++ },
		"id":       func(row *delta.Row) { row.ID++ },
		"birth":    func(row *delta.Row) { row.Born-- },
		"teleport": func(row *delta.Row) { row.Since++ },
	} {
		s := newStream(t, layout)
		s.send(wire.Snapshot{Tick: 10}, []delta.Row{pawnRow(1, 5, 10)})
		spoil(s.row(10, 1))
		packet := s.server.encode(layout, wire.Snapshot{Tick: 11, Baseline: 10}, []delta.Row{pawnRow(1, 5, 20)})
		if _, err := s.client.decode(layout, packet); !errors.Is(err, delta.ErrDiverged) {
			t.Errorf("another %s: got %v", name, err)
		}
	}
}

func TestAnEntityBlockThatDoesNotFitIsRefused(t *testing.T) {
	known := pawnRow(1, 5)
	fresh := func(rows ...delta.Row) (updates []delta.Update) {
		for _, row := range rows {
			updates = append(updates, updateTo(row, nil))
		}
		return updates
	}
	kept := updateTo(known, &known)
	for name, c := range map[string]struct {
		baseline []*delta.Row
		updates  []delta.Update
	}{
		"a value out of range": {nil, fresh(pawnRow(1, 5, 10001))},
		"an unknown role":      {nil, fresh(pawnRow(1, 5, 0, 0, 0, 0, 0, 0, 0, 0, 16))},
		"id zero":              {nil, fresh(pawnRow(0, 5))},
		"an id twice":          {nil, fresh(known, known)},
		"born before tick 1":   {nil, fresh(pawnRow(1, 0))},
		"a newcomer it has":    {[]*delta.Row{&known}, append([]delta.Update{kept}, fresh(known)...)},
		"too many rows":        {[]*delta.Row{&known}, []delta.Update{kept, kept}},
		"too few rows":         {[]*delta.Row{&known}, nil},
	} {
		var d wire.Decoder
		header := wire.Snapshot{Tick: 10}
		if err := d.Snapshot(encodeUpdates(layout, header, 0, c.updates, new(delta.Table)), &header); err != nil {
			t.Fatal(err)
		}
		expectError(t, name, new(delta.Decoder).Entities(layout, &header, c.baseline, new(delta.Table)), "does not fit")
	}
}

func TestASkippedRowIsSharedAndLastsAsLongAsEveryTableThatHasIt(t *testing.T) {
	for _, every := range []int{1, 3} {
		terms := &wire.Terms{Period: wire.Period(time.Second / 60), SnapshotEvery: every, MaxRewind: time.Second / 2}
		stores, spare := delta.NewStores(terms)
		clients := [2]*delta.Ring{delta.NewRing(terms), delta.NewRing(terms)}
		var encoder delta.Encoder
		step := wire.Tick(every)
		for tick := step; tick < 4*stores.Span(); tick += step {
			store := stores.Slot(tick)
			store.Reset(tick)
			encoder.Begin(layout, store, spare)
			values := [2][]int32{store.Keep(pawnRow(1, 1, int32(tick)).Values), store.Keep(pawnRow(2, 1, -int32(tick)).Values)}
			for _, sent := range clients {
				sent.Expire(tick)
				updates := []delta.Update{{ID: 1, Born: 1, Since: 1, Values: values[0], Shared: 1}, {ID: 2, Born: 1, Since: 1, Values: values[1], Shared: 2}}
				if base := sent.Get(tick - step); tick > step {
					updates[0].Base, updates[1].Base, updates[0].Skip = base.Rows[0], base.Rows[1], true
				}
				encoder.Entities(&wire.Snapshot{Tick: tick}, 0, updates, sent.Slot(tick))
			}
			if !slices.Equal(clients[0].Get(tick).Rows, clients[1].Get(tick).Rows) {
				t.Fatalf("at tick %d, two clients that are sent the same have rows of their own", tick)
			}
			for past := tick; past > 0 && !clients[0].Expired(past); past -= step {
				if row := clients[0].Get(past).Rows[0]; row.ID != 1 || row.Sampled != step || row.Values[0] != int32(step) {
					t.Fatalf("at tick %d, the table of %d has %+v", tick, past, *row)
				}
			}
		}
	}
}
