package transport

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hindsight/hindsight/pkg/transport/internal/session"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// maxStreams is how many reliable messages may be on their way to a client at once.
	maxStreams = 64
	// Of those, maxLarge may be read past their first smallMessage bytes.
	smallMessage, maxLarge = 1 << 10, 3

	queuedDatagrams = 64 // the oldest is dropped for a new one
)

// arrival is a packet and when it came.
type arrival struct {
	at   time.Time
	data []byte
}

// receiver reads a session into two queues.
type receiver struct {
	session  session.Session
	control  *frameReader
	throttle *throttle // nil on a client

	datagrams, messages chan arrival
	dropped             atomic.Int64
	large               chan struct{}
	abandoned           chan struct{}
	abandon             func() // says that drain will not be called again

	readers       atomic.Int32 // the three that run as long as the session, and one for each stream
	streams       atomic.Int32 // one-way streams being read
	goodbye       atomic.Pointer[DisconnectError]
	streamGoodbye atomic.Bool
}

func newReceiver(s session.Session, control session.Stream, throttle *throttle) *receiver {
	r := &receiver{
		session: s, control: newFrameReader(control, throttle), throttle: throttle,
		datagrams: make(chan arrival, queuedDatagrams), messages: make(chan arrival, queuedMessages),
		large: make(chan struct{}, maxLarge), abandoned: make(chan struct{}),
	}
	r.abandon = sync.OnceFunc(func() { close(r.abandoned) })
	r.readers.Store(3)
	return r
}

func (r *receiver) start(workers *sync.WaitGroup) {
	r.control.timed = true
	for _, read := range []func(){r.readDatagrams, r.readControl, func() { r.acceptStreams(workers) }} {
		workers.Go(func() {
			read()
			<-r.session.Context().Done()
			r.readers.Add(-1)
		})
	}
}

// finished reports whether the session has ended, and all that arrived is in the queues.
func (r *receiver) finished() bool { return r.readers.Load() == 0 }

// drain passes on the packets that are waiting, and says of each whether it came as a datagram.
func (r *receiver) drain(receive func(packet arrival, datagram bool)) {
	for _, queue := range [...]chan arrival{r.messages, r.datagrams} {
		for range len(queue) {
			select {
			case packet := <-queue:
				receive(packet, queue == r.datagrams)
			default:
			}
		}
	}
}

func (r *receiver) readDatagrams() {
	for {
		data, arrived, err := r.session.ReceiveDatagram()
		if err != nil {
			return
		}
		if keep, err := r.throttle.datagram(arrived); err != nil {
			closeSession(r.session, Violation, err.Error())
			return
		} else if !keep {
			continue
		}
		if len(r.datagrams) == cap(r.datagrams) {
			select {
			case <-r.datagrams:
				r.dropped.Add(1)
			default:
			}
		}
		r.datagrams <- arrival{arrived, data}
	}
}

func (r *receiver) readControl() {
	for {
		data, err := r.control.next()
		if err != nil {
			r.readFailed(err)
			return
		}
		if why := decodeGoodbye(data); why != nil && r.goodbye.CompareAndSwap(nil, why) {
			r.closeIfAllSaid()
		} else if !r.deliver(data) {
			return
		}
	}
}

func (r *receiver) acceptStreams(workers *sync.WaitGroup) {
	// A stream's place is given back once it is read, so the readers need a bound of their own.
	most := maxStreams
	if r.throttle != nil {
		most = r.throttle.limits.Streams
	}
	places := make(chan struct{}, most)
	for {
		stream, err := r.session.AcceptStream()
		if err != nil {
			return
		}
		places <- struct{}{}
		r.readers.Add(1)
		r.streams.Add(1)
		workers.Go(func() {
			r.readStream(stream)
			<-places
			r.streams.Add(-1)
			r.closeIfAllSaid()
			r.readers.Add(-1)
		})
	}
}

func (r *receiver) readStream(stream session.ReceiveStream) {
	_ = stream.SetReadDeadline(time.Now().Add(streamTimeout))
	data, err := readUpTo(stream, nil, 2)
	if len(data) == 2 && data[0] == laneMark && hasLanes(r.session.Protocol()) {
		r.readLane(stream, data[1])
		return
	}
	if err == nil {
		data, err = readUpTo(stream, data, smallMessage)
	}
	if err == nil && len(data) == smallMessage {
		// Large messages take turns, or a peer could hold the largest size in every stream. Those that
		// wait stay within the session's flow control.
		r.large <- struct{}{}
		defer func() { <-r.large }()
		_ = stream.SetReadDeadline(time.Now().Add(streamTimeout))
		data, err = readUpTo(stream, data, wire.MaxMessage+1)
	}
	switch {
	case len(data) > wire.MaxMessage:
		r.readFailed(errTooLong)
	case err != nil:
		r.readFailed(err)
	case decodeGoodbye(data) == nil || r.streamGoodbye.Swap(true):
		r.deliver(bytes.Clone(data)) // the buffer has room to spare, and a queue may hold many
	}
}

// readUpTo adds to what has been read of a stream, until it ends or there are so many bytes in all.
func readUpTo(stream io.Reader, begun []byte, most int) ([]byte, error) {
	data := bytes.NewBuffer(begun)
	_, err := data.ReadFrom(io.LimitReader(stream, int64(most-len(begun))))
	return data.Bytes(), err
}

func (r *receiver) readLane(stream session.ReceiveStream, kind byte) {
	if kind != verdictLane || r.throttle != nil {
		stream.Discard()
		r.throttle.message(r.session.Context(), 0)
		return
	}
	_ = stream.SetReadDeadline(time.Time{})
	frames := newFrameReader(stream, nil)
	frames.timed = true
	data, err := frames.next()
	for err == nil && r.deliver(data) {
		data, err = frames.next()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		r.readFailed(err)
	}
}

func (r *receiver) readFailed(err error) {
	switch {
	case errors.Is(err, net.ErrClosed): // the session itself has ended
	case errors.Is(err, os.ErrDeadlineExceeded):
		closeSession(r.session, Stalled, fmt.Sprintf("a message was begun and not finished within %v", streamTimeout))
	default:
		closeSession(r.session, Violation, "reading a stream: "+err.Error())
	}
}

// deliver queues a message from a stream, even if the session has ended since. It reports whether
// anyone is still there to take it.
func (r *receiver) deliver(data []byte) bool {
	r.throttle.message(r.session.Context(), len(data))
	select {
	case r.messages <- arrival{time.Now(), data}:
		return true
	case <-r.abandoned:
		return false
	}
}

// closeIfAllSaid is called as a goodbye arrives, and as a stream has been read.
func (r *receiver) closeIfAllSaid() {
	if why := r.goodbye.Load(); why != nil && r.streamGoodbye.Load() && r.streams.Load() == 0 {
		why = r.believe(why)
		closeSession(r.session, why.Cause, why.Detail)
	}
}

// believe limits a client to the causes that are its to give.
func (r *receiver) believe(why *DisconnectError) *DisconnectError {
	if r.throttle != nil && why.Cause != Timeout && why.Cause != Violation {
		return &DisconnectError{Cause: Quit, Detail: why.Detail}
	}
	return why
}
