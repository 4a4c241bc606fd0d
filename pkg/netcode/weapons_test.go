package netcode_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

func (o *outpost) fire(p *outpostPlayer, weapon int, dir vec) netcode.ShotRecord {
	o.t.Helper()
	o.records = nil
	o.once(p, func(f *outpostFrame) {
		if _, err := f.ShootWith(weapon, dir); err != nil {
			o.t.Fatal(err)
		}
	})
	o.Run(time.Second)
	return o.records[len(o.records)-1]
}

func TestEveryPelletAndSweepHitsWhatTheShootersTraceDid(t *testing.T) {
	t.Parallel()
	g := outpostGame()
	g.Rules = func(w *outpostWorld) {
		for e := range w.All() {
			if e.Owner() == 0 {
				e.State.Pos = geom.Direction(w.Time().Seconds()*1.5+float64(e.ID()), 0).Scale(float64(e.ID()) / 2)
			}
		}
	}
	o, r := newOutpost(t, g), rand.New(rand.NewPCG(1, 8))
	for n := range 8 {
		o.world.Spawn(thing{Kind: []thingKind{soldier, soldier, soldier, plank}[n%4]})
	}
	p, _ := o.join(named(t, "awful"))
	traced, told := map[uint32][]netcode.Hit{}, map[uint32][]netcode.Hit{}
	p.OnFrame = func(f *outpostFrame) {
		for _, v := range f.Verdicts {
			told[v.Shot] = slices.Collect(v.Hits())
		}
		if r.IntN(5) != 0 || len(traced) == 3000 {
			return
		}
		p.Input.X = -math.Copysign(1, f.Muzzle.X)
		weapon, aim := shotgun+r.IntN(3), f.Entities[r.IntN(8)].Position.Sub(f.Muzzle).Add(vec{Z: r.Float64()})
		var hits []netcode.Hit
		for _, hit := range f.TraceWith(weapon, aim).Hits {
			hit.Passed, hit.Damage = append([]netcode.Passage(nil), hit.Passed...), int(math.Ceil(10*hit.Power))
			hits = append(hits, hit)
		}
		if shot, err := f.ShootWith(weapon, aim); err == nil {
			traced[shot] = hits
		}
	}
	o.Run(6 * time.Minute)
	hits, refused := map[string]int{}, 0
	for _, record := range o.records {
		if record.Outcome == lagcomp.Refused {
			refused++
			continue
		}
		want := traced[record.Number]
		if len(record.Hits) != len(want) || len(told[record.Number]) != len(want) || (record.Outcome == lagcomp.Hit) != (len(want) > 0) {
			t.Fatalf("the trace had %+v, the verdict %+v and the record %+v", want, told[record.Number], record)
		}
		for i, hit := range record.Hits {
			if brief := (netcode.Hit{Target: hit.Target, Part: hit.Part, Damage: hit.Damage}); !reflect.DeepEqual(hit.Hit, want[i]) || !reflect.DeepEqual(told[record.Number][i], brief) {
				t.Fatalf("the trace had %+v, the verdict %+v and the record %+v", want[i], told[record.Number][i], hit)
			}
			hits[fmt.Sprint(record.Weapon, len(hit.Passed) > 0)]++
		}
	}
	t.Logf("%d shots, %d refused; hits by weapon and whether through something: %v", len(o.records), refused, hits)
	if len(o.records) != 3000 || refused > 100 || len(hits) != 4 || p.Down.Stats().Lost == 0 {
		t.Error("the match did not test what it should")
	}
}

