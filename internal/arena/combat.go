package arena

import (
	"math"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// The weapons, for [netcode.Sight.ShootWith].
const (
	Rifle = iota
	Launcher
	Knife
)

const (
	rocketSpeed = 18
	// A rocket's Health is its fuel, in tenths of a second.
	rocketFuel   = 40
	fuseDistance = 0.7
	// BlastRadius is how far a rocket hurts, in metres.
	BlastRadius = 3
	blastDamage = 60
	knifeReach  = 1.6
	knifeDamage = 50
	respawnTime = 2 * time.Second
)

var weapons = []netcode.Weapon[State]{
	Rifle:    {Name: "rifle", Range: 200, Cooldown: 120 * time.Millisecond},
	Launcher: {Name: "launcher", Cooldown: 800 * time.Millisecond, Launch: launchRocket},
	Knife:    {Name: "knife", Range: knifeReach, Cooldown: 500 * time.Millisecond},
}

var rifleDamage = map[string]int{"head": 25, "torso": 12, "arm": 8, "leg": 8}

func launchRocket(_ *State, origin, dir geom.Vec3) State {
	return State{Kind: Rocket, Pos: origin, Vel: dir.Scale(rocketSpeed), Health: rocketFuel}
}

// fly is predicted by every client, so it meets only what they all know: walls, the floor and the door.
func (m *match) fly(w *world, e *entity) {
	s := &e.State
	path := lagcomp.Between(s.Pos, s.Pos.Add(s.Vel.Scale(w.Dt())))
	full := path.Range
	meet := func(shape lagcomp.Shape) {
		if distance, hit := shape.Intersect(path); hit {
			path.Range = max(distance-0.05, 0)
		}
	}
	if w.Level() != Open {
		for _, wall := range w.Walls() {
			meet(wall)
		}
		meet(doorShape(doorAt(w.Time())))
		meet(lagcomp.Box("floor", geom.Vec3{X: -Extent, Y: -Extent, Z: -1}, geom.Vec3{X: Extent, Y: Extent}))
	}
	s.Pos = path.At(path.Range)
	const tenth = 100 * time.Millisecond
	if w.Time()%tenth < time.Duration(math.Round(w.Dt()*float64(time.Second))) {
		s.Health--
	}
	if path.Range < full || s.Health <= 0 {
		m.explode(w, e)
	}
}

// fuse sets a rocket off beside anyone but its owner. Only the server knows where they are now.
func (m *match) fuse(w *world, rocket *entity) {
	s := &rocket.State
	path := lagcomp.Between(s.Pos.Sub(s.Vel.Scale(w.Dt())), s.Pos)
	for e := range w.All() {
		if !e.State.Alive() || e.Owner() == rocket.Owner() {
			continue
		}
		body := lagcomp.Capsule("", e.State.Pos, Eye(&e.State), fuseDistance)
		if distance, hit := body.Intersect(path); hit {
			s.Pos = path.At(distance)
			m.explode(w, rocket)
			return
		}
	}
}

func (m *match) explode(w *world, rocket *entity) {
	at := rocket.State.Pos
	w.Remove(rocket)
	w.Effect(State{Kind: Blast, Pos: at})
	m.blasts = append(m.blasts[:min(len(m.blasts), maxBlasts)], blast{at, rocket.Owner()})
}

// maxBlasts bounds the list on a client, which never empties it.
const maxBlasts = 256

type blast struct {
	at    geom.Vec3
	owner wire.PlayerID
}

func (m *match) splash(w *world, b blast) {
	sight := lagcomp.Caster{Walls: w.Walls()}
	for e := range w.All() {
		chest := e.State.Pos.Add(geom.Vec3{Z: 1})
		if near := 1 - chest.Dist(b.at)/BlastRadius; near > 0 && e.State.Alive() && sight.Clear(b.at, chest) {
			m.hurt(w, e, int(math.Ceil(near*blastDamage)), b.owner, Launcher)
		}
	}
}

func (m *match) shot(w *world, shot *netcode.Shot[State]) {
	switch shot.Weapon {
	case Rifle:
		w.Effect(State{Kind: Tracer, Pos: shot.Ray.Origin, End: shot.Ray.At(shot.Ray.Range), Shooter: int(shot.Player.ID)})
		if shot.Target != nil {
			shot.Damage = m.hurt(w, shot.Target, rifleDamage[shot.Part], shot.Player.ID, Rifle)
		}
	case Knife:
		// The swing fills a ball in front of the shooter, and is tested on the rewound bones.
		centre, sight := shot.Ray.At(knifeReach/2), lagcomp.Caster{Walls: w.Walls()}
		for e, shapes := range shot.Rewound() {
			for i := range shapes {
				if shapes[i].Distance(centre) <= knifeReach/2 && sight.Clear(shot.Ray.Origin, shapes[i].A) {
					shot.Damage += m.hurt(w, e, knifeDamage, shot.Player.ID, Knife)
					break
				}
			}
		}
	}
}

// hurt returns the damage done.
func (m *match) hurt(w *world, victim *entity, damage int, by wire.PlayerID, weapon int) int {
	s := &victim.State
	if w.Level() == Open {
		return 0
	}
	damage = min(damage, s.Health)
	if s.Health -= damage; s.Health > 0 {
		return damage
	}
	s.Vel, s.respawnAt = geom.Vec3{}, w.Tick()+wire.Tick(respawnTime.Seconds()/w.Dt())
	if killer := w.Avatar(by); killer != nil && killer != victim {
		killer.State.Score = min(killer.State.Score+1, maxScore)
		m.scoreboard.State.Score = min(m.scoreboard.State.Score+1, maxScore)
	}
	// The feed is a nicety: if it cannot be queued, the kill still stands.
	_ = Killed.Send(w.ToAll(), Kill{int(by), int(victim.Owner()), weapon})
	return damage
}
