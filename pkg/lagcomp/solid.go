package lagcomp

import "github.com/hindsight/hindsight/pkg/geom"

// Solid is cover of any form, around its own origin. A Mesh of package level is one.
type Solid interface {
	// Strike returns the first surface on a ray.
	Strike(r Ray) (distance float64, material string, ok bool)
	// Pierce appends what a ray goes through, nearest first.
	Pierce(r Ray, layers []Layer) []Layer
	// Distance returns how far a point is from the nearest surface.
	Distance(p geom.Vec3) float64
}

// Layer is a stretch of a ray inside one material.
type Layer struct {
	Material            string
	Distance, Thickness float64
}

// Pierce appends what a ray goes through, nearest first: one layer at most, but for a Solid. A layer that
// begins within the ray's range has its whole thickness.
func (s Shape) Pierce(r Ray, layers []Layer) []Layer {
	if s.Solid != nil {
		return s.Solid.Pierce(s.inward(&r), layers)
	}
	in, enters := s.intersect(&r)
	if !enters {
		return layers
	}
	// The shape is convex, so the way out is the way in from the far side.
	beyond := r.Origin.Dist(s.A) + s.A.Dist(s.B) + s.Radius + 1
	if s.Turn != (geom.Quat{}) {
		beyond += s.A.Dist(s.B)
	}
	layer := Layer{Material: s.Part, Distance: in}
	if back, leaves := s.intersect(&Ray{r.At(beyond), r.Dir.Scale(-1), beyond}); leaves {
		layer.Thickness = max(beyond-back-in, 0)
	}
	return append(layers, layer)
}

// meet is intersect, and also says which part was met.
func (s *Shape) meet(r *Ray) (distance float64, part string, ok bool) {
	if s.Solid != nil {
		return s.Solid.Strike(s.inward(r))
	}
	distance, ok = s.intersect(r)
	return distance, s.Part, ok
}

// unturned returns where a point is once the shape's Turn has been undone.
func (s *Shape) unturned(p geom.Vec3) geom.Vec3 {
	if s.Turn == (geom.Quat{}) {
		return p
	}
	pivot := s.A.Lerp(s.B, 0.5)
	return s.Turn.Inverse().Rotate(p.Sub(pivot)).Add(pivot)
}

// inward returns a ray as the unturned box has it, or the Solid.
func (s *Shape) inward(r *Ray) Ray {
	local := Ray{s.unturned(r.Origin), s.Turn.Inverse().Rotate(r.Dir), r.Range}
	if s.Solid != nil {
		local.Origin = local.Origin.Sub(s.A)
	}
	return local
}
