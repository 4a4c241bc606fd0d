package netcode_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

func lethalGame() (g game, kills *int) {
	g, kills = ballGame(), new(int)
	g.Shot = func(_ *world, shot *netcode.Shot[ball]) {
		if shot.Target != nil {
			shot.Damage, shot.Target.State.Life = shot.Target.State.Life, 0
			*kills++
		}
	}
	return g, kills
}

func TestOnlyTheDrawnCentreOfAFastTargetIsHit(t *testing.T) {
	for _, rtt := range []time.Duration{0, 50 * ms, 300 * ms} {
		r := defaultRig(t)
		p := r.join(roundTrip(rtt))
		p.FrameTime = ms
		for phase := range time.Duration(10) {
			// Half a metre a tick, against a width of 0.2 m.
			target := r.spawn(ball{Pos: vec{X: -10}, Vel: vec{X: 10}, Life: 1, Fuel: 40})
			r.Run(time.Second - r.Now%tick + phase*tick/10)
			r.once(p, func(f *frame) {
				for _, lead := range []float64{0, 0.5, -0.5} {
					r.shoot(f, find(f, target.ID()).Position.Add(vec{X: lead}))
				}
			})
			if miss := r.expect(lagcomp.Struck, lagcomp.Wide, lagcomp.Wide)[1]; !near(miss.Gap, 0.4, 0.05) || miss.Target != target.ID() {
				t.Errorf("the miss is logged as %.2f m from %d", miss.Gap, miss.Target)
			}
		}
	}
}

func TestAStrafingShooterHitsAThinTargetFromTheDrawnMuzzle(t *testing.T) {
	// The limit is so tight that the server's own muzzle must be where the client drew it.
	r := newRig(t, ballGame(), netcode.ServerConfig{MuzzleLimit: 1e-6})
	target := r.spawn(ball{Life: 1})
	p := r.join(named(t, "reference"))
	p.FrameTime = 7 * ms
	for n := range 40 {
		p.Input.X = float64(n/4%2*2 - 1)
		r.Run(93 * ms)
		r.shootAt(p, target.ID())
	}
	for _, record := range r.expect(slices.Repeat([]lagcomp.Reason{lagcomp.Struck}, 40)...) {
		if record.Target != target.ID() {
			t.Fatalf("the shot hit %d", record.Target)
		}
	}
}

func TestLateShotsDoNotHurtARespawnedTarget(t *testing.T) {
	g, kills := lethalGame()
	r := newRig(t, g, netcode.ServerConfig{})
	target := r.spawn(ball{Life: fullLife})
	p := r.join(roundTrip(200 * ms))
	target.State.Pos.X = 2
	r.Server.World().Teleport(target)
	respawn := time.Duration(r.tick()+1) * tick
	for waiting := true; waiting; {
		r.once(p, func(f *frame) {
			// Halfway through the tick in which a blend would put it between the two spots.
			if waiting = f.Time < respawn-tick*2/3; !waiting {
				r.shoot(f, vec{})
				r.shoot(f, vec{X: 2 * (1 - float64(respawn-f.Time)/float64(tick))})
			}
		})
	}
	record := r.expect(lagcomp.TargetGone, lagcomp.Wide)[0]
	if record.Outcome != lagcomp.Hit || record.Damage != 0 || *kills != 0 || target.State.Life != fullLife {
		t.Errorf("%+v; %d kills, life %d", record, *kills, target.State.Life)
	}
}

func TestASecondLethalShotMakesNoSecondKill(t *testing.T) {
	g, kills := lethalGame()
	r := newRig(t, g, netcode.ServerConfig{})
	target := r.spawn(ball{Life: fullLife})
	p := r.join(roundTrip(200 * ms))
	r.shootAt(p, target.ID())
	r.shootAt(p, target.ID())
	if records := r.expect(lagcomp.Struck, lagcomp.TargetGone); *kills != 1 || records[0].Damage != fullLife {
		t.Errorf("%d kills, the first with damage %d", *kills, records[0].Damage)
	}
}

