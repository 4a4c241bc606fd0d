package netsim

import (
	"math"
	"slices"
	"testing"
	"time"
)

type probeArrival struct {
	number int
	delay  time.Duration
}

// probeLink sends numbered 100-byte packets a gap apart and returns them as they arrive.
func probeLink(link *Link[int], count int, gap time.Duration) (arrivals []probeArrival) {
	collect := func(now time.Duration) {
		for number, at, ok := link.Receive(now); ok; number, at, ok = link.Receive(now) {
			arrivals = append(arrivals, probeArrival{number, at - time.Duration(number)*gap})
		}
	}
	for number := range count {
		now := time.Duration(number) * gap
		collect(now)
		link.Send(now, 100, number)
	}
	collect(math.MaxInt64)
	return arrivals
}

func TestEachProfileImpairsAsStated(t *testing.T) {
	const count = 200_000
	for _, p := range Profiles() {
		t.Run(p.Name, func(t *testing.T) {
			p.Stalls, p.Outages, p.Bandwidth, p.Queue = Spells{}, Spells{}, 0, 0 // these have tests of their own
			link := NewLink[int](p, 1)
			seen, highest := make([]bool, count), 0
			want := LinkStats{Sent: count}
			for _, a := range probeLink(link, count, time.Millisecond) {
				if (a.delay - p.Delay).Abs() > p.Jitter {
					t.Fatalf("packet %d took %v", a.number, a.delay)
				}
				want.Delivered++
				if seen[a.number] {
					want.Duplicated++
				}
				if a.number < highest {
					want.Reordered++
				}
				seen[a.number], highest = true, max(highest, a.number)
			}
			bursts := 0
			for number, arrived := range seen {
				if !arrived {
					want.Lost++
					if number == 0 || seen[number-1] {
						bursts++
					}
				}
			}

			if link.Stats() != want {
				t.Errorf("counted %+v, observed %+v", link.Stats(), want)
			}
			if (want.Reordered > 0) != p.Reorder {
				t.Errorf("%d reordered", want.Reordered)
			}
			expect := func(what string, part, whole int, stated, tolerance float64) {
				if got := float64(part) / float64(whole); math.Abs(got-stated) > stated*tolerance {
					t.Errorf("%s is %v, want %v", what, got, stated)
				}
			}
			expect("loss", want.Lost, count, p.Loss, 4/math.Sqrt(float64(bursts+1)))
			expect("duplication", want.Duplicated, count-want.Lost, p.Duplicate, 0.1)
			if p.Loss > 0 {
				expect("mean burst", want.Lost, bursts, max(p.Burst, 1/(1-p.Loss)), 0.05)
			}
		})
	}
}

func TestStallsAndOutagesLastATimeHoweverManyPacketsAreSent(t *testing.T) {
	const ms, length = time.Millisecond, 1000 * time.Second
	wifi, _ := ProfileNamed("wifi")
	for _, gap := range []time.Duration{2 * ms, 25 * ms} {
		link := NewLink[int](wifi, 1)
		late, longest := 0, time.Duration(0)
		for _, a := range probeLink(link, int(length/gap), gap) {
			if longest = max(longest, a.delay); a.delay > wifi.Delay+wifi.Jitter {
				late++
			}
		}
		stats := link.Stats()
		share := func(packets int) float64 { return float64(packets) / float64(stats.Sent) }
		// 150 ms of every 2 s, and 300 ms of every 20 s.
		if math.Abs(share(stats.Stalled)-0.075) > 0.008 || math.Abs(share(stats.InOutage)-0.015) > 0.002 {
			t.Errorf("a packet every %v: %+v", gap, stats)
		}
		if late > stats.Stalled || late < stats.Stalled*9/10 || longest < 240*ms || longest > 270*ms {
			t.Errorf("a packet every %v: %d of %d stalled ones were late, by up to %v", gap, late, stats.Stalled, longest)
		}
		if stats.Delivered+stats.Lost != stats.Sent || math.Abs(share(stats.Lost-stats.InOutage)-wifi.Loss) > 0.002 {
			t.Errorf("a packet every %v: %+v", gap, stats)
		}
	}
}

