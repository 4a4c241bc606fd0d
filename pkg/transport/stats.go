//go:build !js

package transport

import (
	"cmp"
	"maps"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
)

// Observer is told what the rooms do. Each function is optional. They are called from the rooms'
// goroutines, so they must be quick and safe for concurrent use.
type Observer struct {
	Tick    func(TickSample)
	Shot    func(room string, shot *netcode.ShotRecord) // the record is valid only during the call
	Link    func(LinkSample)                            // once a second for each player
	Players func(total int)                             // when the total changes; calls do not overlap
}

// TickSample is one tick of one room.
type TickSample struct {
	Room string
	Late time.Duration // how long after its time it started
	Took time.Duration
}

// LinkSample is one player's connection over the last second.
type LinkSample struct {
	Room   string
	Player netcode.Player
	RTT    time.Duration
	Loss   float64 // QUIC's estimate of the share of packets to them that were lost
	Rate   int     // bytes a second that may be sent to them, headers included
}

// Stats is the totals of every room and connection so far. Traffic is added once a second.
type Stats struct {
	netcode.ServerStats
	Rooms       int // open now
	Connections int // open now, handshakes included

	BytesIn, BytesOut int // UDP payload, to and from players
	DroppedPackets    int // datagrams that overflowed a queue in either direction, or that the link had no room for
	ThrottledPackets  int // datagrams dropped, and messages held back, for coming too fast
	Backoffs          int // times that sending to a player was slowed, since a queue was forming on the way

	Validations int // first packets that were answered by asking for proof of their address
	Reconnects  int // players taken back
	Panics      int // rooms ended by a panic
	Hangs       int // rooms ended because the game did not return

	// Both have every key, from the start.
	Rejections  map[Rejection]int
	Disconnects map[Cause]int
}

func newStats() Stats {
	stats := Stats{Rejections: map[Rejection]int{}, Disconnects: map[Cause]int{}}
	for _, reason := range rejections {
		stats.Rejections[reason] = 0
	}
	for _, cause := range closeCodes {
		stats.Disconnects[cause] = 0
	}
	return stats
}

// Stats returns the totals so far.
func (s *Server[S, I]) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	total := s.totals
	total.Rejections, total.Disconnects = maps.Clone(total.Rejections), maps.Clone(total.Disconnects)
	total.Rooms = len(s.rooms)
	total.Connections, total.Validations = s.gate.counts()
	for _, r := range s.rooms {
		addStats(&total.ServerStats, r.published())
	}
	return total
}

func (s *Server[S, I]) count(change func(*Stats)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.totals)
}

func addStats(total *netcode.ServerStats, s netcode.ServerStats) {
	total.Players += s.Players
	total.Entities += s.Entities
	total.Ticks += s.Ticks
	total.LateTicks += s.LateTicks
	total.SkippedTicks += s.SkippedTicks
	total.Snapshots += s.Snapshots
	total.SnapshotBytes += s.SnapshotBytes
	total.FullSnapshots += s.FullSnapshots
	total.WithheldSnapshots += s.WithheldSnapshots
	total.DeferredEntities += s.DeferredEntities
	total.DroppedEffects += s.DroppedEffects
	total.MissedInputs += s.MissedInputs
	total.LateInputs += s.LateInputs
	total.DroppedPresses += s.DroppedPresses
	total.StalePackets += s.StalePackets
	total.BadPackets += s.BadPackets
	total.Hits += s.Hits
	total.Misses += s.Misses
	total.Launches += s.Launches
	total.Impacts += s.Impacts
	total.Refusals += s.Refusals
	total.RebuiltMuzzles += s.RebuiltMuzzles
	total.ClampedValues += s.ClampedValues
	total.ClampedField = cmp.Or(s.ClampedField, total.ClampedField)
	if s.RoundedField != "" {
		total.RoundedField, total.RoundedBy = s.RoundedField, s.RoundedBy
	}
}
