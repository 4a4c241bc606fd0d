package netcode_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

func randomItems(r *rand.Rand, most int) (items []item) {
	for range r.IntN(most + 1) {
		items = append(items, item{r.IntN(1001), float64(r.IntN(9)) / 8, []string{"", "säbel", "0123456789"}[r.IntN(3)]})
	}
	return items
}

func randomBytes(r *rand.Rand, most int) (data []byte) {
	for range r.IntN(most + 1) {
		data = append(data, byte(r.Uint32()))
	}
	return data
}

// shuffle gives an entity random values for a kind, and no others.
func shuffle(r *rand.Rand, s *thing, kind thingKind) {
	switch *s = (thing{Kind: kind, Pos: s.Pos}); kind {
	case board:
		s.Notice, s.Image, s.Rows = strings.Repeat(string(rune('ä'+r.IntN(9))), r.IntN(600)), randomBytes(r, 2000), randomItems(r, 60)
	case console:
		for i := range s.Dials {
			s.Dials[i] = r.IntN(1<<29) - 1<<28
		}
	}
}

func TestEveryDeclarationConvergesThroughLossAndReachesALatecomer(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		r := rand.New(rand.NewPCG(uint64(seed), 5))
		o := newOutpost(t, outpostGame())
		p, self := o.join(named(t, []string{"mobile", "awful", "lan"}[seed%3]))
		var things []*outpostEntity
		for range 3 {
			things = append(things, o.world.Spawn(thing{Kind: plank}))
		}
		p.OnFrame = func(f *outpostFrame) {
			for _, e := range f.Entities {
				if notice := []rune(e.State.Notice); len(notice) > 0 && notice[0] != notice[len(notice)-1] {
					t.Fatalf("seed %d: a text was shown half new", seed)
				}
			}
		}
		for range 20 {
			shuffle(r, &things[r.IntN(3)].State, []thingKind{board, board, console, plank}[r.IntN(4)])
			self.Bag, self.Account, self.Debt = randomItems(r, 8), r.Uint64(), -r.Int64()
			self.Holds = []wire.ID{0, things[0].ID(), wire.LaunchedID(7, r.Uint32())}[r.IntN(3)]
			o.Run(upTo(r, 700*ms))
		}
		late, _ := o.join(named(t, "mobile"))
		o.Run(12 * time.Second)
		for _, viewer := range []*outpostPlayer{p, late} {
			viewer.SetProfile(roundTrip(20 * ms))
			o.Run(2 * time.Second)
			o.once(viewer, func(f *outpostFrame) {
				for _, e := range things {
					if drawn := f.Get(e.ID()); drawn == nil || !reflect.DeepEqual(drawn.State, e.State) {
						t.Fatalf("seed %d: entity %d, of kind %d, is drawn otherwise than the server has it", seed, e.ID(), e.State.Kind)
					}
				}
				if got := &f.Self.State; viewer == p && (!slices.Equal(got.Bag, self.Bag) || got.Account != self.Account || got.Debt != self.Debt || got.Holds != self.Holds) {
					t.Fatalf("seed %d: the avatar has %v, %d, %d and %d", seed, got.Bag, got.Account, got.Debt, got.Holds)
				}
			})
		}
		if stats := o.Server.Stats(); stats.DeferredEntities == 0 || stats.ClampedValues != 0 || p.Stats().BadPackets != 0 {
			t.Errorf("seed %d: %+v, %+v", seed, stats, p.Stats())
		}
	}
}

func TestAnAttachmentCostsNothingUntilItChangesAndThenOnlyItsItem(t *testing.T) {
	o := newOutpost(t, outpostGame())
	p, _ := o.join(roundTrip(20 * ms))
	b := o.world.Spawn(thing{Kind: board})
	// From here on a tick's number takes the same room in every header.
	o.Run(15 * time.Second)
	empty := o.bytesDuring(p, func() {})
	b.State.Rows = slices.Repeat([]item{{500, 0.5, "rifle"}}, 500)
	o.Run(5 * time.Second)
	still, changed := o.bytesDuring(p, func() {}), o.bytesDuring(p, func() { b.State.Rows[321].Rounds-- })
	// A longer run of unchanged rows takes a few more bits to count.
	if still > empty+40 || changed <= still || changed > still+30 {
		t.Errorf("40 snapshots took %d B with no list, %d with 500 items, and %d with one of them changed", empty, still, changed)
	}
}

