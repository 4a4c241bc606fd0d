package rollback_test

import (
	"fmt"
	"log"

	"github.com/hindsight/hindsight/pkg/netcode/determinism"
	"github.com/hindsight/hindsight/pkg/netcode/rollback"
	"github.com/hindsight/hindsight/pkg/wire"
)

// A tug of war: Ann plays on with a guess at Bob's input, and mends it when his packet comes.
func Example() {
	game := rollback.Game[int, int]{
		Input:  func(pull *int, f *wire.Fields) { f.Int("pull", pull, 0, 3) },
		Step:   func(rope *int, pulls []int) { *rope += pulls[0] - pulls[1] },
		Digest: func(rope *int) determinism.Digest { return determinism.Digest(0).Add(int64(*rope)) },
	}
	ann, err := rollback.New(game, 0, rollback.Config{Player: 0})
	if err != nil {
		log.Fatal(err)
	}
	bob, _ := rollback.New(game, 0, rollback.Config{Player: 1})

	for range 5 {
		_, _ = ann.Advance(1)
		_, _ = bob.Advance(3)
	}
	frame, rope := ann.State()
	fmt.Println("frame", frame, "guessed:", *rope)

	if err := ann.Receive(1, bob.Packet(0)); err != nil {
		log.Fatal(err)
	}
	frame, rope = ann.State()
	fmt.Println("frame", frame, "mended:", *rope, "after replaying", ann.Stats().Replayed)
	// Output:
	// frame 5 guessed: 5
	// frame 5 mended: -10 after replaying 5
}
