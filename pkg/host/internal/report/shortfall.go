package report

import (
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

// shortfall is why a `wide` miss never came level with its target. The first release gave that
// reason whatever ended the ray.
type shortfall int

const (
	cameLevel shortfall = iota // or the record does not tell
	byCover
	byRange
)

const (
	// roundingSlack covers the centimetres to which shapes and distances are logged.
	roundingSlack = 0.03
	// targetReach is how far past a target's position a ray may end and still be short of its shapes.
	targetReach = 3
)

// shortfall rests on `miss_m` being measured along the weapon's whole range, whatever stopped the ray. So a ray
// that ended further from the target than that was stopped.
func (f *fields) shortfall() shortfall {
	if f.Cover != nil {
		return cameLevel // a server that logs a wide miss's cover has the reason `stopped` too
	}
	origin, dir, went := looseList[float64](f.Origin), looseList[float64](f.Dir), looseMeasure(f.Distance)
	if rays := looseList[[]float64](f.Rays); len(rays) > 0 && len(rays[0]) == 4 {
		dir = rays[0][:3]
	}
	at := looseList[float64](f.TargetPos)
	if len(origin) != 3 || len(dir) != 3 || len(at) != 3 {
		return cameLevel
	}
	ray := lagcomp.Ray{Origin: vec(origin), Dir: vec(dir)}
	if !(went < vec(at).Sub(ray.Origin).Dot(ray.Dir)+targetReach) {
		return cameLevel
	}
	gap, closing := math.Inf(1), false
	for _, values := range looseList[[]value](f.Hitboxes) {
		shape, ok := readShape(values)
		if !ok {
			return cameLevel
		}
		if d := shape.Distance(ray.At(went)); d < gap {
			gap, closing = d, shape.Distance(ray.At(went+roundingSlack)) < d
		}
	}
	if radius := looseMeasure(f.Radius); radius > 0 {
		gap -= radius
	}
	switch by := looseMeasure(f.Miss); {
	case closing && gap > by+roundingSlack:
		return byCover
	case closing && gap > by-roundingSlack && went < vec(at).Sub(ray.Origin).Dot(ray.Dir):
		return byRange
	}
	return cameLevel
}

func vec(n []float64) geom.Vec3 { return geom.Vec3{X: n[0], Y: n[1], Z: n[2]} }

func readShape(values []value) (lagcomp.Shape, bool) {
	n := make([]float64, 0, len(values))
	for _, v := range values[min(1, len(values)):] {
		n = append(n, looseMeasure(v))
	}
	switch len(n) {
	case 4:
		return lagcomp.Sphere("", vec(n), n[3]), true
	case 6:
		return lagcomp.Box("", vec(n), vec(n[3:])), true
	case 7:
		return lagcomp.Capsule("", vec(n), vec(n[3:]), n[6]), true
	}
	return lagcomp.Shape{}, false
}
