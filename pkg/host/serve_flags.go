package host

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/alecthomas/kong"

	"github.com/hindsight/hindsight/pkg/token"
	"github.com/hindsight/hindsight/pkg/transport"
)

const maxCount = 1_000_000_000

// defaultsOf lets --help show the game's own defaults where it has them.
func defaultsOf(config transport.ServerConfig) kong.Vars {
	return kong.Vars{
		"listen":          cmp.Or(config.Listen, ":4433"),
		"tick_rate":       strconv.Itoa(cmp.Or(config.Match.TickRate, 20)),
		"snapshot_every":  strconv.Itoa(cmp.Or(config.Match.SnapshotEvery, 1)),
		"max_rewind":      cmp.Or(config.Match.MaxRewind, 500*time.Millisecond).String(),
		"room_size":       strconv.Itoa(cmp.Or(config.Match.MaxPlayers, 256)),
		"spectators":      strconv.Itoa(config.Match.MaxSpectators),
		"spectator_delay": config.Match.SpectatorDelay.String(),
		"drain":           config.Drain.String(),
		"agones_idle":     defaultAgonesIdle.String(),
	}
}

// accessFlags say where the server is, how it proves itself and who may join.
type accessFlags struct {
	Listen    string `default:"${listen}" placeholder:"ADDR" help:"UDP address to listen on (${default}); port 0 picks a free one."`
	Advertise string `placeholder:"HOST[:PORT]" help:"The address that clients reach this server at, for the join command it prints and for WebTransport."`
	State     string `placeholder:"DIR" help:"Where the self-signed certificate and the stateless reset key are kept (in the user's config folder)."`
	Cert      string `placeholder:"FILE" help:"A PEM certificate to use instead of the self-signed one. --web then serves HTTPS."`
	Key       string `placeholder:"FILE" help:"That certificate's PEM key."`

	// A pointer, so that an empty value is an error and not an open server.
	TokenKey      *string `placeholder:"FILE" help:"Admit only clients with a join token signed by a key in this file; see hindsight token."`
	TokenAudience string  `placeholder:"NAME" help:"Admit only tokens that were made for this name."`
	TokenOnce     bool    `help:"Let each token admit one player only, who can still reconnect."`

	tokens admission // set by Apply
}

func (f *accessFlags) Apply(config *transport.ServerConfig) error {
	config.Listen, config.StateDir = f.Listen, cmp.Or(f.State, config.StateDir)
	if f.Cert != "" || f.Key != "" {
		config.CertFile, config.KeyFile = f.Cert, f.Key
	}
	if f.TokenKey == nil {
		if f.TokenAudience != "" || f.TokenOnce {
			return errors.New("each of --token-audience and --token-once needs --token-key")
		}
		return nil
	}
	keys, err := token.LoadKeys(*f.TokenKey)
	if err != nil {
		return fmt.Errorf("--token-key: %w", err)
	}
	f.tokens = keys.Admit(f.TokenAudience)
	if f.TokenOnce {
		f.tokens = keys.AdmitOnce(f.TokenAudience)
	}
	return nil
}

// matchFlags are the timings and the spectators, which a demo takes too.
type matchFlags struct {
	TickRate      int            `default:"${tick_rate}" placeholder:"HZ" help:"Ticks a second, from 10 to 128 (${default})."`
	SnapshotEvery int            `default:"${snapshot_every}" placeholder:"N" help:"Ticks per snapshot (${default})."`
	MaxRewind     time.Duration  `default:"${max_rewind}" placeholder:"D" help:"Refuse shots from frames older than this (${default})."`
	MaxInputDelay *time.Duration `placeholder:"D" help:"The most input delay that a client gets, up to 1s (the rewind limit); 0s for none."`

	Spectators     int           `default:"${spectators}" placeholder:"N" help:"How many may come only to watch a room (${default})."`
	SpectatorDelay time.Duration `default:"${spectator_delay}" placeholder:"D" help:"How late they see the match, up to 5m (${default})."`
}

