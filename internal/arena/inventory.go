package arena

import (
	"math"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Gear is something that a player can carry. A weapon's is its number for [netcode.Sight.ShootWith].
type Gear = int

// The gear.
const (
	Rifle Gear = iota
	Launcher
	Knife
	Shotgun
	Medkit

	lastWeapon = Shotgun
)

// Item is one place in an inventory.
type Item struct {
	Gear  Gear
	Count int // the rounds in a weapon's magazine, or the number of medkits
}

func (it *Item) fields(f *wire.Fields) {
	f.Int("gear", &it.Gear, 0, Medkit)
	f.Int("count", &it.Count, 0, 99)
}

// Magazine is how a weapon is loaded. Nobody runs out of magazines.
type Magazine struct {
	Rounds int // 0 for the knife
	Reload time.Duration
}

// Magazines has one for each weapon.
var Magazines = [...]Magazine{
	Rifle:    {40, time.Second},
	Launcher: {4, 2 * time.Second},
	Knife:    {},
	Shotgun:  {6, 1500 * time.Millisecond},
}

const (
	maxMedkits    = 2
	medkitHealth  = 50
	supplyReach   = 1.2
	restockPeriod = 15 * time.Second
)

// Count returns the rounds in a weapon's magazine, or the number of medkits carried.
func (s *State) Count(gear Gear) int {
	if item := s.item(gear); item != nil {
		return item.Count
	}
	return 0
}

func (s *State) item(gear Gear) *Item {
	for i := range s.Inventory {
		if s.Inventory[i].Gear == gear {
			return &s.Inventory[i]
		}
	}
	return nil
}

// equip gives a player what they spawn with.
func (s *State) equip() {
	s.Inventory, s.ReloadMS = s.Inventory[:0], 0
	for weapon, magazine := range Magazines {
		s.Inventory = append(s.Inventory, Item{weapon, magazine.Rounds})
	}
}

// Ready reports whether a player holds a weapon, and it is loaded.
func (s *State) Ready(weapon Gear) bool {
	return s.Weapon == weapon && s.ReloadMS == 0 && (Magazines[weapon].Rounds == 0 || s.Count(weapon) > 0)
}

func ready(weapon Gear) func(*State) bool { return func(s *State) bool { return s.Ready(weapon) } }

func spendRound(weapon Gear) func(*State) {
	return func(s *State) {
		if item := s.item(weapon); item != nil && !s.Endless {
			item.Count = max(item.Count-1, 0)
		}
	}
}

func tickMS(w *world) int { return int(math.Round(w.Dt() * 1000)) }

// handle changes, reloads and uses gear. A change of weapon calls a reload off, and an empty magazine starts one.
func handle(w *world, s *State, in Input) {
	if in.Weapon != s.Weapon {
		s.Weapon, s.ReloadMS = in.Weapon, 0
	}
	switch held, magazine := s.item(s.Weapon), Magazines[s.Weapon]; {
	case held == nil:
	case s.ReloadMS > 0:
		if s.ReloadMS = max(s.ReloadMS-tickMS(w), 0); s.ReloadMS == 0 {
			held.Count = magazine.Rounds
		}
	case held.Count < magazine.Rounds && (in.Reload || held.Count == 0):
		s.ReloadMS = int(magazine.Reload.Milliseconds())
	}
	if kits := s.item(Medkit); in.Heal && kits != nil && s.Health < MaxHealth {
		s.Health = min(s.Health+medkitHealth, MaxHealth)
		if kits.Count--; kits.Count == 0 {
			s.Inventory = slices.DeleteFunc(s.Inventory, func(it Item) bool { return it.Gear == Medkit })
		}
	}
}

// depot is a place where a medkit appears.
type depot struct {
	at        geom.Vec3
	supply    *entity
	restockAt time.Duration
}

// serve restocks the depot, or hands its medkit to a player who is there and has room.
func (d *depot) serve(w *world) {
	if d.supply == nil {
		if w.Time() >= d.restockAt {
			d.supply = w.Spawn(placed(Supply, d.at))
		}
		return
	}
	for e := range w.All() {
		s := &e.State
		if s.Kind != Player || !s.Alive() || s.Pos.Dist(d.at) > supplyReach || s.Count(Medkit) == maxMedkits {
			continue
		}
		if s.item(Medkit) == nil {
			s.Inventory = append(s.Inventory, Item{Gear: Medkit})
		}
		s.item(Medkit).Count++
		w.Remove(d.supply)
		d.supply, d.restockAt = nil, w.Time()+restockPeriod
		return
	}
}
