package transport

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	idleTimeout = 10 * time.Second
	packetSize  = 1200
	// maxStreams is how many reliable messages may be on their way at once, and streamTimeout how
	// long one may take to arrive once it has begun.
	maxStreams    = 64
	streamTimeout = 15 * time.Second
	// Of those, maxLarge may be read past their first smallMessage bytes.
	smallMessage, maxLarge = 1 << 10, 3

	queuedDatagrams = 64  // the oldest is dropped for a new one
	queuedMessages  = 256 // the stream is not read until there is room
)

func quicConfig() *quic.Config {
	return &quic.Config{
		EnableDatagrams: true,
		// The least that QUIC allows, so that the handshake gets through a tunnel. No datagram needs more.
		InitialPacketSize: packetSize, DisablePathMTUDiscovery: true,
		HandshakeIdleTimeout: 5 * time.Second, MaxIdleTimeout: idleTimeout, KeepAlivePeriod: idleTimeout / 4,
		// The control stream, and the peer's ackCarrier.
		MaxIncomingStreams: 2, MaxIncomingUniStreams: maxStreams,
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
	started bool
	padding int // empty frames read
	workers sync.WaitGroup

	throttle *throttle                       // nil on a client
	why      atomic.Pointer[DisconnectError] // the reason in this end's goodbye

	datagrams, messages chan arrival
	dropped             atomic.Int64 // datagrams that overflowed a queue, in either direction
	readers             atomic.Int32 // the three that run as long as the connection, and one for each stream
	abandoned           chan struct{}
	abandon             func() // says that drain will not be called again

	controlGoodbye atomic.Pointer[DisconnectError]
	streamGoodbye  atomic.Bool
	reading        atomic.Int32 // streams of one message
	sender
}

func newPeer(conn *quic.Conn, control *quic.Stream, throttle *throttle) *peer {
	p := &peer{
		conn: conn, control: control, reader: bufio.NewReaderSize(control, 256), throttle: throttle,
		datagrams: make(chan arrival, queuedDatagrams), messages: make(chan arrival, queuedMessages), abandoned: make(chan struct{}),
	}
	p.abandon = sync.OnceFunc(func() { close(p.abandoned) })
	p.readers.Store(3)
	p.init()
	return p
}

// start begins the traffic that follows the handshake. It goes on until the connection ends.
func (p *peer) start() {
	p.started = true
	p.acks.open(p.conn)
	for _, read := range []func(){p.readDatagrams, p.readControl, p.acceptMessages} {
		p.workers.Go(func() {
			read()
			<-p.conn.Context().Done()
			p.readers.Add(-1)
		})
	}
	for _, write := range []func(){p.writeDatagrams, p.writeOrdered, p.writeReliable} {
		p.workers.Go(write)
	}
}

// close ends the connection, and waits until the other end has been told.
func (p *peer) close(cause Cause, detail string) { closeConn(p.conn, cause, detail) }

func closeConn(conn *quic.Conn, cause Cause, detail string) {
	_ = conn.CloseWithError(quic.ApplicationErrorCode(slices.Index(closeCodes, cause)), clip(detail, maxDetail))
}

// ended returns why the connection has ended, or nil. Once it has, one more drain gets all that arrived.
func (p *peer) ended() *DisconnectError {
	if p.readers.Load() > 0 {
		return nil
	}
	if why := p.why.Load(); why != nil {
		return why
	}
	if why := p.controlGoodbye.Load(); why != nil {
		return p.believe(why)
	}
	err := context.Cause(p.conn.Context())
	if closed, ok := errors.AsType[*quic.ApplicationError](err); ok && closed.Remote {
		return p.believe(disconnect(err))
	}
	return disconnect(err)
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
			// A datagram that came with the close can lose the race to wake this goroutine.
			data, err = p.conn.ReceiveDatagram(context.Background())
		}
		if err != nil {
			return
		}
		now := time.Now()
		if keep, err := p.throttle.datagram(now); err != nil {
			p.close(Violation, err.Error())
			return
		} else if !keep {
			continue
		}
		if len(p.datagrams) == cap(p.datagrams) {
			select {
			case <-p.datagrams:
				p.dropped.Add(1)
			default:
			}
		}
		p.datagrams <- arrival{now, data}
		p.acks.received(now)
	}
}

