package arena

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
)

type (
	simulated = netsim.Match[State, Input]
	player    = netsim.Player[State, Input]
	frame     = netcode.Frame[State]
)

func start(t *testing.T, link string, players int) (*simulated, []*player) {
	t.Helper()
	profile, _ := netsim.ProfileNamed(link)
	m, err := netsim.NewMatch(Options{}.Game(), netcode.ServerConfig{Level: Yard}, 1)
	if err != nil {
		t.Fatal(err)
	}
	var joined []*player
	for range players {
		p, err := m.Join(profile, netcode.ClientConfig{Name: "p"})
		if err != nil {
			t.Fatal(err)
		}
		joined = append(joined, p)
	}
	m.Run(time.Second)
	return m, joined
}

func place(m *simulated, p *player, at geom.Vec3) *State {
	e := m.Server.World().Avatar(p.Welcome().Player)
	e.State.Pos = at
	m.Server.World().Teleport(e)
	m.Run(time.Second)
	return &e.State
}

func TestALoneRestlessPlayerIsPredictedWithoutCorrections(t *testing.T) {
	const ticks = 12_000
	for link, most := range map[string]int{"reference": 0, "mobile": ticks / 100} {
		m, players := start(t, link, 1)
		p, random := players[0], rand.New(rand.NewPCG(1, 1))
		var heading, margin, frames float64
		var airborne, atWall int
		p.OnFrame = func(f *frame) {
			heading += random.NormFloat64() * 0.1
			p.Input = Input{
				MoveX: math.Cos(heading), MoveY: math.Sin(heading), Yaw: random.Float64() * 6, Pitch: random.Float64(),
				Run: random.IntN(4) > 0, Crouch: random.IntN(8) == 0, Jump: random.IntN(40) == 0,
			}
			at := f.Self.Position
			if at.Z > 0.5 {
				airborne++
			}
			if max(math.Abs(at.X), math.Abs(at.Y)) > HalfWidth-halfBody-0.001 {
				atWall++
			}
			margin, frames = margin+p.Stats().InputMargin.Seconds(), frames+1
		}
		m.Run(ticks * 50 * time.Millisecond)
		corrections := p.Stats().Corrections
		t.Logf("%s: %d corrections in %d ticks, at a mean margin of %.0f ms", link, corrections, ticks, 1000*margin/frames)
		if corrections > most || margin/frames > 0.090 || airborne == 0 || atWall == 0 || link == "mobile" && p.Up.Stats().Lost == 0 {
			t.Errorf("%s: %d frames airborne and %d at a wall, over %+v", link, airborne, atWall, p.Up.Stats())
		}
	}
}

func TestWalkRunCrouchJumpAndWalls(t *testing.T) {
	m, players := start(t, "lan", 1)
	p := players[0]
	for speed, in := range map[float64]Input{walkSpeed: {MoveX: 1}, RunSpeed: {MoveX: 1, Run: true}, crouchSpeed: {MoveX: 1, Run: true, Crouch: true}} {
		p.Input = in
		s := place(m, p, geom.Vec3{X: -15, Y: -14})
		from := s.Pos.X
		if m.Run(time.Second); math.Abs(s.Pos.X-from-speed) > 0.11 {
			t.Errorf("%+v went %.2f m in a second, want %v", in, s.Pos.X-from, speed)
		}
	}

	p.Input = Input{MoveY: 1}
	s := place(m, p, geom.Vec3{X: -3, Y: -10})
	if math.Abs(s.Pos.Y-(-8-halfBody)) > 1e-9 {
		t.Errorf("walking into the crate ended at %v", s.Pos)
	}
	p.Input.Jump = true
	m.Run(50 * time.Millisecond)
	p.Input.Jump = false
	m.Run(550 * time.Millisecond)
	p.Input = Input{}
	if m.Run(time.Second); math.Abs(s.Pos.Z-1.2) > 1e-9 {
		t.Errorf("jumping onto the crate ended at %v", s.Pos)
	}
}

func TestEachWeaponKillsAndTheVictimRespawns(t *testing.T) {
	for weapon, distance := range map[int]float64{Rifle: 10, Launcher: 10, Knife: 1.2} {
		m, players := start(t, "reference", 2)
		shooter, victim := place(m, players[0], geom.Vec3{Y: -13}), place(m, players[1], geom.Vec3{X: distance, Y: -13})
		var kills []Kill
		players[0].OnFrame = func(f *frame) {
			for _, message := range f.Messages {
				if kill, ok := Killed.Open(message); ok {
					kills = append(kills, kill)
				}
			}
			if victim.Alive() && shooter.Score == 0 {
				_, _ = f.ShootWith(weapon, geom.Vec3{X: distance, Z: -0.4})
			}
		}
		for waited := 0; victim.Alive(); waited++ {
			if m.Run(100 * time.Millisecond); waited > 100 {
				t.Fatalf("%s: the victim still has %d health", weapons[weapon].Name, victim.Health)
			}
		}
		m.Run(respawnTime + time.Second)
		want := Kill{int(players[0].Welcome().Player), int(players[1].Welcome().Player), weapon}
		if shooter.Score != 1 || victim.Health != MaxHealth || len(kills) != 1 || kills[0] != want {
			t.Errorf("%s: score %d, health %d, kills %v", weapons[weapon].Name, shooter.Score, victim.Health, kills)
		}
	}
}

func TestEveryPoseStaysWithinReachAndMovesItsBones(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	rest := Hitboxes(&State{Health: 1}, nil)
	for range 2000 {
		s := State{Health: 1, Yaw: random.Float64() * 7, Pitch: random.Float64()*math.Pi - math.Pi/2, Stride: random.Float64() * 7, Crouch: float64(random.IntN(2))}
		for i, shape := range Hitboxes(&s, nil) {
			if max(shape.A.Len(), shape.B.Len())+shape.Radius > reach {
				t.Fatalf("%+v has its %s out of reach: %+v", s, shape.Part, shape)
			}
			if shape == rest[i] {
				t.Fatalf("%+v left its %s at rest", s, shape.Part)
			}
		}
	}
	if door := Hitboxes(&State{Kind: Door}, []lagcomp.Shape{})[0]; door.B.Len() > reach {
		t.Errorf("the door reaches %v", door.B.Len())
	}
}
