package netcode_test

import (
	"slices"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

func loseInputs(t *testing.T, p *player, count int) {
	p.Up.Tamper = func(_ time.Duration, packet []byte) []byte {
		if count > 0 {
			count--
			return nil
		}
		return packet
	}
	t.Cleanup(func() {
		if count > 0 {
			t.Errorf("%d packets were left to lose", count)
		}
	})
}

func TestInputMovesThePlayerWithinATickOnAnyLink(t *testing.T) {
	for _, profile := range append(netsim.Profiles(), roundTrip(time.Second)) {
		r := defaultRig(t)
		p := r.join(profile)
		seen := follow(p, r.avatar(p).ID())
		p.FrameTime, p.Input.X = ms, 1
		r.Run(17 * ms) // the frame that was already due
		if r.Run(tick + 5*ms); (*seen)[len(*seen)-1].Position.X <= 0 {
			t.Errorf("%s: a tick after the key went down the player has not moved", profile.Name)
		}
	}
}

func TestInputDelayHoldsInputBackAndShotsStillLand(t *testing.T) {
	r := newRig(t, circling(ballGame(), 6), netcode.ServerConfig{})
	target := r.spawn(ball{Life: 1})
	for _, delay := range []time.Duration{100 * ms, 400 * ms} {
		p := r.joinWith(roundTrip(100*ms), netcode.ClientConfig{InputDelay: delay})
		r.Run(5 * time.Second)
		seen := follow(p, r.avatar(p).ID())
		p.Input.Y = 1
		if r.Run(delay); largestStep(*seen) != 0 {
			t.Errorf("it moved before %v had passed", delay)
		}
		if r.Run(2 * tick); largestStep(*seen) == 0 {
			t.Errorf("it has not moved after %v", delay)
		}
		r.shootAt(p, target.ID())
		if r.expect(lagcomp.Struck); p.Stats().Corrections != 0 {
			t.Errorf("%d corrections", p.Stats().Corrections)
		}
		r.Leave(p)
	}
}

func TestOneLostInputPacketIsMadeUpFor(t *testing.T) {
	r := defaultRig(t)
	p := r.join(netsim.Profile{Delay: 50 * ms, Loss: 0.04})
	r.Run(20 * time.Second)
	p.SetProfile(roundTrip(100 * ms))
	p.OnFrame = func(*frame) { p.Input.X = float64(r.Now/tick%3 - 1) }
	r.Run(time.Second)
	missed := r.Server.Stats().MissedInputs
	loseInputs(t, p, 1)
	if r.Run(time.Second); r.Server.Stats().MissedInputs != missed {
		t.Error("an input was missed")
	}
}

func TestInputsRecoverFromAnyRunOfLoss(t *testing.T) {
	for _, lost := range []int{3, 10, 40} {
		r := defaultRig(t)
		p := r.join(roundTrip(100 * ms))
		p.Input.X = 1
		r.Run(time.Second)
		loseInputs(t, p, lost)
		p.Input.X = 0
		released := r.avatar(p).State.Pos.X
		r.Run(4 * time.Second)
		// The inputs on their way, and then the half second for which a silent player carries on.
		if ran := r.avatar(p).State.Pos.X - released; ran > 0.7*topSpeed {
			t.Errorf("%d lost: the player ran on for %.1f m", lost, ran)
		}
		r.converged(p)
		p.Input.Y = 1
		r.Run(time.Second)
		if p.Stats().Corrections == 0 || r.avatar(p).State.Pos.Y < -5 {
			t.Errorf("%d lost: %d corrections, and now at %v", lost, p.Stats().Corrections, r.avatar(p).State.Pos)
		}
	}
}

func TestSendingInputsFasterDoesNotBeatTopSpeed(t *testing.T) {
	for _, rate := range []wire.Tick{2, 10} {
		r := defaultRig(t)
		p := r.join(roundTrip(100 * ms))
		p.Input.X = 1
		r.Run(time.Second)
		start := r.tick()
		r.rewriteInputs(p, func(in *wire.Input) {
			run := delta.Inputs{Values: slices.Repeat([]int32{64, 0, 0}, wire.MaxInputs)}
			in.First, in.Count, in.Block = start+(r.tick()-start)*rate, wire.MaxInputs, run.Encode(ballLayout(t))
		})
		from := r.avatar(p).State.Pos.X
		r.Run(time.Second)
		if speed := r.avatar(p).State.Pos.X - from; speed > topSpeed+1e-6 || speed < topSpeed/2 {
			t.Errorf("at %d times the rate the player went %.2f m/s", rate, speed)
		}
	}
}

func TestALumpOfInputsLeavesNoLastingDelay(t *testing.T) {
	r := defaultRig(t)
	p := r.join(roundTrip(100 * ms))
	r.Run(10 * time.Second)
	margin := p.Stats().InputMargin
	var lump [][]byte
	p.Up.Tamper = func(_ time.Duration, packet []byte) []byte {
		lump = append(lump, packet)
		return nil
	}
	p.Input.X = 1
	r.Run(500 * ms)
	p.Up.Tamper = nil
	for _, packet := range lump {
		_ = r.Server.Receive(r.Now, p.Welcome().Player, packet)
	}
	r.Run(5 * time.Second)
	p.Input.X = 0
	r.Run(200 * ms)
	stopped := r.avatar(p).State.Pos
	r.Run(time.Second)
	if got := p.Stats().InputMargin; got > margin+5*ms || r.avatar(p).State.Pos != stopped || r.Server.Stats().LateInputs < 8 {
		t.Errorf("the margin went from %v to %v; %+v", margin, got, r.Server.Stats())
	}
}

func TestInputRateDoesNotDependOnFrameRate(t *testing.T) {
	for _, fps := range []time.Duration{30, 144, 500} {
		for _, rtt := range []time.Duration{50 * ms, 400 * ms, time.Second} {
			r := defaultRig(t)
			p := r.joinWith(roundTrip(rtt), netcode.ClientConfig{})
			p.FrameTime = time.Second / fps
			r.Run(12 * time.Second)
			p.OnFrame = func(*frame) { p.Input.X = float64(r.Now/(30*ms)%3 - 1) }
			packets, missed := 0, r.Server.Stats().MissedInputs
			r.rewriteInputs(p, func(*wire.Input) { packets++ })
			r.Run(5 * time.Second)
			if missed = r.Server.Stats().MissedInputs - missed; packets < 99 || packets > 101 || missed != 0 || p.Stats().Corrections != 0 {
				t.Errorf("%d fps, %v: %d packets in 100 ticks, %d missed, %d corrections", fps, rtt, packets, missed, p.Stats().Corrections)
			}
		}
	}
}

func TestAFullInputBufferIsReportedAndDoesNotFreeze(t *testing.T) {
	r := defaultRig(t)
	p := r.join(roundTrip(100 * ms))
	var notices []netcode.Notice
	var x float64
	p.OnFrame = func(f *frame) { notices, x = append(notices, f.Notices...), f.Self.Position.X }
	p.Input.X = 1
	p.Down.SetProfile(roundTrip(7 * time.Second))
	r.Run(10 * time.Second)
	before := x
	if r.Run(2 * time.Second); !slices.Contains(notices, netcode.InputOverflow) || x-before < topSpeed {
		t.Errorf("the notices were %v, and the player moved %.1f m in 2 s", notices, x-before)
	}
}

func TestACorrectionNamesItsFieldAndIsEased(t *testing.T) {
	r := defaultRig(t)
	target := r.spawn(ball{Life: 1})
	p := r.join(roundTrip(100 * ms))
	var corrections []netcode.Correction
	var seen []sighting
	p.OnFrame = func(f *frame) {
		corrections, seen = append(corrections, f.Corrections...), append(seen, sighting{f.Time, *f.Self})
		if len(f.Corrections) > 0 {
			r.shoot(f, target.State.Pos)
		}
	}
	for _, push := range []float64{0.3, -0.9} {
		r.avatar(p).State.Pos.Y += push
		r.expect(lagcomp.Struck)
	}
	if len(corrections) != 2 || corrections[0].Field != "pos.y" || !near(corrections[0].By, 0.3, 1e-9) ||
		corrections[0].Abnormal || !corrections[1].Abnormal || !near(corrections[1].Distance, 0.9, 1e-9) {
		t.Errorf("%+v", corrections)
	}
	if step := largestStep(seen); step > 0.25 {
		t.Errorf("the correction moved the player %.2f m in one frame", step)
	}
	r.converged(p)
}

func TestALaunchIsDrawnAtOnceFromTheMuzzleAndOnlyOnce(t *testing.T) {
	r := newRig(t, ballGame(), netcode.ServerConfig{MaxRewind: 2 * time.Second})
	p, other := r.join(named(t, "awful")), r.join(named(t, "mobile"))
	type flight struct {
		frame int
		at    vec
	}
	watch := func(longestStep float64) (func(*frame), map[wire.ID]flight) {
		flights, frames := map[wire.ID]flight{}, 0
		return func(f *frame) {
			frames++
			for _, e := range f.Entities {
				if e.ID < wire.LaunchedID(0, 0) {
					continue
				}
				if before, ok := flights[e.ID]; ok && (before.frame != frames-1 || before.at.Dist(e.Position) > longestStep) || !e.Predicted {
					t.Fatalf("bolt %x went from %+v to %+v in frame %d", e.ID, before, e, frames)
				}
				flights[e.ID] = flight{frames, e.Position}
			}
		}, flights
	}
	var own, others map[wire.ID]flight
	p.OnFrame, own = watch(boltSpeed / 60 * 1.8)
	other.OnFrame, others = watch(boltSpeed / 60 * 1.2)
	for range 1000 {
		r.once(p, func(f *frame) {
			shot, err := f.ShootWith(launcher, vec{X: 1, Y: 2})
			if drawn := find(f, wire.LaunchedID(p.Welcome().Player, shot)); err != nil || drawn == nil || drawn.Position.Dist(f.Muzzle) > 0.002 {
				t.Fatalf("in the frame it was fired the bolt is %+v (%v)", drawn, err)
			}
		})
		r.Run(170 * ms)
	}
	r.expect(slices.Repeat([]lagcomp.Reason{lagcomp.Spawned}, 1000)...)
	if len(own) != 1000 || len(others) < 980 || p.Up.Stats().Lost == 0 {
		t.Errorf("the shooter saw %d bolts and the other player %d, over %+v", len(own), len(others), p.Up.Stats())
	}
	r.converged(p)
}

func TestALaunchThatTheServerRefusesOrNeverHearsOfGoesAway(t *testing.T) {
	g := ballGame()
	g.Weapons[launcher].Launch = func(_ *ball, origin, _ vec) ball { return ball{Pos: origin} }
	r := newRig(t, g, netcode.ServerConfig{})
	p := r.join(roundTrip(100 * ms))
	var notices []netcode.Notice
	var drawn int
	p.OnFrame = func(f *frame) { notices, drawn = append(notices, f.Notices...), len(f.Entities) }
	fire := func() {
		r.once(p, func(f *frame) { _, _ = f.ShootWith(launcher, vec{X: 1}) })
		if r.Run(tick); drawn != 2 {
			t.Fatal("the launch was not predicted")
		}
	}

	r.avatar(p).State.Ammo = 0
	r.Run(tick) // the client has yet to hear
	fire()
	if r.Run(300 * ms); drawn != 1 {
		t.Error("the refused launch is still drawn")
	}
	r.expect(lagcomp.WeaponNotReady)

	r.avatar(p).State.Ammo = 1
	r.Run(time.Second)
	p.Up.Tamper = func(time.Duration, []byte) []byte { return nil }
	fire()
	if r.Run(2100 * ms); drawn != 1 || !slices.Contains(notices, netcode.SpawnTimedOut) {
		t.Errorf("%d entities are drawn, and the notices were %v", drawn, notices)
	}
}

func TestTwoPredictedPlayersPushingOneBallConverge(t *testing.T) {
	g := ballGame()
	glide := g.Step
	var puck wire.ID
	g.Step = func(w *world, e *entity, in keys) {
		glide(w, e, in)
		if e.ID() == puck {
			e.State.Vel = e.State.Vel.Scale(0.8)
			if e.State.Vel.Len() < 0.05 {
				e.State.Vel = vec{}
			}
		} else if b := &w.Get(puck).State; b.Pos.Dist(e.State.Pos) < 1 {
			b.Vel = b.Vel.Add(b.Pos.Sub(e.State.Pos).Unit().Scale(2))
		}
	}
	r := newRig(t, g, netcode.ServerConfig{})
	b := r.spawn(ball{Pos: vec{X: 1.5, Y: -9}})
	b.Predicted, puck = true, b.ID()
	players := []*player{r.join(named(t, "awful")), r.join(named(t, "awful"))}
	var guessedAhead bool
	for i, p := range players {
		r.avatar(p).Predicted = true
		p.OnFrame = func(f *frame) {
			chase := find(f, puck).Position.Sub(f.Self.Position).Unit()
			p.Input = keys{X: chase.X, Y: chase.Y}
			rival := r.avatar(players[1-i])
			guessedAhead = guessedAhead || find(f, rival.ID()).Predicted && find(f, rival.ID()).Position.Sub(rival.State.Pos).Dot(chase) > 0.5
		}
	}
	r.Run(20 * time.Second)
	for _, p := range players {
		p.OnFrame, p.Input = nil, keys{}
	}
	r.Run(5 * time.Second)
	for _, p := range players {
		r.converged(p)
	}
	if moved := b.State.Pos.Dist(vec{X: 1.5, Y: -9}); moved < 5 || !guessedAhead || players[0].Down.Stats().Lost == 0 {
		t.Errorf("the ball moved %.1f m; a rival was drawn ahead of the server: %v", moved, guessedAhead)
	}
}
