// Command client is the gallery with a fault in it: its Step follows a nil pointer for a player who walks straight up.
package main

import (
	"github.com/hindsight/hindsight/internal/testkit/gallery"
	"github.com/hindsight/hindsight/pkg/bind"
	"github.com/hindsight/hindsight/pkg/bind/replays"
	"github.com/hindsight/hindsight/pkg/netcode"
)

var nowhere *int

func main() {
	game := gallery.New(0)
	step := game.Step
	game.Step = func(w *netcode.World[gallery.State], e *netcode.Entity[gallery.State], in gallery.Input) {
		if in.Walk.Z > 4 {
			*nowhere++
		}
		step(w, e, in)
	}
	bind.Program[gallery.State, gallery.Input]{Game: game, Replays: replays.Open[gallery.State, gallery.Input]}.Main()
}
