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
	Clients    int           `default:"256" placeholder:"N" help:"Clients in all (${default})."`
	PerMatch   int           `default:"64" placeholder:"N" help:"Clients in each match (${default})."`
	Rounds     int           `default:"3" placeholder:"N" help:"How many turns each server has (${default})."`
	Duration   time.Duration `default:"6s" placeholder:"D" help:"How long each turn is measured (${default})."`
	CPUProfile string        `placeholder:"FILE" help:"Write a CPU profile of the Hindsight server."`
	JSON       bool          `help:"Print JSON."`
}

func (c *benchServerCmd) Run(ctx context.Context) error {
	if c.PerMatch < 2 || c.PerMatch > 128 || c.Clients < c.PerMatch || c.Clients > 4096 || c.Clients%c.PerMatch != 0 || c.Duration < time.Second {
		return host.Usage(errors.New("--per-match must be from 2 to 128, --clients a multiple of it up to 4096, and --duration at least 1s"))
	}
	if c.Rounds < 1 || c.Rounds > 100 {
		return host.Usage(errors.New("--rounds must be from 1 to 100"))
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	run := bench.Server{Clients: c.Clients, PerMatch: c.PerMatch, Rounds: c.Rounds, Duration: c.Duration, Load: func(ctx context.Context) *exec.Cmd {
		load := exec.CommandContext(ctx, self, "bench", "load")
		load.Stderr = os.Stderr
		return load
	}}
	if c.CPUProfile != "" {
		file, err := os.Create(c.CPUProfile)
		if err != nil {
			return host.Usage(fmt.Errorf("--cpu-profile: %w", err))
		}
		defer file.Close()
		run.Profile = file
	}
	log.SetOutput(io.Discard) // quic-go's advice on buffers
	fmt.Fprintf(os.Stderr, "Measuring Hindsight and plain quic-go in turn, %d times each, for %v after the %d clients have settled.\n",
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
	fmt.Printf("\n%-14s %18s %22s %22s\n", "Per client", "CPU ms a second", "received a second", "sent a second")
	row := func(name string, s bench.Side) {
		fmt.Printf("%-14s %18.2f %12.1f × %5.0f B %12.1f × %5.0f B\n", name, s.CPU, s.Down, s.DownBytes, s.Up, s.UpBytes)
	}
	row("Hindsight", r.Hindsight)
	row("plain quic-go", r.Plain)
	fmt.Printf("\nCPU ratio %.2f (by round %.2f), with %.0f players in view and %.2f shots a second each.\n",
		r.CPURatio, r.ByRound, r.Hindsight.InView, r.Hindsight.Shots)
	fmt.Printf("%.1f%% of ticks started within 5 ms (99th percentile %.1f ms), and a match's tick took %.2f ms.\n",
		100*r.TicksOnTime, r.LateP99, r.TickMedian)
	return nil
}

// benchLoadCmd is the clients' process of `bench server`.
type benchLoadCmd struct{}

func (benchLoadCmd) Run(ctx context.Context) error {
	log.SetOutput(io.Discard) // quic-go's advice on buffers
	return bench.RunLoad(ctx, os.Stdin, os.Stdout)
}
