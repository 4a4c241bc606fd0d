package vectors

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode/determinism"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

// Sheet is a file of results, one to a line, and a digest of those too many to list.
type Sheet struct {
	lines  []string
	Digest determinism.Digest
}

// Note adds a line.
func (s *Sheet) Note(format string, args ...any) {
	s.lines = append(s.lines, fmt.Sprintf(format, args...))
}

// Add adds vectors to the digest.
func (s *Sheet) Add(vectors ...geom.Vec3) {
	for _, v := range vectors {
		s.Digest = s.Digest.AddFloat(v.X, v.Y, v.Z)
	}
}

// Sum notes the digest of what was added since the last Sum.
func (s *Sheet) Sum(format string, args ...any) {
	s.Note("%s: %016x", fmt.Sprintf(format, args...), s.Digest)
	s.Digest = 0
}

// Check compares the lines with a file in testdata.
func (s *Sheet) Check(t *testing.T, name string) {
	t.Helper()
	path := filepath.Join("testdata", name+".txt")
	if *update {
		Must(t, os.WriteFile(path, []byte(strings.Join(s.lines, "\n")+"\n"), 0o644))
	}
	file, err := os.ReadFile(path)
	Must(t, err)
	want := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(file), "\r", "")), "\n")
	if len(want) != len(s.lines) {
		t.Fatalf("%s has %d lines, and there are %d results", path, len(want), len(s.lines))
	}
	for i, got := range s.lines {
		if got != want[i] {
			t.Errorf("%s:%d on %s (see package vectors if this is meant):\n got %s\nwant %s", path, i+1, runtime.GOARCH, got, want[i])
		}
	}
}

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Within draws a number within ±limit that uses all of a float's bits.
func Within(r *determinism.Rand, limit float64) float64 {
	return float64(float64(int64(r.Uint64())) * (limit / (1 << 63)))
}

// Point draws a point within ±limit on each axis.
func Point(r *determinism.Rand, limit float64) geom.Vec3 {
	return geom.Vec3{X: Within(r, limit), Y: Within(r, limit), Z: Within(r, limit)}
}
