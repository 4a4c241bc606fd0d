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
	stack [(fanOut-1)*maxDepth + fanOut]pending
}

// slab gives the distances at which the box enters and leaves a child, along one axis.
type slab struct {
	enterSide, leaveSide   int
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

func (s *slab) set(axis int, centre, half, speed float64) {
	half += float64((math.Abs(centre) + half + 1) * slack)
	if math.Abs(speed) < crawl {
		speed = crawl
	}
	backwards := int(math.Float64bits(speed) >> 63)
	half, scale := math.Copysign(half, speed), 1/speed
	s.enterSide, s.leaveSide = axis+3*backwards, axis+3-3*backwards
	s.enterFrom, s.leaveFrom = float32(centre+half), float32(centre-half)
	s.enterScale, s.leaveScale = float32(scale*(1-slack)), float32(scale*(1+slack))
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
	for w.size > 0 {
		w.size--
		top := w.stack[w.size]
		if int32(top>>32) > w.limit {
			continue
		}
		if at := link(top); at.faces() > 0 {
			return w.mesh.faces[at.place():][:at.faces()]
		}
		w.open(&w.mesh.nodes[link(top).place()])
	}
	return nil
}

// open stacks the children that the box meets, with the nearest on top.
func (w *walker) open(n *node) {
	// One axis at a time keeps everything in registers.
	var enter0, enter1, enter2, enter3 int32
	leave0, leave1, leave2, leave3 := w.limit, w.limit, w.limit, w.limit
	for axis := range w.axes {
		s := &w.axes[axis]
		sides, from, scale := &n.sides[s.enterSide], s.enterFrom, s.enterScale
		enter0, enter1 = max(enter0, ordered((sides[0]-from)*scale)), max(enter1, ordered((sides[1]-from)*scale))
		enter2, enter3 = max(enter2, ordered((sides[2]-from)*scale)), max(enter3, ordered((sides[3]-from)*scale))
		sides, from, scale = &n.sides[s.leaveSide], s.leaveFrom, s.leaveScale
		leave0, leave1 = min(leave0, ordered((sides[0]-from)*scale)), min(leave1, ordered((sides[1]-from)*scale))
		leave2, leave3 = min(leave2, ordered((sides[2]-from)*scale)), min(leave3, ordered((sides[3]-from)*scale))
	}
	a, b := meet(enter0, leave0, n.links[0]), meet(enter1, leave1, n.links[1])
	c, d := meet(enter2, leave2, n.links[2]), meet(enter3, leave3, n.links[3])
	top := w.stack[w.size:][:fanOut]
	w.size += a.count() + b.count() + c.count() + d.count()
	a, b, c, d = max(a, b), min(a, b), max(c, d), min(c, d)
	a, b, c, d = max(a, c), max(b, d), min(a, c), min(b, d)
	top[0], top[1], top[2], top[3] = a, max(b, c), min(b, c), d
}

// meet returns zero for a child that is missed, which sorts it off the top of the stack.
func meet(enter, leave int32, child link) pending {
	met := pending(uint32(enter))<<32 | pending(child)
	if enter > leave {
		met = 0
	}
	return met
}

func (p pending) count() int {
	if p != 0 {
		return 1
	}
	return 0
}
