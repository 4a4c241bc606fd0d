package bot

import (
	"fmt"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/internal/testkit/race"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
)

// fight is bots in virtual time, and what came of their shots.
type fight struct {
	*netsim.Match[arena.State, arena.Input]
	t       *testing.T
	link    netsim.Profile
	players []*netsim.Player[arena.State, arena.Input]
	// By weapon. A launcher's are its impacts.
	hits, misses, damage map[string]int
}

func newFight(t *testing.T, options arena.Options, tickRate int, link string) *fight {
	t.Helper()
	if race.Enabled {
		t.Skip("a long play on one goroutine; the programs' tests run bots side by side")
	}
	match, err := netsim.NewMatch(options.Game(), options.Configure(netcode.ServerConfig{TickRate: tickRate}), 1)
	if err != nil {
		t.Fatal(err)
	}
	f := &fight{Match: match, t: t, hits: map[string]int{}, misses: map[string]int{}, damage: map[string]int{}}
	f.link, _ = netsim.ProfileNamed(link)
	match.OnShot = func(r *netcode.ShotRecord) {
		switch f.damage[r.Weapon] += r.Damage; {
		case r.Outcome == lagcomp.Hit:
			f.hits[r.Weapon]++
		case r.Damage != 0 || len(r.Hits) > 0:
			t.Errorf("damage without a hit: %+v", r)
		case r.Outcome == lagcomp.Miss:
			f.misses[r.Weapon]++
		}
	}
	return f
}

func (f *fight) add(kind Kind, weapon arena.Gear) {
	f.t.Helper()
	p, err := f.Join(f.link, netcode.ClientConfig{})
	if err != nil {
		f.t.Fatal(err)
	}
	mind := New(kind, uint64(len(f.players)))
	mind.Weapon, f.players = weapon, append(f.players, p)
	p.OnFrame = func(frame *frame) {
		mind.Play(frame)
		p.Input = mind.Input
	}
	// One at a time, so that teams alternate from Red.
	for p.Welcome().Player == 0 {
		f.Run(10 * time.Millisecond)
	}
}

var everyWeapon = []arena.Gear{arena.Rifle, arena.Launcher, arena.Knife, arena.Shotgun}

func (f *fight) wantEveryWeaponToHaveHit() {
	t := f.t
	t.Helper()
	t.Log("hits", f.hits, "misses", f.misses, "damage", f.damage)
	for _, weapon := range []string{"rifle", "launcher", "knife", "shotgun"} {
		if f.hits[weapon] < 3 || f.damage[weapon] == 0 || f.misses[weapon] != 0 && weapon != "launcher" {
			t.Errorf("the %s did badly", weapon)
		}
	}
	if stats := f.Server.Stats(); stats.RoundedField != "" || stats.ClampedValues != 0 || f.players[0].Down.Stats().Lost == 0 {
		t.Errorf("%+v", stats)
	}
}

func TestEveryWeaponHitsAndOnlyRocketsMissAtEveryTickRate(t *testing.T) {
	for _, rate := range []int{10, 20, 128} {
		t.Run(fmt.Sprint(rate, " Hz"), func(t *testing.T) {
			t.Parallel()
			f := newFight(t, arena.Options{NPCs: 4}, rate, "mobile")
			for _, weapon := range everyWeapon {
				f.add(Perfect, weapon)
			}
			f.Run(time.Minute)
			f.wantEveryWeaponToHaveHit()
		})
	}
}

func TestAPerfectBotFiresFourTimesASecondDespiteReloadsAndDeaths(t *testing.T) {
	t.Parallel()
	for _, bots := range []int{1, 4} {
		f := newFight(t, arena.Options{NPCs: 6}, 20, "reference")
		for range bots {
			f.add(Perfect, AnyWeapon)
		}
		f.Run(time.Minute)
		rate := float64(f.hits["rifle"]) / f.Now.Seconds() / float64(bots)
		if t.Logf("%d bots: %.1f hits a second each", bots, rate); rate < 4 || len(f.hits) != 1 || len(f.misses) != 0 {
			t.Error("hits", f.hits, "misses", f.misses)
		}
	}
}

func TestAWideBotHitsWithNoWeapon(t *testing.T) {
	t.Parallel()
	f := newFight(t, arena.Options{NPCs: 6}, 20, "mobile")
	for _, weapon := range []arena.Gear{arena.Rifle, arena.Knife, arena.Shotgun} {
		f.add(Wide, weapon)
	}
	if f.Run(time.Minute); len(f.hits) != 0 || len(f.misses) != 3 {
		t.Error("hits", f.hits, "misses", f.misses)
	}
}

func TestHumansUseEveryWeaponAndSometimesMiss(t *testing.T) {
	t.Parallel()
	f := newFight(t, arena.Options{NPCs: 4}, 20, "reference")
	for range 4 {
		f.add(Human, AnyWeapon)
	}
	if f.Run(3 * time.Minute); len(f.hits) != len(everyWeapon) || f.misses["rifle"] == 0 {
		t.Error("hits", f.hits, "misses", f.misses)
	}
}
