package body

import "github.com/hindsight/hindsight/pkg/geom"

// maxBumps is how many surfaces one move may meet.
const maxBumps = 6

// planes are the unit normals of the surfaces that a move has met.
type planes struct {
	normals [2 * maxBumps]geom.Vec3
	count   int
}

// add forgets the oldest if there is no room.
func (p *planes) add(normal geom.Vec3) {
	if p.count == len(p.normals) {
		p.count = copy(p.normals[:], p.normals[1:])
	}
	p.normals[p.count] = normal
	p.count++
}

func (p *planes) allow(v geom.Vec3) bool {
	const rounding = 1e-12
	for _, normal := range p.normals[:p.count] {
		if v.Dot(normal) < -rounding {
			return false
		}
	}
	return true
}

// clip returns the vector nearest to v that goes into no plane: along one, along the crease of two, or zero.
func (p *planes) clip(v geom.Vec3) (best geom.Vec3) {
	if p.allow(v) {
		return v
	}
	try := func(candidate geom.Vec3) {
		if candidate.Dot(candidate) > best.Dot(best) && p.allow(candidate) {
			best = candidate
		}
	}
	for i, normal := range p.normals[:p.count] {
		try(v.Sub(normal.Scale(v.Dot(normal))))
		for _, other := range p.normals[:i] {
			crease := normal.Cross(other).Unit()
			try(crease.Scale(v.Dot(crease)))
		}
	}
	return best
}
