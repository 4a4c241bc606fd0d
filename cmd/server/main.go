// Command server runs the arena: an authoritative game server that logs the verdict on every shot.
package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"go.uber.org/zap"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/internal/cli"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

const maxNPCs = 20_000

type command struct {
	Listen    string `default:":4433" placeholder:"ADDR" help:"UDP address to listen on (${default}); port 0 picks a free one."`
	Advertise string `placeholder:"HOST[:PORT]" help:"The address that clients reach this server at, for the join command it prints."`
	State     string `placeholder:"DIR" help:"Where the self-signed certificate and the stateless reset key are kept (hindsight in the user's config folder)."`
	Cert      string `placeholder:"FILE" help:"A PEM certificate to use instead of the self-signed one."`
	Key       string `placeholder:"FILE" help:"That certificate's PEM key."`

	Log      string        `placeholder:"FILE" help:"Append the JSON lines here instead of to standard output."`
	Duration time.Duration `placeholder:"D" help:"Stop cleanly after this long."`
	HTTP     string        `placeholder:"ADDR" help:"Serve /healthz and /readyz here."`

	NPCs          *int          `name:"npcs" placeholder:"N" help:"Targets that the server drives (6)."`
	Trace         string        `placeholder:"FILE" help:"Targets replay this movement trace (.csv, .csv.gz) on a map with no walls, where nobody can be hurt."`
	TickRate      int           `default:"20" placeholder:"HZ" help:"Ticks a second, from 10 to 128 (${default})."`
	SnapshotEvery int           `default:"1" placeholder:"N" help:"Ticks per snapshot (${default})."`
	MaxRewind     time.Duration `default:"500ms" placeholder:"D" help:"Refuse shots from frames older than this (${default})."`
	ViewRadius    float64       `placeholder:"METRES" help:"Send each player only what is this near (everything)."`

	Version kong.VersionFlag `help:"Print the version and exit." env:"-"`
}

func main() {
	cli.Main("server", "Runs the Hindsight arena. Every flag can also be set as HINDSIGHT_<FLAG>.", &command{})
}

func (c *command) options() (options arena.Options, err error) {
	options = arena.Options{NPCs: 6, ViewRadius: c.ViewRadius, Seed: uint64(time.Now().UnixNano())}
	if c.NPCs != nil {
		options.NPCs = *c.NPCs
	}
	switch {
	case options.NPCs < 0 || options.NPCs > maxNPCs:
		err = fmt.Errorf("--npcs must be from 0 to %d", maxNPCs)
	case c.Duration < 0:
		err = errors.New("--duration must not be negative")
	case c.TickRate <= 0, c.SnapshotEvery <= 0, c.MaxRewind <= 0:
		err = errors.New("--tick-rate, --snapshot-every and --max-rewind must be more than zero")
	case c.Trace != "" && c.NPCs != nil && *c.NPCs > 0:
		err = errors.New("--trace brings its own targets; leave out --npcs")
	case c.Trace != "":
		options.NPCs = 0
		options.Trace, err = arena.LoadTrace(c.Trace)
	}
	return options, cli.Usage(err)
}

func (c *command) Run(ctx context.Context) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	if c.State == "" {
		config, err := os.UserConfigDir()
		if err != nil {
			return cli.Usage(fmt.Errorf("there is nowhere to keep the certificate (%w); give --state", err))
		}
		c.State = filepath.Join(config, "hindsight")
	}
	log, finish, err := cli.OpenLog(c.Log)
	if err != nil {
		return err
	}
	defer finish()
	server, err := transport.Listen(options.Game, transport.ServerConfig{
		Listen: c.Listen, StateDir: c.State, CertFile: c.Cert, KeyFile: c.Key, Log: log.Logger,
		Match: netcode.ServerConfig{Level: options.Level(), TickRate: c.TickRate, SnapshotEvery: c.SnapshotEvery, MaxRewind: c.MaxRewind},
	})
	if err != nil {
		return err
	}
	if c.Duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.Duration)
		defer cancel()
	}

	join := c.joinCommand(server.Addr(), server.Fingerprint())
	fields := []zap.Field{zap.Stringer("addr", server.Addr()), zap.String("fingerprint", server.Fingerprint()), zap.String("join", join)}
	if c.HTTP != "" {
		addr, stop, err := serveHTTP(ctx, c.HTTP)
		if err != nil {
			return err
		}
		defer stop()
		fields = append(fields, zap.Stringer("http", addr))
	}
	log.Info("listening", fields...)
	fmt.Fprintf(os.Stderr, "Join this server with:\n  %s\n", join)

	err = server.Run(ctx)
	logSummary(log.Logger, server.Stats().ServerStats)
	return err
}

// joinCommand is the client that was built beside this program, or else the one in the source tree.
func (c *command) joinCommand(listening net.Addr, fingerprint string) string {
	host, port, _ := net.SplitHostPort(listening.String())
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	program := "go run ./cmd/client"
	if c.Advertise != "" {
		host = c.Advertise
		if name, number, err := net.SplitHostPort(c.Advertise); err == nil {
			host, port = name, number
		}
	} else if self, err := os.Executable(); err == nil {
		beside := filepath.Join(filepath.Dir(self), "client"+filepath.Ext(self))
		if info, err := os.Stat(beside); err == nil && !info.IsDir() {
			program = shellWord(beside)
		}
	}
	return fmt.Sprintf("%s --server %s --fingerprint %s", program, shellWord(net.JoinHostPort(host, port)), fingerprint)
}

func shellWord(word string) string {
	if strings.ContainsAny(word, " []()&;") {
		return `"` + word + `"`
	}
	return word
}

func logSummary(log *zap.Logger, s netcode.ServerStats) {
	log.Info("summary", zap.Int("ticks", s.Ticks), zap.Int("late_ticks", s.LateTicks), zap.Int("skipped_ticks", s.SkippedTicks),
		zap.Int("hits", s.Hits), zap.Int("misses", s.Misses), zap.Int("refused", s.Refusals), zap.Int("launches", s.Launches),
		zap.Int("snapshots", s.Snapshots), zap.Int("snapshot_bytes", s.SnapshotBytes), zap.Int("full_snapshots", s.FullSnapshots),
		zap.Int("withheld_snapshots", s.WithheldSnapshots), zap.Int("deferred_entities", s.DeferredEntities),
		zap.Int("missed_inputs", s.MissedInputs), zap.Int("late_inputs", s.LateInputs), zap.Int("stale_packets", s.StalePackets),
		zap.Int("bad_packets", s.BadPackets), zap.Int("clamped_values", s.ClampedValues))
}
