package rollback_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/testkit/race"
	"github.com/hindsight/hindsight/pkg/netcode/determinism"
	"github.com/hindsight/hindsight/pkg/netcode/rollback"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

const frameTime = time.Second / 60

type pad struct {
	Stick int
	Fire  bool
}

// tally remembers every input, so any frame that was played wrongly shows in all later ones.
type tally struct {
	Frame, Fired int
	Inputs       determinism.Digest
}

func tallyGame() rollback.Game[tally, pad] {
	return rollback.Game[tally, pad]{
		Input: func(p *pad, f *wire.Fields) {
			f.Int("stick", &p.Stick, -8, 8)
			f.Press("fire", &p.Fire)
		},
		Step: func(s *tally, pads []pad) {
			s.Frame++
			for _, p := range pads {
				if p.Fire {
					s.Fired++
				}
				s.Inputs = s.Inputs.Add(int64(p.Stick), int64(s.Fired))
			}
		},
		Digest: func(s *tally) determinism.Digest { return s.Inputs },
	}
}

// script holds the stick for twelve frames at a time and fires now and then.
func script(player, frame int) pad {
	stick, fire := determinism.Seed(int64(player), int64(frame/12)), determinism.Seed(int64(player), int64(frame), 1)
	return pad{stick.IntN(17) - 8, fire.IntN(40) == 0}
}

type seat struct {
	*rollback.Session[tally, pad]
	config rollback.Config
	from   map[int]*netsim.Link[[]byte]
	asleep bool
}

type table struct {
	t           *testing.T
	seats       []*seat
	now         time.Duration
	last        int // the frame at which everyone stops
	sent, bytes int
}

func start[S, I any](t testing.TB, game rollback.Game[S, I], state S, config rollback.Config) *rollback.Session[S, I] {
	t.Helper()
	session, err := rollback.New(game, state, config)
	if err != nil {
		t.Fatal(err)
	}
	return session
}

func newTable(t *testing.T, link string, last int, configs ...rollback.Config) *table {
	profile, err := netsim.ProfileNamed(link)
	if err != nil {
		t.Fatal(err)
	}
	tb := &table{t: t, last: last}
	for i, config := range configs {
		config.Players, config.Player = len(configs), i
		s := &seat{Session: start(t, tallyGame(), tally{}, config), config: config, from: map[int]*netsim.Link[[]byte]{}}
		for j := range configs {
			s.from[j] = netsim.NewLink[[]byte](profile, uint64(10*i+j))
		}
		tb.seats = append(tb.seats, s)
	}
	return tb
}

func (tb *table) run(frames int) {
	for range frames {
		tb.now += frameTime
		for i, s := range tb.seats {
			if !s.asleep {
				tb.turn(i, s)
			}
		}
	}
}

func (tb *table) turn(i int, s *seat) {
	for j := range tb.seats {
		for packet, _, ok := s.from[j].Receive(tb.now); ok; packet, _, ok = s.from[j].Receive(tb.now) {
			if err := s.Receive(j, packet); err != nil {
				tb.t.Fatalf("player %d refused an honest packet: %v", i, err)
			}
		}
	}
	if frame := frameOf(s.State()); frame < tb.last {
		_, _ = s.Advance(script(i, frame))
	}
	for j, other := range tb.seats {
		if j != i {
			packet := slices.Clone(s.Packet(j))
			other.from[i].Send(tb.now, len(packet), packet)
			tb.sent, tb.bytes = tb.sent+1, tb.bytes+len(packet)
		}
	}
}

func frameOf[S any](frame int, _ *S) int { return frame }

// finish plays to the last frame, and holds every peer to the same game played with no network.
func (tb *table) finish() {
	tb.t.Helper()
	for slices.ContainsFunc(tb.seats, func(s *seat) bool { return s.Stats().Agreed < tb.last }) {
		if tb.run(1); tb.now > time.Duration(20*tb.last)*frameTime {
			tb.t.Fatalf("stuck: %+v, %v", tb.seats[0].Stats(), tb.seats[0].Err())
		}
	}
	var want tally
	for frame := range tb.last {
		pads := make([]pad, len(tb.seats))
		for i, s := range tb.seats {
			if frame >= s.config.InputDelay {
				pads[i] = script(i, frame-s.config.InputDelay)
			}
		}
		tallyGame().Step(&want, pads)
	}
	for i, s := range tb.seats {
		if _, got := s.Confirmed(); *got != want {
			tb.t.Errorf("player %d ended with %+v, want %+v", i, *got, want)
		}
	}
}

