package level_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	at "github.com/hindsight/hindsight/pkg/internal/assettest"
)

const (
	corners  = "v 0 0 0\nv 1 0 0\nv 1 0 -1\nv 0 0 -1\n"
	plainOBJ = corners + "usemtl Old wood\nf 1 2 3 4\n"
	busyOBJ  = "# made by hand \\\nmtllib gone.mtl\no Floor\nv\t0 0 0 1\n  v +1.0 0 -0 0.5 0.5 0.5\nv 1e0 0 -1 # far\nv 0 \\\n0 -1\n" +
		"vt 0 0\nvn 0 1 0\n\ng a b\ns off\nusemtl  Old wood \nf 1/1/1 2//1 3/1\nl 1 2\nf -4 -2 -1\nv 9 9 9"
)

func TestEveryWayToSaveAnOBJ(t *testing.T) {
	for _, text := range []string{
		plainOBJ, busyOBJ, "\ufeff" + plainOBJ, "usemtl Old wood\nf 1 2 3 4\n" + corners,
		strings.ReplaceAll(busyOBJ, "\n", "\r\n"), strings.ReplaceAll(busyOBJ, "\n", "\r"),
		at.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plainOBJ)),
	} {
		m, err := load("a.obj", []byte(text))
		same(t, fmt.Sprintf("%q", text), m, err, floor("Old wood", 0))
	}
}

func TestConcaveFacesKeepTheirShape(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for range 200 {
		var text, face string
		count, want, got := 4+r.IntN(30), 0.0, 0.0
		radii := make([]float64, count)
		for i := range radii {
			radii[i] = 1 + 9*r.Float64()
		}
		for i, radius := range radii {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(count))
			text, face = text+fmt.Sprintln("v", radius*cos, radius*sin, 0), face+fmt.Sprint(" ", i+1)
			want += radius * radii[(i+1)%count] * math.Sin(2*math.Pi/float64(count))
		}
		for tri := range at.Must(load("a.obj", []byte(text+"f"+face))).Triangles() {
			got += tri.B.Sub(tri.A).Cross(tri.C.Sub(tri.A)).Len()
		}
		if math.Abs(got-want) > 1e-3 {
			t.Fatalf("the triangles cover %v, and the face %v:\n%s", got/2, want/2, text)
		}
	}
}

func TestDamagedOBJIsRefusedWithItsLine(t *testing.T) {
	for line, want := range map[string]string{
		"v 1,5 0 0": `line 5: "1,5" is not a number`, "v 1 2": "2 of its 3", "v nan 0 0": "NaN", "v 1e6 0 0": "metres",
		"f 1 2": "2 corners", "f 1 2 5": `vertex "5"`, "f 0 1 2": `vertex "0"`, "f 1 2 -5": `vertex "-5"`, "f 1 2 \\": "cut off",
		"surf 0 1 0 1": "NURBS", "<html>": "not an OBJ statement", "\x00": "not text", "": "no triangles",
		"f" + strings.Repeat(" 1", 4097):                         "3 to 4096",
		"#" + strings.Repeat(" ", 1<<20):                         "longer than",
		"usemtl " + strings.Repeat("\x1b", 300) + "\nf 1 2 3":    "256 bytes",
		strings.Repeat("f"+strings.Repeat(" 1", 4096)+"\n", 978): "4000000 triangles",
	} {
		_, err := load("a.obj", []byte(corners+line))
		refused(t, err, want)
	}
}

func FuzzOBJ(f *testing.F) {
	f.Add([]byte(busyOBJ))
	f.Add([]byte(corners + "v 0.5 0 -0.2\nf 1 2 3 5 4"))
	fuzzLoad(f, "a.obj")
}
