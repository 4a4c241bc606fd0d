// Command server runs the arena: an authoritative game server that logs the verdict on every shot.
package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"time"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/internal/agones"
	"github.com/hindsight/hindsight/internal/cli"
	"github.com/hindsight/hindsight/internal/ops"
	"github.com/hindsight/hindsight/pkg/transport"
)

func main() {
	cli.Main("server", "Runs the Hindsight arena. Every flag can also be set as HINDSIGHT_<FLAG>.", &command{})
}

func (c *command) Run(ctx context.Context) error {
	options, config, err := c.configure()
	if err != nil {
		return cli.Usage(err)
	}
	sidecar, err := agones.Find()
	if err != nil {
		return cli.Usage(err)
	}
	log, finish, err := cli.OpenLog(c.Log)
	if err != nil {
		return err
	}
	defer finish()
	monitor := ops.NewMonitor()
	config.Log, config.Observer = log.Logger, monitor.Observer
	server, err := transport.Listen(options.RoomGame, config)
	if err != nil {
		return err
	}
	monitor.Count(server.Stats, log.Dropped)

	if c.Drain > 0 {
		// Someone at a terminal should not have to sit out the drain.
		defer context.AfterFunc(ctx, func() { signal.Reset(os.Interrupt) })()
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if c.Duration > 0 {
		defer time.AfterFunc(c.Duration, stop).Stop()
	}

	join := c.joinCommand(server.Addr(), server.Fingerprint())
	fields := []zap.Field{
		zap.Stringer("addr", server.Addr()), zap.String("fingerprint", server.Fingerprint()), zap.String("join", join),
		zap.Bool("tokens", config.Admit != nil),
	}
	if c.HTTP != "" {
		listener, err := listenHTTP(c.HTTP)
		if err != nil {
			return err
		}
		defer ops.Serve(listener, monitor.Handler(ctx, c.Pprof))()
		fields = append(fields, zap.Stringer("http", listener.Addr()))
	}
	log.Info("listening", fields...)
	fmt.Fprintf(os.Stderr, "Join this server with:\n  %s\n", join)

	leaveFleet := func() {}
	if sidecar != nil {
		leaveFleet = sidecar.Attend(agones.Game{
			Fingerprint: server.Fingerprint(), Healthy: monitor.Healthy, Players: monitor.Players, IdleLimit: c.AgonesIdle, Stop: stop,
		}, log.Logger)
	}
	err = server.Run(ctx)
	leaveFleet()
	ops.LogSummary(log.Logger, server.Stats())
	return err
}

// listenHTTP tells a mistyped address from a busy one.
func listenHTTP(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err == nil {
		return listener, nil
	}
	err = fmt.Errorf("--http: %w", err)
	if errors.As(err, new(*net.AddrError)) || errors.As(err, new(*net.DNSError)) {
		return nil, cli.Usage(err)
	}
	return nil, err
}
