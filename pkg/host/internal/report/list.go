package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

const (
	listBudget   = 7 << 20
	maxShotBytes = 32 << 10
	// maxImpacts is how many of one launch are listed.
	maxImpacts = 16
)

// shotList keeps the shots that the page lists. When they outgrow the budget it drops half of the
// bulkiest class, so the commonplace is thinned evenly over the whole log and the rare is kept whole.
type shotList struct {
	classes    map[class]*sample
	bytes      int
	offered    int
	fromServer bool
	dice       rand.PCG // unseeded, so that a log always gives the same page

	scenery    scenery
	recordings recordings
	launches   map[flightKey]*keptShot // those that are kept, for their impacts to find
}

type class struct {
	outcome
	BehindCover bool `json:"behindCover"`
}

type sample struct {
	seen, bytes int
	halvings    int
	shots       []*keptShot
}

type keptShot struct {
	order int
	lives int // how many halvings it survives
	json  json.RawMessage

	// These are for a launch.
	key     flightKey
	sample  *sample
	impacts []json.RawMessage
}

// listedShot is a shot as the page's script gets it.
type listedShot struct {
	class
	Time      string      `json:"time,omitempty"`
	Room      string      `json:"room,omitempty"`
	Shooter   string      `json:"shooter"`
	Number    uint64      `json:"shot"`
	Weapon    string      `json:"weapon,omitempty"`
	Target    string      `json:"target,omitempty"`
	Why       string      `json:"why"`
	Remedy    string      `json:"remedy,omitempty"`
	Granted   bool        `json:"granted,omitempty"`
	Stopped   bool        `json:"stopped,omitempty"`
	Hits      []listedHit `json:"hits,omitempty"`
	Level     string      `json:"level,omitempty"`
	Rewind    *float64    `json:"rewind,omitempty"`
	RoundTrip *float64    `json:"rtt,omitempty"`
	Present   verdict     `json:"present,omitempty"`
	Timestamp verdict     `json:"timestamp,omitempty"`
	Recording string      `json:"recording,omitempty"`
	Map       *int        `json:"map,omitempty"`
	geometry
}

// offer lists clients' verdicts only until the server's first record, since those have the geometry.
func (l *shotList) offer(s *shot, f *fields, fromServer bool) {
	if fromServer && !l.fromServer {
		l.classes, l.launches, l.bytes, l.fromServer = nil, nil, 0, true
	}
	if fromServer != l.fromServer {
		return
	}
	c := class{s.outcome, s.Verdict == hit && s.behindCover}
	into := slot(&l.classes, c, class{outcome: outcome{s.Verdict, others}}, maxOutcomes)
	into.seen++
	key := flightKey{s.shooter, s.number}
	delete(l.launches, key) // another run's
	l.offered++
	// A stride would fall into step with bots that fire in turn; dice do not.
	lives := bits.TrailingZeros64(l.dice.Uint64())
	if lives < into.halvings {
		return
	}
	kept := &keptShot{order: l.offered, lives: lives, json: l.encode(c, s, f), key: key, sample: into}
	if into.shots = append(into.shots, kept); s.Verdict == launched {
		put(&l.launches, key, kept)
	}
	l.charge(into, kept.json)
}

// addImpact puts an impact with its launch, if that is listed.
func (l *shotList) addImpact(s *shot, f *fields, fromServer bool) {
	launch := l.launches[flightKey{s.shooter, s.number}]
	if launch == nil || fromServer != l.fromServer || len(launch.impacts) == maxImpacts {
		return
	}
	encoded := l.encode(class{outcome: s.outcome}, s, f)
	launch.impacts = append(launch.impacts, encoded)
	l.charge(launch.sample, encoded)
}

func (l *shotList) charge(into *sample, encoded []byte) {
	into.bytes += len(encoded)
	l.bytes += len(encoded)
	for l.bytes > listBudget {
		l.halveBulkiest()
	}
}

func (l *shotList) encode(c class, s *shot, f *fields) json.RawMessage {
	listed := listedShot{
		class: c, Time: looseText(f.TS), Room: looseText(f.Room), Shooter: s.shooter, Number: s.number,
		Weapon: looseText(f.Weapon), Target: looseText(f.TargetName), Why: why(s, f),
		Rewind: known(s.rewind), RoundTrip: known(s.rtt), Present: s.present, Timestamp: s.byTimestamp,
		Remedy: s.remedy(), Granted: s.granted(), Stopped: s.Reason == "stopped" || s.Reason == "blocked" || s.shortfall == byCover,
		Hits: f.listedHits(), Level: looseText(f.LevelHash), geometry: f.geometry(),
	}
	if !s.impact {
		listed.Recording = l.recordings[listed.Room]
	}
	if index, ok := l.scenery.roomMap[listed.Room]; ok {
		listed.Map = &index
	}
	encoded, err := json.Marshal(listed)
	if err != nil || len(encoded) > maxShotBytes {
		listed.geometry, listed.Hits = geometry{}, nil
		encoded, _ = json.Marshal(listed) // only strings and finite numbers are left
	}
	return encoded
}

func known(x float64) *float64 {
	if math.IsNaN(x) {
		return nil
	}
	return &x
}

func (l *shotList) halveBulkiest() {
	bulkiest := l.classes[slices.MaxFunc(l.sortedClasses(), func(a, b class) int {
		return cmp.Compare(l.classes[a].bytes, l.classes[b].bytes)
	})]
	bulkiest.halvings++
	bulkiest.shots = slices.DeleteFunc(bulkiest.shots, func(s *keptShot) bool {
		if s.lives >= bulkiest.halvings {
			return false
		}
		for _, encoded := range append(s.impacts, s.json) {
			bulkiest.bytes -= len(encoded)
			l.bytes -= len(encoded)
		}
		if l.launches[s.key] == s {
			delete(l.launches, s.key)
		}
		return true
	})
}

func (l *shotList) sortedClasses() []class {
	return slices.SortedFunc(maps.Keys(l.classes), func(a, b class) int {
		return cmp.Or(cmp.Compare(a.Verdict, b.Verdict), cmp.Compare(a.Reason, b.Reason), oneIf(a.BehindCover)-oneIf(b.BehindCover))
	})
}

// thinned tells how many of a class the list holds, for a class that it does not hold whole.
type thinned struct {
	class
	Listed int `json:"listed"`
	Shots  int `json:"shots"`
}

// contents gives the kept shots in the log's order, and what was left out.
func (l *shotList) contents() ([]json.RawMessage, []thinned) {
	var kept []*keptShot
	leftOut := []thinned{}
	for _, c := range l.sortedClasses() {
		s := l.classes[c]
		kept = append(kept, s.shots...)
		if len(s.shots) < s.seen {
			leftOut = append(leftOut, thinned{c, len(s.shots), s.seen})
		}
	}
	slices.SortFunc(kept, func(a, b *keptShot) int { return cmp.Compare(a.order, b.order) })
	shots := make([]json.RawMessage, len(kept))
	for i, s := range kept {
		if shots[i] = s.json; len(s.impacts) > 0 {
			impacts, _ := json.Marshal(s.impacts) // each has been through it already
			shots[i] = fmt.Appendf(nil, `%s,"impacts":%s}`, s.json[:len(s.json)-1], impacts)
		}
	}
	return shots, leftOut
}
