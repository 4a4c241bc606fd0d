// Command client is the game as a browser runs it.
package main

import (
	"github.com/hindsight/hindsight/examples/web/game"
	"github.com/hindsight/hindsight/pkg/bind"
)

func main() {
	bind.Program[game.State, game.Input]{
		Game: game.New(),
		Bots: map[string]bind.NewBot[game.State, game.Input]{"marksman": game.NewMarksman},
	}.Main()
}
