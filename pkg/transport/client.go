package transport

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net"
	"os"
	"sync"
	"time"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// quitWait is how long Close waits for the server to have all that was sent.
const quitWait = 2 * time.Second

// ClientConfig says where to connect, whom to trust and how to play.
// With no Fingerprint, CAFile or Insecure, the certificate must chain to the system's roots.
type ClientConfig struct {
	Server      string // HOST:PORT; the port is 4433 if left out
	Fingerprint string // pins the server's certificate; see [Server.Fingerprint]
	CAFile      string // PEM roots to use instead of the system's
	Insecure    bool   // accepts any certificate

	// Reconnect redials when the link fails or the server restarts, and takes the player back if the
	// server still has them. Update returns no error meanwhile; its frames carry [Reconnecting], then
	// [Reconnected] or [JoinedAfresh].
	Reconnect    bool
	ReconnectFor time.Duration // when to give up: 1 minute

	Conn net.PacketConn // used instead of a new socket, and closed with the client
	Play netcode.ClientConfig
}

// Client is one player's connection, and the [netcode.Client] that it feeds. It is a [netcode.Outbox],
// so messages are sent to it. It belongs to one goroutine at a time.
type Client[S, I any] struct {
	outbox
	game   netcode.Game[S, I]
	config ClientConfig
	link   *link[S, I]

	redial  *redial[S, I]
	failed  error               // why redialling was given up
	earlier netcode.ClientStats // the counts of the connections before this one
}

type outbox = netcode.Outbox

// link is one connection that has joined, and the state machine that it feeds.
type link[S, I any] struct {
	*peer
	line      *line
	core      *netcode.Client[S, I]
	epoch     time.Time
	updatedAt time.Duration
}

// Dial connects and joins. A rejection is a [*DisconnectError] with the server's reason.
func Dial[S, I any](ctx context.Context, game netcode.Game[S, I], config ClientConfig) (*Client[S, I], error) {
	l, err := dialLink(ctx, game, config)
	if err != nil {
		if config.Conn != nil {
			_ = config.Conn.Close()
		}
		return nil, err
	}
	return &Client[S, I]{outbox: l.core, game: game, config: config, link: l}, nil
}

func dialLink[S, I any](ctx context.Context, game netcode.Game[S, I], config ClientConfig) (l *link[S, I], err error) {
	l = &link[S, I]{}
	if l.core, err = netcode.NewClient(0, game, config.Play); err != nil {
		return nil, &ConfigError{err}
	}
	l.core.OnPackets(l.flush)
	if l.line, err = connect(ctx, &config); err != nil {
		return nil, err
	}
	if err := l.join(ctx); err != nil {
		// The hello may have got through. A player who was to be taken back has not quit.
		if len(config.Play.Resume) > 0 {
			l.line.close(Timeout)
		} else {
			l.line.close(Quit)
		}
		return nil, fmt.Errorf("joining %s: %w", config.Server, err)
	}
	return l, nil
}

func (l *link[S, I]) join(ctx context.Context) error {
	control, err := l.line.conn.OpenStream()
	if err != nil {
		return disconnect(err)
	}
	l.peer, l.epoch = newPeer(l.line.conn, control, nil), time.Now()
	_ = control.SetDeadline(l.epoch.Add(idleTimeout))
	spare := context.AfterFunc(ctx, func() { _ = control.SetDeadline(time.Now()) })
	var welcome []byte
	if _, err = control.Write(appendFrame(nil, l.core.Packets()[0].Data)); err == nil {
		welcome, err = l.awaitWelcome(ctx)
	}
	if !spare() {
		return ctx.Err()
	} else if err != nil {
		return disconnect(err)
	} else if why := decodeGoodbye(welcome); why != nil {
		return why
	}
	_ = control.SetDeadline(time.Time{})
	l.updatedAt = time.Since(l.epoch)
	if err := l.core.Receive(l.updatedAt, welcome); err != nil {
		return fmt.Errorf("the server's welcome: %w", err)
	}
	if l.core.Welcome().Player == 0 {
		return errors.New("the server sent no welcome")
	}
	l.start()
	return nil
}

