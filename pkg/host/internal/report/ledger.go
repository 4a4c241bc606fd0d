package report

import (
	"hash/maphash"
	"math"
)

const (
	shotsPerPage = 64
	maxPages     = 1 << 18 // 16 million shots in about 45 MB
)

var nameSeed = maphash.MakeSeed()

// ledger pairs the server's record of a shot with the client's, in either order, so that the shot
// counts once. It keeps balances, not flags, since another run of the server uses the same names.
type ledger struct {
	pages      map[pageKey]*[shotsPerPage]entry
	unanswered int // fired, with a verdict in no log
	unpaired   int // clients' records that came when the ledger was full
}

type pageKey struct{ shooter, page uint64 }

type entry struct {
	lead int8 // the server's verdicts, less the client's
	open int8 // times fired, less times counted
}

func (l *ledger) entry(s *shot) *entry {
	key := pageKey{maphash.String(nameSeed, s.shooter), s.number / shotsPerPage}
	page := l.pages[key]
	if page == nil {
		if len(l.pages) == maxPages {
			return nil
		}
		page = new([shotsPerPage]entry)
		put(&l.pages, key, page)
	}
	return &page[s.number%shotsPerPage]
}

// judged enters the server's verdict and says whether the shot is new.
func (l *ledger) judged(s *shot) bool {
	e := l.entry(s)
	return e == nil || l.answer(e, 1)
}

// told enters the verdict that a client received and says whether the shot is new.
func (l *ledger) told(s *shot) bool {
	e := l.entry(s)
	if e == nil {
		l.unpaired++
		return false
	}
	return l.answer(e, -1)
}

func (l *ledger) fired(s *shot) {
	if e := l.entry(s); e != nil {
		l.moveOpen(e, 1)
	}
}

func (l *ledger) answer(e *entry, side int) bool {
	isNew := int(e.lead)*side >= 0
	e.lead = saturate(int(e.lead) + side)
	if isNew {
		l.moveOpen(e, -1)
	}
	return isNew
}

func (l *ledger) moveOpen(e *entry, by int) {
	l.unanswered -= int(max(e.open, 0))
	e.open = saturate(int(e.open) + by)
	l.unanswered += int(max(e.open, 0))
}

func saturate(n int) int8 { return int8(min(max(n, math.MinInt8), math.MaxInt8)) }
