package main

import (
	"bufio"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/level"
)

type levelCmd struct {
	File string `arg:"" help:"A .glb, .gltf or .obj file."`
	Rays string `placeholder:"CSV" help:"Cast these rays, with the columns x,y,z,dx,dy,dz, and give how far each goes."`
	JSON bool   `help:"Write JSON instead of text."`
}

type levelSummary struct {
	Triangles int             `json:"triangles"`
	Low       [3]float64      `json:"low"`
	High      [3]float64      `json:"high"`
	Materials map[string]int  `json:"materials"`
	Markers   []markerSummary `json:"markers"`
	Bytes     int             `json:"bytes"`
	Hash      string          `json:"hash"`
	Distances []*float64      `json:"distances,omitzero"`
}

type markerSummary struct {
	Name   string     `json:"name"`
	Pos    [3]float64 `json:"pos"`
	Facing [3]float64 `json:"facing"`
}

func (c *levelCmd) Run() error { return c.write(os.Stdout) }

func (c *levelCmd) write(out io.Writer) error {
	mesh, err := loadFile(c.File, level.Load)
	if err != nil {
		return host.Usage(err)
	}
	summary := summariseLevel(mesh)
	if c.Rays != "" {
		rays, err := readRays(c.Rays)
		if err != nil {
			return host.Usage(fmt.Errorf("--rays: %w", err))
		}
		summary.Distances = make([]*float64, len(rays))
		for i, ray := range rays {
			if hit, ok := mesh.Cast(ray); ok {
				summary.Distances[i] = new(hit.Distance)
			}
		}
	}
	return describe(out, summary, c.JSON)
}

// loadFile lets a loader see the folder of the file that the user named, and nothing outside it.
func loadFile[T any](path string, load func(fs.FS, string) (*T, error)) (*T, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	folder, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return load(folder.FS(), filepath.Base(path))
}

func describe[T interface{ print(io.Writer) }](out io.Writer, summary T, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(out).Encode(summary)
	}
	buffered := bufio.NewWriter(out)
	summary.print(buffered)
	return buffered.Flush()
}

func triple(v geom.Vec3) [3]float64 { return [3]float64{v.X, v.Y, v.Z} }

func summariseLevel(mesh *level.Mesh) *levelSummary {
	low, high := mesh.Bounds()
	hash := mesh.Hash()
	s := &levelSummary{
		Triangles: mesh.Len(), Low: triple(low), High: triple(high), Materials: map[string]int{},
		Markers: []markerSummary{}, Bytes: len(mesh.Encode()), Hash: hex.EncodeToString(hash[:]),
	}
	for t := range mesh.Triangles() {
		s.Materials[t.Material]++
	}
	for _, marker := range mesh.Markers() {
		s.Markers = append(s.Markers, markerSummary{marker.Name, triple(marker.Pos), triple(marker.Facing)})
	}
	return s
}

func (s *levelSummary) print(out io.Writer) {
	fmt.Fprintf(out, "%d triangles, from %.2f to %.2f m\n%d bytes when encoded, with SHA-256 %s\n", s.Triangles, s.Low, s.High, s.Bytes, s.Hash)
	fmt.Fprintln(out, "\nTriangles by material:")
	for _, name := range slices.Sorted(maps.Keys(s.Materials)) {
		label := host.Printable(name)
		if name == "" {
			label = "(none)"
		}
		fmt.Fprintf(out, "  %7d  %s\n", s.Materials[name], label)
	}
	fmt.Fprintf(out, "\nMarkers: %d\n", len(s.Markers))
	for _, marker := range s.Markers {
		fmt.Fprintf(out, "  %8.2f  %s\n", marker.Pos, host.Printable(marker.Name))
	}
	if s.Distances != nil {
		fmt.Fprintf(out, "\nRays: %d\n", len(s.Distances))
	}
	for i, distance := range s.Distances {
		if distance == nil {
			fmt.Fprintf(out, "  %7d  nothing within %d m\n", i+1, rayRange)
		} else {
			fmt.Fprintf(out, "  %7d  %.4f m\n", i+1, *distance)
		}
	}
}
