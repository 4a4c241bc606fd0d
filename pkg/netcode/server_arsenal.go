package netcode

import (
	"slices"

	"github.com/hindsight/hindsight/pkg/wire"
)

// arsenal is what one player's shots have used up. Times are on the shooter's own timeline.
type arsenal struct {
	readyAt []wire.Instant // by weapon
	spends  []spend        // of Weapon.Fire, for as long as the history goes back

	// What Game.Shot did to the shooter's fields, by the tick in which it ran; and by weapon, what it did
	// the last time that the weapon was ready in the present too.
	spent     tickRing
	costs     [][]int32
	unknownAt wire.Tick // the last tick in which a shot's cost could not be told
}

func newArsenal(weapons int, ticks wire.Tick, width int) arsenal {
	return arsenal{readyAt: make([]wire.Instant, weapons), spent: newTickRing(ticks, width), costs: make([][]int32, weapons)}
}

// cool starts a weapon's cooldown. Part of it may already have run, as it has for a held trigger.
func (a *arsenal) cool(weapon int, at, cooldown, catchUp wire.Instant) {
	a.readyAt[weapon] = max(a.readyAt[weapon], at-catchUp) + cooldown
}

// refund calls off a shot's spend, unless it has been made.
func (a *arsenal) refund(shot uint32) {
	a.spends = slices.DeleteFunc(a.spends, func(s spend) bool { return s.shot == shot && s.madeAt == 0 })
}

// spentIn reports whether a spend was made in a tick.
func (a *arsenal) spentIn(tick wire.Tick) bool {
	return slices.ContainsFunc(a.spends, func(s spend) bool { return s.madeAt == tick })
}

// forget drops the spends that no shot can be from before, and those that found no avatar.
func (a *arsenal) forget(present wire.Tick, hasAvatar bool) {
	a.spends = slices.DeleteFunc(a.spends, func(s spend) bool {
		return s.madeAt == 0 && s.due <= present && !hasAvatar || s.madeAt != 0 && s.madeAt < present-2*a.spent.size()
	})
}

// learn notes what a weapon's shot did to its shooter.
func (a *arsenal) learn(weapon int, before, after []int32) {
	a.costs[weapon] = a.costs[weapon][:0]
	for i := range before {
		a.costs[weapon] = append(a.costs[weapon], after[i]-before[i])
	}
}

// spend charges a shot at its weapon's last known cost.
func (a *arsenal) spend(weapon int, tick wire.Tick) {
	if a.costs[weapon] == nil {
		a.unknownAt = tick
		return
	}
	total, ok := a.spent.get(tick)
	if !ok {
		total = a.spent.put(tick)
		clear(total)
	}
	for i, change := range a.costs[weapon] {
		total[i] += change
	}
}

// spentAfter sums what the shots applied after a tick have spent, and reports whether that is known. The
// present tick's always count, since they are not in the history yet.
func (a *arsenal) spentAfter(tick, present wire.Tick, total []int32) bool {
	clear(total)
	from := min(tick+1, present)
	for tick := from; tick <= present; tick++ {
		if spent, ok := a.spent.get(tick); ok {
			for i, change := range spent {
				total[i] += change
			}
		}
	}
	return a.unknownAt < from
}
