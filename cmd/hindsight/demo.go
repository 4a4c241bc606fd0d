package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/internal/bot"
	"github.com/hindsight/hindsight/internal/cli"
	"github.com/hindsight/hindsight/internal/report"
	"github.com/hindsight/hindsight/internal/viewer"
	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/transport"
)

type demoCmd struct {
	Link     string         `default:"reference" placeholder:"PROFILE" help:"The link to play over: lan, broadband, reference (default), mobile or awful."`
	Trace    string         `placeholder:"FILE" help:"Targets replay this movement trace."`
	Duration *time.Duration `placeholder:"D" help:"How long to play (15s, or with --play until Ctrl+C)."`
	Log      string         `placeholder:"FILE" help:"Also keep the server's log in this file."`
	Play     bool           `help:"Join the bots yourself, through a page in your browser."`
	View     string         `default:"127.0.0.1:0" placeholder:"ADDR" help:"Where --play serves its page (a free loopback port)."`

	duration time.Duration // 0 has no end
	page     *viewer.Viewer
}

const demoDuration = 15 * time.Second

var (
	demoSquads = []bot.Squad{{Kind: bot.Perfect, Count: 4}, {Kind: bot.Human, Count: 2}, {Kind: bot.Wide, Count: 1}}
	// Perfect bots would leave a person nothing to shoot at.
	playSquads = []bot.Squad{{Kind: bot.Human, Count: 3}}
)

func (d *demoCmd) Run(ctx context.Context) error {
	profile, err := netsim.ProfileNamed(d.Link)
	options := arena.Options{NPCs: 12, Seed: uint64(time.Now().UnixNano())}
	if d.Duration != nil {
		if d.duration = *d.Duration; d.duration <= 0 {
			err = errors.New("--duration must be more than zero")
		}
	} else if !d.Play {
		d.duration = demoDuration
	}
	if err == nil && d.Trace != "" {
		options.NPCs = 0
		options.Trace, err = arena.LoadTrace(d.Trace)
	}
	if err != nil {
		return cli.Usage(err)
	}
	if d.Play {
		if d.page, err = viewer.Listen(d.View); err != nil {
			return cli.Usage(fmt.Errorf("--view: %w", err))
		}
		defer d.page.Close()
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
	server, err := transport.Listen(options.RoomGame, transport.ServerConfig{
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

	client := transport.ClientConfig{Server: relay.Addr().String(), Fingerprint: server.Fingerprint()}
	var players []func(context.Context) error
	squads := demoSquads
	if d.Play {
		fmt.Printf("A 20 Hz server, 3 bots and you, over QUIC on loopback.\nLink %v\n\n", profile)
		fmt.Printf("Play at %s\nCtrl+C ends the match and shows the results.\n\n", d.page.URL())
		person := viewer.Config{Client: client, Log: zap.NewNop(), Duration: d.duration, Link: profile.Name, SetLink: relay.SetProfile}
		squads, players = playSquads, append(players, func(ctx context.Context) error { return d.page.Play(ctx, person) })
	} else {
		fmt.Printf("A 20 Hz server and 7 bots, over QUIC on loopback, for %v.\nLink %v\n", d.duration, profile)
		fmt.Print("Perfect bots aim at the heads they draw, human ones react late, and the wide one aims to miss.\n\n")
	}
	for _, squad := range squads {
		squad.Client, squad.Log, squad.Duration = client, zap.NewNop(), d.duration
		if d.Play {
			squad.Client.Play.Name = "bot" // beside a person, "human" would mislead
		}
		players = append(players, squad.Run)
	}
	progress := newProgress(server.Stats, relay)
	defer progress.stop()
	return runAll(ctx, players)
}

// runAll runs players side by side. If one fails, all stop.
func runAll(ctx context.Context, players []func(context.Context) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var playing sync.WaitGroup
	for _, play := range players {
		playing.Go(func() {
			if err := play(ctx); err != nil {
				stop(err)
			}
		})
	}
	playing.Wait()
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
