package netcode_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

func (r *rig) refusals() map[lagcomp.Reason]int {
	reasons := map[lagcomp.Reason]int{}
	for _, record := range r.records {
		if record.Outcome == lagcomp.Refused {
			reasons[record.Reason]++
		}
	}
	return reasons
}

// holdTrigger fires a weapon in every frame, as often as it is ready.
func holdTrigger(p *player, weapon int) {
	p.OnFrame = func(f *frame) {
		for err := error(nil); err == nil; {
			_, err = f.ShootWith(weapon, vec{Z: 1})
		}
	}
}

func TestLatePressesActOnceInOrderAndTheTimelineCatchesUp(t *testing.T) {
	g, acted := ballGame(), []int{}
	g.Rules = func(w *world) {
		for e := range w.All() {
			if e.State.Presses > len(acted) {
				acted = append(acted, int(w.Tick()))
			}
		}
	}
	r := newRig(t, g, netcode.ServerConfig{})
	p := r.join(roundTrip(150 * ms))
	p.Input.X = 1
	r.Run(time.Second)
	pressed, shown, next := 0, 0, r.Now
	p.OnFrame = func(f *frame) {
		if f.Self.State.Presses < shown {
			t.Fatalf("at %v a predicted press was taken back", r.Now)
		}
		shown = f.Self.State.Presses
		if p.Input.Press = pressed < 15 && r.Now >= next; p.Input.Press {
			pressed, next = pressed+1, r.Now+160*ms
		}
	}
	from := r.avatar(p).State.Pos.X
	p.Up.SetProfile(roundTrip(550 * ms))
	r.Run(850 * ms)
	late := r.Server.Stats().LateInputs
	r.Run(2150 * ms)
	if ran := r.avatar(p).State.Pos.X - from; len(acted) != 15 || r.avatar(p).State.Presses != 15 || !near(ran, 3*topSpeed, 1e-6) {
		t.Errorf("presses acted in ticks %v, and the player ran %.2f m in 3 s", acted, ran)
	}
	if now := r.Server.Stats().LateInputs; late < 4 || now != late {
		t.Errorf("%d inputs were late after 850 ms, and %d in the end", late, now)
	}
}

func TestAPressOlderThanASecondIsDroppedAndCounted(t *testing.T) {
	for held, acts := range map[time.Duration]int{800 * ms: 1, 1300 * ms: 0} {
		r := defaultRig(t)
		p := r.join(roundTrip(30 * ms))
		p.Up.SetProfile(roundTrip(2 * held))
		p.Input.Press = true
		r.once(p, func(*frame) { p.Input.Press = false })
		r.Run(3 * time.Second)
		if got, dropped := r.avatar(p).State.Presses, r.Server.Stats().DroppedPresses; got != acts || dropped != 1-acts {
			t.Errorf("held up for %v, %d acted and %d were dropped", held, got, dropped)
		}
	}
}

func TestAPressSurvivesAServerStallAndLostPackets(t *testing.T) {
	for _, trouble := range []func(*rig, *player){
		func(r *rig, _ *player) { r.Stall(700 * ms) },
		func(r *rig, p *player) { loseInputs(r.t, p, 12) },
	} {
		r := defaultRig(t)
		p := r.join(roundTrip(30 * ms))
		trouble(r, p)
		p.Input.Press = true
		r.once(p, func(*frame) { p.Input.Press = false })
		if r.Run(3 * time.Second); r.avatar(p).State.Presses != 1 || r.Server.Stats().LateInputs == 0 {
			t.Errorf("%d presses acted: %+v", r.avatar(p).State.Presses, r.Server.Stats())
		}
	}
}

func TestAHeldTriggerFiresAtItsRateAtAnyFrameRate(t *testing.T) {
	for _, cooldown := range []time.Duration{10 * ms, 70 * ms} {
		for _, fps := range []time.Duration{30, 60, 144} {
			r := newRig(t, gunWith(cooldown), netcode.ServerConfig{})
			p := r.join(named(t, "mobile"))
			p.FrameTime = time.Second / fps
			holdTrigger(p, gun)
			r.Run(10 * time.Second)
			p.OnFrame = nil
			r.Run(time.Second)
			if want := float64(10 * time.Second / cooldown); !near(float64(len(r.records)), want, want/50) || len(r.refusals()) > 0 || p.Up.Stats().Lost == 0 {
				t.Errorf("every %v at %d fps: %d shots in 10 s, refused %v", cooldown, fps, len(r.records), r.refusals())
			}
		}
	}
}