func TestSpacedPacketsFillTheDelayRangeEvenly(t *testing.T) {
	const ms = time.Millisecond
	var thirds [3]int
	for _, a := range probeLink(NewLink[int](Profile{Delay: 95 * ms, Jitter: 15 * ms}, 1), 9000, 50*ms) {
		thirds[min((a.delay-80*ms)/(10*ms), 2)]++
	}
	if slices.Min(thirds[:]) < 2800 {
		t.Fatalf("thirds of the range got %v", thirds)
	}
}

func TestSeedDecidesTheRun(t *testing.T) {
	awful, _ := ProfileNamed("awful")
	run := func(seed uint64) []probeArrival { return probeLink(NewLink[int](awful, seed), 500, time.Millisecond) }
	if first := run(1); !slices.Equal(first, run(1)) || slices.Equal(first, run(2)) {
		t.Fatal("want the same run from the same seed, and another from another")
	}
}

func TestPacketIsHeldUntilItArrives(t *testing.T) {
	link := NewLink[string](Profile{Delay: 10}, 1)
	link.Send(5, 1, "a")
	if next, ok := link.Next(); !ok || next != 15 {
		t.Fatalf("next is %v, %v", next, ok)
	}
	if _, _, ok := link.Receive(14); ok {
		t.Fatal("arrived early")
	}
	if packet, at, _ := link.Receive(15); packet != "a" || at != 15 {
		t.Fatalf("got %q at %v", packet, at)
	}
	if _, ok := link.Next(); ok {
		t.Fatal("the link is not empty")
	}
}

func TestNarrowLinkSpacesPacketsAndDropsTheNewest(t *testing.T) {
	const ms = time.Millisecond
	link := NewLink[int](Profile{Delay: 5 * ms, Bandwidth: 1000, Queue: 3}, 1)
	got := probeLink(link, 5, 0)
	if want := []probeArrival{{0, 105 * ms}, {1, 205 * ms}, {2, 305 * ms}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if want := (LinkStats{Sent: 5, Delivered: 3, Overflowed: 2}); link.Stats() != want {
		t.Errorf("got %+v, want %+v", link.Stats(), want)
	}
}

func TestDefaultQueueBoundsDuplicatesToo(t *testing.T) {
	link := NewLink[int](Profile{}, 1)
	link.Send(0, 1, 0)
	link.SetProfile(Profile{Duplicate: 1})
	accepted := 0
	for range 1000 {
		if link.Send(0, 1, 0) {
			accepted++
		}
	}
	if held := len(probeLink(link, 0, 0)); held != 1000 || accepted != 500 {
		t.Fatalf("held %d and accepted %d, want 1000 and 500", held, accepted)
	}
}

func TestFasterProfileDoesNotOvertakePacketsInFlight(t *testing.T) {
	link := NewLink[int](Profile{Delay: 100, Reorder: true}, 1)
	link.Send(0, 1, 0)
	link.SetProfile(Profile{Delay: 1})
	link.Send(0, 1, 1)
	link.SetProfile(Profile{Loss: 1})
	if link.Send(0, 1, 2) {
		t.Error("a packet survived total loss")
	}
	if got, want := probeLink(link, 0, 0), []probeArrival{{0, 100}, {1, 100}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestInvalidProfileIsNeverRunInSilence(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Fatal("a loss of 5 was accepted")
		}
	}()
	NewLink[int](Profile{Loss: 5}, 1)
}

func TestWarmLinkDoesNotAllocate(t *testing.T) {
	awful, _ := ProfileNamed("awful")
	link, packet, now := NewLink[[]byte](awful, 1), make([]byte, 100), time.Duration(0)
	allocations := testing.AllocsPerRun(10, func() {
		for range 1000 {
			now += time.Millisecond
			link.Send(now, len(packet), packet)
			for ok := true; ok; {
				_, _, ok = link.Receive(now)
			}
		}
	})
	if allocations > 0 {
		t.Fatalf("%v allocations per 1000 packets", allocations)
	}
}
