package report

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// maxName bounds, in bytes, the names and reasons that a summary keeps.
const maxName = 256

// fields holds a record's values undecoded, so that another program's JSON
// may use the same names for other things. The values point into the line.
type fields struct {
	msg, ts, log                                json.RawMessage
	room, walls, records                        json.RawMessage
	shooter, shot, weapon, verdict, reason      json.RawMessage
	rewind, rtt, drift, muzzle                  json.RawMessage
	targetName, part, miss, damage, behindCover json.RawMessage
	presentVerdict, timestampVerdict            json.RawMessage
	geometry
}

// geometry goes to the page as the server wrote it.
type geometry struct {
	Origin     json.RawMessage `json:"origin,omitempty"`
	Dir        json.RawMessage `json:"dir,omitempty"`
	Distance   json.RawMessage `json:"distance,omitempty"`
	TargetPos  json.RawMessage `json:"targetPos,omitempty"`
	PresentPos json.RawMessage `json:"presentPos,omitempty"`
	Hitboxes   json.RawMessage `json:"hitboxes,omitempty"`
	Cover      json.RawMessage `json:"cover,omitempty"`
}

func (f *fields) set(key, value []byte) {
	if string(value) == "null" {
		return
	}
	switch string(key) {
	case "msg":
		f.msg = value
	case "ts":
		f.ts = value
	case "log":
		f.log = value
	case "room":
		f.room = value
	case "walls":
		f.walls = value
	case "records":
		f.records = value
	case "shooter":
		f.shooter = value
	case "shot":
		f.shot = value
	case "weapon":
		f.weapon = value
	case "verdict":
		f.verdict = value
	case "reason":
		f.reason = value
	case "rewind_ms":
		f.rewind = value
	case "rtt_ms":
		f.rtt = value
	case "drift_m":
		f.drift = value
	case "muzzle_m":
		f.muzzle = value
	case "target_name":
		f.targetName = value
	case "part":
		f.part = value
	case "miss_m":
		f.miss = value
	case "damage":
		f.damage = value
	case "behind_cover":
		f.behindCover = value
	case "present_verdict":
		f.presentVerdict = value
	case "timestamp_verdict":
		f.timestampVerdict = value
	case "origin":
		f.Origin = value
	case "dir":
		f.Dir = value
	case "distance_m":
		f.Distance = value
	case "target_pos":
		f.TargetPos = value
	case "present_pos":
		f.PresentPos = value
	case "hitboxes":
		f.Hitboxes = value
	case "cover":
		f.Cover = value
	}
}

type verdict string

const (
	hit     verdict = "hit"
	miss    verdict = "miss"
	refused verdict = "refused"
	// launched answers a weapon that spawns a projectile. It is not counted as a shot.
	launched verdict = "launched"
)

// outcome is a verdict with its reason.
type outcome struct {
	Verdict verdict `json:"verdict"`
	Reason  string  `json:"reason"`
}

// shot is what a summary counts from a shot, verdict or fired record.
// Whatever the record lacks is empty, or NaN for a measure.
type shot struct {
	outcome
	shooter              string
	number               uint64
	rewind, rtt          float64
	present, byTimestamp verdict
	behindCover          bool
}

// decoder keeps the first fault that it meets, so that a record decodes in one expression.
type decoder struct {
	err error
}

func (f *fields) decodeShot(needsVerdict bool) (shot, error) {
	var d decoder
	d.need("shooter", f.shooter)
	d.need("shot", f.shot)
	if needsVerdict {
		d.need("verdict", f.verdict)
	}
	s := shot{
		outcome:     outcome{d.verdict("verdict", f.verdict), d.name("reason", f.reason)},
		shooter:     d.name("shooter", f.shooter),
		number:      d.count("shot", f.shot),
		rewind:      d.measure("rewind_ms", f.rewind),
		rtt:         d.measure("rtt_ms", f.rtt),
		present:     d.verdict("present_verdict", f.presentVerdict),
		byTimestamp: d.verdict("timestamp_verdict", f.timestampVerdict),
		behindCover: d.flag("behind_cover", f.behindCover),
	}
	return s, d.err
}

func (d *decoder) check(ok bool, key string, value []byte, want string) {
	if !ok && value != nil && d.err == nil {
		d.err = fmt.Errorf("%s is %.40s, not %s", key, value, want)
	}
}

func (d *decoder) need(key string, value []byte) {
	if value == nil && d.err == nil {
		d.err = fmt.Errorf("the record has no %s", key)
	}
}

func (d *decoder) name(key string, value []byte) string {
	name := unquote(value)
	d.check(len(name) <= maxName, key, value, "a name of at most 256 bytes")
	return strings.ToValidUTF8(string(name), "\ufffd")
}

func (d *decoder) verdict(key string, value []byte) verdict {
	text := unquote(value)
	for _, v := range [...]verdict{hit, miss, refused, launched} {
		if string(text) == string(v) {
			return v
		}
	}
	d.check(false, key, value, "hit, miss, refused or launched")
	return ""
}

func (d *decoder) count(key string, value []byte) uint64 {
	n, err := strconv.ParseUint(strings.TrimSuffix(string(unquote(value)), ".0"), 10, 64)
	d.check(err == nil, key, value, "a whole number")
	return n
}

func (d *decoder) flag(key string, value []byte) bool {
	text := unquote(value)
	d.check(string(text) == "true" || string(text) == "false", key, value, "true or false")
	return string(text) == "true"
}

// measure takes numbers in quotes too, since that is how the logger writes NaN and infinities.
func (d *decoder) measure(key string, value []byte) float64 {
	if value == nil {
		return math.NaN()
	}
	x, err := strconv.ParseFloat(string(unquote(value)), 64)
	d.check(err == nil, key, value, "a number")
	if err != nil || math.IsInf(x, 0) {
		return math.NaN()
	}
	return x
}

// looseText and looseMeasure read values that are shown but never counted, so cannot spoil a record.
func looseText(value []byte) string {
	text := unquote(value)
	return strings.ToValidUTF8(string(text[:min(len(text), maxName)]), "\ufffd")
}

func looseMeasure(value []byte) float64 { return new(decoder).measure("", value) }
