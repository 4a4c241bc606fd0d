package level

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/asset"
)

// The layout is in docs/levels.md.
const (
	magic     = "HSLV"
	version   = 1
	pointSize = 12
)

var errDamaged = errors.New("it is damaged or cut off")

// Encode returns the mesh as bytes for [Decode]. The same triangles and markers always give the same bytes.
// They are the mesh's own, and must not be changed.
func (m *Mesh) Encode() []byte { return slices.Clip(m.encoded) }

// Hash returns the SHA-256 of what [Mesh.Encode] returns.
func (m *Mesh) Hash() [32]byte { return m.hash }

func (b *builder) encode() []byte {
	out := append([]byte(magic), version)
	number := func(n int) { out = binary.AppendUvarint(out, uint64(n)) }
	text := func(s string) {
		number(len(s))
		out = append(out, s...)
	}
	vector := func(v geom.Vec3) {
		for _, value := range [...]float64{v.X, v.Y, v.Z} {
			out = binary.LittleEndian.AppendUint32(out, math.Float32bits(float32(value)))
		}
	}
	number(len(b.materials.values))
	for _, name := range b.materials.values {
		text(name)
	}
	number(len(b.vertices.values))
	for _, p := range b.vertices.values {
		vector(p.vec())
	}
	number(len(b.triangles))
	var previous uint32
	for _, t := range b.triangles {
		for _, n := range [...]uint32{t[0] - previous, t[1] - t[0], t[2] - t[0], t[3]} {
			number(int(n))
		}
		previous = t[0]
	}
	number(len(b.markers))
	for _, marker := range b.markers {
		text(marker.Name)
		vector(marker.Pos)
		vector(marker.Facing)
	}
	return out
}

// Decode returns the mesh that gave these bytes, whose queries have the very same results. It is safe on
// bytes from the network, and takes nothing that [Mesh.Encode] would not write.
func Decode(data []byte) (*Mesh, error) {
	m, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("encoded level: %w", err)
	}
	return m, nil
}

func decode(data []byte) (*Mesh, error) {
	rest, ok := bytes.CutPrefix(data, []byte(magic))
	switch {
	case len(data) > MaxBytes:
		return nil, asset.ErrTooLarge
	case !ok || len(rest) == 0:
		return nil, errDamaged
	case rest[0] != version:
		return nil, fmt.Errorf("it has version %d, and this program reads version %d", rest[0], version)
	}
	var b builder
	r := reader{rest: rest[1:]}
	if err := r.fill(&b); err != nil {
		return nil, err
	}
	b.order()
	encoded := b.encode()
	if !bytes.Equal(encoded, data) {
		return nil, errDamaged
	}
	return b.mesh(encoded), nil
}

// reader gives zeros once it has failed.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) fill(b *builder) error {
	materials := make([]string, r.count(maxMaterials, 1))
	for i := range materials {
		materials[i] = r.text()
	}
	vertexCount := r.count(3*maxTriangles, pointSize)
	vertices := r.take(vertexCount * pointSize)
	triangles := r.count(maxTriangles, len(indexed{}))
	if triangles == 0 || vertexCount == 0 || len(materials) == 0 {
		return errDamaged
	}
	if err := b.reserve(triangles); err != nil {
		return err
	}
	first := 0
	for range triangles {
		first += r.number(vertexCount - 1 - first)
		second, third := first+r.number(vertexCount-1-first), first+r.number(vertexCount-1-first)
		corners := [3]geom.Vec3{vectorAt(vertices, first), vectorAt(vertices, second), vectorAt(vertices, third)}
		if b.add(corners, materials[r.number(len(materials)-1)]) != nil || r.failed {
			return errDamaged
		}
	}
	for range r.count(maxMarkers, 1+2*pointSize) {
		name, vectors := r.text(), r.take(2*pointSize)
		if r.failed || b.mark(Marker{name, vectorAt(vectors, 0), vectorAt(vectors, 1)}) != nil {
			return errDamaged
		}
	}
	return nil
}

func (r *reader) number(highest int) int {
	n, size := binary.Uvarint(r.rest)
	if r.failed = r.failed || size <= 0 || n > uint64(highest); r.failed {
		return 0
	}
	r.rest = r.rest[size:]
	return int(n)
}

// count reads how many items follow, which each need at least size bytes.
func (r *reader) count(most, size int) int { return r.number(min(most, len(r.rest)/size)) }

func (r *reader) take(size int) (taken []byte) {
	if r.failed = r.failed || size > len(r.rest); !r.failed {
		taken, r.rest = r.rest[:size], r.rest[size:]
	}
	return taken
}

func (r *reader) text() string { return string(r.take(r.number(asset.MaxName))) }

func vectorAt(data []byte, index int) geom.Vec3 {
	var p point
	for axis := range p {
		p[axis] = math.Float32frombits(binary.LittleEndian.Uint32(data[index*pointSize+4*axis:]))
	}
	return p.vec()
}
