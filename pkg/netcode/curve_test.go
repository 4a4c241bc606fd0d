package netcode_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

// A flyer circles at 10 m/s, 5 m from the middle, and spins as it goes.
const (
	curveRadius = 5
	curveRate   = 2 // radians a second
	curveSpin   = 9
)

type curveState struct {
	Pos, Vel geom.Vec3
	Yaw      float64
	Turn     geom.Quat
	Kind     int
}

// The two flyers differ only in how they are drawn.
const (
	curveViewer = iota
	curveStraight
	curveCurved
)

func curveFlyer(kind int, at time.Duration) curveState {
	sin, cos := math.Sincos(curveRate * at.Seconds())
	yaw := math.Remainder(curveSpin*at.Seconds(), 2*math.Pi)
	return curveState{
		Pos: geom.Vec3{X: curveRadius * cos, Y: curveRadius * sin, Z: float64(kind)},
		Vel: geom.Vec3{X: -sin, Y: cos}.Scale(curveRadius * curveRate),
		// Each time the yaw wraps, the quaternion changes sign.
		Yaw: yaw, Turn: geom.Quat{Z: math.Sin(yaw / 2), W: math.Cos(yaw / 2)}, Kind: kind,
	}
}

func curveGame(sendVelocity bool) netcode.Game[curveState, struct{}] {
	type world = netcode.World[curveState]
	return netcode.Game[curveState, struct{}]{
		State: func(s *curveState, f *wire.Fields) {
			f.Position("pos", &s.Pos, 100, 0.001)
			f.Angle("yaw", &s.Yaw, 4096)
			f.Rotation("turn", &s.Turn, 1.0/4096)
			f.Int("kind", &s.Kind, 0, curveCurved)
			if sendVelocity {
				f.Velocity("vel", &s.Vel, 100, 0.001)
			}
		},
		Start: func(w *world) {
			w.Spawn(curveFlyer(curveStraight, 0))
			w.Spawn(curveFlyer(curveCurved, 0)).Curved = true
		},
		Join: func(*world, netcode.Player) curveState { return curveState{} },
		Step: func(w *world, e *netcode.Entity[curveState], _ struct{}) {
			if e.State.Kind != curveViewer {
				e.State = curveFlyer(e.State.Kind, w.Time())
			}
		},
		Hitboxes: func(s *curveState, shapes []lagcomp.Shape) []lagcomp.Shape {
			return append(shapes, lagcomp.Sphere("body", s.Pos, 0.01))
		},
	}
}

type (
	curveMatch  = netsim.Match[curveState, struct{}]
	curvePlayer = netsim.Player[curveState, struct{}]
	curveFrame  = netcode.Frame[curveState]
	curveDrawn  = netcode.Drawn[curveState]
)

// curveWatch runs a test with and without a declared velocity, two seconds after a player has joined.
func curveWatch(t *testing.T, link string, config netcode.ServerConfig, test func(*testing.T, *curveMatch, *curvePlayer)) {
	for name, sendVelocity := range map[string]bool{"from samples": false, "from velocity": true} {
		t.Run(name, func(t *testing.T) {
			profile, err := netsim.ProfileNamed(link)
			if err != nil {
				t.Fatal(err)
			}
			match, err := netsim.NewMatch(curveGame(sendVelocity), config, 1)
			if err != nil {
				t.Fatal(err)
			}
			player, err := match.Join(profile, netcode.ClientConfig{})
			if err != nil {
				t.Fatal(err)
			}
			match.Run(2 * time.Second)
			test(t, match, player)
		})
	}
}

// curveWorst runs for ten seconds, and returns each flyer's greatest distance from its true place.
func curveWorst(match *curveMatch, player *curvePlayer, coasting bool) (straight, curved float64) {
	var worst [3]float64
	player.OnFrame = func(frame *curveFrame) {
		for _, e := range frame.Entities {
			if kind := e.State.Kind; e.Coasting == coasting {
				worst[kind] = max(worst[kind], e.Position.Dist(curveFlyer(kind, frame.Time).Pos))
			}
		}
	}
	match.Run(10 * time.Second)
	return worst[curveStraight], worst[curveCurved]
}

func TestHermiteFollowsACircleThatLinearCutsAcross(t *testing.T) {
	curveWatch(t, "lan", netcode.ServerConfig{SnapshotEvery: 2}, func(t *testing.T, match *curveMatch, player *curvePlayer) {
		straight, curved := curveWorst(match, player, false)
		t.Logf("linear is out by %.1f mm and Hermite by %.1f mm", 1000*straight, 1000*curved)
		if straight < 0.02 || curved == 0 || curved > straight/5 {
			t.Fail()
		}
	})
}

