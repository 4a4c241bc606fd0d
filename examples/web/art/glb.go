package art

import (
	"encoding/binary"
	"encoding/json"
	"slices"
)

// vec is in the file's axes: y is up.
type vec = [3]float32

// document is the little of glTF 2.0 that these files need.
type document struct {
	Asset struct {
		Version string `json:"version"`
	} `json:"asset"`
	Scenes      []scene     `json:"scenes"`
	Nodes       []node      `json:"nodes"`
	Meshes      []mesh      `json:"meshes"`
	Materials   []material  `json:"materials"`
	Skins       []skin      `json:"skins,omitempty"`
	Animations  []animation `json:"animations,omitempty"`
	Accessors   []accessor  `json:"accessors"`
	BufferViews []extent    `json:"bufferViews"`
	Buffers     []extent    `json:"buffers"`

	data []byte
}

type scene struct {
	Nodes []int `json:"nodes"`
}

type node struct {
	Name        string `json:"name"`
	Translation vec    `json:"translation,omitzero"`
	Children    []int  `json:"children,omitempty"`
	Mesh        *int   `json:"mesh,omitempty"`
	Skin        *int   `json:"skin,omitempty"`
}

type mesh struct {
	Primitives []primitive `json:"primitives"`
}

type primitive struct {
	Attributes map[string]int `json:"attributes"`
	Material   int            `json:"material"`
}

type material struct {
	Name    string  `json:"name"`
	Surface surface `json:"pbrMetallicRoughness"`
}

type surface struct {
	Colour [4]float32 `json:"baseColorFactor"`
	Metal  float32    `json:"metallicFactor"`
}

type skin struct {
	Joints       []int `json:"joints"`
	InverseBinds int   `json:"inverseBindMatrices"`
}

type animation struct {
	Name     string    `json:"name"`
	Channels []channel `json:"channels"`
	Samplers []sampler `json:"samplers"`
}

type channel struct {
	Sampler int    `json:"sampler"`
	Target  target `json:"target"`
}

type target struct {
	Node int    `json:"node"`
	Path string `json:"path"`
}

type sampler struct {
	Input  int `json:"input"`
	Output int `json:"output"`
}

type accessor struct {
	BufferView    int       `json:"bufferView"`
	ComponentType int       `json:"componentType"`
	Count         int       `json:"count"`
	Type          string    `json:"type"`
	Min           []float32 `json:"min,omitempty"`
	Max           []float32 `json:"max,omitempty"`
}

type extent struct {
	Buffer *int `json:"buffer,omitempty"`
	Offset int  `json:"byteOffset,omitempty"`
	Length int  `json:"byteLength"`
}

// The component types.
const (
	unsignedByte = 5121
	float        = 5126
)

// store adds an accessor, and returns its index.
func store[T any](d *document, items []T, a accessor) int {
	from := len(d.data)
	d.data, _ = binary.Append(d.data, binary.LittleEndian, items)
	a.BufferView, a.Count = len(d.BufferViews), len(items)
	d.BufferViews, d.Accessors = append(d.BufferViews, extent{new(0), from, len(d.data) - from}), append(d.Accessors, a)
	return len(d.Accessors) - 1
}

// paint adds a material, and returns triangles of it.
func (d *document) paint(name string, colour vec, corners []vec) primitive {
	bounds := accessor{ComponentType: float, Type: "VEC3", Min: slices.Clone(corners[0][:]), Max: slices.Clone(corners[0][:])}
	for _, corner := range corners {
		for axis, v := range corner {
			bounds.Min[axis], bounds.Max[axis] = min(bounds.Min[axis], v), max(bounds.Max[axis], v)
		}
	}
	d.Materials = append(d.Materials, material{name, surface{Colour: [4]float32{colour[0], colour[1], colour[2], 1}}})
	return primitive{map[string]int{"POSITION": store(d, corners, bounds)}, len(d.Materials) - 1}
}

func (d *document) encode() ([]byte, error) {
	d.Asset.Version, d.Buffers = "2.0", []extent{{Length: len(d.data)}}
	text, err := json.Marshal(d)
	for len(text)%4 != 0 {
		text = append(text, ' ')
	}
	word := func(n int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }
	chunks := slices.Concat(word(len(text)), []byte("JSON"), text, word(len(d.data)), []byte("BIN\x00"), d.data)
	return slices.Concat([]byte("glTF"), word(2), word(12+len(chunks)), chunks), err
}

// box returns the corners of a box's twelve triangles, which face out.
func box(low, high vec) (corners []vec) {
	for axis := range 3 {
		u, v := (axis+1)%3, (axis+2)%3
		far, near := [4]vec{high, high, high, high}, [4]vec{low, low, low, low}
		far[1][u], far[2][u], far[2][v], far[3][v] = low[u], low[u], low[v], low[v]
		near[1][v], near[2][u], near[2][v], near[3][u] = high[v], high[u], high[v], high[u]
		corners = append(corners, far[0], far[1], far[2], far[0], far[2], far[3], near[0], near[1], near[2], near[0], near[2], near[3])
	}
	return corners
}
