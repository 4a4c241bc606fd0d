package stream_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode/clock"
	"github.com/hindsight/hindsight/pkg/netcode/stream"
	"github.com/hindsight/hindsight/pkg/netsim"
)

const ms = time.Millisecond

func TestPlayoutIsEvenAndInOrderWhereArrivalsAreNot(t *testing.T) {
	mobile, _ := netsim.ProfileNamed("mobile")
	link := netsim.NewLink[time.Duration](mobile, 1)
	var playout stream.Playout[time.Duration]
	var played int
	for now := time.Duration(0); now < 10*time.Second; now += ms {
		if now%(20*ms) == 0 && now < 9*time.Second {
			link.Send(now, 1, now)
		}
		for at, _, ok := link.Receive(now); ok; at, _, ok = link.Receive(now) {
			playout.Add(at, at)
		}
		for _, sent := range playout.Due(now - 120*ms) {
			if played++; now-sent != 120*ms {
				t.Fatalf("an item played %v after it was sent", now-sent)
			}
		}
	}
	if stats := link.Stats(); stats.Reordered < 50 || played != stats.Delivered {
		t.Errorf("played %d over %+v", played, stats)
	}
	if got := playout.Add(time.Second, 0); got != stream.Late {
		t.Errorf("an old item was %s", got)
	}
}

func TestPlayoutRestartsOnceAfterABacklogAndKeepsTheNewest(t *testing.T) {
	for _, apart := range []time.Duration{ms, time.Second} { // too many, and too long
		var playout stream.Playout[int]
		admissions := map[stream.Admission]int{}
		add := func(from, to int) (played []int) {
			for n := from; n < to; n++ {
				admissions[playout.Add(time.Duration(n)*apart, n)]++
			}
			for _, n := range playout.Due(24 * time.Hour) {
				played = append(played, n)
			}
			return played
		}
		if lump, after := add(0, 5000), add(5000, 5002); !slices.Equal(lump, []int{4999}) || len(after) != 2 || admissions[stream.Restarted] != 1 {
			t.Errorf("%v apart: played %d and then %d, with %v", apart, len(lump), len(after), admissions)
		}
	}
}

func TestSilenceOutlastsAnOutageThatATimeoutWouldNot(t *testing.T) {
	silence := stream.Silence[string]{Limit: 2}
	var gone []string
	for at := time.Duration(0); at < 10*time.Second; at += 100 * ms {
		if outage := at > 2*time.Second && at < 5*time.Second; !outage {
			silence.Hear(at, "stays")
			if at <= 7*time.Second {
				silence.Hear(at, "leaves")
				silence.Hear(0, "leaves") // a straggler
			}
		}
		if at == time.Second && silence.Hear(at, "third") {
			t.Error("it follows more keys than its limit")
		}
		for _, key := range silence.Gone() {
			gone = append(gone, key+" "+at.String())
		}
	}
	if !slices.Equal(gone, []string{"leaves 8.1s"}) {
		t.Errorf("gone: %v", gone)
	}
}

func TestSlotsTellTenantsApartWhereABareIndexCannot(t *testing.T) {
	slots := stream.Slots{Limit: 2}
	first, _ := slots.Take()
	second, _ := slots.Take()
	if _, ok := slots.Take(); ok {
		t.Error("it went past its limit")
	}
	slots.Free(first)
	slots.Free(second)
	heir, _ := slots.Take()
	if heir.Index != first.Index || slots.Free(first) || !slots.Live(heir) {
		t.Errorf("%v followed %v", heir, first)
	}
	for _, slot := range []stream.Slot{{}, first, second, {-1, 1}, {2, 1}, {second.Index, second.Generation + 1}} {
		if slots.Live(slot) {
			t.Errorf("%v is live", slot)
		}
	}
}

func TestAMeterReachesANewRateThatAnAverageCreepsTowards(t *testing.T) {
	var meter stream.Meter
	var total float64
	now := time.Hour
	for _, phase := range []struct{ millis, bytes int }{{300, 1}, {60_000, 1}, {1100, 5}} {
		for range phase.millis {
			meter.Add(now, phase.bytes)
			now, total = now+ms, total+float64(phase.bytes)
		}
		if rate, want := meter.Rate(now), float64(1000*phase.bytes); math.Abs(rate-want) > want/100 {
			t.Errorf("%.0f a second, want %.0f", rate, want)
		}
	}
	if average := total / (now - time.Hour).Seconds(); average > 1100 || meter.Rate(now+time.Hour) != 0 {
		t.Errorf("the average is %.0f, and the meter reads %.0f when idle", average, meter.Rate(now+time.Hour))
	}
}

func TestAPeriodicTimerKeepsTimeWhereRestartingOneDrifts(t *testing.T) {
	timer := clock.Timestep{Period: 100 * ms, MaxCatchUp: 1}
	var fired, naive int
	var last time.Duration
	for now := time.Duration(0); now <= time.Minute; now += 30 * ms {
		_, count, _ := timer.Due(now)
		if fired += count; now-last >= timer.Period {
			naive, last = naive+1, now
		}
	}
	if _, afterStall, _ := timer.Due(time.Hour); fired != 600 || naive != 500 || afterStall != 1 {
		t.Errorf("fired %d times against %d, and %d after a stall", fired, naive, afterStall)
	}
}
