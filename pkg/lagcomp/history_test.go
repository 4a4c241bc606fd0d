package lagcomp_test

import (
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

type jogger struct {
	Pos geom.Vec3
	Lap int
}

// diary is a history of one jogger, entity 1.
type diary struct {
	*lagcomp.History[jogger]
	t *testing.T
}

func newDiary(t *testing.T, ticks int) diary {
	schema, err := wire.NewSchema(func(j *jogger, f *wire.Fields) {
		f.Position("pos", &j.Pos, 10_000, 1)
		f.Int("lap", &j.Lap, 0, 1000)
	})
	if err != nil {
		t.Fatal(err)
	}
	layout, err := wire.NewLayout(schema, new(wire.Schema[struct{}]))
	if err != nil {
		t.Fatal(err)
	}
	return diary{lagcomp.NewHistory(schema, layout, ticks), t}
}

// write records the jogger at x, with the tick as its lap.
func (d diary) write(tick wire.Tick, x int32) *wire.Row {
	table := d.Record(tick)
	table.Rows = append(table.Rows, wire.Row{ID: 1, Sampled: tick, Born: 1, Since: 1, Values: []int32{x, 0, 0, int32(tick), 0, 0, 0}})
	return &table.Rows[0]
}

const nowhere = -1

func (d diary) expect(query func(wire.ID, wire.Instant) (jogger, bool), xAt map[float64]float64) {
	d.t.Helper()
	for tick, want := range xAt {
		if got, ok := query(1, wire.Instant(tick*float64(wire.OneTick))); ok != (want != nowhere) || ok && got.Pos.X != want {
			d.t.Errorf("at tick %v: got %v, %v; want x=%v", tick, got, ok, want)
		}
	}
}

func TestAnEmptyHistoryHasNothing(t *testing.T) {
	d := newDiary(t, 4)
	if oldest, newest := d.Edges(); oldest != 0 || newest != 0 {
		t.Errorf("edges %v and %v", oldest, newest)
	}
	d.expect(d.At, map[float64]float64{0: nowhere, 1: nowhere})
	d.expect(d.Clamped, map[float64]float64{0: nowhere, 1: nowhere})
}

func TestHistoryIsStrictOrClampedAtItsEdges(t *testing.T) {
	const instant = 1.0 / float64(wire.OneTick)
	d := newDiary(t, 4)
	for tick := range wire.Tick(10) {
		d.write(tick+1, int32(tick+1)*100)
	}
	if oldest, newest := d.Edges(); oldest != 7*wire.OneTick || newest != 10*wire.OneTick {
		t.Errorf("edges %v and %v", oldest, newest)
	}
	d.expect(d.At, map[float64]float64{7 - instant: nowhere, 7: 700, 8.25: 825, 10: 1000, 10 + instant: nowhere})
	d.expect(d.Clamped, map[float64]float64{-5: 700, 8.25: 825, 99: 1000})
	if got, _ := d.At(1, 9*wire.OneTick-1); got.Lap != 8 {
		t.Errorf("a whole number was blended, to %d", got.Lap)
	}
	if _, ok := d.Clamped(2, 8*wire.OneTick); ok {
		t.Error("found an entity that never was")
	}
}

func TestHistoryBlendsOverSkippedTicksAndReplacesARepeatedOne(t *testing.T) {
	d := newDiary(t, 2)
	d.write(1, 0)
	d.write(9, 5000)
	d.write(9, 80)
	d.expect(d.At, map[float64]float64{1: 0, 4: 30, 9: 80})
}

func TestHistoryNeverBlendsAcrossASpawnATeleportOrAnEnd(t *testing.T) {
	d := newDiary(t, 8)
	d.Record(1)
	d.write(2, 20)
	d.write(3, 900).Since = 3
	end := d.write(4, 910)
	end.Since, end.Gone = 3, 4
	d.Record(5)
	d.expect(d.At, map[float64]float64{1.75: nowhere, 2: 20, 2.75: 20, 3: 900, 3.5: 905, 4: nowhere, 4.5: nowhere})
}
