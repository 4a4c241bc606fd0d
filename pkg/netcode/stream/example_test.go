package stream_test

import (
	"fmt"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode/clock"
	"github.com/hindsight/hindsight/pkg/netcode/stream"
)

func ExamplePlayout() {
	var subtitles stream.Playout[string]
	subtitles.Add(1200*time.Millisecond, "left")
	subtitles.Add(1000*time.Millisecond, "go")
	subtitles.Add(1900*time.Millisecond, "now")
	for at, word := range subtitles.Due(1500 * time.Millisecond) {
		fmt.Println(at, word)
	}
	// Output:
	// 1s go
	// 1.2s left
}

func ExampleSilence() {
	var talking stream.Silence[string]
	talking.Hear(0, "ann")
	talking.Hear(0, "bob")
	talking.Hear(2*time.Second, "ann")
	fmt.Println(talking.Gone(), talking.Gone())
	// Output: [bob] []
}

func ExampleSlots() {
	var markers stream.Slots
	old, _ := markers.Take()
	markers.Free(old)
	next, _ := markers.Take()
	fmt.Println(old.Index == next.Index, markers.Live(old), markers.Live(next))
	// Output: true false true
}

// A Timestep that never catches up is a periodic timer.
func ExampleMeter() {
	var received stream.Meter
	everySecond := clock.Timestep{Period: time.Second, MaxCatchUp: 1}
	for now := time.Duration(0); now <= 2*time.Second; now += 50 * time.Millisecond {
		if _, due, _ := everySecond.Due(now); due > 0 {
			fmt.Println(now, received.Rate(now), "B/s")
		}
		received.Add(now, 100+200*int(now/time.Second))
	}
	// Output:
	// 1s 2000 B/s
	// 2s 6000 B/s
}
