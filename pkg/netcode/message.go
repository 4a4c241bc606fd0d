package netcode

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hindsight/hindsight/pkg/internal/post"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Message is a named, typed message that either side can send. List it in [Game.Messages].
// It does not change once made, and is safe for concurrent use.
type Message[T any] struct {
	name     string
	delivery Delivery
	declare  *func(*T, *wire.Fields) // a pointer, so that messages can be compared
	schema   *schema.Message[T]
	err      error
}

// MessageKind is a [*Message] of any type.
type MessageKind interface {
	describe() description
	check(packed *wire.Message) error
	untyped() post.Untyped[Envelope, Outbox]
}

type description struct {
	name          string
	signature     uint64
	modern, timed bool
	err           error
}

// tickBits is how many bits of an InTime message's tick each of its first two values holds.
const tickBits = 24

// Envelope is a message that has arrived. Pass it to [Message.Open].
type Envelope struct {
	Name string

	kind   MessageKind
	packed wire.Message
	tick   wire.Tick // of an InTime message from the server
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
	tick    wire.Tick // the first whose snapshot can have what the game has done so far
}

// NewMessage declares a message. A fault in the declaration is reported by NewServer and NewClient.
func NewMessage[T any](name string, delivery Delivery, declare func(*T, *wire.Fields)) *Message[T] {
	m := &Message[T]{name: name, delivery: delivery, declare: &declare}
	if m.schema, m.err = schema.NewMessage(declare); delivery > Ordered && delivery != InTime {
		m.err = errors.New("the delivery must be Unreliable, Reliable, Ordered or InTime")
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
	delivery := m.delivery
	if delivery == InTime {
		delivery, packed.Values = Ordered, slices.Insert(packed.Values, 0, int32(box.tick>>tickBits), int32(box.tick%(1<<tickBits)))
	}
	packet := box.encoder.Message(&packed)
	if len(packet) > wire.MaxMessage {
		return fmt.Errorf("it takes %d bytes; the limit is %d", len(packet), wire.MaxMessage)
	}
	if m.delivery == Unreliable && len(packet) > wire.MaxDatagram {
		return fmt.Errorf("it takes %d bytes and a datagram holds %d; make it Reliable", len(packet), wire.MaxDatagram)
	}
	return box.post(delivery, packet)
}

// Open returns what an envelope holds, if it is this message.
func (m *Message[T]) Open(e Envelope) (value T, ok bool) {
	if e.kind != MessageKind(m) {
		return value, false
	}
	m.schema.Read(&value, &e.packed)
	return value, true
}

func (m *Message[T]) describe() description {
	if m.err != nil {
		return description{name: m.name, err: m.err}
	}
	return description{name: m.name, signature: m.schema.Hash() + uint64(m.delivery), modern: m.schema.Modern(), timed: m.delivery == InTime}
}

func (m *Message[T]) check(packed *wire.Message) error {
	return m.schema.Check(packed)
}

// seal checks a packet, so that a game never sees a malformed message. It is read into packed, which is
// reused, so that only a good one is given memory of its own.
func seal(kinds []MessageKind, d *wire.Decoder, packed *wire.Message, packet []byte) (Envelope, error) {
	if err := d.Message(packet, packed); err != nil {
		return Envelope{}, err
	}
	if packed.Index >= len(kinds) {
		return Envelope{}, errors.New("message index: out of range")
	}
	e := Envelope{kind: kinds[packed.Index], packed: *packed}
	about := e.kind.describe()
	if e.Name = about.name; about.timed {
		if len(packed.Values) < 2 {
			return Envelope{}, errors.New("fields: wrong number of elements")
		}
		e.tick, e.packed.Values = wire.Tick(packed.Values[0])<<tickBits+wire.Tick(packed.Values[1]), packed.Values[2:]
	}
	if err := e.kind.check(&e.packed); err != nil {
		return Envelope{}, err
	}
	e.packed.Values, e.packed.Texts, e.packed.Bytes = slices.Clone(e.packed.Values), slices.Clone(packed.Texts), nil
	for _, data := range packed.Bytes {
		e.packed.Bytes = append(e.packed.Bytes, slices.Clone(data)) // the packet is the transport's
	}
	return e, nil
}
