// Command web is the server of a first-person game whose page is TypeScript on three.js. README.md says how to run it.
package main

import (
	"log"

	"github.com/hindsight/hindsight/examples/web/art"
	"github.com/hindsight/hindsight/examples/web/game"
	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

func main() {
	yard, err := level.Load(art.Level(), "yard.glb")
	if err != nil {
		log.Fatal(err)
	}
	host.Program[game.State, game.Input]{
		Name:   "yard",
		Game:   func(string) netcode.Game[game.State, game.Input] { return game.New() },
		Bots:   []host.Bot[game.State, game.Input]{{Name: "marksman", New: game.NewMarksman}},
		Config: transport.ServerConfig{Match: netcode.ServerConfig{Mesh: yard}},
	}.Main(host.Build())
}
