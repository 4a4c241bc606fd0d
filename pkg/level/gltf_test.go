package level_test

import (
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	at "github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/level"
)

// square is a floor of one metre as a file has it. Its accessors:
// 0 corners; 1, 2 and 3 indices of each size; 4 a strip; 5 corners among other data; 6 sparse; 7 quantised;
// 8 sparse with no view; 9 corners of loose triangles; 10 a morph target; 11 two offsets.
func square() *at.GLTF {
	g := new(at.GLTF)
	g.Floats(3, 0, 0, 0, 1, 0, 0, 1, 0, -1, 0, 0, -1)
	const indices, corners = `"bufferView":%d,"componentType":%d,"type":"SCALAR","count":%d`, `"type":"VEC3","count":4,`
	g.Accessor(indices, at.View[uint8](g, 0, 0, 1, 2, 0, 2, 3), 5121, 6)
	g.Accessor(indices, at.View[uint16](g, 0, 0, 1, 2, 0, 2, 3), 5123, 6)
	g.Accessor(indices, at.View[uint32](g, 0, 0, 1, 2, 0, 2, 3), 5125, 6)
	g.Accessor(indices, at.View[uint8](g, 0, 1, 2, 0, 3), 5121, 4)
	g.Accessor(corners+`"bufferView":%d,"byteOffset":4,"componentType":5126`, at.View[float32](g, 16, 9, 0, 0, 0, 9, 1, 0, 0, 9, 1, 0, -1, 9, 0, 0, -1))
	const sparse = `"componentType":5126,"sparse":{"count":%d,"indices":{"bufferView":%d,"componentType":5121},"values":{"bufferView":0,"byteOffset":%d}}`
	g.Accessor(corners+`"bufferView":%d,`+sparse, at.View[float32](g, 0, 0, 0, 0, 1, 0, 0, 7, 7, 7, 0, 0, -1), 1, at.View[uint8](g, 0, 2), 24)
	g.Accessor(corners+`"bufferView":%d,"componentType":5120,"normalized":true`, at.View[int8](g, 4, 0, 0, 0, 0, 127, 0, 0, 0, 127, 0, -128, 0, 0, 0, -127, 0))
	g.Accessor(corners+sparse, 3, at.View[uint8](g, 0, 1, 2, 3), 12)
	g.Floats(3, 0, 0, 0, 1, 0, 0, 1, 0, -1, 0, 0, 0, 1, 0, -1, 0, 0, -1)
	g.Floats(3, 0, 2, 0, 0, 2, 0, 0, 2, 0, 0, 2, 0)
	g.Floats(3, 0, 0, 0, 0, 3, 0)
	return g
}

const (
	indexed  = `"attributes":{"POSITION":0},"indices":1`
	oneNode  = `"nodes":[{"mesh":0}],`
	oneMesh  = `"meshes":[{"primitives":[{` + indexed + `}]}]`
	plainest = oneNode + oneMesh
)

func floor(material string, z float64) []level.Triangle {
	return at.Quad(material, v(0, 0, z), v(1, 0, 0), v(0, 1, 0))
}

func load(name string, data []byte) (*level.Mesh, error) {
	return level.Load(at.File(name, data), name)
}

func same(t *testing.T, what string, got *level.Mesh, err error, want ...[]level.Triangle) {
	t.Helper()
	if err != nil {
		t.Errorf("%s: %v", what, err)
	} else if got.Hash() != mesh(want...).Hash() {
		t.Errorf("%s: got %v, want %v", what, slices.Collect(got.Triangles()), want)
	}
}

func TestEveryWayToWriteASquare(t *testing.T) {
	for _, primitive := range []string{
		indexed, `"attributes":{"POSITION":0},"indices":2,"mode":4`, `"attributes":{"POSITION":0},"indices":3`,
		`"attributes":{"POSITION":0},"indices":4,"mode":5`, `"attributes":{"POSITION":0},"mode":6`, `"attributes":{"POSITION":9}`,
		`"attributes":{"POSITION":5},"indices":1`, `"attributes":{"POSITION":6},"indices":1`,
		`"attributes":{"POSITION":7},"indices":1`, `"attributes":{"POSITION":8},"indices":1`,
		indexed + `},{"attributes":{"POSITION":0},"mode":1},{"attributes":{"NORMAL":99}`,
		indexed + `,"extensions":{"KHR_draco_mesh_compression":{}},"extras":[1]`,
	} {
		m, err := load("a.glb", square().GLB(oneNode+`"meshes":[{"primitives":[{`+primitive+`}]}]`))
		same(t, primitive, m, err, floor("", 0))
	}
}