func TestTwoPeersAgreeAfter100000FramesOnAnAwfulLink(t *testing.T) {
	frames := 100_000
	// The race detector slows this many times over, and one goroutine gives it nothing to find.
	if race.Enabled {
		frames = 5000
	}
	tb := newTable(t, "awful", frames, rollback.Config{InputDelay: 2}, rollback.Config{InputDelay: 2})
	tb.finish()
	for i, s := range tb.seats {
		link, stats := s.from[1-i].Stats(), s.Stats()
		_, state := s.Confirmed()
		t.Logf("player %d: digest %016x, %+v, link %+v", i, state.Inputs, stats, link)
		if link.Lost < link.Sent/12 || link.Reordered == 0 || link.Duplicated == 0 {
			t.Errorf("the link was not awful: %+v", link)
		}
		if stats.Rollbacks < frames/100 || stats.Deepest > 16 || stats.Stalls+stats.Yields > tb.last/20 {
			t.Errorf("player %d: %+v", i, stats)
		}
	}
	t.Logf("%v of play, %d bytes a packet", tb.now.Round(time.Second), tb.bytes/tb.sent)
}

func TestPeersWithUnlikeDelaysAndWindowsAgree(t *testing.T) {
	newTable(t, "awful", 2000, rollback.Config{}, rollback.Config{InputDelay: 16, Window: 60},
		rollback.Config{InputDelay: 3, Window: 1}, rollback.Config{Window: 60}).finish()
}

func TestAPlantedDivergenceIsReportedAtItsFrameByBothPeers(t *testing.T) {
	for _, planted := range []int{0, 1, 511, 512, 4321} {
		tb := newTable(t, "awful", 5000, rollback.Config{}, rollback.Config{})
		game, state := tallyGame(), tally{}
		// The fault shows for that one frame, so a check of every few frames would miss it.
		game.Digest = func(s *tally) determinism.Digest {
			if s.Frame == planted {
				return s.Inputs + 1
			}
			return s.Inputs
		}
		tb.seats[1].Session = start(t, game, state, tb.seats[1].config)
		tb.run(planted*11/10 + 120)
		for i, s := range tb.seats {
			played, err := s.Advance(pad{})
			desync, ok := errors.AsType[*rollback.DesyncError](err)
			if played || !ok || *desync != (rollback.DesyncError{Frame: planted, Player: 1 - i}) || s.Stats().Agreed != planted-1 {
				t.Errorf("planted at %d: player %d reports %v, agreed to %d", planted, i, err, s.Stats().Agreed)
			}
		}
	}
}

func TestRollbackKeepsTheFrameRateThatLockstepLoses(t *testing.T) {
	played := func(window int) int {
		tb := newTable(t, "reference", 600, rollback.Config{Window: window}, rollback.Config{Window: window})
		tb.run(600)
		return frameOf(tb.seats[0].State())
	}
	guessing, lockstep := played(16), played(1)
	t.Logf("of 600 frames: %d with a window of 16, %d with 1", guessing, lockstep)
	if guessing < 595 || lockstep > 150 {
		t.Fail()
	}
}

func TestInputDelayThatCoversTheLatencyLeavesNothingToGuess(t *testing.T) {
	rollbacks := func(delay int) int {
		tb := newTable(t, "reference", 600, rollback.Config{InputDelay: delay}, rollback.Config{InputDelay: delay})
		tb.finish()
		return tb.seats[0].Stats().Rollbacks
	}
	if without, with := rollbacks(0), rollbacks(8); without < 40 || with != 0 {
		t.Errorf("%d rollbacks with no delay and %d with 8 frames", without, with)
	}
}

func TestASilentPeerStopsTheGameAtTheWindowUntilItReturns(t *testing.T) {
	tb := newTable(t, "lan", 1000, rollback.Config{Window: 10}, rollback.Config{})
	tb.run(100)
	tb.seats[1].asleep = true
	tb.run(900)
	if s := tb.seats[0]; frameOf(s.State()) != 110 || frameOf(s.Confirmed()) != 100 || s.Stats().Stalls != 890 {
		t.Errorf("at frame %d, confirmed to %d, %+v", frameOf(s.State()), frameOf(s.Confirmed()), s.Stats())
	}
	tb.seats[1].asleep = false
	tb.finish()
}

func TestAPeerThatIsAheadYieldsUntilBothGuessAsFar(t *testing.T) {
	tb := newTable(t, "reference", 1000, rollback.Config{Window: 40}, rollback.Config{Window: 40})
	early, late := tb.seats[0], tb.seats[1]
	late.asleep = true
	tb.run(20)
	late.asleep = false
	tb.run(600)
	if lead := frameOf(early.State()) - frameOf(late.State()); lead < -2 || lead > 2 || early.Stats().Stalls > 0 || late.Stats().Yields > 0 {
		t.Errorf("a lead of 20 frames became %d: %+v and %+v", lead, early.Stats(), late.Stats())
	}
}

