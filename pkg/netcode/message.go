package netcode

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Message is a named, typed message that either side can send. List it in [Game.Messages].
// It does not change once made, and is safe for concurrent use.
type Message[T any] struct {
	name     string
	delivery Delivery
	schema   *schema.Schema[T]
	err      error
}

// MessageKind is a [*Message] of any type.
type MessageKind interface {
	describe() (name string, signature uint64, err error)
	check(packed *wire.Message) error
}

// Envelope is a message that has arrived. Pass it to [Message.Open].
type Envelope struct {
	Name string

	kind   MessageKind
	packed wire.Message
}

// Outbox is somewhere to send messages: a [Client], or what [World.To] returns.
type Outbox interface {
	mailbox() mailbox
}

// mailbox is an Outbox's workings. The zero value drops what it is given.
type mailbox struct {
	kinds   []MessageKind
	encoder *wire.Encoder
	post    func(Delivery, []byte) error
}

// NewMessage declares a message. A fault in the declaration is reported by NewServer and NewClient.
func NewMessage[T any](name string, delivery Delivery, declare func(*T, *wire.Fields)) *Message[T] {
	m := &Message[T]{name: name, delivery: delivery}
	if m.schema, m.err = schema.New(declare); delivery > Ordered {
		m.err = errors.New("the delivery must be Unreliable, Reliable or Ordered")
	}
	return m
}

// Send queues a message. An Unreliable one must fit a datagram.
func (m *Message[T]) Send(to Outbox, value T) error {
	if err := m.send(to.mailbox(), &value); err != nil {
		return fmt.Errorf("message %q: %w", m.name, err)
	}
	return nil
}

func (m *Message[T]) send(box mailbox, value *T) error {
	if box.post == nil {
		return nil
	}
	index := slices.Index(box.kinds, MessageKind(m))
	if index < 0 {
		return errors.New("it is not listed in Game.Messages")
	}
	packed := wire.Message{Index: index}
	if err := m.schema.Fill(&packed, value); err != nil {
		return err
	}
	packet := box.encoder.Message(&packed)
	if len(packet) > wire.MaxMessage {
		return fmt.Errorf("it takes %d bytes; the limit is %d", len(packet), wire.MaxMessage)
	}
	if m.delivery == Unreliable && len(packet) > wire.MaxDatagram {
		return fmt.Errorf("it takes %d bytes and a datagram holds %d; make it Reliable", len(packet), wire.MaxDatagram)
	}
	return box.post(m.delivery, packet)
}

// Open returns what an envelope holds, if it is this message.
func (m *Message[T]) Open(e Envelope) (value T, ok bool) {
	if e.kind != MessageKind(m) {
		return value, false
	}
	m.schema.Read(&value, &e.packed)
	return value, true
}

func (m *Message[T]) describe() (string, uint64, error) {
	if m.err != nil {
		return m.name, 0, m.err
	}
	return m.name, m.schema.Hash() + uint64(m.delivery), nil
}

func (m *Message[T]) check(packed *wire.Message) error {
	return m.schema.Check(packed)
}

// seal checks a packet, so that a game never sees a malformed message.
func seal(kinds []MessageKind, d *wire.Decoder, packet []byte) (Envelope, error) {
	var packed wire.Message
	if err := d.Message(packet, &packed); err != nil {
		return Envelope{}, err
	}
	if packed.Index >= len(kinds) {
		return Envelope{}, errors.New("message index: out of range")
	}
	kind := kinds[packed.Index]
	name, _, _ := kind.describe()
	return Envelope{name, kind, packed}, kind.check(&packed)
}
