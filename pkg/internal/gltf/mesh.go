package gltf

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
)

// The modes before these are points and lines.
const (
	triangles = 4
	strip     = 5
	fan       = 6
)

type attributes struct{ Position *int }

type primitive struct {
	Attributes              attributes
	Indices, Material, Mode *int
	Targets                 []attributes
}

type mesh struct {
	Primitives []primitive
	Weights    []float64
}

// Primitive is triangles of one material.
type Primitive struct {
	Material string

	mode      int
	positions []float32
	indices   []uint32 // nil for the positions in order
}

// Len returns the count of triangles.
func (p *Primitive) Len() int {
	corners := len(p.indices)
	if p.indices == nil {
		corners = len(p.positions) / 3
	}
	if p.mode == triangles {
		return corners / 3
	}
	return max(corners-2, 0)
}

// Triangle returns the corners of one, anticlockwise from its front.
func (p *Primitive) Triangle(i int) (corners [3]geom.Vec3, err error) {
	places := [3]int{3 * i, 3*i + 1, 3*i + 2}
	switch p.mode {
	case strip:
		places = [3]int{i, i + 1 + i%2, i + 2 - i%2}
	case fan:
		places = [3]int{i + 1, i + 2, 0}
	}
	for corner, place := range places {
		if p.indices != nil {
			if int64(p.indices[place]) >= int64(len(p.positions)/3) {
				return corners, fmt.Errorf("a triangle uses vertex %d of %d", p.indices[place], len(p.positions)/3)
			}
			place = int(p.indices[place])
		}
		corners[corner] = vector(p.positions[3*place:])
	}
	return corners, nil
}

// Primitives returns the triangles of a node that has a mesh, with its shape keys applied.
func (f *File) Primitives(node *Node) ([]Primitive, error) {
	m, err := item(f.doc.Meshes, *node.Mesh, "mesh")
	if err != nil {
		return nil, err
	}
	if node.Weights != nil {
		return f.primitives(m, node.Weights)
	}
	shared, ok := f.meshes[*node.Mesh]
	if !ok {
		shared, err = f.primitives(m, m.Weights)
		f.meshes[*node.Mesh] = shared
	}
	return shared, err
}

func (f *File) primitives(m *mesh, weights []float64) ([]Primitive, error) {
	// A primitive takes about as much memory as this many numbers.
	const overhead = 32
	if err := f.spend(len(m.Primitives), overhead+len(weights)); err != nil {
		return nil, err
	}
	var all []Primitive
	for i := range m.Primitives {
		p, err := f.primitive(&m.Primitives[i], weights)
		if err != nil {
			return nil, err
		}
		if p.Len() > 0 {
			all = append(all, p)
		}
	}
	return all, nil
}

func (f *File) primitive(from *primitive, weights []float64) (p Primitive, err error) {
	if p.mode = triangles; from.Mode != nil {
		p.mode = *from.Mode
	}
	if p.mode < 0 || p.mode > fan {
		return p, fmt.Errorf("there is no primitive mode %d", p.mode)
	}
	if p.mode < triangles || from.Attributes.Position == nil {
		return p, nil
	}
	if from.Material != nil {
		material, err := item(f.doc.Materials, *from.Material, "material")
		if err != nil {
			return p, err
		}
		p.Material = material.Name
	}
	if from.Indices != nil {
		if p.indices, err = f.wholeNumbers(*from.Indices); err != nil {
			return p, err
		}
	}
	if p.positions, err = f.vectors(*from.Attributes.Position, 3); err != nil {
		return p, err
	}
	for i, weight := range weights[:min(len(weights), len(from.Targets))] {
		if target := from.Targets[i].Position; weight != 0 && target != nil {
			if p.positions, err = f.morph(p.positions, *target, weight); err != nil {
				return p, err
			}
		}
	}
	return p, nil
}

func (f *File) morph(positions []float32, target int, weight float64) ([]float32, error) {
	shifts, err := f.vectors(target, 3)
	if err != nil {
		return nil, err
	}
	if len(shifts) != len(positions) {
		return nil, errors.New("a morph target and its mesh differ in length")
	}
	if err := f.spend(len(positions), 1); err != nil {
		return nil, err
	}
	positions = slices.Clone(positions)
	for i, shift := range shifts {
		positions[i] = float32(float64(positions[i]) + float64(weight*float64(shift)))
	}
	return positions, nil
}

// Instances is the copies of a node's mesh: one, unless the file instances it on the GPU.
type Instances struct {
	Len        int
	properties [3][]float32
}

// Instances returns the copies of a node's mesh.
func (f *File) Instances(node *Node) (Instances, error) {
	copies, counted := Instances{Len: 1}, false
	if node.Extensions.Instances == nil {
		return copies, nil
	}
	a := node.Extensions.Instances.Attributes
	for property, index := range [...]*int{a.Translation, a.Rotation, a.Scale} {
		if index == nil {
			continue
		}
		width := Property(property).Width()
		numbers, err := f.vectors(*index, width)
		if err != nil {
			return copies, err
		}
		if counted && len(numbers)/width != copies.Len {
			return copies, errors.New("the attributes of its instances differ in length")
		}
		copies.Len, copies.properties[property], counted = len(numbers)/width, numbers, true
	}
	return copies, nil
}

// Matrix returns the transform of one copy in its node.
func (c *Instances) Matrix(i int) Matrix {
	placement := Unmoved
	for property, numbers := range c.properties {
		if numbers != nil {
			Set(&placement, Property(property), numbers[i*Property(property).Width():])
		}
	}
	return placement.Matrix()
}
