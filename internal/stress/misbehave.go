package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/hindsight/hindsight/internal/arena/bot"
	"github.com/hindsight/hindsight/internal/arena/program"
	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/host"
)

type misbehaveCommand struct {
	Bots     int           `default:"32" help:"Honest bots."`
	Duration time.Duration `default:"60s" help:"How long they play; at least 40s, for every time limit to pass."`
}

// hostOf gives each misbehaviour a loopback address, by which the log tells them apart.
func hostOf(n int) string { return fmt.Sprintf("127.0.0.%d", 10+n) }

// keepMisbehaving starts again a second after each time it is cut off.
func (r *rogue) keepMisbehaving(m misbehaviour) {
	for r.ctx.Err() == nil {
		_ = m.act(r) // what the server made of it is read from its log
		pause(r.ctx, time.Second)
	}
	_ = r.transport.Close()
	_ = r.transport.Conn.Close()
}

func (c *misbehaveCommand) Run(ctx context.Context) error {
	records := newLedger()
	stopServer, err := startServer(records)
	if err != nil {
		return err
	}
	log := eventlog.New(records.writer())
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var rogues sync.WaitGroup
	server, err := net.ResolveUDPAddr("udp", records.client.Server)
	for n := 0; n < len(misbehaviours) && err == nil; n++ {
		var socket net.PacketConn
		if socket, err = net.ListenPacket("udp", hostOf(n)+":0"); err == nil {
			r := &rogue{ctx: ctx, transport: &quic.Transport{Conn: socket}, server: server, crowdSize: 400}
			rogues.Go(func() { r.keepMisbehaving(misbehaviours[n]) })
		}
	}
	if err == nil {
		// The honest bots come second, so that they have to get in past the others.
		pause(ctx, 3*time.Second)
		err = program.Squad(bot.Perfect, c.Bots, 30, host.Session{Config: records.client, Log: log.Logger, Duration: c.Duration}).Run(ctx)
	}
	stop()
	rogues.Wait()
	if err := errors.Join(err, log.Close(), stopServer()); err != nil {
		return err
	}

	var found checks
	for n, m := range misbehaviours {
		reason := records.reason(hostOf(n), m.logged)
		found.that(reason != "", m.name, "%s", cmp.Or(reason, "nothing was logged with "+m.logged))
	}
	delete(records.reasons["127.0.0.1"], "quit: ")
	found.that(len(records.reasons["127.0.0.1"]) == 0, "honest bots", "%d played; refused, throttled or cut off: %v", c.Bots, records.reasons["127.0.0.1"])
	records.checkShots(&found, 0.01)
	records.checkMemory(&found)
	final := records.final
	late := float64(final.LateTicks+final.SkippedTicks) / float64(final.Ticks+final.SkippedTicks)
	found.that(late < 0.01, "late ticks", "%.2f%%: %d late and %d skipped of %d, in all rooms", 100*late, final.LateTicks, final.SkippedTicks, final.Ticks)
	return found.err()
}
