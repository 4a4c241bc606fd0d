package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// misbehaviour is one way of breaking the rules, and the words that the server must log for it.
type misbehaviour struct {
	name, logged string
	act          func(r *rogue) error
}

var misbehaviours = []misbehaviour{
	{"garbage hello", "bad_hello", func(r *rogue) error {
		return r.connect(nil, func(c *rogueConn) error { return c.frame(noise(200)) })
	}},
	{"garbage datagrams", "violation: too many malformed", joined(func(c *rogueConn) error {
		return c.repeat(1, func() error { return c.SendDatagram(noise(300)) })
	})},
	{"garbage messages", "violation: too many malformed", joined(func(c *rogueConn) error {
		return c.repeat(1, func() error { return c.frame(noise(300)) })
	})},
	{"lying frame length", "violation: reading a stream: a message is longer", joined(func(c *rogueConn) error {
		return c.write(binary.AppendUvarint(nil, 1<<40))
	})},
	{"lying array length", "violation: too many malformed", joined(func(c *rogueConn) error {
		return c.repeat(1, func() error {
			return c.SendDatagram([]byte{0xdd, 0xff, 0xff, 0xff, 0xff, byte(wire.KindInput)})
		})
	})},
	{"endless message", "violation: reading a stream: a message is longer", joined(func(c *rogueConn) error {
		return c.beginStream(4 * wire.MaxMessage)
	})},
	{"endless padding", "empty frame", joined(func(c *rogueConn) error { return c.write(make([]byte, 1<<20)) })},
	{"a few too many inputs", "throttled: more than", joined(func(c *rogueConn) error { return c.sendInputs(7) })},
	{"far too many inputs", "violation: more than", joined(func(c *rogueConn) error { return c.sendInputs(30) })},
	{"stalled streams", "stalled: a message was begun", joined((*rogueConn).stallStreams)},
	{"stalled frame", "stalled: a message was begun", joined(func(c *rogueConn) error { return c.write([]byte{100, 0x93}) })},
	{"never reading", "stalled: no message was read", func(r *rogue) error {
		deaf := &quic.Config{EnableDatagrams: true, KeepAlivePeriod: time.Second, InitialStreamReceiveWindow: 1, MaxIncomingUniStreams: -1}
		return r.connect(deaf, (*rogueConn).sayHello)
	}},
	{"no hello", "no_hello", func(r *rogue) error { return r.connect(nil, func(*rogueConn) error { return nil }) }},
	{"too many handshakes", "rejected: too_many_handshakes", func(r *rogue) error {
		return r.crowd(func(*rogueConn) error { return nil })
	}},
	// Each of these also holds as much memory as a client can.
	{"too many connections", "address_full", func(r *rogue) error {
		return r.crowd(func(c *rogueConn) error {
			if err := c.join(); err != nil {
				return err
			}
			return c.stallStreams()
		})
	}},
}

// rogue is a host that misbehaves until its context ends.
type rogue struct {
	ctx       context.Context
	transport *quic.Transport
	server    net.Addr
	crowdSize int
}

type rogueConn struct {
	*quic.Conn
	control *quic.Stream
	room    string
	core    *netcode.Client[arena.State, arena.Input]
}

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.Read(data)
	return data
}

func joined(act func(*rogueConn) error) func(*rogue) error {
	return func(r *rogue) error {
		return r.connect(nil, func(c *rogueConn) error {
			if err := c.join(); err != nil {
				return err
			}
			return act(c)
		})
	}
}

// connect acts on a new connection, and then holds it for as long as the server lets it.
func (r *rogue) connect(config *quic.Config, act func(*rogueConn) error) error {
	if config == nil {
		config = &quic.Config{EnableDatagrams: true, KeepAlivePeriod: 3 * time.Second, MaxIncomingUniStreams: 1 << 16}
	}
	conn, err := r.transport.Dial(r.ctx, r.server, &tls.Config{InsecureSkipVerify: true, NextProtos: []string{"hindsight/2"}}, config)
	if err != nil {
		return err
	}
	defer context.AfterFunc(r.ctx, func() { _ = conn.CloseWithError(0, "") })()
	control, err := conn.OpenStream()
	if err == nil {
		err = act(&rogueConn{Conn: conn, control: control})
	}
	<-conn.Context().Done()
	return errors.Join(err, context.Cause(conn.Context()))
}

// crowd opens many connections, spread over rooms so that no room's capacity stops it first.
func (r *rogue) crowd(act func(*rogueConn) error) error {
	ended := make(chan error)
	for n := range r.crowdSize {
		go func() {
			ended <- r.connect(nil, func(c *rogueConn) error {
				c.room = "crowd-" + string(rune('a'+n%8))
				return act(c)
			})
		}()
		pause(r.ctx, 20*time.Millisecond)
	}
	var last error
	for range r.crowdSize {
		last = <-ended
	}
	return last
}

func (c *rogueConn) write(data []byte) error {
	_, err := c.control.Write(data)
	return err
}

func (c *rogueConn) frame(message []byte) error {
	return c.write(append(binary.AppendUvarint(nil, uint64(len(message))), message...))
}

func (c *rogueConn) sayHello() (err error) {
	if c.core, err = netcode.NewClient(0, arena.Options{}.Game(), netcode.ClientConfig{Name: "rogue", Room: c.room}); err != nil {
		return err
	}
	return c.frame(c.core.Packets()[0].Data)
}

func (c *rogueConn) join() error {
	if err := c.sayHello(); err != nil {
		return err
	}
	reader := bufio.NewReader(c.control)
	var length uint64
	for length == 0 {
		var err error
		if length, err = binary.ReadUvarint(reader); err != nil {
			return err
		}
	}
	welcome := make([]byte, min(length, wire.MaxMessage))
	if _, err := io.ReadFull(reader, welcome); err != nil {
		return err
	}
	go func() { _, _ = io.Copy(io.Discard, reader) }()
	return c.core.Receive(0, welcome)
}

// repeat acts so many hundred times a second, until that fails.
func (c *rogueConn) repeat(times int, act func() error) error {
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	for c.Context().Err() == nil {
		for range times {
			if err := act(); err != nil {
				return err
			}
		}
		<-ticker.C
	}
	return nil
}

// sendInputs repeats a sound input packet, so many hundred times a second.
func (c *rogueConn) sendInputs(hundreds int) error {
	c.core.Update(time.Second, arena.Input{MoveX: 1})
	packets := c.core.Packets()
	if len(packets) == 0 {
		return errors.New("the client made no input")
	}
	return c.repeat(hundreds, func() error { return c.SendDatagram(packets[0].Data) })
}

func (c *rogueConn) beginStream(size int) error {
	stream, err := c.OpenUniStream()
	if err == nil {
		_, err = stream.Write(make([]byte, size))
	}
	return err
}

// stallStreams begins all the messages that it may, and ends none.
func (c *rogueConn) stallStreams() error {
	for {
		if err := c.beginStream(wire.MaxMessage - 1); err != nil {
			return err
		}
	}
}
