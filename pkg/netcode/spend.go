package netcode

import (
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// spend is a call of [Weapon.Fire] that a shot owes. It falls due with the first input that is sampled after
// the shot, and so is on time whenever that input is: both sides make it in the same tick.
type spend struct {
	shot   uint32
	weapon int
	due    wire.Tick
	madeAt wire.Tick // on the server, once it has been; in a forecast, for this replay
}

func newSpend(shot *wire.Shot, inputDelay wire.Tick) spend {
	return spend{shot: shot.Number, weapon: shot.Weapon, due: shot.View.Own.Floor() + 2 + inputDelay}
}

// shownBy reports whether a snapshot's state has it, given the last shot that the server then had.
func (s *spend) shownBy(tick wire.Tick, lastShot uint32) bool {
	return s.due <= tick && s.shot <= lastShot
}

// makeSpends makes those that are due by a tick, and reports whether there were any.
func makeSpends[S any](spends []spend, weapons []Weapon[S], tick wire.Tick, state *S) (made bool) {
	for i := range spends {
		if s := &spends[i]; s.madeAt == 0 && s.due <= tick {
			weapons[s.weapon].Fire(state)
			s.madeAt, made = tick, true
		}
	}
	return made
}

// refunds reports whether a shot that is refused for a reason takes nothing from its shooter. Any other
// was fired, as far as its client can tell.
func refunds(reason lagcomp.Reason) bool {
	return reason == lagcomp.ShooterDead || reason == lagcomp.WeaponNotReady
}
