// Command client is the game as a browser or an engine runs it. The server compiles it to WebAssembly for the page,
// and `build c` to a shared library.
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