func TestAGuessRepeatsTheStickButNotThePress(t *testing.T) {
	var seen []pad
	game := tallyGame()
	game.Step = func(_ *tally, pads []pad) { seen = append(seen, pads[1]) }
	a, b := start(t, game, tally{}, rollback.Config{}), start(t, tallyGame(), tally{}, rollback.Config{Player: 1})
	_, _ = b.Advance(pad{5, true})
	if err := a.Receive(1, b.Packet(0)); err != nil {
		t.Fatal(err)
	}
	_, _ = a.Advance(pad{})
	_, _ = a.Advance(pad{})
	if want := []pad{{5, true}, {5, false}}; !slices.Equal(seen, want) {
		t.Errorf("played %v, want %v", seen, want)
	}
}

func TestAPressMadeWhileWaitingIsPlayedOnce(t *testing.T) {
	a, b := start(t, tallyGame(), tally{}, rollback.Config{Window: 1}), start(t, tallyGame(), tally{}, rollback.Config{Player: 1})
	_, _ = a.Advance(pad{})
	if played, _ := a.Advance(pad{Stick: 99, Fire: true}); played {
		t.Fatal("it played past its window")
	}
	for range 3 {
		_, _ = b.Advance(pad{})
		_ = a.Receive(1, b.Packet(0))
		_, _ = a.Advance(pad{})
	}
	if frame, state := a.State(); frame != 4 || state.Fired != 1 || a.Stats().ClampedField != "stick" {
		t.Errorf("frame %d: %+v, %+v", frame, *state, a.Stats())
	}
}

func TestWideInputsAndSlicesInTheStateSurviveALongOutage(t *testing.T) {
	type wide [32]int
	game := rollback.Game[[]int, wide]{
		Input: func(w *wide, f *wire.Fields) {
			for i := range w {
				f.Int(strings.Repeat("x", i+1), &w[i], 0, 1<<28)
			}
		},
		Step:   func(s *[]int, in []wide) { *s = append(*s, in[0][31]-2*in[1][0]) },
		Digest: func(s *[]int) determinism.Digest { return determinism.Digest(len(*s)) },
		Copy:   func(to, from *[]int) { *to = append((*to)[:0], *from...) },
	}
	peers := [...]*rollback.Session[[]int, wide]{
		start(t, game, nil, rollback.Config{Window: 60}), start(t, game, nil, rollback.Config{Player: 1, Window: 60}),
	}
	for turn := range 600 {
		for i, s := range peers {
			if frame := frameOf(s.State()); frame < 200 {
				_, _ = s.Advance(wide(slices.Repeat([]int{1<<27 + frame}, 32)))
			}
			if turn >= 100 {
				if err := peers[1-i].Receive(i, s.Packet(1-i)); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	var want []int
	for frame := range 200 {
		want = append(want, -(1<<27 + frame))
	}
	for i, s := range peers {
		if frame, state := s.Confirmed(); !slices.Equal(*state, want) || s.Stats().Rollbacks == 0 {
			t.Errorf("player %d is wrong at frame %d: %+v", i, frame, s.Stats())
		}
	}
}

func TestAGameOrConfigThatCannotWorkIsRefusedWithTheReason(t *testing.T) {
	refused := func(want string, err error) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a word of %q", err, want)
		}
	}
	for want, config := range map[string]rollback.Config{
		"Players is 9": {Players: 9}, "Player is 2": {Player: 2}, "InputDelay is -1": {InputDelay: -1}, "Window is 61": {Window: 61},
	} {
		_, err := rollback.New(tallyGame(), tally{}, config)
		refused(want, err)
	}
	_, err := rollback.New(rollback.Game[tally, pad]{}, tally{}, rollback.Config{})
	refused("declares 0 numbers", err)
	_, err = rollback.New(rollback.Game[tally, pad]{Input: tallyGame().Input}, tally{}, rollback.Config{})
	refused("Step and Digest", err)

	type nested struct{ Teams [2]struct{ Units []int } }
	_, err = rollback.New(rollback.Game[nested, pad]{
		Input: tallyGame().Input, Step: func(*nested, []pad) {}, Digest: func(*nested) determinism.Digest { return 0 },
	}, nested{}, rollback.Config{})
	refused("needs Copy", err)
}
