package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"runtime/debug"
	"time"
)

// Room measures the tick of one room in which everyone sees everyone. Hundreds of bots would starve the
// server of processor time, so the match is played twice: first in virtual time with real clients, taking down
// what reaches the server, and then by a fresh server alone in a process of its own. Both must send the same bytes.
type Room struct {
	Level            Level
	Players          int
	Settle, Duration time.Duration
	// Replay returns the command that calls [ReplayRoom] on its standard input and output.
	Replay func(context.Context) *exec.Cmd
}

// RoomResult is one size of room. It has the game, rewinding, snapshots and the shot log, but not QUIC.
type RoomResult struct {
	Players   int     `json:"players"`
	Tick      float64 `json:"tick_mean_ms"`
	TickP99   float64 `json:"tick_p99_ms"`
	PerPlayer float64 `json:"tick_us_per_player"`
	CPU       float64 `json:"cpu_ms_per_tick"`  // of the whole process, the collector included
	Late      float64 `json:"late_ticks_share"` // started over half a tick after their time

	SnapshotBytes float64 `json:"bytes_per_snapshot"`
	Deferred      float64 `json:"deferred_entities_per_snapshot"`
	Shots         float64 `json:"shots_per_player_second"`

	PeakMemory float64 `json:"peak_memory_mb"` // all that Go's runtime held of the system's
	LiveHeap   float64 `json:"live_heap_mb"`   // at the end
}

// Run plays the match, and has it replayed.
func (r Room) Run(ctx context.Context) (result RoomResult, err error) {
	var tape bytes.Buffer
	if err := r.record(ctx, &tape); err != nil {
		return result, err
	}
	debug.FreeOSMemory() // now, and not beside the measurement
	replay := r.Replay(ctx)
	replay.Stdin = &tape
	out, err := replay.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return result, fmt.Errorf("the server's process: %w: %s", err, bytes.TrimSpace(failed.Stderr))
	} else if err != nil {
		return result, err
	}
	return result, json.Unmarshal(out, &result)
}
