package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/internal/bot"
	"github.com/hindsight/hindsight/internal/cli"
	"github.com/hindsight/hindsight/internal/report"
	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/transport"
)

type demoCmd struct {
	Link     string        `default:"reference" placeholder:"PROFILE" help:"The link to play over: lan, broadband, reference (default), mobile or awful."`
	Trace    string        `placeholder:"FILE" help:"Targets replay this movement trace."`
	Duration time.Duration `default:"15s" placeholder:"D" help:"How long the bots play (${default})."`
	Log      string        `placeholder:"FILE" help:"Also keep the server's log in this file."`
}

var demoSquads = []bot.Squad{{Kind: bot.Perfect, Count: 4}, {Kind: bot.Human, Count: 2}, {Kind: bot.Wide, Count: 1}}

func (d *demoCmd) Run(ctx context.Context) error {
	profile, err := netsim.ProfileNamed(d.Link)
	options := arena.Options{NPCs: 12, Seed: uint64(time.Now().UnixNano())}
	if err == nil && d.Duration <= 0 {
		err = errors.New("--duration must be more than zero")
	}
	if err == nil && d.Trace != "" {
		options.NPCs = 0
		options.Trace, err = arena.LoadTrace(d.Trace)
	}
	if err != nil {
		return cli.Usage(err)
	}

	// The table is made from the server's log, as `hindsight report` would make it.
	records, sink := io.Pipe()
	var out io.Writer = sink
	if d.Log != "" {
		file, err := os.Create(d.Log)
		if err != nil {
			return cli.Usage(fmt.Errorf("--log: %w", err))
		}
		defer file.Close()
		out = io.MultiWriter(file, sink)
	}
	var summary report.Summary
	read := make(chan error, 1)
	go func() {
		err := summary.Read("the server's log", records)
		records.CloseWithError(err)
		read <- err
	}()
	log := eventlog.New(out)
	cli.CaptureWarnings(log.Logger)

	err = d.play(ctx, options, profile, log.Logger)
	if err = errors.Join(err, log.Close(), sink.Close(), <-read); err != nil {
		return err
	}
	fmt.Println()
	return summary.WriteText(os.Stdout)
}

func (d *demoCmd) play(ctx context.Context, options arena.Options, profile netsim.Profile, log *zap.Logger) (err error) {
	server, err := transport.Listen(options.Game, transport.ServerConfig{
		Listen: "127.0.0.1:0", Log: log, Match: netcode.ServerConfig{Level: options.Level()},
	})
	if err != nil {
		return err
	}
	serving, stopServer := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan error, 1)
	go func() { served <- server.Run(serving) }()
	defer func() {
		stopServer()
		err = errors.Join(err, <-served)
	}()
	relay, err := netsim.ListenRelay("127.0.0.1:0", server.Addr().String(), profile, options.Seed)
	if err != nil {
		return err
	}
	defer relay.Close()

	fmt.Printf("A 20 Hz server and 7 bots, over QUIC on loopback, for %v.\nLink %v\n", d.Duration, profile)
	fmt.Print("Perfect bots aim at the heads they draw, human ones react late, and the wide one aims to miss.\n\n")
	played := make(chan error)
	for _, squad := range demoSquads {
		squad.Client = transport.ClientConfig{Server: relay.Addr().String(), Fingerprint: server.Fingerprint()}
		squad.Log, squad.Duration = zap.NewNop(), d.Duration
		go func() { played <- squad.Run(ctx) }()
	}
	progress := newProgress(server.Stats, relay)
	defer progress.stop()
	for range demoSquads {
		err = errors.Join(err, <-played)
	}
	return err
}
