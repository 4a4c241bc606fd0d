package netcode

import (
	"errors"
	"fmt"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// PauseAfter is how long a client may go without an Update before it drops what has piled up and
// starts afresh.
const PauseAfter = 2 * time.Second

// ErrClosed says that a shot or a message was not sent, since the client has no connection.
var ErrClosed = errors.New("the client is not connected")

// maxWaiting bounds the effects and messages that wait for the next Update.
const maxWaiting = 1 << 14

// ClientConfig tunes a [Client]. The zero value works.
type ClientConfig struct {
	Name, Room string
	Token      string // for a server that admits only players it has been told of
	Resume     []byte // an earlier client's Welcome().Resume, to take back its player
	// Protocol is the version that was agreed with the server. Packages transport and netsim see to it.
	// With a transport of your own, zero is [wire.Version], which every server speaks; give
	// [wire.LatestVersion] once your servers have it.
	Protocol int

	// AdaptiveDelay sets the render delay from how snapshots arrive, within the server's bounds.
	AdaptiveDelay bool
	// InputDelay holds inputs back, up to 16 ticks, so that less has to be predicted.
	InputDelay time.Duration
	// NoSlew keeps the render clock where the first snapshot put it, so it does not follow drift.
	NoSlew bool
	// NoEasing lets entities pop back to their path after a gap in the snapshots.
	NoEasing bool
	// Switches are the first ones; see [Client.SetSwitches].
	Switches wire.Switches

	// ManualPresent is for a display that shows frames late: call [Sight.Present] as it shows each.
	// Otherwise a frame counts as shown when the next one is asked for.
	ManualPresent bool
}

// ClientStats is the state of a client's link, and counts of every way in which it has fallen short.
type ClientStats struct {
	RTT, Jitter      time.Duration
	Loss, UplinkLoss float64 // shares of snapshots since joining, and of recent inputs, that were lost
	Drift            float64 // how much faster the server's clock runs
	RenderDelay      time.Duration
	InputMargin      time.Duration // how early inputs aim to arrive

	Frames        int
	CoastedFrames int // drawn past the newest snapshot
	CappedFrames  int // drawn past the coasting cap
	Corrections   int
	Restarts      int // of the timeline, for any cause

	Snapshots, InputPackets int
	BytesIn, BytesOut       int
	StalePackets            int // duplicated, too late to decode, or dropped unread
	BadPackets              int // malformed, oversized or out of place
	DroppedEvents           int // effects and messages that overflowed between two Updates
	OpenShots               int // fired, and not yet answered
}

// Client is one player's side of a match. Its time is a duration since any fixed moment.
type Client[S, I any] struct {
	rules   *rules[S, I]
	config  ClientConfig
	welcome wire.Welcome
	terms   *wire.Terms
	stats   ClientStats
	now     time.Duration // of the last Update

	mirror    mirror
	timing    timing
	uplink    uplink
	predictor predictor[S, I]
	effects   effects[S]
	scene     *pose.Scene[S]
	caster    lagcomp.Caster

	view, presented wire.View
	frame           Frame[S]
	verdicts        batch[Verdict]
	corrections     batch[Correction]
	messages        batch[Envelope]
	notices         batch[Notice]

	out       outgoing
	encoder   wire.Encoder
	decoder   wire.Decoder
	input     I
	onPackets func()
	closed    bool
}

// NewClient returns a client with its hello queued.
func NewClient[S, I any](now time.Duration, game Game[S, I], config ClientConfig) (*Client[S, I], error) {
	rules, err := compile(game)
	if err != nil {
		return nil, err
	}
	c := &Client[S, I]{rules: rules, config: config, now: now}
	hello := c.encoder.Hello(&wire.Hello{
		Schema: rules.hash, Name: config.Name, Room: config.Room, Token: config.Token,
		Resume: config.Resume, InputDelay: config.InputDelay, Version: config.Protocol, Capabilities: capabilities,
	})
	if err := c.decoder.Hello(hello, new(wire.Hello)); err != nil {
		return nil, fmt.Errorf("client config: %w", err)
	}
	c.out.add(0, Ordered, hello)
	c.timing.helloAt, c.view.Switches, c.frame.client, c.frame.hitboxes = now, config.Switches, c, c.hitboxes
	return c, nil
}

// Welcome returns what the server said on joining. Player is 0 until then.
func (c *Client[S, I]) Welcome() wire.Welcome { return c.welcome }

// Walls returns the static shapes of the level being played.
func (c *Client[S, I]) Walls() []lagcomp.Shape { return c.caster.Walls }

// SetSwitches turns interpolation and coasting off or on from the next frame. Shots stay exact.
func (c *Client[S, I]) SetSwitches(s wire.Switches) { c.config.Switches = s }

// Packets returns what is to be sent. The packets are valid until the next call.
func (c *Client[S, I]) Packets() []Packet { return c.out.take() }

// OnPackets sets what to call when a shot or a message has queued packets that should not wait for
// the next Update.
func (c *Client[S, I]) OnPackets(flush func()) { c.onPackets = flush }

// Close says that the connection has ended. Shots and messages then fail with [ErrClosed].
func (c *Client[S, I]) Close() { c.closed = true }

// Stats returns the figures so far.
func (c *Client[S, I]) Stats() ClientStats {
	stats, t := c.stats, &c.timing
	stats.RTT, stats.Jitter, stats.Drift = t.rtt.Smoothed, t.rtt.Jitter, t.stream.Drift()
	stats.RenderDelay, stats.InputMargin, stats.UplinkLoss = t.delay, t.margin, t.uplinkLoss()
	stats.Loss = c.mirror.loss(stats.Snapshots)
	return stats
}

// Receive takes a packet that arrived at the given time, which may be before the last Update.
// A bad one changes nothing, and is counted and explained by the error.
func (c *Client[S, I]) Receive(arrived time.Duration, packet []byte) error {
	c.stats.BytesIn += len(packet)
	err := c.receive(arrived, packet)
	if err != nil {
		c.stats.BadPackets++
	}
	return err
}

func (c *Client[S, I]) receive(arrived time.Duration, packet []byte) error {
	switch kind, joined := wire.KindOf(packet), c.terms != nil; {
	case c.decoder.Skips(packet):
		return nil
	case kind == wire.KindWelcome && !joined:
		var welcome wire.Welcome
		err := c.decoder.Welcome(packet, &welcome)
		if err == nil {
			c.join(arrived, welcome)
		}
		return err
	case kind == wire.KindSnapshot && (!joined || arrived-c.now > PauseAfter):
		c.stats.StalePackets++
		return nil
	case kind == wire.KindSnapshot:
		return c.takeSnapshot(arrived, packet)
	case kind == wire.KindVerdict && joined:
		return c.takeVerdict(packet)
	case kind == wire.KindMessage:
		envelope, err := seal(c.rules.Messages, &c.decoder, packet)
		if err == nil && len(c.messages.filling) < maxWaiting {
			c.messages.add(envelope)
		} else if err == nil {
			c.stats.DroppedEvents++
		}
		return err
	}
	return errOutOfPlace
}

func (c *Client[S, I]) join(arrived time.Duration, welcome wire.Welcome) {
	c.welcome, c.terms, c.now = welcome, &c.welcome.Terms, max(c.now, arrived)
	c.decoder.Version = welcome.Version
	c.caster = lagcomp.Caster{Walls: c.rules.walls(welcome.Level), Reach: c.rules.Reach}
	c.scene = pose.NewScene(c.rules.state, c.rules.layout, *c.terms, nil)
	c.mirror.init(c.terms)
	c.timing.init(arrived, &c.welcome, &c.config)
	c.uplink.init(c.terms, c.rules.input.Width(), len(c.rules.Weapons), welcome.LastShot)
	c.predictor.init(c)
}

// Update moves the client to the given time and returns the frame to show, which is valid until the
// next call. Call it once a frame with the player's present input; each tick takes the latest one.
func (c *Client[S, I]) Update(now time.Duration, input I) *Frame[S] {
	now = max(now, c.now)
	stalled := now-c.now > PauseAfter
	c.now, c.input = now, input
	if c.terms != nil {
		if !c.config.ManualPresent {
			c.presented = c.view
		}
		if stalled {
			c.resync(Unpaused)
		}
		before := c.view
		c.advanceClocks(stalled)
		fresh := c.sampleInput()
		c.predictor.advance()
		c.draw(&before)
		c.sendIfDue(fresh)
	}
	c.frame.Verdicts, c.frame.Corrections = c.verdicts.take(), c.corrections.take()
	c.frame.Messages, c.frame.Notices = c.messages.take(), c.notices.take()
	return &c.frame
}

func (c *Client[S, I]) advanceClocks(alreadyRestarted bool) {
	own, at, restarted := c.timing.advance(c.now)
	if restarted && !alreadyRestarted {
		c.restart(Restarted)
	}
	if c.timing.becameUnfit() {
		c.notices.add(LinkTooSlow)
	}
	c.view.Own, c.view.At, c.view.Switches = own, at, c.config.Switches
	c.view.Held = heldIn(c.mirror.ring, c.mirror.newest, c.terms)
}

// restart opens a new epoch, which tells the server not to hold the client to its earlier views.
func (c *Client[S, I]) restart(why Notice) {
	c.view.Epoch++
	c.stats.Restarts++
	c.notices.add(why)
}

// resync drops every table. The next acknowledgement is of nothing, so a full state follows.
func (c *Client[S, I]) resync(why Notice) {
	c.mirror.drop()
	c.view.Held, c.view.EaseFrom = wire.Held{}, wire.Held{}
	c.restart(why)
}

func (c *Client[S, I]) mailbox() mailbox {
	return mailbox{c.rules.Messages, &c.encoder, func(delivery Delivery, packet []byte) error {
		if c.terms == nil {
			return errors.New("the client has not joined yet")
		}
		if c.closed {
			return ErrClosed
		}
		if c.out.full() {
			return ErrBacklog
		}
		c.queue(delivery, packet)
		c.hurry()
		return nil
	}}
}

func (c *Client[S, I]) queue(delivery Delivery, packet []byte) {
	c.stats.BytesOut += len(packet)
	c.out.add(0, delivery, packet)
}

func (c *Client[S, I]) hurry() {
	if c.onPackets != nil {
		c.onPackets()
	}
}
