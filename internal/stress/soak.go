package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/internal/arena/bot"
	"github.com/hindsight/hindsight/internal/arena/program"
	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/transport"
)

type soakCommand struct {
	Bots     int           `default:"64" help:"Bots at a time."`
	Duration time.Duration `default:"10m" help:"How long they come and go."`
	Seed     uint64        `default:"1" help:"Decides their fates and the link's losses."`
}

// mostRefusedInSoak is twice what `awful` costs a steady player, since these bots also join, lose their link
// for seconds and fire on.
const mostRefusedInSoak = 0.03

// cable is a socket that can be pulled out, so that the server hears no more of it.
type cable struct {
	net.PacketConn
	pulled atomic.Bool
}

func (c *cable) WriteTo(packet []byte, to net.Addr) (int, error) {
	if c.pulled.Load() {
		return len(packet), nil
	}
	return c.PacketConn.WriteTo(packet, to)
}

func (c *cable) SetReadBuffer(int) error  { return nil }
func (c *cable) SetWriteBuffer(int) error { return nil }

// live plays one bot for 10 to 50 s. Then it quits, is killed, or loses its link and comes back.
func live(ctx context.Context, config transport.ClientConfig, log *zap.Logger, random *rand.Rand) error {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	link := &cable{PacketConn: socket}
	config.Conn, config.Reconnect, config.Play.Room = link, true, []string{"", "", "", "east", "west", fmt.Sprint(random.Uint32())}[random.IntN(6)]
	span, fate := time.Duration(10+random.IntN(40))*time.Second, random.IntN(5)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		defer stop()
		pause(ctx, span)
		switch fate {
		case 0, 1:
			link.pulled.Store(true)
		case 2:
			link.pulled.Store(true)
			pause(ctx, 13*time.Second)
			link.pulled.Store(false)
			pause(ctx, 20*time.Second)
		}
	}()
	return program.Squad(bot.Perfect, 1, 30, host.Session{Config: config, Log: log}).Run(ctx)
}

func (c *soakCommand) Run(ctx context.Context) error {
	awful, err := netsim.ProfileNamed("awful")
	if err != nil {
		return err
	}
	records := newLedger()
	stopServer, err := startServer(records)
	if err != nil {
		return err
	}
	config := records.client
	relay, err := netsim.ListenRelay("127.0.0.1:0", config.Server, awful, c.Seed)
	if err != nil {
		return errors.Join(err, stopServer())
	}
	config.Server = relay.Addr().String()
	log := eventlog.New(records.writer())
	before, _ := records.latest()

	playing, stop := context.WithCancel(ctx)
	defer stop()
	var bots sync.WaitGroup
	var lives, failures atomic.Int64
	for n := range c.Bots {
		bots.Go(func() {
			random := rand.New(rand.NewPCG(c.Seed, uint64(n)))
			for pause(playing, time.Duration(n)*50*time.Millisecond); playing.Err() == nil; lives.Add(1) {
				if err := live(playing, config, log.Logger, random); err != nil {
					failures.Add(1)
					fmt.Println("a bot failed:", err)
					pause(playing, time.Second)
				}
			}
		})
	}
	for elapsed := time.Duration(0); elapsed < c.Duration && ctx.Err() == nil; {
		step := min(time.Minute, c.Duration-elapsed)
		pause(ctx, step)
		elapsed += step
		s, _ := records.latest()
		fmt.Printf("%6v  %3d players  %2d rooms  %4d goroutines  %5.1f MB live\n", elapsed, s.Players, s.Rooms, s.Goroutines, s.HeapMB)
	}
	_, busySamples := records.latest()
	stop()
	bots.Wait()
	// Long enough for the last killed bot to time out and for its place to be given up.
	pause(ctx, 45*time.Second)
	after, _ := records.latest()
	if err := errors.Join(log.Close(), stopServer(), relay.Close(), ctx.Err()); err != nil {
		return err
	}

	var found checks
	up, down := relay.Stats()
	final := records.final
	found.that(up.Lost > 0 && down.Lost > 0, "link impaired", "%d of %d packets lost", up.Lost+down.Lost, up.Sent+down.Sent)
	found.that(final.Disconnects[transport.Quit] > 0 && final.Disconnects[transport.Timeout] > 0 && final.Reconnects > 0, "churn",
		"%d bots, of which %d failed; %d quits, %d timeouts, %d reconnects",
		lives.Load(), failures.Load(), final.Disconnects[transport.Quit], final.Disconnects[transport.Timeout], final.Reconnects)
	// The first quarter is left out, since the number of places being kept is still rising.
	quarter := max(busySamples/4, 1)
	early, late := medianHeap(records.samples[quarter:2*quarter]), medianHeap(records.samples[busySamples-quarter:busySamples])
	found.that(late < early*1.1 && after.HeapMB < before.HeapMB+early/4, "memory flat",
		"%.1f MB live before, %.1f in the second quarter, %.1f in the last, %.1f after", before.HeapMB, early, late, after.HeapMB)
	found.that(after.Goroutines <= before.Goroutines && after.Players+after.Connections == 0 && after.Rooms == 1, "nothing left over",
		"%d goroutines before and %d after; %d players, %d connections, %d room", before.Goroutines, after.Goroutines, after.Players, after.Connections, after.Rooms)
	records.checkShots(&found, mostRefusedInSoak)
	records.checkMemory(&found)
	return found.err()
}

func medianHeap(samples []sample) float64 {
	heaps := make([]float64, len(samples))
	for i := range samples {
		heaps[i] = samples[i].HeapMB
	}
	slices.Sort(heaps)
	return heaps[len(heaps)/2]
}
