// Command wasm is the arena's client as a browser runs it. The server compiles it to WebAssembly for the page.
package main

import (
	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/internal/arena/bot"
	"github.com/hindsight/hindsight/pkg/bind"
	"github.com/hindsight/hindsight/pkg/netcode"
)

type (
	frame = netcode.Frame[arena.State]
	turn  = bind.Turn[arena.Input]
)

func main() {
	bots := map[string]bind.NewBot[arena.State, arena.Input]{}
	for _, kind := range []bot.Kind{bot.Perfect, bot.Wide, bot.Human, bot.Idle} {
		bots[string(kind)] = func(seed uint64, _ netcode.Outbox) func(*frame) turn {
			mind := bot.New(kind, seed)
			return func(f *frame) turn {
				shot, _ := mind.Play(f)
				return turn{Input: mind.Input, Shot: shot.Number, Target: shot.Target}
			}
		}
	}
	bind.Program[arena.State, arena.Input]{Game: arena.Options{}.Game(), Bots: bots}.Main()
}
