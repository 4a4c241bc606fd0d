package bench

import (
	"errors"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
)

var smallServer = Server{Level: arena.Yard, Clients: 8, PerMatch: 4, Settle: time.Second, Duration: time.Second, Load: role("load")}

func TestRealClientsPlayInTheirOwnProcess(t *testing.T) {
	t.Parallel()
	var seen ticks
	side, err := smallServer.hindsight(t.Context(), &seen)
	if err != nil || side.Down == 0 || side.Up == 0 || side.Frames == 0 || side.Packets == 0 || side.InView > 4 || len(seen.took) == 0 {
		t.Errorf("%+v in %d ticks, %v", side, len(seen.took), err)
	}
}

// This is also what checks the signatures in tuned.go.
func TestTheBaselinesExchangeTheSizesThatTheyAreGiven(t *testing.T) {
	for name, tuned := range map[string]bool{"plain": false, "tuned": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			side, err := smallServer.plain(t.Context(), Rates{DownBytes: 300, Up: 20, UpBytes: 40}, tuned)
			if err != nil || side.Up == 0 || about("down", side.DownBytes, 300) != nil || side.UpBytes != 40 || side.Packets == 0 {
				t.Errorf("%+v, %v", side, err)
			}
		})
	}
}

func TestAMatchThatFallsShortIsVoid(t *testing.T) {
	good := Rates{Down: 19.8, InView: 4, Frames: 30, Lost: 0.6, Shots: 1}
	if err := smallServer.played(Side{Rates: good}, 1); err != nil {
		t.Fatal(err)
	}
	for name, spoil := range map[string]func(r *Rates, damage *float64){
		"few snapshots":   func(r *Rates, _ *float64) { r.Down = 18 },
		"hidden players":  func(r *Rates, _ *float64) { r.InView = 3 },
		"starved clients": func(r *Rates, _ *float64) { r.Frames = 9 },
		"no loss":         func(r *Rates, _ *float64) { r.Lost = 0 },
		"no damage":       func(_ *Rates, damage *float64) { *damage = 0 },
	} {
		rates, damage := good, 1.0
		if spoil(&rates, &damage); !errors.Is(smallServer.played(Side{Rates: rates}, damage), errVoid) {
			t.Errorf("a run with %s passed", name)
		}
	}
}
