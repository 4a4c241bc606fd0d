package arena

import (
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

// The levels. In the open one there are no walls and nobody can be hurt.
const (
	Yard = "yard"
	Open = "open"
)

// HalfWidth is how far the yard reaches from its centre, in metres.
const HalfWidth = 16

func box(part string, x0, y0, x1, y1, height float64) lagcomp.Shape {
	return lagcomp.Box(part, geom.Vec3{X: x0, Y: y0}, geom.Vec3{X: x1, Y: y1, Z: height})
}

// The materials that the rifle goes through.
const (
	Wood  = "wood"
	Glass = "glass"
)

var yard = []lagcomp.Shape{
	lagcomp.Box("floor", geom.Vec3{X: -HalfWidth - 1, Y: -HalfWidth - 1, Z: -1}, geom.Vec3{X: HalfWidth + 1, Y: HalfWidth + 1}),
	box(Wood, -14, 3, -11, 3.1, 2.2),
	box("wall", -HalfWidth-1, -HalfWidth-1, HalfWidth+1, -HalfWidth, 4),
	box("wall", -HalfWidth-1, HalfWidth, HalfWidth+1, HalfWidth+1, 4),
	box("wall", -HalfWidth-1, -HalfWidth, -HalfWidth, HalfWidth, 4),
	box("wall", HalfWidth, -HalfWidth, HalfWidth+1, HalfWidth, 4),
	// The door slides between these two.
	box("wall", -6, 5.75, -1.5, 6.25, 3),
	box("wall", 1.5, 5.75, 6, 6.25, 3),
	box("pillar", -10, -1, -8.5, 0.5, 3),
	box("pillar", 8.5, -2.5, 10, -1, 3),
	// Low enough to jump on, and high enough to crouch behind.
	box("crate", -4.5, -8, -2, -7, 1.2),
	box("crate", 3, -9.5, 4.5, -8, 1.2),
	box("crate", -11, 9.5, -9.5, 11, 1.2),
	box("crate", 9, 9, 11.5, 10, 1.2),
}

func walls(level string) []lagcomp.Shape {
	if level == Open {
		return nil
	}
	return yard
}
