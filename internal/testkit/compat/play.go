package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/transport"
)

// rounds is how many shots are fired, and notes of each kind sent.
const rounds = 20

type player struct {
	*transport.Client[body, stride]
	fired, hits int
	echoes      map[netcode.Delivery][]int
}

func play(ctx context.Context, address, fingerprint string) error {
	relay, err := netsim.ListenRelay("127.0.0.1:0", address, netsim.Profile{Delay: 30 * time.Millisecond, Jitter: 5 * time.Millisecond}, 1)
	if err != nil {
		return err
	}
	defer relay.Close()
	client, err := transport.Dial(ctx, newGame(""), transport.ClientConfig{Server: relay.Addr().String(), Fingerprint: fingerprint})
	if err != nil {
		return err
	}
	defer client.Close()

	p, done := &player{Client: client, echoes: map[netcode.Delivery][]int{}}, false
	for frame := 0; err == nil && ctx.Err() == nil; frame++ {
		time.Sleep(time.Second / 60)
		if err = p.frame(frame >= 60 && frame%8 == 0); !done && p.finished() {
			done = true
			fmt.Println("done")
		}
	}
	why, _ := errors.AsType[*transport.DisconnectError](err)
	if !done || why == nil || why.Cause != transport.Shutdown || p.Stats().BadPackets > 0 || !slices.IsSorted(p.echoes[netcode.Ordered]) {
		return errors.Join(fmt.Errorf("%d hits, %d bad packets and the echoes %v", p.hits, p.Stats().BadPackets, p.echoes), err)
	}
	return nil
}

func (p *player) finished() bool {
	return p.hits == rounds && len(p.echoes[netcode.Ordered]) == rounds && len(p.echoes[netcode.Reliable]) == rounds &&
		len(p.echoes[netcode.Unreliable]) > rounds/2
}

// text makes the first reliable notes span many packets.
func text(delivery netcode.Delivery, n int) string {
	if n == 0 && delivery != netcode.Unreliable {
		return strings.Repeat("é", 7000)
	}
	return fmt.Sprint("note ", n)
}

func (p *player) frame(fire bool) error {
	frame, err := p.Update(stride{North: true})
	for _, verdict := range frame.Verdicts {
		if p.hits++; verdict.Outcome != lagcomp.Hit {
			return fmt.Errorf("a shot did not hit: %+v", verdict)
		}
	}
	for _, envelope := range frame.Messages {
		for delivery, kind := range notes {
			if echo, ok := kind.Open(envelope); ok && echo.Text == text(delivery, echo.N) {
				p.echoes[delivery] = append(p.echoes[delivery], echo.N)
			}
		}
	}
	at := slices.IndexFunc(frame.Entities, func(e netcode.Drawn[body]) bool { return e.Owner == 0 })
	if err != nil || !fire || at < 0 || p.fired == rounds {
		return err
	}
	target := frame.Entities[at].Position
	number, err := frame.Shoot(target.Sub(frame.Muzzle))
	printShot(number, lagcomp.Hit, target)
	for delivery, kind := range notes {
		err = errors.Join(err, kind.Send(p.Client, note{p.fired, text(delivery, p.fired)}))
	}
	p.fired++
	return err
}
