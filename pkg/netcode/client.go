package netcode

import (
	"errors"
	"fmt"
	"slices"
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
	Spectator  bool   // come only to watch, if the server takes spectators; it needs protocol 2
	Token      string // for a server that admits only players it has been told of
	Resume     []byte // an earlier client's Welcome().Resume, to take back its player
	LastShot   uint32 // and its LastShot(), so that no number is used twice; protocol 1 does without
	// Protocol is the version that was agreed with the server. Packages transport and netsim see to it.
	// With a transport of your own, zero is the oldest that the game can be played in; give
	// [wire.LatestVersion] once your servers have it.
	Protocol int
	// Levels is asked for a level's mesh before that is downloaded. It may be nil.
	Levels LevelStore

	// AdaptiveDelay sets the render delay from how snapshots arrive, within the server's bounds.
	AdaptiveDelay bool
	// InputDelay holds inputs back, so that less has to be predicted. The server sets the most it allows.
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
	Loss, UplinkLoss float64       // shares of snapshots since joining, and of recent inputs, that were lost
	Drift            float64       // how much faster the server's clock runs
	RenderDelay      time.Duration // negative while the client draws ahead of the snapshots
	InputMargin      time.Duration // how early inputs aim to arrive
	Loaded           float64       // the share of the level that has arrived, from 0 to 1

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
	rules             *rules[S, I]
	config            ClientConfig
	welcome           wire.Welcome
	terms             *wire.Terms
	stats             ClientStats
	now               time.Duration // of the last Update
	helloAt, ackDelay time.Duration

	mirror    mirror
	timing    timing
	sampler   sampler[I]
	uplink    uplink
	reports   reports
	trigger   trigger
	predictor predictor[S, I]
	scene     *pose.Scene[S]
	level     levelLoader
	cinema    cinema[S, I]

	view     wire.View
	frame    Frame[S]
	verdicts batch[Verdict]
	impacts  batch[Verdict]
	inbox    inbox
	unpacker unpacker
	scratch  S
	notices  batch[Notice]

	out       outgoing
	encoder   wire.Encoder
	decoder   wire.Decoder
	message   wire.Message
	onPackets func()
	closed    bool
}

// NewClient returns a client with its hello queued.
func NewClient[S, I any](now time.Duration, game Game[S, I], config ClientConfig) (*Client[S, I], error) {
	rules, err := compile(game)
	if err != nil {
		return nil, err
	}
	offered, modern := capabilities, rules.modern || config.Spectator
	if config.Spectator {
		offered = append(slices.Clip(offered), wire.Spectator)
	}
	if config.Protocol == 0 && modern {
		config.Protocol = wire.LatestVersion
	} else if config.Protocol == wire.Version && modern {
		return nil, fmt.Errorf("%w: update the server", ErrProtocol)
	}
	c := &Client[S, I]{rules: rules, config: config, now: now}
	hello := c.encoder.Hello(&wire.Hello{
		Schema: rules.hash(config.Protocol), Name: config.Name, Room: config.Room, Token: config.Token,
		Resume: config.Resume, InputDelay: config.InputDelay,
		Version: config.Protocol, LastShot: config.LastShot, Capabilities: offered,
	})
	if err := c.decoder.Hello(hello, new(wire.Hello)); err != nil {
		return nil, fmt.Errorf("client config: %w", err)
	}
	c.out.add(0, Ordered, hello)
	c.helloAt, c.view.Switches, c.frame.client = now, config.Switches, c
	c.frame.scope = &scope[S]{frame: &c.frame, weapons: rules.Weapons, hitboxes: rules.Hitboxes, dice: c.trigger.dice}
	c.frame.scope.gunnery = newGunnery[S](&c.level.terrain, rules.Reach)
	c.level = levelLoader{store: config.Levels, walls: rules.walls, notices: &c.notices, ask: func(ask *wire.LevelAsk) {
		c.queue(Ordered, c.encoder.LevelAsk(ask))
	}}
	return c, nil
}

