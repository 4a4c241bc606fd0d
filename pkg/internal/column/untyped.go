package column

import (
	"reflect"
	"unsafe"
)

// Untyped is a message for code that learns its Go type only at run time. Its values are pointers to that type.
type Untyped[Envelope, Outbox any] struct {
	Name   string
	Type   reflect.Type
	Fields *List
	Open   func(Envelope) unsafe.Pointer // nil for an envelope of another message
	Send   func(to Outbox, value unsafe.Pointer) error
}
