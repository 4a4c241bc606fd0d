package arena

import (
	"math"
	"slices"
	"strings"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/level"
)

// mason builds a level from convex solids. It works on the east half, and each piece is mirrored to the west.
type mason struct {
	triangles []level.Triangle
	markers   []level.Marker
}

// plan is a convex outline on the ground, anticlockwise from above.
type plan []geom.Vec3

func rectangle(x0, y0, x1, y1 float64) plan {
	return plan{{X: x0, Y: y0}, {X: x1, Y: y0}, {X: x1, Y: y1}, {X: x0, Y: y1}}
}

// strip is the outline of a wall between two points, with its thickness on the right.
func strip(x0, y0, x1, y1, thickness float64) plan {
	from, to := geom.Vec3{X: x0, Y: y0}, geom.Vec3{X: x1, Y: y1}
	right := to.Sub(from).Cross(geom.Vec3{Z: 1}).Unit().Scale(thickness)
	return plan{from, from.Add(right), to.Add(right), to}
}

func polygon(x, y, radius float64, sides int, turn float64) (p plan) {
	for side := range sides {
		p = append(p, geom.Vec3{X: x, Y: y}.Add(geom.Direction(turn+2*math.Pi*float64(side)/float64(sides), 0).Scale(radius)))
	}
	return p
}

func (p plan) at(z float64) []geom.Vec3 {
	corners := slices.Clone(p)
	for i := range corners {
		corners[i].Z = z
	}
	return corners
}

func mirrored(p geom.Vec3) geom.Vec3 { return geom.Vec3{X: -p.X, Y: p.Y, Z: p.Z} }

// face adds a convex face whose corners run anticlockwise from the front. Blue is red in the west.
func (m *mason) face(material string, corners ...geom.Vec3) {
	western := material
	if material == bluePaint {
		western = redPaint
	}
	for i := 2; i < len(corners); i++ {
		if a, b, c := corners[0], corners[i-1], corners[i]; a != b && b != c && c != a {
			m.triangles = append(m.triangles, level.Triangle{A: a, B: b, C: c, Material: material},
				level.Triangle{A: mirrored(a), B: mirrored(c), C: mirrored(b), Material: western})
		}
	}
}

// solid joins two rings of corners. A side on the middle line is left open, since its mirror image continues it.
func (m *mason) solid(material string, low, high []geom.Vec3) {
	for i := range low {
		if next := (i + 1) % len(low); low[i].X != 0 || low[next].X != 0 {
			m.face(material, low[i], low[next], high[next], high[i])
		}
	}
	m.face(material, high...)
	slices.Reverse(low)
	m.face(material, low...)
}

func (m *mason) block(material string, p plan, bottom, top float64) {
	m.solid(material, p.at(bottom), p.at(top))
}

// capped is a block whose top is a band of another material.
func (m *mason) capped(material, band string, p plan, bottom, top float64) {
	const depth = 0.15
	m.block(material, p, bottom, top-depth)
	m.block(band, p, top-depth, top)
}

// ramp rises from the ground, from one side of a rectangle to the other along x.
func (m *mason) ramp(material string, p plan, atLeastX, atMostX float64) {
	top := p.at(atLeastX)
	top[1].Z, top[2].Z = atMostX, atMostX
	m.solid(material, p.at(0), top)
}

// mark adds a marker that faces the middle, and its mirror image.
func (m *mason) mark(name string, x, y, z float64) {
	at, facing := geom.Vec3{X: x, Y: y, Z: z}, geom.Vec3{X: -x, Y: -y}.Unit()
	if m.markers = append(m.markers, level.Marker{Name: name, Pos: at, Facing: facing}); x != 0 {
		western := strings.Replace(name, "blue", "red", 1)
		m.markers = append(m.markers, level.Marker{Name: western, Pos: mirrored(at), Facing: mirrored(facing)})
	}
}
