package wire

import (
	"fmt"
	"math"
	"unicode/utf8"
	"unsafe"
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
func (d *Decoder) Verdict(packet []byte) (Verdict, error) {
	d.begin(packet, KindVerdict, verdictFields)
	v := Verdict{
		Shot:    uint32(d.int("shot", 1, math.MaxUint32)),
		Outcome: d.word("outcome", MaxName),
		Reason:  d.word("reason", MaxName),
		Target:  ID(d.uint("target")),
		Part:    d.word("part", MaxMessage),
		Damage:  int(d.int("damage", math.MinInt, math.MaxInt)),
	}
	return v, d.end()
}

// EncodeMessage encodes a game's own message, the index-th that the game declares.
// A field that is out of range is an error.
func (s *Schema[T]) EncodeMessage(e *Encoder, index int, v *T) ([]byte, error) {
	values := make([]int32, len(s.columns))
	if name := s.Pack(values, v); name != "" {
		return nil, fmt.Errorf("field %q is outside its declared range", name)
	}
	e.begin(KindMessage, messageFields)
	e.int(int64(index))
	e.array(len(values) + len(s.texts))
	for _, value := range values {
		e.int(int64(value))
	}
	for _, t := range s.texts {
		text := *(*string)(unsafe.Add(unsafe.Pointer(v), t.offset))
		if len(text) > t.limit || !utf8.ValidString(text) {
			return nil, fmt.Errorf("field %q must be UTF-8 of at most %d bytes", t.name, t.limit)
		}
		e.text(text)
	}
	if e.buffer.Len() > MaxMessage {
		return nil, fmt.Errorf("it takes %d bytes; the limit is %d", e.buffer.Len(), MaxMessage)
	}
	return e.buffer.Bytes(), nil
}

// MessageIndex returns which of the game's count messages a packet is.
func (d *Decoder) MessageIndex(packet []byte, count int) (int, error) {
	d.begin(packet, KindMessage, messageFields)
	return int(d.int("message index", 0, int64(count-1))), d.err
}

// DecodeMessage decodes a game's own message into v.
func (s *Schema[T]) DecodeMessage(d *Decoder, packet []byte, v *T) error {
	if _, err := d.MessageIndex(packet, math.MaxInt32); err != nil {
		return err
	}
	d.array("fields", len(s.columns)+len(s.texts), len(s.columns)+len(s.texts))
	for i := range s.columns {
		c := &s.columns[i]
		value := d.int(c.name, -maxSteps, maxSteps)
		d.check(c.name, nil, c.admits(value))
		c.store(unsafe.Pointer(v), float64(value))
	}
	for _, t := range s.texts {
		*(*string)(unsafe.Add(unsafe.Pointer(v), t.offset)) = d.text(t.name, t.limit)
	}
	return d.end()
}
