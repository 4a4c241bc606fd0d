package pose_test

import (
	"testing"

	"github.com/hindsight/hindsight/internal/testkit/vectors"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

type jogger struct {
	Pos geom.Vec3
	Lap int
}

func TestTheTruthIsNeverBlendedAcrossASpawnATeleportOrAnEnd(t *testing.T) {
	states, err := schema.New(func(j *jogger, f *wire.Fields) {
		f.Position("pos", &j.Pos, 10_000, 1)
		f.Int("lap", &j.Lap, 0, 1000)
	})
	vectors.Must(t, err)
	inputs, err := schema.New[struct{}](nil)
	vectors.Must(t, err)
	layout, err := delta.NewLayout(states, inputs)
	vectors.Must(t, err)
	history := lagcomp.NewHistory[delta.Table](8)
	write := func(tick, since, gone wire.Tick, x int32) {
		history.Record(tick).Add(&delta.Row{ID: 1, Since: since, Gone: gone, Values: []int32{x, 0, 0, int32(tick), 0, 0, 0}})
	}
	history.Record(1)
	write(2, 2, 0, 20)
	write(3, 3, 0, 900)
	write(4, 3, 4, 910)
	history.Record(5)

	scene := pose.NewScene(states, layout, poseTerms, nil)
	for tick, want := range map[float64]jogger{
		0.5: {}, 1.75: {}, 4: {}, 4.5: {}, 6: {},
		2: {geom.Vec3{X: 20}, 2}, 2.75: {geom.Vec3{X: 20}, 2}, 3: {geom.Vec3{X: 900}, 3}, 3.5: {geom.Vec3{X: 905}, 3},
	} {
		var got jogger
		if scene.Rewind(history, wire.Instant(tick*float64(wire.OneTick))); scene.Len() > 0 {
			scene.State(0, &got)
		}
		if got != want {
			t.Errorf("at tick %v: got %v, want %v", tick, got, want)
		}
	}
}