func (f *matchFlags) Apply(config *transport.ServerConfig) error {
	if f.TickRate <= 0 || f.SnapshotEvery <= 0 || f.MaxRewind <= 0 {
		return errors.New("--tick-rate, --snapshot-every and --max-rewind must be more than zero")
	}
	config.Match.TickRate, config.Match.SnapshotEvery, config.Match.MaxRewind = f.TickRate, f.SnapshotEvery, f.MaxRewind
	config.Match.MaxSpectators, config.Match.SpectatorDelay = f.Spectators, f.SpectatorDelay
	if delay := f.MaxInputDelay; delay != nil {
		if *delay < 0 || *delay > time.Second {
			return errors.New("--max-input-delay must be from 0s to 1s")
		}
		config.Match.MaxInputDelay = cmp.Or(*delay, -1)
	}
	return nil
}

type operationFlags struct {
	Log        string        `placeholder:"FILE" help:"Append the JSON lines here instead of to standard output. SIGHUP reopens it."`
	HTTP       string        `placeholder:"ADDR" help:"Serve /metrics, /healthz and /readyz here, to anyone who can reach it."`
	Pprof      bool          `help:"Serve /debug/pprof/ there too."`
	Duration   time.Duration `placeholder:"D" help:"Stop cleanly after this long."`
	Drain      time.Duration `default:"${drain}" placeholder:"D" help:"On stopping, refuse newcomers and let players stay up to this long (${default})."`
	AgonesIdle time.Duration `default:"${agones_idle}" placeholder:"D" help:"In an Agones fleet, stop when allocated and empty for this long (${default})."`
}

func (f *operationFlags) Apply(config *transport.ServerConfig) error {
	switch {
	case f.Duration < 0, f.Drain < 0:
		return errors.New("--duration and --drain must not be negative")
	case f.AgonesIdle <= 0:
		return errors.New("--agones-idle must be more than zero")
	case f.Pprof && f.HTTP == "":
		return errors.New("--pprof needs --http")
	}
	config.Drain = f.Drain
	return nil
}

// limitFlags leave the defaults to the game, and to the packages that enforce them: nil is a flag that was not given.
type limitFlags struct {
	RoomSize         *count         `placeholder:"N" help:"Players in one room (${room_size})."`
	MaxPlayers       *count         `placeholder:"N" help:"Players in all rooms (1024)."`
	MaxPerAddress    *count         `placeholder:"N" help:"Players from one IPv4 address or IPv6 /64 (320)."`
	MaxRooms         *count         `placeholder:"N" help:"Rooms (64)."`
	MaxHandshakes    *count         `placeholder:"N" help:"Handshakes under way (256); one address may have a quarter."`
	HandshakeTimeout *time.Duration `placeholder:"D" help:"From a connection's first packet to its hello (10s)."`
	HandshakeRate    *count         `placeholder:"N" help:"New connections a second from one proven address (50)."`
	ValidateAbove    *count         `placeholder:"N" help:"With this many handshakes under way, a new one must prove its address (16)."`
	PacketRate       *count         `placeholder:"N" help:"Datagrams a second from one client (400 + 4 × the tick rate)."`
	MessageRate      *count         `placeholder:"N" help:"Reliable messages a second from one client (500)."`
	ByteRate         *count         `placeholder:"N" help:"Their bytes a second (131072)."`
	MaxStreams       *count         `placeholder:"N" help:"Reliable messages on their way from one client at once (16)."`
	Grace            *time.Duration `placeholder:"D" help:"How long a lost player's place is kept (15s); 0s for not at all."`
}

func (f *limitFlags) Apply(config *transport.ServerConfig) error {
	limits := &config.Limits
	for limit, flag := range map[*int]*count{
		&config.Match.MaxPlayers: f.RoomSize, &limits.Players: f.MaxPlayers, &limits.PerAddress: f.MaxPerAddress, &limits.Rooms: f.MaxRooms,
		&limits.Handshakes: f.MaxHandshakes, &limits.HandshakeRate: f.HandshakeRate, &limits.ValidateAbove: f.ValidateAbove,
		&limits.PacketRate: f.PacketRate, &limits.MessageRate: f.MessageRate, &limits.ByteRate: f.ByteRate, &limits.Streams: f.MaxStreams,
	} {
		if flag != nil {
			*limit = int(*flag)
		}
	}
	if f.HandshakeTimeout != nil {
		if limits.HandshakeTimeout = *f.HandshakeTimeout; limits.HandshakeTimeout <= 0 {
			return errors.New("--handshake-timeout must be more than zero")
		}
	}
	if f.Grace != nil {
		limits.Grace = cmp.Or(*f.Grace, -1)
	}
	return nil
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
