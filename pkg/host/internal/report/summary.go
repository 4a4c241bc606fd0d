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
	// Viewer is the URL that the page links recorded shots to.
	Viewer string

	shooters map[string]*tally
	outcomes map[outcome]*outcomeTally
	ledger   ledger
	list     shotList

	// Only the server's records say how a shot was judged.
	launches        int
	armoury         armoury
	server          tally
	maxRewinds      map[string]float64 // by room
	methods         methods
	kinds           map[string]*methods
	roundTrips      bands
	series          map[series]*bands
	rewinds         histogram
	grantedByRewind int
	behindCover     int
	stoppedAsWide   int
	reported        int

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

// add also returns the record's shot, and whether this is the first word of its verdict or impact.
func (s *Summary) add(f *fields) (sh shot, isNew bool, err error) {
	switch msg := string(unquote(f.Msg)); msg {
	case "shot", "launch":
		if sh, err = f.decodeShot(true); err == nil {
			isNew = s.addJudged(&sh, f)
		}
	case "verdict":
		// A client that lost its connection knows nothing of the shot, and the server's log may have its verdict.
		if sh, err = f.decodeShot(true); err == nil && sh.Reason != string(lagcomp.ConnectionLost) {
			isNew = s.addTold(&sh, f)
		}
	case "impact", "impact_verdict":
		if sh, err = f.decodeShot(true); err == nil {
			isNew = s.addImpact(&sh, f, msg == "impact")
		}
	case "fired":
		if sh, err = f.decodeShot(false); err == nil {
			s.ledger.fired(&sh)
		}
	case "room_opened":
		s.openRoom(f)
	case "level_changed":
		if s.ListShots {
			s.list.scenery.setWalls(f)
		}
	case "level_patch":
		if s.ListShots {
			s.list.scenery.addPatch(f)
		}
	case "recording", "recording_failed":
		if s.ListShots {
			s.list.recordings.note(f)
		}
	case "log_dropped":
		var d decoder
		d.need("records", f.Records)
		s.dropped += int(min(d.count("records", f.Records), math.MaxInt32))
		err = d.err
	}
	return sh, isNew, err
}

func (s *Summary) openRoom(f *fields) {
	room := looseText(f.Room)
	if delete(s.maxRewinds, room); len(s.maxRewinds) < maxRooms {
		put(&s.maxRewinds, room, looseMeasure(f.MaxRewind))
	}
	if s.ListShots {
		s.list.scenery.setWalls(f)
		s.list.recordings.note(f)
	}
}

// addJudged takes the server's record of a shot or a launch.
func (s *Summary) addJudged(sh *shot, f *fields) (isNew bool) {
	if limit, ok := s.maxRewinds[string(unquote(f.Room))]; ok {
		sh.maxRewind = limit
	}
	if isNew = s.ledger.judged(sh); isNew {
		s.addVerdict(sh)
	}
	if s.armoury.add(sh); sh.Verdict != launched {
		s.addJudgement(sh)
	}
	if s.ListShots {
		s.list.offer(sh, f, true)
	}
	return isNew
}

// addTold takes the verdict that a client received.
func (s *Summary) addTold(sh *shot, f *fields) (isNew bool) {
	if isNew = s.ledger.told(sh); isNew {
		if s.addVerdict(sh); s.ListShots {
			s.list.offer(sh, f, false)
		}
	}
	return isNew
}

// addImpact passes over a client's impacts once there is a server's log, which has them all.
func (s *Summary) addImpact(sh *shot, f *fields, fromServer bool) (isNew bool) {
	if sh.impact = true; fromServer {
		s.armoury.impact(sh)
	}
	if s.ListShots {
		s.list.addImpact(sh, f, fromServer)
	}
	return fromServer || len(s.armoury.weapons) == 0
}

func (s *Summary) addVerdict(sh *shot) {
	if sh.Verdict == launched {
		s.launches++
		return
	}
	total := s.total()
	total.add(sh.Verdict)
	s.Shots, s.Hits, s.Misses, s.Refused = total.Shots, total.Hits, total.Misses, total.Refused
	slot(&s.shooters, sh.shooter, others, maxShooters).add(sh.Verdict)
	s.outcome(sh).shots++
}

func (s *Summary) outcome(sh *shot) *outcomeTally {
	return slot(&s.outcomes, sh.outcome, outcome{sh.Verdict, others}, maxOutcomes)
}

func (s *Summary) total() tally { return tally{s.Shots, s.Hits, s.Misses, s.Refused} }

func (s *Summary) addJudgement(sh *shot) {
	if s.server.add(sh.Verdict); sh.Verdict == refused {
		s.outcome(sh).add(sh)
	} else if !math.IsNaN(sh.rewind) {
		s.rewinds.add(sh.rewind)
	}
	s.grantedByRewind += oneIf(sh.granted())
	s.behindCover += oneIf(sh.Verdict == hit && sh.behindCover)
	s.stoppedAsWide += oneIf(sh.shortfall == byCover)
	if sh.Reason == "reported" {
		s.reported++
		return
	}
	if sh.Verdict != refused && (sh.present == "" || sh.byTimestamp == "") {
		return
	}
	kind := kindOf(sh.shooter)
	s.methods.add(sh)
	slot(&s.kinds, kind, others, maxKinds).add(sh)
	s.roundTrips.add(sh)
	slot(&s.series, series{kind, sh.weapon}, series{Kind: others}, maxKinds).add(sh)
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