func TestSecondOrderCoastingFollowsACircleThatFirstOrderLeaves(t *testing.T) {
	curveWatch(t, "lan", netcode.ServerConfig{}, func(t *testing.T, match *curveMatch, player *curvePlayer) {
		player.Down.Tamper = func(now time.Duration, packet []byte) []byte {
			if wire.KindOf(packet) == wire.KindSnapshot && now%time.Second < 300*time.Millisecond {
				return nil
			}
			return packet
		}
		straight, curved := curveWorst(match, player, true)
		t.Logf("first order is out by %.0f cm and second by %.0f cm", 100*straight, 100*curved)
		if player.Stats().CoastedFrames < 100 || straight < 0.5 || curved == 0 || curved > straight/3 {
			t.Fail()
		}
	})
}

func TestShotsAtACurvedEntityAreExactUnderLoss(t *testing.T) {
	curveWatch(t, "awful", netcode.ServerConfig{MaxRewind: time.Second}, func(t *testing.T, match *curveMatch, player *curvePlayer) {
		aimed := map[uint32]curveDrawn{}
		var frames, judged, coasting, byTimestamp int
		player.OnFrame = func(frame *curveFrame) {
			frames++
			for _, e := range frame.Entities {
				if e.State.Kind == curveCurved && frames%6 == 0 && frames <= 7200 {
					shot, err := frame.Shoot(e.Position.Sub(frame.Muzzle))
					if err != nil {
						t.Fatal(err)
					}
					aimed[shot] = e
				}
			}
		}
		match.OnShot = func(shot *netcode.ShotRecord) {
			drawn := aimed[shot.Number]
			if judged++; shot.Outcome != lagcomp.Hit || shot.TargetPos != drawn.Position {
				t.Errorf("shot %d: %s (%s) at %v, drawn at %v", shot.Number, shot.Outcome, shot.Reason, shot.TargetPos, drawn.Position)
			}
			if drawn.Coasting {
				coasting++
			}
			if shot.TimestampOutcome == lagcomp.Hit {
				byTimestamp++
			}
		}
		match.Run(125 * time.Second)
		t.Logf("%d shots, %d of them while coasting; a rewind by timestamp hits %d", judged, coasting, byTimestamp)
		if judged != 1200 || coasting < 20 || byTimestamp > judged-20 || player.Down.Stats().Lost == 0 {
			t.Fail()
		}
	})
}

func TestAnglesAndQuaternionsBlendTheShortWay(t *testing.T) {
	curveWatch(t, "lan", netcode.ServerConfig{}, func(t *testing.T, match *curveMatch, player *curvePlayer) {
		var wraps int
		player.OnFrame = func(frame *curveFrame) {
			const tick = 50 * time.Millisecond
			want, from := curveFlyer(0, frame.Time).Yaw, frame.Time.Truncate(tick)
			if curveFlyer(0, from+tick).Yaw < curveFlyer(0, from).Yaw {
				wraps++
			}
			for _, e := range frame.Entities {
				q := e.State.Turn
				off := max(math.Abs(math.Remainder(e.State.Yaw-want, 2*math.Pi)), math.Abs(math.Remainder(2*math.Atan2(q.Z, q.W)-want, 2*math.Pi)))
				if e.State.Kind != curveViewer && (off > 0.003 || math.Abs(math.Hypot(q.Z, q.W)-1) > 1e-9) {
					t.Fatalf("at %v: yaw %v and turn %v, want %v", frame.Time, e.State.Yaw, q, want)
				}
			}
		}
		if match.Run(10 * time.Second); wraps < 20 {
			t.Errorf("only %d frames were drawn across the wrap", wraps)
		}
	})
}

// Two flyers follow one circle, and the client is sent ten snapshots a second.
func ExampleEntity_curved() {
	match, _ := netsim.NewMatch(curveGame(true), netcode.ServerConfig{SnapshotEvery: 2}, 1)
	player, _ := match.Join(netsim.Profile{}, netcode.ClientConfig{})
	for e := range match.Server.World().All() {
		e.Curved = e.State.Kind == curveCurved
	}
	match.Run(time.Second)

	straight, curved := curveWorst(match, player, false)
	fmt.Printf("straight: %.0f cm off, curved: %.0f cm off\n", math.Floor(100*straight), math.Floor(100*curved))
	// Output: straight: 2 cm off, curved: 0 cm off
}
