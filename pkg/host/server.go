package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/host/internal/agones"
	"github.com/hindsight/hindsight/pkg/host/internal/ops"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

const defaultAgonesIdle = 2 * time.Minute

// Server is a [transport.Server] with what it takes to operate one; see docs/operations.md.
// Only Game is required.
type Server[S, I any] struct {
	Game   func(room string) netcode.Game[S, I]
	Config transport.ServerConfig // but for its Log
	Log    *eventlog.Log
	// Tokens checks join tokens, before Config.Admit is asked. Package token makes such a function.
	Tokens func(context.Context, *transport.Request) error

	HTTP    string // a TCP address for /metrics, /healthz and /readyz
	Pprof   bool   // serves /debug/pprof/ there too
	Metrics []prometheus.Collector

	// Web is a TCP address for browsers, which get the Site's files, if any, and their sessions; see
	// docs/web-server.md. With Config.CertFile it serves HTTPS.
	Web  string
	Site fs.FS

	// Record is a folder in which each match is recorded, and RecordLimit a bound on the bytes there; see docs/replays.md.
	Record      string
	RecordLimit int64

	// AgonesIdle is how long a server in an Agones fleet may be allocated and empty before it stops: 2 minutes.
	AgonesIdle time.Duration
	// Listening is called once players can join. The link is Web's URL, if any. It returns how they do that, for the log.
	Listening func(addr net.Addr, fingerprint, link string) (join string)

	_ [0]func() // so that fields can be added: no unkeyed literals
}

// Run serves until the context ends or the fleet has no more use for the server. Then it drains, and
// logs its totals.
func (s Server[S, I]) Run(ctx context.Context) error {
	sidecar, err := agones.Find()
	if err != nil {
		return Usage(err)
	}
	if s.Log == nil {
		s.Log = eventlog.New(io.Discard)
		defer s.Log.Close()
	}
	recordings, err := record(&s.Config, s.Record, s.RecordLimit, s.Log.Logger)
	if err != nil {
		return err
	}
	var server *transport.Server[S, I]
	totals := func() ops.Totals { return ops.Totals{Stats: server.Stats(), Recordings: recordings.stats()} }
	monitor := ops.NewMonitor(s.Config.Observer)
	monitor.Count(totals, s.Log.Dropped)
	if err := monitor.Add(s.Metrics); err != nil {
		return err
	}
	var probes net.Listener
	if s.HTTP != "" {
		if probes, err = listenTCP("--http", s.HTTP); err != nil {
			return err
		}
		defer probes.Close()
	}
	browsers, err := openWeb(s.Web, s.Site, &s.Config)
	if err != nil {
		return err
	} else if browsers != nil {
		defer browsers.Close()
	}
	s.Config.Log, s.Config.Observer, s.Config.Admit = s.Log.Logger, monitor.Observer, inTurn(s.Tokens, s.Config.Admit)
	if server, err = transport.Listen(s.Game, s.Config); err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	fields := []zap.Field{zap.Stringer("addr", server.Addr()), zap.String("fingerprint", server.Fingerprint())}
	var link string
	if browsers != nil {
		defer browsers.serve(server.WebHandler())()
		link, fields = browsers.link, append(fields, zap.String("web", browsers.link))
	}
	if s.Listening != nil {
		fields = append(fields, zap.String("join", s.Listening(server.Addr(), server.Fingerprint(), link)))
	}
	fields = append(fields, zap.Bool("tokens", s.Tokens != nil))
	if probes != nil {
		defer ops.Serve(probes, monitor.Handler(ctx, s.Pprof))()
		fields = append(fields, zap.Stringer("http", probes.Addr()))
	}
	s.Log.Info("listening", fields...)

	leaveFleet := func() {}
	if sidecar != nil {
		leaveFleet = sidecar.Attend(agones.Game{
			Fingerprint: server.Fingerprint(), Healthy: monitor.Healthy, Players: monitor.Players,
			IdleLimit: cmp.Or(s.AgonesIdle, defaultAgonesIdle), Stop: stop,
		}, s.Log.Logger)
	}
	err = server.Run(ctx)
	recordings.finish()
	leaveFleet()
	ops.LogSummary(s.Log.Logger, totals())
	return err
}

type admission = func(context.Context, *transport.Request) error

// inTurn admits those whom both admit. Either may be nil.
func inTurn(first, second admission) admission {
	if first == nil {
		return second
	}
	return func(ctx context.Context, request *transport.Request) error {
		if err := first(ctx, request); err != nil || second == nil {
			return err
		}
		return second(ctx, request)
	}
}

// listenTCP tells a mistyped address from a busy one.
func listenTCP(flag, address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err == nil {
		return listener, nil
	}
	err = fmt.Errorf("%s: %w", flag, err)
	if errors.As(err, new(*net.AddrError)) || errors.As(err, new(*net.DNSError)) {
		return nil, Usage(err)
	}
	return nil, err
}
