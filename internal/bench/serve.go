package bench

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

const (
	tickRate = 20
	tickTime = time.Second / tickRate
	anyPort  = "127.0.0.1:0"
	// lossShare is what the links of a busy server's players lose, each way.
	lossShare = 0.01
)

// rules has none of the server's own targets, so that every figure is a player.
var rules = arena.Options{Seed: 1}

// Level is where a benchmark's match is played: [arena.Yard], with a mesh and damage, or [arena.Open], with neither.
type Level string

func (l Level) config(players int) netcode.ServerConfig {
	config := netcode.ServerConfig{Level: arena.Open, MaxPlayers: players}
	if l == arena.Open {
		return config
	}
	return rules.Configure(config)
}

type arenaServer = transport.Server[arena.State, arena.Input]

// serve runs a server until stop is called. Shots are logged as usual, and only the last write is left out.
func (l Level) serve(ctx context.Context, players, perRoom int, observer transport.Observer) (server *arenaServer, stop func() error, err error) {
	log := eventlog.New(io.Discard)
	server, err = transport.Listen(rules.RoomGame, transport.ServerConfig{
		Listen: anyPort, Log: log.Logger, Match: l.config(perRoom), Observer: observer,
		Limits: transport.Limits{Players: players, PerAddress: players, Rooms: players},
	})
	if err != nil {
		log.Close()
		return nil, nil, err
	}
	serving, cancel := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() { served <- server.Run(serving) }()
	return server, func() error {
		defer log.Close()
		cancel()
		return <-served
	}, nil
}

// roomOf puts the first players in the default room, which would otherwise add idle ticks to the figures.
func roomOf(player, perRoom int) string {
	if player < perRoom {
		return ""
	}
	return fmt.Sprint("match-", player/perRoom)
}
