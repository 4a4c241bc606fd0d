package netsim

import (
	"bytes"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
)

const (
	// packetOverhead is what QUIC, UDP and IPv4 add to a payload.
	packetOverhead = 52
	// ackDelay is how long QUIC waits before it acknowledges a lone packet.
	ackDelay = 25 * time.Millisecond
	// streamWindow bounds the reliable packets in flight, as a congestion window would.
	streamWindow = 64
)

// parcel is one packet on a link. With no data it is a bare acknowledgement.
type parcel struct {
	data     []byte
	delivery netcode.Delivery
	number   int // among all parcels, so that duplicates can be dropped
	turn     int // among the ordered ones
	due      time.Duration
}

// Path is one direction of a connection. It keeps the promises of each [netcode.Delivery] over a
// [Link] much as QUIC does, with the bare acknowledgements that make up half of QUIC's packets.
type Path struct {
	// Tamper sees each packet as it is sent, and returns what to send in its place, or nil to lose it.
	Tamper func(now time.Duration, packet []byte) []byte

	link       *Link[parcel]
	retryAfter time.Duration
	parcels    int
	seen       [1024]int

	backlog, unanswered []parcel
	turns, nextTurn     int
	early               map[int][]byte
	ackDue              time.Duration
}

func newPath(profile Profile, seed uint64) *Path {
	p := &Path{link: NewLink[parcel](profile, seed), early: map[int][]byte{}}
	p.SetProfile(profile)
	return p
}

// SetProfile changes the path's link from now on.
func (p *Path) SetProfile(profile Profile) {
	p.link.SetProfile(profile)
	p.retryAfter = 2*(profile.Delay+profile.Jitter) + 2*ackDelay
}

// Stats returns what the link has done.
func (p *Path) Stats() LinkStats { return p.link.Stats() }

func (p *Path) send(now time.Duration, packet netcode.Packet) {
	data := bytes.Clone(packet.Data)
	if p.Tamper != nil {
		if data = p.Tamper(now, data); data == nil {
			return
		}
	}
	out := parcel{data: data, delivery: packet.Delivery}
	switch packet.Delivery {
	case netcode.Ordered:
		out.turn, p.turns = p.turns, p.turns+1
		fallthrough
	case netcode.Reliable:
		p.backlog = append(p.backlog, out)
		p.pump(now)
	default:
		p.transmit(now, out)
	}
}

func (p *Path) transmit(now time.Duration, out parcel) bool {
	p.parcels++
	out.number = p.parcels
	return p.link.Send(now, len(out.data)+packetOverhead, out)
}

// pump sends what has fallen due: an acknowledgement, repeats of lost packets, and the backlog.
func (p *Path) pump(now time.Duration) {
	if p.ackDue != 0 && p.ackDue <= now {
		p.ackDue = 0
		p.transmit(now, parcel{})
	}
	reliably := func(out parcel) {
		if p.transmit(now, out) {
			out.data = nil
		}
		out.due = now + p.retryAfter
		p.unanswered = append(p.unanswered, out)
	}
	for len(p.unanswered) > 0 && p.unanswered[0].due <= now {
		out := p.unanswered[0]
		if p.unanswered = p.unanswered[1:]; out.data != nil {
			reliably(out)
		}
	}
	for ; len(p.backlog) > 0 && len(p.unanswered) < streamWindow; p.backlog = p.backlog[1:] {
		reliably(p.backlog[0])
	}
}

// deliver passes on what has arrived by now. The reverse path carries the acknowledgement.
func (p *Path) deliver(now time.Duration, reverse *Path, receive func(arrived time.Duration, packet []byte)) {
	for {
		in, arrived, ok := p.link.Receive(now)
		if !ok {
			return
		}
		seen := &p.seen[in.number%len(p.seen)]
		if in.data == nil || *seen == in.number {
			continue
		}
		if *seen = in.number; reverse.ackDue == 0 {
			reverse.ackDue = arrived + ackDelay
		}
		if in.delivery != netcode.Ordered {
			receive(arrived, in.data)
			continue
		}
		for p.early[in.turn] = in.data; p.early[p.nextTurn] != nil; p.nextTurn++ {
			receive(arrived, p.early[p.nextTurn])
			delete(p.early, p.nextTurn)
		}
	}
}
