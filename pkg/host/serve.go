package host

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/hindsight/hindsight/pkg/host/internal/cli"
	"github.com/hindsight/hindsight/pkg/transport"
)

// Serve returns the command that runs the game's server.
func (p Program[S, I]) Serve() Command {
	return Command{
		Name: "serve", Help: "Run the game's server, which logs the verdict on every shot.",
		target: &serveCommand[S, I]{Own: p.ServerFlags, program: p}, vars: defaultsOf(p.Config), fault: p.check(),
	}
}

type serveCommand[S, I any] struct {
	Access       accessFlags                   `embed:""`
	Own          Flags[transport.ServerConfig] `embed:"" group:"Game"`
	Match        matchFlags                    `embed:"" group:"Game"`
	Web          webFlags                      `embed:"" group:"Browsers"`
	WebAdvertise string                        `group:"Browsers" placeholder:"HOST[:PORT]" help:"Where browsers reach the UDP port, if not at --advertise: at a relay, say."`
	Operation    operationFlags                `embed:"" group:"Operation"`
	Recording    recordFlags                   `embed:"" group:"Operation"`
	Limits       limitFlags                    `embed:"" group:"Limits"`

	program Program[S, I]
}

func (c *serveCommand[S, I]) Run(ctx context.Context) error {
	config := c.program.Config
	if err := cli.UnlessStopped(ctx, func() error { return c.configure(&config) }); err != nil {
		return Usage(err)
	}
	if err := apply(ctx, c.Own, &config); err != nil {
		return err
	}
	site, err := c.program.site(ctx, &c.Web)
	if err != nil {
		return err
	}
	log, finish, err := OpenLog(c.Operation.Log)
	if err != nil {
		return err
	}
	defer finish()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	return Server[S, I]{
		Game: c.program.Game, Config: config, Log: log, Tokens: c.Access.tokens, Web: c.Web.Web, Site: site,
		HTTP: c.Operation.HTTP, Pprof: c.Operation.Pprof, Metrics: c.program.Metrics, AgonesIdle: c.Operation.AgonesIdle,
		Record: c.Recording.Record, RecordLimit: int64(c.Recording.RecordLimit),
		Listening: func(addr net.Addr, fingerprint, link string) string {
			if c.Operation.Duration > 0 {
				time.AfterFunc(c.Operation.Duration, stop)
			}
			join := c.Access.joinCommand(c.program.joinWith(c.Access.Advertise != ""), addr, fingerprint)
			fmt.Fprintf(os.Stderr, "Join this server with:\n  %s\n", join)
			if site != nil {
				fmt.Fprintf(os.Stderr, "or in a browser:\n  %s\n", link)
			}
			return join
		},
	}.Run(ctx)
}

func (c *serveCommand[S, I]) configure(config *transport.ServerConfig) error {
	for _, flags := range []Flags[transport.ServerConfig]{&c.Match, &c.Operation, &c.Limits, &c.Access} {
		if err := flags.Apply(config); err != nil {
			return err
		}
	}
	if err := c.Web.apply(config, cmp.Or(c.WebAdvertise, c.Access.Advertise)); err != nil {
		return err
	}
	if config.StateDir == "" {
		folder, err := os.UserConfigDir()
		if err != nil {
			return fmt.Errorf("there is nowhere to keep the certificate (%w); give --state", err)
		}
		config.StateDir = filepath.Join(folder, c.program.Name)
	}
	return nil
}
