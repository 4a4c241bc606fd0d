package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"text/tabwriter"
	"time"

	"github.com/hindsight/hindsight/internal/arena/trace"
	"github.com/hindsight/hindsight/internal/bench"
	"github.com/hindsight/hindsight/pkg/host"
)

type benchWireCmd struct {
	Trace    string        `placeholder:"FILE" help:"The movement trace to send (a built-in, made-up match)."`
	Duration time.Duration `default:"15s" placeholder:"D" help:"How long whole packets are counted; 0 leaves that out (${default})."`
	Where    levelFlag     `embed:""`
	JSON     bool          `help:"Print JSON."`
}

type wireResult struct {
	bench.WireResult
	*bench.PacketsResult
}

func (c *benchWireCmd) Run(ctx context.Context) (err error) {
	if c.Duration != 0 && (c.Duration < 2*time.Second || c.Duration > time.Hour) {
		return host.Usage(errors.New("--duration must be 0, or from 2s to 1h"))
	}
	recorded := bench.Brawl(8)
	if c.Trace != "" {
		if recorded, err = trace.Load(c.Trace); err != nil {
			return host.Usage(err)
		}
	}
	var r wireResult
	if r.WireResult, err = bench.Wire(recorded); err != nil {
		return err
	}
	if c.Duration > 0 {
		log.SetOutput(io.Discard) // quic-go's advice on buffers
		packets, err := bench.Packets{Level: c.Where.Level, Rooms: 4, Settle: 5 * time.Second, Duration: c.Duration}.Run(ctx)
		if err != nil {
			return err
		}
		r.PacketsResult = &packets
	}
	if c.JSON {
		return printJSON(r)
	}
	fmt.Printf("%d snapshots of %.1f players, each decoded and compared with the trace.\n", r.Snapshots, float64(r.Entities)/float64(r.Snapshots))
	fmt.Print("Position to 1 cm, aim to 1/4096 of a turn, the life counter; acknowledgements 4 ticks late.\n\n")
	fmt.Printf("Bytes per player per snapshot\n  Hindsight                    %6.2f\n  msgpack struct, as an array  %6.2f\n  msgpack struct, named fields %6.2f\n",
		r.BytesPerEntity, r.MsgpackArray, r.MsgpackNamed)
	fmt.Printf("\nThe fixed header adds %.1f bytes to a snapshot, and %d at most.\n", r.MeanHeader, r.LargestHeader)
	if r.PacketsResult == nil {
		return nil
	}
	return printPackets(r.PacketsResult)
}

func printPackets(r *bench.PacketsResult) error {
	fmt.Print("\nA second of one human bot among ten in the arena, over real QUIC, with IPv4 and UDP headers:\n\n")
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "Round trip\tPackets down\tup\tboth\tBytes down\tup\tboth\t")
	row := func(name string, t bench.Traffic) {
		fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.1f\t%.0f\t%.0f\t%.0f\t\n", name, t.PacketsDown, t.PacketsUp, t.Packets, t.BytesDown, t.BytesUp, t.Bytes)
	}
	for _, trip := range r.ByRoundTrip {
		row(fmt.Sprint(trip.RoundTrip, " ms"), trip.Traffic)
	}
	row("mean", r.Traffic)
	fmt.Fprintf(table, "\nA snapshot was %.0f bytes, and each bot fired %.2f shots a second.\n", r.SnapshotBytes, r.Shots)
	return table.Flush()
}
