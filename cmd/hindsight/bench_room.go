package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/hindsight/hindsight/internal/bench"
	"github.com/hindsight/hindsight/pkg/host"
)

const mostInRoom = 512

type roomProfileFlags struct {
	CPUProfile  string `placeholder:"FILE" help:"Write a CPU profile of the server in the last room."`
	HeapProfile string `placeholder:"FILE" help:"Write a profile of its memory."`
}

// open returns the files that the flags name.
func (f roomProfileFlags) open() (profiles bench.Profiles, closeAll func(), err error) {
	var files []*os.File
	create := func(flag, path string) io.Writer {
		if path == "" || err != nil {
			return nil
		}
		file, failed := os.Create(path)
		if failed != nil {
			err = host.Usage(fmt.Errorf("%s: %w", flag, failed))
			return nil
		}
		files = append(files, file)
		return file
	}
	profiles = bench.Profiles{CPU: create("--cpu-profile", f.CPUProfile), Heap: create("--heap-profile", f.HeapProfile)}
	return profiles, func() {
		for _, file := range files {
			file.Close()
		}
	}, err
}

type benchRoomCmd struct {
	Players  []int            `default:"16,32,64,96,128,160,256,512" placeholder:"N" help:"The sizes of room (${default})."`
	Duration time.Duration    `default:"10s" placeholder:"D" help:"How long each is measured; past 256 players, a quarter of it (${default})."`
	Where    levelFlag        `embed:""`
	Profiles roomProfileFlags `embed:""`
	JSON     bool             `help:"Print JSON."`
}

type roomResults struct {
	Rooms      []bench.RoomResult `json:"rooms"`
	ShareRatio float64            `json:"share_at_160_over_64,omitempty"`
}

func (c *benchRoomCmd) Run(ctx context.Context) error {
	if len(c.Players) == 0 || slices.Min(c.Players) < 2 || slices.Max(c.Players) > mostInRoom {
		return host.Usage(fmt.Errorf("--players must each be from 2 to %d", mostInRoom))
	}
	if c.Duration < time.Second || c.Duration > 5*time.Minute {
		return host.Usage(errors.New("--duration must be from 1s to 5m"))
	}
	// A wrong path should not wait for the first match to be played.
	_, closeAll, err := c.Profiles.open()
	if closeAll(); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	run := bench.Room{Level: c.Where.Level, Replay: func(ctx context.Context) *exec.Cmd {
		return exec.CommandContext(ctx, self, "bench", "alone", "--cpu-profile="+c.Profiles.CPUProfile, "--heap-profile="+c.Profiles.HeapProfile)
	}}
	// Rows are printed as they come, since the large rooms take a while.
	table := io.Writer(os.Stdout)
	if c.JSON {
		table = os.Stderr
	}
	fmt.Fprintln(table, "Players   Tick ms    99th  µs a player  CPU ms    Late  Snapshot B  Put off  Shots/s  Peak MB  Live MB")
	var all roomResults
	shares := map[int]float64{}
	for _, run.Players = range c.Players {
		// The clients' work grows with the square of their number.
		if run.Settle, run.Duration = 5*time.Second, c.Duration; run.Players > 256 {
			run.Settle, run.Duration = 3*time.Second, c.Duration/4
		}
		r, err := run.Run(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return fmt.Errorf("a room of %d: %w", run.Players, err)
		}
		all.Rooms, shares[r.Players] = append(all.Rooms, r), r.PerPlayer
		fmt.Fprintf(table, "%7d %9.2f %7.2f %12.1f %7.2f %6.1f%% %11.0f %8.1f %8.2f %8.0f %8.0f\n",
			r.Players, r.Tick, r.TickP99, r.PerPlayer, r.CPU, 100*r.Late, r.SnapshotBytes, r.Deferred, r.Shots, r.PeakMemory, r.LiveHeap)
	}
	if shares[64] > 0 && shares[160] > 0 {
		all.ShareRatio = shares[160] / shares[64]
		fmt.Fprintf(table, "\nA player's share of a tick at 160 players is %.2f times that at 64.\n", all.ShareRatio)
	}
	if c.JSON {
		return printJSON(all)
	}
	fmt.Println("\nThe server alone, with its game and log but without QUIC. Put off is the entities that a snapshot had no room for.")
	return nil
}

// benchAloneCmd is the server's process of `bench room`.
type benchAloneCmd struct {
	Profiles roomProfileFlags `embed:""`
}

func (c *benchAloneCmd) Run() error {
	profiles, closeAll, err := c.Profiles.open()
	defer closeAll()
	if err != nil {
		return err
	}
	return bench.ReplayRoom(os.Stdin, os.Stdout, profiles)
}
