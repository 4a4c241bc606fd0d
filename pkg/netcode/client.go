package netcode

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/internal/witness"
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
	case kind == wire.KindHits && joined:
		return c.takeHits(packet)
	case kind == wire.KindLevel && joined:
		return c.takeLevel(packet)
	case kind == wire.KindLevelPart && joined:
		var part wire.LevelPart
		if err := c.decoder.LevelPart(packet, &part); err != nil {
			return err
		}
		return c.level.take(&part)
	case kind == wire.KindViewpoint && joined:
		var from wire.Viewpoint
		err := c.decoder.Viewpoint(packet, &from)
		if err == nil {
			c.frame.Viewpoint = from
		}
		return err
	case kind == wire.KindClip && joined:
		var part wire.Clip
		if err := c.decoder.Clip(packet, &part); err != nil {
			return err
		}
		return c.cinema.take(&part)
	case kind == wire.KindMessage:
		envelope, err := seal(c.rules.Messages, &c.decoder, &c.message, packet)
		if err == nil {
			c.inbox.add(envelope)
		}
		return err
	}
	return errOutOfPlace
}

func (c *Client[S, I]) join(arrived time.Duration, welcome wire.Welcome) {
	rules, handshake := c.rules, arrived-c.helloAt
	c.welcome, c.terms, c.now = welcome, &c.welcome.Terms, max(c.now, arrived)
	c.decoder.Version = welcome.Version
	c.level.terrain.set(welcome.Level, rules.walls(welcome.Level), nil)
	c.scene = pose.NewScene(rules.state, rules.layout, *c.terms, nil)
	c.mirror.init(c.terms)
	c.timing.init(arrived, handshake, &c.welcome, &c.config)
	c.sampler = newSampler(rules.input, c.terms)
	c.uplink.init(rules.layout, &c.welcome, &c.sampler.ticks)
	c.reports = reports{manual: c.config.ManualPresent, trail: c.terms.Period.Instant(witness.MaxTrail)}
	c.trigger = newTrigger(&c.welcome, len(rules.Weapons))

	p := &c.predictor
	*p = predictor[S, I]{
		forecast: newForecast(rules, c.terms.Period, &c.level.terrain, c.scene),
		effects:  newEffects(rules.state, rules.layout, c.terms),
		monitor:  newMonitor(rules.state, rules.layout, c.terms, c.sampler.ticks.size()),
		notices:  &c.notices, blended: make([]float64, rules.state.Width()),
	}
	p.knowledge, p.onEffect = knowledge{player: welcome.Player, tables: c.mirror.shelf, inputs: &c.sampler.ticks}, p.effects.foresee
	c.scene.Predicted, c.cinema = p.place, cinema[S, I]{rules: rules, terms: c.terms}
}

// takeLevel forgets all that was on the level before, if the server has stopped its snapshots for this one.
func (c *Client[S, I]) takeLevel(packet []byte) error {
	var l wire.Level
	err := c.decoder.Level(packet, &l)
	if err == nil {
		err = c.level.begin(&l)
	}
	if err == nil && mustLoad(&l) {
		c.welcome.Level = l.Name
		c.mirror.pause(l.Since)
		c.predictor.unload()
		c.scene.Clear()
		c.cinema.stop()
		c.view.Held, c.view.EaseFrom = wire.Held{}, wire.Held{}
		c.view.Epoch++
	}
	return err
}

