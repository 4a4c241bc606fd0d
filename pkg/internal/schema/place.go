package schema

import (
	"math"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/wire"
)

// MaxCarriers bounds a chain of entities that each ride on the next.
const MaxCarriers = 4

// Place is where a carrier is, and which way it faces.
type Place struct {
	Pos     geom.Vec3
	Heading float64
}

// Carry returns where a point goes as its carrier moves from one place to another.
func (from Place) Carry(to Place, p geom.Vec3) geom.Vec3 {
	if from.Heading == to.Heading {
		return p.Add(to.Pos.Sub(from.Pos))
	}
	return to.Pos.Add(geom.Turn(geom.Vec3{Z: 1}, to.Heading-from.Heading).Rotate(p.Sub(from.Pos)))
}

// Position returns a state's Position field.
func (s *Schema[T]) Position(v *T) *geom.Vec3 {
	return (*geom.Vec3)(unsafe.Add(unsafe.Pointer(v), s.kinds[0].position.Offset))
}

// Carrier returns the entity that a state rides on, or 0.
func (s *Schema[T]) Carrier(v *T) wire.ID {
	if c := s.ShapeOf(v).carrier; c != nil {
		return *(*wire.ID)(unsafe.Add(unsafe.Pointer(v), c.Offset))
	}
	return 0
}

// Snap rounds a carrier's place to its steps and returns it, so that its riders are moved by no more than it
// will have moved once the tick is over.
func (s *Schema[T]) Snap(v *T) (place Place) {
	snap := func(value *float64, step float64) float64 {
		*value = float64(math.RoundToEven(*value/step) * step)
		return *value
	}
	shape, p := s.ShapeOf(v), s.Position(v)
	step := shape.position.Step
	if place.Pos = (geom.Vec3{X: snap(&p.X, step), Y: snap(&p.Y, step), Z: snap(&p.Z, step)}); shape.heading != nil {
		place.Heading = snap(s.Float(v, shape.heading), shape.heading.Step)
	}
	return place
}
