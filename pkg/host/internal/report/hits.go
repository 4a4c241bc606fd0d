package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// hitFields is one of a record's `hits`.
type hitFields struct {
	Target     value `json:"target"`
	TargetName value `json:"target_name"`
	Part       value `json:"part"`
	Damage     value `json:"damage"`
	Point      value `json:"point"`
	Pellet     value `json:"pellet"`
	Passed     value `json:"passed"`
}

// looseList reads an array that cannot spoil its record: anything else gives none.
func looseList[T any](v value) (list []T) {
	if v == nil || jsonv2.Unmarshal(v, &list, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
		return nil
	}
	return list
}

// totalDamage is that of all a record's hits, where `damage` is only the first's.
func (f *fields) totalDamage() float64 {
	if !holdsSeveral(f.Hits) {
		return looseMeasure(f.Damage)
	}
	total := 0.0
	for _, h := range looseList[hitFields](f.Hits) {
		if damage := looseMeasure(h.Damage); !math.IsNaN(damage) {
			total += damage
		}
	}
	return total
}

// holdsSeveral spares most records a second decoding: a list of one object has one brace.
func holdsSeveral(list value) bool { return bytes.Count(list, []byte{'{'}) > 1 }

// name falls back on the number, which is all that a client is told.
func (h *hitFields) name() string {
	return cmp.Or(looseText(h.TargetName), detail("#%s", looseText(h.Target)))
}

func (f *fields) targetName() string { return looseText(f.TargetName) }

func (f *fields) pellets() int { return len(looseList[value](f.Rays)) }

// coverPassed names the cover that a record's hits went through.
func (f *fields) coverPassed() (names []string) {
	type passage struct {
		Part  value `json:"part"`
		Cover bool  `json:"cover"`
	}
	for _, h := range looseList[hitFields](f.Hits) {
		for _, p := range looseList[passage](h.Passed) {
			if p.Cover {
				names = append(names, cmp.Or(looseText(p.Part), "cover"))
			}
		}
	}
	return names
}

// listedHit is a hit as the page's script gets it.
type listedHit struct {
	Target string          `json:"target"`
	Part   string          `json:"part,omitempty"`
	Damage *float64        `json:"damage,omitempty"`
	Point  json.RawMessage `json:"point,omitempty"`
	Pellet *float64        `json:"pellet,omitempty"`
}

func (f *fields) listedHits() (list []listedHit) {
	for _, h := range looseList[hitFields](f.Hits) {
		list = append(list, listedHit{h.name(), looseText(h.Part), known(looseMeasure(h.Damage)), []byte(h.Point), known(looseMeasure(h.Pellet))})
	}
	return list
}
