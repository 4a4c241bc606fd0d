package arena

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
)

func TestEachWeaponKillsAndScoresAndTheVictimRespawns(t *testing.T) {
	for weapon, distance := range map[Gear]float64{Rifle: 10, Launcher: 10, Knife: 1.2, Shotgun: 4} {
		m := onRange(t, "reference", 2)
		shooter, victim := m.place(0, geom.Vec3{}), m.place(1, geom.Vec3{X: distance})
		var kills []Kill
		m.players[0].Input.Weapon = weapon
		m.players[0].OnFrame = func(f *frame) {
			target := f.Get(m.avatar(1).ID())
			for _, message := range f.Messages {
				if kill, ok := Killed.Open(message); ok {
					kills = append(kills, kill)
				}
			}
			if shooter.Kills == 0 {
				_, _ = f.ShootWith(weapon, chest(&target.State).Sub(f.Muzzle))
			}
		}
		for waited := 0; victim.Alive(); waited++ {
			if m.Run(100 * time.Millisecond); waited > 100 {
				t.Fatalf("%s: the victim still has %d health", weapons[weapon].Name, victim.Health)
			}
		}
		m.Run(respawnTime + time.Second)
		reported := 0
		for _, record := range m.records {
			for _, hit := range record.Hits {
				reported += hit.Damage
			}
		}
		want := []Kill{{m.avatar(0).ID(), m.avatar(1).ID(), weapon}}
		if shooter.Kills != 1 || victim.Deaths != 1 || victim.Health != MaxHealth || !slices.Equal(kills, want) || reported != MaxHealth {
			t.Errorf("%s: %d kills, %d deaths, health %d, feed %v, %d damage in the records",
				weapons[weapon].Name, shooter.Kills, victim.Deaths, victim.Health, kills, reported)
		}
	}
}

func TestALateJoinerHasTheScoreboardOfPlayersOutOfView(t *testing.T) {
	m := start(t, Options{Level: firingRange(t), ViewRadius: 0.1}, "mobile", 3)
	m.place(0, geom.Vec3{X: 30})
	hurt(m.Server.World(), m.avatar(1), MaxHealth, m.avatar(0).Owner(), Rifle)
	m.join("mobile")
	m.Run(2 * time.Second)
	m.once(3, func(f *frame) {
		var rows []string
		for _, e := range f.Roster {
			s := &e.State
			rows = append(rows, fmt.Sprint(s.Name, " ", s.Team, s.Kills, s.Deaths, s.RedKills, s.BlueKills, len(s.Inventory)))
		}
		want := []string{" none 0 0 1 0 0", "p-1 red 1 0 0 0 0", "p-2 blue 0 1 0 0 0", "p-3 red 0 0 0 0 0", "p-4 blue 0 0 0 0 0"}
		if !slices.Equal(rows, want) || f.Get(m.avatar(0).ID()) != nil {
			t.Errorf("the roster is %q, with %d entities in view", rows, len(f.Entities))
		}
	})
}

func TestNoWeaponHarmsATeammateInTheWay(t *testing.T) {
	for weapon := range weapons {
		m := onRange(t, "lan", 3)
		m.place(0, geom.Vec3{})
		friend, enemy := m.place(2, geom.Vec3{X: 0.8}), m.place(1, geom.Vec3{X: 1.6})
		if m.fire(weapon, geom.Vec3{X: 1, Z: -0.2}); friend.Health != MaxHealth || enemy.Health == MaxHealth {
			t.Errorf("%s left the friend %d and the enemy %d", weapons[weapon].Name, friend.Health, enemy.Health)
		}
	}
}

func TestOnlyTheRifleGoesThroughCoverAndOnlyThroughThinWood(t *testing.T) {
	m := onRange(t, "lan", 2)
	for _, c := range []struct {
		weapon Gear
		y      float64
		damage int
	}{{Rifle, 0, 25}, {Rifle, 10, 17}, {Rifle, 20, 0}, {Rifle, 30, 0}, {Shotgun, 10, 0}, {Launcher, 10, 0}} {
		m.place(0, geom.Vec3{Y: c.y})
		victim := m.place(1, geom.Vec3{X: 6, Y: c.y})
		victim.Health = MaxHealth
		record := m.fire(c.weapon, geom.Vec3{X: 1})
		if record.Damage != c.damage || MaxHealth-victim.Health != c.damage || (record.Outcome == lagcomp.Hit) != (c.damage > 0) {
			t.Errorf("%+v left %d health: %+v", c, victim.Health, record)
		}
	}
}

