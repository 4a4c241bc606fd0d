package netcode

import (
	"math"
	"time"

	"github.com/hindsight/hindsight/pkg/wire"
)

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