func TestEveryWayToStoreABuffer(t *testing.T) {
	g := square()
	looks := `"extensionsRequired":["KHR_texture_basisu","KHR_materials_unlit"],"images":[{"uri":"../gone.png"}],` + plainest
	for name, data := range map[string][]byte{
		"maps/embedded.gltf": g.Embedded(looks), "maps/beside.gltf": g.JSON("./data/my%20floor.bin", plainest),
		"maps/unescaped.gltf": g.JSON(`data\my floor.bin`, plainest), "maps/BINARY.GLB": g.GLB(plainest),
		"maps/misnamed.gltf": g.GLB(plainest), "maps/marked.gltf": append([]byte("\ufeff"), g.Embedded(plainest)...),
	} {
		m, err := level.Load(fstest.MapFS{name: {Data: data}, "maps/data/my floor.bin": {Data: g.Data}}, name)
		same(t, name, m, err, floor("", 0))
	}
}

func TestNodesPlaceTheirMeshes(t *testing.T) {
	morphed := `"meshes":[{"weights":[0.5],"primitives":[{` + indexed + `,"targets":[{"POSITION":10}]}]}]`
	for members, want := range map[string][]level.Triangle{
		`"nodes":[{"mesh":0,"translation":[0,1,0]},{"mesh":0,"children":[0],"translation":[0,2,0]}],` + oneMesh:         append(floor("", 2), floor("", 3)...),
		`"nodes":[{"mesh":0,"matrix":[2,0,0,0, 0,1,0,0, 0,0,3,0, 4,5,6,1]}],` + oneMesh:                                 at.Quad("", v(4, -6, 5), v(2, 0, 0), v(0, 3, 0)),
		`"nodes":[{"mesh":0,"scale":[2,1,1]},{"children":[0],"rotation":[0.5,0.5,0.5,0.5]}],` + oneMesh:                 at.Quad("", v(0, 0, 0), v(0, 0, 2), v(-1, 0, 0)),
		`"nodes":[{"mesh":0,"scale":[-1,1,1]}],` + oneMesh:                                                              at.Quad("", v(0, 0, 0), v(0, 1, 0), v(-1, 0, 0)),
		`"scene":1,"scenes":[{"nodes":[0]},{"nodes":[1,1]}],"nodes":[{"mesh":0,"scale":[2,2,2]},{"mesh":0}],` + oneMesh: floor("", 0),
		`"nodes":[{"mesh":0,"skin":0,"translation":[0,5,0]}],` + oneMesh:                                                floor("", 0),
		`"nodes":[{"mesh":0},{"mesh":0,"weights":[1]}],` + morphed:                                                      append(floor("", 1), floor("", 2)...),
		`"nodes":[{"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":11}}}}],` + oneMesh:    append(floor("", 0), floor("", 3)...),
		oneNode + `"materials":[{},{"name":"Glas"}],"meshes":[{"primitives":[{"material":1,` + indexed + `}]}]`:         floor("Glas", 0),
	} {
		m, err := load("a.glb", square().GLB(members))
		same(t, members, m, err, want)
	}
}

func TestNamedEmptiesAreMarkers(t *testing.T) {
	m := at.Must(load("a.glb", square().GLB(oneMesh+`,"skins":[{"joints":[4]}],"nodes":[
		{"name":"floor","mesh":0,"translation":[10,0,0],"children":[1]},
		{"name":"spawn","translation":[1,2,3],"rotation":[0,0.70710678,0,0.70710678],"scale":[2,2,2]},
		{"name":"camera","camera":0},{"name":"lamp","extensions":{"KHR_lights_punctual":{"light":0}}},{"name":"bone"},{}]`)))
	if got := m.Markers(); len(got) != 1 || got[0].Name != "spawn" || got[0].Pos != v(11, -3, 2) || got[0].Facing.Dist(v(0, 1, 0)) > 1e-6 {
		t.Errorf("%+v", got)
	}
}

