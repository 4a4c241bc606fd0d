package level

import (
	"math"
	"math/bits"
	"slices"
)

// The tree is a bounding volume hierarchy with four children to a node, split by the surface area heuristic.
const (
	fanOut    = 4
	maxLeaf   = 6
	smallLeaf = 3 // is not split even to fill a node
	maxDepth  = 26
	bins      = 16
)

// node has its children's boxes side by side, so that one visit tests them all.
type node struct {
	sides [6][fanOut]float32 // low x, y and z, then high
	links [fanOut]link
	_     [16]byte // to fill two cache lines, instead of straddling three
}

// link is the place of a node, or of a leaf's first face, and in its last three bits the leaf's count of faces.
type link uint32

func newLink(place, faces int) link { return link(place<<3 | faces) }

func (l link) place() int { return int(l >> 3) }
func (l link) faces() int { return int(l & 7) }

type box struct{ low, high point }

// nothing is inside out, so that no ray meets it and any box replaces it.
var nothing = box{point{far, far, far}, point{-far, -far, -far}}

const far = 1e12

func (b *box) include(o *box) {
	for axis := range b.low {
		if o.low[axis] < b.low[axis] {
			b.low[axis] = o.low[axis]
		}
		if o.high[axis] > b.high[axis] {
			b.high[axis] = o.high[axis]
		}
	}
}

// area is half the surface, to which the chance that a ray meets the box is proportional.
func (b *box) area() float64 {
	size := b.high.vec().Sub(b.low.vec())
	return float64(size.X*size.Y) + float64(size.Y*size.Z) + float64(size.Z*size.X)
}

// centre is doubled, which makes no difference to an order.
func (b *box) centre(axis int) float32 { return b.low[axis] + b.high[axis] }

func (f *face) bounds() box {
	b := nothing
	for _, corner := range &f.corners {
		b.include(&box{corner, corner})
	}
	return b
}

// item stands for a face while the tree is made.
type item struct {
	box
	face uint32
}

// group is a run of items that will be under one child.
type group struct {
	box
	first int
	items []item
}

func newGroup(first int, items []item) group {
	g := group{nothing, first, items}
	for i := range items {
		g.include(&items[i].box)
	}
	return g
}

// grow makes the tree, and puts the faces in the order of its leaves.
func grow(faces []face) ([]node, box) {
	items := make([]item, len(faces))
	for i := range faces {
		items[i] = item{faces[i].bounds(), uint32(i)}
	}
	all := newGroup(0, items)
	nodes := branch(make([]node, 0, len(faces)/maxLeaf), all, 1)
	before := slices.Clone(faces)
	for i := range items {
		faces[i] = before[items[i].face]
	}
	return slices.Clone(nodes), all.box
}

// branch appends the node for a group, and all that are under it.
func branch(nodes []node, whole group, depth int) []node {
	// Plain halving takes over where lopsided splits would outgrow a walker's stack.
	halve := depth+bits.Len(uint(len(whole.items)))/2 >= maxDepth-1
	groups := append(make([]group, 0, fanOut), whole)
	for len(groups) < fanOut {
		next, most := -1, -1.0
		for i := range groups {
			size := groups[i].area()
			if halve {
				size = float64(len(groups[i].items))
			}
			if len(groups[i].items) > smallLeaf && size > most {
				next, most = i, size
			}
		}
		if next < 0 {
			break
		}
		g := groups[next]
		at := len(g.items) / 2
		if !halve {
			at = partition(g.items)
		}
		groups[next] = newGroup(g.first, g.items[:at])
		groups = append(groups, newGroup(g.first+at, g.items[at:]))
	}

	var n node
	place := len(nodes)
	nodes = append(nodes, n)
	for i := range fanOut {
		bounds := nothing
		if i < len(groups) {
			g := groups[i]
			if bounds = g.box; len(g.items) <= maxLeaf {
				n.links[i] = newLink(g.first, len(g.items))
			} else {
				n.links[i] = newLink(len(nodes), 0)
				nodes = branch(nodes, g, depth+1)
			}
		}
		for axis := range bounds.low {
			n.sides[axis][i], n.sides[3+axis][i] = bounds.low[axis], bounds.high[axis]
		}
	}
	nodes[place] = n
	return nodes
}

// ruler sorts items into bins along one axis.
type ruler struct {
	axis, bins   int
	start, scale float64
}

func (r *ruler) bin(it *item) int {
	return min(int((float64(it.centre(r.axis))-r.start)*r.scale), r.bins-1)
}

// partition moves the items of the cheapest split's first part to the front, and returns their count.
func partition(items []item) int {
	centres := nothing
	for i := range items {
		centre := point{items[i].centre(0), items[i].centre(1), items[i].centre(2)}
		centres.include(&box{centre, centre})
	}
	var best ruler
	bestBin, least := 0, math.Inf(1)
	for axis := range centres.low {
		start, end := float64(centres.low[axis]), float64(centres.high[axis])
		if start == end {
			continue
		}
		count := min(bins, 2*len(items))
		r := ruler{axis, count, start, float64(count) / (end - start)}
		if bin, cost := r.cheapest(items); cost < least {
			best, bestBin, least = r, bin, cost
		}
	}
	if bestBin == 0 {
		return len(items) / 2
	}
	count := 0
	for i := range items {
		if best.bin(&items[i]) < bestBin {
			items[i], items[count] = items[count], items[i]
			count++
		}
	}
	return count
}

// cheapest returns the bin before which a split costs least. The first and last bins are never empty.
func (r *ruler) cheapest(items []item) (bin int, cost float64) {
	var boxes [bins]box
	var counts [bins]int
	for i := range r.bins {
		boxes[i] = nothing
	}
	for i := range items {
		at := r.bin(&items[i])
		boxes[at].include(&items[i].box)
		counts[at]++
	}
	var before [bins]float64
	side, count := nothing, 0
	for i := 1; i < r.bins; i++ {
		side.include(&boxes[i-1])
		count += counts[i-1]
		before[i] = side.area() * float64(count)
	}
	side, count, cost = nothing, 0, math.Inf(1)
	for i := r.bins - 1; i > 0; i-- {
		side.include(&boxes[i])
		count += counts[i]
		if both := before[i] + float64(side.area()*float64(count)); both < cost {
			bin, cost = i, both
		}
	}
	return bin, cost
}
