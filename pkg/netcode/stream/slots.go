package stream

import "cmp"

// Slot names a place in an array, and which of its tenants is meant. The zero Slot names none.
type Slot struct {
	Index      int
	Generation int
}

// Slots hands out small indices and reuses them, the longest free first. A late packet about an
// earlier tenant is told apart by its generation.
type Slots struct {
	Limit int // the most slots in use at once: 4096

	generations []int // odd while the slot is in use
	free        []int
}

// Take returns a free slot, or false if all are in use.
func (s *Slots) Take() (Slot, bool) {
	index := len(s.generations)
	switch {
	case len(s.free) > 0:
		index, s.free = s.free[0], s.free[1:]
	case index < cmp.Or(s.Limit, 4096):
		s.generations = append(s.generations, 0)
	default:
		return Slot{}, false
	}
	s.generations[index]++
	return Slot{index, s.generations[index]}, true
}

// Live reports whether a slot was taken and has not been freed. It is safe on a slot from the network.
func (s *Slots) Live(slot Slot) bool {
	return slot.Index >= 0 && slot.Index < len(s.generations) && slot.Generation%2 == 1 && s.generations[slot.Index] == slot.Generation
}

// Free gives a slot back, and reports false if it was not live.
func (s *Slots) Free(slot Slot) bool {
	if !s.Live(slot) {
		return false
	}
	s.generations[slot.Index]++
	s.free = append(s.free, slot.Index)
	return true
}
