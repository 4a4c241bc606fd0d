package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/netsim"
)

type relayCmd struct {
	Listen   string        `required:"" placeholder:"ADDR" help:"UDP address for clients; port 0 picks a free one."`
	To       string        `required:"" placeholder:"ADDR" help:"UDP address of the server."`
	Link     string        `default:"reference" placeholder:"PROFILE" help:"The link: ${links} (${default})."`
	Seed     uint64        `default:"1" help:"Seed for the links' random choices."`
	Duration time.Duration `placeholder:"D" help:"Stop after this long; by default, run until interrupted."`
}

func (c *relayCmd) Run(ctx context.Context) error {
	profile, err := netsim.ProfileNamed(c.Link)
	if err != nil {
		return host.Usage(fmt.Errorf("--link: %w", err))
	}
	if c.Duration < 0 {
		return host.Usage(fmt.Errorf("--duration: %v is negative", c.Duration))
	}
	relay, err := netsim.ListenRelay(c.Listen, c.To, profile, c.Seed)
	if isWrongAddress(err) {
		return host.Usage(err)
	}
	if err != nil {
		return err
	}
	fmt.Printf("relaying UDP from %s to %s\neach client, each way: %s\n", relay.Addr(), c.To, profile)

	var timeUp <-chan time.Time
	if c.Duration > 0 {
		timeUp = time.After(c.Duration)
	}
	select {
	case <-ctx.Done():
	case <-timeUp:
	}

	err = relay.Close()
	up, down := relay.Stats()
	printLinkCounts("to the server", up)
	printLinkCounts("to clients", down)
	return err
}

// isWrongAddress tells a mistyped flag from a busy port or a name server that is down.
func isWrongAddress(err error) bool {
	var lookup *net.DNSError
	return errors.As(err, new(*net.AddrError)) || errors.As(err, &lookup) && lookup.IsNotFound
}

func printLinkCounts(direction string, s netsim.LinkStats) {
	fmt.Printf("%s: %d sent, %d delivered, %d lost, %d overflowed, %d duplicated, %d reordered\n",
		direction, s.Sent, s.Delivered, s.Lost, s.Overflowed, s.Duplicated, s.Reordered)
}
