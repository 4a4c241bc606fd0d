package stream

import (
	"cmp"
	"time"
)

const meterBuckets = 32

// Meter measures a rate over the recent past, such as bytes a second. It starts at its first call.
type Meter struct {
	Window time.Duration // how far back it looks, to within a 32nd: 1 s

	buckets [meterBuckets + 1]int
	started bool
	start   time.Duration
	age     time.Duration // of the latest call, since start
}

// Add counts an amount.
func (m *Meter) Add(now time.Duration, amount int) {
	if !m.started {
		m.started, m.start = true, now
	}
	was := m.age / m.width()
	m.age = max(m.age, now-m.start)
	newest := m.age / m.width()
	for bucket := max(was+1, newest-meterBuckets); bucket <= newest; bucket++ {
		m.buckets[int(bucket)%len(m.buckets)] = 0
	}
	m.buckets[int(newest)%len(m.buckets)] += amount
}

// Rate returns the amount a second. Before a whole window has passed it goes by the time so far.
func (m *Meter) Rate(now time.Duration) float64 {
	m.Add(now, 0)
	var sum int
	for _, amount := range m.buckets {
		sum += amount
	}
	covered := min(m.age, meterBuckets*m.width()+m.age%m.width())
	return float64(sum) / max(covered, m.width()).Seconds()
}

func (m *Meter) width() time.Duration { return max(cmp.Or(m.Window, time.Second)/meterBuckets, 1) }
