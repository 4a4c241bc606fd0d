package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/host/internal/report"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/transport"
)

const (
	demoDuration = 15 * time.Second
	demoBots     = 4
)

// Demo returns the command that runs the server and bots in one process, over an impaired link on loopback,
// and prints the report of their shots. With [Program.Page] or [Program.Play] it has --play, which adds a
// person: in a browser if there is a page.
func (p Program[S, I]) Demo() Command {
	c := &demoCommand[S, I]{ForServer: p.ServerFlags, ForClients: p.ClientFlags, program: p}
	fault := p.checkPlayers()
	if p.Page != nil {
		if c.Plugins, fault = (kong.Plugins{&c.person, &c.web}), p.check(); p.Play != nil {
			c.Plugins = append(c.Plugins, &c.either)
		}
	} else if p.Play != nil {
		c.Plugins = kong.Plugins{&c.person}
	}
	return Command{
		Name: "demo", Help: "Run a server and bots over an impaired link, and compare three ways of judging their shots.",
		target: c, vars: defaultsOf(p.Config), fault: fault,
	}
}

type demoCommand[S, I any] struct {
	Link     string         `default:"reference" placeholder:"PROFILE" help:"The link to play over: ${links} (${default})."`
	Duration *time.Duration `placeholder:"D" help:"How long to play (15s, or with a person until they stop)."`
	Log      string         `placeholder:"FILE" help:"Also keep the server's log in this file."`
	kong.Plugins
	Recording  recordFlags                   `embed:""`
	ForClients Flags[transport.ClientConfig] `embed:""`
	ForServer  Flags[transport.ServerConfig] `embed:"" group:"Game"`
	Match      matchFlags                    `embed:"" group:"Game"`

	program Program[S, I]
	web     webFlags
	person  struct {
		Play bool `help:"Join the bots yourself."`
	}
	either struct {
		Native bool `help:"With --play, use the native client instead of the browser's. Without Go or --web-dir, that is the default."`
	}
}

func (c *demoCommand[S, I]) Run(ctx context.Context) error {
	d, err := c.configure(ctx)
	if err != nil {
		return Usage(err)
	}
	if d.site, err = c.program.site(ctx, &c.web); err != nil {
		return err
	}
	// The table is made from the server's log, as `hindsight report` would make it.
	records, sink := io.Pipe()
	var summary report.Summary
	read := make(chan error, 1)
	go func() {
		err := summary.Read("the server's log", records)
		records.CloseWithError(err)
		read <- err
	}()
	tally := eventlog.New(sink)
	d.server.Log = tally.Logger
	if c.Log != "" {
		out, err := openOutput(c.Log, replacing)
		if err != nil {
			return err
		}
		kept, finish := out.start()
		defer finish()
		d.server.Log = zap.New(zapcore.NewTee(tally.Core(), kept.Core()))
	}
	captureWarnings(d.server.Log)

	recordings, err := record(&d.server, c.Recording.Record, int64(c.Recording.RecordLimit), d.server.Log)
	if err == nil {
		err = d.run(ctx)
		recordings.finish()
	}
	if err = errors.Join(err, tally.Close(), sink.Close(), <-read); err != nil {
		return err
	}
	fmt.Println()
	return summary.WriteText(os.Stdout)
}

func (c *demoCommand[S, I]) configure(ctx context.Context) (d *demo[S, I], err error) {
	d = &demo[S, I]{program: &c.program, server: c.program.Config, withPerson: c.person.Play || len(c.program.Bots) == 0}
	if d.link, err = netsim.ProfileNamed(c.Link); err != nil {
		return nil, err
	}
	if c.Duration != nil {
		if d.session.Duration = *c.Duration; *c.Duration <= 0 {
			return nil, errors.New("--duration must be more than zero")
		}
	} else if !d.withPerson {
		d.session.Duration = demoDuration
	}
	if err := c.Match.Apply(&d.server); err != nil {
		return nil, err
	}
	if err := apply(ctx, c.ForServer, &d.server); err != nil {
		return nil, err
	}
	_, noGo := exec.LookPath("go")
	native := c.either.Native || c.program.Play != nil && noGo != nil && c.web.Web+c.web.WebDir == ""
	if d.withPerson && c.program.Page != nil && !native {
		c.web.Web = cmp.Or(c.web.Web, "127.0.0.1:0")
	} else if c.web.Web != "" {
		return nil, errors.New("--web needs --play, in the browser's client")
	}
	if err := c.web.apply(&d.server, ""); err != nil {
		return nil, err
	}
	d.web = c.web.Web
	return d, apply(ctx, c.ForClients, &d.session.Config)
}

