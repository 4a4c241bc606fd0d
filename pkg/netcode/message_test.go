package netcode_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

type note struct {
	N    int
	Text string
}

func noteFields(n *note, f *wire.Fields) {
	f.Int("n", &n.N, 0, 1<<20)
	f.Text("text", &n.Text, 2000)
}

var notes = []*netcode.Message[note]{
	netcode.NewMessage("unreliable", netcode.Unreliable, noteFields),
	netcode.NewMessage("reliable", netcode.Reliable, noteFields),
	netcode.NewMessage("ordered", netcode.Ordered, noteFields),
}

func TestMessagesKeepTheirPromisesBothWays(t *testing.T) {
	const count = 10_000
	var atServer, atClient [3][]int
	collect := func(into *[3][]int, m netcode.Envelope) {
		for i, kind := range notes {
			if n, ok := kind.Open(m); ok {
				into[i] = append(into[i], n.N)
			}
		}
	}
	g := ballGame()
	g.Messages = []netcode.MessageKind{notes[0], notes[1], notes[2]}
	g.Receive = func(_ *world, _ netcode.Player, m netcode.Envelope) { collect(&atServer, m) }
	r := newRig(t, g, netcode.ServerConfig{})
	p := r.join(named(t, "awful"))
	p.OnFrame = func(f *frame) {
		for _, m := range f.Messages {
			collect(&atClient, m)
		}
	}
	for n := range count {
		for _, kind := range notes {
			for _, to := range []netcode.Outbox{p.Client, r.Server.World().ToAll()} {
				if err := kind.Send(to, note{N: n}); err != nil {
					t.Fatal(err)
				}
			}
		}
		r.Run(10 * ms)
	}
	r.Run(30 * time.Second)
	for _, got := range [][3][]int{atServer, atClient} {
		once := func(ns []int) bool { return len(slices.Compact(slices.Sorted(slices.Values(ns)))) == len(ns) }
		if n := len(got[0]); n == count || n < count*8/10 || !once(got[0]) {
			t.Errorf("%d unreliable messages arrived", n)
		}
		if len(got[1]) != count || !once(got[1]) || slices.IsSorted(got[1]) {
			t.Errorf("%d reliable messages arrived; each once %v, in order %v", len(got[1]), once(got[1]), slices.IsSorted(got[1]))
		}
		if len(got[2]) != count || !once(got[2]) || !slices.IsSorted(got[2]) {
			t.Errorf("%d ordered messages arrived; in order %v", len(got[2]), slices.IsSorted(got[2]))
		}
	}
}

func TestAMessageThatCannotBeSentSaysWhy(t *testing.T) {
	g := ballGame()
	g.Messages = []netcode.MessageKind{notes[0]}
	r := newRig(t, g, netcode.ServerConfig{})
	p := r.join(roundTrip(0))
	for want, err := range map[string]error{
		"not listed":       notes[1].Send(p.Client, note{}),
		"declared range":   notes[0].Send(p.Client, note{N: -1}),
		"make it Reliable": notes[0].Send(p.Client, note{Text: strings.Repeat("x", 1500)}),
		"at most 2000":     notes[0].Send(p.Client, note{Text: strings.Repeat("x", 2001)}),
		"not in the match": notes[0].Send(r.Server.World().To(7), note{}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want it to say %q", err, want)
		}
	}
}

func TestAConfigThatContradictsItselfIsRefusedWithTheReason(t *testing.T) {
	for want, config := range map[string]netcode.ServerConfig{
		"from 10 to 128":                {TickRate: 9},
		"from 1 to 10":                  {SnapshotEvery: 11},
		"shorter than the rewind limit": {History: 100 * ms},
		"would refuse every shot":       {MaxRewind: 100 * ms},
		"must rise in that order":       {MinDelay: 200 * ms},
		"must not be negative":          {DriftLimit: -1},
	} {
		if _, err := netcode.NewServer(ballGame(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want it to say %q", config, err, want)
		}
	}
}