// A shot counts if its shooter was alive on the server at the instant of firing, on the shooter's
// own timeline. That timeline leads the server by the uplink's delay.
func TestCrossingShotsAreDecidedByTheRuleAndNotByID(t *testing.T) {
	for _, c := range []struct {
		rtts [2]time.Duration
		dead [2]bool
	}{
		{[2]time.Duration{30 * ms, 200 * ms}, [2]bool{false, true}},
		{[2]time.Duration{200 * ms, 30 * ms}, [2]bool{true, false}},
		{[2]time.Duration{100 * ms, 100 * ms}, [2]bool{true, true}},
	} {
		for _, first := range []int{0, 1} {
			g, _ := lethalGame()
			r := newRig(t, g, netcode.ServerConfig{})
			players := [2]*player{r.join(roundTrip(c.rtts[0])), r.join(roundTrip(c.rtts[1]))}
			players[0].FrameTime, players[1].FrameTime = ms, ms
			r.Run(20*time.Second + 10*ms)
			r.shootAt(players[first], r.avatar(players[1-first]).ID())
			r.shootAt(players[1-first], r.avatar(players[first]).ID())
			r.Run(time.Second)
			if dead := [2]bool{r.avatar(players[0]).State.Life == 0, r.avatar(players[1]).State.Life == 0}; dead != c.dead {
				t.Errorf("round trips %v, player %d first: dead %v, want %v", c.rtts, first, dead, c.dead)
			}
			if refused := slices.ContainsFunc(r.records, func(s netcode.ShotRecord) bool { return s.Reason == lagcomp.ShooterDead }); refused == (c.dead[0] == c.dead[1]) {
				t.Errorf("round trips %v: %+v", c.rtts, r.records)
			}
		}
	}
}

func TestTheRewindLimitIsExact(t *testing.T) {
	shoot := func(limit time.Duration) netcode.ShotRecord {
		r := newRig(t, circling(ballGame(), 6), netcode.ServerConfig{MaxRewind: limit})
		target := r.spawn(ball{Life: 1})
		p := r.join(roundTrip(100 * ms))
		// The shot is held up on its way, so that the client's own timing is the same at every limit.
		r.Run(10 * time.Second)
		p.Up.SetProfile(roundTrip(700 * ms))
		r.shootAt(p, target.ID())
		r.Run(time.Second)
		return r.records[0]
	}
	free := shoot(2 * time.Second)
	for limit, want := range map[time.Duration]lagcomp.Reason{
		free.Rewind + ms: lagcomp.Struck, free.Rewind + time.Microsecond: lagcomp.Struck, free.Rewind - ms: lagcomp.TooOld,
	} {
		got := shoot(limit)
		if got.Reason != want || got.Rewind != free.Rewind || got.View != free.View || want == lagcomp.Struck && got.TargetPos != free.TargetPos {
			t.Errorf("a rewind of %v under a limit of %v: %+v", free.Rewind, limit, got)
		}
	}
}

func TestOneClickIsOneShotThroughCatchUpDuplicatesAndACorrection(t *testing.T) {
	g, applied := ballGame(), 0
	g.Shot = func(w *world, _ *netcode.Shot[ball]) {
		applied++
		w.Effect(ball{})
	}
	r := newRig(t, g, netcode.ServerConfig{MaxRewind: time.Second})
	target := r.spawn(ball{Life: 1})
	p := r.join(netsim.Profile{Delay: 60 * ms, Jitter: 40 * ms, Reorder: true})
	var verdicts, effects, corrections int
	p.OnFrame = func(f *frame) {
		verdicts, effects, corrections = verdicts+len(f.Verdicts), effects+len(f.Effects), corrections+len(f.Corrections)
	}
	// The link drops duplicates as QUIC does, so these are handed to the server directly.
	p.Up.Tamper = func(now time.Duration, packet []byte) []byte {
		if err := r.Server.Receive(now, p.Welcome().Player, packet); err != nil {
			t.Error(err)
		}
		return packet
	}
	r.avatar(p).State.Pos.X += 0.4
	r.Run(tick)
	r.Stall(5*tick - ms)
	r.Run(2 * tick)
	r.shootAt(p, target.ID())
	r.expect(lagcomp.Struck)
	if s := r.Server.Stats(); applied != 1 || verdicts != 1 || effects != 1 || corrections == 0 || s.LateTicks < 4 || s.StalePackets == 0 {
		t.Errorf("%d applied, %d verdicts, %d effects, %d corrections; %+v", applied, verdicts, effects, corrections, s)
	}
}