func TestALargeAttachmentHoldsUpNoMovement(t *testing.T) {
	o := newOutpost(t, outpostGame())
	var walkers []*outpostEntity
	for n := range 20 {
		walkers = append(walkers, o.world.Spawn(thing{Pos: vec{Y: float64(n)}, Vel: vec{X: 2}}))
	}
	p, _ := o.join(roundTrip(150 * ms))
	image := make([]byte, wire.MaxMessage)
	_, _ = rand.NewChaCha8([32]byte{}).Read(image)
	b, began, took := o.world.Spawn(thing{Kind: board, Image: image}), o.Now, time.Duration(0)
	p.OnFrame = func(f *outpostFrame) {
		if slices.ContainsFunc(walkers, func(e *outpostEntity) bool { return f.Get(e.ID()).Coasting }) {
			t.Fatal("a walker's samples ran out")
		}
		if drawn := f.Get(b.ID()); took == 0 && drawn != nil && slices.Equal(drawn.State.Image, image) {
			took = o.Now - began
		}
	}
	if o.Run(8 * time.Second); took == 0 || took > 3*time.Second {
		t.Errorf("16 KiB took %v", took)
	}
}

func TestEachAudienceGetsItsFieldsAndTheRosterHasThoseOutOfView(t *testing.T) {
	g := outpostGame()
	g.ViewRadius = 30
	o := newOutpost(t, g)
	first, self := o.join(roundTrip(20 * ms))
	rival, _ := o.join(roundTrip(20 * ms))
	mate, _ := o.join(roundTrip(20 * ms))
	id := o.world.Avatar(first.Welcome().Player).ID()
	self.Plan, self.Health, self.Score, self.Account = "flank", 77, 5, 9
	describe := func(s *thing) string {
		return fmt.Sprint(s.Name, " ", s.Score, " ", s.Plan, " ", s.Health, " ", s.Account, len(s.Bag))
	}
	check := func(when string, wants map[*outpostPlayer]string) {
		o.Run(time.Second)
		for viewer, want := range wants {
			o.once(viewer, func(f *outpostFrame) {
				got := "unseen"
				if drawn := f.Get(id); drawn != nil {
					got = describe(&drawn.State)
				}
				card := fmt.Sprint("player-1 ", self.Score, "  0 0 0")
				if got != want || len(f.Roster) != 3 || f.Roster[0].ID != id || describe(&f.Roster[0].State) != card || f.Roster[0].State.Pos != (vec{}) {
					t.Errorf("%s: player %d has %q, want %q; and a roster of %d", when, viewer.Welcome().Player, got, want, len(f.Roster))
				}
			})
		}
	}
	check("in view", map[*outpostPlayer]string{first: "player-1 5 flank 77 9 1", mate: "player-1 5 flank 77 0 0", rival: "player-1 5  0 0 0"})
	self.Team = 3 - self.Team
	check("on the other team", map[*outpostPlayer]string{mate: "player-1 5  0 0 0", rival: "player-1 5 flank 77 0 0"})
	self.Pos.X, self.Score = 500, 6
	check("out of view", map[*outpostPlayer]string{mate: "unseen", rival: "unseen"})
	if rows := netcode.RowsHeld(rival.Client); rows != 2+3+3+1 {
		t.Errorf("the client has %d rows, want 2 entities, 3 cards, 3 names and its own bag and nothing else", rows)
	}
}

