package wire_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/wire"
)

func TestAnInstantLiesBetweenItsTicks(t *testing.T) {
	for _, c := range []struct {
		at          wire.Instant
		floor, ceil wire.Tick
		fraction    float64
	}{
		{3 * wire.OneTick, 3, 3, 0},
		{3*wire.OneTick + wire.OneTick/4, 3, 4, 0.25},
		{-wire.OneTick / 4, -1, 0, 0.75},
	} {
		expect(t, "ticks", [2]wire.Tick{c.at.Floor(), c.at.Ceil()}, [2]wire.Tick{c.floor, c.ceil})
		expect(t, "fraction", c.at.Fraction(), c.fraction)
	}
}

func TestAnInstantSurvivesBecomingADurationAtAnyRateAndUptime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		period := wire.Period(time.Second / time.Duration(10+random.IntN(119)))
		at := wire.Instant(random.Int64N(1<<53)-1<<52) >> random.IntN(52)
		if d := period.Duration(at); period.Instant(d) != at || period.Instant(d-1) != at-1 {
			t.Fatalf("at a period of %d, instant %d became %d ns, which is not its first", period, at, d)
		}
	}
}

func TestHeldKnowsEachSnapshotOfItsWindow(t *testing.T) {
	expect(t, "nothing held", new(wire.Held).Has(0), false)
	for dropped := 1; dropped <= 128; dropped++ {
		held := wire.Held{Newest: 500}
		held.Drop(dropped)
		for age := -1; age <= 128+1; age++ {
			if held.Has(age) != (age >= 0 && age <= 128 && age != dropped) {
				t.Fatalf("with %d dropped, Has(%d) is %v", dropped, age, held.Has(age))
			}
		}
	}
}

func TestTheWindowSpansASecondWithinItsBounds(t *testing.T) {
	for _, c := range [][3]int{{20, 1, 20}, {20, 3, 7}, {10, 5, 4}, {60, 1, 61}, {128, 1, 128}} {
		terms := wire.Terms{Period: wire.Period(time.Second / time.Duration(c[0])), SnapshotEvery: c[1]}
		expect(t, "window", terms.Window(), c[2])
	}
}

func TestARingForgetsWhatIsOverwrittenExpiredOrCleared(t *testing.T) {
	ring := delta.NewRing(&wire.Terms{Period: wire.Period(time.Second), SnapshotEvery: 2})
	expect(t, "span", ring.Span(), 20)
	held := func() (ticks []wire.Tick) {
		for tick := wire.Tick(-2); tick < 40; tick++ {
			if ring.Get(tick) != nil {
				ticks = append(ticks, tick)
			}
		}
		return ticks
	}
	for _, tick := range []wire.Tick{2, 4, 8, 22} {
		ring.Slot(tick).Reset(tick)
	}
	expect(t, "overwritten", held(), []wire.Tick{4, 8, 22})
	ring.Expire(24)
	expect(t, "expired", held(), []wire.Tick{8, 22})
	ring.Clear()
	expect(t, "cleared", held(), nil)
}
