// Package report turns shot logs into a summary, as text, JSON or a page,
// and follows logs as they grow. docs/report.md describes what it shows.
package report

import (
	"io"
	"math"
	"strings"

	"github.com/hindsight/hindsight/pkg/lagcomp"
)

const (
	maxShooters = 20_000
	maxKinds    = 64
	maxOutcomes = 64
	maxNotes    = 20
	// others stands for every name that came after a table was full.
	others = "(others)"
)

// Summary adds up logs in bounded memory. The zero value is ready to use. It is for one goroutine.
type Summary struct {
	// Shots counts each shot that has a verdict once, however many logs tell of it.
	Shots, Hits, Misses, Refused int

	// SkipDamaged makes Read count and name a damaged record instead of stopping at it.
	SkipDamaged bool
	// ListShots keeps a sample of shots for WriteHTML. Set it before the first Read.
	ListShots bool

	shooters map[string]*tally
	outcomes map[outcome]*int
	ledger   ledger
	list     shotList

	// Only the server's records say how a shot was judged.
	launches        int
	armoury         armoury
	serverShots     int
	methods         methods
	kinds           map[string]*methods
	roundTrips      [len(roundTripEdges)]methods
	rewinds         histogram
	grantedByRewind int
	behindCover     int

	dropped, skipped int
	notes            []string
	notesLeftOut     int
}

// Read adds one log, which may be the server's, a client's or a mixture. The name is for messages.
// After an error the summary may hold part of the log.
func (s *Summary) Read(name string, r io.Reader) error {
	return readLog(name, r, s)
}

func (s *Summary) record(f *fields) error {
	_, _, err := s.add(f)
	return err
}

// add also returns the record's shot, and whether this is the first word of its verdict.
func (s *Summary) add(f *fields) (sh shot, isNew bool, err error) {
	switch string(unquote(f.Msg)) {
	case "shot", "launch":
		if sh, err = f.decodeShot(true); err == nil {
			s.armoury.add(&sh)
			if isNew = s.ledger.judged(&sh); sh.Verdict == launched {
				break
			}
			s.addJudgement(&sh)
			if s.ListShots {
				s.list.offer(&sh, f, true)
			}
		}
	case "impact":
		if sh, err = f.decodeShot(true); err == nil {
			s.armoury.impact(&sh)
		}
	case "verdict":
		// A client that lost its connection knows nothing of the shot, and the server's log may have its verdict.
		if sh, err = f.decodeShot(true); err == nil && sh.Reason != string(lagcomp.ConnectionLost) {
			isNew = s.ledger.told(&sh)
			if isNew && s.ListShots && sh.Verdict != launched {
				s.list.offer(&sh, f, false)
			}
		}
	case "fired":
		if sh, err = f.decodeShot(false); err == nil {
			s.ledger.fired(&sh)
		}
	case "room_opened":
		if s.ListShots {
			s.list.openRoom(f)
		}
	case "log_dropped":
		var d decoder
		d.need("records", f.Records)
		s.dropped += int(min(d.count("records", f.Records), math.MaxInt32))
		err = d.err
	}
	if isNew && sh.Verdict != launched {
		s.addVerdict(&sh)
	} else if isNew {
		s.launches++
	}
	return sh, isNew, err
}

func (s *Summary) addVerdict(sh *shot) {
	total := s.total()
	total.add(sh.Verdict)
	s.Shots, s.Hits, s.Misses, s.Refused = total.Shots, total.Hits, total.Misses, total.Refused
	slot(&s.shooters, sh.shooter, others, maxShooters).add(sh.Verdict)
	*slot(&s.outcomes, sh.outcome, outcome{sh.Verdict, others}, maxOutcomes)++
}

func (s *Summary) total() tally { return tally{s.Shots, s.Hits, s.Misses, s.Refused} }

func (s *Summary) addJudgement(sh *shot) {
	s.serverShots++
	if sh.Verdict != refused && !math.IsNaN(sh.rewind) {
		s.rewinds.add(sh.rewind)
	}
	s.grantedByRewind += oneIf(sh.Verdict == hit && sh.present == miss)
	s.behindCover += oneIf(sh.Verdict == hit && sh.behindCover)
	if sh.Verdict != refused && (sh.present == "" || sh.byTimestamp == "") {
		return
	}
	s.methods.add(sh)
	slot(&s.kinds, kindOf(sh.shooter), others, maxKinds).add(sh)
	for band := len(roundTripEdges) - 1; band >= 0; band-- {
		if sh.rtt >= float64(roundTripEdges[band]) {
			s.roundTrips[band].add(sh)
			break
		}
	}
}

func (s *Summary) damaged(err error) error {
	if !s.SkipDamaged {
		return err
	}
	s.skipped++
	s.note(err.Error())
	return nil
}

func (s *Summary) note(text string) {
	if len(s.notes) == maxNotes {
		s.notesLeftOut++
		return
	}
	s.notes = append(s.notes, text)
}

// kindOf drops the number that the server puts after a name.
func kindOf(shooter string) string {
	stem := strings.TrimRight(shooter, "0123456789")
	if len(stem) > 1 && len(stem) < len(shooter) && strings.HasSuffix(stem, "-") {
		return stem[:len(stem)-1]
	}
	return shooter
}

// slot finds or makes a key's value. Once the table is full, new keys share the overflow's.
func slot[K comparable, V any](table *map[K]*V, key, overflow K, limit int) *V {
	value := (*table)[key]
	if value == nil && len(*table) >= limit {
		key, value = overflow, (*table)[overflow]
	}
	if value == nil {
		value = new(V)
		put(table, key, value)
	}
	return value
}

// put makes the table on first use, which keeps zero values usable.
func put[K comparable, V any](table *map[K]V, key K, value V) {
	if *table == nil {
		*table = map[K]V{}
	}
	(*table)[key] = value
}