func TestAClientOnProtocol1KeepsToItsWholeCooldown(t *testing.T) {
	r := newRig(t, gunWith(70*ms), netcode.ServerConfig{})
	p := r.joinWith(roundTrip(30*ms), netcode.ClientConfig{Protocol: wire.Version})
	r.Run(3 * time.Second)
	holdTrigger(p, gun)
	r.Run(3 * time.Second)
	for i := 1; i < len(r.records); i++ {
		if gap := r.records[i].View - r.records[i-1].View; gap < 70*ms {
			t.Fatalf("two shots were %v apart, which the first release's server refuses", gap)
		}
	}
	if len(r.records) < 30 || len(r.refusals()) > 0 {
		t.Errorf("%d shots, refused %v", len(r.records), r.refusals())
	}
}

func TestTheClientKeepsToItsRateWhileFiringIntoAStall(t *testing.T) {
	const rate = 4000
	r := newRig(t, gunWith(10*ms), netcode.ServerConfig{})
	p := r.join(named(t, "mobile"))
	p.SetInputRate(rate)
	holdTrigger(p, gun)
	r.loseNext(p, 0, 40)
	before := p.Stats()
	r.Run(4 * time.Second)
	if sent := p.Stats().BytesOut - before.BytesOut; sent > 4*rate || sent < 2*rate {
		t.Errorf("%d bytes were sent in 4 s", sent)
	}
}

func TestAReloadJustAfterABurstCancelsNoneOfIt(t *testing.T) {
	g := ballGame()
	glide := g.Step
	g.Step = func(w *world, e *entity, in keys) {
		if glide(w, e, in); in.Press {
			e.State.Ammo = 0 // the magazine is dropped
		}
	}
	g.Weapons[gun].Ready = g.Weapons[launcher].Ready
	g.Shot = func(_ *world, shot *netcode.Shot[ball]) { shot.Shooter.State.Ammo = max(shot.Shooter.State.Ammo-1, 0) }
	for _, hold := range []time.Duration{0, 200 * ms} {
		r := newRig(t, g, netcode.ServerConfig{})
		p := r.join(roundTrip(50 * ms))
		r.once(p, func(f *frame) { r.shoot(f, vec{}) })
		r.expect(lagcomp.NoTarget)
		p.Up.SetProfile(roundTrip(50*ms + 2*hold))
		r.once(p, func(f *frame) {
			for range 5 {
				r.shoot(f, vec{})
			}
			p.Input.Press = true
		})
		r.expect(append(slices.Repeat([]lagcomp.Reason{lagcomp.NoTarget}, 4), lagcomp.WeaponNotReady)...)
	}
}

func TestAPredictedTeleportIsOneJumpWithANewSince(t *testing.T) {
	g := ballGame()
	glide := g.Step
	g.Step = func(w *world, e *entity, in keys) {
		if glide(w, e, in); e.State.Pos.X > 10 {
			e.State.Pos.X = 0
			w.Teleport(e)
		}
	}
	r := newRig(t, g, netcode.ServerConfig{MuzzleLimit: 1e-5})
	p := r.join(named(t, "reference"))
	seen := follow(p, r.avatar(p).ID())
	watch := p.OnFrame
	p.OnFrame = func(f *frame) { watch(f); r.shoot(f, vec{Z: 9}) }
	p.Input.X = 1
	r.Run(20 * time.Second)
	jumps := 0
	for i := 1; i < len(*seen); i++ {
		from, to := (*seen)[i-1], (*seen)[i]
		step := math.Abs(to.Position.X - from.Position.X)
		if step > 9 {
			jumps++
		}
		if (step > 9) != (to.Since != from.Since) || step > 0.2 && step < 9 {
			t.Fatalf("from %+v to %+v", from, to)
		}
	}
	if jumps < 10 || len(r.refusals()) > 0 || p.Stats().Corrections > 0 {
		t.Errorf("%d jumps, %d corrections, refused %v", jumps, p.Stats().Corrections, r.refusals())
	}
}

