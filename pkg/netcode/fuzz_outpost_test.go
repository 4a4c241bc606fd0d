package netcode_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hindsight/hindsight/internal/testkit/toygame"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

// outpostScript is a short match that sends all that protocol 2 adds, the same way every time: kinds, pages,
// cards, raw rows, packed shots, lists of hits, impacts, and messages with lists and bytes.
type outpostScript struct {
	*netsim.Match[thing, keys]
	player *outpostPlayer
}

func newOutpostScript(t testing.TB) outpostScript {
	g := outpostGame()
	g.Start = func(w *outpostWorld) {
		w.Spawn(thing{Pos: vec{Y: -7}, Name: "dummy", Plan: "stand", Team: 2})
		w.Spawn(thing{Kind: board, Notice: "héllo", Image: bytes.Repeat([]byte{7}, 200), Rows: []item{{1, 0.5, "a"}, {2, 1, "b"}}})
		w.Spawn(thing{Kind: plank, Pos: vec{Y: -8}})
	}
	g.Rules = func(w *outpostWorld) {
		switch notices := &w.Get(2).State; w.Tick() {
		case 4:
			notices.Rows, notices.Notice = slices.Repeat(notices.Rows, 6), strings.Repeat("é", 100)
		case 6:
			w.Get(3).State.Kind = console
		case 8:
			for i := range w.Get(3).State.Dials {
				w.Get(3).State.Dials[i] = (i%2*2 - 1) << 27
			}
		case 10:
			w.Effect(thing{Kind: board, Notice: "boom"})
		}
	}
	g.Receive = func(w *outpostWorld, from netcode.Player, m netcode.Envelope) {
		if got, ok := parcels.Open(m); ok {
			if err := parcels.Send(w.To(from.ID), got); err != nil {
				t.Errorf("a message that was let in cannot be sent back: %v", err)
			}
		}
	}
	match, err := netsim.NewMatch(g, netcode.ServerConfig{}, 1)
	if err != nil {
		t.Fatal(err)
	}
	return outpostScript{match, outpostScript{Match: match}.add(t)}
}

// add joins a player who fires each weapon in turn at the first entity.
func (s outpostScript) add(t testing.TB) *outpostPlayer {
	p, err := s.Join(roundTrip(40*ms), netcode.ClientConfig{})
	if err != nil {
		t.Fatal(err)
	}
	p.FrameTime = 40 * ms
	frames := 0
	// Whether a shot or a message can go just now is no part of the script, so errors are dropped.
	p.OnFrame = func(f *outpostFrame) {
		frames++
		if target := f.Get(1); target != nil {
			f.TraceWith(frames%(bow+1), target.Position.Sub(f.Muzzle))
			_, _ = f.ShootWith(frames%(bow+1), target.Position.Sub(f.Muzzle))
		}
		if frames%6 == 0 {
			_ = parcels.Send(p.Client, parcel{About: 1 << 50, Items: []item{{3, 0.25, "é"}}, Data: []byte{0, 255}, Words: "hi"})
		}
	}
	return p
}

// recordOutpost returns what the script's player sends after its hello, and what it is sent.
func recordOutpost(t testing.TB) (up, down [][]byte) {
	s := newOutpostScript(t)
	s.player.Up.Tamper, s.player.Down.Tamper = toygame.Keep(&up), toygame.Keep(&down)
	s.Run(toygame.ScriptLength)
	for _, kind := range []wire.Kind{wire.KindWelcome, wire.KindVerdict, wire.KindMessage, wire.KindHits} {
		if !slices.ContainsFunc(down, func(packet []byte) bool { return wire.KindOf(packet) == kind }) || s.Server.Stats().Impacts == 0 {
			t.Fatalf("the script no longer has an impact and a packet of kind %d: %+v", kind, s.Server.Stats())
		}
	}
	return up, down
}

// FuzzOutpostServer is FuzzServerReceive for a game that needs protocol 2.
func FuzzOutpostServer(f *testing.F) {
	up, _ := recordOutpost(f)
	fuzzSeed(f, up)
	f.Fuzz(func(t *testing.T, at uint8, first, second []byte) {
		toygame.LimitAllocation(t, fuzzAllocationLimit)
		script := newOutpostScript(t)
		script.player.Up.Tamper = fuzzReplace(at%uint8(len(up)), first, second)
		honest, judged := script.add(t), 0
		script.OnShot = func(shot *netcode.ShotRecord) {
			if shot.Player.ID == honest.Welcome().Player {
				if judged++; shot.Outcome == lagcomp.Refused {
					t.Errorf("an honest shot was refused: %+v", shot)
				}
			}
			sum := shot.Origin.Len() + shot.Dir.Len() + shot.Gap
			for _, hit := range shot.Hits {
				sum += hit.Point.Len() + hit.Power
			}
			if math.IsNaN(sum) {
				t.Errorf("a record holds NaN: %+v", shot)
			}
		}
		script.Run(toygame.ScriptLength + fuzzAftermath)
		if stats := honest.Stats(); stats.BadPackets > 0 || stats.Restarts > 0 || stats.Loss > 0 || judged == 0 {
			t.Errorf("the honest player suffered: %+v, with %d shots judged", stats, judged)
		}
	})
}

// FuzzOutpostClient checks that whatever a server sends, the game is given only states within its declaration.
func FuzzOutpostClient(f *testing.F) {
	_, down := recordOutpost(f)
	fuzzSeed(f, down)
	state, _ := schema.New(outpostGame().State)
	input, _ := schema.New(outpostGame().Input)
	layout, _ := delta.NewLayout(state, input)
	layout.Timed = true
	sealer := newFuzzSealer(layout, down)
	f.Fuzz(func(t *testing.T, at uint8, first, second []byte) {
		toygame.LimitAllocation(t, fuzzAllocationLimit)
		script := newOutpostScript(t)
		p := script.player
		p.Down.Tamper = fuzzReplace(at%uint8(len(down)), sealer.seal(t, first), sealer.seal(t, second))
		play := p.OnFrame
		p.OnFrame = func(frame *outpostFrame) {
			for _, list := range [][]netcode.Drawn[thing]{frame.Entities, frame.Roster} {
				for i := range list {
					expectDeclared(t, &list[i].State)
				}
			}
			for i := range frame.Effects {
				expectDeclared(t, &frame.Effects[i])
			}
			for _, message := range frame.Messages {
				if m, _ := parcels.Open(message); len(m.Items) > 4 || len(m.Data) > 8 || len(m.Words) > 8 {
					t.Fatalf("opened %+v", m)
				}
			}
			play(frame)
		}
		script.Run(toygame.ScriptLength + fuzzAftermath)
		for e := range p.Newest() {
			expectDeclared(t, &e.State)
		}
	})
}

func expectDeclared(t *testing.T, s *thing) {
	fits := func(text string, limit int) bool { return len(text) <= limit && utf8.ValidString(text) }
	badItem := func(it item) bool { return !fits(it.Label, 10) || it.Rounds < 0 || it.Rounds > 1000 }
	if far := s.Pos.Len(); math.IsNaN(far) || math.IsInf(far, 0) || s.Kind > plank || !(s.Phase >= 0 && s.Phase < 2) || s.Debt > 1<<40 ||
		!fits(s.Name, 32) || !fits(s.Plan, 32) || !fits(s.Notice, 4000) || len(s.Image) > wire.MaxMessage ||
		len(s.Bag) > 8 || len(s.Rows) > 500 || slices.ContainsFunc(s.Bag, badItem) || slices.ContainsFunc(s.Rows, badItem) {
		t.Fatalf("the game was given %+v", *s)
	}
}
