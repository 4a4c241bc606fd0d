package transport

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// maxUnsent bounds the reliable bytes that wait for a peer. Past it the peer is cut off.
	maxUnsent = 4 << 20
	// streamOverhead is about what QUIC adds to a message that has a stream to itself.
	streamOverhead = 8

	// The shares of the congestion window that snapshots and streams may fill. With room left over,
	// neither has to queue behind the other.
	snapshotShare = 0.5
	streamShare   = 0.25
	leastBudget   = 120

	// leastHeader is the least that QUIC adds to a packet: flags, a number and the seal.
	leastHeader = 18
	longestPoll = 8 * time.Millisecond
)

// sender is what a peer has yet to hand to QUIC.
type sender struct {
	mu            sync.Mutex
	latest        []byte   // a newer one replaces it
	unreliable    [][]byte // up to queuedDatagrams; then the oldest is dropped
	ordered       []byte
	reliable      [][]byte
	unsent        int
	streamsFreeAt time.Time
	wakeDatagrams chan struct{}
	wakeOrdered   chan struct{}
	wakeReliable  chan struct{}

	acks     ackCarrier
	replaced atomic.Int64 // Latest packets that never left, since the client last asked
	leftAt   atomic.Int64 // what payloadSent will be once the last Latest packet has left
}

func (s *sender) init() {
	s.wakeDatagrams, s.wakeOrdered, s.wakeReliable = make(chan struct{}, 1), make(chan struct{}, 1), make(chan struct{}, 1)
}

func wake(worker chan struct{}) {
	select {
	case worker <- struct{}{}:
	default:
	}
}

// send queues a copy of a packet. It never blocks.
func (p *peer) send(packet netcode.Packet) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch packet.Delivery {
	case netcode.Latest:
		if len(p.latest) > 0 {
			p.dropped.Add(1)
			p.replaced.Add(1)
		}
		p.latest = append(p.latest[:0], packet.Data...)
		p.wakeWriter()
	case netcode.Unreliable:
		if len(p.unreliable) == queuedDatagrams {
			p.unreliable = p.unreliable[1:]
			p.dropped.Add(1)
		}
		p.unreliable = append(p.unreliable, bytes.Clone(packet.Data))
		p.wakeWriter()
	default:
		p.queueReliably(packet)
	}
}

func (p *peer) wakeWriter() {
	wake(p.wakeDatagrams)
	p.acks.withdraw()
}

func (p *peer) queueReliably(packet netcode.Packet) {
	if p.unsent > maxUnsent {
		return
	}
	if packet.Delivery == netcode.Ordered {
		before := len(p.ordered)
		p.ordered = appendFrame(p.ordered, packet.Data)
		p.unsent += len(p.ordered) - before
		wake(p.wakeOrdered)
	} else {
		p.reliable = append(p.reliable, bytes.Clone(packet.Data))
		p.unsent += len(packet.Data) + streamOverhead
		wake(p.wakeReliable)
	}
	if p.unsent > maxUnsent {
		go p.close(Stalled, fmt.Sprintf("more than %d MiB of messages were waiting to be read", maxUnsent>>20))
	}
}

// wakings yields each time the worker is woken, until the connection ends. It waits on one channel
// only: a select on the connection's end as well is measurable on a full server.
func (p *peer) wakings(worker chan struct{}) func(yield func() bool) {
	return func(yield func() bool) {
		ctx := p.conn.Context()
		defer context.AfterFunc(ctx, func() { wake(worker) })()
		for range worker {
			if ctx.Err() != nil || !yield() {
				return
			}
		}
	}
}

