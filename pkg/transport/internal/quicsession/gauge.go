package quicsession

import (
	"time"

	"github.com/quic-go/quic-go"

	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

// leastHeader is the least that QUIC adds to a packet: flags, a number and the seal.
const leastHeader = 18

// Gauge reads a connection's path. It belongs to one goroutine at a time.
type Gauge struct {
	conn    *quic.Conn
	seen    quic.ConnectionStats
	answers int
}

// NewGauge has seen nothing yet.
func NewGauge(conn *quic.Conn) *Gauge { return &Gauge{conn: conn} }

// Path is as for a [session.Session].
func (g *Gauge) Path() session.Path {
	now, before := g.conn.ConnectionStats(), g.seen
	g.seen = now
	// quic-go does not count acknowledgements, but each one moves its estimates of the round trip. Only
	// on a path with no jitter at all do they come to rest, and there any packet must do for one.
	const atRest = 20 * time.Microsecond
	moved := now.LatestRTT != before.LatestRTT || now.SmoothedRTT != before.SmoothedRTT || now.MeanDeviation != before.MeanDeviation
	// A rebinding resets the estimates to a made-up 100 ms, with no deviation.
	madeUp := now.MeanDeviation == 0 && now.LatestRTT != before.LatestRTT
	if moved && !madeUp || !moved && now.MeanDeviation < atRest && now.PacketsReceived != before.PacketsReceived {
		g.answers++
	}
	return session.Path{
		Answers: g.answers, RTT: now.LatestRTT, SmoothedRTT: now.SmoothedRTT, Window: int(now.CongestionWindow),
		Sent:     session.Traffic{Packets: int(now.PacketsSent), Bytes: int(now.BytesSent)},
		Received: session.Traffic{Packets: int(now.PacketsReceived), Bytes: int(now.BytesReceived)},
		Lost:     session.Traffic{Packets: int(now.PacketsLost), Bytes: int(now.BytesLost)},
		// Headers are most of the bare acknowledgements, which go out even when the window is full.
		Payload: int(now.BytesSent - leastHeader*now.PacketsSent),
	}
}
