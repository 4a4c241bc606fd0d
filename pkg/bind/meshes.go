package bind

import (
	"fmt"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/level"
)

// maxMeshes bounds the meshes that one level's shapes can refer to. Any more are drawn as if they had none.
const maxMeshes = 4096

// meshes numbers the meshes that shapes are made of, so that their triangles cross only once.
type meshes struct{ known []*level.Mesh }

// number returns a mesh's, from 1, or 0 for none.
func (m *meshes) number(mesh *level.Mesh) int32 {
	at := slices.Index(m.known, mesh)
	if at < 0 && mesh != nil && len(m.known) < maxMeshes {
		at, m.known = len(m.known), append(m.known, mesh)
	}
	return int32(at + 1)
}

// triangles lays a mesh out for drawing, with each material's triangles together.
func (m *meshes) triangles(number int) (*mesh, error) {
	if number < 1 || number > len(m.known) {
		return nil, mistake{fmt.Errorf("this level has no mesh %d", number)}
	}
	from := m.known[number-1]
	out := &mesh{Hash: fmt.Sprintf("%x", from.Hash()), Positions: make([]float32, 9*from.Len()), Markers: from.Markers()}
	index := map[string]int{}
	for t := range from.Triangles() {
		if _, known := index[t.Material]; !known {
			index[t.Material], out.Materials = len(index), append(out.Materials, material{Name: t.Material})
		}
		out.Materials[index[t.Material]].Count++
	}
	var first int32
	for i := range out.Materials {
		run := &out.Materials[i]
		run.First, run.Count, first = first, 0, first+run.Count
	}
	for t := range from.Triangles() {
		run := &out.Materials[index[t.Material]]
		to := out.Positions[9*(run.First+run.Count):][:0]
		for _, p := range [...]geom.Vec3{t.A, t.B, t.C} {
			to = append(to, float32(p.X), float32(p.Y), float32(p.Z))
		}
		run.Count++
	}
	return out, nil
}

// lastLevel is a [netcode.LevelStore] of one mesh, which spares a reconnect or a later visit its download.
type lastLevel struct {
	encoded    []byte // as the caller kept it, so it may be anything
	downloaded *level.Mesh
}

func (l *lastLevel) Find(_ string, hash [32]byte) *level.Mesh {
	mesh := l.downloaded
	if mesh == nil {
		mesh, _ = level.Decode(l.encoded)
	}
	if mesh == nil || mesh.Hash() != hash {
		return nil
	}
	return mesh
}

func (l *lastLevel) Keep(mesh *level.Mesh) error {
	l.encoded, l.downloaded = nil, mesh
	return nil
}