func TestAMispredictionIsReportedWhateverCausedIt(t *testing.T) {
	g := ballGame()
	glide := g.Step
	g.Step = func(w *world, e *entity, in keys) {
		from := e.State.Pos
		glide(w, e, in)
		for other := range w.All() {
			if other != e && other.State.Pos.Dist(e.State.Pos) < 1 {
				e.State.Pos = from
			}
		}
	}
	for name, c := range map[string]struct {
		cause    func(w *world, self *entity)
		abnormal bool
	}{
		"a crate in the way": {func(w *world, self *entity) { w.Spawn(ball{Pos: self.State.Pos.Add(vec{X: 1.5})}) }, true},
		"a respawn":          {func(w *world, self *entity) { self.State.Pos.Y += 30; w.Teleport(self) }, false},
	} {
		r := newRig(t, g, netcode.ServerConfig{})
		p := r.join(roundTrip(200 * ms))
		p.Input.X = 1
		r.Run(time.Second)
		var corrections []netcode.Correction
		p.OnFrame = func(f *frame) { corrections = append(corrections, f.Corrections...) }
		c.cause(r.Server.World(), r.avatar(p))
		if r.Run(time.Second); len(corrections) != 1 || corrections[0].Distance < 1 || corrections[0].Abnormal != c.abnormal {
			t.Errorf("%s: %+v", name, corrections)
		}
	}
}

func TestWideCoverStopsShotsWhateverTheReachAndIsRewoundThoughNotAlive(t *testing.T) {
	g, rewound := ballGame(), 0
	balls := g.Hitboxes
	g.Reach, g.Hitboxes = 0.5, func(s *ball, shapes []lagcomp.Shape) []lagcomp.Shape {
		if shapes = balls(s, shapes); s.Solid {
			shapes[len(shapes)-1].A.X -= 5
		}
		return shapes
	}
	g.Shot = func(_ *world, shot *netcode.Shot[ball]) {
		for e, shapes := range shot.Rewound() {
			if e.State.Solid && shapes[0].Cover {
				rewound++
			}
		}
	}
	r := newRig(t, g, netcode.ServerConfig{})
	r.spawn(ball{Life: 1})
	door := r.spawn(ball{Pos: vec{X: 4, Y: -5}, Solid: true})
	p := r.join(roundTrip(100 * ms))
	for _, want := range []lagcomp.Outcome{lagcomp.Miss, lagcomp.Hit} {
		r.once(p, func(f *frame) {
			if r.shoot(f, vec{}); f.Trace(vec{Y: 1}).Reason != lagcomp.Blocked {
				t.Errorf("the frame's own trace is %+v", f.Trace(vec{Y: 1}))
			}
			if want == lagcomp.Hit {
				r.Server.World().Remove(door)
			}
		})
		if record := r.expect(lagcomp.Blocked)[0]; record.PresentOutcome != want || record.TimestampOutcome != lagcomp.Miss {
			t.Errorf("%+v", record)
		}
	}
	if rewound != 2 {
		t.Errorf("the door was rewound for %d of 2 shots", rewound)
	}
}

