package arena

import (
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

const (
	// HeadRadius is in metres.
	HeadRadius = 0.1
	// reach bounds a figure's hitboxes from its feet.
	reach = 1.95

	standingHeight = 1.8
	crouchDrop     = 0.65
)

func height(s *State) float64 { return standingHeight - float64(crouchDrop*s.Crouch) }

// Eye returns where a figure looks and shoots from.
func Eye(s *State) geom.Vec3 { return s.Pos.Add(geom.Vec3{Z: height(s) - 0.12}) }

func chest(s *State) geom.Vec3 { return s.Pos.Add(geom.Vec3{Z: 0.6 * height(s)}) }

// Hitboxes appends an entity's shapes. A figure's first is its head, and its bones follow its
// stance, aim and stride.
func Hitboxes(s *State, shapes []lagcomp.Shape) []lagcomp.Shape {
	if s.Kind == Door || s.Kind == Lift {
		return append(shapes, fixtureShape(s))
	}
	if !s.Alive() {
		return shapes
	}
	sinYaw, cosYaw := geom.SinCos(s.Yaw)
	sinPitch, cosPitch := geom.SinCos(s.Pitch)
	swing, _ := geom.SinCos(s.Stride)
	forward, left := geom.Vec3{X: cosYaw, Y: sinYaw}, geom.Vec3{X: -sinYaw, Y: cosYaw}
	aim := forward.Scale(cosPitch).Add(geom.Vec3{Z: sinPitch})

	lean := forward.Scale(float64(0.15*s.Crouch) - float64(0.08*sinPitch))
	head := Eye(s).Add(lean)
	collar := head.Sub(geom.Vec3{Z: 0.34})
	hips := s.Pos.Add(geom.Vec3{Z: height(s) * 0.53})
	shapes = append(shapes, lagcomp.Sphere("head", head, HeadRadius), lagcomp.Capsule("torso", hips, collar, 0.18))
	for _, side := range [...]float64{1, -1} {
		shoulder := collar.Add(left.Scale(0.25 * side))
		hand := shoulder.Add(aim.Scale(0.5)).Sub(left.Scale(0.12 * side))
		hip := hips.Add(left.Scale(0.11 * side))
		foot := s.Pos.Add(left.Scale(0.13 * side)).Add(forward.Scale(0.35 * swing * side)).Add(geom.Vec3{Z: 0.09})
		shapes = append(shapes, lagcomp.Capsule("arm", shoulder, hand, 0.06), lagcomp.Capsule("leg", hip, foot, 0.09))
	}
	return shapes
}
