// Command client joins an arena server, as a person playing through a page or as one or more bots.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"github.com/hindsight/hindsight/internal/bot"
	"github.com/hindsight/hindsight/internal/cli"
	"github.com/hindsight/hindsight/internal/viewer"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

const maxBots = 4096

type command struct {
	Server      string `default:"localhost:4433" placeholder:"HOST:PORT" help:"Where to connect (${default})."`
	Fingerprint string `placeholder:"HEX" help:"Pin the server's certificate by the fingerprint that it printed."`
	CA          string `placeholder:"FILE" help:"Trust the PEM certificates in this file instead of the system's roots."`
	Insecure    bool   `help:"Accept any certificate."`
	Name        string `help:"The player's name; the server adds a number."`
	Room        string `placeholder:"NAME" help:"The match to join (main)."`
	Token       string `placeholder:"T" help:"A join token, for a server that asks for one."`

	View  string `default:"127.0.0.1:0" placeholder:"ADDR" help:"Where to serve the page that you play in (a free loopback port)."`
	Bot   string `placeholder:"KIND" help:"Play as a bot instead: perfect, wide, human or idle."`
	Count int    `default:"1" placeholder:"N" help:"This many bots, each on its own socket."`
	FPS   int    `default:"60" placeholder:"N" help:"A bot's frames a second (${default})."`

	Reconnect     bool          `help:"Bots redial for a minute when the connection is lost, as a person always does."`
	AdaptiveDelay bool          `help:"Set the render delay from how snapshots arrive."`
	InputDelay    time.Duration `placeholder:"D" help:"Hold inputs back this long, so that less is predicted."`

	Log      string        `placeholder:"FILE" help:"Append the JSON lines here instead of to standard output."`
	Duration time.Duration `placeholder:"D" help:"Stop firing after this long, wait for the open verdicts, and leave."`

	Version kong.VersionFlag `help:"Print the version and exit." env:"-"`
}

func main() {
	cli.Main("client", "Joins a Hindsight arena. Every flag can also be set as HINDSIGHT_<FLAG>.", &command{})
}

func (c *command) Run(ctx context.Context) error {
	kind, err := bot.ParseKind(c.Bot)
	if c.Bot == "" {
		err = nil
	}
	switch {
	case c.Bot == "" && c.Count != 1:
		err = errors.New("--count is for bots; add --bot KIND")
	case c.Count < 1 || c.Count > maxBots:
		err = fmt.Errorf("--count must be from 1 to %d", maxBots)
	case c.FPS < 1 || c.FPS > 1000:
		err = errors.New("--fps must be from 1 to 1000")
	case c.Duration < 0:
		err = errors.New("--duration must not be negative")
	}
	if err != nil {
		return cli.Usage(err)
	}
	log, finish, err := cli.OpenLog(c.Log)
	if err != nil {
		return err
	}
	defer finish()
	config := transport.ClientConfig{
		Server: c.Server, Fingerprint: c.Fingerprint, CAFile: c.CA, Insecure: c.Insecure, Reconnect: c.Reconnect,
		Play: netcode.ClientConfig{Name: c.Name, Room: c.Room, Token: c.Token, AdaptiveDelay: c.AdaptiveDelay, InputDelay: c.InputDelay},
	}
	if c.Bot == "" {
		return c.play(ctx, viewer.Config{Client: config, Log: log.Logger, Duration: c.Duration})
	}
	return bot.Squad{Kind: kind, Count: c.Count, Client: config, Log: log.Logger, Duration: c.Duration, FrameRate: c.FPS}.Run(ctx)
}

func (c *command) play(ctx context.Context, config viewer.Config) error {
	page, err := viewer.Listen(c.View)
	if err != nil {
		return cli.Usage(fmt.Errorf("--view: %w", err))
	}
	defer page.Close()
	// Standard output is the log's.
	config.Joined = func() { fmt.Fprintln(os.Stderr, "Play at", page.URL()) }
	return page.Play(ctx, config)
}