func TestWallsBlockAndADoorRewinds(t *testing.T) {
	g := ballGame()
	g.Walls = func(string) []lagcomp.Shape {
		return []lagcomp.Shape{lagcomp.Box("wall", vec{X: 1, Y: -5, Z: -1}, vec{X: 4, Y: -4, Z: 1})}
	}
	r := newRig(t, g, netcode.ServerConfig{})
	open, hidden := r.spawn(ball{Life: 1}), r.spawn(ball{Pos: vec{X: 4}, Life: 1})
	p := r.join(roundTrip(200 * ms))
	r.shootAt(p, hidden.ID())
	if record := r.expect(lagcomp.Blocked)[0]; record.Cover.Part != "wall" || record.Target != hidden.ID() {
		t.Errorf("%+v", record)
	}

	door := r.spawn(ball{Pos: vec{X: -3, Y: -5}, Vel: vec{X: 3}, Solid: true})
	for _, x := range []float64{-1.1, -0.1} {
		for waiting := true; waiting; {
			r.once(p, func(f *frame) {
				drawn := find(f, door.ID())
				if waiting = drawn == nil || drawn.Position.X < x; !waiting {
					r.shoot(f, open.State.Pos)
				}
			})
		}
	}
	records := r.expect(lagcomp.Struck, lagcomp.Blocked)
	if !records[0].BehindCover || records[0].PresentOutcome != lagcomp.Miss || records[1].PresentOutcome != lagcomp.Hit {
		t.Errorf("the door had not moved on by the time of judging: %+v", records)
	}
}

func TestGameCodeCanQueryTheRewoundView(t *testing.T) {
	g := ballGame()
	var seen []lagcomp.Shape
	g.Shot = func(_ *world, shot *netcode.Shot[ball]) {
		for _, shapes := range shot.Rewound() {
			seen = append(seen, shapes...)
		}
	}
	r := newRig(t, circling(g, 6), netcode.ServerConfig{})
	target := r.spawn(ball{Life: 1})
	p := r.join(roundTrip(200 * ms))
	var drawn vec
	r.once(p, func(f *frame) {
		drawn = find(f, target.ID()).State.Pos
		r.shoot(f, vec{Y: -20})
	})
	if r.expect(lagcomp.Wide); len(seen) != 1 || seen[0].A != drawn {
		t.Errorf("the game saw %+v, and the shooter %v", seen, drawn)
	}
}

func TestAPredictedEntityIsJudgedWhereItTrulyWas(t *testing.T) {
	r := defaultRig(t)
	target := r.spawn(ball{Pos: vec{X: -30}, Vel: vec{X: 5}, Life: 1})
	p := r.join(roundTrip(200 * ms))
	for _, predicted := range []bool{true, false, true} {
		target.Predicted = predicted
		r.Run(time.Second)
		r.once(p, func(f *frame) {
			drawn := find(f, target.ID())
			if ahead := drawn.Position.X > target.State.Pos.X; drawn.Predicted != predicted || ahead != predicted || len(f.Entities) != 2 {
				t.Errorf("predicted %v: drawn %+v, the server has %v", predicted, drawn, target.State.Pos)
			}
			r.shoot(f, drawn.Position)
		})
		r.expect(lagcomp.Struck)
	}
}

func TestAFrameShownLateCanBeFiredFromFor150ms(t *testing.T) {
	for late, want := range map[time.Duration]lagcomp.Reason{120 * ms: lagcomp.Struck, 260 * ms: lagcomp.TooOld} {
		r := newRig(t, circling(ballGame(), 6), netcode.ServerConfig{MaxRewind: time.Second})
		target := r.spawn(ball{Life: 1})
		p := r.joinWith(roundTrip(50*ms), netcode.ClientConfig{ManualPresent: true})
		p.OnFrame = func(f *frame) { f.Present() }
		r.Run(5 * time.Second)
		var sight netcode.Sight
		var drawn vec
		r.once(p, func(f *frame) { sight, drawn = f.Sight, find(f, target.ID()).Position })
		p.OnFrame = nil
		r.Run(late)
		if _, err := sight.Shoot(drawn.Sub(sight.Muzzle)); err != nil {
			t.Fatal(err)
		}
		r.expect(want)
	}
}

