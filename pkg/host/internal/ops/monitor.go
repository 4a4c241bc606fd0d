// Package ops is what an operator sees of a running server: metrics, health, readiness and profiles.
package ops

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

const (
	prefix = "hindsight_"
	// stuckAfter is how long a server may go without a tick before it counts as dead.
	stuckAfter = 5 * time.Second
)

// Monitor watches one server. No metric is labelled by player or room, since clients choose those.
// It is safe for concurrent use.
type Monitor struct {
	// Observer goes in the server's config.
	Observer transport.Observer

	registry *prometheus.Registry
	started  time.Time
	tickedAt atomic.Int64 // since started
	players  atomic.Int64
}

// NewMonitor returns a monitor for a server that is about to start. It passes on what it sees to the game's observer.
func NewMonitor(game transport.Observer) *Monitor {
	m := &Monitor{registry: prometheus.NewRegistry(), started: time.Now()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		collectors.NewBuildInfoCollector())
	register := promauto.With(m.registry)
	histogram := func(name, help string, buckets ...float64) prometheus.Histogram {
		return register.NewHistogram(prometheus.HistogramOpts{Name: prefix + name, Help: help, Buckets: buckets})
	}
	tickBuckets := []float64{.0001, .00025, .0005, .001, .002, .004, .008, .016, .025, .05, .1, .25}
	linkBuckets := []float64{.01, .025, .05, .075, .1, .15, .2, .25, .3, .35, .4, .5, 1}
	var (
		tick     = histogram("tick_duration_seconds", "How long a room's tick took.", tickBuckets...)
		lateness = histogram("tick_lateness_seconds", "How long after its time a room's tick started.", tickBuckets...)
		rtt      = histogram("rtt_seconds", "Each player's round trip, once a second.", linkBuckets...)
		loss     = histogram("loss_ratio", "The share of packets to each player that were lost, once a second.", 0, .02, .05, .1, .2, .5)
		rewind   = histogram("rewind_seconds", "How far back each shot that was not refused was judged.", linkBuckets...)
		shots    = register.NewCounterVec(prometheus.CounterOpts{Name: prefix + "shots_total", Help: "Shots by verdict and reason."},
			[]string{"verdict", "reason"})
	)
	m.Observer = game
	m.Observer.Tick = both(game.Tick, func(s transport.TickSample) {
		m.tickedAt.Store(int64(time.Since(m.started)))
		lateness.Observe(s.Late.Seconds())
		tick.Observe(s.Took.Seconds())
	})
	m.Observer.Link = both(game.Link, func(s transport.LinkSample) {
		rtt.Observe(s.RTT.Seconds())
		loss.Observe(s.Loss)
	})
	m.Observer.Players = both(game.Players, func(total int) { m.players.Store(int64(total)) })
	m.Observer.Shot = func(room string, shot *netcode.ShotRecord) {
		if !shot.Impact {
			shots.WithLabelValues(string(shot.Outcome), string(shot.Reason)).Inc()
		}
		// A refused shot's rewind is whatever the client claimed.
		if !shot.Impact && shot.Outcome != lagcomp.Refused {
			rewind.Observe(shot.Rewind.Seconds())
		}
		if game.Shot != nil {
			game.Shot(room, shot)
		}
	}
	return m
}

func both[T any](games, ours func(T)) func(T) {
	if games == nil {
		return ours
	}
	return func(sample T) {
		ours(sample)
		games(sample)
	}
}

// Add serves a game's own metrics too.
func (m *Monitor) Add(metrics []prometheus.Collector) error {
	for _, metric := range metrics {
		if err := m.registry.Register(metric); err != nil {
			return fmt.Errorf("the game's metrics: %w", err)
		}
	}
	return nil
}

// Count adds the totals that the server and its log keep themselves. Call it once, before Add.
func (m *Monitor) Count(stats func() Totals, droppedRecords func() int) {
	m.registry.MustRegister(totals(stats), prometheus.NewCounterFunc(
		prometheus.CounterOpts{Name: prefix + "dropped_log_records_total", Help: "Log records lost to an output that was blocked or failing."},
		func() float64 { return float64(droppedRecords()) }))
}

// Healthy reports whether any room has ticked lately. The default room always should.
func (m *Monitor) Healthy() bool {
	return time.Since(m.started)-time.Duration(m.tickedAt.Load()) < stuckAfter
}

// Players returns how many are in all rooms.
func (m *Monitor) Players() int { return int(m.players.Load()) }
