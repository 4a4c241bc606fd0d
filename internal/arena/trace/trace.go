// Package trace reads recordings of players' movement, and replays them as the arena's targets. docs/traces.md describes the format.
package trace

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
)

// Period is the time between two ticks of a trace.
const Period = 50 * time.Millisecond

const (
	maxTicks   = int(4 * time.Hour / Period)
	maxPlayers = 1024
	maxRows    = 2_000_000
	maxBytes   = 256 << 20 // once unzipped
	maxLine    = 4096
)

// Sample is one living player at one tick.
type Sample struct {
	Player     int
	X, Y, Z    float64 // metres, with z up
	Yaw, Pitch float64 // degrees: yaw 0 is +x and 90 is +y, and positive pitch looks down
	Life       int     // rises on each respawn or teleport; never blend across a change
}

// Trace is a whole recording. It holds at least one sample.
type Trace struct {
	// Ticks starts at the file's first tick. Each is sorted by Player; a dead player has no sample.
	Ticks [][]Sample
}

type row struct {
	Sample
	tick, line int
}

// Load reads the trace in a file, and checks that it fits the arena's coordinates.
func Load(path string) (*Trace, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	trace, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for tick, samples := range trace.Ticks {
		for _, s := range samples {
			if max(math.Abs(s.X), math.Abs(s.Y), math.Abs(s.Z)) > arena.Extent {
				return nil, fmt.Errorf("%s: player %d is more than %d m from the origin, %d ticks in; positions must be metres",
					path, s.Player, arena.Extent, tick)
			}
		}
	}
	return trace, nil
}

// Read reads a trace, plain or gzipped. An error names the line and the cause.
func Read(r io.Reader) (*Trace, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	rows, err := parseTable(text)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.tick, b.tick), cmp.Compare(a.Player, b.Player), cmp.Compare(a.line, b.line))
	})
	if err := checkPlayers(rows); err != nil {
		return nil, err
	}
	return groupByTick(rows)
}

// checkPlayers takes rows in order of time.
func checkPlayers(rows []row) error {
	latest := map[int]row{}
	for _, r := range rows {
		before, known := latest[r.Player]
		switch {
		case !known && len(latest) == maxPlayers:
			return fmt.Errorf("line %d: a trace may have at most %d players", r.line, maxPlayers)
		case known && before.tick == r.tick:
			return fmt.Errorf("line %d: player %d already has a row for tick %d, on line %d",
				r.line, r.Player, r.tick, before.line)
		case known && r.Life < before.Life:
			return fmt.Errorf("line %d: player %d's life falls to %d from %d on line %d; it may only rise",
				r.line, r.Player, r.Life, before.Life, before.line)
		}
		latest[r.Player] = r
	}
	return nil
}

func groupByTick(rows []row) (*Trace, error) {
	first, last := rows[0], rows[len(rows)-1]
	if last.tick-first.tick >= maxTicks {
		return nil, fmt.Errorf("line %d: tick %d is too long after tick %d on line %d; a trace may span at most %d ticks",
			last.line, last.tick, first.tick, first.line, maxTicks)
	}
	ticks := make([][]Sample, last.tick-first.tick+1)
	samples := make([]Sample, len(rows))
	start := 0
	for i, r := range rows {
		if r.tick != rows[start].tick {
			start = i
		}
		samples[i] = r.Sample
		ticks[r.tick-first.tick] = samples[start : i+1 : i+1]
	}
	return &Trace{Ticks: ticks}, nil
}