func TestDishonestClaimsAreRefusedEachWithItsReason(t *testing.T) {
	const past = 4 * wire.OneTick
	for name, c := range map[string]struct {
		edit func(*wire.Shot)
		want lagcomp.Reason
	}{
		"an honest shot":               {func(*wire.Shot) {}, lagcomp.Struck},
		"a better past instant":        {func(s *wire.Shot) { s.View.At -= past }, lagcomp.Backdated},
		"the same on both timelines":   {func(s *wire.Shot) { s.View.At -= past; s.View.Own -= past }, lagcomp.Backdated},
		"a later instant":              {func(s *wire.Shot) { s.View.At += 5 * wire.OneTick / 2 }, lagcomp.ViewJumped},
		"the future":                   {func(s *wire.Shot) { s.View.At += 20 * wire.OneTick }, lagcomp.Future},
		"a snapshot not yet made":      {func(s *wire.Shot) { s.View.Held.Newest += 30 }, lagcomp.UnsentSnapshot},
		"a snapshot that was withheld": {func(s *wire.Shot) { s.View.Held.Missing = [2]uint64{} }, lagcomp.UnsentSnapshot},
		"hiding an old snapshot":       {func(s *wire.Shot) { s.View.Held.Drop(4) }, lagcomp.HiddenSnapshot},
		"easing from a made-up gap": {func(s *wire.Shot) {
			s.View.EaseFrom, s.View.EaseAt = s.View.Held, s.View.At
			s.View.EaseFrom.Drop(4)
		}, lagcomp.HiddenSnapshot},
		"a muzzle far away":       {func(s *wire.Shot) { s.Origin.Y += 1.5 }, lagcomp.MuzzleFar},
		"a muzzle through a wall": {func(s *wire.Shot) { s.Origin.X += 0.8 }, lagcomp.MuzzleBlocked},
	} {
		t.Run(name, func(t *testing.T) {
			g := circling(ballGame(), 1)
			g.Walls = func(string) []lagcomp.Shape {
				return []lagcomp.Shape{lagcomp.Box("wall", vec{X: 0.4, Y: -11, Z: -1}, vec{X: 0.5, Y: -9, Z: 1})}
			}
			r := newRig(t, g, netcode.ServerConfig{})
			target := r.spawn(ball{Life: 1})
			p := r.join(roundTrip(100 * ms))
			r.Server.SetSnapshotBudget(p.Welcome().Player, 0)
			r.Run(tick)
			r.Server.SetSnapshotBudget(p.Welcome().Player, wire.MaxDatagram)
			r.Run(12 * tick)
			r.rewriteInputs(p, func(in *wire.Input) {
				for i := range in.Shots {
					c.edit(&in.Shots[i])
				}
			})
			r.shootAt(p, target.ID())
			r.expect(c.want)
		})
	}
}

func TestAClientCannotWalkItsViewIntoThePast(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(v *wire.View, frozen wire.Instant, packets uint32)
		want lagcomp.Reason
	}{
		"by holding its clock still": {func(v *wire.View, frozen wire.Instant, _ uint32) { v.At = frozen }, lagcomp.Backdated},
		"by restarting all the time": {func(v *wire.View, _ wire.Instant, packets uint32) { v.Epoch = packets }, lagcomp.RestartLimit},
	} {
		t.Run(name, func(t *testing.T) {
			r := defaultRig(t)
			target := r.spawn(ball{Life: 1})
			p := r.join(roundTrip(20 * ms))
			var frozen wire.Instant
			r.rewriteInputs(p, func(in *wire.Input) {
				if frozen == 0 {
					frozen = in.View.At
				}
				c.edit(&in.View, frozen, in.Sequence)
				for i := range in.Shots {
					c.edit(&in.Shots[i].View, frozen, in.Sequence)
				}
			})
			r.Run(250 * ms)
			r.shootAt(p, target.ID())
			r.expect(c.want)
		})
	}
}

