// Command client is the game as a browser runs it. The server compiles it to WebAssembly for the page.
package main

import (
	"github.com/hindsight/hindsight/pkg/bind"

	"github.com/hindsight/hindsight/internal/scaffold/mygame/game"
)

func main() {
	bind.Program[game.State, game.Input]{
		Game: game.New(game.Settings{}),
		Bots: map[string]bind.NewBot[game.State, game.Input]{"hunter": game.NewHunter},
	}.Main()
}
