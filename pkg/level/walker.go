package level

import (
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
)

const (
	// slack is several times the rounding of 32-bit arithmetic, which must never hide a box.
	slack = 1e-6
	// A query from further than this, or with a NaN in it, meets nothing.
	maxQuery = 1e9
	// crawl stands in for a speed of zero, which cannot be divided by.
	crawl = 1e-20
)

// walker finds the leaves that a moving box may touch, nearest first. A ray is a box of no size.
//
// Distances are compared as the bits of their floats, which keeps the order of those that are not
// negative and compiles to no branches.
type walker struct {
	mesh  *Mesh
	axes  [3]slab
	limit int32
	size  int
	stack [(fanOut-1)*maxDepth + 1]pending
}

// slab gives the distances at which the box enters and leaves a child, along one axis.
type slab struct {
	enterSide, leaveSide   uint8
	enterFrom, leaveFrom   float32
	enterScale, leaveScale float32
}

// pending is the distance to a child above its link, so that they sort as one number.
type pending uint64

func ordered(distance float32) int32 { return int32(math.Float32bits(distance)) }

// start sets off a box that reaches half each way from centre, for limit times dir.
func (w *walker) start(m *Mesh, centre, half, dir geom.Vec3, limit float64) {
	if !(centre.Dot(centre)+half.Dot(half)+dir.Dot(dir) < maxQuery*maxQuery && limit >= 0) || len(m.nodes) == 0 {
		return
	}
	w.mesh, w.size = m, 1
	w.axes[0].set(0, centre.X, half.X, dir.X)
	w.axes[1].set(1, centre.Y, half.Y, dir.Y)
	w.axes[2].set(2, centre.Z, half.Z, dir.Z)
	w.shorten(limit)
}

func (s *slab) set(axis uint8, centre, half, speed float64) {
	half += float64((math.Abs(centre) + half + 1) * slack)
	if math.Abs(speed) < crawl {
		speed = crawl
	}
	backwards := uint8(math.Float64bits(speed) >> 63)
	half, scale := math.Copysign(half, speed), 1/speed
	*s = slab{
		axis + 3*backwards, axis + 3 - 3*backwards,
		float32(centre + half), float32(centre - half),
		float32(scale * (1 - slack)), float32(scale * (1 + slack)),
	}
}

// shorten passes over whatever is further than limit from now on.
func (w *walker) shorten(limit float64) {
	if limit > 2*maxQuery {
		limit = 2 * maxQuery
	}
	w.limit = ordered(float32(math.Abs(limit)))
}

// next returns the faces of the next leaf, or nil at the end.
func (w *walker) next() []face {
	x, y, z := &w.axes[0], &w.axes[1], &w.axes[2]
	size := w.size
	for size > 0 {
		size--
		top := w.stack[size]
		if int32(top>>32) > w.limit {
			continue
		}
		at := link(top)
		if at.faces() > 0 {
			w.size = size
			return w.mesh.faces[at.place():][:at.faces()]
		}
		n := &w.mesh.nodes[at.place()]
		enterX, enterY, enterZ := &n.sides[x.enterSide], &n.sides[y.enterSide], &n.sides[z.enterSide]
		leaveX, leaveY, leaveZ := &n.sides[x.leaveSide], &n.sides[y.leaveSide], &n.sides[z.leaveSide]
		base := size
		for i := range fanOut {
			enter := max(0, ordered((enterX[i]-x.enterFrom)*x.enterScale),
				ordered((enterY[i]-y.enterFrom)*y.enterScale), ordered((enterZ[i]-z.enterFrom)*z.enterScale))
			leave := min(w.limit, ordered((leaveX[i]-x.leaveFrom)*x.leaveScale),
				ordered((leaveY[i]-y.leaveFrom)*y.leaveScale), ordered((leaveZ[i]-z.leaveFrom)*z.leaveScale))
			w.stack[size] = pending(enter)<<32 | pending(n.children[i])
			met := 0
			if enter <= leave {
				met = 1
			}
			size += met
		}
		// The nearest goes on top.
		for i := base + 1; i < size; i++ {
			for j := i; j > base; j-- {
				a, b := w.stack[j-1], w.stack[j]
				w.stack[j-1], w.stack[j] = max(a, b), min(a, b)
			}
		}
	}
	w.size = 0
	return nil
}
