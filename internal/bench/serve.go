package bench

import (
	"context"
	"fmt"
	"io"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

const anyPort = "127.0.0.1:0"

// yard is the arena as its server plays it, without the server's own targets: a mesh, two teams and damage.
var yard = arena.Options{Seed: 1}

func yardConfig(players int) netcode.ServerConfig {
	return yard.Configure(netcode.ServerConfig{MaxPlayers: players})
}

type arenaServer = transport.Server[arena.State, arena.Input]

// serveYard runs a server until stop is called. Shots are logged as usual, and only the last write is left out.
func serveYard(ctx context.Context, players, perRoom int, observer transport.Observer) (server *arenaServer, stop func() error, err error) {
	log := eventlog.New(io.Discard)
	server, err = transport.Listen(yard.RoomGame, transport.ServerConfig{
		Listen: anyPort, Log: log.Logger, Match: yardConfig(perRoom), Observer: observer,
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
