package netcode_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

// watchSizes keeps the size of the largest snapshot.
func watchSizes(p *player) *int {
	largest := new(int)
	p.Down.Tamper = func(_ time.Duration, packet []byte) []byte {
		if wire.KindOf(packet) == wire.KindSnapshot {
			*largest = max(*largest, len(packet))
		}
		return packet
	}
	return largest
}

func TestGrowingToTwoThousandWorstCaseEntities(t *testing.T) {
	t.Parallel()
	random, restless := rand.New(rand.NewPCG(1, 2)), true
	g := ballGame()
	g.Rules = func(w *world) {
		for e := range w.All() {
			if e.Owner() == 0 && restless {
				wild := func() float64 { return (random.Float64()*2 - 1) * 100_000 }
				e.State = ball{Pos: vec{X: wild(), Y: wild(), Z: wild()}, Yaw: wild(), Life: int(wild() / 100), Presses: int(w.Tick())}
			}
		}
	}
	r := newRig(t, g, netcode.ServerConfig{})
	p := r.join(netsim.Profile{Delay: 20 * ms, Loss: 0.05})
	p.FrameTime = tick
	largest, known := watchSizes(p), map[wire.ID]bool{}
	var stalest int
	p.OnFrame = func(f *frame) {
		for _, e := range f.Entities {
			if known[e.ID] = true; e.Owner == 0 {
				stalest = max(stalest, int(r.tick())-e.State.Presses)
			}
		}
		if len(f.Entities) < len(known) {
			t.Fatalf("at %v only %d of %d entities are drawn", r.Now, len(f.Entities), len(known))
		}
	}
	for n := range 2000 {
		if r.spawn(ball{}); n%10 == 0 {
			r.Run(tick)
		}
	}
	r.Run(15 * time.Second)
	// About 55 fit a datagram, so a round of all takes 36 ticks, and a few rounds may be lost.
	if len(known) != 2001 || *largest > wire.MaxDatagram || stalest > 300 || p.Down.Stats().Lost == 0 {
		t.Errorf("%d entities seen, the stalest %d ticks old; the largest datagram was %d B", len(known), stalest, *largest)
	}
	restless = false
	r.Run(15 * time.Second)
	r.converged(p)
}

func TestATightBudgetFavoursNearEntitiesAndShotsStayExact(t *testing.T) {
	r := newRig(t, circling(ballGame(), 3), netcode.ServerConfig{})
	var entities []*entity
	for n := range 200 {
		entities = append(entities, r.spawn(ball{Pos: vec{X: float64(n - 100), Y: float64(n), Z: float64(n)}, Life: 1}))
	}
	p := r.joinWith(named(t, "mobile"), netcode.ClientConfig{})
	r.Run(time.Second)
	r.Server.SetSnapshotBudget(p.Welcome().Player, 300)
	r.Run(4 * time.Second)
	largest, coasted := watchSizes(p), map[wire.ID]int{}
	var drawn []vec
	p.OnFrame = func(f *frame) {
		for _, e := range f.Entities {
			if e.Coasting {
				coasted[e.ID]++
			}
		}
	}
	for n := range 100 {
		r.once(p, func(f *frame) {
			at := find(f, entities[2*n].ID()).Position
			drawn = append(drawn, at)
			r.shoot(f, at)
		})
		r.Run(100 * ms)
	}
	for i, record := range r.expect(slices.Repeat([]lagcomp.Reason{lagcomp.Struck}, 100)...) {
		if record.Target == entities[2*i].ID() && record.TargetPos != drawn[i] {
			t.Errorf("shot %d was judged at %v, and drawn at %v", i, record.TargetPos, drawn[i])
		}
	}
	if nearby, far := coasted[entities[30].ID()], coasted[entities[199].ID()]; *largest > 300 || nearby >= far {
		t.Errorf("the largest snapshot was %d B; a near entity coasted %d frames and a far one %d", *largest, nearby, far)
	}
}

