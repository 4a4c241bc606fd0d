// Package post is what netcode lends to bind and replay for handling messages. It goes by this way
// because an exported name is kept for good, and no game needs these.
package post

import (
	"reflect"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/internal/column"
)

// Office has netcode's MessageKind, Envelope and Outbox as parameters, since netcode imports this package.
type Office[Kind, Envelope, Outbox any] struct {
	Untyped func(Kind) Untyped[Envelope, Outbox]
	// Seal checks a stored message's packet against a game's kinds.
	Seal func(kinds []Kind, packet []byte) (Envelope, error)
}

// Untyped is a message for code that learns its Go type only at run time. Its values are pointers to that type.
type Untyped[Envelope, Outbox any] struct {
	Name   string
	Type   reflect.Type
	Fields *column.List
	Open   func(Envelope) unsafe.Pointer // nil for an envelope of another message
	Send   func(to Outbox, value unsafe.Pointer) error
}

// Lent is netcode's Office, set once as that package starts. A variable cannot be generic.
var Lent any
