package report

import "math"

// roundTripEdges are where the bands of round trip start, in milliseconds.
var roundTripEdges = [...]int{0, 25, 50, 100, 150, 200, 250, 300, 400}

type tally struct {
	Shots   int `json:"shots"`
	Hits    int `json:"hits"`
	Misses  int `json:"misses"`
	Refused int `json:"refused"`
}

func (t *tally) add(v verdict) {
	t.merge(tally{1, oneIf(v == hit), oneIf(v == miss), oneIf(v == refused)})
}

func (t *tally) merge(u tally) {
	*t = tally{t.Shots + u.Shots, t.Hits + u.Hits, t.Misses + u.Misses, t.Refused + u.Refused}
}

// methods counts the hits that each way of judging gives to the same shots.
// A refused shot is judged by none of them.
type methods struct {
	Shots     int `json:"shots"`
	Refused   int `json:"refused"`
	Judged    int `json:"judged"`
	Hindsight int `json:"hindsight_hits"`
	Timestamp int `json:"timestamp_hits"`
	NoRewind  int `json:"no_rewind_hits"`
}

func (m *methods) add(s *shot) {
	m.Shots++
	if s.Verdict == refused {
		m.Refused++
		return
	}
	m.Judged++
	m.Hindsight += oneIf(s.Verdict == hit)
	m.Timestamp += oneIf(s.byTimestamp == hit)
	m.NoRewind += oneIf(s.present == hit)
}

// bands counts the methods' hits by round trip.
type bands [len(roundTripEdges)]methods

func (b *bands) add(s *shot) {
	for band := len(b) - 1; band >= 0; band-- {
		if s.rtt >= float64(roundTripEdges[band]) {
			b[band].add(s)
			return
		}
	}
}

// series is the shots whose hit rates can be compared across round trips: aim and weapon matter more than lag.
type series struct {
	Kind   string `json:"kind"`
	Weapon string `json:"weapon"`
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

const maxRewindMS = 60_000

// histogram counts times to the nearest millisecond, so percentiles need no list of shots.
type histogram struct {
	counts []int
	total  int
}

func (h *histogram) add(ms float64) {
	bin := int(math.Round(min(max(ms, 0), maxRewindMS)))
	if bin >= len(h.counts) {
		h.counts = append(h.counts, make([]int, bin+1-len(h.counts))...)
	}
	h.counts[bin]++
	h.total++
}

// percentile is by nearest rank, so it is always a time that occurred.
func (h *histogram) percentile(p int) int {
	rank := max((h.total*p+99)/100, 1)
	for ms, count := range h.counts {
		if rank -= count; rank <= 0 {
			return ms
		}
	}
	return 0
}