func TestTheMirrorConvergesWhateverHappensToSnapshotsAndAcks(t *testing.T) {
	start := func(t *testing.T) (*rig, *player, func()) {
		r := defaultRig(t)
		var entities []*entity
		for n := range 20 {
			entities = append(entities, r.spawn(ball{Vel: vec{X: float64(n)}, Fuel: n * 3}))
		}
		return r, r.joinWith(roundTrip(100*ms), netcode.ClientConfig{}), func() {
			entities[0].State.Vel.Y = 1
			r.Run(6 * time.Second)
			entities[0].State.Vel.Y = 0
			r.Run(3 * time.Second)
		}
	}
	t.Run("the first snapshots are lost", func(t *testing.T) {
		r, p, finish := start(t)
		r.loseNext(p, 0, 4)
		finish()
		r.converged(p)
	})
	t.Run("one lost packet forces no full state", func(t *testing.T) {
		r, p, finish := start(t)
		r.Run(time.Second)
		full := r.Server.Stats().FullSnapshots
		r.loseSnapshots(p, func(t wire.Tick) bool { return t%7 == 0 })
		finish()
		if r.converged(p); r.Server.Stats().FullSnapshots != full {
			t.Error("a full state was sent")
		}
	})
	t.Run("snapshots overtake each other", func(t *testing.T) {
		r, p, finish := start(t)
		p.Down.SetProfile(netsim.Profile{Delay: 120 * ms, Jitter: 110 * ms, Reorder: true})
		finish()
		if r.converged(p); p.Down.Stats().Reordered == 0 || p.Stats().BadPackets != 0 {
			t.Errorf("%+v %+v", p.Down.Stats(), p.Stats())
		}
	})
	t.Run("acks stop for longer than the history", func(t *testing.T) {
		r, p, finish := start(t)
		r.Run(time.Second)
		full := r.Server.Stats().FullSnapshots
		loseInputs(t, p, 220)
		finish()
		if s := r.Server.Stats(); s.FullSnapshots == full || s.WithheldSnapshots == 0 {
			t.Errorf("the server never stopped and started afresh: %+v", s)
		}
		r.converged(p)
	})
}

func TestALateJoinerGetsAWorldAtRestForNextToNothing(t *testing.T) {
	r := defaultRig(t)
	var entities []*entity
	for n := range 500 {
		entities = append(entities, r.spawn(ball{Vel: vec{X: float64(n)}, Fuel: n % 3 * 5}))
	}
	r.Run(time.Second)
	for _, e := range entities {
		e.State.Vel = vec{}
	}
	p := r.joinWith(roundTrip(100*ms), netcode.ClientConfig{})
	r.loseNext(p, 0, 4)
	r.Run(3 * time.Second)
	r.converged(p)
	largest := watchSizes(p)
	if r.Run(time.Second); *largest > 24 {
		t.Errorf("a snapshot of a world at rest takes %d B", *largest)
	}
}