func TestSpreadFillsItsConeAndAJunkShotIsNoQuickWayToAnother(t *testing.T) {
	o := newOutpost(t, outpostGame())
	p, _ := o.join(roundTrip(20 * ms))
	other, _ := o.join(roundTrip(20 * ms))
	var angles []float64
	patterns := map[vec]bool{}
	for n := range 50 {
		aim := []vec{{Y: 1}, {Z: 1}}[n%2]
		for _, who := range []*outpostPlayer{p, other} {
			o.Run(100 * ms)
			o.once(who, func(f *outpostFrame) {
				for _, ray := range f.TraceWith(shotgun, aim).Rays {
					angles, patterns[ray.Dir] = append(angles, math.Acos(ray.Dir.Dot(aim))), true
				}
				_, _ = f.ShootWith(shotgun, aim)
			})
		}
	}
	slices.Sort(angles)
	if median := angles[600]; len(patterns) != 1200 || angles[1199] > 0.06 || !near(median, 0.06/math.Sqrt2, 0.003) {
		t.Errorf("%d different pellets, half within %.4f and all within %.4f", len(patterns), median, angles[1199])
	}

	o.Run(time.Second)
	o.records = nil
	p.Up.Tamper = func(_ time.Duration, packet []byte) []byte {
		var in wire.Input
		_ = new(wire.Decoder).Input(packet, &in)
		for i := range in.Shots {
			if in.Shots[i].Weapon == blade {
				in.Shots[i].Weapon, in.Shots[i].View.Held = shotgun, wire.Held{}
			}
		}
		return new(wire.Encoder).Input(&in)
	}
	o.once(p, func(f *outpostFrame) { _, _ = f.ShootWith(blade, vec{Y: 1}); _, _ = f.ShootWith(shotgun, vec{Y: 1}) })
	if o.Run(time.Second); o.records[0].Reason != lagcomp.UnsentSnapshot || o.records[1].Reason != lagcomp.WeaponNotReady {
		t.Errorf("%+v", o.records)
	}
}

func TestPenetrationSpendsThicknessAndSaysWhatItPassed(t *testing.T) {
	o := newOutpost(t, outpostGame())
	o.world.Spawn(thing{Kind: plank, Pos: vec{Y: -5}})
	for y := range 4 {
		o.world.Spawn(thing{Pos: vec{Y: float64(y)}})
	}
	p, _ := o.join(roundTrip(50 * ms))
	// 0.1 m of wood and two chests of 0.4 m leave a tenth, which the third takes.
	record := o.fire(p, railgun, vec{Y: 1})
	var got []string
	for _, hit := range record.Hits {
		got = append(got, fmt.Sprintf("%d %.1f %d", hit.Target, hit.Power, len(hit.Passed)))
	}
	if passed := record.Hits[0].Passed[0]; strings.Join(got, ", ") != "2 0.9 1, 3 0.5 2, 4 0.1 3" || passed.Part != "wood" || !passed.Cover ||
		!near(passed.Thickness, 0.1, 1e-9) || record.Target != 2 || record.Damage != record.Hits[0].Damage || record.BehindCover {
		t.Errorf("%v: %+v", got, record)
	}
	if record := o.fire(p, shotgun, vec{Y: 1}); record.Outcome != lagcomp.Miss {
		t.Errorf("pellets went through the wood: %+v", record)
	}
}

func TestASweepIsThickButDoesNotReachThroughCoverBesideIt(t *testing.T) {
	for _, c := range []struct {
		aside, wall float64
		want        lagcomp.Outcome
	}{{0.79, 0, lagcomp.Hit}, {0.81, 0, lagcomp.Miss}, {0.7, 0.2, lagcomp.Miss}, {-0.7, 0.2, lagcomp.Hit}} {
		g := outpostGame()
		g.Walls = func(string) []lagcomp.Shape {
			if c.wall == 0 {
				return nil
			}
			return []lagcomp.Shape{lagcomp.Box("wall", vec{X: c.wall, Y: -20, Z: -5}, vec{X: c.wall + 0.1, Y: 20, Z: 5})}
		}
		o := newOutpost(t, g)
		o.world.Spawn(thing{Pos: vec{X: c.aside}})
		p, _ := o.join(roundTrip(50 * ms))
		if record := o.fire(p, blade, vec{Y: 1}); record.Outcome != c.want {
			t.Errorf("%+v: %+v", c, record)
		}
	}
}

