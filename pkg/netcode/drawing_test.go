package netcode_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

type sighting struct {
	at time.Duration
	netcode.Drawn[ball]
}

// follow keeps every frame's view of one entity.
func follow(p *player, id wire.ID) *[]sighting {
	seen := new([]sighting)
	p.OnFrame = func(f *frame) {
		if e := find(f, id); e != nil {
			*seen = append(*seen, sighting{f.Time, *e})
		}
	}
	return seen
}

func largestStep(seen []sighting) (step float64) {
	for i := 1; i < len(seen); i++ {
		step = max(step, seen[i].Position.Dist(seen[i-1].Position))
	}
	return step
}

func TestAStopInAGapSettlesAndRestartsWithoutAJump(t *testing.T) {
	r := defaultRig(t)
	e := r.spawn(ball{Vel: vec{X: 3}})
	p := r.join(roundTrip(100 * ms))
	seen := follow(p, e.ID())
	r.loseNext(p, 0, 3)
	r.Run(tick)
	e.State.Vel = vec{}
	r.Run(10 * time.Second)
	r.converged(p)
	*seen = nil
	e.State.Vel = vec{X: 3}
	r.Run(time.Second)
	if step := largestStep(*seen); !near(step, 3.0/60, 0.001) {
		t.Errorf("restarting moved it %.3f m in one frame", step)
	}
}

func TestEasingHidesThePopAfterAGap(t *testing.T) {
	pop := func(config netcode.ClientConfig) float64 {
		r := defaultRig(t)
		e := r.spawn(ball{Vel: vec{X: 4}, Life: 1})
		p := r.joinWith(roundTrip(100*ms), config)
		r.Run(3 * time.Second)
		seen := follow(p, e.ID())
		r.loseNext(p, 0, 5)
		e.State.Vel = vec{X: -4}
		var want []vec
		for range 14 {
			r.Run(30 * ms)
			r.shootAt(p, e.ID())
			want = append(want, (*seen)[len(*seen)-1].Position)
		}
		for i, record := range r.expect(slices.Repeat([]lagcomp.Reason{lagcomp.Struck}, len(want))...) {
			if record.TargetPos != want[i] {
				t.Errorf("shot %d was judged at %v, and drawn at %v", i, record.TargetPos, want[i])
			}
		}
		return largestStep(*seen)
	}
	if eased, popped := pop(netcode.ClientConfig{}), pop(netcode.ClientConfig{NoEasing: true}); eased > 0.3 || popped < 1 {
		t.Errorf("the largest step is %.2f m with easing and %.2f m without", eased, popped)
	}
}

func TestCoastingStopsAtTheCapAndEachStepCanBeSwitchedOff(t *testing.T) {
	for _, c := range []struct {
		switches          wire.Switches
		overshoot, stride float64
		capped            bool
	}{
		{wire.Switches{}, 1, 4.0 / 60, true},
		{wire.Switches{NoCoasting: true}, 0, 4.0 / 60, false},
		{wire.Switches{NoInterpolation: true, NoCoasting: true}, 0, 0.2, false},
	} {
		r := defaultRig(t)
		e := r.spawn(ball{Vel: vec{X: 4}, Life: 1})
		p := r.join(roundTrip(100 * ms))
		p.SetSwitches(c.switches)
		r.shootAt(p, e.ID())
		seen := follow(p, e.ID())
		r.expect(lagcomp.Struck)
		if step := largestStep(*seen); !near(step, c.stride, 0.001) {
			t.Errorf("%+v: it moves %.3f m at a time, want %.3f", c.switches, step, c.stride)
		}
		lastSent := e.State.Pos.X
		r.loseNext(p, 0, 100)
		r.Run(time.Second)
		if last := (*seen)[len(*seen)-1]; !near(last.Position.X-lastSent, c.overshoot, 0.001) || !last.Coasting {
			t.Errorf("%+v: it holds %.3f m past its last sample, want %v", c.switches, last.Position.X-lastSent, c.overshoot)
		}
		if got := p.Stats().CappedFrames > 0; got != c.capped {
			t.Errorf("%+v: %d frames counted past the cap", c.switches, p.Stats().CappedFrames)
		}
	}
}

func TestATeleportWhoseFirstSnapshotIsLostIsNeverDrawnHalfway(t *testing.T) {
	for _, distance := range []float64{50, 0.2} {
		r := defaultRig(t)
		e := r.spawn(ball{})
		p := r.join(roundTrip(100 * ms))
		seen := follow(p, e.ID())
		r.loseNext(p, 0, 1)
		e.State.Pos.X = distance
		r.Server.World().Teleport(e)
		at := time.Duration(r.tick()+1) * tick
		r.Run(time.Second)
		for _, s := range *seen {
			want := 0.0
			if s.at >= at {
				want = distance
			}
			if !near(s.Position.X, want, 1e-9) {
				t.Fatalf("a teleport of %v m at %v is drawn at x=%v at %v", distance, at, s.Position.X, s.at)
			}
		}
	}
}