func TestInterestHasHysteresisAndGivesNothingAway(t *testing.T) {
	g := ballGame()
	g.ViewRadius = 20
	g.Visible = func(_ *world, _, e *entity) bool { return !e.State.Solid }
	r := newRig(t, g, netcode.ServerConfig{})
	const y = -10
	edge, score := r.spawn(ball{Pos: vec{X: 20.5, Y: y}}), r.spawn(ball{Pos: vec{X: 900}})
	cloaked := r.spawn(ball{Pos: vec{X: 1, Y: y}, Solid: true})
	score.Global = true
	p := r.join(named(t, "mobile"))
	var changes int
	var visible bool
	var effects []ball
	p.OnFrame = func(f *frame) {
		drawn := find(f, edge.ID())
		if visible != (drawn != nil) {
			visible, changes = !visible, changes+1
		}
		if drawn != nil && drawn.Position.X > 25 || find(f, cloaked.ID()) != nil || find(f, score.ID()) == nil {
			t.Fatalf("drawn: %+v", f.Entities)
		}
		effects = append(effects, f.Effects...)
	}
	hover := func(xs ...float64) {
		for n := range 60 {
			edge.State.Pos.X = xs[n%len(xs)]
			r.Run(tick)
		}
	}
	for want, xs := range [][]float64{{20.5, 21.5}, {19.5, 20.5, 21.5}, {500}, {19}} {
		if hover(xs...); changes != want {
			t.Fatalf("hovering at %v: it has come or gone %d times, want %d", xs, changes, want)
		}
	}
	r.Server.World().Effect(ball{Pos: vec{X: 50, Y: y}})
	r.Server.World().Effect(ball{Pos: vec{X: 5, Y: y}})
	if r.Run(time.Second); len(effects) != 1 || effects[0].Pos.X != 5 {
		t.Errorf("the effects were %+v", effects)
	}
}

func TestFieldsReachOnlyTheirAudience(t *testing.T) {
	r := defaultRig(t)
	owner, other := r.join(roundTrip(50*ms)), r.join(roundTrip(50*ms))
	avatar := r.avatar(owner)
	avatar.State.Vel.Z = 1
	check := func(p *player, ammo int, speed float64) {
		t.Helper()
		r.Run(time.Second)
		r.once(p, func(f *frame) {
			if got := find(f, avatar.ID()).State; got.Ammo != ammo || got.Vel.Z != speed {
				t.Errorf("player %d has %+v", p.Welcome().Player, got)
			}
		})
	}
	check(owner, 5, 1)
	check(other, 0, 0)
	avatar.Predicted = true
	check(other, 0, 1)
}

func TestADivergedMirrorIsCaughtAndHealed(t *testing.T) {
	r := defaultRig(t)
	e := r.spawn(ball{Pos: vec{X: 1}, Life: 1})
	p := r.join(roundTrip(100 * ms))
	var notices []netcode.Notice
	p.OnFrame = func(f *frame) { notices = append(notices, f.Notices...) }
	netcode.CorruptMirror(p.Client)
	r.Run(time.Second)
	r.converged(p)
	r.shootAt(p, e.ID())
	if r.expect(lagcomp.Struck); !slices.Equal(notices, []netcode.Notice{netcode.Diverged}) {
		t.Errorf("the notices were %v", notices)
	}
}

func TestAClientThatStoppedReadingResumesOnce(t *testing.T) {
	r := newRig(t, circling(ballGame(), 3), netcode.ServerConfig{})
	e := r.spawn(ball{Life: 1})
	p := r.join(roundTrip(100 * ms))
	var notices []netcode.Notice
	p.OnFrame = func(f *frame) { notices = append(notices, f.Notices...) }
	r.once(p, func(*frame) { p.FrameTime = time.Minute })
	p.FrameTime = time.Second / 60
	before := r.Server.Stats()
	r.Run(time.Minute - tick)
	if sent := r.Server.Stats().Snapshots - before.Snapshots; sent > 45 {
		t.Errorf("%d snapshots were sent to a client that read none", sent)
	}
	r.Run(time.Second)
	r.shootAt(p, e.ID())
	r.expect(lagcomp.Struck)
	if !slices.Equal(notices, []netcode.Notice{netcode.Unpaused}) || r.Server.Stats().FullSnapshots == before.FullSnapshots {
		t.Errorf("the notices were %v; %+v", notices, r.Server.Stats())
	}
}

func TestANarrowLinkWithAShortQueueDropsPacketsAndTheGameGoesOn(t *testing.T) {
	r := newRig(t, circling(ballGame(), 3), netcode.ServerConfig{})
	for range 60 {
		r.spawn(ball{Life: 1})
	}
	p := r.join(netsim.Profile{Delay: 20 * ms, Bandwidth: 5000, Queue: 3})
	for e := range r.Server.World().All() {
		e.State.Life, e.State.Vel = 0, vec{}
	}
	r.Run(3 * time.Second)
	if r.converged(p); p.Down.Stats().Overflowed == 0 {
		t.Error("the queue never overflowed")
	}
}

