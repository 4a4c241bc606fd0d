package netcode_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/wire"
)

func TestEveryEffectOfABurstHasItsTextAndItems(t *testing.T) {
	const burst = 200
	for _, link := range []string{"reference", "mobile"} {
		o := newOutpost(t, outpostGame())
		p, _ := o.join(named(t, link))
		whole := map[string]bool{}
		p.OnFrame = func(f *outpostFrame) {
			for _, e := range f.Effects {
				if len(e.Rows) == 1 && e.Notice == fmt.Sprint("kill number ", e.Rows[0].Rounds) {
					whole[e.Notice] = true
				}
			}
		}
		for n := range burst {
			o.world.Effect(thing{Kind: board, Notice: fmt.Sprint("kill number ", n), Rows: []item{{Rounds: n}}})
		}
		if o.Run(6 * time.Second); len(whole) != burst || o.Server.Stats().DeferredEntities == 0 {
			t.Errorf("on %s, %d of %d effects were whole; %d updates were put off", link, len(whole), burst, o.Server.Stats().DeferredEntities)
		}
	}
}

func TestAnEffectTooLargeForADatagramStillPlays(t *testing.T) {
	o := newOutpost(t, outpostGame())
	p, _ := o.join(roundTrip(40 * ms))
	played := 0
	p.OnFrame = func(f *outpostFrame) { played += len(f.Effects) }
	image := make([]byte, 3*wire.MaxDatagram)
	for i := range image {
		image[i] = byte(i)
	}
	o.world.Effect(thing{Kind: board, Image: image})
	if o.Run(time.Second); played != 1 {
		t.Errorf("it played %d times", played)
	}
}
