package transport

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	idleTimeout = 10 * time.Second
	// maxStreams is how many reliable messages may be on their way at once, and streamTimeout how
	// long one may take to arrive once it has begun.
	maxStreams    = 64
	streamTimeout = 15 * time.Second

	queuedDatagrams = 64  // the oldest is dropped for a new one
	queuedMessages  = 256 // the stream is not read until there is room
)

func quicConfig() *quic.Config {
	return &quic.Config{
		EnableDatagrams: true,
		// The least that QUIC allows, so that the handshake gets through a tunnel. No datagram needs more.
		InitialPacketSize: 1200, DisablePathMTUDiscovery: true,
		HandshakeIdleTimeout: 5 * time.Second, MaxIdleTimeout: idleTimeout, KeepAlivePeriod: idleTimeout / 4,
		MaxIncomingStreams: 1, MaxIncomingUniStreams: maxStreams,
		InitialStreamReceiveWindow: 64 << 10, MaxStreamReceiveWindow: 64 << 10,
		InitialConnectionReceiveWindow: 256 << 10, MaxConnectionReceiveWindow: 256 << 10,
	}
}

// arrival is a packet and when it came.
type arrival struct {
	at   time.Time
	data []byte
}

// peer is one end of a connection. Its goroutines do all the waiting, so that the tick or the frame
// that calls send and drain never does.
type peer struct {
	conn    *quic.Conn
	control *quic.Stream
	reader  *bufio.Reader
	workers sync.WaitGroup

	datagrams, messages chan arrival
	dropped             atomic.Int64 // datagrams that overflowed a queue, in either direction
	sender
}

func newPeer(conn *quic.Conn, control *quic.Stream) *peer {
	p := &peer{
		conn: conn, control: control, reader: bufio.NewReaderSize(control, 256),
		datagrams: make(chan arrival, queuedDatagrams), messages: make(chan arrival, queuedMessages),
	}
	p.sender.init()
	return p
}

// start begins the traffic that follows the handshake. It goes on until the connection ends.
func (p *peer) start() {
	for _, work := range []func(){p.readDatagrams, p.readControl, p.acceptMessages, p.writeDatagrams, p.writeOrdered, p.writeReliable} {
		p.workers.Go(work)
	}
}

// close ends the connection, and waits until the other end has been told.
func (p *peer) close(cause Cause, detail string) { closeConn(p.conn, cause, detail) }

func closeConn(conn *quic.Conn, cause Cause, detail string) {
	const longest = 400
	_ = conn.CloseWithError(quic.ApplicationErrorCode(slices.Index(closeCodes, cause)), detail[:min(len(detail), longest)])
}

// ended returns why the connection has ended, or nil.
func (p *peer) ended() *DisconnectError {
	if ctx := p.conn.Context(); ctx.Err() != nil {
		return disconnect(context.Cause(ctx))
	}
	return nil
}

// drain passes on the packets that are waiting, and says of each whether it came as a datagram.
func (p *peer) drain(receive func(packet arrival, datagram bool)) {
	for _, queue := range [...]chan arrival{p.messages, p.datagrams} {
		for range len(queue) {
			select {
			case packet := <-queue:
				receive(packet, queue == p.datagrams)
			default:
			}
		}
	}
}

func (p *peer) readDatagrams() {
	for {
		data, err := p.conn.ReceiveDatagram(context.Background())
		if err != nil {
			return
		}
		if len(p.datagrams) == cap(p.datagrams) {
			select {
			case <-p.datagrams:
				p.dropped.Add(1)
			default:
			}
		}
		p.datagrams <- arrival{time.Now(), data}
	}
}

var errTooLong = fmt.Errorf("a message is longer than %d bytes", wire.MaxMessage)

// readFrame reads one message of the control stream: a varint length, then that many bytes.
func (p *peer) readFrame() ([]byte, error) {
	for {
		length, err := binary.ReadUvarint(p.reader)
		switch {
		case err != nil:
			return nil, err
		case length > wire.MaxMessage:
			return nil, errTooLong
		case length > 0:
			data := make([]byte, length)
			_, err := io.ReadFull(p.reader, data)
			return data, err
		}
	}
}

func appendFrame(stream, message []byte) []byte {
	return append(binary.AppendUvarint(stream, uint64(len(message))), message...)
}

func (p *peer) readControl() {
	for p.deliver(p.readFrame()) {
	}
}

func (p *peer) acceptMessages() {
	// QUIC gives a stream's place back once it is read, so the readers need a bound of their own.
	readers := make(chan struct{}, maxStreams)
	for {
		stream, err := p.conn.AcceptUniStream(context.Background())
		if err != nil {
			return
		}
		readers <- struct{}{}
		p.workers.Go(func() {
			defer func() { <-readers }()
			_ = stream.SetReadDeadline(time.Now().Add(streamTimeout))
			data, err := io.ReadAll(io.LimitReader(stream, wire.MaxMessage+1))
			if len(data) > wire.MaxMessage {
				err = errTooLong
			}
			p.deliver(data, err)
		})
	}
}

// deliver queues a message from a stream, and reports whether the connection goes on.
func (p *peer) deliver(data []byte, err error) bool {
	if err != nil {
		// An error of the connection itself has closed it already.
		if !errors.Is(err, net.ErrClosed) {
			p.close(Violation, "reading a stream: "+err.Error())
		}
		return false
	}
	select {
	case p.messages <- arrival{time.Now(), data}:
		return true
	case <-p.conn.Context().Done():
		return false
	}
}