func (p *peer) writeDatagrams() {
	var latest []byte
	for range p.wakings(p.wakeDatagrams) {
		// QUIC's own queue cannot be emptied, so stale packets in it would hold up fresh ones for
		// seconds after a stall. They wait here instead, where the newest replaces them.
		stats := p.conn.ConnectionStats()
		for wait := time.Millisecond; payloadSent(&stats) < p.leftAt.Load(); wait = min(2*wait, longestPoll) {
			if !p.sleep(wait) {
				return
			}
			stats = p.conn.ConnectionStats()
		}
		p.mu.Lock()
		latest, p.latest = p.latest, latest[:0]
		others := p.unreliable
		p.unreliable = nil
		p.mu.Unlock()
		// A failed send means that the connection has ended, which ends the loop.
		if len(latest) > 0 {
			p.leftAt.Store(payloadSent(&stats) + int64(len(latest)))
			_ = p.conn.SendDatagram(latest)
		}
		for _, datagram := range others {
			_ = p.conn.SendDatagram(datagram)
		}
		p.acks.offer(p.wakeDatagrams)
	}
}

func (p *peer) writeOrdered() {
	var stream []byte
	for range p.wakings(p.wakeOrdered) {
		p.mu.Lock()
		stream, p.ordered = p.ordered, stream[:0]
		p.mu.Unlock()
		if err := p.writeFrames(stream); err != nil {
			p.close(Violation, "writing a stream: "+err.Error())
			return
		}
	}
}

func (p *peer) writeFrames(frames []byte) error {
	for chunk := range slices.Chunk(frames, wire.MaxDatagram) {
		if _, err := p.control.Write(chunk); err != nil {
			return err
		}
		p.pace(len(chunk))
	}
	return nil
}

func (p *peer) writeReliable() {
	for range p.wakings(p.wakeReliable) {
		p.mu.Lock()
		messages := p.reliable
		p.reliable = nil
		p.mu.Unlock()
		for _, message := range messages {
			stream, err := p.conn.OpenUniStreamSync(p.conn.Context())
			if err != nil {
				return
			}
			// Only a peer that cancels the stream makes these fail, and then it does not want the message.
			_, _ = stream.Write(message)
			_ = stream.Close()
			p.pace(len(message) + streamOverhead)
		}
	}
}

// capacity returns the bytes a second that the congestion window allows.
func capacity(stats *quic.ConnectionStats) float64 {
	return float64(stats.CongestionWindow) / (stats.SmoothedRTT + ackDelay).Seconds()
}

// payloadSent leaves out the headers, which are most of the bare acknowledgements that go out even
// when the window is full.
func payloadSent(stats *quic.ConnectionStats) int64 {
	return int64(stats.BytesSent) - leastHeader*int64(stats.PacketsSent)
}

// pace holds the streams to their share, after they have written n bytes.
func (p *peer) pace(n int) {
	// Short waits are let add up, so that small messages share packets.
	const burst = 20 * time.Millisecond
	stats := p.conn.ConnectionStats()
	perSecond := capacity(&stats)
	now := time.Now()
	p.mu.Lock()
	if p.unsent <= maxUnsent {
		p.unsent -= n
	}
	if p.streamsFreeAt.Before(now) {
		p.streamsFreeAt = now
	}
	p.streamsFreeAt = p.streamsFreeAt.Add(time.Duration(float64(n) / (streamShare * max(perSecond, 1000)) * float64(time.Second)))
	wait := p.streamsFreeAt.Sub(now)
	p.mu.Unlock()
	if wait > burst {
		p.sleep(wait)
	}
}

// sleep reports whether the connection outlasted the wait.
func (p *peer) sleep(wait time.Duration) bool {
	select {
	case <-time.After(wait):
		return true
	case <-p.conn.Context().Done():
		return false
	}
}

// budget returns how many bytes of Latest packets fit an interval without queueing: 0 while the
// last one has not left.
func (p *peer) budget(interval time.Duration) int {
	stats := p.conn.ConnectionStats()
	if payloadSent(&stats) < p.leftAt.Load() {
		return 0
	}
	return max(int(snapshotShare*capacity(&stats)*interval.Seconds()), leastBudget)
}
