package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"time"

	"github.com/hindsight/hindsight/internal/bench"
	"github.com/hindsight/hindsight/pkg/host"
)

type benchServerCmd struct {
	Clients    int           `default:"128" placeholder:"N" help:"Clients in all; one spare core can play about 128 (${default})."`
	PerMatch   int           `default:"64" placeholder:"N" help:"Clients in each match (${default})."`
	Rounds     int           `default:"3" placeholder:"N" help:"How many turns each server has (${default})."`
	Duration   time.Duration `default:"6s" placeholder:"D" help:"How long each turn is measured (${default})."`
	Where      levelFlag     `embed:""`
	CPUProfile string        `placeholder:"FILE" help:"Write a CPU profile of the Hindsight server."`
	JSON       bool          `help:"Print JSON."`
}

func (c *benchServerCmd) Run(ctx context.Context) error {
	if c.PerMatch < 2 || c.PerMatch > mostInRoom || c.Clients < c.PerMatch || c.Clients > 4096 || c.Clients%c.PerMatch != 0 || c.Duration < time.Second {
		return host.Usage(fmt.Errorf("--per-match must be from 2 to %d, --clients a multiple of it up to 4096, and --duration at least 1s", mostInRoom))
	}
	if c.Rounds < 1 || c.Rounds > 100 {
		return host.Usage(errors.New("--rounds must be from 1 to 100"))
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	run := bench.Server{Level: c.Where.Level, Clients: c.Clients, PerMatch: c.PerMatch, Rounds: c.Rounds, Settle: 6 * time.Second, Duration: c.Duration}
	run.Load = func(ctx context.Context) *exec.Cmd {
		load := exec.CommandContext(ctx, self, "bench", "load")
		load.Stderr = os.Stderr
		return load
	}
	if c.CPUProfile != "" {
		file, err := os.Create(c.CPUProfile)
		if err != nil {
			return host.Usage(fmt.Errorf("--cpu-profile: %w", err))
		}
		defer file.Close()
		run.Profile = file
	}
	log.SetOutput(io.Discard) // quic-go's advice on buffers
	fmt.Fprintf(os.Stderr, "Measuring Hindsight, plain quic-go and tuned quic-go in turn, %d times each, for %v after the %d clients have settled.\n",
		c.Rounds, c.Duration, c.Clients)
	r, err := run.Run(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(r)
	}
	fmt.Printf("\n%-14s %18s %22s %22s %9s %6s\n", "Per client", "CPU ms a second", "received a second", "sent a second", "packets", "lost")
	row := func(name string, s bench.Side) {
		fmt.Printf("%-14s %18.2f %12.1f × %5.0f B %12.1f × %5.0f B %9.1f %5.1f%%\n",
			name, s.CPU, s.Down, s.DownBytes, s.Up, s.UpBytes, s.Packets, 100*s.Lost/s.Packets)
	}
	row("Hindsight", r.Hindsight)
	row("plain quic-go", r.Plain)
	row("tuned quic-go", r.Tuned)
	fmt.Printf("\nCPU ratio %.2f (by round %.2f), and %.2f (%.2f) over quic-go with Hindsight's socket and acknowledgements.\n",
		r.CPURatio, r.ByRound, r.TunedRatio, r.TunedByRound)
	fmt.Printf("Each player had %.0f in view, and in a second drew %.0f frames and fired %.2f shots for %.0f damage.\n",
		r.Hindsight.InView, r.Hindsight.Frames, r.Hindsight.Shots, r.Damage)
	fmt.Printf("%.1f%% of ticks started within 5 ms (99th percentile %.1f ms) and %.1f%% were late. A match's tick took %.2f ms, and the server held %.0f MB.\n",
		100*r.TicksOnTime, r.LateP99, 100*r.LateTicks, r.TickMedian, r.Memory)
	return nil
}

// benchLoadCmd is the clients' process of `bench server`.
type benchLoadCmd struct{}

func (benchLoadCmd) Run(ctx context.Context) error {
	log.SetOutput(io.Discard) // quic-go's advice on buffers
	return bench.RunLoad(ctx, os.Stdin, os.Stdout)
}
