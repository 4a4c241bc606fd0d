package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
)

// ClientConfig says where to connect, whom to trust and how to play.
// With no Fingerprint, CAFile or Insecure, the certificate must chain to the system's roots.
type ClientConfig struct {
	Server      string // HOST:PORT; the port is 4433 if left out
	Fingerprint string // pins the server's certificate; see [Server.Fingerprint]
	CAFile      string // PEM roots to use instead of the system's
	Insecure    bool   // accepts any certificate

	Conn net.PacketConn // used instead of a new socket, and closed with the client
	Play netcode.ClientConfig
}

// Client is a [netcode.Client] with a connection, and is where messages are sent. Its packets are
// carried for it, so leave Receive and Packets alone. It belongs to one goroutine at a time.
type Client[S, I any] struct {
	*netcode.Client[S, I]
	line      *line
	peer      *peer
	epoch     time.Time
	updatedAt time.Duration
}

// Dial connects and joins. A refusal is a [*DisconnectError] with the server's reason.
func Dial[S, I any](ctx context.Context, game netcode.Game[S, I], config ClientConfig) (*Client[S, I], error) {
	c := &Client[S, I]{}
	config.Play.OnPackets = c.flush
	var err error
	if c.Client, err = netcode.NewClient(0, game, config.Play); err != nil {
		return nil, &ConfigError{err}
	}
	if c.line, err = connect(ctx, &config); err != nil {
		return nil, err
	}
	if err := c.join(ctx); err != nil {
		c.line.close()
		return nil, fmt.Errorf("joining %s: %w", config.Server, err)
	}
	return c, nil
}

func (c *Client[S, I]) join(ctx context.Context) error {
	conn := c.line.conn
	defer context.AfterFunc(ctx, func() { closeConn(conn, Quit, "") })()
	control, err := conn.OpenStream()
	if err != nil {
		return disconnect(err)
	}
	c.peer, c.epoch = newPeer(conn, control), time.Now()
	_ = control.SetDeadline(c.epoch.Add(idleTimeout))
	if _, err := control.Write(appendFrame(nil, c.Packets()[0].Data)); err != nil {
		return disconnect(err)
	}
	welcome, err := c.peer.readFrame()
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return disconnect(err)
	}
	_ = control.SetDeadline(time.Time{})
	c.updatedAt = time.Since(c.epoch)
	if err := c.Receive(c.updatedAt, welcome); err != nil {
		return fmt.Errorf("the server's welcome: %w", err)
	}
	if c.Welcome().Player == 0 {
		return errors.New("the server sent no welcome")
	}
	c.peer.start()
	return nil
}

// Update takes what has arrived, sends the input, and returns the frame to show; see
// [netcode.Client.Update]. It never blocks. Once the connection has ended it also returns a
// [*DisconnectError].
func (c *Client[S, I]) Update(input I) (*netcode.Frame[S], error) {
	why := c.peer.ended()
	now := time.Since(c.epoch)
	stalled := now-c.updatedAt > netcode.ResumeAfter
	c.peer.drain(func(packet arrival, datagram bool) {
		arrived := packet.at.Sub(c.epoch)
		if stalled && datagram {
			// Snapshots that piled up are dropped unread when they are stamped with the present.
			arrived = now
		}
		_ = c.Receive(arrived, packet.data) // the client counts bad packets
	})
	c.updatedAt = time.Since(c.epoch)
	frame := c.Client.Update(c.updatedAt, input)
	c.flush()
	if why != nil {
		return frame, why
	}
	return frame, nil
}

func (c *Client[S, I]) flush() {
	for _, packet := range c.Packets() {
		c.peer.send(packet)
	}
}

// Close tells the server that the player has quit, and frees the connection.
func (c *Client[S, I]) Close() {
	c.line.close()
	c.peer.workers.Wait()
}
