//go:build !js

package websession

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/webtransport-go"

	"github.com/hindsight/hindsight/pkg/transport/internal/mux"
	"github.com/hindsight/hindsight/pkg/transport/internal/quicsession"
	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

// transportCarrier gives each reliable lane a one-way stream, on which two bytes of length precede each frame.
// It has its QUIC connection to itself.
type transportCarrier struct {
	conn    *quic.Conn
	session *webtransport.Session
	lanes   [mux.StreamLanes]struct {
		sync.Mutex
		stream *webtransport.SendStream
	}
}

func transportConfig(conn *quic.Conn) mux.Config {
	return mux.Config{Transport: WebTransport, Remote: conn.RemoteAddr, Lossy: true}
}

// measuredConfig is for a server, whose rate matters most.
func measuredConfig(conn *quic.Conn) mux.Config {
	config := transportConfig(conn)
	config.Path = quicsession.NewGauge(conn).Path
	return config
}

func (c *transportCarrier) Send(lane mux.Lane, frame []byte) (err error) {
	if lane == mux.Datagrams {
		return c.session.SendDatagram(frame)
	}
	l := &c.lanes[lane]
	l.Lock()
	defer l.Unlock()
	if l.stream == nil {
		if l.stream, err = c.session.OpenUniStream(); err != nil {
			return err
		}
	}
	_ = l.stream.SetWriteDeadline(time.Now().Add(sendTimeout))
	_, err = l.stream.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(frame))), frame...))
	return err
}

func (c *transportCarrier) Run(receive func([]byte, time.Time)) error {
	ctx, stop := context.WithCancelCause(c.session.Context())
	var readers sync.WaitGroup
	readers.Go(func() {
		frame, err := c.session.ReceiveDatagram(ctx)
		for ; err == nil; frame, err = c.session.ReceiveDatagram(ctx) {
			receive(frame, time.Now())
		}
		stop(err)
	})
	for range mux.StreamLanes {
		stream, err := c.session.AcceptUniStream(ctx)
		if err != nil {
			break
		}
		readers.Go(func() { stop(readFrames(stream, receive)) })
	}
	<-ctx.Done()
	c.Close()
	readers.Wait()
	if err := quicsession.Err(c.conn); !errors.As(err, new(*session.ClosedError)) {
		return err
	}
	return errors.New("the WebTransport session was closed")
}

func readFrames(stream io.Reader, receive func([]byte, time.Time)) error {
	buffered := bufio.NewReaderSize(stream, 256)
	for {
		var length [2]byte
		if _, err := io.ReadFull(buffered, length[:]); err != nil {
			return err
		}
		// One byte too many is enough for the session to refuse it.
		frame := make([]byte, min(binary.BigEndian.Uint16(length[:]), mux.MaxFrame+1))
		if _, err := io.ReadFull(buffered, frame); err != nil {
			return err
		}
		receive(frame, time.Now())
	}
}

func (c *transportCarrier) Close() { hangUp(c.conn, "") }

func hangUp(conn *quic.Conn, reason string) {
	const noError = 0x100 // HTTP/3's
	_ = conn.CloseWithError(noError, reason)
}