func TestALoopBlendsForwardsThroughItsWrap(t *testing.T) {
	o := newOutpost(t, outpostGame())
	other := o.world.Spawn(thing{})
	p, _ := o.join(roundTrip(100 * ms))
	last, wraps := map[wire.ID]float64{}, 0
	p.OnFrame = func(f *outpostFrame) {
		for _, id := range []wire.ID{other.ID(), f.Self.ID} {
			phase := f.Get(id).State.Phase
			if before, ok := last[id]; phase < 0 || phase >= 2 || ok && !near(math.Mod(phase-before+2, 2), 0.25/3, 0.02) {
				t.Fatalf("entity %d went from %v to %v", id, before, phase)
			} else if phase < before {
				wraps++
			}
			last[id] = phase
		}
	}
	if o.Run(2 * time.Second); wraps < 8 {
		t.Errorf("%d wraps", wraps)
	}
}

func TestAnInTimeMessageComesWithTheEntityThatItNames(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		r := rand.New(rand.NewPCG(uint64(seed), 6))
		g, sent := outpostGame(), []parcel{}
		announce := func(w *outpostWorld) {
			// Now and then so many come at once that the budget puts the named one off.
			for range r.IntN(8) / 7 * 150 {
				w.Spawn(thing{Kind: plank, Pos: vec{X: r.Float64()}})
			}
			m := parcel{w.Spawn(thing{Kind: plank, Pos: vec{X: 90}}).ID(), randomItems(r, 4), append(randomBytes(r, 7), 1), "hi"}
			if sent = append(sent, m); parcels.Send(w.ToAll(), m) != nil {
				t.Fatal("it could not be sent")
			}
		}
		var inRules bool
		g.Rules = func(w *outpostWorld) {
			if inRules {
				inRules = false
				announce(w)
			}
		}
		o := newOutpost(t, g)
		p, _ := o.join(named(t, []string{"lan", "mobile", "wifi"}[seed%3]))
		got := 0
		p.OnFrame = func(f *outpostFrame) {
			for _, envelope := range f.Messages {
				m, _ := parcels.Open(envelope)
				if got++; !reflect.DeepEqual(m, sent[got-1]) || f.Get(m.About) == nil {
					t.Fatalf("seed %d: message %d is %+v, and its entity %v", seed, got, m, f.Get(m.About))
				}
			}
		}
		for n := range 20 {
			if inRules = n%2 == 0; !inRules {
				announce(o.world)
			}
			o.Run(tick + upTo(r, 600*ms))
		}
		if o.Run(3 * time.Second); got != 20 {
			t.Errorf("seed %d: %d of 20 came", seed, got)
		}
	}
}

