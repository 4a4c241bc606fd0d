package schema

import (
	"bytes"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/internal/column"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Message converts between a T and a [wire.Message]. Its lists follow its numbers among the values, and its
// texts and bytes travel as they are. It does not change once made, and is safe for concurrent use.
type Message[T any] struct {
	numbers             *Shape
	lists, texts, bytes []*Attachment
	hash                uint64
	modern              bool
}

// NewMessage runs a message's declaration.
func NewMessage[T any](declare func(*T, *wire.Fields)) (*Message[T], error) {
	columns, err := run(declare)
	if err != nil {
		return nil, err
	}
	attachments, err := attach(columns)
	if err == nil && slices.ContainsFunc(columns, func(c column.Column) bool { return c.Selects }) {
		err = errors.New("only the state has Kinds; make each a message of its own")
	}
	if err != nil {
		return nil, fmt.Errorf("%T: %w", *new(T), err)
	}
	m, hash := &Message[T]{}, fnv.New64a()
	columns = slices.DeleteFunc(columns, func(c column.Column) bool { return c.Attached != nil && c.Attached.Form == column.Text })
	describe(hash, columns)
	for _, a := range attachments {
		switch a.Form {
		case column.Text:
			m.texts = append(m.texts, a)
			fmt.Fprintf(hash, "%s %d\n", a.Name, a.Limit)
		case column.Bytes:
			m.bytes = append(m.bytes, a)
		default:
			m.lists = append(m.lists, a)
		}
	}
	m.hash, m.modern = hash.Sum64(), slices.ContainsFunc(columns, func(c column.Column) bool { return c.Modern() })
	m.numbers = newShape(slices.DeleteFunc(columns, func(c column.Column) bool { return c.Attached != nil }), nil)
	return m, nil
}

// Hash sums up the declaration.
func (s *Message[T]) Hash() uint64 { return s.hash }

// Modern reports whether the message needs protocol 2.
func (s *Message[T]) Modern() bool { return s.modern }

// Fill packs v as a message, which shares v's bytes. A field that is out of range is an error.
func (s *Message[T]) Fill(m *wire.Message, v *T) error {
	base := unsafe.Pointer(v)
	m.Values, m.Texts, m.Bytes = make([]int32, len(s.numbers.Columns)), nil, nil
	if name := s.numbers.pack(m.Values, base); name != "" {
		return fmt.Errorf("field %q is outside its declared range", name)
	}
	for _, a := range s.lists {
		var outside bool
		if m.Values, outside = a.pack(m.Values, base, false); outside {
			return fmt.Errorf("field %q has more than %d items, or one outside its declared range", a.Name, a.Limit)
		}
	}
	for _, a := range s.texts {
		text, cut := fitText((*string)(unsafe.Add(base, a.offset)), a.Limit, false)
		if m.Texts = append(m.Texts, text); cut {
			return fmt.Errorf("field %q must be UTF-8 of at most %d bytes", a.Name, a.Limit)
		}
	}
	for _, a := range s.bytes {
		data := *(*[]byte)(unsafe.Add(base, a.offset))
		if m.Bytes = append(m.Bytes, data); len(data) > a.Limit {
			return fmt.Errorf("field %q has more than %d bytes", a.Name, a.Limit)
		}
	}
	return nil
}

var errElements = errors.New("fields: wrong number of elements")

// Check returns how a message that has arrived differs from the declaration.
func (s *Message[T]) Check(m *wire.Message) error {
	if len(m.Values) < len(s.numbers.Columns) || len(m.Texts) != len(s.texts) || len(m.Bytes) != len(s.bytes) {
		return errElements
	}
	rest := m.Values[len(s.numbers.Columns):]
	for _, a := range s.lists {
		if len(rest) > 0 && (rest[0] < 0 || int(rest[0]) > a.Limit) {
			return fmt.Errorf("%s: more than %d items", a.Name, a.Limit)
		}
		if len(rest) == 0 || a.Values(int(rest[0])) >= len(rest) {
			return errElements
		}
		var contents []int32
		_, contents, rest = a.Next(rest)
		for item := range slices.Chunk(contents, len(a.item.Columns)) {
			if err := a.item.check(item); err != nil {
				return fmt.Errorf("%s: %w", a.Name, err)
			}
		}
	}
	if len(rest) > 0 {
		return errElements
	}
	for i, a := range s.texts {
		if len(m.Texts[i]) > a.Limit {
			return fmt.Errorf("%s: longer than %d bytes", a.Name, a.Limit)
		}
	}
	for i, a := range s.bytes {
		if len(m.Bytes[i]) > a.Limit {
			return fmt.Errorf("%s: longer than %d bytes", a.Name, a.Limit)
		}
	}
	return s.numbers.check(m.Values)
}

// Read sets v's declared fields from a message that has passed Check.
func (s *Message[T]) Read(v *T, m *wire.Message) {
	base, rest := unsafe.Pointer(v), m.Values[len(s.numbers.Columns):]
	unpack(s.numbers, base, m.Values)
	for _, a := range s.lists {
		length, contents, after := a.Next(rest)
		a.unpack(base, length, contents, new(Pool))
		rest = after
	}
	for i, a := range s.texts {
		*(*string)(unsafe.Add(base, a.offset)) = m.Texts[i]
	}
	for i, a := range s.bytes {
		*(*[]byte)(unsafe.Add(base, a.offset)) = bytes.Clone(m.Bytes[i])
	}
}