func TestDamagedGLTFIsRefusedWithItsCause(t *testing.T) {
	g := square()
	glb := g.GLB(plainest)
	edited := func(old, replacement string) []byte {
		return []byte(strings.Replace(string(g.Embedded(plainest)), old, replacement, 1))
	}
	var chain strings.Builder
	for i := range 300 {
		fmt.Fprintf(&chain, `{"children":[%d]},`, i+1)
	}
	bomb, notFinite := square(), new(at.GLTF)
	bomb.Accessor(`"componentType":5126,"type":"VEC3","count":3000`)
	notFinite.Floats(3, 0, 0, 0, 1, 1, 1, 2, 2, float32(math.NaN()))
	loose := func(accessor int) string {
		return fmt.Sprintf(`"meshes":[{"primitives":[{"attributes":{"POSITION":%d}}]}]`, accessor)
	}
	for _, c := range []struct {
		want string
		data []byte
	}{
		{"Compression unticked", g.GLB(`"extensionsRequired":["KHR_draco_mesh_compression"],` + plainest)},
		{"gltfpack", g.GLB(`"extensionsRequired":["EXT_meshopt_compression"],` + plainest)},
		{`"X_\x1b[2J"`, g.GLB(`"extensionsRequired":["X_\u001b[2J"],` + plainest)},
		{"export it as glTF 2.0", []byte(`{"asset":{"version":"1.0"},"nodes":{}}`)},
		{"Git LFS", []byte("version https://git-lfs")},
		{"cut off", glb[:len(glb)-1]}, {"cut off", glb[:10]}, {"line 2", []byte("{\n]")}, {"not glTF", nil},
		{"cycle", g.GLB(`"nodes":[{"children":[1]},{"children":[0]}]`)},
		{"cycle", g.GLB(`"nodes":[{"children":[1]},{"children":[1]}]`)},
		{"limit of 256", g.GLB(`"nodes":[` + chain.String() + `{}]`)},
		{"no node 7", g.GLB(`"nodes":[{"children":[7]}]`)}, {"no mesh -1", g.GLB(`"nodes":[{"mesh":-1}]`)},
		{"count of numbers", g.GLB(`"nodes":[{"rotation":[0,0,1]}]`)}, {"no triangles", g.GLB(`"nodes":[]`)},
		{"outside the file's folder", g.JSON("../a.bin", plainest)}, {"outside the file's folder", g.JSON("%2e%2e/a.bin", plainest)},
		{"outside the file's folder", g.JSON("/a.bin", plainest)}, {"outside the file's folder", g.JSON("file:///a.bin", plainest)},
		{`"gone.bin": file does not exist`, g.JSON("gone.bin", plainest)},
		{"past the end of buffer view", edited(`"count":4`, `"count":5`)}, {"vertex 3 of 3", edited(`"count":4`, `"count":3`)},
		{"past the end of buffer 0", edited(`"byteLength":48`, `"byteLength":4800`)}, {"stride", edited(`"byteStride":0`, `"byteStride":4`)},
		{"limit of 67108864 numbers", edited(`"count":4`, `"count":2000000000`)},
		{"finite", notFinite.GLB(oneNode + loose(0))},
		{"4000000 triangles", bomb.GLB(`"nodes":[` + strings.Repeat(`{"mesh":0},`, 4000) + `{"mesh":0}],` + loose(12))},
		{"limit of 262144", g.GLB(`"skins":[` + strings.Repeat(`{},`, 1<<18) + `{}]`)},
	} {
		_, err := level.Load(fstest.MapFS{"maps/a.gltf": {Data: c.data}, "a.bin": {Data: g.Data}}, "maps/a.gltf")
		refused(t, err, c.want)
	}
}

// inflated says that its files are huge.
type inflated struct {
	fs.FS
	fs.FileInfo
}

func (i inflated) Stat(string) (fs.FileInfo, error) { return i, nil }
func (inflated) Size() int64                        { return level.MaxBytes + 1 }

func TestWrongFilesAreRefusedUnread(t *testing.T) {
	files := fstest.MapFS{"a.obj": {}, "pipe.glb": {Mode: fs.ModeNamedPipe}}
	_, err := level.Load(inflated{files, at.Must(files.Stat("a.obj"))}, "a.obj")
	refused(t, err, "256 MiB")
	for name, want := range map[string]string{"pipe.glb": "not a regular file", "a.fbx": ".glb, .gltf or .obj", "b.obj": "does not exist"} {
		_, err = level.Load(files, name)
		refused(t, err, want)
	}
}

func fuzzLoad(f *testing.F, name string) {
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := load(name, data); err == nil {
			usable(t, m)
		}
	})
}

func FuzzGLTF(f *testing.F) {
	f.Add(square().GLB(plainest))
	f.Add(square().Embedded(`"scenes":[{"nodes":[0]}],"nodes":[{"name":"a","children":[1],"rotation":[0,0,0,1]},
		{"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"SCALE":11}}}}],"materials":[{"name":"m"}],
		"meshes":[{"weights":[1],"primitives":[{"attributes":{"POSITION":6},"indices":4,"mode":5,"material":0,"targets":[{"POSITION":8}]}]}]`))
	fuzzLoad(f, "a.glb")
}
