package bench

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/internal/arena/bot"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// Players join over the first second.
	joinTicks = tickRate
)

// lane is one direction of a guest's connection. What is reliable is delayed alike, and never lost.
type lane struct{ datagrams, stream *netsim.Link[[]byte] }

func newLane(delay time.Duration, seed uint64) lane {
	return lane{
		netsim.NewLink[[]byte](netsim.Profile{Delay: delay, Jitter: delay / 10, Loss: lossShare}, seed),
		netsim.NewLink[[]byte](netsim.Profile{Delay: delay}, seed),
	}
}

func (l lane) send(now time.Duration, packet netcode.Packet) {
	link := l.stream
	if packet.Delivery == netcode.Latest || packet.Delivery == netcode.Unreliable {
		link = l.datagrams
	}
	link.Send(now, len(packet.Data), bytes.Clone(packet.Data))
}

func (l lane) deliver(now time.Duration, receive func(arrived time.Duration, packet []byte)) {
	for _, link := range [...]*netsim.Link[[]byte]{l.stream, l.datagrams} {
		for packet, at, ok := link.Receive(now); ok; packet, at, ok = link.Receive(now) {
			receive(at, packet)
		}
	}
}

// guest is a perfect bot with a real client.
type guest struct {
	client    *netcode.Client[arena.State, arena.Input]
	mind      *bot.Bot
	up, down  lane
	nextFrame time.Duration
}

func newGuest(n int, now time.Duration) (*guest, error) {
	client, err := netcode.NewClient(now, arena.Options{}.Game(), netcode.ClientConfig{Name: string(bot.Perfect), Protocol: wire.LatestVersion})
	delay, seed := roundTrip(n)/2, uint64(n)
	return &guest{
		client: client, mind: bot.New(bot.Perfect, seed), up: newLane(delay, 2*seed), down: newLane(delay, 2*seed+1),
		nextFrame: now + frameTime*time.Duration(n%31)/31,
	}, err
}

func (g *guest) playUntil(end time.Duration) {
	for ; g.nextFrame < end; g.nextFrame += frameTime {
		g.down.deliver(g.nextFrame, func(arrived time.Duration, packet []byte) {
			_ = g.client.Receive(arrived, packet) // check reads the client's count
		})
		g.mind.Play(g.client.Update(g.nextFrame, g.mind.Input))
		for _, packet := range g.client.Packets() {
			g.up.send(g.nextFrame, packet)
		}
	}
}

// record plays the match in virtual time, and writes its tape.
func (r Room) record(ctx context.Context, out io.Writer) error {
	server, err := newRoomServer(r.Level, r.Players)
	if err != nil {
		return err
	}
	defer server.log.Close()
	tape, header := gob.NewEncoder(out), tapeHeader{r.Level, r.Players, int(r.Settle / tickTime), int(r.Duration / tickTime)}
	if err := tape.Encode(header); err != nil {
		return err
	}
	var guests []*guest // in order of id
	for tick := 1; tick <= header.Settling+header.Measured; tick++ {
		now, taken := server.Next(), tapeTick{}
		playAll(guests, now)
		for n, g := range guests {
			g.up.deliver(now, func(at time.Duration, packet []byte) {
				taken.Arrivals = append(taken.Arrivals, arrival{at, wire.PlayerID(n + 1), packet})
			})
		}
		for len(guests) < r.Players*min(tick, joinTicks)/joinTicks {
			g, err := newGuest(len(guests), now-roundTrip(len(guests))/2)
			if err != nil {
				return err
			}
			guests, taken.Arrivals = append(guests, g), append(taken.Arrivals, arrival{At: now, Data: bytes.Clone(g.client.Packets()[0].Data)})
		}
		sent, err := server.tick(taken.Arrivals)
		for _, packet := range sent {
			guests[packet.To-1].down.send(now, packet)
		}
		taken.Sent = checksum(sent)
		if err := errors.Join(err, tape.Encode(taken), ctx.Err()); err != nil {
			return err
		}
	}
	return check(guests)
}

// playAll uses every core. Between two ticks no guest depends on another.
func playAll(guests []*guest, until time.Duration) {
	var all sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		all.Go(func() {
			for n := first; n < len(guests); n += workers {
				guests[n].playUntil(until)
			}
		})
	}
	all.Wait()
}

func check(guests []*guest) error {
	lost := 0
	for n, g := range guests {
		if stats := g.client.Stats(); stats.BadPackets > 0 || stats.Snapshots == 0 {
			return fmt.Errorf("%w: client %d decoded %d snapshots, and refused %d packets", errVoid, n+1, stats.Snapshots, stats.BadPackets)
		}
		lost += g.down.datagrams.Stats().Lost
	}
	return happened("a lost snapshot", float64(lost))
}
