package body

import (
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/convex"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/wire"
)

// World is all that a [Controller] sees. Its methods answer as [level.Mesh.Sweep] and [level.Mesh.Overlap] do.
type World interface {
	Sweep(c level.Capsule, move geom.Vec3) (Contact, bool)
	Overlap(c level.Capsule) (Contact, bool)
}

// Contact is a place on a surface, and whose surface it is.
type Contact struct {
	level.Hit
	Entity wire.ID // zero for the level
}

// Scene is a [World] of meshes and shapes. The zero value is empty.
type Scene struct {
	meshes []placedMesh
	shapes []placedShape
}

// Reset empties the scene, and keeps its memory for the next use.
func (s *Scene) Reset() { s.meshes, s.shapes = s.meshes[:0], s.shapes[:0] }

// AddShapes adds the walls, with the entity 0, or an entity's hitboxes, or another body's [Controller.Shape].
// A contact's Material is the shape's Part, or a mesh's material.
func (s *Scene) AddShapes(entity wire.ID, shapes ...lagcomp.Shape) {
	for i := range shapes {
		shape := &shapes[i]
		if mesh := level.Of(*shape); mesh != nil {
			s.meshes = append(s.meshes, placedMesh{frame{entity, shape.A, shape.Turn}, mesh})
			continue
		}
		placed := placedShape{frame: frame{entity: entity}, part: shape.Part, a: shape.A, b: shape.B, radius: shape.Radius}
		placed.bounds = around(level.Capsule{A: shape.A, B: shape.B, Radius: shape.Radius}, 0)
		if shape.Radius == 0 && shape.Turn != (geom.Quat{}) {
			half := placed.bounds.half
			placed.at, placed.turn, placed.a, placed.b = placed.bounds.centre, shape.Turn, half.Scale(-1), half
			placed.bounds = around(level.Capsule{A: placed.at, B: placed.at}, half.Len())
		}
		s.shapes = append(s.shapes, placed)
	}
}

// Sweep implements [World].
func (s *Scene) Sweep(c level.Capsule, move geom.Vec3) (first Contact, ok bool) {
	for i := range s.meshes {
		m := &s.meshes[i]
		if hit, met := m.mesh.Sweep(m.inward(c), m.turn.Inverse().Rotate(move)); met && (!ok || hit.Distance < first.Distance) {
			first, ok = m.outward(hit), true
		}
	}
	if len(s.shapes) == 0 {
		return first, ok
	}
	dir, limit := move.Unit(), move.Len()
	reach := around(c, limit)
	for i := range s.shapes {
		if shape := &s.shapes[i]; shape.bounds.meets(&reach) {
			if travel, gap, met := convex.Sweep(shape, c.A, c.B, c.Radius, dir, limit); met && (!ok || travel < first.Distance) {
				first, ok = shape.contact(travel, gap), true
			}
		}
	}
	return first, ok
}

// Overlap implements [World].
func (s *Scene) Overlap(c level.Capsule) (deepest Contact, ok bool) {
	for i := range s.meshes {
		m := &s.meshes[i]
		if hit, _ := m.mesh.Overlap(m.inward(c)); hit.Distance > deepest.Distance {
			deepest, ok = m.outward(hit), true
		}
	}
	reach := around(c, 0)
	for i := range s.shapes {
		if shape := &s.shapes[i]; shape.bounds.meets(&reach) {
			if gap := shape.Gap(c.A, c.B); c.Radius-gap.Distance > deepest.Distance {
				deepest, ok = shape.contact(c.Radius-gap.Distance, gap), true
			}
		}
	}
	return deepest, ok
}

// frame is where an entity has its mesh or its box.
type frame struct {
	entity wire.ID
	at     geom.Vec3
	turn   geom.Quat
}

func (f *frame) inward(c level.Capsule) level.Capsule {
	back := f.turn.Inverse()
	return level.Capsule{A: back.Rotate(c.A.Sub(f.at)), B: back.Rotate(c.B.Sub(f.at)), Radius: c.Radius}
}

func (f *frame) outward(hit level.Hit) Contact {
	hit.Point, hit.Normal = f.turn.Rotate(hit.Point).Add(f.at), f.turn.Rotate(hit.Normal)
	return Contact{hit, f.entity}
}

type placedMesh struct {
	frame
	mesh *level.Mesh
}

type placedShape struct {
	frame  // a turned box's a and b are in it
	part   string
	a, b   geom.Vec3
	radius float64
	bounds bounds
}

// Gap implements [convex.Shape].
func (p *placedShape) Gap(a, b geom.Vec3) convex.Gap {
	if p.turn != (geom.Quat{}) {
		local := p.inward(level.Capsule{A: a, B: b})
		gap := convex.Box{Low: p.a, High: p.b}.Gap(local.A, local.B)
		gap.Point, gap.Normal = p.turn.Rotate(gap.Point).Add(p.at), p.turn.Rotate(gap.Normal)
		return gap
	}
	if p.radius == 0 {
		return convex.Box{Low: p.a, High: p.b}.Gap(a, b)
	}
	return convex.Capsule{A: p.a, B: p.b, Radius: p.radius}.Gap(a, b)
}

func (p *placedShape) contact(distance float64, gap convex.Gap) Contact {
	return Contact{level.Hit{Distance: distance, Point: gap.Point, Normal: gap.Normal, Material: p.part}, p.entity}
}

// bounds is a box, for passing over shapes that are far away.
type bounds struct{ centre, half geom.Vec3 }

func around(c level.Capsule, margin float64) bounds {
	span, grown := c.B.Sub(c.A).Scale(0.5), c.Radius+margin
	return bounds{c.A.Add(span), geom.Vec3{X: math.Abs(span.X) + grown, Y: math.Abs(span.Y) + grown, Z: math.Abs(span.Z) + grown}}
}

func (b *bounds) meets(o *bounds) bool {
	apart, most := b.centre.Sub(o.centre), b.half.Add(o.half)
	return math.Abs(apart.X) <= most.X && math.Abs(apart.Y) <= most.Y && math.Abs(apart.Z) <= most.Z
}