func TestAFarPlayerDrawsAheadAndIsToldOnlyWhenThatFails(t *testing.T) {
	for _, c := range []struct {
		rtt   time.Duration
		ahead bool
		want  lagcomp.Reason
	}{{300 * ms, false, lagcomp.Struck}, {450 * ms, false, lagcomp.Struck}, {650 * ms, true, lagcomp.Struck}, {800 * ms, false, lagcomp.TooOld}} {
		for _, atJoin := range []bool{true, false} {
			t.Run(fmt.Sprint(c.rtt, atJoin), func(t *testing.T) {
				r := newRig(t, circling(ballGame(), 2), netcode.ServerConfig{})
				target := r.spawn(ball{Life: 1})
				p := r.joinWith(roundTrip(c.rtt), netcode.ClientConfig{})
				if r.Run(c.rtt); !atJoin {
					p.SetProfile(roundTrip(40 * ms))
					r.Run(10 * time.Second)
					p.SetProfile(roundTrip(c.rtt))
				}
				began, told := r.Now, []time.Duration{}
				p.OnFrame = func(f *frame) {
					if slices.Contains(f.Notices, netcode.LinkTooSlow) {
						told = append(told, r.Now-began)
					}
				}
				r.Run(2 * time.Second)
				for range 20 {
					r.shootAt(p, target.ID())
					r.Run(300 * ms)
				}
				r.expect(slices.Repeat([]lagcomp.Reason{c.want}, 20)...)
				if fails := c.want == lagcomp.TooOld; fails != (len(told) == 1 && told[0] <= 2*time.Second) || !fails && len(told) > 0 {
					t.Errorf("told that the link is too slow after %v", told)
				}
				if delay := p.Stats().RenderDelay; delay < 0 != c.ahead {
					t.Errorf("the render delay is %v", delay)
				}
			})
		}
	}
}

func TestSettingsWithNoRoomForARoundTripAreRefused(t *testing.T) {
	_, err := netcode.NewServer(ballGame(), netcode.ServerConfig{RenderDelay: 40 * ms, MaxRewind: 50 * ms, Coast: 10 * ms})
	if err == nil || !strings.Contains(err.Error(), "no room for a round trip") {
		t.Errorf("got %v", err)
	}
}

func TestAStepThatChangesSpeedIsNamed(t *testing.T) {
	for _, c := range []struct {
		speed, wall float64
		by          float64 // 0 for no fault
	}{{2, 1e3, 0.28}, {0.6, 1e3, -1}, {-2, 1e3, 0.28}, {1.28, 1e3, 0}, {30, 1e3, 0}, {30, 0.504, 0}} {
		g := game{
			State: func(s *ball, f *wire.Fields) { f.Position("pos", &s.Pos, 1000, 0.01) },
			Start: func(w *world) { w.Spawn(ball{}) },
			Step:  func(w *world, e *entity, _ keys) { e.State.Pos.Y = min(e.State.Pos.Y+c.speed*w.Dt(), c.wall) },
		}
		r := newRig(t, g, netcode.ServerConfig{TickRate: 128})
		r.Run(3 * time.Second)
		if s := r.Server.Stats(); (s.RoundedField == "pos.y") != (c.by != 0) || !near(s.RoundedBy, c.by, 0.005) {
			t.Errorf("%+v: the field is %q, by %.3f", c, s.RoundedField, s.RoundedBy)
		}
	}
}

func TestABurstOfEffectsFarOverTheBudgetAllPlayOnce(t *testing.T) {
	const burst = 3000
	r := defaultRig(t)
	p := r.join(named(t, "mobile"))
	plays := map[int]int{}
	p.OnFrame = func(f *frame) {
		for _, e := range f.Effects {
			plays[e.Presses]++
		}
	}
	for n := range burst {
		r.Server.World().Effect(ball{Presses: n})
	}
	r.Run(6 * time.Second)
	for n := range burst {
		if plays[n] != 1 {
			t.Fatalf("effect %d played %d times; %d played at all", n, plays[n], len(plays))
		}
	}
	if r.Server.Stats().DeferredEntities == 0 {
		t.Error("they fitted the budget")
	}
}

func TestAnUnforeseenEffectIsNotTakenForAPredictedOne(t *testing.T) {
	const footstep, cry = 1, 2
	g := ballGame()
	g.Step = func(w *world, e *entity, _ keys) {
		if w.Effect(ball{Life: footstep}); e.State.Solid {
			e.State.Solid = false
			w.Effect(ball{Life: cry})
		}
	}
	r := newRig(t, g, netcode.ServerConfig{})
	p := r.join(roundTrip(200 * ms))
	heard := map[int]int{}
	p.OnFrame = func(f *frame) {
		for _, e := range f.Effects {
			heard[e.Life]++
		}
	}
	for range 10 {
		r.avatar(p).State.Solid = true
		r.Run(time.Second)
	}
	if heard[cry] != 10 || !near(float64(heard[footstep]), 200, 1) {
		t.Errorf("in 200 ticks with 10 cries: %v", heard)
	}
}

