package netcode

import (
	"errors"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/internal/witness"
	"github.com/hindsight/hindsight/pkg/wire"
)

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
