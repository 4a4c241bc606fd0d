package level

import (
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

// mostCrossings bounds the surfaces that one ray is followed through.
const mostCrossings = 40

// Shape returns the mesh as cover, turned about its origin and then moved to at. Return it from a game's
// Hitboxes for a door or a vehicle.
func (m *Mesh) Shape(at geom.Vec3, turn geom.Quat) lagcomp.Shape {
	return lagcomp.Shape{A: at, B: at, Cover: true, Turn: turn, Solid: solid{m}}
}

// Of returns the mesh that a shape was made from, or nil.
func Of(shape lagcomp.Shape) *Mesh {
	s, _ := shape.Solid.(solid)
	return s.mesh
}

// solid is a mesh as a [lagcomp.Solid].
type solid struct{ mesh *Mesh }

func (s solid) Strike(r lagcomp.Ray) (distance float64, material string, ok bool) {
	hit, ok := s.mesh.Cast(r)
	return hit.Distance, hit.Material, ok
}

// Pierce pairs each surface that the ray enters with the one by which it leaves: the very next if that
// faces away, or else the next of the same material that does. A surface with no partner is a sheet, and has
// no thickness.
func (s solid) Pierce(r lagcomp.Ray, layers []lagcomp.Layer) []lagcomp.Layer {
	first, length := len(layers), r.Range
	var open [mostCrossings]bool
	unclosed, entered := 0, false
	r.Range = math.MaxFloat32
	hit, ok := s.mesh.Cast(r)
	for n := 0; ok && n < mostCrossings && (hit.Distance <= length || unclosed > 0); n++ {
		closes := -1
		for i := len(layers) - first - 1; hit.Back && i >= 0 && closes < 0; i-- {
			if open[i] && (entered || layers[first+i].Material == hit.Material) {
				closes = i
			}
		}
		entered = false
		switch {
		case closes >= 0:
			layer := &layers[first+closes]
			layer.Thickness, open[closes], unclosed = hit.Distance-layer.Distance, false, unclosed-1
		case hit.Distance <= length:
			if entered = !hit.Back; entered {
				open[len(layers)-first], unclosed = true, unclosed+1
			}
			layers = append(layers, lagcomp.Layer{Material: hit.Material, Distance: hit.Distance})
		}
		hit, ok = s.mesh.CastPast(r, hit)
	}
	return layers
}

// Distance grows a ball until it touches, since a large one has many triangles to look at.
func (s solid) Distance(p geom.Vec3) float64 {
	low, high := s.mesh.Bounds()
	furthest := p.Dist(low) + low.Dist(high)
	for radius := 0.25; radius < float64(4*furthest)+1; radius *= 2 {
		if hit, ok := s.mesh.Overlap(Capsule{p, p, radius}); ok {
			return max(radius-hit.Distance, 0)
		}
	}
	return math.Inf(1)
}
