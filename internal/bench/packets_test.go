package bench

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
)

func TestEveryPlayersPacketsAreCounted(t *testing.T) {
	t.Parallel()
	r, err := Packets{Level: arena.Yard, Rooms: 1, Settle: 2 * time.Second, Duration: 2 * time.Second}.Run(t.Context())
	// A busy machine can void a run, which still has its counts.
	if err != nil && !errors.Is(err, errVoid) || len(r.ByRoundTrip) != smallRoom {
		t.Fatalf("%+v, %v", r, err)
	}
	for _, trip := range r.ByRoundTrip {
		if trip.PacketsUp == 0 || trip.BytesDown <= trip.PacketsDown*udpHeaders {
			t.Errorf("%+v", trip)
		}
	}
}

func TestARunWithNoPlayIsVoid(t *testing.T) {
	t.Parallel()
	if _, err := (Packets{Level: arena.Yard, Rooms: 1, Duration: time.Millisecond}).Run(t.Context()); !errors.Is(err, errVoid) {
		t.Error(err)
	}
}

func TestEachRoundTripWeighsTheSame(t *testing.T) {
	// The first round trip has two players, and the others one.
	counts := make([]Traffic, trips+1)
	counts[0].PacketsUp, counts[trips].PacketsUp, counts[1].PacketsDown = 20, 52, 18
	r := meanByTrip(counts, 2)
	if first, last := r.ByRoundTrip[0], r.ByRoundTrip[trips-1]; first.RoundTrip != 20 || last.RoundTrip != 190 || first.Packets != 18 || math.Abs(r.Packets-1.5) > 1e-9 {
		t.Errorf("%+v", r)
	}
}

func TestAMeterCountsHeadersAndLosesWhatItSays(t *testing.T) {
	from, fromErr := newMeter(0.5)
	to, toErr := newMeter(0.5)
	if err := errors.Join(fromErr, toErr); err != nil {
		t.Fatal(err)
	}
	defer from.Close()
	defer to.Close()
	const packets, size = 120, 10
	for range packets {
		if _, err := from.WriteTo(make([]byte, size), to.LocalAddr()); err != nil {
			t.Fatal(err)
		}
	}
	arrived := -1
	for err := error(nil); err == nil; arrived++ {
		_ = to.SetReadDeadline(time.Now().Add(300 * time.Millisecond))
		_, _, err = to.ReadFrom(make([]byte, 100))
	}
	sent, lostUp := from.totals()
	got, lostDown := to.totals()
	if sent.BytesUp != packets*(size+28) || got.BytesDown != float64((packets-lostUp)*(size+28)) || lostUp == 0 || lostDown == 0 || arrived != packets-lostUp-lostDown {
		t.Errorf("sent %+v and lost %d; got %+v and lost %d; %d arrived", sent, lostUp, got, lostDown, arrived)
	}
}
