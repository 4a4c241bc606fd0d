package lagcomp_test

import (
	"testing"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

const nowhere = -1

func expectBlends(t *testing.T, query func(wire.Instant) (lagcomp.Span[float64], bool), want map[float64]float64) {
	t.Helper()
	for tick, want := range want {
		got := float64(nowhere)
		if span, ok := query(wire.Instant(tick * float64(wire.OneTick))); ok {
			got = *span.Before + (*span.After-*span.Before)*span.Weight
		}
		if got != want {
			t.Errorf("at tick %v: got %v, want %v", tick, got, want)
		}
	}
}

func TestAnEmptyHistoryHasNothing(t *testing.T) {
	h := lagcomp.NewHistory[float64](4)
	if oldest, newest := h.Edges(); oldest != 0 || newest != 0 {
		t.Errorf("edges %v and %v", oldest, newest)
	}
	expectBlends(t, h.At, map[float64]float64{0: nowhere, 1: nowhere})
	expectBlends(t, h.Clamped, map[float64]float64{0: nowhere, 1: nowhere})
}

func TestHistoryIsStrictOrClampedAtItsEdges(t *testing.T) {
	const instant = 1.0 / float64(wire.OneTick)
	h := lagcomp.NewHistory[float64](4)
	for tick := wire.Tick(1); tick <= 10; tick++ {
		*h.Record(tick) = float64(tick) * 100
	}
	if oldest, newest := h.Edges(); oldest != 7*wire.OneTick || newest != 10*wire.OneTick {
		t.Errorf("edges %v and %v", oldest, newest)
	}
	expectBlends(t, h.At, map[float64]float64{7 - instant: nowhere, 7: 700, 8.25: 825, 10: 1000, 10 + instant: nowhere})
	expectBlends(t, h.Clamped, map[float64]float64{-5: 700, 8.25: 825, 99: 1000})
}

func TestHistoryBlendsOverSkippedTicksAndReplacesRepeatedOnes(t *testing.T) {
	h := lagcomp.NewHistory[float64](3)
	*h.Record(1) = 0
	*h.Record(9) = 5000
	*h.Record(9) = 80
	expectBlends(t, h.At, map[float64]float64{1: 0, 4: 30, 9: 80})
	*h.Record(10) = 90
	*h.Record(5) = 4
	expectBlends(t, h.At, map[float64]float64{1: 0, 4: 3, 9: nowhere})
}
