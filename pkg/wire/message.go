package wire

import (
	"math"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// Verdict is the server's one answer to a shot.
type Verdict struct {
	Shot            uint32
	Outcome, Reason string
	Target          ID // for a hit
	Part            string
	Damage          int
}

const (
	verdictFields = 7
	messageFields = 3
)

// Verdict encodes a Verdict.
func (e *Encoder) Verdict(v *Verdict) []byte {
	e.begin(KindVerdict, verdictFields)
	e.int(int64(v.Shot))
	e.text(v.Outcome)
	e.text(v.Reason)
	e.uint(uint64(v.Target))
	e.text(v.Part)
	e.int(int64(v.Damage))
	return e.buffer.Bytes()
}

// Verdict decodes a Verdict.
func (d *Decoder) Verdict(packet []byte, v *Verdict) error {
	d.begin(packet, KindVerdict, verdictFields)
	*v = Verdict{
		Shot:    uint32(d.int("shot", 1, math.MaxUint32)),
		Outcome: d.word("outcome", MaxName),
		Reason:  d.word("reason", MaxName),
		Target:  ID(d.uint("target")),
		Part:    d.word("part", MaxMessage),
		Damage:  int(d.int("damage", math.MinInt, math.MaxInt)),
	}
	return d.end()
}

// Message is one of a game's own messages, as its declaration packs it.
type Message struct {
	Index  int     // its place in the game's list
	Values []int32 // each number, counted in its steps
	Texts  []string
}

// Message encodes a Message.
func (e *Encoder) Message(m *Message) []byte {
	e.begin(KindMessage, messageFields)
	e.int(int64(m.Index))
	e.array(len(m.Values) + len(m.Texts))
	for _, value := range m.Values {
		e.int(int64(value))
	}
	for _, text := range m.Texts {
		e.text(text)
	}
	return e.buffer.Bytes()
}

// Message decodes a Message into m, whose slices it reuses.
func (d *Decoder) Message(packet []byte, m *Message) error {
	d.begin(packet, KindMessage, messageFields)
	m.Index, m.Values, m.Texts = int(d.int("message index", 0, math.MaxInt32)), m.Values[:0], m.Texts[:0]
	for left := d.array("fields", 0, MaxMessage); left > 0 && d.err == nil; left-- {
		if len(m.Texts) > 0 || d.reader.Len() > 0 && msgpcode.IsString(d.peek()) {
			m.Texts = append(m.Texts, d.text("text", MaxMessage))
		} else {
			m.Values = append(m.Values, int32(d.int("value", math.MinInt32, math.MaxInt32)))
		}
	}
	return d.end()
}
