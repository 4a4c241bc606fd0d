package transport

import (
	"context"
	"iter"
	"net"
	"time"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// ClientConfig says where to connect, whom to trust and how to play.
// With no Fingerprint, CAFile or Insecure, the certificate must chain to the system's roots.
type ClientConfig struct {
	// Server is HOST:PORT, where the port is 4433 if left out, or the http or https URL of the server's web
	// address. A browser takes only a URL, which may be relative to the page's, and does its own trusting.
	Server string
	// Transport, with a URL, forces "webtransport" or "websocket". Otherwise a browser tries the first and
	// falls back to the second, and a native client uses the second.
	Transport string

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

	dialTCP func(ctx context.Context, network, address string) (net.Conn, error) // for tests in virtual time
}

// Client is one player's connection, and the [netcode.Client] that it feeds. It is a [netcode.Outbox],
// so messages are sent to it. It belongs to one goroutine at a time.
type Client[S, I any] struct {
	outbox
	game   netcode.Game[S, I]
	config ClientConfig
	link   *link[S, I]

	redial         *redial[S, I]
	failed         error               // why redialling was given up
	earlier        netcode.ClientStats // the counts of the connections before this one
	droppedEarlier int
}

type outbox = netcode.Outbox

// Dial connects and joins. A rejection is a [*DisconnectError] with the server's reason.
// In a browser it must not be called from a JavaScript callback, since it waits; nor must [Client.Close].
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

// Update takes what has arrived, sends the input, and returns the frame to show; see
// [netcode.Client.Update]. It never blocks. Once the connection has ended for good it also returns an
// error that wraps a [*DisconnectError].
func (c *Client[S, I]) Update(input I) (*netcode.Frame[S], error) {
	notice := c.finishRedial()
	frame, why := c.link.update(input)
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

// Welcome returns what the server said on joining: the player's id, the level and the timings.
func (c *Client[S, I]) Welcome() wire.Welcome { return c.link.core.Welcome() }

// Transport returns what carries the connection: "quic", "webtransport" or "websocket". A reconnect may change it.
func (c *Client[S, I]) Transport() string { return c.link.session.Transport() }

// LastShot is [netcode.Client.LastShot]. Given it and the welcome's Resume in [ClientConfig.Play], a new
// client takes this one's player, as a page does after a reload. Do not close this one first: that quits.
func (c *Client[S, I]) LastShot() uint32 { return c.link.core.LastShot() }

// Walls returns the static shapes of the level being played.
func (c *Client[S, I]) Walls() []lagcomp.Shape { return c.link.core.Walls() }

// SkipKillCam is [netcode.Client.SkipKillCam].
func (c *Client[S, I]) SkipKillCam() { c.link.core.SkipKillCam() }

// Newest is [netcode.Client.Newest].
func (c *Client[S, I]) Newest() iter.Seq[netcode.Drawn[S]] { return c.link.core.Newest() }

// SetSwitches is [netcode.Client.SetSwitches], and lasts through a reconnect.
func (c *Client[S, I]) SetSwitches(s wire.Switches) {
	c.config.Play.Switches = s
	c.link.core.SetSwitches(s)
}

// DroppedPackets counts the datagrams that were not sent for want of room on the link, or not read in
// time. Unreliable messages are among them.
func (c *Client[S, I]) DroppedPackets() int { return c.droppedEarlier + c.link.dropped() }

// Close tells the server that the player has quit, and frees the connection. It first waits, for a
// round trip and 2 s at most, until the server has the messages that were sent. One more Update then
// gives a verdict for each shot that was still open.
func (c *Client[S, I]) Close() {
	c.config.Reconnect = false
	c.cancelRedial()
	c.link.quit()
	if c.config.Conn != nil {
		_ = c.config.Conn.Close()
	}
}
