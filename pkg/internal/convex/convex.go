// Package convex measures and sweeps a capsule against one convex shape.
package convex

import "github.com/hindsight/hindsight/pkg/geom"

const (
	// touching is the gap, in metres, at which a sweep has arrived.
	touching = 1e-7
	// parallel is the cosine under which a move only runs along a surface.
	parallel = 1e-7
	// crossing is the distance under which two points no longer give a direction.
	crossing = 1e-9
	// A grazing sweep halves what is left each time, and any other needs two or three steps.
	maxSteps = 48
)

// Gap is how a segment lies to a shape.
type Gap struct {
	Distance float64   // negative when the segment is in the shape, by how far it must move to leave
	Point    geom.Vec3 // on the shape
	Normal   geom.Vec3 // the unit vector along which the segment gets away fastest
}

// Shape is anything convex.
type Shape interface {
	Gap(a, b geom.Vec3) Gap
}

// Sweep moves the capsule around a and b along the unit vector dir, and returns how far it gets before
// it touches the shape, if that is within limit. One that starts in the shape may move out or along.
func Sweep[S Shape](shape S, a, b geom.Vec3, radius float64, dir geom.Vec3, limit float64) (float64, Gap, bool) {
	// The gap is a convex function of the travel, so Newton's steps never pass its first zero.
	travel := 0.0
	for step := 0; ; step++ {
		offset := dir.Scale(travel)
		gap := shape.Gap(a.Add(offset), b.Add(offset))
		closing, room := -gap.Normal.Dot(dir), gap.Distance-radius
		if !(closing > parallel) {
			return 0, Gap{}, false
		}
		if room <= touching || step == maxSteps {
			return travel, gap, true
		}
		if travel += room / closing; travel > limit {
			return 0, Gap{}, false
		}
	}
}

// Capsule is all the points within Radius of a segment.
type Capsule struct {
	A, B   geom.Vec3
	Radius float64
}

// Gap implements [Shape].
func (c Capsule) Gap(a, b geom.Vec3) Gap {
	from, on := nearest(a, b, c.A, c.B)
	gap := between(from, on)
	if gap.Distance < crossing {
		gap.Normal = across(b.Sub(a), c.B.Sub(c.A))
	}
	gap.Distance -= c.Radius
	gap.Point = on.Add(gap.Normal.Scale(c.Radius))
	return gap
}

func between(from, on geom.Vec3) Gap {
	away := from.Sub(on)
	return Gap{away.Len(), on, away.Unit()}
}

// across returns a unit vector at right angles to two others, even if they are parallel or zero.
func across(u, v geom.Vec3) geom.Vec3 {
	long := u
	if v.Dot(v) > u.Dot(u) {
		long = v
	}
	for _, n := range [...]geom.Vec3{u.Cross(v), long.Cross(geom.Vec3{Y: 1}), long.Cross(geom.Vec3{Z: 1})} {
		if n.Len() > crossing {
			return n.Unit()
		}
	}
	return geom.Vec3{X: 1}
}

// nearest returns the point of segment ab and the point of segment cd that are closest together.
func nearest(a, b, c, d geom.Vec3) (onAB, onCD geom.Vec3) {
	u, v, w := b.Sub(a), d.Sub(c), a.Sub(c)
	uu, uv, vv, uw, vw := u.Dot(u), u.Dot(v), v.Dot(v), u.Dot(w), v.Dot(w)
	s := fraction(float64(uv*vw)-float64(vv*uw), float64(uu*vv)-float64(uv*uv))
	t := fraction(float64(uv*s)+vw, vv)
	s = fraction(float64(uv*t)-uw, uu)
	return a.Add(u.Scale(s)), c.Add(v.Scale(t))
}

// fraction returns part/whole, kept between 0 and 1.
func fraction(part, whole float64) float64 {
	switch {
	case part <= 0 || whole <= 0:
		return 0
	case part >= whole:
		return 1
	}
	return part / whole
}
