package art

import (
	"fmt"
	"slices"
)

// yard is a walled square with crates, a gate, and a terrace up some steps.
func yard() *document {
	d := new(document)
	walls := slices.Concat(
		box(vec{-17, 0, -17}, vec{17, 3, -16}), box(vec{-17, 0, 16}, vec{17, 3, 17}),
		box(vec{-17, 0, -16}, vec{-16, 3, 16}), box(vec{16, 0, -16}, vec{17, 3, 16}),
		box(vec{4, 0, -4}, vec{5, 4, -3}), box(vec{4, 0, 3}, vec{5, 4, 4}), box(vec{3.75, 4, -4.5}, vec{5.25, 4.75, 4.5}),
	)
	terrace := box(vec{10, 0, -16}, vec{16, 1.5, -6})
	for step := float32(0); step < 5; step++ {
		terrace = append(terrace, box(vec{7.5 + step/2, 0, -12}, vec{8 + step/2, (step + 1) / 4, -8})...)
	}
	var crates []vec
	for _, at := range []vec{{-4, 0, -7}, {-2.5, 0, -7}, {-3.25, 1.25, -7}, {-6, 0, 6}, {9, 0, 8}, {10.5, 0, 8.5}, {1, 0, 11}} {
		crates = append(crates, box(at, vec{at[0] + 1.25, at[1] + 1.25, at[2] + 1.25})...)
	}
	d.Meshes = []mesh{{[]primitive{
		d.paint("sand", vec{0.6, 0.48, 0.3}, box(vec{-17, -1, -17}, vec{17, 0, 17})),
		d.paint("plaster", vec{0.8, 0.76, 0.68}, walls),
		d.paint("stone", vec{0.3, 0.34, 0.4}, terrace),
		d.paint("wood", vec{0.4, 0.18, 0.06}, crates),
	}}}
	d.Nodes = []node{{Name: "yard", Mesh: new(0)}}
	// A node with nothing on it is a marker.
	for i, at := range []vec{{-12, 0, 0}, {-3, 0, 2}, {0, 0, -2}, {8, 0, 1}, {-12, 0, 12}, {-12, 0, -12}, {12, 0, 13}, {2, 0, -12}} {
		d.Nodes = append(d.Nodes, node{Name: fmt.Sprint("spawn ", i), Translation: at})
	}
	d.Scenes = make([]scene, 1)
	for i := range d.Nodes {
		d.Scenes[0].Nodes = append(d.Scenes[0].Nodes, i)
	}
	return d
}