func TestAVictimIsProtectedFromAShooterWhoFakesLoss(t *testing.T) {
	r := defaultRig(t)
	target := r.spawn(ball{Life: 1})
	p := r.join(roundTrip(50 * ms))
	r.loseNext(p, 0, 20)
	target.State.Vel.X = 8
	r.Run(300 * ms)
	r.shootAt(p, target.ID())
	r.Run(300 * ms)
	r.shootAt(p, target.ID())
	if record := r.expect(lagcomp.Struck, lagcomp.Drift)[1]; record.OffBy < 3 {
		t.Errorf("the drift is logged as %.2f m", record.OffBy)
	}
}

func TestCooldownIsKeptOnBothSides(t *testing.T) {
	r := defaultRig(t)
	p := r.join(roundTrip(50 * ms))
	r.once(p, func(f *frame) {
		_, first := f.ShootWith(slowGun, vec{X: 1})
		if _, second := f.ShootWith(slowGun, vec{X: 1}); first != nil || !errors.Is(second, netcode.ErrNotReady) {
			t.Errorf("two shots at once gave %v and %v", first, second)
		}
	})
	r.rewriteInputs(p, func(in *wire.Input) {
		for i := range in.Shots {
			in.Shots[i].Weapon = slowGun
		}
	})
	r.once(p, func(f *frame) { r.shoot(f, vec{}) })
	r.expect(lagcomp.NoTarget, lagcomp.WeaponNotReady)
}

func TestAShotStillWaitingWhenItsShooterLeavesHasARecord(t *testing.T) {
	r := defaultRig(t)
	p := r.join(roundTrip(100 * ms))
	p.Up.Tamper = func(now time.Duration, packet []byte) []byte {
		_ = r.Server.Receive(now, p.Welcome().Player, packet)
		return nil
	}
	r.once(p, func(f *frame) { r.shoot(f, vec{}) })
	r.Leave(p)
	r.expect(lagcomp.ShooterLeft)
}

func TestTheDriftLimitHoldsForAVictimWhoHasLeftTheView(t *testing.T) {
	g := ballGame()
	g.Visible = func(_ *world, _, e *entity) bool { return e.State.Pos.X < 0.1 }
	r := newRig(t, g, netcode.ServerConfig{})
	target := r.spawn(ball{Life: 1})
	p := r.join(roundTrip(50 * ms))
	r.loseNext(p, 0, 20)
	target.State.Vel.X = 8
	r.Run(600 * ms)
	r.shootAt(p, target.ID())
	r.expect(lagcomp.Drift)
}

func TestOneRoundCannotBeFiredTwice(t *testing.T) {
	g := ballGame()
	g.Weapons[gun].Ready = g.Weapons[launcher].Ready
	g.Shot = func(_ *world, shot *netcode.Shot[ball]) { shot.Shooter.State.Ammo = 0 }
	r := newRig(t, g, netcode.ServerConfig{})
	p := r.join(roundTrip(50 * ms))
	r.once(p, func(f *frame) {
		r.shoot(f, vec{})
		r.shoot(f, vec{})
	})
	r.expect(lagcomp.NoTarget, lagcomp.WeaponNotReady)
}

func TestTraceKeepsToTheWeaponsRange(t *testing.T) {
	g := ballGame()
	g.Weapons[gun].Range = 5
	r := newRig(t, g, netcode.ServerConfig{})
	r.spawn(ball{Life: 1})
	p := r.join(roundTrip(50 * ms))
	r.once(p, func(f *frame) {
		if impact := f.Trace(vec{Y: 1}); impact.Outcome != lagcomp.Miss || impact.Distance != 5 {
			t.Errorf("a target 10 m away: %+v", impact)
		}
	})
}

func TestAFreshFrameIsGoodAfterAnOutageOfAnyLength(t *testing.T) {
	for lost := wire.Tick(18); lost < 39; lost++ {
		r := defaultRig(t)
		target := r.spawn(ball{Life: 1})
		p := r.join(roundTrip(200 * ms))
		r.loseNext(p, 0, lost)
		r.Run(300 * ms)
		for before := p.Stats().Snapshots; p.Stats().Snapshots == before; {
			r.Run(ms)
		}
		r.shootAt(p, target.ID())
		r.expect(lagcomp.Struck)
	}
}
