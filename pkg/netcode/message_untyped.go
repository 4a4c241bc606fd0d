package netcode

import (
	"reflect"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/internal/column"
	"github.com/hindsight/hindsight/pkg/internal/post"
	"github.com/hindsight/hindsight/pkg/wire"
)

func init() {
	post.Lent = post.Office[MessageKind, Envelope, Outbox]{
		Untyped: MessageKind.untyped,
		Seal: func(kinds []MessageKind, packet []byte) (Envelope, error) {
			return seal(kinds, new(wire.Decoder), new(wire.Message), packet)
		},
	}
}

// untyped is how package bind carries the message to other languages.
func (m *Message[T]) untyped() post.Untyped[Envelope, Outbox] {
	probe := new(T)
	fields := column.NewList(probe)
	if declare := *m.declare; declare != nil {
		declare(probe, (*wire.Fields)(fields))
	}
	return post.Untyped[Envelope, Outbox]{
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
