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
	Wire     benchWireCmd     `cmd:"" help:"Count the bytes of a trace's snapshots, beside plain msgpack."`
	Server   benchServerCmd   `cmd:"" help:"Measure a busy server's CPU, beside plain quic-go's."`
	Load     benchLoadCmd     `cmd:"" hidden:""`
}

func printJSON[T any](result T) error {
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	return out.Encode(result)
}

type benchWireCmd struct {
	Trace string `required:"" placeholder:"FILE" help:"The movement trace to send."`
	JSON  bool   `help:"Print JSON."`
}

func (c *benchWireCmd) Run() error {
	recorded, err := trace.Load(c.Trace)
	if err != nil {
		return host.Usage(err)
	}
	r, err := bench.Wire(recorded)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(r)
	}
	fmt.Printf("%d snapshots of %.1f players, each decoded and compared with the trace.\n", r.Snapshots, float64(r.Entities)/float64(r.Snapshots))
	fmt.Print("Position to 1 cm, aim to 1/4096 of a turn, the life counter; acknowledgements 4 ticks late.\n\n")
	fmt.Printf("Bytes per player per snapshot\n  Hindsight                    %6.2f\n  msgpack struct, as an array  %6.2f\n  msgpack struct, named fields %6.2f\n",
		r.BytesPerEntity, r.MsgpackArray, r.MsgpackNamed)
	fmt.Printf("\nThe fixed header adds %.1f bytes to a snapshot, and %d at most.\n", r.MeanHeader, r.LargestHeader)
	return nil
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
