package report

import (
	"bytes"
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
