package arena

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
)

func TestTheYardIsWalledInAndItsSpawnsAreFree(t *testing.T) {
	l := yard()
	for team, points := range l.spawns {
		for _, at := range points {
			shape := Person.Shape(&body.State{Pos: at.Add(geom.Vec3{Z: 0.01})})
			if hit, in := l.mesh.Overlap(level.Capsule{A: shape.A, B: shape.B, Radius: shape.Radius}); in || Team(team) == Red && at.X > 0 || Team(team) == Blue && at.X < 0 {
				t.Errorf("team %d spawns at %v, in %q", team, at, hit.Material)
			}
			for turn := range 360 {
				ray := lagcomp.Ray{Origin: shape.B, Dir: geom.Direction(float64(turn)*math.Pi/180, 0), Range: 50}
				if hit, met := l.mesh.Cast(ray); !met || hit.Back {
					t.Fatalf("%+v leaves the yard, or meets a face from behind: %+v", ray, hit)
				}
			}
		}
	}
}

func TestStairsRampsAndTheLiftLeadUpWithNoCorrection(t *testing.T) {
	for name, c := range map[string]struct {
		from   geom.Vec3
		input  Input
		height float64
	}{
		"stairs":  {geom.Vec3{X: 15, Y: -12.5}, Input{MoveY: 1, Run: true}, upperFloor},
		"ramp":    {geom.Vec3{X: -3, Y: 11}, Input{MoveX: -1}, upperFloor},
		"terrace": {geom.Vec3{X: 11, Y: -15}, Input{MoveX: -0.25}, terrace},
		"lift":    {geom.Vec3{Y: 8}, Input{MoveY: 0.5}, upperFloor},
	} {
		m := start(t, Options{}, "reference", 1)
		s, corrections := m.place(0, c.from), 0
		m.players[0].Input, m.players[0].OnFrame = c.input, func(f *frame) { corrections += jolts(f) }
		if m.Run(14 * time.Second); math.Abs(s.Pos.Z-c.height) > 0.02 || s.On != 0 || corrections != 0 {
			t.Errorf("the %s led to %v, on %d, with %d corrections", name, s.Pos, s.On, corrections)
		}
	}
}

func TestPlayersWhoSpawnOnOneSpotComeApart(t *testing.T) {
	m := onRange(t, "lan", 7)
	for a := range m.players {
		for b := range a {
			if first, second := &m.avatar(a).State, &m.avatar(b).State; first.Pos.Dist(second.Pos) < 0.69 || !first.Grounded {
				t.Errorf("players stand at %v and %v", first.Pos, second.Pos)
			}
		}
	}
}

func TestAPlayerLivesOnlyOnceLoadedAndDiesByFallingOff(t *testing.T) {
	m := start(t, Options{Level: firingRange(t)}, "lan", 0)
	far, _ := netsim.ProfileNamed("far")
	p, err := m.Join(far, netcode.ClientConfig{})
	if err != nil {
		t.Fatal(err)
	}
	m.players = append(m.players, p)
	w, waited := m.Server.World(), 0
	for range 60 {
		if m.Run(50 * time.Millisecond); w.Loading(1) {
			if waited++; w.Avatar(1).State.Alive() {
				t.Fatal("a player who is still loading can be hurt")
			}
		}
	}
	s := m.place(0, geom.Vec3{X: 41})
	if m.Run(respawnTime + time.Second); waited == 0 || s.Deaths != 1 || !s.Alive() || !s.Grounded {
		t.Errorf("after %d ticks of loading and a fall: %+v", waited, s)
	}
}

func TestHidingKeepsBackAnEnemyBehindAWallButNotBehindGlass(t *testing.T) {
	var walls mason
	walls.block(paving, rectangle(0, -40, 40, 40), -1, 0)
	walls.block(brick, rectangle(0, 0, 40, 1), 0, 20)
	walls.block("Glass.002", rectangle(0, -10, 40, -9.9), 0, 20)
	walls.mark("spawn", 10, -20, 0)
	for _, hide := range []bool{false, true} {
		m := start(t, Options{Level: built(t, &walls), Hide: hide}, "reference", 2)
		m.place(0, geom.Vec3{Y: -20})
		for y, want := range map[float64]bool{-5: true, 5: !hide} {
			m.place(1, geom.Vec3{Y: y})
			m.once(0, func(f *frame) {
				if drawn := f.Get(m.avatar(1).ID()) != nil; drawn != want {
					t.Errorf("hiding %v: an enemy at y=%v is drawn: %v", hide, y, drawn)
				}
			})
		}
	}
}

func TestMarkersSayWhoSpawnsWhere(t *testing.T) {
	floor := []level.Triangle{{A: geom.Vec3{X: -50, Y: -50}, B: geom.Vec3{X: 50, Y: -50}, C: geom.Vec3{Y: 50}}}
	// Each marker's x is its place in the list.
	for names, want := range map[string][Blue + 1][]float64{
		"Spawn.001 PlayerSpawn lamp":          {{1, 0}, {1, 0}, {1, 0}},
		"RedSpawn spawn_blue.2":               {{0, 1}, {0}, {1}},
		"spawn.red spawn.shared medkit.1 red": {{1}, {0}, {1}},
	} {
		var markers []level.Marker
		for x, name := range strings.Fields(names) {
			markers = append(markers, level.Marker{Name: name, Pos: geom.Vec3{X: float64(x)}, Facing: geom.Vec3{X: 1}})
		}
		l := built(t, &mason{floor, markers})
		for team, points := range l.spawns {
			if !slices.EqualFunc(points, want[team], func(p geom.Vec3, x float64) bool { return p.X == x }) || len(l.depots) != strings.Count(names, "medkit") {
				t.Errorf("%s: team %d spawns at %v, and medkits at %v", names, team, points, l.depots)
			}
		}
	}
}