func TestWhatIsPastALimitIsRefusedByName(t *testing.T) {
	type declaration = func(*thing, *wire.Fields)
	for want, declare := range map[string]declaration{
		`"rows": the limit must be from 1 to 4096`: func(s *thing, f *wire.Fields) { wire.List(f, "rows", &s.Rows, 5000, (*item).fields) },
		`"image": the limit must be`:               func(s *thing, f *wire.Fields) { f.Bytes("image", &s.Image, 0) },
		"the last kind must be from 1 to 63":       func(s *thing, f *wire.Fields) { wire.Kinds(f, "kind", &s.Kind, 64) },
		"there is no kind 4":                       func(s *thing, f *wire.Fields) { wire.Kinds(f, "kind", &s.Kind, arrow)(plank) },
		"no Game.Team":                             func(s *thing, f *wire.Fields) { f.For(wire.Team).Text("plan", &s.Plan, 8) },
		`its item's field "x"`: func(s *thing, f *wire.Fields) {
			wire.List(f, "rows", &s.Rows, 5, func(_ *item, f *wire.Fields) { f.Int("x", &s.Score, 0, 1) })
		},
		"pages": func(s *thing, f *wire.Fields) {
			wire.List(f, "rows", &s.Rows, 4096, func(it *item, f *wire.Fields) { f.Text("label", &it.Label, 100) })
		},
		`"score": it is declared twice`: func(s *thing, f *wire.Fields) {
			of := wire.Kinds(f, "kind", &s.Kind, plank)
			of(soldier, board).Int("score", &s.Score, 0, 1)
			of(board).Int("score", &s.Score, 0, 9)
		},
	} {
		_, err := netcode.NewServer(netcode.Game[thing, keys]{State: func(s *thing, f *wire.Fields) {
			f.Position("pos", &s.Pos, 1, 0.1)
			declare(s, f)
		}}, netcode.ServerConfig{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	o := newOutpost(t, outpostGame())
	p, self := o.join(roundTrip(20 * ms))
	for want, m := range map[string]parcel{`"items" has more`: {Items: make([]item, 5)}, `"data" has more`: {Data: make([]byte, 9)}} {
		if err := parcels.Send(p.Client, m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	claim := new(wire.Encoder).Message(&wire.Message{Values: []int32{0, 0, 0, 0, 0, math.MaxInt32}, Texts: []string{""}, Bytes: [][]byte{nil}})
	if err := o.Server.Receive(o.Now, p.Welcome().Player, claim); err == nil || !strings.Contains(err.Error(), "items: more than 4") {
		t.Errorf("a list that claims two billion items gave %v", err)
	}
	self.Bag, self.Name = make([]item, 9), strings.Repeat("é", 17)
	if o.Run(time.Second); len(self.Bag) != 8 || self.Name != strings.Repeat("é", 16) || o.Server.Stats().ClampedField != "bag" {
		t.Errorf("%d items and the name %q; %+v", len(self.Bag), self.Name, o.Server.Stats())
	}
}

func TestOnlyAGameThatDeclaresSomethingNewNeedsProtocol2(t *testing.T) {
	if _, err := netcode.NewClient(0, outpostGame(), netcode.ClientConfig{Protocol: wire.Version}); !errors.Is(err, netcode.ErrProtocol) {
		t.Errorf("a client for an old server gave %v", err)
	}
	if _, err := newOutpost(t, outpostGame()).Server.Join(0, wire.Hello{}, netcode.Player{}); !errors.Is(err, netcode.ErrProtocol) {
		t.Errorf("an old client's hello gave %v", err)
	}
	// Protocol 1 has no word of a cooldown, and must go on letting such a client in.
	server := defaultRig(t).Server
	for protocol, want := range map[int]error{0: nil, wire.LatestVersion: netcode.ErrSchema} {
		client, _ := netcode.NewClient(0, gunWith(time.Second), netcode.ClientConfig{Protocol: protocol})
		var hello wire.Hello
		_ = new(wire.Decoder).Hello(client.Packets()[0].Data, &hello)
		if _, err := server.Join(0, hello, netcode.Player{}); !errors.Is(err, want) {
			t.Errorf("another cooldown on protocol %d gave %v", protocol, err)
		}
	}
}

func TestASteadyTickAndFrameWithAttachmentsAllocateNothing(t *testing.T) {
	server, _ := netcode.NewServer(outpostGame(), netcode.ServerConfig{})
	client, _ := netcode.NewClient(0, outpostGame(), netcode.ClientConfig{})
	var hello wire.Hello
	_ = new(wire.Decoder).Hello(client.Packets()[0].Data, &hello)
	id, _ := server.Join(0, hello, netcode.Player{})
	shuffle(rand.New(rand.NewPCG(1, 1)), &server.World().Spawn(thing{}).State, board)
	var now time.Duration
	var drawn *outpostFrame
	play := func() {
		now += tick
		server.Advance(now)
		for _, packet := range server.Packets() {
			_ = client.Receive(now, packet.Data)
		}
		drawn = client.Update(now, keys{X: 1})
		for _, packet := range client.Packets() {
			_ = server.Receive(now, id, packet.Data)
		}
	}
	for range 300 {
		play()
	}
	if allocations := testing.AllocsPerRun(100, play); allocations != 0 || len(drawn.Entities[0].State.Rows) == 0 || len(drawn.Self.State.Bag) != 1 {
		t.Errorf("%v allocations, with %d entities drawn", allocations, len(drawn.Entities))
	}
}
