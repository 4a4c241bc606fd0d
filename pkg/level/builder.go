package level

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/asset"
)

var (
	errTooMany = fmt.Errorf("more than the limit of %d triangles; export a simpler mesh for collision", maxTriangles)
	errEmpty   = errors.New("there are no triangles")
)

// builder gathers geometry from any source, holds it to the limits, and puts it in the one order
// that makes equal geometry give equal bytes and equal answers.
type builder struct {
	vertices  catalogue[point]
	materials catalogue[string]
	triangles []indexed
	markers   []Marker
}

// indexed is a triangle as the places of its three corners and then its material.
type indexed [4]uint32

// catalogue numbers distinct values.
type catalogue[T comparable] struct {
	values []T
	places map[T]uint32
}

func (c *catalogue[T]) place(value T) uint32 {
	place, ok := c.places[value]
	if !ok {
		if c.places == nil {
			c.places = map[T]uint32{}
		}
		place = uint32(len(c.values))
		c.places[value], c.values = place, append(c.values, value)
	}
	return place
}

// sort orders the values, and returns the new place of each by its old one.
func (c *catalogue[T]) sort(compare func(a, b T) int) []uint32 {
	slices.SortFunc(c.values, compare)
	moved := make([]uint32, len(c.values))
	for place, value := range c.values {
		moved[c.places[value]] = uint32(place)
	}
	c.places = nil
	return moved
}

func (b *builder) reserve(triangles int) error {
	if triangles > maxTriangles {
		return errTooMany
	}
	b.triangles = make([]indexed, 0, triangles)
	return nil
}

func (b *builder) add(corners [3]geom.Vec3, material string) error {
	if len(b.triangles) == maxTriangles {
		return errTooMany
	}
	material, err := asset.Name(material)
	if err != nil {
		return err
	}
	t := indexed{3: b.materials.place(material)}
	if t[3] == maxMaterials {
		return fmt.Errorf("more than the limit of %d materials", maxMaterials)
	}
	for i, corner := range corners {
		p, err := narrow(corner)
		if err != nil {
			return err
		}
		t[i] = b.vertices.place(p)
	}
	b.triangles = append(b.triangles, t)
	return nil
}

func (b *builder) mark(marker Marker) error {
	if len(b.markers) == maxMarkers {
		return fmt.Errorf("more than the limit of %d markers", maxMarkers)
	}
	name, nameErr := asset.Name(marker.Name)
	pos, posErr := narrow(marker.Pos)
	facing, facingErr := narrow(marker.Facing)
	b.markers = append(b.markers, Marker{name, pos.vec(), facing.vec()})
	return cmp.Or(nameErr, posErr, facingErr)
}

func narrow(v geom.Vec3) (p point, err error) {
	for axis, value := range [...]float64{v.X, v.Y, v.Z} {
		if !(math.Abs(value) <= maxCoordinate) {
			return p, fmt.Errorf("the coordinate %g is not within ±%d; a level is in metres", value, maxCoordinate)
		}
		if rounded := float32(value); rounded != 0 { // there is one zero
			p[axis] = rounded
		}
	}
	return p, nil
}

func (b *builder) finish() (*Mesh, error) {
	if len(b.triangles) == 0 {
		return nil, errEmpty
	}
	b.order()
	return b.mesh(b.encode()), nil
}

func (b *builder) order() {
	vertices := b.vertices.sort(func(p, q point) int { return slices.Compare(p[:], q[:]) })
	materials := b.materials.sort(cmp.Compare[string])
	for i, t := range b.triangles {
		p, q, r, material := vertices[t[0]], vertices[t[1]], vertices[t[2]], materials[t[3]]
		b.triangles[i] = slices.MinFunc([]indexed{{p, q, r, material}, {q, r, p, material}, {r, p, q, material}}, compareTriangles)
	}
	slices.SortFunc(b.triangles, compareTriangles)
	slices.SortFunc(b.markers, func(m, n Marker) int {
		return cmp.Or(cmp.Compare(m.Name, n.Name), compareVectors(m.Pos, n.Pos), compareVectors(m.Facing, n.Facing))
	})
}

func compareTriangles(s, t indexed) int { return slices.Compare(s[:], t[:]) }

func compareVectors(u, v geom.Vec3) int {
	return cmp.Or(cmp.Compare(u.X, v.X), cmp.Compare(u.Y, v.Y), cmp.Compare(u.Z, v.Z))
}

// mesh needs the geometry in order.
func (b *builder) mesh(encoded []byte) *Mesh {
	m := &Mesh{
		faces: make([]face, len(b.triangles)), materials: b.materials.values, markers: b.markers,
		encoded: encoded, hash: sha256.Sum256(encoded),
	}
	vertices := b.vertices.values
	for i, t := range b.triangles {
		m.faces[i] = face{[3]point{vertices[t[0]], vertices[t[1]], vertices[t[2]]}, uint16(t[3])}
	}
	m.nodes, m.bounds = grow(m.faces)
	return m
}
