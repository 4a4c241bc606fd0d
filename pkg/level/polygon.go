package level

import (
	"errors"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
)

const (
	maxCorners = 4096
	// maxCutting bounds the corners looked at in a whole file: cutting is cubic at worst.
	maxCutting = 1 << 26
)

// polygon cuts a face into triangles by clipping ears. A plain fan would wall up the doorway in a concave one.
type polygon struct {
	corners []geom.Vec3
	normal  geom.Vec3
	work    int
}

func (p *polygon) cut(emit func([3]geom.Vec3) error) error {
	p.normal = geom.Vec3{}
	for i := 2; i < len(p.corners); i++ {
		p.normal = p.normal.Add(p.corners[i-1].Sub(p.corners[0]).Cross(p.corners[i].Sub(p.corners[0])))
	}
	convex := true
	for i := range p.corners {
		t := p.around(i)
		convex = convex && p.turn(t[0], t[1], t[2]) >= 0
	}
	for at, tried := 1, 0; !convex && len(p.corners) > 3; at %= len(p.corners) {
		if p.work > maxCutting {
			return errors.New("too many large concave faces; export with Triangulated Mesh ticked")
		}
		// A face that crosses itself may have no ear.
		if tried < len(p.corners) && !p.isEar(at) {
			at, tried = at+1, tried+1
			continue
		}
		if err := emit(p.around(at)); err != nil {
			return err
		}
		p.corners, tried = slices.Delete(p.corners, at, at+1), 0
	}
	for i := 2; i < len(p.corners); i++ {
		if err := emit([3]geom.Vec3{p.corners[0], p.corners[i-1], p.corners[i]}); err != nil {
			return err
		}
	}
	return nil
}

// around returns a corner between its neighbours.
func (p *polygon) around(i int) [3]geom.Vec3 {
	n := len(p.corners)
	return [3]geom.Vec3{p.corners[(i+n-1)%n], p.corners[i], p.corners[(i+1)%n]}
}

// turn is positive if the way from a through b to c bends as the whole polygon does.
func (p *polygon) turn(a, b, c geom.Vec3) float64 { return b.Sub(a).Cross(c.Sub(b)).Dot(p.normal) }

func (p *polygon) isEar(i int) bool {
	t := p.around(i)
	if p.work++; p.turn(t[0], t[1], t[2]) <= 0 {
		return false
	}
	p.work += len(p.corners)
	return !slices.ContainsFunc(p.corners, func(c geom.Vec3) bool {
		return p.turn(t[2], t[0], c) >= 0 && p.turn(t[0], t[1], c) >= 0 && p.turn(t[1], t[2], c) >= 0 && !slices.Contains(t[:], c)
	})
}
