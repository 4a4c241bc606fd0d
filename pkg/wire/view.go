package wire

// maxWindow is the most snapshots before the newest that a [Held] can describe.
const maxWindow = 128

// Held is the set of snapshots that a client has. The zero value is none.
type Held struct {
	Newest  Tick
	Missing [2]uint64 // bit n stands for the snapshot n+1 before Newest
}

// Has reports whether the snapshot age before the newest is held.
func (h *Held) Has(age int) bool {
	if h.Newest == 0 || age < 0 || age > maxWindow {
		return false
	}
	return age == 0 || h.Missing[(age-1)/64]>>((age-1)%64)&1 == 0
}

// Drop marks the snapshot age before the newest as missing; age is from 1 to 128.
func (h *Held) Drop(age int) { h.Missing[(age-1)/64] |= 1 << ((age - 1) % 64) }

// Switches turn off steps of drawing. The zero value interpolates and coasts.
type Switches struct {
	NoInterpolation bool // draw the newest sample
	NoCoasting      bool // hold the last sample through a gap
}

func (s Switches) bits() (bits int64) {
	if s.NoInterpolation {
		bits |= 1
	}
	if s.NoCoasting {
		bits |= 2
	}
	return bits
}

func switchesOf(bits int64) Switches {
	return Switches{NoInterpolation: bits&1 != 0, NoCoasting: bits&2 != 0}
}

// View is all that decides a frame. Given the tables it names, anyone can draw the frame again.
type View struct {
	Epoch uint32  // rises when the client's timeline restarts
	Own   Instant // where the client's own, predicted timeline stood
	At    Instant // the render instant
	Held  Held
	Switches

	// While easing out of a gap: what was held before the gap closed, and the instant it closed.
	EaseFrom Held
	EaseAt   Instant
}