// Welcome returns what the server said on joining. Player is 0 until then, and Level follows a change.
func (c *Client[S, I]) Welcome() wire.Welcome { return c.welcome }

// Walls returns the static shapes of the level being played: those of [Game.Walls], and then its mesh.
func (c *Client[S, I]) Walls() []lagcomp.Shape { return c.level.terrain.walls }

// SetSwitches turns interpolation and coasting off or on from the next frame. Shots stay exact.
func (c *Client[S, I]) SetSwitches(s wire.Switches) { c.config.Switches = s }

// SkipKillCam ends the kill cam that is playing.
func (c *Client[S, I]) SkipKillCam() { c.cinema.stop() }

// Packets returns what is to be sent. The packets are valid until the next call.
func (c *Client[S, I]) Packets() []Packet { return c.out.take() }

// OnPackets sets what to call when a shot or a message has queued packets that should not wait for
// the next Update.
func (c *Client[S, I]) OnPackets(flush func()) { c.onPackets = flush }

// SetInputRate limits the bytes a second that input packets take. Near it the client stops repeating
// packets between ticks. Past it inputs and shots wait for a later packet, but twenty small ones a
// second always go. Zero is no limit.
func (c *Client[S, I]) SetInputRate(bytesPerSecond int) {
	if c.uplink.rate = 0; bytesPerSecond > 0 {
		c.uplink.rate = float64(max(bytesPerSecond, leastRate))
	}
}

// SetAckDelay tells the client how long the transport keeps an acknowledgement for a packet to take along.
// An input that has time to spare then gets a [Packet.Wait], which the transport must keep to, so that fewer
// acknowledgements go alone. It still acts in the same tick.
func (c *Client[S, I]) SetAckDelay(d time.Duration) { c.ackDelay = d }

// NoteUnsent tells the client that the transport replaced some of its [Latest] packets with newer
// ones, so that they do not pass for loss on the link.
func (c *Client[S, I]) NoteUnsent(packets int) { c.timing.lostInput -= float64(packets) }

// LastShot returns the number of the last shot fired; see [ClientConfig.LastShot].
func (c *Client[S, I]) LastShot() uint32 { return max(c.trigger.last, c.config.LastShot) }

// Close says that the connection has ended. Shots and messages then fail with [ErrClosed], and the next
// frame has a verdict of [lagcomp.ConnectionLost] for each shot that is still open.
func (c *Client[S, I]) Close() {
	for c.closed = true; len(c.trigger.open) > 0; {
		c.answer(Verdict{Shot: c.trigger.open[0], Outcome: lagcomp.Refused, Reason: lagcomp.ConnectionLost})
	}
}

// Stats returns the figures so far.
func (c *Client[S, I]) Stats() ClientStats {
	stats, t := c.stats, &c.timing
	stats.RTT, stats.Jitter, stats.Drift = t.rtt.Smoothed, t.rtt.Jitter, t.stream.Drift()
	stats.RenderDelay, stats.InputMargin, stats.UplinkLoss = t.delay, t.margin, t.uplinkLoss()
	stats.Loss, stats.OpenShots, stats.Loaded = c.mirror.loss(stats.Snapshots), len(c.trigger.open), c.level.progress()
	if stats.DroppedEvents += c.inbox.dropped; c.terms != nil {
		stats.Corrections = c.predictor.monitor.count
		stats.DroppedEvents += c.predictor.effects.dropped
	}
	return stats
}

// restart opens a new epoch, which tells the server not to hold the client to its earlier views.
func (c *Client[S, I]) restart(why Notice) {
	c.view.Epoch++
	c.timing.noteRestart(c.now)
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
	return mailbox{kinds: c.rules.Messages, encoder: &c.encoder, post: func(delivery Delivery, packet []byte) error {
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
