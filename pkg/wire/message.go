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
	Bytes  [][]byte `json:",omitzero"` // protocol 2's; once decoded, parts of the packet
}

// Message encodes a Message.
func (e *Encoder) Message(m *Message) []byte {
	e.begin(KindMessage, messageFields)
	e.int(int64(m.Index))
	e.array(len(m.Values) + len(m.Texts) + len(m.Bytes))
	for _, value := range m.Values {
		e.int(int64(value))
	}
	for _, text := range m.Texts {
		e.text(text)
	}
	for _, data := range m.Bytes {
		e.bin(data)
	}
	return e.buffer.Bytes()
}

// Message decodes a Message into m, whose slices it reuses.
func (d *Decoder) Message(packet []byte, m *Message) error {
	d.begin(packet, KindMessage, messageFields)
	*m = Message{int(d.int("message index", 0, math.MaxInt32)), m.Values[:0], m.Texts[:0], m.Bytes[:0]}
	for left := d.array("fields", 0, MaxMessage); left > 0 && d.err == nil; left-- {
		switch more := d.reader.Len() > 0; {
		case len(m.Bytes) > 0 || more && msgpcode.IsBin(d.peek()):
			m.Bytes = append(m.Bytes, d.bin("bytes", MaxMessage))
		case len(m.Texts) > 0 || more && msgpcode.IsString(d.peek()):
			m.Texts = append(m.Texts, d.text("text", MaxMessage))
		default:
			m.Values = append(m.Values, int32(d.int("value", math.MinInt32, math.MaxInt32)))
		}
	}
	return d.end()
}

// MaxHits is the most hits that one verdict lists.
const MaxHits = 256

// Hits is protocol 2's verdict on a shot that hit more than once, and its word of what a projectile did.
type Hits struct {
	Shot   uint32
	Impact bool // it is of what the shot launched, and follows the shot's own verdict
	Reason string
	Hits   []Hit // with none, it missed
}

// Hit is one of [Hits].
type Hit struct {
	Target ID
	Part   string
	Damage int
}

const hitsFields, hitFields = 5, 3

// Hits encodes a Hits.
func (e *Encoder) Hits(h *Hits) []byte {
	e.begin(KindHits, hitsFields)
	e.int(int64(h.Shot))
	if h.Impact {
		e.int(1)
	} else {
		e.int(0)
	}
	e.text(h.Reason)
	e.array(len(h.Hits))
	for _, hit := range h.Hits {
		e.array(hitFields)
		e.uint(uint64(hit.Target))
		e.text(hit.Part)
		e.int(int64(hit.Damage))
	}
	return e.buffer.Bytes()
}

// Hits decodes a Hits into h, whose slice it reuses.
func (d *Decoder) Hits(packet []byte, h *Hits) error {
	d.begin(packet, KindHits, hitsFields)
	*h = Hits{
		Shot: uint32(d.int("shot", 1, math.MaxUint32)), Impact: d.int("impact", 0, 1) == 1, Reason: d.word("reason", MaxName), Hits: h.Hits[:0],
	}
	for left := d.array("hits", 0, MaxHits); left > 0 && d.err == nil; left-- {
		d.array("hit", hitFields, hitFields)
		h.Hits = append(h.Hits, Hit{ID(d.uint("target")), d.word("part", MaxName), int(d.int("damage", math.MinInt, math.MaxInt))})
	}
	return d.end()
}
