package level_test

import (
	"bytes"
	"crypto/sha256"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	at "github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
)

func TestEqualGeometryGivesEqualBytesAndAnswers(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	triangles := slices.Concat(scatter(r, 300), at.Block("a", v(0, 0, 0), v(5, 5, 5)), at.Block("b", v(0, 0, 0), v(5, 5, 5)))
	markers := []level.Marker{{Name: "spawn", Pos: v(2, 0, 0)}, {Name: "flag", Facing: v(0, 1, 0)}, {Name: "spawn"}}
	first := at.Must(level.New(triangles, markers))

	slices.Reverse(triangles)
	slices.Reverse(markers)
	markers[0].Pos.X = math.Copysign(0, -1)
	for i, tri := range triangles {
		triangles[i].A, triangles[i].B, triangles[i].C = tri.B, tri.C, tri.A
	}
	for _, other := range []*level.Mesh{at.Must(level.New(triangles, markers)), at.Must(level.Decode(first.Encode()))} {
		if other.Hash() != sha256.Sum256(first.Encode()) || !slices.Equal(other.Markers(), first.Markers()) {
			t.Fatal("the hash or the markers differ")
		}
		for range 500 {
			ray, c := lagcomp.Between(at.Point(r, 10), at.Point(r, 10)), randomCapsule(r)
			answers := func(m *level.Mesh) (hits [3]level.Hit) {
				hits[0], _ = m.Cast(ray)
				hits[1], _ = m.Sweep(c, ray.Origin)
				hits[2], _ = m.Overlap(c)
				return hits
			}
			if answers(other) != answers(first) {
				t.Fatalf("%+v, want %+v", answers(other), answers(first))
			}
		}
	}
	triangles[0].Material = "other"
	if at.Must(level.New(triangles, markers)).Hash() == first.Hash() {
		t.Error("a material is not in the hash")
	}
}

func encoded() []byte {
	return at.Must(level.New(at.Block("stone", v(0, 0, 0), v(1, 2, 3)), []level.Marker{{Name: "spawn"}})).Encode()
}

func TestDecodeRefusesWhatEncodeWouldNotWrite(t *testing.T) {
	good := encoded()
	for size := range good {
		if _, err := level.Decode(good[:size]); err == nil {
			t.Errorf("it took the first %d bytes", size)
		}
	}
	for data, want := range map[string]string{
		string(good) + "\x00":                  "damaged",
		"HSLV\x01\x81\x00" + string(good[6:]):  "damaged",
		"HSLV\x01\x01\x00\xff\xff\xff\x04\x00": "damaged",
		"HSLV\x02":                             "version 2",
	} {
		_, err := level.Decode([]byte(data))
		refused(t, err, want)
	}
}

func TestNewRefuses(t *testing.T) {
	one := at.Quad("", v(0, 0, 0), v(1, 0, 0), v(0, 1, 0))
	for want, in := range map[string]struct {
		triangles []level.Triangle
		markers   []level.Marker
	}{
		"no triangles":  {},
		"NaN":           {triangles: []level.Triangle{{A: v(math.NaN(), 0, 0)}}},
		"±100000":       {one, []level.Marker{{Pos: v(0, 2e5, 0)}}},
		"256 bytes":     {triangles: []level.Triangle{{Material: strings.Repeat("x", 257)}}},
		"65536 markers": {one, make([]level.Marker, 65537)},
	} {
		_, err := level.New(in.triangles, in.markers)
		refused(t, err, want)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.ContainsAny(err.Error(), "\x1b\n") {
		t.Errorf("got %v, want one plain line with %q", err, want)
	}
}

// usable is what the fuzz targets ask of any mesh that loads.
func usable(t *testing.T, m *level.Mesh) {
	if again, err := level.Decode(m.Encode()); err != nil || again.Hash() != m.Hash() {
		t.Fatalf("it does not survive encoding: %v", err)
	}
	low, high := m.Bounds()
	ray, _ := m.Cast(lagcomp.Between(low.Sub(v(1, 1, 1)), high))
	sweep, _ := m.Sweep(level.Capsule{A: low, B: low, Radius: 1}, high.Sub(low))
	overlap, _ := m.Overlap(level.Capsule{A: low, B: high, Radius: 1})
	for _, hit := range []level.Hit{ray, sweep, overlap} {
		if hit != (level.Hit{}) && !(hit.Distance >= 0 && math.Abs(hit.Normal.Len()-1) < 1e-6) {
			t.Fatalf("%+v", hit)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encoded())
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := level.Decode(data); err == nil {
			if usable(t, m); !bytes.Equal(m.Encode(), data) {
				t.Fatal("one mesh has two encodings")
			}
		}
	})
}
