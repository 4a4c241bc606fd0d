package eventlog

import (
	"cmp"
	"math"
	"slices"

	"go.uber.org/zap/zapcore"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/level"
)

const (
	cellSize = 8.0 // metres
	// A patch keeps the largest maxFaces of the first maxExamined triangles near its cell.
	maxFaces, maxExamined = 1000, 100_000
)

// cell is a cube of a level, by its least corner in units of cellSize.
type cell [3]int64

// patch is the triangles that reach into a cell, to the centimetre.
type patch struct {
	low     geom.Vec3
	points  []geom.Vec3
	faces   []int // three points to a triangle
	partial bool
}

// cut also returns how many triangles it looked at.
func cut(mesh *level.Mesh, c cell) (p *patch, examined int) {
	p = &patch{low: geom.Vec3{X: float64(c[0]), Y: float64(c[1]), Z: float64(c[2])}.Scale(cellSize)}
	high := p.low.Add(geom.Vec3{X: cellSize, Y: cellSize, Z: cellSize})
	middle := p.low.Lerp(high, 0.5)

	type face struct {
		corners [3]geom.Vec3
		area    float64
	}
	var faces []face
	for t := range mesh.Near(level.Capsule{A: middle, B: middle, Radius: middle.Dist(high)}) {
		if examined++; examined > maxExamined {
			p.partial = true
			break
		}
		if overlaps(corner(&t, math.Min), corner(&t, math.Max), p.low, high) {
			faces = append(faces, face{[3]geom.Vec3{t.A, t.B, t.C}, t.B.Sub(t.A).Cross(t.C.Sub(t.A)).Len()})
		}
	}
	if len(faces) > maxFaces {
		slices.SortStableFunc(faces, func(a, b face) int { return cmp.Compare(b.area, a.area) })
		faces, p.partial = faces[:maxFaces], true
	}

	numbers := map[geom.Vec3]int{}
	for _, f := range faces {
		for _, point := range f.corners {
			if _, known := numbers[point]; !known {
				numbers[point], p.points = len(p.points), append(p.points, point)
			}
			p.faces = append(p.faces, numbers[point])
		}
	}
	return p, examined
}

// corner returns the least or the greatest corner of the box around a triangle.
func corner(t *level.Triangle, pick func(a, b float64) float64) geom.Vec3 {
	return geom.Vec3{X: pick(t.A.X, pick(t.B.X, t.C.X)), Y: pick(t.A.Y, pick(t.B.Y, t.C.Y)), Z: pick(t.A.Z, pick(t.B.Z, t.C.Z))}
}

// overlaps reports whether two boxes meet. It is false if a corner is not a number.
func overlaps(low, high, otherLow, otherHigh geom.Vec3) bool {
	return low.X <= otherHigh.X && low.Y <= otherHigh.Y && low.Z <= otherHigh.Z && high.X >= otherLow.X && high.Y >= otherLow.Y && high.Z >= otherLow.Z
}

func (p *patch) MarshalLogObject(e zapcore.ObjectEncoder) error {
	_ = e.AddArray("low", &vector{p.low, coarse})
	e.AddFloat64("size_m", cellSize)
	if p.partial {
		e.AddBool("partial", true)
	}
	_ = e.AddArray("points", zapcore.ArrayMarshalerFunc(func(list zapcore.ArrayEncoder) error {
		for _, point := range p.points {
			_ = (&vector{point, coarse}).MarshalLogArray(list)
		}
		return nil
	}))
	return e.AddArray("faces", zapcore.ArrayMarshalerFunc(func(list zapcore.ArrayEncoder) error {
		for _, number := range p.faces {
			list.AppendInt(number)
		}
		return nil
	}))
}
