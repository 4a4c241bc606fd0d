package bot

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// lookEvery is how often a bot asks whether it can still see its quarry.
	lookEvery = 250 * time.Millisecond
	// candidates is how many enemies it tries in one look, so that a crowd costs no more than a few.
	candidates = 24
	memory     = 400 * time.Millisecond
)

// eyes follow one enemy, the quarry.
type eyes struct {
	random   *rand.Rand
	quarry   wire.ID
	inSight  bool
	lookAt   time.Duration
	glimpses []glimpse // the quarry's last moments
	shapes   []lagcomp.Shape
}

type glimpse struct {
	at   time.Duration
	feet geom.Vec3
}

func isEnemy(f *frame, e *drawn) bool {
	return e != f.Self && e.State.Alive() && !e.State.Allied(&f.Self.State)
}

// watch returns the quarry, or nil if no enemy is drawn.
func (v *eyes) watch(f *frame) *drawn {
	quarry := f.Get(v.quarry)
	if quarry != nil && !quarry.State.Alive() {
		quarry = nil
	}
	if quarry == nil || f.Time >= v.lookAt {
		v.lookAt, quarry = f.Time+lookEvery, v.look(f, quarry)
	}
	if quarry == nil {
		return nil
	}
	if quarry.ID != v.quarry {
		v.quarry, v.glimpses = quarry.ID, v.glimpses[:0]
	}
	v.glimpses = slices.DeleteFunc(v.glimpses, func(g glimpse) bool { return f.Time-g.at > memory })
	if n := len(v.glimpses); n == 0 || f.Time > v.glimpses[n-1].at {
		v.glimpses = append(v.glimpses, glimpse{f.Time, quarry.Position})
	}
	return quarry
}

// look keeps a quarry that is in sight, and otherwise takes the nearest enemy, preferring those in sight.
func (v *eyes) look(f *frame, quarry *drawn) *drawn {
	if v.inSight = quarry != nil && v.sees(f, quarry); v.inSight {
		return quarry
	}
	const hidden = 30 // the metres that being out of sight counts as
	best, tried, first := math.Inf(1), 0, v.random.IntN(len(f.Entities))
	for n := 0; n < len(f.Entities) && tried < candidates; n++ {
		e := &f.Entities[(first+n)%len(f.Entities)]
		if !isEnemy(f, e) {
			continue
		}
		tried++
		if cost := e.Position.Dist(f.Self.Position); cost < best {
			seen := v.sees(f, e)
			if !seen {
				cost += hidden
			}
			if cost < best {
				best, quarry, v.inSight = cost, e, seen
			}
		}
	}
	return quarry
}

func (v *eyes) sees(f *frame, e *drawn) bool {
	_, part := v.lineTo(f, e, "head")
	return part != ""
}

// lineTo returns the way to the centre of a part. If that meets the entity before anything else, even
// thin cover, it also returns the part that it meets.
func (v *eyes) lineTo(f *frame, e *drawn, part string) (dir geom.Vec3, met string) {
	dir = v.centre(e, part).Sub(f.Muzzle)
	if hits := f.TraceWith(arena.Rifle, dir).Hits; len(hits) > 0 && hits[0].Target == e.ID && len(hits[0].Passed) == 0 {
		met = hits[0].Part
	}
	return dir, met
}

func (v *eyes) centre(e *drawn, part string) geom.Vec3 {
	v.shapes = arena.Hitboxes(&e.State, v.shapes[:0])
	shape := v.shapes[slices.IndexFunc(v.shapes, func(s lagcomp.Shape) bool { return s.Part == part })]
	return shape.A.Lerp(shape.B, 0.5)
}

// expect extends the quarry's movement, as it was seen up to one time, to another.
func (v *eyes) expect(seenUntil, at time.Duration) (feet geom.Vec3, ok bool) {
	last := len(v.glimpses) - 1
	for last >= 0 && v.glimpses[last].at > seenUntil {
		last--
	}
	if last < 1 {
		return feet, false
	}
	from, to := v.glimpses[last-1], v.glimpses[last]
	return from.feet.Lerp(to.feet, float64(at-from.at)/float64(to.at-from.at)), true
}
