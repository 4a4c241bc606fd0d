package smooth

import (
	"cmp"
	"math"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
)

// Decay hides jumps in a position behind an offset that fades: slowly while it is small, so that it
// goes unseen, and fast while it is large, so that the picture is not wrong for long.
// The zero value works; each zero field takes the default given.
type Decay struct {
	Slow, Fast time.Duration // the half-lives of a tiny offset and of a Large one: 200 ms and 50 ms
	Large      float64       // in metres: 1
	Snap       float64       // an offset beyond this is a teleport, and is not hidden: 5 × Large

	offset geom.Vec3
}

// Jump notes that the position has just been corrected from one place to another.
func (d *Decay) Jump(from, to geom.Vec3) {
	d.offset = d.offset.Add(from.Sub(to))
	if hidden := d.offset.Len() <= cmp.Or(d.Snap, 5*cmp.Or(d.Large, 1)); !hidden {
		d.offset = geom.Vec3{}
	}
}

// Advance fades the offset and returns it. Add it to the position to draw.
func (d *Decay) Advance(elapsed time.Duration) geom.Vec3 {
	slow, fast := cmp.Or(d.Slow, 200*time.Millisecond).Seconds(), cmp.Or(d.Fast, 50*time.Millisecond).Seconds()
	// The half-life changes on the way, so short steps keep the result the same at any frame rate.
	const step, gone = 2 * time.Millisecond, 1e-6
	for ; elapsed > 0 && d.offset != (geom.Vec3{}); elapsed -= step {
		halfLife := slow + (fast-slow)*Linear(d.offset.Len()/cmp.Or(d.Large, 1))
		if d.offset = d.offset.Scale(math.Exp2(-min(elapsed, step).Seconds() / halfLife)); d.offset.Len() < gone {
			d.offset = geom.Vec3{}
		}
	}
	return d.offset
}
