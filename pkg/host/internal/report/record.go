package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxName bounds, in bytes, the names and reasons that a summary keeps.
const maxName = 256

var errCutShort = errors.New("the record stops before its closing brace")

// fields holds a record's values undecoded, so that another program's JSON
// may use the same names for other things.
type fields struct {
	Msg              value `json:"msg"`
	TS               value `json:"ts"`
	Log              value `json:"log"`
	Room             value `json:"room"`
	Walls            value `json:"walls"`
	File             value `json:"file"`
	MaxRewind        value `json:"max_rewind_ms"`
	Limit            value `json:"limit_m"`
	Records          value `json:"records"`
	Shooter          value `json:"shooter"`
	Shot             value `json:"shot"`
	Weapon           value `json:"weapon"`
	Verdict          value `json:"verdict"`
	Reason           value `json:"reason"`
	Rewind           value `json:"rewind_ms"`
	RTT              value `json:"rtt_ms"`
	Drift            value `json:"drift_m"`
	Muzzle           value `json:"muzzle_m"`
	TargetName       value `json:"target_name"`
	Part             value `json:"part"`
	Miss             value `json:"miss_m"`
	Damage           value `json:"damage"`
	Hits             value `json:"hits"`
	BehindCover      value `json:"behind_cover"`
	PresentVerdict   value `json:"present_verdict"`
	TimestampVerdict value `json:"timestamp_verdict"`

	Origin     value `json:"origin"`
	Dir        value `json:"dir"`
	Distance   value `json:"distance_m"`
	TargetPos  value `json:"target_pos"`
	PresentPos value `json:"present_pos"`
	Hitboxes   value `json:"hitboxes"`
	Cover      value `json:"cover"`
	Rays       value `json:"rays"`
	Radius     value `json:"radius_m"`

	LevelHash value `json:"level_hash"`
	Low       value `json:"low"`
	Size      value `json:"size_m"`
	Points    value `json:"points"`
	Faces     value `json:"faces"`
	Partial   value `json:"partial"`
}

// value is JSON as the log has it. It is nil for null.
type value []byte

func (v *value) UnmarshalJSON(text []byte) error {
	if *v = nil; string(text) != "null" {
		*v = bytes.Clone(text)
	}
	return nil
}

// recordDecoder uses the mirror of Go 1.27's encoding/json/v2, which reads a log in half the time of
// encoding/json. It keeps its buffers between records.
type recordDecoder struct {
	text   bytes.Buffer
	tokens jsontext.Decoder
}

// decode reads the object that starts at text[start] and returns the place after it.
func (d *recordDecoder) decode(text []byte, start int, into *fields) (int, error) {
	*into, d.text = fields{}, *bytes.NewBuffer(text[start:])
	d.tokens.Reset(&d.text, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	err := jsonv2.UnmarshalDecode(&d.tokens, into)
	if wrong, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		at := min(start+int(wrong.ByteOffset), len(text))
		return 0, fmt.Errorf("the record stops being JSON at column %d, %.12q", at+1, text[at:])
	} else if err != nil {
		return 0, errCutShort
	}
	return start + int(d.tokens.InputOffset()), nil
}

// unquote gives the contents of a string, and any other value as it stands.
func unquote(v value) []byte {
	if len(v) == 0 || v[0] != '"' {
		return v
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return v[1 : len(v)-1]
	}
	var text string
	_ = json.Unmarshal(v, &text) // it has been checked
	return []byte(text)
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
	Rays       json.RawMessage `json:"rays,omitempty"`
	Radius     json.RawMessage `json:"radius,omitempty"`
}

func (f *fields) geometry() geometry {
	return geometry{
		[]byte(f.Origin), []byte(f.Dir), []byte(f.Distance), []byte(f.TargetPos), []byte(f.PresentPos), []byte(f.Hitboxes), []byte(f.Cover),
		[]byte(f.Rays), []byte(f.Radius),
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
	shooter, weapon      string
	damage               float64 // of all its hits
	number               uint64
	rewind, rtt          float64
	present, byTimestamp verdict
	behindCover          bool
	impact               bool // it is what a projectile did, and no shot itself
	shortfall            shortfall
	maxRewind, limit     float64 // its room's; and of its drift or muzzle, in metres
}

// granted reports whether the shot owes its effect to the rewind. A hit on a target that has gone has no
// effect, and the game's own hits are not judged without rewind.
func (s *shot) granted() bool {
	return s.Verdict == hit && s.present == miss && s.Reason != "target_gone" && s.Reason != "reported"
}

// decoder keeps the first fault that it meets, so that a record decodes in one expression.
type decoder struct {
	err error
}

func (f *fields) decodeShot(needsVerdict bool) (shot, error) {
	var d decoder
	d.need("shooter", f.Shooter)
	d.need("shot", f.Shot)
	if needsVerdict {
		d.need("verdict", f.Verdict)
	}
	s := shot{
		outcome:     outcome{d.verdict("verdict", f.Verdict), d.name("reason", f.Reason)},
		shooter:     d.name("shooter", f.Shooter),
		weapon:      looseText(f.Weapon),
		damage:      f.totalDamage(),
		number:      d.count("shot", f.Shot),
		rewind:      d.measure("rewind_ms", f.Rewind),
		rtt:         d.measure("rtt_ms", f.RTT),
		present:     d.verdict("present_verdict", f.PresentVerdict),
		byTimestamp: d.verdict("timestamp_verdict", f.TimestampVerdict),
		behindCover: d.flag("behind_cover", f.BehindCover),
		maxRewind:   math.NaN(),
		limit:       looseMeasure(f.Limit),
	}
	if s.Reason == "wide" {
		s.shortfall = f.shortfall()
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
