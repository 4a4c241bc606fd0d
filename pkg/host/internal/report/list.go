package report

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// These keep the page under 10 MB whatever the log holds.
const (
	listBudget   = 7 << 20
	wallsBudget  = 1 << 20
	maxShotBytes = 32 << 10
	maxRooms     = 10_000
)

// shotList keeps the shots that the page lists. When they outgrow the budget it drops half of the
// bulkiest class, so the commonplace is thinned evenly over the whole log and the rare is kept whole.
type shotList struct {
	classes    map[class]*sample
	bytes      int
	offered    int
	fromServer bool
	dice       rand.PCG // unseeded, so that a log always gives the same page

	maps      []json.RawMessage // each different set of walls
	mapIndex  map[string]int
	wallBytes int
	roomMap   map[string]int
}

type class struct {
	outcome
	BehindCover bool `json:"behindCover"`
}

type sample struct {
	seen, bytes int
	halvings    int
	shots       []keptShot
}

type keptShot struct {
	order int
	lives int // how many halvings it survives
	json  json.RawMessage
}

// listedShot is a shot as the page's script gets it.
type listedShot struct {
	class
	Time      string   `json:"time,omitempty"`
	Room      string   `json:"room,omitempty"`
	Shooter   string   `json:"shooter"`
	Number    uint64   `json:"shot"`
	Weapon    string   `json:"weapon,omitempty"`
	Target    string   `json:"target,omitempty"`
	Why       string   `json:"why"`
	Rewind    *float64 `json:"rewind,omitempty"`
	RoundTrip *float64 `json:"rtt,omitempty"`
	Present   verdict  `json:"present,omitempty"`
	Timestamp verdict  `json:"timestamp,omitempty"`
	Map       *int     `json:"map,omitempty"`
	geometry
}

// offer lists clients' verdicts only until the server's first record, since those have the geometry.
func (l *shotList) offer(s *shot, f *fields, fromServer bool) {
	if fromServer && !l.fromServer {
		l.classes, l.bytes, l.fromServer = nil, 0, true
	}
	if fromServer != l.fromServer {
		return
	}
	c := class{s.outcome, s.Verdict == hit && s.behindCover}
	into := slot(&l.classes, c, class{outcome: outcome{s.Verdict, others}}, maxOutcomes)
	into.seen++
	l.offered++
	// A stride would fall into step with bots that fire in turn; dice do not.
	lives := bits.TrailingZeros64(l.dice.Uint64())
	if lives < into.halvings {
		return
	}
	encoded := l.encode(c, s, f)
	into.shots = append(into.shots, keptShot{l.offered, lives, encoded})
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
		geometry: f.geometry(),
	}
	if index, ok := l.roomMap[listed.Room]; ok {
		listed.Map = &index
	}
	encoded, err := json.Marshal(listed)
	if err != nil || len(encoded) > maxShotBytes {
		listed.geometry = geometry{}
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
	bulkiest.shots = slices.DeleteFunc(bulkiest.shots, func(s keptShot) bool {
		if s.lives >= bulkiest.halvings {
			return false
		}
		bulkiest.bytes -= len(s.json)
		l.bytes -= len(s.json)
		return true
	})
}

func (l *shotList) sortedClasses() []class {
	return slices.SortedFunc(maps.Keys(l.classes), func(a, b class) int {
		return cmp.Or(cmp.Compare(a.Verdict, b.Verdict), cmp.Compare(a.Reason, b.Reason), oneIf(a.BehindCover)-oneIf(b.BehindCover))
	})
}

// openRoom notes the walls for the room's later shots. Past the budget, shots are drawn without walls.
func (l *shotList) openRoom(f *fields) {
	room := looseText(f.Room)
	delete(l.roomMap, room)
	walls, err := json.Marshal(json.RawMessage(f.Walls))
	if err != nil || len(l.roomMap) == maxRooms {
		return
	}
	index, ok := l.mapIndex[string(walls)]
	if !ok {
		if l.wallBytes+len(walls) > wallsBudget || len(l.maps) == maxRooms {
			return
		}
		index = len(l.maps)
		l.maps = append(l.maps, walls)
		l.wallBytes += len(walls)
		put(&l.mapIndex, string(walls), index)
	}
	put(&l.roomMap, room, index)
}

// thinned tells how many of a class the list holds, for a class that it does not hold whole.
type thinned struct {
	class
	Listed int `json:"listed"`
	Shots  int `json:"shots"`
}

// contents gives the kept shots in the log's order, and what was left out.
func (l *shotList) contents() ([]json.RawMessage, []thinned) {
	var kept []keptShot
	leftOut := []thinned{}
	for _, c := range l.sortedClasses() {
		s := l.classes[c]
		kept = append(kept, s.shots...)
		if len(s.shots) < s.seen {
			leftOut = append(leftOut, thinned{c, len(s.shots), s.seen})
		}
	}
	slices.SortFunc(kept, func(a, b keptShot) int { return cmp.Compare(a.order, b.order) })
	shots := make([]json.RawMessage, len(kept))
	for i, s := range kept {
		shots[i] = s.json
	}
	return shots, leftOut
}