// demo is a server and its players, on either side of a relay.
type demo[S, I any] struct {
	program    *Program[S, I]
	server     transport.ServerConfig
	link       netsim.Profile
	session    Session
	withPerson bool
	web        string // where the person plays, if in a browser
	site       fs.FS
}

func (d *demo[S, I]) run(ctx context.Context) (err error) {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer socket.Close()
	// Whatever the game's defaults, a demo is private and leaves nothing behind.
	d.server.Conn, d.server.StateDir, d.server.Drain = socket, "", 0
	relay, err := netsim.ListenRelay("127.0.0.1:0", socket.LocalAddr().String(), d.link, rand.Uint64())
	if err != nil {
		return err
	}
	defer relay.Close()
	d.session.Link, d.session.SetLink = d.link.Name, relay.SetProfile
	browsers, err := openWeb(d.web, d.site, &d.server)
	if err != nil {
		return err
	} else if browsers != nil {
		defer browsers.Close()
		d.server.Web.Advertise = relay.Addr().String()
		browsers.routes.Handle(webRoutes+"link", d.session.LinkHandler())
	}
	server, err := transport.Listen(d.program.Game, d.server)
	if err != nil {
		return err
	}
	if browsers != nil {
		defer browsers.serve(server.WebHandler())()
	}
	serving, stopServer := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan error, 1)
	go func() { served <- server.Run(serving) }()
	defer func() {
		stopServer()
		err = errors.Join(err, <-served)
	}()
	d.session.Config.Server, d.session.Config.Fingerprint = relay.Addr().String(), server.Fingerprint()

	var bots []player
	var cast []string
	for _, squad := range d.squads() {
		bots, cast = append(bots, squad.Run), append(cast, fmt.Sprintf("%d × %s", squad.Count, squad.Bot.Name))
	}
	if d.withPerson {
		cast = append(cast, "you")
	}
	fmt.Printf("A %d Hz server, over QUIC on loopback.\nPlayers: %s\nLink %v\n", d.server.Match.TickRate, strings.Join(cast, ", "), d.link)
	if browsers != nil {
		fmt.Printf("\nPlay at %s\n\nThe link impairs WebTransport; a browser that falls back to WebSocket goes round it.\n", browsers.link)
		fmt.Print("Ctrl+C ends the match and shows the results.\n")
		if err := together(ctx, bots); err != nil || len(bots) > 0 {
			return err
		}
		d.awaitEnd(ctx)
		return nil
	}
	if d.withPerson {
		// No progress is shown, since the game may be drawing on the terminal.
		fmt.Print("Ctrl+C ends the match and shows the results.\n\n")
		return d.playAgainst(ctx, bots)
	}
	fmt.Printf("Playing for %v.\n\n", d.session.Duration)
	defer newProgress(server.Stats, relay).stop()
	return together(ctx, bots)
}

// awaitEnd is for a demo that has no bots to end it. A person in a browser comes and goes as they like.
func (d *demo[S, I]) awaitEnd(ctx context.Context) {
	var timeUp <-chan time.Time
	if d.session.Duration > 0 {
		timeUp = time.After(d.session.Duration)
	}
	select {
	case <-timeUp:
	case <-ctx.Done():
	}
}

// playAgainst keeps the person on the main goroutine, which graphics libraries ask for.
func (d *demo[S, I]) playAgainst(ctx context.Context, bots []player) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	started, botsEnded := time.Now(), make(chan error, 1)
	go func() {
		err := together(ctx, bots)
		if err != nil {
			stop()
		}
		botsEnded <- err
	}()
	err := d.program.playAsPerson(ctx, d.session)
	if errors.Is(err, ctx.Err()) {
		err = nil // stopped while dialling
	}
	// When the time is up the bots end by themselves, once they have their verdicts.
	if d.session.Duration == 0 || time.Since(started) < d.session.Duration {
		stop()
	}
	return errors.Join(err, <-botsEnded)
}

func (d *demo[S, I]) squads() (squads []Squad[S, I]) {
	add := func(bot Bot[S, I], count int) {
		if d.withPerson {
			bot.Name = "bot" // so that the person can tell, whatever the kind is called
		}
		if count > 0 {
			squads = append(squads, Squad[S, I]{Game: d.program.Game, Bot: bot, Count: count, Session: d.session})
		}
	}
	for _, bot := range d.program.Bots {
		if d.withPerson {
			add(bot, bot.Opponents)
		} else {
			add(bot, bot.InDemo)
		}
	}
	if len(squads) == 0 && len(d.program.Bots) > 0 {
		add(d.program.Bots[0], demoBots)
	}
	return squads
}