func TestAFloodOfSpawnsDoesNotStopANeighbour(t *testing.T) {
	r := defaultRig(t)
	neighbour := r.spawn(ball{Pos: vec{Y: -8}, Vel: vec{X: 1}})
	p := r.join(roundTrip(100 * ms))
	for n := range 4000 {
		r.spawn(ball{Pos: vec{X: float64(n % 60), Y: float64(n / 60)}})
	}
	p.OnFrame = func(f *frame) {
		if find(f, neighbour.ID()).Coasting {
			t.Fatalf("the neighbour's samples ran out with %d entities drawn", len(f.Entities))
		}
	}
	r.Run(15 * time.Second)
	r.once(p, func(f *frame) {
		if len(f.Entities) != 4002 || r.Server.Stats().DeferredEntities == 0 {
			t.Errorf("%d entities are drawn", len(f.Entities))
		}
	})
}

func TestEveryShotHasAListedReasonAfterAPanic(t *testing.T) {
	g := ballGame()
	g.Hitboxes = func(*ball, []lagcomp.Shape) []lagcomp.Shape { panic("the game's fault") }
	r := newRig(t, g, netcode.ServerConfig{})
	r.spawn(ball{})
	p := r.join(roundTrip(50 * ms))
	r.once(p, func(f *frame) { r.shoot(f, vec{}); r.shoot(f, vec{}) })
	func() {
		defer func() { _ = recover() }()
		r.Run(time.Second)
	}()
	r.Server.Leave(p.Welcome().Player)
	if got := r.Server.Shots(); len(got) != 2 || got[0].Reason != lagcomp.GameFailed || got[1].Reason != lagcomp.ShooterLeft || r.Server.Stats().Refusals != 2 {
		t.Errorf("%+v", got)
	}
}

func TestAShotThatIsOpenAtTheEndStillGetsOneVerdict(t *testing.T) {
	r := defaultRig(t)
	p := r.joinWith(roundTrip(100*ms), netcode.ClientConfig{LastShot: 41})
	r.Run(3 * time.Second)
	var verdicts []netcode.Verdict
	p.OnFrame = func(f *frame) { verdicts = append(verdicts, f.Verdicts...) }
	p.Up.Tamper = func(now time.Duration, packet []byte) []byte {
		_ = r.Server.Receive(now, p.Welcome().Player, packet)
		return nil
	}
	r.once(p, func(f *frame) { r.shoot(f, vec{}) })
	r.Server.Dismiss(p.Welcome().Player)
	r.once(p, func(f *frame) { r.shoot(f, vec{}) })
	r.expect(lagcomp.ShooterLeft)
	p.Close()
	r.once(p, func(f *frame) {
		if _, err := f.Shoot(vec{X: 1}); !errors.Is(err, netcode.ErrClosed) {
			t.Errorf("after the end a shot gave %v", err)
		}
	})
	want := []netcode.Verdict{{Shot: 42, Outcome: lagcomp.Refused, Reason: lagcomp.ShooterLeft}, {Shot: 43, Outcome: lagcomp.Refused, Reason: lagcomp.ConnectionLost}}
	if !slices.Equal(verdicts, want) || p.Stats().OpenShots != 0 {
		t.Errorf("%+v", verdicts)
	}
}

func TestAReplayOnTheServerRunsInTheTwinGame(t *testing.T) {
	counting := func(steps *int) game {
		g := ballGame()
		glide := g.Step
		g.Step = func(w *world, e *entity, in keys) { *steps++; glide(w, e, in) }
		return g
	}
	var replays int
	r := defaultRig(t)
	r.Server.ReplayWith(counting(&replays))
	p := r.join(roundTrip(200 * ms))
	r.avatar(p).State.Pos.X += 5
	r.once(p, func(f *frame) { r.shoot(f, vec{}) })
	if r.expect(lagcomp.NoTarget); replays == 0 || r.Server.Stats().RebuiltMuzzles != 1 {
		t.Errorf("the twin stepped %d times: %+v", replays, r.Server.Stats())
	}
}
