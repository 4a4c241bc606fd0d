package arena

import (
	"math"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// riflePenetration is how much wood the rifle goes through, in metres.
	riflePenetration = 0.3
	pelletDamage     = 9
	knifeDamage      = 50
	respawnTime      = 2 * time.Second
)

var weapons = []netcode.Weapon[State]{
	Rifle: {
		Name: "rifle", Range: 200, Cooldown: 120 * time.Millisecond, Penetration: riflePenetration, Resistance: resistance,
		Passes: (*State).Allied, Ready: ready(Rifle), Fire: spendRound(Rifle),
	},
	Launcher: {
		Name: "launcher", Cooldown: 800 * time.Millisecond, Launch: launchRocket, Strike: strike, Radius: 0.25, Rewind: 400 * time.Millisecond,
		Passes: (*State).Allied, Ready: ready(Launcher), Fire: spendRound(Launcher),
	},
	Knife: {
		Name: "knife", Range: 1.4, Radius: 0.4, Cooldown: 500 * time.Millisecond,
		Passes: (*State).Allied, Ready: ready(Knife),
	},
	Shotgun: {
		Name: "shotgun", Range: 40, Cooldown: 700 * time.Millisecond, Pellets: 10, Spread: 0.07,
		Passes: (*State).Allied, Ready: ready(Shotgun), Fire: spendRound(Shotgun),
	},
}

var rifleDamage = map[string]float64{"head": 25, "torso": 12, "arm": 8, "leg": 8}

// resistance lets a bullet through wood and glass. Anything else stops it, as a body does.
func resistance(shape lagcomp.Shape, thickness float64) float64 {
	switch {
	case startsWith(shape.Part, Wood):
		return thickness
	case startsWith(shape.Part, Glass):
		return thickness / 4
	}
	return riflePenetration
}

func applyShot(w *world, shot *netcode.Shot[State]) {
	if shot.Launched != nil {
		settle(w, shot.Launched) // at point-blank range it has gone off already
		return
	}
	if shot.Weapon != Knife {
		tracer := placed(Tracer, shot.Ray.Origin)
		tracer.End, tracer.Shooter, tracer.Weapon = shot.Ray.At(shot.Ray.Range), shot.Player.ID, shot.Weapon
		w.Effect(tracer)
	}
	for victim, hit := range shot.Hits() {
		hit.Damage = hurt(w, victim, damageOf(shot.Weapon, hit), shot.Player.ID, shot.Weapon)
	}
}

func damageOf(weapon Gear, hit *netcode.Hit) int {
	switch weapon {
	case Knife:
		return knifeDamage
	case Shotgun:
		return pelletDamage
	}
	return int(math.Ceil(rifleDamage[hit.Part] * hit.Power))
}

// hurt returns the damage done.
func hurt(w *world, victim *entity, damage int, by wire.PlayerID, weapon Gear) int {
	s := &victim.State
	if isOpen(w) || !s.Alive() {
		return 0
	}
	damage = min(damage, s.Health)
	if s.Health -= damage; s.Health > 0 {
		return damage
	}
	die(w, s)
	kill := Kill{Victim: victim.ID(), Weapon: weapon}
	if killer := w.Avatar(by); killer != nil {
		if kill.Killer = killer.ID(); killer != victim {
			score(w, &killer.State)
		}
		showDeath(w, victim, by)
	}
	// The feed is a nicety: if it cannot be queued, the kill still stands.
	_ = Killed.Send(w.ToAll(), kill)
	return damage
}

func die(w *world, s *State) {
	s.Health, s.Vel, s.ReloadMS, s.respawnAt = 0, geom.Vec3{}, 0, w.Tick()+wire.Tick(respawnTime.Seconds()/w.Dt())
	s.hasKillCam = false
	count(&s.Deaths)
}

func score(w *world, killer *State) {
	count(&killer.Kills)
	for e := range w.All() {
		if board := &e.State; board.Kind == Scoreboard {
			if killer.Team == Red {
				count(&board.RedKills)
			} else {
				count(&board.BlueKills)
			}
			return
		}
	}
}

func count(score *int) { *score = min(*score+1, maxScore) }
