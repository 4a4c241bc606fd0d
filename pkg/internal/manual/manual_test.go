package manual_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func expect[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func read(path string) string {
	return strings.ReplaceAll(string(must(os.ReadFile(path))), "\r\n", "\n")
}

func TestThePagesQuoteThisGame(t *testing.T) {
	for _, page := range []string{"games", "state", "weapons"} {
		blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read("../../../docs/"+page+".md"), -1)
		if len(blocks) == 0 {
			t.Errorf("%s.md has no code", page)
		}
		for _, block := range blocks {
			if !strings.Contains(read("game_test.go"), block[1]) {
				t.Errorf("%s.md has code that game_test.go lacks:\n%s", page, block[1])
			}
		}
	}
}

type match struct {
	*netsim.Match[State, Input]
	world  *World
	player *netsim.Player[State, Input]
}

func newMatch() match {
	m := must(netsim.NewMatch(newGame(), netcode.ServerConfig{}, 1))
	p := must(m.Join(must(netsim.ProfileNamed("reference")), netcode.ClientConfig{Name: "ada"}))
	m.Run(3 * time.Second)
	return match{m, m.Server.World(), p}
}

func (m match) play(d time.Duration, onFrame func(*netcode.Frame[State])) {
	m.player.OnFrame = onFrame
	m.Run(d)
	m.player.OnFrame = nil
}

func TestADroppedCrateIsAnnouncedAndLootedIntoTheBag(t *testing.T) {
	m, at := newMatch(), geom.Vec3{Y: 3}
	must(0, airdrop(m.world, at))
	var announced []geom.Vec3
	var bag []Item
	m.player.Input.Y = 1
	m.play(2*time.Second, func(f *netcode.Frame[State]) {
		announced, bag = append(announced, newCrates(f)...), append(bag[:0], f.Self.State.Bag...)
	})
	expect(t, "announced", announced, []geom.Vec3{at})
	expect(t, "bag", bag, []Item{{"bandage", 3}})
}

func TestTheShotgunFiresItsMagazineAndTheScoreboardHasThoseOutOfView(t *testing.T) {
	m := newMatch()
	m.world.Spawn(State{Name: "far", Team: 2, Pos: geom.Vec3{Y: -400}})
	var fired int
	var lines []string
	fire := func(f *netcode.Frame[State]) {
		if _, err := f.Shoot(geom.Vec3{Y: 1}); err == nil {
			fired++
		}
		lines = scoreboard(f)
	}
	m.play(6*time.Second, fire)
	m.player.Input.Reload = true
	m.Run(20 * time.Millisecond)
	m.player.Input.Reload = false
	m.play(8*time.Second, fire)
	expect(t, "shots and corrections", []int{fired, m.player.Stats().Corrections}, []int{2 * magazine, 0})

	m.world.Spawn(State{Name: "near", Team: 2, Health: 40, Pos: geom.Vec3{Y: 5}})
	m.Run(time.Second)
	m.world.Avatar(1).State.Shells = 1
	m.play(2*time.Second, fire)
	expect(t, "scoreboard", lines, []string{"ada, team 1: 1", "far, team 2: 0", "near, team 2: 0"})
}

func TestEachWeaponDoesWhatItsSectionSays(t *testing.T) {
	for what, c := range map[string]struct {
		weapon          int
		target, aim     geom.Vec3
		damage, answers int
	}{
		"the rifle through wood":     {1, geom.Vec3{X: 6}, geom.Vec3{X: 1}, 5, 1},
		"the rifle at steel":         {1, geom.Vec3{X: -6}, geom.Vec3{X: -1}, 0, 1},
		"the knife beside a soldier": {2, geom.Vec3{X: 0.7, Y: 1}, geom.Vec3{Y: 1}, 6, 1},
		"a rocket":                   {3, geom.Vec3{Y: 20}, geom.Vec3{Y: 1}, 60, 2},
		"a rocket at a wall":         {3, geom.Vec3{X: 6}, geom.Vec3{X: 1}, 0, 2},
	} {
		m := newMatch()
		target := m.world.Spawn(State{Team: 2, Health: 100, Pos: c.target})
		m.Run(time.Second)
		var fired bool
		var answers []netcode.Verdict
		m.play(3*time.Second, func(f *netcode.Frame[State]) {
			if answers = append(append(answers, f.Verdicts...), f.Impacts...); !fired {
				fired = must(f.ShootWith(c.weapon, c.aim)) > 0
			}
		})
		expect(t, what+": answers, and the damage done and reported",
			[]int{len(answers), 100 - target.State.Health, answers[len(answers)-1].Damage}, []int{c.answers, c.damage, c.damage})
	}
}
