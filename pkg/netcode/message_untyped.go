package netcode

import (
	"reflect"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/internal/column"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Untyped is how package bind carries the message to other languages. A game has no use for it.
func (m *Message[T]) Untyped() column.Untyped[Envelope, Outbox] {
	probe := new(T)
	fields := column.NewList(probe)
	if declare := *m.declare; declare != nil {
		declare(probe, (*wire.Fields)(fields))
	}
	return column.Untyped[Envelope, Outbox]{
		Name: m.name, Type: reflect.TypeFor[T](), Fields: fields,
		Open: func(e Envelope) unsafe.Pointer {
			if value, ok := m.Open(e); ok {
				return unsafe.Pointer(&value)
			}
			return nil
		},
		Send: func(to Outbox, value unsafe.Pointer) error { return m.Send(to, *(*T)(value)) },
	}
}
