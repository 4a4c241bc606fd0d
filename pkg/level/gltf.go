package level

import (
	"fmt"
	"io/fs"

	"github.com/hindsight/hindsight/pkg/internal/gltf"
)

// placed is a node's mesh, where the scene has it.
type placed struct {
	node       int
	world      gltf.Matrix
	primitives []gltf.Primitive
	instances  gltf.Instances
}

func readGLTF(b *builder, files fs.FS, name string) error {
	file, err := gltf.Open(files, name)
	if err != nil {
		return err
	}
	// Triangles are counted before any is made, since a small file can ask for billions.
	var meshes []placed
	var count int64
	ancestors := []gltf.Matrix{gltf.ZUp}
	for _, index := range file.Order {
		node := &file.Nodes[index]
		world := ancestors[node.Depth].Times(node.Local())
		ancestors = append(ancestors[:node.Depth+1], world)
		if node.Mesh != nil {
			p := placed{node: index, world: world}
			err = p.read(file)
			meshes, count = append(meshes, p), count+p.triangles()
		} else if node.Empty() && node.Name != "" {
			err = b.mark(Marker{node.Name, world.Origin, world.X.Unit()})
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file.Describe(index), err)
		}
		if count > maxTriangles {
			return errTooMany
		}
	}
	if err := b.reserve(int(count)); err != nil {
		return err
	}
	for i := range meshes {
		if err := meshes[i].addTo(b); err != nil {
			return fmt.Errorf("%s: %w", file.Describe(meshes[i].node), err)
		}
	}
	return nil
}

func (p *placed) read(file *gltf.File) (err error) {
	node := &file.Nodes[p.node]
	if node.Skin != nil {
		p.world = gltf.ZUp // the format has a skinned mesh ignore its node's transform
	}
	if p.instances, err = file.Instances(node); err != nil || p.instances.Len == 0 {
		return err
	}
	if p.primitives, err = file.Primitives(node); len(p.primitives) == 0 {
		p.instances.Len = 0
	}
	return err
}

// triangles is exact up to the limit.
func (p *placed) triangles() (count int64) {
	for i := range p.primitives {
		count += int64(p.primitives[i].Len())
	}
	return min(count, maxTriangles+1) * int64(p.instances.Len)
}

func (p *placed) addTo(b *builder) error {
	for instance := range p.instances.Len {
		world := p.world.Times(p.instances.Matrix(instance))
		mirrors := world.Mirrors()
		for _, primitive := range p.primitives {
			for i := range primitive.Len() {
				corners, err := primitive.Triangle(i)
				if err != nil {
					return err
				}
				for j := range corners {
					corners[j] = world.Point(corners[j])
				}
				if mirrors {
					corners[1], corners[2] = corners[2], corners[1]
				}
				if err := b.add(corners, primitive.Material); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
