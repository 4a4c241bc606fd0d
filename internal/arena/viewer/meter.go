package viewer

import (
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
)

const (
	sampleEvery = 250 * time.Millisecond
	// Rates are over the last rateSamples, since a quarter of a second holds only five snapshots.
	rateSamples = 8
	// stallSamples without a snapshot are an outage.
	stallSamples = 4
)

// sample is one column of the net graph.
type sample struct {
	RTT         float64 `json:"rtt"` // milliseconds
	Jitter      float64 `json:"jitter"`
	Delay       float64 `json:"delay"`
	Loss        float64 `json:"loss"` // per cent
	Coasted     float64 `json:"coasted"`
	Down        float64 `json:"down"` // bytes a second
	Up          float64 `json:"up"`
	Corrections float64 `json:"corrections"` // a second
}

// meter turns a client's running totals into recent rates.
type meter struct{ readings []reading }

type reading struct {
	at time.Time
	netcode.ClientStats
}

// expected is how many snapshots the server had sent.
func (r *reading) expected() float64 { return float64(r.Snapshots) / (1 - r.Loss) }

func (m *meter) read(now time.Time, stats netcode.ClientStats) (s sample, due bool) {
	if n := len(m.readings); n > 0 && now.Sub(m.readings[n-1].at) < sampleEvery {
		return s, false
	}
	last := reading{now, stats}
	m.readings = append(m.readings[max(len(m.readings)-rateSamples, 0):], last)
	if len(m.readings) == 1 {
		return s, false
	}
	first := m.readings[0]
	millis := func(d time.Duration) float64 { return rounded(d.Seconds() * 1000) }
	rate := func(count int) float64 { return rounded(float64(count) / now.Sub(first.at).Seconds()) }
	s = sample{
		RTT: millis(last.RTT), Jitter: millis(last.Jitter), Delay: millis(last.RenderDelay), Loss: 100,
		Coasted: rounded(100 * float64(last.CoastedFrames-first.CoastedFrames) / float64(max(last.Frames-first.Frames, 1))),
		Down:    rate(last.BytesIn - first.BytesIn), Up: rate(last.BytesOut - first.BytesOut),
		Corrections: rate(last.Corrections - first.Corrections),
	}
	if got := float64(last.Snapshots - first.Snapshots); got > 0 {
		s.Loss = rounded(100 * (1 - got/max(last.expected()-first.expected(), got)))
	}
	return s, true
}

func (m *meter) stalled() bool {
	n := len(m.readings) - 1
	return n >= stallSamples && m.readings[n].Snapshots == m.readings[n-stallSamples].Snapshots
}
