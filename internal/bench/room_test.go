package bench

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/netcode"
)

const roleVariable = "HINDSIGHT_TEST_ROLE"

// TestMain lets the test binary be a benchmark's other process.
func TestMain(m *testing.M) {
	var err error
	switch os.Getenv(roleVariable) {
	case "alone":
		err = ReplayRoom(os.Stdin, os.Stdout, Profiles{})
	case "load":
		err = RunLoad(context.Background(), os.Stdin, os.Stdout)
	default:
		m.Run()
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func role(name string) func(context.Context) *exec.Cmd {
	return func(ctx context.Context) *exec.Cmd {
		command := exec.CommandContext(ctx, os.Args[0])
		command.Env = append(os.Environ(), roleVariable+"="+name)
		return command
	}
}

var smallMatch = Room{Level: arena.Yard, Players: 8, Settle: 4 * time.Second, Duration: time.Second, Replay: role("alone")}

func TestAServerAloneReplaysItsMatch(t *testing.T) {
	t.Parallel()
	r, err := smallMatch.Run(t.Context())
	if err != nil || r.Players != 8 || r.Tick <= 0 || r.TickP99 < r.Tick || r.SnapshotBytes < 40 || r.LiveHeap <= 0 || r.PeakMemory < r.LiveHeap {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestAReplayThatGoesAnotherWayIsVoid(t *testing.T) {
	t.Parallel()
	var whole, cut bytes.Buffer
	var header tapeHeader
	in, out := gob.NewDecoder(&whole), gob.NewEncoder(&cut)
	err := errors.Join(smallMatch.record(t.Context(), &whole), in.Decode(&header), out.Encode(header))
	for n := 0; err == nil && n < header.Settling+header.Measured; n++ {
		var tick tapeTick
		if err = in.Decode(&tick); n == header.Settling {
			tick.Arrivals = nil
		}
		err = errors.Join(err, out.Encode(tick))
	}
	if err != nil {
		t.Fatal(err)
	}
	if err := ReplayRoom(&cut, io.Discard, Profiles{}); !errors.Is(err, errDiverged) {
		t.Errorf("with a tick's packets taken out: %v", err)
	}
}

func TestALongTickMakesTheNextOnesLate(t *testing.T) {
	const ms = time.Millisecond
	// The third starts 70 ms late, the fourth 30 ms and the fifth on time.
	r := summarise(4, []time.Duration{10 * ms, 120 * ms, 10 * ms, 10 * ms, 50 * ms}, netcode.ServerStats{}, netcode.ServerStats{})
	if r.Late != 0.4 || r.Tick != 40 || r.TickP99 != 120 || r.PerPlayer != 10_000 {
		t.Errorf("%+v", r)
	}
}
