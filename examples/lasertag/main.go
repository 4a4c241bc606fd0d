// Command lasertag is a whole networked game for the terminal: tag the others before they tag you.
//
//	go run ./examples/lasertag demo --play
package main

import "github.com/hindsight/hindsight/pkg/host"

func main() {
	host.Program[State, Input]{
		Name: "lasertag",
		Game: newGame,
		Bots: []host.Bot[State, Input]{{Name: "tagger", New: newTagger, InDemo: 6, Opponents: 3}},
		Play: play,
	}.Main()
}
