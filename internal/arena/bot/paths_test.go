package bot

import (
	"math"
	"os"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// maze is an unfenced floor whose walls make a zigzag of 100 m between two spawns that are 30 m apart.
func maze() *arena.Level {
	var triangles []level.Triangle
	sheet := func(corner, u, v geom.Vec3) {
		far := corner.Add(u).Add(v)
		triangles = append(triangles, level.Triangle{A: corner, B: corner.Add(u), C: far}, level.Triangle{A: corner, B: far, C: corner.Add(v)})
	}
	sheet(geom.Vec3{}, geom.Vec3{X: 40}, geom.Vec3{Y: 30})
	for x, y := range map[float64]float64{10.3: -4, 20.3: 2, 30.3: -4} {
		sheet(geom.Vec3{X: x, Y: y}, geom.Vec3{Y: 32}, geom.Vec3{Z: 5})
	}
	return must(arena.NewLevel("maze", must(level.New(triangles, []level.Marker{
		{Name: "spawn.red", Pos: geom.Vec3{X: 5, Y: 3}, Facing: geom.Vec3{X: 1}},
		{Name: "spawn.blue", Pos: geom.Vec3{X: 35, Y: 3}, Facing: geom.Vec3{X: 1}},
	}))))
}

func (f *fight) state(player int) *arena.State {
	return &f.Server.World().Avatar(f.players[player].Welcome().Player).State
}

func TestABotFindsAnEnemyAcrossAMazeEvenIfNotToldWhere(t *testing.T) {
	t.Parallel()
	for _, hide := range []bool{false, true} {
		f := newFight(t, arena.Options{Level: maze(), Hide: hide}, 20, "mobile")
		f.add(Perfect, arena.Knife)
		f.add(Idle, AnyWeapon)
		for f.damage["knife"] == 0 && f.Now < 90*time.Second {
			f.Run(time.Second)
		}
		if t.Logf("hiding %v: first blood after %v", hide, f.Now); f.damage["knife"] == 0 || f.state(0).Deaths != 0 {
			t.Errorf("hiding %v: the bot ended as %+v", hide, f.state(0))
		}
	}
}

func TestABotClimbsToAnEnemyUpstairs(t *testing.T) {
	t.Parallel()
	for _, perch := range []geom.Vec3{{X: 18, Y: -4, Z: 3.6}, {X: 4, Y: 15, Z: 3.6}, {X: 3, Y: -13, Z: 1.2}} {
		f := newFight(t, arena.Options{}, 20, "reference")
		f.add(Perfect, arena.Knife)
		f.add(Idle, AnyWeapon)
		f.Run(2 * time.Second)
		f.state(1).State = body.State{Pos: perch}
		for f.damage["knife"] == 0 && f.Now < 30*time.Second {
			f.Run(100 * time.Millisecond)
		}
		if at := f.state(0).Pos; f.damage["knife"] == 0 || at.Z < perch.Z-0.3 {
			t.Errorf("with an enemy at %v, the bot ended at %v after %v", perch, at, f.Now)
		}
	}
}

func TestNoPerfectShotMissesInTheYardFromOrAtTheMovingLift(t *testing.T) {
	t.Parallel()
	f := newFight(t, arena.Options{NPCs: 2}, 20, "mobile")
	for range 4 {
		f.add(Perfect, arena.Rifle)
	}
	f.Run(2 * time.Second)
	w := f.Server.World()
	lift := w.Get(2)
	riding := func(id wire.ID) bool {
		e, height := w.Get(id), lift.State.Pos.Z
		return e != nil && e.State.On == lift.ID() && height > 0.5 && height < 3
	}
	// The first two, who are enemies, stand on the lift. Nobody dies.
	var sunk float64
	for _, p := range f.players[:2] {
		play := p.OnFrame
		p.OnFrame = func(frame *frame) {
			play(frame)
			p.Input = arena.Input{Yaw: p.Input.Yaw, Pitch: p.Input.Pitch}
			for i := range frame.Entities {
				if e := &frame.Entities[i]; e.State.Kind == arena.Player && e.Owner <= 2 && f.Now > 5*time.Second {
					sunk = max(sunk, math.Abs(e.Position.Z-frame.Get(lift.ID()).Position.Z))
				}
			}
		}
	}
	f.Run(time.Second)
	for n, p := range f.players[:2] {
		f.state(n).State = body.State{Pos: lift.State.Pos.Add(geom.Vec3{X: float64(2*n - 1), Y: -1, Z: 0.05})}
		f.state(n).Health = arena.MaxHealth
		w.Teleport(w.Avatar(p.Welcome().Player))
	}
	var from, at, between int
	tally := f.OnShot
	f.OnShot = func(r *netcode.ShotRecord) {
		if tally(r); r.Outcome != lagcomp.Hit {
			return
		}
		switch shooter, target := riding(w.Avatar(r.Player.ID).ID()), riding(r.Target); {
		case r.Part != "head":
			t.Errorf("%+v", r)
		case shooter && target:
			between++
		case shooter:
			from++
		case target:
			at++
		}
	}
	for range 1800 {
		f.Run(50 * time.Millisecond)
		for n := range f.players {
			f.state(n).Health = arena.MaxHealth
		}
	}
	t.Logf("%d hits: %d from the moving lift, %d at it and %d on it; riders were drawn up to %.3f m off its floor", f.hits["rifle"], from, at, between, sunk)
	if len(f.misses) != 0 || min(from, at, between) < 10 || sunk > 0.03 || f.players[0].Down.Stats().Lost == 0 {
		t.Error("misses", f.misses)
	}
}

func TestBotsFightInTheDungeon(t *testing.T) {
	folder := os.Getenv("HINDSIGHT_ASSETS")
	if folder == "" {
		t.Skip("HINDSIGHT_ASSETS names no folder")
	}
	dungeon := must(arena.NewLevel("dungeon", must(level.Load(os.DirFS(folder), "dungeon.glb"))))
	for _, hide := range []bool{false, true} {
		f := newFight(t, arena.Options{Level: dungeon, Hide: hide, NPCs: 2}, 20, "mobile")
		for _, weapon := range everyWeapon {
			f.add(Perfect, weapon)
		}
		f.Run(3 * time.Minute)
		f.wantEveryWeaponToHaveHit()
	}
}
