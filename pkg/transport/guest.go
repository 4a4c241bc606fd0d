//go:build !js

package transport

import (
	"fmt"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/hindsight/hindsight/pkg/transport/internal/session"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// stalledAfter is how long a snapshot or a message may wait to leave. A peer that sends but never
	// acknowledges or reads does not idle out by itself.
	stalledAfter = session.IdleTimeout + 5*time.Second
	// dismissalWait is how long a server waits for a client to take its goodbye.
	dismissalWait = time.Second
	// A client may send maxFaults malformed packets, and one more a second.
	maxFaults = 32
)

// guest is a client's connection as the server sees it.
type guest struct {
	*peer
	hello    wire.Hello
	claim    *seat  // the new seat reserved for it, or nil if it asks for its old one
	refund   func() // gives back the pass that paid for the claim
	admitted chan *rejection

	// The rest belongs to the room.
	faults      *rate.Limiter
	leaving     bool
	flowedAt    time.Duration // when a snapshot could last be sent
	streamedAt  time.Duration // when the streams last moved, or had nothing to send
	streamed    int           // bytes
	reviewedAt  time.Duration
	snapshots   int // sent
	counted     usage
	quietBefore time.Duration // when its throttling may next be logged
}

func newGuest(p *peer) *guest {
	return &guest{peer: p, admitted: make(chan *rejection, 1), faults: newLimiter(1, maxFaults)}
}

// refuse answers a hello with a goodbye. The peer has not been started.
func (p *peer) refuse(detail string) {
	_ = p.control.SetWriteDeadline(time.Now().Add(dismissalWait))
	if _, err := p.control.Write(framed(encodeGoodbye(Rejected, detail))); err == nil {
		sleep(p.session.Context(), dismissalWait)
	}
}

// expel cuts the guest off without making the room wait.
func (g *guest) expel(cause Cause, detail string) {
	if !g.leaving {
		g.leaving = true
		go g.close(cause, detail)
	}
}

// dismiss is expel, after what has been sent has arrived.
func (g *guest) dismiss(cause Cause, detail string) {
	if !g.leaving {
		g.leaving = true
		go g.sayGoodbye(cause, detail, dismissalWait)
	}
}

// usage is what a connection has carried.
type usage struct{ bytesIn, bytesOut, packetsIn, snapshots, lost, dropped, throttled, backoffs int }

func (u usage) addTo(s *Stats) {
	s.BytesIn += u.bytesIn
	s.BytesOut += u.bytesOut
	s.DroppedPackets += u.dropped
	s.ThrottledPackets += u.throttled
	s.Backoffs += u.backoffs
}

// measure returns the usage since the last call.
func (g *guest) measure(sent progress) usage {
	path, before := sent.path, g.counted
	now := usage{
		path.Received.Bytes, path.Sent.Bytes, path.Received.Packets, g.snapshots,
		// The count falls when a packet that was given up turns out to have arrived.
		max(path.Lost.Packets, before.lost), g.dropped(), int(g.in.throttle.count.Load()), sent.backoffs,
	}
	g.counted = now
	return usage{
		now.bytesIn - before.bytesIn, now.bytesOut - before.bytesOut, now.packetsIn - before.packetsIn, now.snapshots - before.snapshots,
		now.lost - before.lost, now.dropped - before.dropped, now.throttled - before.throttled, now.backoffs - before.backoffs,
	}
}

// review is what the room does for each guest once a second, to keep it off the path of every tick.
func (r *room[S, I]) review(now time.Duration) {
	limits := &r.server.limits
	for _, st := range r.seats {
		g := st.guest
		if g == nil {
			continue
		}
		sent := g.out.progress()
		used, seconds := g.measure(sent), max((now-g.reviewedAt).Seconds(), 1)
		r.server.count(used.addTo)
		if g.reviewedAt = now; sent.unsent == 0 || sent.written != g.streamed {
			g.streamedAt, g.streamed = now, sent.written
		}
		// Packets that carry nothing for the game still cost their decryption.
		mostPackets := 4 * (limits.PacketRate + limits.MessageRate + limits.ByteRate/wire.MaxDatagram)
		switch {
		case now-g.flowedAt > stalledAfter:
			g.expel(Stalled, fmt.Sprintf("no snapshot was acknowledged for %v", stalledAfter))
		case now-g.streamedAt > stalledAfter:
			g.expel(Stalled, fmt.Sprintf("no message was read for %v", stalledAfter))
		case float64(used.packetsIn)/seconds > float64(mostPackets):
			g.expel(Violation, fmt.Sprintf("more than %d packets a second", mostPackets))
		}
		if used.throttled > 0 && now >= g.quietBefore {
			g.quietBefore = now + time.Minute
			r.log.Warn("throttled", zap.String("player", st.Tag), zap.String("detail", g.in.throttle.explain()))
		}
		if observe := r.server.config.Observer.Link; observe != nil {
			// Bare acknowledgements are never counted as lost, so they are not counted as sent either.
			loss := min(float64(used.lost)/float64(max(used.snapshots, 1)), 1)
			sample := LinkSample{Room: r.name, Player: st.Player, RTT: r.match.RTT(st.ID), Loss: loss, Rate: sent.rate}
			r.dog.call(func() { observe(sample) })
		}
	}
}
