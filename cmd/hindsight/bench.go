package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/internal/arena/bot"
	"github.com/hindsight/hindsight/internal/arena/trace"
	"github.com/hindsight/hindsight/internal/bench"
	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
)

type benchCmd struct {
	Accuracy benchAccuracyCmd `cmd:"" help:"Fire perfect shots over every link profile, in virtual time."`
	Wire     benchWireCmd     `cmd:"" help:"Count the bytes of a trace's snapshots, and a player's whole packets over real QUIC."`
	Room     benchRoomCmd     `cmd:"" help:"Measure the tick and the memory of one room, from 16 to 512 players."`
	Server   benchServerCmd   `cmd:"" help:"Measure a busy server's CPU, beside plain quic-go's."`
	Load     benchLoadCmd     `cmd:"" hidden:""`
	Alone    benchAloneCmd    `cmd:"" hidden:""`
}

type levelFlag struct {
	Level bench.Level `enum:"yard,open" default:"yard" help:"Where the bots play: the yard, or the open plain, where nobody is hurt or blocked (${default})."`
}

func printJSON[T any](result T) error {
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	return out.Encode(result)
}

type benchAccuracyCmd struct {
	Trace         string `placeholder:"FILE" help:"Targets replay this movement trace; without it they wander the arena."`
	Shots         int    `default:"20000" placeholder:"N" help:"Shots on each profile (${default})."`
	AdaptiveDelay bool   `help:"Let the clients set their render delay."`
	NoEasing      bool   `help:"Let targets pop back after a gap."`
	Seed          uint64 `default:"1" help:"The same seed gives the same figures."`
	JSON          bool   `help:"Print JSON."`
}

func (c *benchAccuracyCmd) Run() (err error) {
	run := bench.Accuracy{
		Arena: arena.Options{NPCs: 8, Seed: c.Seed}, Kind: bot.Perfect, Bots: 4, Shots: c.Shots, Seed: c.Seed,
		Client: netcode.ClientConfig{AdaptiveDelay: c.AdaptiveDelay, NoEasing: c.NoEasing},
	}
	if c.Shots < 1 || c.Shots > 1e7 {
		return host.Usage(errors.New("--shots must be from 1 to 10000000"))
	}
	if c.Trace != "" {
		run.Arena.NPCs = 0
		if run.Arena.Trace, err = trace.Load(c.Trace); err != nil {
			return host.Usage(err)
		}
	}
	var results []bench.AccuracyResult
	for _, run.Profile = range netsim.Profiles() {
		result, err := run.Run()
		if err != nil {
			return err
		}
		results = append(results, result)
	}
	if c.JSON {
		return printJSON(results)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "Link\tShots\tRefused\tHindsight\tBy timestamp\tNo rewind\tWorst error\tCoasted\tDelay\tLargest jump\t")
	for _, r := range results {
		share := func(hits int) float64 { return 100 * float64(hits) / float64(max(r.Shots-r.Refused, 1)) }
		fmt.Fprintf(table, "%s\t%d\t%.2f%%\t%.2f%%\t%.2f%%\t%.2f%%\t%.3f mm\t%.2f%%\t%.0f ms\t%.2f m\t\n",
			r.Profile, r.Shots, 100*float64(r.Refused)/float64(max(r.Shots, 1)), share(r.Hits), share(r.TimestampHits), share(r.PresentHits),
			1000*r.WorstError, 100*r.Coasted, r.MeanDelay, r.LargestJump)
	}
	fmt.Fprintln(table, "\nHit rates are of the shots that were not refused, and count a hit on any part.")
	return table.Flush()
}
