package netcode_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

func TestOfAnEndlessFloodOfEffectsTheNewestPlayOnceAndInTime(t *testing.T) {
	const perTick, ticks = 150, 200
	g := ballGame()
	var madeAt []wire.Tick
	flooding := false
	g.Rules = func(w *world) {
		for n := 0; flooding && n < perTick; n++ {
			w.Effect(ball{Pos: vec{X: float64(n)}, Presses: len(madeAt)})
			madeAt = append(madeAt, w.Tick())
		}
	}
	r := newRig(t, g, netcode.ServerConfig{})
	neighbour := r.spawn(ball{Pos: vec{Y: -8}, Vel: vec{X: 1}})
	p := r.join(named(t, "mobile"))
	plays, prompt, coasted := map[int]int{}, 0, 0
	p.OnFrame = func(f *frame) {
		for _, e := range f.Effects {
			if plays[e.Presses]++; plays[e.Presses] > 1 {
				t.Fatalf("effect %d played twice", e.Presses)
			}
			if r.tick()-madeAt[e.Presses] <= 10 {
				prompt++
			}
		}
		if find(f, neighbour.ID()).Coasting {
			coasted++
		}
	}
	flooding = true
	r.Run(ticks * tick)
	if kept := r.Server.Stats().Entities; prompt < len(plays)*8/10 || len(plays) < 30*ticks || kept > 2+perTick || coasted > 30 {
		t.Errorf("%d effects played, %d of them within half a second; the world keeps %d entities; the neighbour coasted %d frames", len(plays), prompt, kept, coasted)
	}
	flooding = false
	r.Run(6 * time.Second)
	// One that is lost may find no room for its repeats, and is not counted.
	dropped := r.Server.Stats().DroppedEffects
	if missing := len(madeAt) - len(plays) - dropped; dropped == 0 || missing < 0 || missing > len(plays)/200 || p.Stats().Loss == 0 {
		t.Errorf("of %d effects, %d played and %d were dropped, at a loss of %v", len(madeAt), len(plays), dropped, p.Stats().Loss)
	}
}

func TestWideCoverThatComesAndGoesIsJudgedAsDrawn(t *testing.T) {
	g, random := ballGame(), rand.New(rand.NewPCG(7, 7))
	g.Reach, g.Hitboxes = 0.5, func(s *ball, shapes []lagcomp.Shape) []lagcomp.Shape {
		// It is there for a part of the way between two samples, too.
		if s.Pos.Z > 0.5 {
			shutter := lagcomp.Box("shutter", vec{X: -30, Y: -5, Z: -1}, vec{X: 30, Y: -4.9, Z: 1})
			shutter.Cover = true
			return append(shapes, shutter)
		}
		return append(shapes, lagcomp.Sphere("ball", s.Pos, radius))
	}
	var shutter *entity
	g.Rules = func(*world) { shutter.State.Pos.Z = float64(random.IntN(2)) }
	r := newRig(t, g, netcode.ServerConfig{})
	shutter = r.spawn(ball{Pos: vec{X: 25}})
	r.spawn(ball{Life: 1})
	p := r.join(roundTrip(100 * ms))
	var traced []lagcomp.Reason
	blocked := 0
	for range 200 {
		r.once(p, func(f *frame) {
			trace := f.Trace(vec{}.Sub(f.Muzzle))
			if traced = append(traced, trace.Reason); trace.Reason == lagcomp.Blocked {
				blocked++
			}
			r.shoot(f, vec{})
		})
		r.Run(time.Duration(random.IntN(40)) * ms)
	}
	if r.expect(traced...); blocked < 50 || blocked > 150 {
		t.Errorf("%d of 200 shots were blocked", blocked)
	}
}

func TestAnEffectIsRepeatedOnlyOnALinkThatHasLostSomething(t *testing.T) {
	r := defaultRig(t)
	p := r.join(roundTrip(200 * ms))
	plays := 0
	p.OnFrame = func(f *frame) { plays += len(f.Effects) }
	cost := func(lost wire.Tick) int {
		r.Run(time.Second)
		before := r.Server.Stats().SnapshotBytes
		if lost > 0 {
			r.loseNext(p, 0, lost)
		}
		for range 20 {
			r.Server.World().Effect(ball{Pos: vec{X: 100, Y: 100, Z: 100}})
		}
		r.Run(time.Second)
		return r.Server.Stats().SnapshotBytes - before - 20*22 // about what an idle snapshot takes
	}
	clean := cost(0)
	firstLoss, afterLoss := cost(1), cost(0)
	r.Run(21 * time.Second)
	if later := cost(0); plays != 80 || firstLoss < clean*3/2 || afterLoss < 4*clean || later > clean*3/2 {
		t.Errorf("%d of 80 played; they took %d B on a clean link, %d at its first loss, %d after it and %d much later", plays, clean, firstLoss, afterLoss, later)
	}
}
