package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/alecthomas/kong"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/token"
	"github.com/hindsight/hindsight/pkg/transport"
)

const (
	maxNPCs  = 20_000
	maxCount = 1_000_000_000
)

type command struct {
	Listen    string `default:":4433" placeholder:"ADDR" help:"UDP address to listen on (${default}); port 0 picks a free one."`
	Advertise string `placeholder:"HOST[:PORT]" help:"The address that clients reach this server at, for the join command it prints."`
	State     string `placeholder:"DIR" help:"Where the self-signed certificate and the stateless reset key are kept (hindsight in the user's config folder)."`
	Cert      string `placeholder:"FILE" help:"A PEM certificate to use instead of the self-signed one."`
	Key       string `placeholder:"FILE" help:"That certificate's PEM key."`

	// A pointer, so that an empty value is an error and not an open server.
	TokenKey      *string `placeholder:"FILE" help:"Admit only clients with a join token signed by a key in this file; see hindsight token."`
	TokenAudience string  `placeholder:"NAME" help:"Admit only tokens that were made for this name."`

	NPCs          *int          `group:"Game" name:"npcs" placeholder:"N" help:"Targets that the server drives (6)."`
	Trace         string        `group:"Game" placeholder:"FILE" help:"Targets replay this movement trace (.csv, .csv.gz) on a map with no walls, where nobody can be hurt."`
	TickRate      int           `group:"Game" default:"20" placeholder:"HZ" help:"Ticks a second, from 10 to 128 (${default})."`
	SnapshotEvery int           `group:"Game" default:"1" placeholder:"N" help:"Ticks per snapshot (${default})."`
	MaxRewind     time.Duration `group:"Game" default:"500ms" placeholder:"D" help:"Refuse shots from frames older than this (${default})."`
	ViewRadius    float64       `group:"Game" placeholder:"METRES" help:"Send each player only what is this near (everything)."`

	Log        string        `group:"Operation" placeholder:"FILE" help:"Append the JSON lines here instead of to standard output."`
	HTTP       string        `group:"Operation" placeholder:"ADDR" help:"Serve /metrics, /healthz and /readyz here, to anyone who can reach it."`
	Pprof      bool          `group:"Operation" help:"Serve /debug/pprof/ there too."`
	Duration   time.Duration `group:"Operation" placeholder:"D" help:"Stop cleanly after this long."`
	Drain      time.Duration `group:"Operation" placeholder:"D" help:"On stopping, refuse newcomers and let players stay up to this long (0s)."`
	AgonesIdle time.Duration `group:"Operation" default:"2m" placeholder:"D" help:"In an Agones fleet, stop when allocated and empty for this long (${default})."`

	Limits limits `embed:"" group:"Limits"`

	Version kong.VersionFlag `help:"Print the version and exit." env:"-"`
}

// limits leaves the defaults to the packages that enforce them: nil is a flag that was not given.
type limits struct {
	RoomSize         *count         `placeholder:"N" help:"Players in one room (256)."`
	MaxPlayers       *count         `placeholder:"N" help:"Players in all rooms (1024)."`
	MaxPerAddress    *count         `placeholder:"N" help:"Players from one IPv4 address or IPv6 /64 (320)."`
	MaxRooms         *count         `placeholder:"N" help:"Rooms (64)."`
	MaxHandshakes    *count         `placeholder:"N" help:"Handshakes under way (256); one address may have a quarter."`
	HandshakeTimeout *time.Duration `placeholder:"D" help:"From a connection's first packet to its hello (10s)."`
	HandshakeRate    *count         `placeholder:"N" help:"New connections a second from one address (50)."`
	ValidateAbove    *count         `placeholder:"N" help:"With this many handshakes under way, a new one must prove its address (16)."`
	PacketRate       *count         `placeholder:"N" help:"Datagrams a second from one client (400 + 4 × the tick rate)."`
	MessageRate      *count         `placeholder:"N" help:"Reliable messages a second from one client (500)."`
	ByteRate         *count         `placeholder:"N" help:"Their bytes a second (131072)."`
	MaxStreams       *count         `placeholder:"N" help:"Reliable messages on their way from one client at once (16)."`
	Grace            *time.Duration `placeholder:"D" help:"How long a lost player's place is kept (15s); 0s for not at all."`
}

