//go:build !js

package websession

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/coder/websocket"

	"github.com/hindsight/hindsight/pkg/transport/internal/mux"
	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

// sendTimeout ends a carrier whose peer talks but does not read.
const sendTimeout = 2 * session.IdleTimeout

// socketCarrier puts each frame in a message, whatever its lane.
type socketCarrier struct {
	conn *websocket.Conn
	ctx  context.Context
	stop context.CancelFunc
}

func newSocketCarrier(ctx context.Context, conn *websocket.Conn) *socketCarrier {
	conn.SetReadLimit(mux.MaxFrame)
	ctx, stop := context.WithCancel(ctx)
	return &socketCarrier{conn, ctx, stop}
}

func (c *socketCarrier) Send(_ mux.Lane, frame []byte) error {
	ctx, cancel := context.WithTimeout(c.ctx, sendTimeout)
	defer cancel()
	return c.conn.Write(ctx, websocket.MessageBinary, frame)
}

func (c *socketCarrier) Run(receive func([]byte, time.Time)) error {
	defer func() { _ = c.conn.CloseNow() }()
	for {
		_, frame, err := c.conn.Read(c.ctx)
		if errors.Is(err, io.EOF) || websocket.CloseStatus(err) >= 0 {
			return errors.New("the WebSocket was closed")
		} else if err != nil {
			return err
		}
		receive(frame, time.Now())
	}
}

func (c *socketCarrier) Close() { c.stop() }
