package arena

import (
	"iter"
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
)

const (
	// RocketSpeed is in metres a second.
	RocketSpeed = 22
	// BlastRadius is how far a rocket hurts, in metres.
	BlastRadius  = 3
	rocketFuelMS = 3000
	directDamage = 40
	blastDamage  = 60
	blastPush    = 14 // metres a second, at the blast's centre
)

func launchRocket(shooter *State, origin, dir geom.Vec3) State {
	rocket := placed(Rocket, origin)
	rocket.Vel, rocket.FuelMS, rocket.Team = dir.Scale(RocketSpeed), rocketFuelMS, shooter.Team
	return rocket
}

// fly is predicted by every client, so it meets only what they all know: the level, and not the people in it.
func fly(w *world, rocket *entity) {
	s := &rocket.State
	if s.FuelMS == 0 {
		w.Remove(rocket)
		return
	}
	path := lagcomp.Between(s.Pos, s.Pos.Add(s.Vel.Scale(w.Dt())))
	distance, blocked := obstruction(w, path)
	if blocked {
		path.Range = max(distance-0.05, 0)
	}
	s.Pos = inBounds(path.At(path.Range))
	if s.FuelMS -= tickMS(w); blocked || s.FuelMS <= 0 {
		detonate(w, rocket)
	}
}

func strike(w *world, rocket, victim *entity, hit *netcode.Hit) {
	hit.Damage = hurt(w, victim, directDamage, rocket.Owner(), Launcher)
	if rocket.State.FuelMS > 0 {
		detonate(w, rocket)
	}
	settle(w, rocket)
}

// detonate is the part of a blast that clients predict, so that a rocket jump needs no correction.
func detonate(w *world, rocket *entity) {
	s := &rocket.State
	s.FuelMS, s.Vel = 0, geom.Vec3{}
	w.Effect(placed(Blast, s.Pos))
	for e, near := range caught(w, rocket) {
		away := chest(&e.State).Sub(s.Pos).Unit().Add(geom.Vec3{Z: 0.5}).Unit()
		e.State.Vel = limit(e.State.Vel.Add(away.Scale(blastPush*near)), 3*blastPush)
	}
}

// settle is the server's part of a blast, once a rocket has gone off: the damage, and the shooter's verdict.
func settle(w *world, rocket *entity) {
	if rocket.State.FuelMS > 0 || rocket.State.settled {
		return
	}
	rocket.State.settled = true
	w.Remove(rocket)
	w.Impact(rocket, nil, "", 0)
	for e, near := range caught(w, rocket) {
		if e.Owner() == rocket.Owner() {
			near /= 2
		}
		w.Impact(rocket, e, "blast", hurt(w, e, int(math.Ceil(near*blastDamage)), rocket.Owner(), Launcher))
	}
}

// caught visits those whom a blast reaches, each with a nearness from 1 down to 0. It spares the shooter's
// teammates, but not the shooter.
func caught(w *world, rocket *entity) iter.Seq2[*entity, float64] {
	return func(yield func(*entity, float64) bool) {
		at := rocket.State.Pos
		for e := range w.All() {
			s := &e.State
			near := 1 - chest(s).Dist(at)/BlastRadius
			if near <= 0 || !s.Alive() || s.Allied(&rocket.State) && e.Owner() != rocket.Owner() {
				continue
			}
			if _, sheltered := obstruction(w, lagcomp.Between(at, chest(s))); !sheltered && !yield(e, near) {
				return
			}
		}
	}
}
