// Package assettest makes the files and levels that the tests of packages level and body need.
package assettest

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/csv"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/level"
)

// Must returns a value, and panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// V is a short way to write a vector.
func V(x, y, z float64) geom.Vec3 { return geom.Vec3{X: x, Y: y, Z: z} }

// Point draws a point within ±limit on each axis.
func Point(r *rand.Rand, limit float64) geom.Vec3 {
	return V(r.Float64()-0.5, r.Float64()-0.5, r.Float64()-0.5).Scale(2 * limit)
}

// Quad returns the parallelogram with sides u and v at a corner, whose front is towards u × v.
func Quad(material string, corner, u, v geom.Vec3) []level.Triangle {
	opposite := corner.Add(u).Add(v)
	return []level.Triangle{
		{A: corner, B: corner.Add(u), C: opposite, Material: material},
		{A: corner, B: opposite, C: corner.Add(v), Material: material},
	}
}

// Block returns the six sides of a box, facing out.
func Block(material string, low, high geom.Vec3) (all []level.Triangle) {
	size := high.Sub(low)
	edges := [...]geom.Vec3{{X: size.X}, {Y: size.Y}, {Z: size.Z}}
	for i, edge := range edges {
		u, v := edges[(i+1)%3], edges[(i+2)%3]
		all = append(append(all, Quad(material, low, v, u)...), Quad(material, low.Add(edge), u, v)...)
	}
	return all
}

// Moved returns triangles turned about the origin and then shifted.
func Moved(triangles []level.Triangle, turn geom.Quat, shift geom.Vec3) (moved []level.Triangle) {
	for _, t := range triangles {
		t.A, t.B, t.C = turn.Rotate(t.A).Add(shift), turn.Rotate(t.B).Add(shift), turn.Rotate(t.C).Add(shift)
		moved = append(moved, t)
	}
	return moved
}

// File returns a file system with one file.
func File(name string, data []byte) fstest.MapFS { return fstest.MapFS{name: {Data: data}} }

// GLTF puts a file together from binary data and JSON text.
type GLTF struct {
	Data             []byte
	views, accessors []string
}

// View adds a buffer view, and returns its index.
func View[T int8 | uint8 | int16 | uint16 | uint32 | float32](g *GLTF, stride int, numbers ...T) int {
	start := len(g.Data)
	g.Data = Must(binary.Append(g.Data, binary.LittleEndian, numbers))
	g.views = append(g.views, fmt.Sprintf(`{"buffer":0,"byteOffset":%d,"byteLength":%d,"byteStride":%d}`, start, len(g.Data)-start, stride))
	g.Data = append(g.Data, make([]byte, -len(g.Data)&3)...)
	return len(g.views) - 1
}

// Accessor adds an accessor with these members.
func (g *GLTF) Accessor(format string, args ...any) {
	g.accessors = append(g.accessors, "{"+fmt.Sprintf(format, args...)+"}")
}

// Floats adds an accessor of width floats to an element.
func (g *GLTF) Floats(width int, numbers ...float32) {
	kind := map[int]string{1: "SCALAR", 3: "VEC3", 4: "VEC4"}[width]
	g.Accessor(`"bufferView":%d,"componentType":5126,"type":%q,"count":%d`, View(g, 0, numbers...), kind, len(numbers)/width)
}

// JSON returns a .gltf with these members, whose buffer is at uri.
func (g *GLTF) JSON(uri, members string) []byte {
	return fmt.Appendf(nil, `{"asset":{"version":"2.0"},"buffers":[{"byteLength":%d,"uri":%q}],"bufferViews":[%s],"accessors":[%s],%s}`,
		len(g.Data), uri, strings.Join(g.views, ","), strings.Join(g.accessors, ","), members)
}

// Embedded returns a .gltf with its buffer in it.
func (g *GLTF) Embedded(members string) []byte {
	return g.JSON("data:application/octet-stream;base64,"+base64.StdEncoding.EncodeToString(g.Data), members)
}

// GLB returns a .glb.
func (g *GLTF) GLB(members string) []byte {
	text := g.JSON("", members)
	text = append(text, "   "[:-len(text)&3]...)
	word := func(out []byte, n int) []byte { return binary.LittleEndian.AppendUint32(out, uint32(n)) }
	out := word(word([]byte("glTF"), 2), 28+len(text)+len(g.Data))
	out = append(append(word(out, len(text)), "JSON"...), text...)
	return append(append(word(out, len(g.Data)), "BIN\x00"...), g.Data...)
}

// Real returns the folder of real assets that HINDSIGHT_ASSETS names, or skips the test.
func Real(t testing.TB) fs.FS {
	folder := os.Getenv("HINDSIGHT_ASSETS")
	if folder == "" {
		t.Skip("HINDSIGHT_ASSETS names no folder")
	}
	return os.DirFS(folder)
}

// Rows returns a CSV file of answers, without its header.
func Rows(files fs.FS, name string) [][]string {
	return Must(csv.NewReader(strings.NewReader(string(Must(fs.ReadFile(files, name))))).ReadAll())[1:]
}

// Number reads a cell.
func Number(cell string) float64 { return Must(strconv.ParseFloat(cell, 64)) }

// Vector reads three cells.
func Vector(cells []string) geom.Vec3 { return V(Number(cells[0]), Number(cells[1]), Number(cells[2])) }
