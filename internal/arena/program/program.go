// Package program is the arena on pkg/host: its flags, its bots and its page.
package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/internal/arena/bot"
	"github.com/hindsight/hindsight/internal/arena/trace"
	"github.com/hindsight/hindsight/internal/arena/viewer"
	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

const (
	maxNPCs    = 20_000
	serverNPCs = 6
	demoNPCs   = 12
	spectators = 8
	// hiddenDelay keeps a spectator from telling a team what the walls hide.
	hiddenDelay = 30 * time.Second
)

// Server returns the arena's server.
func Server() host.Command { return describe(serverNPCs).Serve() }

// Client returns the arena's client, for a person or for bots.
func Client() host.Command { return describe(0).Client() }

// Demo returns both in one process.
func Demo() host.Command {
	demo := describe(demoNPCs).Demo()
	demo.Help += " Perfect bots aim at the heads they draw, human ones react late, and the wide one aims to miss."
	return demo
}

func describe(npcs int) host.Program[arena.State, arena.Input] {
	match, player := &matchFlags{options: arena.Options{NPCs: npcs}}, &playerFlags{}
	perfect, wide, human := hosted(bot.Perfect, &player.weapon), hosted(bot.Wide, &player.weapon), hosted(bot.Human, &player.weapon)
	perfect.InDemo, wide.InDemo, human.InDemo = 4, 1, 2
	human.Opponents = 3 // perfect ones would leave a person nothing to shoot at
	return host.Program[arena.State, arena.Input]{
		Name: "hindsight", Game: match.game, ServerFlags: match, JoinWith: joinWith,
		Bots:   []host.Bot[arena.State, arena.Input]{perfect, wide, human, hosted(bot.Idle, &player.weapon)},
		Config: transport.ServerConfig{Match: netcode.ServerConfig{MaxSpectators: spectators}},
		Play:   player.play, ManualPresent: true, ClientFlags: player,
		Page: viewer.Page(), Wasm: viewer.Wasm,
	}
}

type matchFlags struct {
	NPCs       *int    `name:"npcs" placeholder:"N" help:"Targets that the server drives (6, or 12 in the demo)."`
	Trace      string  `placeholder:"FILE" help:"Targets replay this movement trace (.csv, .csv.gz) on a map with no walls, where nobody can be hurt."`
	Level      string  `placeholder:"FILE" help:"Play in this .glb, .gltf or .obj instead of the yard; clients get it from the server."`
	Hide       bool    `help:"Do not send a player the enemies whom the level hides. Spectators are then 30s late, unless --spectator-delay says otherwise."`
	ViewRadius float64 `placeholder:"METRES" help:"Send each player only what is this near (everything)."`

	options arena.Options
}

func (f *matchFlags) Apply(config *transport.ServerConfig) (err error) {
	switch {
	case f.NPCs != nil && (*f.NPCs < 0 || *f.NPCs > maxNPCs):
		return fmt.Errorf("--npcs must be from 0 to %d", maxNPCs)
	case f.Trace != "" && f.NPCs != nil && *f.NPCs > 0:
		return errors.New("--trace brings its own targets; leave out --npcs")
	case f.Trace != "" && (f.Level != "" || f.Hide):
		return errors.New("--trace plays on a map with no walls; leave out --level and --hide")
	case f.Trace != "":
		f.options.NPCs = 0
		f.options.Trace, err = trace.Load(f.Trace)
	case f.NPCs != nil:
		f.options.NPCs = *f.NPCs
	}
	if f.Level != "" {
		if f.options.Level, err = loadLevel(f.Level); err != nil {
			return fmt.Errorf("--level: %w", err)
		}
	}
	f.options.Hide, f.options.ViewRadius, f.options.Seed = f.Hide, f.ViewRadius, uint64(time.Now().UnixNano())
	if config.Match = f.options.Configure(config.Match); f.Hide {
		config.Match.SpectatorDelay = cmp.Or(config.Match.SpectatorDelay, hiddenDelay)
	}
	return err
}

func (f *matchFlags) game(string) netcode.Game[arena.State, arena.Input] { return f.options.Game() }

type playerFlags struct {
	View   viewAddress `default:"127.0.0.1:0" placeholder:"ADDR" help:"Where the native client serves the page that you play in (a free loopback port)."`
	Weapon string      `placeholder:"NAME" help:"Bots use only the rifle, shotgun, launcher or knife, and close in as that needs."`

	weapon arena.Gear
}

type viewAddress string

// AfterApply makes --view in the demo imply --native, since only a native client serves the page there.
func (viewAddress) AfterApply(command *kong.Context, view *kong.Path) error {
	given := slices.Contains(command.Path, view) || os.Getenv("HINDSIGHT_VIEW") != ""
	for _, flag := range command.Flags() {
		if given && flag.Name == "native" {
			flag.Target.SetBool(true)
		}
	}
	return nil
}

func (f *playerFlags) Apply(*transport.ClientConfig) error {
	if err := viewer.CheckAddress(string(f.View)); err != nil {
		return fmt.Errorf("--view: %w", err)
	}
	if f.weapon = bot.AnyWeapon; f.Weapon == "" {
		return nil
	}
	f.weapon = slices.IndexFunc(arena.Options{}.Game().Weapons, func(w netcode.Weapon[arena.State]) bool { return w.Name == f.Weapon })
	if f.weapon < 0 {
		return fmt.Errorf("--weapon: there is no weapon %q; choose rifle, shotgun, launcher or knife", f.Weapon)
	}
	return nil
}

func (f *playerFlags) play(ctx context.Context, client *host.Client[arena.State, arena.Input]) error {
	page, err := viewer.Listen(string(f.View))
	if err != nil {
		return host.Usage(fmt.Errorf("--view: %w", err))
	}
	defer page.Close()
	out := os.Stderr // standard output is the log's, if there is one
	if client.Session.Log == nil {
		out = os.Stdout
	}
	fmt.Fprintln(out, "Play at", page.URL())
	return page.Play(ctx, client)
}

// joinWith is the client that was built beside this program, or else the one in the source tree.
func joinWith(remote bool) []string {
	if self, err := os.Executable(); err == nil && !remote {
		beside := filepath.Join(filepath.Dir(self), "client"+filepath.Ext(self))
		if info, err := os.Stat(beside); err == nil && !info.IsDir() {
			return []string{beside}
		}
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Sum != "" { // installed, so there may be no checkout
		return []string{"go", "run", info.Main.Path + "/cmd/client@" + info.Main.Version}
	}
	return []string{"go", "run", "./cmd/client"}
}
