package arena

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/testkit/race"
	"github.com/hindsight/hindsight/pkg/geom"
)

func TestALoneRestlessPlayerIsPredictedWithoutCorrections(t *testing.T) {
	if race.Enabled {
		t.Skip("a long play on one goroutine")
	}
	const ticks = 12_000
	for link, most := range map[string]int{"reference": 0, "mobile": ticks / 100} {
		m := start(t, Options{}, link, 1)
		p, random := m.players[0], rand.New(rand.NewPCG(1, 1))
		var heading, margin, frames float64
		var airborne, atWall, corrections int
		p.OnFrame = func(f *frame) {
			heading += random.NormFloat64() * 0.1
			p.Input = Input{
				MoveX: math.Cos(heading), MoveY: math.Sin(heading), Yaw: random.Float64() * 6, Pitch: random.Float64(),
				Run: random.IntN(4) > 0, Crouch: random.IntN(8) == 0, Jump: random.IntN(40) == 0,
			}
			corrections += jolts(f)
			at := f.Self.Position
			if at.Z > 0.5 {
				airborne++
			}
			if math.Abs(at.Y) > yardY-0.4 {
				atWall++
			}
			margin, frames = margin+p.Stats().InputMargin.Seconds(), frames+1
		}
		m.Run(ticks * 50 * time.Millisecond)
		t.Logf("%s: %d corrections in %d ticks, at a mean margin of %.0f ms", link, corrections, ticks, 1000*margin/frames)
		if corrections > most || margin/frames > 0.090 || airborne == 0 || atWall == 0 || link == "mobile" && p.Up.Stats().Lost == 0 {
			t.Errorf("%s: %d frames airborne and %d at a wall, over %+v", link, airborne, atWall, p.Up.Stats())
		}
	}
}

func TestWalkRunAndCrouchHaveTheirSpeeds(t *testing.T) {
	m := onRange(t, "lan", 1)
	for speed, in := range map[float64]Input{walkSpeed: {MoveX: 1}, RunSpeed: {MoveX: 1, Run: true}, crouchSpeed: {MoveX: 1, Run: true, Crouch: true}} {
		m.players[0].Input = in
		s := m.place(0, geom.Vec3{X: -15})
		from := s.Pos.X
		if m.Run(time.Second); math.Abs(s.Pos.X-from-speed) > 0.11 || (s.Crouch == 1) != in.Crouch {
			t.Errorf("%+v went %.2f m in a second, want %v; crouch %v", in, s.Pos.X-from, speed, s.Crouch)
		}
	}
}

func TestALivingPlayerBlocksAnother(t *testing.T) {
	m := onRange(t, "reference", 2)
	walker, other := m.place(0, geom.Vec3{}), m.place(1, geom.Vec3{X: 3})
	m.players[0].Input.MoveX = 1
	if m.Run(2 * time.Second); math.Abs(other.Pos.X-walker.Pos.X-0.71) > 0.02 || other.Pos.X > 3.1 {
		t.Errorf("the walker ended at %v, and the other at %v", walker.Pos, other.Pos)
	}
	die(m.Server.World(), other)
	if m.Run(time.Second); walker.Pos.X < 5 {
		t.Errorf("a corpse held the walker at %v", walker.Pos)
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
}
