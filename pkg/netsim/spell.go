package netsim

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// Spells describes trouble that comes back and lasts a time, however many packets are sent
// meanwhile. The zero value never happens.
type Spells struct {
	// Every is the mean time from one start to the next, which varies by half of it either way.
	Every time.Duration

	// Each spell's length is uniform from Shortest to Longest, which is at most half of Every.
	Shortest, Longest time.Duration
}

func (s Spells) valid() bool {
	return s == Spells{} || 0 < s.Shortest && s.Shortest <= s.Longest && s.Longest <= s.Every/2 && s.Every <= 24*time.Hour
}

func (s Spells) describe() string {
	if s.Shortest == s.Longest {
		return fmt.Sprintf("%v about every %v", s.Longest, s.Every)
	}
	return fmt.Sprintf("%v to %v about every %v", s.Shortest, s.Longest, s.Every)
}

// spellSchedule draws one link's spells. Its random source is its own, so that they fall at the
// same times whatever is sent.
type spellSchedule struct {
	random     *rand.Rand
	spells     Spells
	start, end time.Duration // of the present or next spell
}

// remaining returns how much is left at now of a spell, or 0 outside one.
func (s *spellSchedule) remaining(now time.Duration, spells Spells) time.Duration {
	const skippedAfter = 1000 // spells in a silence, which are not worth drawing one by one
	if spells != s.spells || now-s.end > skippedAfter*spells.Every {
		s.spells, s.start, s.end = spells, now, now
	}
	if spells.Every == 0 {
		return 0
	}
	for s.end <= now {
		s.start += uniform(s.random, spells.Every/2, spells.Every*3/2)
		s.end = s.start + uniform(s.random, spells.Shortest, spells.Longest)
	}
	if now < s.start {
		return 0
	}
	return s.end - now
}

func uniform(random *rand.Rand, low, high time.Duration) time.Duration {
	return low + time.Duration(random.Int64N(int64(high-low)+1))
}
