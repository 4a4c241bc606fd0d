package arena

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/level"
)

// The built-in levels' names. The open one is a plain with no mesh, where nobody can be hurt.
const (
	Yard = "yard"
	Open = "open"
)

// The materials that the rifle goes through. In any level, so is one whose name starts with these, in any case.
const (
	Wood  = "wood"
	Glass = "glass"
)

const (
	// abyss is how far below a level someone who has fallen off it dies, in metres.
	abyss = 10
	// foundPlaces is how many spawn points are looked for in a level that has none.
	foundPlaces = 32
	maxDepots   = 64
)

// Level is a mesh, and where things appear in it. It never changes, so rooms share it.
type Level struct {
	name   string
	mesh   *level.Mesh
	spawns [Blue + 1][]geom.Vec3 // by team; never empty
	depots []geom.Vec3
	glass  []string
}

// NewLevel reads a mesh's markers, whose names docs/play.md gives, or else finds places to stand.
func NewLevel(name string, mesh *level.Mesh) (*Level, error) {
	const furthest = Extent - 2*abyss
	beyond := func(p geom.Vec3) bool { return max(p.X, p.Y, p.Z, -p.X, -p.Y, -p.Z) > furthest }
	if low, high := mesh.Bounds(); beyond(low) || beyond(high) {
		return nil, fmt.Errorf("it reaches more than %d m from the origin; export it in metres", furthest)
	}
	l := &Level{name: name, mesh: mesh, glass: glassOf(mesh)}
	var all []geom.Vec3
	for _, marker := range mesh.Markers() {
		team, spawn := spawnTeam(marker.Name)
		switch {
		case !spawn && !startsWith(marker.Name, "medkit"):
		case beyond(marker.Pos):
			return nil, fmt.Errorf("its marker %q is more than %d m from the origin", marker.Name, furthest)
		case spawn:
			l.spawns[team], all = append(l.spawns[team], marker.Pos), append(all, marker.Pos)
		case len(l.depots) == maxDepots:
			return nil, fmt.Errorf("it has more than %d medkit markers", maxDepots)
		default:
			l.depots = append(l.depots, marker.Pos)
		}
	}
	if len(all) == 0 {
		if all = Person.Places(mesh, foundPlaces); len(all) == 0 {
			return nil, errors.New(`it has no ground to stand on; export it in metres with y up, or add markers named "spawn"`)
		}
	}
	for team := range l.spawns {
		if len(l.spawns[team]) == 0 {
			l.spawns[team] = all
		}
		all = l.spawns[NoTeam] // a team with none of its own keeps out of the other's
	}
	return l, nil
}

// spawnTeam reads a name such as "Spawn.001", "PlayerSpawn" or "spawn_red".
func spawnTeam(name string) (team Team, spawn bool) {
	name = strings.ToLower(name)
	for word := range strings.FieldsFuncSeq(strings.ReplaceAll(name, "spawn", " "), func(r rune) bool { return r < 'a' || r > 'z' }) {
		switch word {
		case "red":
			team = Red
		case "blue":
			team = Blue
		}
	}
	return team, strings.Contains(name, "spawn")
}

func startsWith(name, word string) bool {
	return strings.EqualFold(name[:min(len(name), len(word))], word)
}

func glassOf(mesh *level.Mesh) (materials []string) {
	known := map[string]bool{}
	for t := range mesh.Triangles() {
		if startsWith(t.Material, Glass) && !known[t.Material] {
			known[t.Material], materials = true, append(materials, t.Material)
		}
	}
	return materials
}

func isOpen(w *world) bool { return w.Mesh() == nil }

func hasFallenOff(w *world, s *State) bool {
	if isOpen(w) {
		return false
	}
	low, _ := w.Mesh().Bounds()
	return s.Pos.Z < low.Z-abyss
}