func TestAMagazineOfTenFiresTenWithNoCorrection(t *testing.T) {
	for _, link := range []string{"lan", "reference", "mobile"} {
		for _, delay := range []time.Duration{0, 100 * ms} {
			o := newOutpost(t, outpostGame())
			p, _ := o.Join(named(t, link), netcode.ClientConfig{InputDelay: delay})
			o.Run(10 * time.Second)
			late, fired := o.Server.Stats().LateInputs, 0
			p.OnFrame = func(f *outpostFrame) {
				rounds, kick := f.Self.State.Bag[0].Rounds, f.Self.State.Kick
				if _, err := f.ShootWith(carbine, vec{Y: 1}); err == nil {
					if fired++; f.Self.State.Bag[0].Rounds != rounds-1 || !near(f.Self.State.Kick, kick+1, 1e-9) || rounds != magazine-(fired-1)%magazine {
						t.Fatalf("%s: shot %d went from %d rounds to %d", link, fired, rounds, f.Self.State.Bag[0].Rounds)
					}
				}
			}
			for range 10 {
				o.Run(time.Second)
				p.Input.Press = true
				o.once(p, func(*outpostFrame) { p.Input.Press = false })
				o.Run(time.Second)
			}
			o.Run(2 * time.Second)
			stats := o.Server.Stats()
			if fired != 11*magazine || stats.Refusals != 0 || stats.ClampedValues != 0 || p.Stats().Corrections > stats.LateInputs-late {
				t.Errorf("%s, delay %v: 11 magazines fired %d, with %d corrections; %+v", link, delay, fired, p.Stats().Corrections, stats)
			}
		}
	}
}

func TestAModifiedClientCannotFireMoreThanItsMagazine(t *testing.T) {
	for seed := range *seeds {
		o, r := newOutpost(t, outpostGame()), rand.New(rand.NewPCG(uint64(seed), 9))
		p, _ := o.join(roundTrip(upTo(r, 200*ms)))
		p.Up.Tamper = func(_ time.Duration, packet []byte) []byte {
			var in wire.Input
			_ = new(wire.Decoder).Input(packet, &in)
			for i := range in.Shots {
				in.Shots[i].Weapon = carbine
			}
			return new(wire.Encoder).Input(&in)
		}
		p.OnFrame = func(f *outpostFrame) {
			if _, _ = f.ShootWith(blade, vec{Y: 1}); r.IntN(10) == 0 {
				p.Up.SetProfile(roundTrip(upTo(r, 500*ms)))
			}
		}
		if o.Run(3 * time.Second); o.Server.Stats().Misses != magazine {
			t.Errorf("seed %d: %+v", seed, o.Server.Stats())
		}
	}
}

func TestAProjectileStrikesWhatTheShooterSawAndThenWhatIsThere(t *testing.T) {
	for rewind, want := range map[time.Duration]int{500 * ms: 1, 0: 0} {
		g := outpostGame()
		g.Weapons[bow].Rewind = rewind
		o := newOutpost(t, g)
		p, _ := o.join(roundTrip(200 * ms))
		target := o.world.Spawn(thing{Pos: vec{X: -6}, Vel: vec{X: 6}})
		o.Run(time.Second)
		var impacts []netcode.Verdict
		p.OnFrame = func(f *outpostFrame) { impacts = append(impacts, f.Impacts...) }
		// It is led for the quarter second that the arrow takes, as it is drawn.
		o.once(p, func(f *outpostFrame) {
			_, _ = f.ShootWith(bow, f.Get(target.ID()).Position.Add(vec{X: 1.5}).Sub(f.Muzzle))
		})
		if o.Run(2 * time.Second); len(impacts) != want || len(o.records) != 1+want {
			t.Fatalf("with a rewind of %v: %+v", rewind, o.records)
		}
		if record := o.records[len(o.records)-1]; want == 1 && (!record.Impact || record.Number != 1 || record.Weapon != "bow" || record.Reason != lagcomp.Struck ||
			record.Damage != 30 || impacts[0].Target != target.ID() || impacts[0].Damage != 30 || impacts[0].Shot != 1) {
			t.Errorf("%+v, %+v", record, impacts)
		}

		standing := o.world.Spawn(thing{Pos: vec{Y: -40}})
		if record := o.fire(p, bow, vec{Y: -1}); record.Target != standing.ID() || record.Part != "chest" {
			t.Errorf("after its first moments: %+v", record)
		}
	}
}