var errTooLong = limitError(fmt.Sprintf("a message is longer than %d bytes", wire.MaxMessage))

// readFrame reads one message of the control stream: a varint length, then that many bytes.
// An empty frame is padding.
func (p *peer) readFrame() ([]byte, error) {
	for {
		length, err := binary.ReadUvarint(p.reader)
		switch {
		case length > wire.MaxMessage:
			return nil, errTooLong
		case err != nil:
			return nil, err
		case length > 0:
			return p.readBody(int(length))
		}
		if p.padding++; p.padding%paddingBatch == 0 {
			if err := p.throttle.padded(); err != nil {
				return nil, err
			}
		}
	}
}

// readBody gives a message that has begun a time to end in. The hello's time is shorter, and set already.
func (p *peer) readBody(length int) ([]byte, error) {
	if p.started && p.reader.Buffered() < length {
		_ = p.control.SetReadDeadline(time.Now().Add(streamTimeout))
		defer func() { _ = p.control.SetReadDeadline(time.Time{}) }()
	}
	data := make([]byte, length)
	_, err := io.ReadFull(p.reader, data)
	return data, err
}

func appendFrame(stream, message []byte) []byte {
	return append(binary.AppendUvarint(stream, uint64(len(message))), message...)
}

func (p *peer) readControl() {
	for {
		data, err := p.readFrame()
		if err != nil {
			p.readFailed(err)
			return
		}
		if why := decodeGoodbye(data); why != nil && p.controlGoodbye.CompareAndSwap(nil, why) {
			p.closeIfAllSaid()
		} else if !p.deliver(data) {
			return
		}
	}
}

func (p *peer) acceptMessages() {
	// QUIC gives a stream's place back once it is read, so the readers need a bound of their own.
	most := maxStreams
	if p.throttle != nil {
		most = p.throttle.limits.Streams
	}
	places, large := make(chan struct{}, most), make(chan struct{}, maxLarge)
	for {
		stream, err := p.conn.AcceptUniStream(context.Background())
		if err != nil {
			return
		}
		places <- struct{}{}
		p.readers.Add(1)
		p.reading.Add(1)
		p.workers.Go(func() {
			p.readMessage(stream, large)
			<-places
			p.reading.Add(-1)
			p.closeIfAllSaid()
			p.readers.Add(-1)
		})
	}
}

func (p *peer) readMessage(stream *quic.ReceiveStream, large chan struct{}) {
	_ = stream.SetReadDeadline(time.Now().Add(streamTimeout))
	data, err := io.ReadAll(io.LimitReader(stream, smallMessage))
	if len(data) == smallMessage && err == nil {
		// Large messages take turns, or a peer could hold the largest size in every stream. Those that
		// wait stay within QUIC's window.
		large <- struct{}{}
		defer func() { <-large }()
		_ = stream.SetReadDeadline(time.Now().Add(streamTimeout))
		data, err = readRest(stream, data)
	}
	switch {
	case len(data) > wire.MaxMessage:
		p.readFailed(errTooLong)
	case err != nil:
		p.readFailed(err)
	case decodeGoodbye(data) == nil || p.streamGoodbye.Swap(true):
		p.deliver(data)
	}
}

// readRest reads to the end of a stream, or to one byte more than a message may have.
func readRest(stream io.Reader, begun []byte) ([]byte, error) {
	data := make([]byte, wire.MaxMessage+1)
	n, err := io.ReadFull(stream, data[copy(data, begun):])
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return bytes.Clone(data[:len(begun)+n]), err
}

func (p *peer) readFailed(err error) {
	switch {
	case errors.Is(err, net.ErrClosed): // the connection itself has ended
	case errors.Is(err, os.ErrDeadlineExceeded):
		p.close(Stalled, fmt.Sprintf("a message was begun and not finished within %v", streamTimeout))
	default:
		p.close(Violation, "reading a stream: "+err.Error())
	}
}

// deliver queues a message from a stream, even if the connection has ended since. It reports whether
// anyone is still there to take it.
func (p *peer) deliver(data []byte) bool {
	p.throttle.message(p.conn.Context(), len(data))
	select {
	case p.messages <- arrival{time.Now(), data}:
		return true
	case <-p.abandoned:
		return false
	}
}
