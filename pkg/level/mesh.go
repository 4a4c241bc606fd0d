package level

import (
	"iter"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/asset"
	"github.com/hindsight/hindsight/pkg/internal/convex"
)

const (
	// MaxBytes bounds a file together with its buffers, and what [Decode] takes.
	MaxBytes = asset.MaxBytes

	maxTriangles  = 4_000_000
	maxMaterials  = 1 << 16
	maxMarkers    = 1 << 16
	maxCoordinate = 100_000
)

// Mesh is a level, or a part of one that moves. Make one with [Load], [New] or [Decode].
type Mesh struct {
	faces     []face // in the order of the tree's leaves
	nodes     []node // the root is first
	bounds    box
	materials []string
	markers   []Marker
	encoded   []byte
	hash      [32]byte
}

// Triangle is a piece of a surface. Its corners run anticlockwise as seen from the front.
type Triangle struct {
	A, B, C  geom.Vec3
	Material string
}

// Marker is a named place, such as a spawn point.
type Marker struct {
	Name   string
	Pos    geom.Vec3
	Facing geom.Vec3 // where the x axis of its node points, at length 1
}

// Hit is where a query met a surface.
type Hit struct {
	// Distance is how far the ray or the capsule went, or for an overlap how deep the capsule is in.
	Distance float64
	Point    geom.Vec3 // on the surface
	Normal   geom.Vec3 // a unit vector from the surface towards the ray's origin or the capsule
	Material string
	Back     bool // the triangle was met from behind, as by a ray that leaves a solid

	second bool // of two faces in one place
}

// point is a corner as files have it.
type point [3]float32

func (p *point) vec() geom.Vec3 {
	return geom.Vec3{X: float64(p[0]), Y: float64(p[1]), Z: float64(p[2])}
}

type face struct {
	corners  [3]point
	material uint16
}

// front returns the unit normal, or zero for a face with no area.
func (f *face) front() geom.Vec3 {
	a := f.corners[0].vec()
	return f.corners[1].vec().Sub(a).Cross(f.corners[2].vec().Sub(a)).Unit()
}

func (f *face) shape() convex.Triangle {
	return convex.NewTriangle(f.corners[0].vec(), f.corners[1].vec(), f.corners[2].vec())
}

// New makes a mesh. Coordinates are rounded to 32 bits, as in a file, and the order of the triangles and
// markers makes no difference.
func New(triangles []Triangle, markers []Marker) (*Mesh, error) {
	var b builder
	if err := b.reserve(len(triangles)); err != nil {
		return nil, err
	}
	for _, t := range triangles {
		if err := b.add([3]geom.Vec3{t.A, t.B, t.C}, t.Material); err != nil {
			return nil, err
		}
	}
	for _, marker := range markers {
		if err := b.mark(marker); err != nil {
			return nil, err
		}
	}
	return b.finish()
}

// Len returns the number of triangles.
func (m *Mesh) Len() int { return len(m.faces) }

// Triangles yields every triangle.
func (m *Mesh) Triangles() iter.Seq[Triangle] {
	return func(yield func(Triangle) bool) {
		for i := range m.faces {
			if !yield(m.triangle(&m.faces[i])) {
				return
			}
		}
	}
}

// Markers returns the markers, in order of name.
func (m *Mesh) Markers() []Marker { return slices.Clone(m.markers) }

// Bounds returns the least and the greatest corner of the box around the triangles.
func (m *Mesh) Bounds() (low, high geom.Vec3) { return m.bounds.low.vec(), m.bounds.high.vec() }

func (m *Mesh) triangle(f *face) Triangle {
	return Triangle{f.corners[0].vec(), f.corners[1].vec(), f.corners[2].vec(), m.materials[f.material]}
}
