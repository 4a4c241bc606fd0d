package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/alecthomas/kong"
	"go.uber.org/zap"

	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

// Client returns the command that joins a server. With [Program.Play] it is called play and is a person's,
// unless it is given --bot. Without, it is called bots.
func (p Program[S, I]) Client() Command {
	c := &clientCommand[S, I]{Own: p.ClientFlags, program: p, bots: botFlags{Count: 1, FPS: 1}}
	command := Command{Name: "play", Help: "Join a server and play.", target: c, vars: kong.Vars{}, fault: p.checkPlayers()}
	if len(p.Bots) > 0 {
		c.Plugins, command.vars["bots"] = kong.Plugins{&c.bots}, oneOf(p.botNames())
	}
	if p.Play == nil {
		command.Name, command.Help = "bots", "Join a server with bots, as a load test."
	}
	return command
}

type clientCommand[S, I any] struct {
	Server      string `default:"localhost:4433" placeholder:"HOST:PORT" help:"Where to connect (${default}); the URL of a server's --web connects by WebSocket."`
	Transport   string `placeholder:"NAME" help:"With such a URL, webtransport connects as a browser would."`
	Fingerprint string `placeholder:"HEX" help:"Pin the server's certificate by the fingerprint that it printed."`
	CA          string `placeholder:"FILE" help:"Trust the PEM certificates in this file instead of the system's roots."`
	Insecure    bool   `help:"Accept any certificate."`
	Name        string `help:"The player's name; the server adds a number."`
	Room        string `placeholder:"NAME" help:"The match to join (main)."`
	Token       string `placeholder:"T" help:"A join token, for a server that asks for one."`
	Spectate    bool   `help:"Only watch, if the server takes spectators."`

	Own Flags[transport.ClientConfig] `embed:""`
	kong.Plugins

	AdaptiveDelay bool          `help:"Set the render delay from how snapshots arrive."`
	InputDelay    time.Duration `placeholder:"D" help:"Hold inputs back this long, so that less is predicted."`

	LevelCache *string       `placeholder:"DIR" help:"Keep downloaded levels here (in the user's cache folder); empty keeps none."`
	Log        string        `placeholder:"FILE" help:"Append the JSON lines here; - is standard output, where bots write by default."`
	Duration   time.Duration `placeholder:"D" help:"Stop firing after this long, wait for the open verdicts, and leave."`

	program Program[S, I]
	bots    botFlags
}

type botFlags struct {
	Bot       string `placeholder:"KIND" help:"Play as this kind of bot: ${bots}."`
	Count     int    `default:"1" placeholder:"N" help:"This many bots, each on its own socket."`
	FPS       int    `default:"60" placeholder:"N" help:"A bot's frames a second (${default})."`
	Reconnect bool   `help:"Bots redial for a minute when the connection is lost, as a person always does."`
}

func (c *clientCommand[S, I]) Run(ctx context.Context) error {
	p := &c.program
	if p.Play == nil {
		c.bots.Bot = cmp.Or(c.bots.Bot, p.Bots[0].Name)
	}
	if err := c.check(); err != nil {
		return Usage(err)
	}
	session := Session{Duration: c.Duration, Config: transport.ClientConfig{
		Server: c.Server, Transport: c.Transport, Fingerprint: c.Fingerprint, CAFile: c.CA, Insecure: c.Insecure, Reconnect: c.bots.Reconnect,
		Play: netcode.ClientConfig{Name: c.Name, Room: c.Room, Token: c.Token, Spectator: c.Spectate, AdaptiveDelay: c.AdaptiveDelay, InputDelay: c.InputDelay},
	}}
	session.Config.Play.Levels = c.levels()
	if err := apply(ctx, c.Own, &session.Config); err != nil {
		return err
	}
	// A command that is only a person's may be drawing on the terminal.
	if c.Log != "" || len(p.Bots) > 0 {
		out, err := openOutput(c.Log, appending)
		if err != nil {
			return err
		}
		log, finish := out.start()
		defer finish()
		session.Log = log.Logger
	} else {
		captureWarnings(zap.NewNop())
	}
	if c.bots.Bot == "" {
		return p.playAsPerson(ctx, session)
	}
	bot := p.Bots[slices.Index(p.botNames(), c.bots.Bot)]
	return Squad[S, I]{Game: p.Game, Bot: bot, Count: c.bots.Count, FrameRate: c.bots.FPS, Session: session}.Run(ctx)
}

// levels is nil where there is nowhere to keep them, since they can always be downloaded.
func (c *clientCommand[S, I]) levels() netcode.LevelStore {
	if c.LevelCache != nil && *c.LevelCache != "" {
		return level.Cache(*c.LevelCache)
	}
	folder, err := os.UserCacheDir()
	if err != nil || c.LevelCache != nil {
		return nil
	}
	return level.Cache(filepath.Join(folder, c.program.Name, "levels"))
}

func (c *clientCommand[S, I]) check() error {
	switch kinds := c.program.botNames(); {
	case c.bots.Bot != "" && !slices.Contains(kinds, c.bots.Bot):
		return fmt.Errorf("there is no bot %q; choose %s", c.bots.Bot, oneOf(kinds))
	case c.bots.Bot == "" && c.bots.Count != 1:
		return errors.New("--count is for bots; add --bot KIND")
	case c.bots.Count < 1 || c.bots.Count > maxBots:
		return fmt.Errorf("--count must be from 1 to %d", maxBots)
	case c.bots.FPS < 1 || c.bots.FPS > maxFrameRate:
		return fmt.Errorf("--fps must be from 1 to %d", maxFrameRate)
	case c.Duration < 0:
		return errors.New("--duration must not be negative")
	}
	return nil
}

func (p *Program[S, I]) playAsPerson(ctx context.Context, session Session) error {
	config := &session.Config
	config.Reconnect, config.Play.ManualPresent, config.Play.Name = true, p.ManualPresent, cmp.Or(config.Play.Name, "player")
	return Join(ctx, p.Game(""), session, p.Play)
}