func TestABlastIsOneImpactWithEveryHit(t *testing.T) {
	g := outpostGame()
	g.Rules = func(w *outpostWorld) {
		for rocket := range w.All() {
			if rocket.State.Kind != arrow || math.Abs(rocket.State.Pos.Z) < 10 {
				continue
			}
			w.Remove(rocket)
			w.Impact(rocket, nil, "", 0)
			for e := range w.All() {
				if e.Owner() == 0 && rocket.State.Pos.Z > 0 {
					w.Impact(rocket, e, "blast", int(e.ID()))
				}
			}
		}
	}
	o := newOutpost(t, g)
	o.world.Spawn(thing{})
	o.world.Spawn(thing{})
	p, _ := o.join(roundTrip(50 * ms))
	var told []string
	p.OnFrame = func(f *outpostFrame) {
		for _, v := range f.Impacts {
			told = append(told, fmt.Sprint(v.Shot, " ", v.Outcome, " ", v.Reason, " ", len(slices.Collect(v.Hits()))))
		}
	}
	hit, dud := o.fire(p, bow, vec{Z: 1}), o.fire(p, bow, vec{Z: -1})
	if len(hit.Hits) != 2 || hit.Hits[1].Damage != 2 || dud.Outcome != lagcomp.Miss || strings.Join(told, ", ") != "1 hit reported 2, 2 miss no_target 0" {
		t.Errorf("%+v, %+v, %v", hit, dud, told)
	}
}

func TestWhateverDidDamageIsAHit(t *testing.T) {
	for name, judge := range map[string]func(*netcode.Shot[ball]){
		"damage alone": func(shot *netcode.Shot[ball]) { shot.Damage = int(shot.Number) },
		"a report": func(shot *netcode.Shot[ball]) {
			for e := range shot.Rewound() {
				_ = shot.Report(e, "shin", int(shot.Number))
			}
		},
	} {
		for _, protocol := range []int{wire.Version, wire.LatestVersion} {
			g := ballGame()
			g.Shot = func(_ *world, shot *netcode.Shot[ball]) { judge(shot) }
			r := newRig(t, g, netcode.ServerConfig{})
			target := r.spawn(ball{Life: 1})
			r.spawn(ball{Life: 1})
			p := r.joinWith(roundTrip(50*ms), netcode.ClientConfig{Protocol: protocol})
			r.Run(2 * time.Second)
			var told []netcode.Verdict
			p.OnFrame = func(f *frame) { told = append(told, f.Verdicts...) }
			r.once(p, func(f *frame) { r.shoot(f, vec{Z: 5}) })
			record := r.expect(lagcomp.Reported)[0]
			if record.Outcome != lagcomp.Hit || len(told) != 1 || told[0].Outcome != lagcomp.Hit || told[0].Damage != 1 || (told[0].Target == target.ID()) != (name == "a report") {
				t.Errorf("%s on protocol %d: %+v, %+v", name, protocol, record, told)
			}
		}
	}
}

func TestAWeaponThatContradictsItselfIsRefused(t *testing.T) {
	launch := outpostGame().Weapons[bow].Launch
	for want, weapon := range map[string]netcode.Weapon[thing]{
		"65 pellets": {Pellets: 65}, "in radians": {Spread: 5}, "not negative": {Radius: -1},
		"no Penetration": {Resistance: func(lagcomp.Shape, float64) float64 { return 0 }},
		"has no Pellets": {Launch: launch, Pellets: 2}, "need a Strike": {Launch: launch, Rewind: ms},
	} {
		g := outpostGame()
		g.Weapons = []netcode.Weapon[thing]{weapon}
		if _, err := netcode.NewServer(g, netcode.ServerConfig{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