func (c *Client[S, I]) takeSnapshot(arrived time.Duration, packet []byte) error {
	m, header := &c.mirror, &c.mirror.header
	if err := c.decoder.Snapshot(packet, header); err != nil {
		return err
	}
	table, err := m.decode(c.rules.layout)
	if errors.Is(err, delta.ErrDiverged) && header.Baseline != 0 {
		c.resync(Diverged)
	}
	if err != nil {
		return err
	}
	if table == nil {
		c.stats.StalePackets++
		return nil
	}
	c.stats.Snapshots++
	table.LastShot = c.trigger.last - (c.trigger.last-uint32(header.ShotAck))&wire.CounterMask
	c.predictor.effects.receive(table, m.isNew)
	m.resume(header.Tick)
	c.timing.observeSnapshot(arrived, header.Tick, m.newest)
	if m.keep(arrived) {
		sent, got, left := c.uplink.acknowledge(header, m.get(header.Tick).LastShot)
		if sent <= wire.CounterMask && (sent != 0 || got != 0) {
			c.timing.observeLoss(sent, got)
		}
		if left != 0 {
			c.timing.observeEcho(arrived, left, header)
		}
	}
	return nil
}

// Update moves the client to the given time and returns the frame to show, which is valid until the
// next call. Call it once a frame with the player's present input; each tick takes the latest one.
func (c *Client[S, I]) Update(now time.Duration, input I) *Frame[S] {
	now = max(now, c.now)
	stalled := now-c.now > PauseAfter
	if c.now = now; c.terms != nil {
		before := c.view
		if stalled {
			c.resync(Unpaused)
		}
		c.advanceClocks(stalled)
		if c.frame.Loading = c.level.loading; c.frame.Loading {
			var still I
			input = still
		}
		fresh := c.sampler.sample(input, c.view.Own.Floor()+1+c.timing.inputDelay)
		c.draw(&before)
		c.inbox.release(c.shownUpTo())
		c.reports.frame(&before, &c.view)
		if c.uplink.due(now, fresh, c.timing.lossy()) {
			var wait time.Duration
			if fresh && len(c.uplink.packet.Shots) == 0 {
				wait = c.timing.inputWait(now, c.sampler.last, c.mirror.newest, c.mirror.newestAt, c.ackDelay)
			}
			c.sendInput(true, wait)
		}
		c.frame.Corrections, c.frame.KillCam = c.predictor.monitor.corrections.take(), c.cinema.play(now, c.frame.Mesh)
	}
	c.frame.Verdicts, c.frame.Impacts = c.verdicts.take(), c.impacts.take()
	c.frame.Messages, c.frame.Notices = c.inbox.ready.take(), c.notices.take()
	return &c.frame
}

// shownUpTo returns the last tick whose spawns are all in the frame, or are not worth waiting for.
func (c *Client[S, I]) shownUpTo() wire.Tick {
	if c.closed {
		return math.MaxInt64
	}
	if c.mirror.paused {
		return 0
	}
	shown := (c.view.At - c.terms.Period.Instant(longestHold)).Floor()
	if newest := c.mirror.get(c.mirror.newest); newest != nil && !newest.Partial {
		shown = max(shown, min(c.view.At.Floor(), c.predictor.baseTick))
	}
	return shown
}

func (c *Client[S, I]) advanceClocks(alreadyRestarted bool) {
	own, at, restarted := c.timing.advance(c.now, c.mirror.newest)
	if restarted && !alreadyRestarted {
		c.restart(Restarted)
	}
	if c.timing.becameUnfit() {
		c.notices.add(LinkTooSlow)
	}
	c.view.Own, c.view.At, c.view.Switches = own, at, c.config.Switches
	c.view.Held = c.mirror.heldUpTo(c.mirror.newest)
}

// sendInput queues a packet. Outside Update the time is not known, and the packet is not timed.
func (c *Client[S, I]) sendInput(timed bool, wait time.Duration) {
	in := &c.uplink.packet
	in.Clock, in.Ack, in.AckHold, in.View = c.view.Own, c.view.Held, c.now+wait-c.mirror.newestAt, c.reports.shown
	// Only a recording has a use for the ease of a frame that was not fired from.
	if c.welcome.Version <= wire.Version {
		in.View.EaseFrom = wire.Held{}
	}
	c.stats.InputPackets++
	c.queue(Latest, c.uplink.build(c.now+wait, timed, c.sampler.last))
	c.out.packets.filling[len(c.out.packets.filling)-1].Wait = wait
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
