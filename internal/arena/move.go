package arena

import (
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
)

// Speeds are in metres a second, and accelerations in metres a second squared.
const (
	walkSpeed   = 4
	RunSpeed    = 6.5
	crouchSpeed = 2
	jumpSpeed   = 7.5
	gravity     = 20
	groundGrip  = 50
	airGrip     = 10
	crouchRate  = 5 // stances a second
	strideRate  = 4 // radians a metre

	halfBody = 0.35
	// touching absorbs rounding, so that a body at rest against a box is not inside it.
	touching = 1e-6
)

type (
	world  = netcode.World[State]
	entity = netcode.Entity[State]
)

// move is the character controller that server and client share. Products are wrapped in float64 so
// that no processor fuses them into a differently rounded sum.
func move(w *world, s *State, in Input) {
	dt := w.Dt()
	s.Yaw, s.Pitch = in.Yaw, min(max(in.Pitch, -1.5), 1.5)
	speed, stance := float64(walkSpeed), -1.0
	if in.Crouch {
		speed, stance = crouchSpeed, 1
	} else if in.Run {
		speed = RunSpeed
	}
	s.Crouch = min(max(s.Crouch+float64(stance*crouchRate*dt), 0), 1)

	var door []lagcomp.Shape
	if w.Level() != Open {
		door = []lagcomp.Shape{doorShape(doorAt(w.Time()))}
	}
	slide := func(axis int, distance float64) float64 {
		return sweep(s, axis, sweep(s, axis, distance, w.Walls()), door)
	}

	grip := float64(airGrip)
	if s.Pos.Z <= 0 || slide(2, -0.005) > -0.005 {
		if grip = groundGrip; in.Jump {
			s.Vel.Z = jumpSpeed
		}
	}
	wish := limit(geom.Vec3{X: in.MoveX, Y: in.MoveY}, 1).Scale(speed)
	s.Vel = s.Vel.Add(limit(wish.Sub(geom.Vec3{X: s.Vel.X, Y: s.Vel.Y}), grip*dt))

	fall := float64(gravity * dt)
	from, travel := s.Pos, s.Vel.Sub(geom.Vec3{Z: fall / 2}).Scale(dt)
	s.Vel.Z -= fall
	for axis, wanted := range [...]float64{travel.X, travel.Y, travel.Z} {
		at := along(&s.Pos, axis)
		lowest := float64(-Extent)
		if axis == 2 {
			lowest = 0
		}
		moved := min(max(slide(axis, wanted), lowest-*at), Extent-*at)
		if *at += moved; moved != wanted {
			*along(&s.Vel, axis) = 0
		}
	}
	stride(s, from)
}

func stride(s *State, from geom.Vec3) {
	from.Z = s.Pos.Z
	s.Stride += float64(strideRate * s.Pos.Dist(from))
}

func limit(v geom.Vec3, length float64) geom.Vec3 {
	if v.Len() <= length {
		return v
	}
	return v.Unit().Scale(length)
}

func along(v *geom.Vec3, axis int) *float64 { return [...]*float64{&v.X, &v.Y, &v.Z}[axis] }

// sweep returns how much of a move along one axis the boxes allow. A box that the body is already
// in, as when the door closes on it, lets it out.
func sweep(s *State, axis int, distance float64, boxes []lagcomp.Shape) float64 {
	low := [...]float64{s.Pos.X - halfBody, s.Pos.Y - halfBody, s.Pos.Z}
	high := [...]float64{s.Pos.X + halfBody, s.Pos.Y + halfBody, s.Pos.Z + height(s)}
	b, c := (axis+1)%3, (axis+2)%3
	for i := range boxes {
		box := &boxes[i]
		near, far := [...]float64{box.A.X, box.A.Y, box.A.Z}, [...]float64{box.B.X, box.B.Y, box.B.Z}
		if high[b] <= near[b]+touching || low[b] >= far[b]-touching || high[c] <= near[c]+touching || low[c] >= far[c]-touching {
			continue
		}
		if gap := near[axis] - high[axis]; gap >= -touching {
			distance = min(distance, max(gap, 0))
		} else if gap := far[axis] - low[axis]; gap <= touching {
			distance = max(distance, min(gap, 0))
		}
	}
	return distance
}