func TestABadPacketChangesNothingAndIsCounted(t *testing.T) {
	play := func(spoil bool) (*rig, *player) {
		r := newRig(t, circling(ballGame(), 3), netcode.ServerConfig{})
		target := r.spawn(ball{Life: 1})
		p := r.join(roundTrip(100 * ms))
		bad := func(packet []byte) [][]byte {
			return [][]byte{nil, {0xc1}, packet[:len(packet)-1], append(slices.Clone(packet), 0), append(slices.Clone(packet), make([]byte, 2000)...), {0xdd, 255, 255, 255, 255}}
		}
		p.Up.Tamper = func(now time.Duration, packet []byte) []byte {
			for _, junk := range bad(packet) {
				if spoil && (r.Server.Receive(now, p.Welcome().Player, junk) == nil || r.Server.Receive(now, 99, packet) == nil || p.Receive(0, packet) == nil) {
					t.Fatalf("% x was accepted", junk)
				}
			}
			return packet
		}
		p.Down.Tamper = func(now time.Duration, packet []byte) []byte {
			for _, junk := range bad(packet) {
				if spoil && (p.Receive(0, junk) == nil || r.Server.Receive(now, p.Welcome().Player, packet) == nil) {
					t.Fatalf("% x was accepted", junk)
				}
			}
			return packet
		}
		p.Input.X = 1
		r.Run(time.Second)
		r.shootAt(p, target.ID())
		r.Run(time.Second)
		return r, p
	}
	clean, _ := play(false)
	spoilt, p := play(true)
	if a, b := clean.records[0], spoilt.records[0]; a.TargetPos != b.TargetPos || a.Origin != b.Origin || a.Reason != lagcomp.Struck {
		t.Errorf("the shot was %+v, and among bad packets %+v", a, b)
	}
	if spoilt.Server.Stats().BadPackets < 400 || p.Stats().BadPackets < 400 || clean.Server.Stats().BadPackets != 0 {
		t.Errorf("bad packets: %d at the server, %d at the client", spoilt.Server.Stats().BadPackets, p.Stats().BadPackets)
	}
}

func TestAnotherGameOrAFullMatchIsTurnedAway(t *testing.T) {
	r := newRig(t, ballGame(), netcode.ServerConfig{MaxPlayers: 1})
	if _, err := r.Server.Join(0, wire.Hello{Schema: 1}, netcode.Player{}); !errors.Is(err, netcode.ErrSchema) {
		t.Errorf("another schema: %v", err)
	}
	if first, second := r.join(roundTrip(0)), r.join(roundTrip(0)); first.Err != nil || !errors.Is(second.Err, netcode.ErrFull) {
		t.Errorf("the first got %v and the second %v", first.Err, second.Err)
	}
}

func TestShotsAreGoodAsSoonAsADivergedMirrorIsHealed(t *testing.T) {
	for phase := range time.Duration(5) {
		r := defaultRig(t)
		e := r.spawn(ball{Life: 1})
		p := r.join(roundTrip(100 * ms))
		p.FrameTime = tick
		r.Run(time.Second + phase*10*ms)
		netcode.CorruptMirror(p.Client)
		r.Run(700 * ms)
		r.shootAt(p, e.ID())
		r.expect(lagcomp.Struck)
	}
}

func TestAPlayerCanLeaveJustAfterTheirAvatarIsRemoved(t *testing.T) {
	r := defaultRig(t)
	p, other := r.join(roundTrip(0)), r.join(roundTrip(0))
	r.Server.World().Remove(r.avatar(p))
	r.Run(tick)
	r.Leave(p)
	r.Run(time.Second)
	r.converged(other)
}
