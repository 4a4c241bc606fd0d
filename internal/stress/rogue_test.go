package main

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/internal/arena/bot"
	"github.com/hindsight/hindsight/internal/arena/program"
	"github.com/hindsight/hindsight/internal/testkit/virtualnet"
	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/transport"
)

func TestEachMisbehaviourIsStoppedWithAReasonWhileABotPlaysOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var network virtualnet.Network
		near, records := netsim.Profile{Delay: 5 * time.Millisecond}, newLedger()
		log, options := eventlog.New(records.writer()), arena.Options{NPCs: 6}
		server, err := transport.Listen(options.RoomGame, transport.ServerConfig{
			Conn: network.Listen("127.0.0.1:4433", netsim.Profile{}), Log: log.Logger,
			Match: options.Configure(netcode.ServerConfig{}), Limits: transport.Limits{PerAddress: 3, Handshakes: 64},
		})
		if err != nil {
			t.Fatal(err)
		}
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { _ = server.Run(ctx) })
		for n, m := range misbehaviours {
			socket := network.Listen(hostOf(n)+":1000", near)
			r := &rogue{ctx: ctx, transport: &quic.Transport{Conn: socket}, server: server.Addr(), crowdSize: 18}
			running.Go(func() {
				_ = m.act(r)
				<-ctx.Done()
				_ = r.transport.Close()
			})
		}
		honest := transport.ClientConfig{Server: server.Addr().String(), Fingerprint: server.Fingerprint(), Conn: network.Listen("127.0.0.1:1000", near)}
		if err := program.Squad(bot.Perfect, 1, 30, host.Session{Config: honest, Log: log.Logger, Duration: 36 * time.Second}).Run(ctx); err != nil {
			t.Error(err)
		}
		stop()
		running.Wait()
		_ = log.Close()
		time.Sleep(time.Minute) // for QUIC's closed connections

		for n, m := range misbehaviours {
			if records.reason(hostOf(n), m.logged) == "" {
				t.Errorf("%s: want %q among %v", m.name, m.logged, records.reasons[hostOf(n)])
			}
		}
		var found checks
		records.final.Stats = server.Stats()
		if records.checkShots(&found, 0.01); found.err() != nil {
			t.Error(found.err())
		}
	})
}
