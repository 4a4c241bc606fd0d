package netcode_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// forger edits an honest client's packets. It has the frames that the client drew, and wants a shot to
// count from an earlier one than it was fired from.
type forger struct {
	random *rand.Rand
	period wire.Period
	shots  map[uint32]func(*wire.Shot)
	epoch  uint32
	frozen wire.View
}

// disguises are ways to keep the reports from contradicting a backdated shot.
var disguises = map[string]func(f *forger, v *wire.View){
	"true reports":       func(*forger, *wire.View) {},
	"no held set":        func(_ *forger, v *wire.View) { v.Held = wire.Held{} },
	"blank reports":      func(_ *forger, v *wire.View) { *v = wire.View{At: v.At, Epoch: v.Epoch} },
	"the same report":    func(f *forger, v *wire.View) { f.frozen.At = v.At; *v = f.frozen },
	"old epochs":         func(_ *forger, v *wire.View) { v.Epoch = 0 },
	"an epoch each time": func(f *forger, v *wire.View) { v.Epoch += f.random.Uint32N(3) },
}

// editShot draws one edit for a shot, the same each time that it is repeated.
func (f *forger) editShot(s *wire.Shot) {
	if f.shots[s.Number] == nil {
		r := f.random
		back := f.period.Instant(upTo(r, 400*ms))
		own := back * wire.Instant(r.IntN(3)) / 2
		f.epoch += r.Uint32N(2)
		epoch, hide, move := f.epoch*r.Uint32N(2), r.IntN(8), vec{X: r.NormFloat64(), Y: r.NormFloat64()}.Scale(float64(r.IntN(4)/2*2))
		f.shots[s.Number] = func(s *wire.Shot) {
			s.View.At, s.View.Own, s.View.Epoch, s.Origin = s.View.At-back, s.View.Own-own, s.View.Epoch+epoch, s.Origin.Add(move)
			if hide == 0 {
				s.View.Held.Drop(5)
			}
		}
	}
	f.shots[s.Number](s)
}

// The bounds are those of docs/shots.md.
func TestRandomEditsGainNoMoreThanTheStatedBounds(t *testing.T) {
	t.Parallel()
	const cooldown = 200 * ms
	for name, disguise := range disguises {
		counted, refused, furthest := 0, 0, time.Duration(0)
		for seed := range *seeds {
			r := newRig(t, gunWith(cooldown), netcode.ServerConfig{TickRate: []int{20, 60}[seed%2]})
			f := &forger{random: rand.New(rand.NewPCG(uint64(seed), 3)), period: r.Server.Terms().Period, shots: map[uint32]func(*wire.Shot){}}
			p := r.join(roundTrip(upTo(f.random, 100*ms)))
			tick := time.Duration(f.period)

			// Until it has fired, a packet's clock is the last word that the server has of the frame on screen.
			type firing struct {
				drawn, spoken time.Duration
				muzzle        vec
			}
			var now firing
			fired := map[uint32]firing{}
			r.rewriteInputs(p, func(in *wire.Input) {
				if f.frozen.Own == 0 {
					f.frozen = in.View
				}
				for i := range in.Shots {
					f.editShot(&in.Shots[i])
				}
				disguise(f, &in.View)
				now.spoken = now.drawn
			})
			var spoken time.Duration
			p.OnFrame = func(frame *frame) {
				spoken, now.drawn, now.muzzle = now.spoken, frame.Time, frame.Muzzle
				if f.random.IntN(30) == 0 {
					p.Input = keys{X: f.random.Float64()*2 - 1, Y: f.random.Float64()*2 - 1}
					if shot, err := frame.Shoot(vec{Z: 1}); err == nil {
						fired[shot] = firing{frame.Time, spoken, frame.Muzzle}
					}
				}
			}
			r.Run(40 * time.Second)

			// A client may draw later and later, so each shot is measured from how late the one before was.
			var settled time.Duration
			for _, record := range r.records {
				// With true reports, the frame before the last packet's; without, a display that is as late as it may be.
				shot, allowed := fired[record.Number], tick+time.Second/60
				gained := shot.spoken - record.View
				if name == "blank reports" || name == "the same report" {
					allowed, gained = 200*ms+tick, gained-settled
					if !slices.Contains(forgedReasons, record.Reason) && record.Reason != lagcomp.TooOld {
						settled = max(shot.drawn-record.View, 0)
					}
				}
				if record.Outcome == lagcomp.Refused {
					refused++
					continue
				}
				counted, furthest = counted+1, max(furthest, gained)
				if gained > allowed+ms || record.Rewind > 500*ms || record.Origin.Dist(shot.muzzle) > 1+topSpeed*1.5*(shot.drawn-record.View).Seconds() {
					t.Fatalf("%s, seed %d: a shot from %+v gained %v: %+v", name, seed, shot, gained, record)
				}
			}
		}
		t.Logf("%s: %d refused, %d counted, at most %v before the last packet's frame", name, refused, counted, furthest)
		if counted == 0 || refused < counted {
			t.Errorf("%s: the edits did not test what they should", name)
		}
	}
}

func gunWith(cooldown time.Duration) game {
	g := ballGame()
	g.Weapons[gun].Cooldown = cooldown
	return g
}

