package wire

import "time"

// Tick counts the server's fixed steps. It never wraps.
type Tick int64

// Instant is a tick and a fraction of one, in units of 1/[OneTick].
type Instant int64

const fractionBits = 16

// OneTick is the length of a tick as an [Instant].
const OneTick Instant = 1 << fractionBits

// Instant returns the instant at which the tick's state holds.
func (t Tick) Instant() Instant { return Instant(t) << fractionBits }

// Floor returns the last tick at or before i.
func (i Instant) Floor() Tick { return Tick(i >> fractionBits) }

// Ceil returns the first tick at or after i.
func (i Instant) Ceil() Tick { return (i + OneTick - 1).Floor() }

// Fraction returns how far i is past its Floor, from 0 up to 1.
func (i Instant) Fraction() float64 { return float64(i&(OneTick-1)) / float64(OneTick) }

// Period is the length of a tick. It converts between instants and time since tick 0.
type Period time.Duration

// Instant converts a duration, rounding down.
func (p Period) Instant(d time.Duration) Instant {
	ticks, rest := d/time.Duration(p), d%time.Duration(p)
	if rest < 0 {
		ticks, rest = ticks-1, rest+time.Duration(p)
	}
	return Tick(ticks).Instant() + Instant(rest<<fractionBits/time.Duration(p))
}

// Duration converts an instant, rounding up so that [Period.Instant] gives it back.
func (p Period) Duration(i Instant) time.Duration {
	fraction := time.Duration(i & (OneTick - 1))
	return time.Duration(i.Floor())*time.Duration(p) +
		(fraction*time.Duration(p)+time.Duration(OneTick-1))>>fractionBits
}
