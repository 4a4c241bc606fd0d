package transport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

// The notices that [ClientConfig.Reconnect] adds to frames.
const (
	Reconnecting netcode.Notice = "reconnecting"  // the connection is lost, and nothing can be sent
	Reconnected  netcode.Notice = "reconnected"   // as the same player
	JoinedAfresh netcode.Notice = "joined_afresh" // as a new player, since the server no longer had the old one
)

const firstBackoff, longestBackoff = 100 * time.Millisecond, 2 * time.Second

// passing reports whether the connection ended by accident, not by either side's choice.
func (e *DisconnectError) passing() bool {
	return e.Cause == Timeout || e.Cause == Reset || e.Cause == Stalled || e.Cause == Failed
}

// redial is a reconnect under way. Its link or err may be read once done is closed.
type redial[S, I any] struct {
	cancel context.CancelFunc
	done   chan struct{}
	link   *link[S, I]
	err    error
}

// Reconnecting reports whether the client is between connections.
func (c *Client[S, I]) Reconnecting() bool { return c.redial != nil }

func (c *Client[S, I]) beginRedial(why *DisconnectError) {
	config, game, old := c.config, c.game, c.link
	config.Play.Resume, config.Play.LastShot = c.Welcome().Resume, old.core.LastShot()
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(config.ReconnectFor, time.Minute))
	r := &redial[S, I]{cancel: cancel, done: make(chan struct{})}
	c.redial = r
	go func() {
		defer close(r.done)
		defer cancel()
		old.close(Timeout, "")
		last := session.ErrNoAnswer
		// The waits are spread, so that the clients of a restarted server do not all come at once.
		for wait := firstBackoff; sleep(ctx, wait/2+rand.N(wait)); wait = min(2*wait, longestBackoff) {
			link, err := dialLink(ctx, game, config)
			if r.link = link; err == nil {
				return
			}
			if ctx.Err() == nil {
				last = err
			}
			if hopeless(err) {
				break
			}
		}
		r.err = fmt.Errorf("%w; reconnecting failed: %w", why, last)
	}()
}

// hopeless reports whether the server answered, with something that another try will not change.
func hopeless(err error) bool {
	if refused, ok := errors.AsType[*DisconnectError](err); ok {
		return refused.Rejection != TooManyHandshakes && !refused.passing()
	}
	failed, ok := errors.AsType[*session.HandshakeError](err)
	return ok && failed.Final || errors.As(err, new(*ConfigError))
}

// finishRedial takes up the new connection if there is one.
func (c *Client[S, I]) finishRedial() netcode.Notice {
	r := c.redial
	if r == nil {
		return ""
	}
	select {
	case <-r.done:
	default:
		return ""
	}
	if c.redial, c.failed = nil, r.err; r.err != nil {
		return ""
	}
	secret := c.Welcome().Resume
	c.earlier, c.droppedEarlier = c.Stats(), c.DroppedPackets()
	c.link, c.outbox = r.link, r.link.core
	c.link.core.SetSwitches(c.config.Play.Switches)
	if bytes.Equal(secret, c.Welcome().Resume) {
		return Reconnected
	}
	return JoinedAfresh
}

func (c *Client[S, I]) cancelRedial() {
	if r := c.redial; r != nil {
		r.cancel()
		if <-r.done; r.link != nil {
			r.link.quit()
		}
		c.redial = nil
	}
}

// Stats is [netcode.Client.Stats], with the counts of every connection so far.
func (c *Client[S, I]) Stats() netcode.ClientStats {
	s, e := c.link.core.Stats(), &c.earlier
	if made := float64(s.Snapshots)/(1-s.Loss) + float64(e.Snapshots)/(1-e.Loss); e.Snapshots > 0 {
		s.Loss = 1 - float64(s.Snapshots+e.Snapshots)/made
	}
	s.Frames += e.Frames
	s.CoastedFrames += e.CoastedFrames
	s.CappedFrames += e.CappedFrames
	s.Corrections += e.Corrections
	s.Restarts += e.Restarts
	s.Snapshots += e.Snapshots
	s.InputPackets += e.InputPackets
	s.BytesIn += e.BytesIn
	s.BytesOut += e.BytesOut
	s.StalePackets += e.StalePackets
	s.BadPackets += e.BadPackets
	s.DroppedEvents += e.DroppedEvents
	return s
}