func TestRandomEditsNeverBeatTheRateTheMagazineOrTheMuzzleLimit(t *testing.T) {
	t.Parallel()
	const cooldown, rounds = 100 * ms, 20
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			random, g := rand.New(rand.NewPCG(uint64(seed), 4)), ballGame()
			// The client fires the unlimited gun, and every shot is passed off as the limited one's.
			g.Weapons[slowGun] = netcode.Weapon[ball]{Cooldown: cooldown, Ready: func(s *ball) bool { return s.Ammo > 0 }}
			g.Shot = func(_ *world, shot *netcode.Shot[ball]) { shot.Shooter.State.Ammo = max(shot.Shooter.State.Ammo-1, 0) }
			r := newRig(t, g, netcode.ServerConfig{})
			p := r.join(roundTrip(upTo(random, 100*ms)))
			self, began := &r.avatar(p).State, r.Now
			self.Ammo = rounds
			moves := map[uint32]vec{}
			r.rewriteInputs(p, func(in *wire.Input) {
				for i := range in.Shots {
					s := &in.Shots[i]
					s.Weapon, s.Origin = slowGun, s.Origin.Add(moves[s.Number])
				}
			})
			p.OnFrame = func(f *frame) {
				if moves[p.LastShot()+1] = (vec{X: random.NormFloat64(), Z: random.NormFloat64()}); random.IntN(20) == 0 {
					p.Up.SetProfile(roundTrip(upTo(random, 600*ms)))
				}
				_, _ = f.Shoot(vec{Y: 1})
			}
			counted := func() []netcode.ShotRecord {
				return slices.DeleteFunc(slices.Clone(r.records), func(s netcode.ShotRecord) bool { return s.Outcome == lagcomp.Refused })
			}
			for range 100 {
				if r.Run(100 * ms); len(counted()) > int((r.Now-began+100*ms)/cooldown)+1 {
					t.Fatalf("%d shots counted in %v", len(counted()), r.Now-began)
				}
			}
			for _, record := range counted() {
				if record.Origin.Dist(self.Pos) > 1 {
					t.Errorf("a shot counted from %v, by a player at %v", record.Origin, self.Pos)
				}
			}
			if len(counted()) != rounds {
				t.Errorf("%d of %d shots counted, with %d rounds", len(counted()), len(r.records), rounds)
			}
		})
	}
}

func TestARestartDoesNotExcuseAFrozenRenderClock(t *testing.T) {
	r := defaultRig(t)
	p := r.join(roundTrip(30 * ms))
	var frozen wire.Instant
	r.rewriteInputs(p, func(in *wire.Input) {
		if frozen == 0 {
			frozen = in.View.At
		}
		in.View.At = frozen
		for i := range in.Shots {
			in.Shots[i].View.At, in.Shots[i].View.Epoch = frozen, 1
		}
	})
	r.Run(300 * ms)
	r.once(p, func(f *frame) { r.shoot(f, vec{}) })
	r.expect(lagcomp.Backdated)
}

func TestAMuzzleCannotBeMovedThroughCover(t *testing.T) {
	for move, want := range map[float64]lagcomp.Reason{0.2: lagcomp.Blocked, 0.8: lagcomp.MuzzleBlocked} {
		r := defaultRig(t)
		target := r.spawn(ball{Life: 1})
		r.spawn(ball{Pos: vec{Y: -9.5}, Solid: true})
		p := r.join(roundTrip(30 * ms))
		r.rewriteInputs(p, func(in *wire.Input) {
			for i := range in.Shots {
				in.Shots[i].Origin.Y += move
			}
		})
		r.shootAt(p, target.ID())
		r.expect(want)
	}
}

func TestInputDelayDoesNotLetTheDeadShoot(t *testing.T) {
	for after, want := range map[time.Duration]lagcomp.Reason{0: lagcomp.NoTarget, 200 * ms: lagcomp.ShooterDead} {
		r := defaultRig(t)
		p := r.joinWith(roundTrip(30*ms), netcode.ClientConfig{InputDelay: 800 * ms})
		r.Run(5 * time.Second)
		if got := p.Welcome().InputDelay; got != 500*ms {
			t.Errorf("the client was given an input delay of %v", got)
		}
		// A client that is told of its death does not fire, so this one is not told.
		r.loseNext(p, 0, 10)
		r.avatar(p).State.Life = 0
		r.Run(after)
		r.once(p, func(f *frame) { r.shoot(f, vec{}) })
		r.expect(want)
	}
}

func TestAnOldClientThatAsksForTooMuchInputDelayIsTurnedAway(t *testing.T) {
	r := newRig(t, ballGame(), netcode.ServerConfig{MaxInputDelay: 100 * ms})
	fair := r.joinWith(roundTrip(30*ms), netcode.ClientConfig{Protocol: wire.Version, InputDelay: 100 * ms})
	greedy := r.joinWith(roundTrip(30*ms), netcode.ClientConfig{Protocol: wire.Version, InputDelay: 150 * ms})
	if r.Run(time.Second); fair.Err != nil || greedy.Err == nil {
		t.Errorf("100 ms gave %v, and 150 ms %v", fair.Err, greedy.Err)
	}
}

func TestAShotFromTheLifeBeforeARespawnIsRefused(t *testing.T) {
	g := ballGame()
	g.Shot = func(w *world, shot *netcode.Shot[ball]) {
		if shot.Target != nil {
			shot.Target.State.Pos.Y += 20
			w.Teleport(shot.Target)
		}
	}
	r := newRig(t, g, netcode.ServerConfig{})
	killer, victim := r.join(roundTrip(10*ms)), r.join(roundTrip(250*ms))
	r.shootAt(killer, r.avatar(victim).ID())
	r.Run(100 * ms)
	r.shootAt(victim, r.avatar(killer).ID())
	r.expect(lagcomp.Struck, lagcomp.ShooterDead)
}