// count is a limit. It cannot be zero, which would pass for the default.
type count int32

func (c *count) UnmarshalText(text []byte) error {
	n, err := strconv.ParseInt(string(text), 10, 32)
	if err != nil || n < 1 || n > maxCount {
		return fmt.Errorf("%q is not a whole number from 1 to %d", text, maxCount)
	}
	*c = count(n)
	return nil
}

func (c *count) orDefault() int {
	if c == nil {
		return 0
	}
	return int(*c)
}

func (l *limits) transport() (transport.Limits, error) {
	out := transport.Limits{
		Players: l.MaxPlayers.orDefault(), PerAddress: l.MaxPerAddress.orDefault(), Rooms: l.MaxRooms.orDefault(),
		Handshakes: l.MaxHandshakes.orDefault(), HandshakeRate: l.HandshakeRate.orDefault(), ValidateAbove: l.ValidateAbove.orDefault(),
		PacketRate: l.PacketRate.orDefault(), MessageRate: l.MessageRate.orDefault(), ByteRate: l.ByteRate.orDefault(),
		Streams: l.MaxStreams.orDefault(),
	}
	if l.HandshakeTimeout != nil {
		if out.HandshakeTimeout = *l.HandshakeTimeout; out.HandshakeTimeout <= 0 {
			return out, errors.New("--handshake-timeout must be more than zero")
		}
	}
	if l.Grace != nil {
		out.Grace = cmp.Or(*l.Grace, -1)
	}
	return out, nil
}

func (c *command) check() error {
	switch {
	case c.NPCs != nil && (*c.NPCs < 0 || *c.NPCs > maxNPCs):
		return fmt.Errorf("--npcs must be from 0 to %d", maxNPCs)
	case c.Duration < 0, c.Drain < 0:
		return errors.New("--duration and --drain must not be negative")
	case c.TickRate <= 0, c.SnapshotEvery <= 0, c.MaxRewind <= 0, c.AgonesIdle <= 0:
		return errors.New("--tick-rate, --snapshot-every, --max-rewind and --agones-idle must be more than zero")
	case c.Trace != "" && c.NPCs != nil && *c.NPCs > 0:
		return errors.New("--trace brings its own targets; leave out --npcs")
	case c.Pprof && c.HTTP == "":
		return errors.New("--pprof needs --http")
	case c.TokenAudience != "" && c.TokenKey == nil:
		return errors.New("--token-audience needs --token-key")
	}
	return nil
}

// configure checks the flags and reads the files that they name.
func (c *command) configure() (options arena.Options, config transport.ServerConfig, err error) {
	if err = c.check(); err != nil {
		return options, config, err
	}
	options = arena.Options{NPCs: 6, ViewRadius: c.ViewRadius, Seed: uint64(time.Now().UnixNano())}
	if c.Trace != "" {
		options.NPCs = 0
		if options.Trace, err = arena.LoadTrace(c.Trace); err != nil {
			return options, config, err
		}
	} else if c.NPCs != nil {
		options.NPCs = *c.NPCs
	}

	config = transport.ServerConfig{
		Listen: c.Listen, StateDir: c.State, CertFile: c.Cert, KeyFile: c.Key, Drain: c.Drain,
		Match: netcode.ServerConfig{
			Level: options.Level(), TickRate: c.TickRate, SnapshotEvery: c.SnapshotEvery, MaxRewind: c.MaxRewind,
			MaxPlayers: c.Limits.RoomSize.orDefault(),
		},
	}
	if c.State == "" {
		folder, err := os.UserConfigDir()
		if err != nil {
			return options, config, fmt.Errorf("there is nowhere to keep the certificate (%w); give --state", err)
		}
		config.StateDir = filepath.Join(folder, "hindsight")
	}
	if c.TokenKey != nil {
		keys, err := token.LoadKeys(*c.TokenKey)
		if err != nil {
			return options, config, fmt.Errorf("--token-key: %w", err)
		}
		config.Admit = keys.Admit(c.TokenAudience)
	}
	config.Limits, err = c.Limits.transport()
	return options, config, err
}
