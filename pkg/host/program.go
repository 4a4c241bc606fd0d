package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hindsight/hindsight/pkg/host/internal/cli"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

// Program is all that the commands need to know of a game. Only Name and Game are required.
type Program[S, I any] struct {
	// Name is the program's, and that of the folder where its server keeps its certificate.
	Name string
	// Game returns the rules of a room that is opening; see [transport.Listen]. Clients call it with "".
	Game func(room string) netcode.Game[S, I]

	// Bots are the ways in which a program can play. The first is the default.
	Bots []Bot[S, I]
	// Play is a person's client: it calls [Client.Update] once a frame until that fails or they quit.
	Play func(ctx context.Context, client *Client[S, I]) error
	// ManualPresent is for a Play whose display shows frames late; see [netcode.ClientConfig].
	ManualPresent bool

	// Page is the game's own static files, with index.html at the top, and Wasm the import path of the main
	// package that is its client in a browser. --web serves them, and demo --play prints a link to them.
	Page fs.FS
	Wasm string

	// Config has the game's own defaults, such as its tick rate, and hooks, such as Admit. Flags go over it.
	// With --token-key, Admit is asked only about those whose token is good.
	Config transport.ServerConfig
	// ServerFlags are added to serve and demo, and ClientFlags to bots, play and demo.
	ServerFlags Flags[transport.ServerConfig]
	ClientFlags Flags[transport.ClientConfig]
	// Metrics are served at /metrics beside Hindsight's own.
	Metrics []prometheus.Collector

	// JoinWith returns the first words of the command that the server prints for joining it, where that is not
	// this program. With remote, the command is for another machine.
	JoinWith func(remote bool) []string

	_ [0]func() // so that fields can be added: no unkeyed literals
}

// Flags are a game's own flags: a pointer to a struct whose exported fields are the flags, with the tags of
// [github.com/alecthomas/kong]. This one is --round-time and HINDSIGHT_ROUND_TIME:
//
//	RoundTime time.Duration `default:"5m" help:"How long a round lasts."`
type Flags[Config any] interface {
	// Apply checks the values once they are set, reads any files that they name, and may change the config.
	// An error ends the program with exit status 2.
	Apply(config *Config) error
}

// Main runs the program and exits; see [Main]. Its commands are serve; bots, if it has any; play, if it has
// Play; demo, if it has either or a Page; and any that are given.
func (p Program[S, I]) Main(more ...Command) {
	commands := []Command{p.Serve()}
	botsOnly, personOnly := p, p
	botsOnly.Play, personOnly.Bots = nil, nil
	if len(p.Bots) > 0 {
		commands = append(commands, botsOnly.Client())
	}
	if p.Play != nil {
		commands = append(commands, personOnly.Client())
	}
	if len(commands) > 1 || p.Page != nil {
		commands = append(commands, p.Demo())
	}
	Main(p.Name, "", append(commands, more...)...)
}

// check finds a mistake in the program itself, so that any run of it says so.
func (p *Program[S, I]) check() error {
	if !filepath.IsLocal(p.Name) {
		return fmt.Errorf("Program.Name is %q; it must be usable as a folder's name", p.Name)
	}
	if p.Game == nil {
		return errors.New("Program.Game is not set")
	}
	for i, bot := range p.Bots {
		if bot.Name == "" || bot.New == nil || slices.Index(p.botNames(), bot.Name) != i || min(bot.InDemo, bot.Opponents) < 0 {
			return fmt.Errorf("Program.Bots[%d] needs New, a Name of its own, and no negative count", i)
		}
	}
	return nil
}

// checkPlayers is check for a command that needs someone to play.
func (p *Program[S, I]) checkPlayers() error {
	if len(p.Bots) == 0 && p.Play == nil {
		return errors.New("a client or a demo needs Program.Bots or Program.Play")
	}
	return p.check()
}

func (p *Program[S, I]) botNames() (names []string) {
	for _, bot := range p.Bots {
		names = append(names, bot.Name)
	}
	return names
}

func apply[Config any](ctx context.Context, flags Flags[Config], config *Config) error {
	if flags == nil {
		return nil
	}
	return Usage(cli.UnlessStopped(ctx, func() error { return flags.Apply(config) }))
}
