package vectors

import (
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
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
func flyers(t *testing.T, sendVelocity bool) (*lagcomp.Scene[flyer], *wire.Ring) {
	state, err := wire.NewSchema(func(s *flyer, f *wire.Fields) {
		f.Position("pos", &s.Pos, 100, 0.01)
		f.Angle("yaw", &s.Yaw, 4096)
		f.Float("fuel", &s.Fuel, -1, 1, 0.003)
		f.Rotation("turn", &s.Turn, 0.001)
		if sendVelocity {
			f.Velocity("vel", &s.Vel, 100, 0.01)
		}
	})
	must(t, err)
	input, err := wire.NewSchema[struct{}](nil)
	must(t, err)
	layout, err := wire.NewLayout(state, input)
	must(t, err)

	r, ring := determinism.Seed(5), wire.NewRing(2*lastTable, 1)
	for tick := wire.Tick(1); tick <= lastTable; tick++ {
		table := ring.Slot(tick)
		table.Reset(tick)
		for i, role := range []wire.Role{0, wire.RoleCurved} {
			axis, values := point(&r, 1), make([]int32, layout.Width())
			state.Pack(layout.State(values), &flyer{
				Pos: point(&r, 50), Vel: point(&r, 20), Yaw: within(&r, 3), Fuel: within(&r, 1),
				Turn: geom.Quat{X: axis.X, Y: axis.Y, Z: axis.Z, W: within(&r, 1)}.Unit(),
			})
			layout.SetMeta(values, wire.Meta{Role: role})
			table.Rows = append(table.Rows, wire.Row{ID: wire.ID(i + 1), Sampled: tick, Born: 1, Since: 1, Values: values})
		}
	}
	return lagcomp.NewScene(state, layout, poseTerms, nil), ring
}

func TestDrawnPoseVectors(t *testing.T) {
	const from wire.Tick = lastTable - 3
	whole, early := wire.Held{Newest: lastTable}, wire.Held{Newest: from}
	gapped := whole
	gapped.Drop(1)
	gapped.Drop(2)

	var s sheet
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
					s.add(scene.Position(i), f.Pos, f.Vel)
					s.digest = s.digest.AddFloat(f.Yaw, f.Fuel, f.Turn.X, f.Turn.Y, f.Turn.Z, f.Turn.W)
				}
			}
			s.sum("%s by %s, ending at x = %v and curved at %v", c.name, source, scene.Position(0).X, scene.Position(1).X)
		}
	}
	s.check(t, "pose")
}