func TestANewcomerInARemovedEntitysPlaceIsLeftAlone(t *testing.T) {
	g := ballGame()
	g.Shot = func(_ *world, shot *netcode.Shot[ball]) {
		if shot.Target != nil {
			shot.Target.State.Life--
		}
	}
	r := newRig(t, g, netcode.ServerConfig{})
	x := r.spawn(ball{Life: 5})
	p := r.join(roundTrip(200 * ms))
	var late []byte
	p.Down.Tamper = func(_ time.Duration, packet []byte) []byte {
		if late == nil {
			late = packet
			return nil
		}
		return packet
	}
	r.Run(tick)
	r.Server.World().Remove(x)
	y := r.spawn(ball{Pos: vec{X: 0.05}, Life: 5})
	r.shootAt(p, x.ID())
	seen := follow(p, y.ID())
	r.Run(400 * ms)
	if err := p.Receive(0, late); err != nil {
		t.Fatal(err)
	}
	if record := r.expect(lagcomp.TargetGone)[0]; record.Target != x.ID() || y.ID() == x.ID() || y.State.Life != 5 {
		t.Errorf("the shot found %d; x is %d, and y is %d with life %d", record.Target, x.ID(), y.ID(), y.State.Life)
	}
	if len(*seen) == 0 || largestStep(*seen) != 0 {
		t.Errorf("the newcomer moved by %v in %d frames", largestStep(*seen), len(*seen))
	}
	r.converged(p)
}

func TestAnEntityIsDrawnFromItsSpawnToItsDespawnInRenderTime(t *testing.T) {
	for name, c := range map[string]struct {
		life       int
		skip, lose wire.Tick
	}{
		"its despawn's first snapshot is lost":           {life: 10, skip: 9, lose: 1},
		"it lives less than the delay, and is sent late": {life: 2, skip: 0, lose: 1},
	} {
		r := defaultRig(t)
		p := r.join(roundTrip(100 * ms))
		p.FrameTime = 5 * ms
		r.loseNext(p, c.skip, c.lose)
		e := r.spawn(ball{Vel: vec{X: 1}, Fuel: c.life})
		born := time.Duration(r.tick()+1) * tick
		gone := born + time.Duration(c.life-1)*tick
		seen := follow(p, e.ID())
		r.Run(3 * time.Second)
		if len(*seen) == 0 {
			t.Fatalf("%s: never drawn", name)
		}
		first, last := (*seen)[0].at, (*seen)[len(*seen)-1].at
		if first < born || first > born+6*ms || last >= gone || last < gone-6*ms || len(*seen) < int((gone-born)/p.FrameTime)-1 {
			t.Errorf("%s: drawn %d times from %v to %v, want all of %v to %v", name, len(*seen), first, last, born, gone)
		}
	}
}

func TestADespawnedEntityDoesNotReturnWithAnOlderSnapshot(t *testing.T) {
	r := defaultRig(t)
	p := r.joinWith(named(t, "awful"), netcode.ClientConfig{})
	last := map[wire.ID]int{}
	frames := 0
	p.OnFrame = func(f *frame) {
		frames++
		for _, e := range f.Entities {
			if before, ok := last[e.ID]; ok && before != frames-1 {
				t.Fatalf("entity %d came back after %d frames", e.ID, frames-before)
			}
			last[e.ID] = frames
		}
	}
	r.Run(time.Second)
	for n := range 600 {
		r.spawn(ball{Fuel: 2 + n%9})
		r.Run(2 * tick)
	}
	if s := p.Down.Stats(); s.Reordered == 0 || s.Lost == 0 || len(last) < 500 {
		t.Errorf("%d entities were seen over %+v", len(last), s)
	}
}

func TestYawTurnsTheShortWay(t *testing.T) {
	r := defaultRig(t)
	e := r.spawn(ball{Yaw: 3.0})
	p := r.join(roundTrip(100 * ms))
	seen := follow(p, e.ID())
	e.State.Yaw = -3.0
	r.Run(time.Second)
	between := 0
	for _, s := range *seen {
		if off := math.Abs(math.Remainder(s.State.Yaw-math.Pi, 2*math.Pi)); off > 0.15 {
			t.Fatalf("the yaw passed through %v", s.State.Yaw)
		} else if off < 0.13 {
			between++
		}
	}
	if between == 0 {
		t.Error("the yaw was never drawn on its way")
	}
}

func TestEffectsPlayOnceAndInRenderTime(t *testing.T) {
	r := defaultRig(t)
	presser, watcher := r.join(named(t, "mobile")), r.join(named(t, "awful"))
	played := map[*player]map[int]int{presser: {}, watcher: {}}
	for p, count := range played {
		p.OnFrame = func(f *frame) {
			p.Input.Press = false
			for _, effect := range f.Effects {
				count[effect.Presses]++
				if made := time.Duration(effect.Presses) * tick; (f.Time >= made) != (p == watcher) {
					t.Errorf("player %d played the effect of %v in the frame of %v", p.Welcome().Player, made, f.Time)
				}
			}
		}
	}
	for range 200 {
		presser.Input.Press = true
		r.Run(400 * ms)
	}
	r.Run(2 * time.Second)
	total := r.avatar(presser).State.Presses
	for p, count := range played {
		plays := 0
		for _, n := range count {
			plays += n
		}
		// A press that came too late for the server has still been played by the one who predicted it.
		if want := map[*player]int{presser: 200, watcher: total}[p]; plays != want || total < 195 {
			t.Errorf("player %d played %d effects, want %d; the server made %d", p.Welcome().Player, plays, want, total)
		}
	}
}
