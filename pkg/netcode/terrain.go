package netcode

import (
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/wire"
)

// terrain is the level that is being played. All the parts of a server, or of a client, share one.
type terrain struct {
	wire.Level
	mesh    *level.Mesh
	walls   []lagcomp.Shape // the mesh is the last
	edition int             // changes with the walls
}

// set changes the level, but for its Number and Since.
func (t *terrain) set(name string, walls []lagcomp.Shape, mesh *level.Mesh) {
	t.Level = wire.Level{Number: t.Number, Since: t.Since, Name: name, Walls: hashWalls(walls)}
	t.mesh, t.walls = mesh, slices.Clip(walls)
	if t.edition++; mesh != nil {
		t.walls = append(t.walls, mesh.Shape(geom.Vec3{}, geom.Quat{}))
		t.Hash, t.Size = mesh.Hash(), len(mesh.Encode())
	}
}

// mustLoad reports whether a client has to say that it has a level before it is sent snapshots.
func mustLoad(l *wire.Level) bool { return l.Size > 0 || l.Number > 0 }

// hashWalls goes by millimetres, since two processors may work out a game's walls with other last bits.
func hashWalls(walls []lagcomp.Shape) uint64 {
	hash := fnv.New64a()
	for _, w := range walls {
		fmt.Fprintln(hash, w.Part)
		for _, v := range [...]float64{w.A.X, w.A.Y, w.A.Z, w.B.X, w.B.Y, w.B.Z, w.Radius, w.Turn.X, w.Turn.Y, w.Turn.Z} {
			// The odd offset keeps round numbers away from where the rounding tips.
			fmt.Fprintln(hash, int64(float64(v*1000)+1e9+0.37))
		}
		if mesh := level.Of(w); mesh != nil {
			fmt.Fprintf(hash, "%x\n", mesh.Hash())
		}
	}
	return hash.Sum64()
}