// awaitWelcome keeps sending padding, so that QUIC learns of a loss from the next acknowledgement
// instead of backing off for seconds.
func (l *link[S, I]) awaitWelcome(ctx context.Context) ([]byte, error) {
	var padder sync.WaitGroup
	defer padder.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	padder.Go(func() {
		for sleep(ctx, 100*time.Millisecond) {
			_, _ = l.control.Write(appendFrame(nil, nil))
		}
	})
	welcome, err := l.readFrame()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = &DisconnectError{Cause: Timeout, Detail: fmt.Sprintf("no welcome came within %v", idleTimeout)}
	}
	return welcome, err
}

// Update takes what has arrived, sends the input, and returns the frame to show; see
// [netcode.Client.Update]. It never blocks. Once the connection has ended for good it also returns an
// error that wraps a [*DisconnectError].
func (c *Client[S, I]) Update(input I) (*netcode.Frame[S], error) {
	notice := c.finishRedial()
	why := c.link.ended()
	frame := c.link.update(input)
	if why != nil {
		c.link.core.Close()
	}
	if why != nil && c.config.Reconnect && c.redial == nil && c.failed == nil && why.passing() {
		c.beginRedial(why)
		notice = Reconnecting
	}
	if notice != "" {
		frame.Notices = append(frame.Notices, notice)
	}
	switch {
	case c.failed != nil:
		return frame, c.failed
	case why != nil && c.redial == nil:
		return frame, why
	}
	return frame, nil
}

func (l *link[S, I]) update(input I) *netcode.Frame[S] {
	now := time.Since(l.epoch)
	stalled := now-l.updatedAt > netcode.PauseAfter
	l.drain(func(packet arrival, datagram bool) {
		arrived := packet.at.Sub(l.epoch)
		if stalled && datagram {
			// Snapshots that piled up are dropped unread when they are stamped with the present.
			arrived = now
		}
		_ = l.core.Receive(arrived, packet.data) // the client counts bad packets
	})
	l.updatedAt = time.Since(l.epoch)
	l.core.NoteUnsent(int(l.replaced.Swap(0)))
	l.core.SetInputRate(max(l.budget(time.Second), 1))
	frame := l.core.Update(l.updatedAt, input)
	l.flush()
	return frame
}

func (l *link[S, I]) flush() {
	for _, packet := range l.core.Packets() {
		l.send(packet)
	}
}

func (l *link[S, I]) quit() {
	l.core.Close()
	l.abandon()
	l.sayGoodbye(Quit, "", quitWait)
	l.line.close(Quit)
	l.workers.Wait()
}

// Welcome returns what the server said on joining: the player's id, the level and the timings.
func (c *Client[S, I]) Welcome() wire.Welcome { return c.link.core.Welcome() }

// Walls returns the static shapes of the level being played.
func (c *Client[S, I]) Walls() []lagcomp.Shape { return c.link.core.Walls() }

// Newest is [netcode.Client.Newest].
func (c *Client[S, I]) Newest() iter.Seq[netcode.Drawn[S]] { return c.link.core.Newest() }

// SetSwitches is [netcode.Client.SetSwitches], and lasts through a reconnect.
func (c *Client[S, I]) SetSwitches(s wire.Switches) {
	c.config.Play.Switches = s
	c.link.core.SetSwitches(s)
}

// Close tells the server that the player has quit, and frees the connection. It first waits, for a
// round trip and 2 s at most, until the server has the messages that were sent.
func (c *Client[S, I]) Close() {
	c.config.Reconnect = false
	c.cancelRedial()
	c.link.quit()
	if c.config.Conn != nil {
		_ = c.config.Conn.Close()
	}
}
