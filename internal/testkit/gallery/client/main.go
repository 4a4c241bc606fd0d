// Command client is the gallery for other languages.
package main

import (
	"github.com/hindsight/hindsight/internal/testkit/gallery"
	"github.com/hindsight/hindsight/pkg/bind"
	"github.com/hindsight/hindsight/pkg/bind/replays"
	"github.com/hindsight/hindsight/pkg/netcode"
)

type (
	frame = netcode.Frame[gallery.State]
	turn  = bind.Turn[gallery.Input]
)

func perfect(f *frame) (t turn) {
	if aim, target := gallery.AimAtRunner(f); target != 0 {
		t.Shot, _ = f.Shoot(aim)
		t.Target = target
	}
	return t
}

func main() {
	bind.Program[gallery.State, gallery.Input]{
		Game:    gallery.New(0),
		Replays: replays.Open[gallery.State, gallery.Input],
		Bots: map[string]bind.NewBot[gallery.State, gallery.Input]{
			"perfect": func(uint64, netcode.Outbox) func(*frame) turn { return perfect },
		},
	}.Main()
}
