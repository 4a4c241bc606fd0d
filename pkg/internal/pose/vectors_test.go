package pose_test

import (
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/testkit/vectors"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/netcode/determinism"
	"github.com/hindsight/hindsight/pkg/wire"
)

type flyer struct {
	Pos, Vel  geom.Vec3
	Yaw, Fuel float64
	Turn      geom.Quat
}

const lastTable = 24

var poseTerms = wire.Terms{
	Period: wire.Period(50 * time.Millisecond), SnapshotEvery: 1, Coast: 250 * time.Millisecond, Ease: 150 * time.Millisecond,
}

// flyers returns a scene, and tables of a straight and a curved entity that move at random.
func flyers(t *testing.T, sendVelocity bool) (*pose.Scene[flyer], *delta.Ring) {
	state, err := schema.New(func(s *flyer, f *wire.Fields) {
		f.Position("pos", &s.Pos, 100, 0.01)
		f.Angle("yaw", &s.Yaw, 4096)
		f.Float("fuel", &s.Fuel, -1, 1, 0.003)
		f.Rotation("turn", &s.Turn, 0.001)
		if sendVelocity {
			f.Velocity("vel", &s.Vel, 100, 0.01)
		}
	})
	vectors.Must(t, err)
	input, err := schema.New[struct{}](nil)
	vectors.Must(t, err)
	layout, err := delta.NewLayout(state, input)
	vectors.Must(t, err)

	r, ring := determinism.Seed(5), delta.NewRing(&poseTerms)
	for tick := wire.Tick(1); tick <= lastTable; tick++ {
		table := ring.Slot(tick)
		table.Reset(tick)
		for i, role := range []delta.Role{0, delta.RoleCurved} {
			axis, values := vectors.Point(&r, 1), make([]int32, layout.Width())
			state.Pack(layout.State(values), &flyer{
				Pos: vectors.Point(&r, 50), Vel: vectors.Point(&r, 20), Yaw: vectors.Within(&r, 3), Fuel: vectors.Within(&r, 1),
				Turn: geom.Quat{X: axis.X, Y: axis.Y, Z: axis.Z, W: vectors.Within(&r, 1)}.Unit(),
			})
			layout.SetMeta(values, delta.Meta{Role: role})
			table.Add(&delta.Row{ID: wire.ID(i + 1), Sampled: tick, Born: 1, Since: 1, Values: values})
		}
	}
	return pose.NewScene(state, layout, poseTerms, nil), ring
}

func TestDrawnPoseVectors(t *testing.T) {
	const from wire.Tick = lastTable - 3
	whole, early := wire.Held{Newest: lastTable}, wire.Held{Newest: from}
	gapped := whole
	gapped.Drop(1)
	gapped.Drop(2)

	var s vectors.Sheet
	for _, source := range []string{"samples", "velocity"} {
		scene, ring := flyers(t, source == "velocity")
		for _, c := range []struct {
			name string
			view wire.View
		}{
			{"interpolated", wire.View{Held: whole}},
			{"across a gap", wire.View{Held: gapped}},
			{"coasting", wire.View{Held: early}},
			{"easing", wire.View{Held: gapped, EaseFrom: early, EaseAt: from.Instant() + wire.OneTick/3}},
		} {
			for c.view.At = from.Instant() + wire.OneTick/3; c.view.At < (from + 3).Instant(); c.view.At += wire.OneTick/100 + 1 {
				if !scene.Draw(ring, &c.view) || scene.Len() != 2 {
					t.Fatalf("%s: the view was not drawn", c.name)
				}
				for i := range scene.Bodies {
					var f flyer
					scene.State(i, &f)
					s.Add(scene.Position(i), f.Pos, f.Vel)
					s.Digest = s.Digest.AddFloat(f.Yaw, f.Fuel, f.Turn.X, f.Turn.Y, f.Turn.Z, f.Turn.W)
				}
			}
			s.Sum("%s by %s, ending at x = %v and curved at %v", c.name, source, scene.Position(0).X, scene.Position(1).X)
		}
	}
	s.Check(t, "pose")
}
