package bench

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/hindsight/hindsight/internal/arena/bot"
	"github.com/hindsight/hindsight/internal/arena/program"
	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/transport"
)

const (
	// The round trips are many, since how one falls against the tick decides whether an acknowledgement goes alone.
	shortestTrip, tripStep, trips = 20 * time.Millisecond, 10 * time.Millisecond, 18
	smallRoom                     = 10
)

func roundTrip(player int) time.Duration { return shortestTrip + tripStep*time.Duration(player%trips) }

// Packets counts what crosses the sockets of human bots, who play in rooms of ten over real QUIC.
// Each has a relay that delays it, and loses nothing.
type Packets struct {
	Level            Level
	Rooms            int
	Settle, Duration time.Duration
}

// Traffic is one player's whole UDP packets, with their IPv4 and UDP headers.
type Traffic struct {
	PacketsDown float64 `json:"packets_down_per_second"`
	PacketsUp   float64 `json:"packets_up_per_second"`
	Packets     float64 `json:"packets_per_second"`
	BytesDown   float64 `json:"bytes_down_per_second"`
	BytesUp     float64 `json:"bytes_up_per_second"`
	Bytes       float64 `json:"bytes_per_second"`
}

func (t *Traffic) add(o Traffic, weight float64) {
	t.PacketsDown, t.PacketsUp = t.PacketsDown+weight*o.PacketsDown, t.PacketsUp+weight*o.PacketsUp
	t.BytesDown, t.BytesUp = t.BytesDown+weight*o.BytesDown, t.BytesUp+weight*o.BytesUp
	t.Packets, t.Bytes = t.PacketsDown+t.PacketsUp, t.BytesDown+t.BytesUp
}

// TripTraffic is the mean of the players at one round trip.
type TripTraffic struct {
	RoundTrip float64 `json:"round_trip_ms"`
	Traffic
}

// PacketsResult is the mean over the round trips, and each of them.
type PacketsResult struct {
	Traffic
	ByRoundTrip   []TripTraffic `json:"by_round_trip"`
	SnapshotBytes float64       `json:"bytes_per_snapshot"`
	Shots         float64       `json:"shots_per_second"`
}

// Run plays the matches.
func (p Packets) Run(ctx context.Context) (result PacketsResult, err error) {
	players := p.Rooms * smallRoom
	server, stop, err := p.Level.serve(ctx, players, smallRoom, transport.Observer{})
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, stop()) }()
	var bots sync.WaitGroup
	defer bots.Wait()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	meters := make([]*meter, players)
	for n := range meters {
		if meters[n], err = newMeter(0); err != nil {
			return result, err
		}
		bots.Go(func() { fail(playMetered(ctx, server, n, meters[n])) })
		// Spread over a frame, as separate machines' frames would be.
		time.Sleep(time.Second / 60 * 5 / 13)
	}
	if err := pause(ctx, p.Settle); err != nil {
		return result, err
	}
	started, before := time.Now(), server.Stats()
	counts := make([]Traffic, players)
	count := func(sign float64) {
		for n, m := range meters {
			total, _ := m.totals()
			counts[n].add(total, sign)
		}
	}
	count(-1)
	if err := pause(ctx, p.Duration); err != nil {
		return result, err
	}
	seconds, after := time.Since(started).Seconds(), server.Stats()
	count(1)
	result = meanByTrip(counts, seconds)
	snapshots, span := float64(after.Snapshots-before.Snapshots), seconds*float64(players)
	result.SnapshotBytes = float64(after.SnapshotBytes-before.SnapshotBytes) / max(snapshots, 1)
	result.Shots = float64(shotsIn(after.ServerStats)-shotsIn(before.ServerStats)) / span
	return result, errors.Join(about("snapshots a second", snapshots/span, tickRate), happened("a shot", result.Shots))
}

// playMetered is one bot of the arena's own client.
func playMetered(ctx context.Context, server *arenaServer, n int, m *meter) error {
	defer m.Close()
	relay, err := netsim.ListenRelay(anyPort, server.Addr().String(), netsim.Profile{Delay: roundTrip(n) / 2}, 1)
	if err != nil {
		return err
	}
	defer relay.Close()
	return program.Squad(bot.Human, 1, 0, host.Session{Config: transport.ClientConfig{
		Server: relay.Addr().String(), Fingerprint: server.Fingerprint(), Conn: m, Play: netcode.ClientConfig{Room: roomOf(n, smallRoom)},
	}}).Run(ctx)
}

func meanByTrip(counts []Traffic, seconds float64) (result PacketsResult) {
	rows := min(trips, len(counts))
	for trip := range rows {
		row, players := TripTraffic{RoundTrip: millis(roundTrip(trip))}, (len(counts)-trip+trips-1)/trips
		for n := trip; n < len(counts); n += trips {
			row.add(counts[n], 1/seconds/float64(players))
		}
		result.ByRoundTrip = append(result.ByRoundTrip, row)
		result.add(row.Traffic, 1/float64(rows))
	}
	return result
}
