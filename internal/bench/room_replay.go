package bench

import (
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
)

// Profiles is where to write profiles of the measured ticks. Either may be nil.
type Profiles struct{ CPU, Heap io.Writer }

// ReplayRoom reads the tape of a [Room], plays it at its real pace, and writes the [RoomResult].
func ReplayRoom(in io.Reader, out io.Writer, profiles Profiles) error {
	r, header := replayer{tape: gob.NewDecoder(in)}, tapeHeader{}
	err := r.tape.Decode(&header)
	if err != nil {
		return fmt.Errorf("this is the server's side of `bench room`, and wants its tape on standard input: %w", err)
	}
	if r.server, err = newRoomServer(header.Level, header.Players); err != nil {
		return err
	}
	defer r.server.log.Close()
	for range header.Settling {
		if _, err := r.tick(time.Time{}); err != nil {
			return err
		}
	}
	if profiles.CPU != nil {
		_ = pprof.StartCPUProfile(profiles.CPU) // fails only if one is under way
	}
	before, used, started := r.server.Stats(), cpuTime(), time.Now()
	took := make([]time.Duration, header.Measured)
	for n := range took {
		if took[n], err = r.tick(started.Add(time.Duration(n) * tickTime)); err != nil {
			return err
		}
	}
	cpu := cpuTime() - used
	pprof.StopCPUProfile()

	result := summarise(header.Players, took, before, r.server.Stats())
	runtime.GC()
	result.CPU, result.PeakMemory, result.LiveHeap = millis(cpu)/float64(len(took)), r.peak, megabytes("/gc/heap/live:bytes")
	if profiles.Heap != nil {
		err = pprof.WriteHeapProfile(profiles.Heap)
	}
	runtime.KeepAlive(r.server)
	return errors.Join(err, happened("a shot", result.Shots), json.NewEncoder(out).Encode(result))
}

type replayer struct {
	tape   *gob.Decoder
	server roomServer
	peak   float64
}

// tick waits until it is due, since a server that never rests keeps its caches warmer than a real one.
func (r *replayer) tick(due time.Time) (took time.Duration, err error) {
	var taken tapeTick
	if err := r.tape.Decode(&taken); err != nil {
		return 0, fmt.Errorf("reading the tape: %w", err)
	}
	time.Sleep(time.Until(due))
	started := time.Now()
	sent, err := r.server.tick(taken.Arrivals)
	took = time.Since(started)
	if err == nil && checksum(sent) != taken.Sent {
		err = errDiverged
	}
	r.peak = max(r.peak, memoryHeld())
	return took, err
}

func summarise(players int, took []time.Duration, before, after netcode.ServerStats) RoomResult {
	var total, behind time.Duration
	late := 0
	for _, d := range took {
		// A tick starts late by as much as those before it have overrun.
		if behind > tickTime/2 {
			late++
		}
		total, behind = total+d, max(behind+d-tickTime, 0)
	}
	ticks, snapshots := float64(len(took)), float64(max(after.Snapshots-before.Snapshots, 1))
	mean := millis(total) / ticks
	return RoomResult{
		Players: players, Tick: mean, TickP99: millis(slices.Sorted(slices.Values(took))[len(took)*99/100]),
		PerPlayer: 1000 * mean / float64(players), Late: float64(late) / ticks,
		SnapshotBytes: float64(after.SnapshotBytes-before.SnapshotBytes) / snapshots,
		Deferred:      float64(after.DeferredEntities-before.DeferredEntities) / snapshots,
		Shots:         float64(shotsIn(after)-shotsIn(before)) / ticks * tickRate / float64(players),
	}
}
