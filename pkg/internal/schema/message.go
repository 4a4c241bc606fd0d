package schema

import (
	"errors"
	"fmt"
	"unicode/utf8"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/wire"
)

// Fill packs v as a message's values and texts. A field that is out of range is an error.
func (s *Schema[T]) Fill(m *wire.Message, v *T) error {
	m.Values, m.Texts = make([]int32, len(s.columns)), nil
	if name := s.Pack(m.Values, v); name != "" {
		return fmt.Errorf("field %q is outside its declared range", name)
	}
	for _, t := range s.texts {
		text := *(*string)(unsafe.Add(unsafe.Pointer(v), t.Offset))
		if len(text) > t.Limit || !utf8.ValidString(text) {
			return fmt.Errorf("field %q must be UTF-8 of at most %d bytes", t.Name, t.Limit)
		}
		m.Texts = append(m.Texts, text)
	}
	return nil
}

// Check returns how a message that has arrived differs from the declaration.
func (s *Schema[T]) Check(m *wire.Message) error {
	if len(m.Values) != len(s.columns) || len(m.Texts) != len(s.texts) {
		return errors.New("fields: wrong number of elements")
	}
	for i := range s.columns {
		if c := &s.columns[i]; !c.Admits(int64(m.Values[i])) {
			return fmt.Errorf("%s: out of range", c.Name)
		}
	}
	for i, t := range s.texts {
		if len(m.Texts[i]) > t.Limit {
			return fmt.Errorf("%s: longer than %d bytes", t.Name, t.Limit)
		}
	}
	return nil
}

// Read sets v's declared fields from a message that has passed Check.
func (s *Schema[T]) Read(v *T, m *wire.Message) {
	s.Unpack(v, m.Values)
	for i, t := range s.texts {
		*(*string)(unsafe.Add(unsafe.Pointer(v), t.Offset)) = m.Texts[i]
	}
}
