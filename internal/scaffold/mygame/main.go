// Command mygame is a small shooter on Hindsight: players hunt drones. README.md says how to run it.
package main

import (
	"embed"
	"errors"
	"io/fs"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"

	"github.com/hindsight/hindsight/internal/scaffold/mygame/game"
)

//go:embed page
var files embed.FS

// settings are the game's own flags. This one is --drones, or HINDSIGHT_DRONES.
type settings struct {
	Drones int `default:"6" placeholder:"N" help:"Drones in each room (${default})."`
}

// Apply is called once the flags are set, before the server starts.
func (s *settings) Apply(*transport.ServerConfig) error {
	if s.Drones < 0 || s.Drones > 1000 {
		return errors.New("--drones must be from 0 to 1000")
	}
	return nil
}

// dronesDowned is the game's own metric, which the server shows beside Hindsight's.
var dronesDowned = prometheus.NewCounter(prometheus.CounterOpts{
	Name: "game_drones_downed_total",
	Help: "Drones that players have shot down.",
})

func main() {
	var flags settings
	page, _ := fs.Sub(files, "page")
	host.Program[game.State, game.Input]{
		Name: "mygame",
		Game: func(string) netcode.Game[game.State, game.Input] {
			return game.New(game.Settings{Drones: flags.Drones, OnDowned: dronesDowned.Inc})
		},
		Bots:        []host.Bot[game.State, game.Input]{{Name: "hunter", New: game.NewHunter}},
		Page:        page,
		Wasm:        "github.com/hindsight/hindsight/internal/scaffold/mygame/client",
		ServerFlags: &flags,
		Metrics:     []prometheus.Collector{dronesDowned},
	}.Main(host.Build())
}
