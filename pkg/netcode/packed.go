package netcode

import "slices"

// packed is a state as integers.
type packed struct {
	values   []int32 // its numbers, with room for those of any kind
	attached []int32 // its texts, bytes and lists
}

func newPacked(width int) packed { return packed{values: make([]int32, width)} }

func (p *packed) clone() packed { return packed{slices.Clone(p.values), slices.Clone(p.attached)} }

// set copies a packed state, or the state of a row.
func (p *packed) set(values, attached []int32) {
	clear(p.values[copy(p.values, values):])
	p.attached = append(p.attached[:0], attached...)
}