func TestABlastIsReportedAndThrowsItsShooterWithNoCorrection(t *testing.T) {
	m := onRange(t, "reference", 2)
	shooter, victim := m.place(0, geom.Vec3{}), m.place(1, geom.Vec3{X: -2})
	var corrections int
	var highest float64
	m.players[0].OnFrame = func(f *frame) { highest, corrections = max(highest, f.Self.Position.Z), corrections+jolts(f) }
	record := m.fire(Launcher, geom.Vec3{X: -0.2, Z: -1})
	if !record.Impact || len(record.Hits) != 2 || record.Hits[0].Damage != MaxHealth-shooter.Health || record.Hits[1].Damage != MaxHealth-victim.Health {
		t.Errorf("with %d and %d health left: %+v", shooter.Health, victim.Health, record)
	}
	if highest < 1.5 || victim.Pos.X > -2.2 || corrections != 0 {
		t.Errorf("the shooter rose %.2f m with %d corrections, and the victim ended at %v", highest, corrections, victim.Pos)
	}
}

func TestAMagazineFiresItsRoundsAndThenReloadsWithNoCorrection(t *testing.T) {
	for _, weapon := range []Gear{Rifle, Launcher, Shotgun} {
		m := onRange(t, "reference", 1)
		p, magazine := m.players[0], Magazines[weapon]
		m.once(0, func(f *frame) {
			if _, err := f.ShootWith(Knife, geom.Vec3{Z: 1}); !errors.Is(err, netcode.ErrNotReady) {
				t.Errorf("a weapon that is not held gave %v", err)
			}
		})
		var times []time.Duration
		before := p.Stats().Corrections
		p.Input.Weapon = weapon
		p.OnFrame = func(f *frame) {
			if _, err := f.ShootWith(weapon, geom.Vec3{Z: 1}); err == nil {
				times = append(times, f.Time)
			}
		}
		m.Run(20 * time.Second)
		for n := 1; n < len(times); n++ {
			if pause := times[n] - times[n-1]; (pause >= magazine.Reload) != (n%magazine.Rounds == 0) {
				t.Fatalf("%s: a pause of %v after %d shots", weapons[weapon].Name, pause, n)
			}
		}
		if corrections := p.Stats().Corrections - before; len(times) <= 2*magazine.Rounds || corrections != 0 || m.Server.Stats().Refusals != 0 {
			t.Errorf("%s: %d shots, %d corrections; %+v", weapons[weapon].Name, len(times), corrections, m.Server.Stats())
		}
	}
}

func TestAMedkitIsTakenCarriedUsedAndRestocked(t *testing.T) {
	m := start(t, Options{}, "reference", 1)
	var at geom.Vec3
	for e := range m.Server.World().All() {
		if e.State.Kind == Supply {
			at = e.State.Pos
		}
	}
	s := m.place(0, at)
	carried := func() (count, items int) {
		m.once(0, func(f *frame) { count, items = f.Self.State.Count(Medkit), len(f.Self.State.Inventory) })
		return count, items
	}
	if count, items := carried(); count != 1 || items != len(weapons)+1 {
		t.Fatalf("%d medkits among %d items", count, items)
	}
	s.Health, m.players[0].Input.Heal = 30, true
	m.Run(time.Second)
	if count, items := carried(); count != 0 || items != len(weapons) || s.Health != 30+medkitHealth {
		t.Fatalf("after healing, %d health, and %d medkits among %d items", s.Health, count, items)
	}
	m.players[0].Input.Heal = false
	m.Run(4 * restockPeriod)
	if count, _ := carried(); count != maxMedkits {
		t.Errorf("%d medkits after four restocks", count)
	}
}
