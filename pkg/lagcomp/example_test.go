package lagcomp_test

import (
	"fmt"
	"log"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// A target runs along x at a metre a tick. A shot at where it was drawn hits only in the past.
func Example() {
	schema, err := wire.NewSchema(func(pos *geom.Vec3, f *wire.Fields) { f.Position("pos", pos, 100, 0.01) })
	if err != nil {
		log.Fatal(err)
	}
	layout, err := wire.NewLayout(schema, new(wire.Schema[struct{}]))
	if err != nil {
		log.Fatal(err)
	}
	history := lagcomp.NewHistory(schema, layout, 16)
	for tick := wire.Tick(1); tick <= 6; tick++ {
		row := wire.Row{ID: 1, Sampled: tick, Born: 1, Since: 1, Values: make([]int32, layout.Width())}
		schema.Pack(row.Values, &geom.Vec3{X: float64(tick)})
		table := history.Record(tick)
		table.Rows = append(table.Rows, row)
	}

	scene := lagcomp.NewScene(schema, layout, wire.Terms{}, func(pos *geom.Vec3, shapes []lagcomp.Shape) []lagcomp.Shape {
		return append(shapes, lagcomp.Sphere("head", *pos, 0.1))
	})
	ray := lagcomp.Ray{Origin: geom.Vec3{X: 2.5, Y: -10}, Dir: geom.Vec3{Y: 1}, Range: 50}
	var caster lagcomp.Caster
	for _, at := range []wire.Instant{6 * wire.OneTick, 5 * wire.OneTick / 2} {
		scene.Rewind(history, at)
		impact := caster.Cast(&ray, scene, -1)
		fmt.Printf("at x=%.1f: %s, %.1f m from the %s\n", scene.Position(0).X, impact.Outcome, impact.Gap, impact.Part)
	}
	// Output:
	// at x=6.0: miss, 3.4 m from the head
	// at x=2.5: hit, 0.0 m from the head
}
