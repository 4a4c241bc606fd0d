package report

import "math"

const (
	maxWeapons = 64
	// maxFlights is how many later launches an impact may come after, at least.
	maxFlights = 1 << 16
	maxDamage  = 1 << 40
)

// weaponTally counts every pull of one weapon's trigger, launches included.
type weaponTally struct {
	tally
	Launches int `json:"launches"`
	// NoImpact is the launches that are neither hits nor misses, since no record says how they ended.
	NoImpact int   `json:"no_impact"`
	Damage   int64 `json:"damage"`
}

// flight is a launch, and the best that its impacts have done so far.
type flight struct {
	weapon  *weaponTally
	verdict verdict
}

type flightKey struct {
	shooter string
	number  uint64
}

// armoury adds up the server's records by weapon. Clients' records do not name one.
type armoury struct {
	weapons       map[string]*weaponTally
	recent, older map[flightKey]*flight
	landed        int // launches with an impact
	struck        int // those of them that hit
}

func (a *armoury) add(s *shot) {
	if s.Verdict == launched {
		a.launch(s)
		return
	}
	weapon := slot(&a.weapons, s.weapon, others, maxWeapons)
	weapon.add(s.Verdict)
	weapon.addDamage(s)
}

func (a *armoury) launch(s *shot) *flight {
	if len(a.recent) == maxFlights {
		a.recent, a.older = nil, a.recent
	}
	f := &flight{weapon: slot(&a.weapons, s.weapon, others, maxWeapons), verdict: launched}
	f.weapon.Shots++
	f.weapon.Launches++
	f.weapon.NoImpact++
	put(&a.recent, flightKey{s.shooter, s.number}, f)
	return f
}

// impact settles a launch. However many impacts it has, it is one hit or one miss.
func (a *armoury) impact(s *shot) {
	key := flightKey{s.shooter, s.number}
	f := a.recent[key]
	if f == nil {
		f = a.older[key]
	}
	if f == nil {
		f = a.launch(s) // the log starts after the launch
	}
	if f.verdict == launched {
		f.weapon.NoImpact--
		f.weapon.Misses++
		f.verdict = miss
		a.landed++
	}
	if f.verdict == miss && s.Verdict == hit {
		f.weapon.Misses--
		f.weapon.Hits++
		f.verdict = hit
		a.struck++
	}
	f.weapon.addDamage(s)
}

func (w *weaponTally) addDamage(s *shot) {
	if !math.IsNaN(s.damage) {
		w.Damage += int64(min(max(s.damage, -maxDamage), maxDamage))
	}
}
