package level

import (
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

// together is the distance within which a ray takes two faces to be in one place.
const together = 1e-4

// Cast returns the first surface on a ray.
func (m *Mesh) Cast(ray lagcomp.Ray) (hit Hit, ok bool) {
	ok = m.cast(&ray, &outside, &hit)
	return hit, ok
}

// CastPast returns the next surface on a ray after one of its hits. Distances still count from the ray's
// origin. An edge that two triangles share is met once. Where two solids touch, the ray leaves one and
// then enters the other.
func (m *Mesh) CastPast(ray lagcomp.Ray, last Hit) (hit Hit, ok bool) {
	ok = m.cast(&ray, &last, &hit)
	return hit, ok
}

// outside is as if a ray had just left a solid before its origin.
var outside = Hit{Distance: -1, Back: true}

func (m *Mesh) cast(ray *lagcomp.Ray, last, hit *Hit) bool {
	var w walker
	w.start(m, ray.Origin, geom.Vec3{}, ray.Dir, ray.Range)
	var view sight
	view.aim(ray)
	var met *face
	best := math.Inf(1)
	for faces := w.next(); faces != nil; faces = w.next() {
		for i := range faces {
			distance, back, ok := view.cross(&faces[i])
			if !ok {
				continue
			}
			// Of faces in one place, the one that turns the other way from the last comes first.
			rank, earliest := distance+together, last.Distance+together
			if back != last.Back {
				if rank = distance; !last.second {
					earliest = last.Distance - together
				}
			}
			if distance > earliest && rank < best {
				met, best, hit.Distance, hit.Back = &faces[i], rank, distance, back
				w.shorten(rank)
			}
		}
	}
	if met == nil {
		return false
	}
	hit.second = hit.Distance <= last.Distance+together
	hit.Distance = max(hit.Distance, last.Distance)
	hit.Point, hit.Normal, hit.Material = ray.At(hit.Distance), met.front(), m.materials[met.material]
	if hit.Normal == (geom.Vec3{}) {
		hit.Normal = hit.Normal.Sub(ray.Dir)
	} else if hit.Back {
		hit.Normal = geom.Vec3{}.Sub(hit.Normal)
	}
	return true
}

// Clear reports whether no surface stands between two points. It is cheaper than [Mesh.Cast].
func (m *Mesh) Clear(from, to geom.Vec3) bool {
	ray := lagcomp.Between(from, to)
	var w walker
	w.start(m, ray.Origin, geom.Vec3{}, ray.Dir, ray.Range)
	var view sight
	view.aim(&ray)
	for faces := w.next(); faces != nil; faces = w.next() {
		for i := range faces {
			if _, _, ok := view.cross(&faces[i]); ok {
				return false
			}
		}
	}
	return true
}

// sight looks down a ray, which it sees as a point. A corner is seen in the same place whichever
// triangle it belongs to, so no ray passes between two. The method is Woop, Benthin and Wald's.
type sight struct {
	u, v, w              int // axes; the ray runs most nearly along w
	fromU, fromV, fromW  float64
	shearU, shearV, perW float64
	limit                float64
}

func (s *sight) aim(ray *lagcomp.Ray) {
	from, dir := [3]float64{ray.Origin.X, ray.Origin.Y, ray.Origin.Z}, [3]float64{ray.Dir.X, ray.Dir.Y, ray.Dir.Z}
	// The axis rides in the last bits of its speed, so that finding the fastest takes no branch.
	speed := func(axis uint64) uint64 { return math.Float64bits(math.Abs(dir[axis]))&^3 | axis }
	s.w = int(max(speed(0), speed(1), speed(2)) & 3)
	s.u, s.v = (s.w+1)%3, (s.w+2)%3
	s.fromU, s.fromV, s.fromW = from[s.u], from[s.v], from[s.w]
	s.perW = 1 / dir[s.w]
	s.shearU, s.shearV, s.limit = dir[s.u]*s.perW, dir[s.v]*s.perW, ray.Range
}

func (s *sight) see(p *point) (u, v, w float64) {
	w = float64(p[s.w]) - s.fromW
	return float64(p[s.u]) - s.fromU - float64(s.shearU*w), float64(p[s.v]) - s.fromV - float64(s.shearV*w), w
}

// cross returns how far along the ray it meets a face, and whether from behind.
func (s *sight) cross(f *face) (distance float64, back, ok bool) {
	au, av, aw := s.see(&f.corners[0])
	bu, bv, bw := s.see(&f.corners[1])
	cu, cv, cw := s.see(&f.corners[2])
	a, b, c := float64(bu*cv)-float64(bv*cu), float64(cu*av)-float64(cv*au), float64(au*bv)-float64(av*bu)
	// The ray is within the edges when the three areas have one sign.
	area := a + b + c
	if math.Abs(a)+math.Abs(b)+math.Abs(c) != math.Abs(area) {
		return 0, false, false
	}
	distance = float64((float64(a*aw) + float64(b*bw) + float64(c*cw)) / area * s.perW)
	return distance, (area > 0) == (s.perW > 0), distance >= 0 && distance <= s.limit
}
