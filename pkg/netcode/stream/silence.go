package stream

import (
	"cmp"
	"slices"
	"time"
)

// Silence finds the things that a stream has stopped mentioning. It measures against the stream's
// own newest moment, so when the whole link drops out nothing is taken for gone.
type Silence[K cmp.Ordered] struct {
	After time.Duration // how long a key may go unmentioned: 1 s
	Limit int           // the most keys that it follows: 4096

	heard  map[K]time.Duration
	newest time.Duration
}

// Hear notes a mention, at the moment that the packet describes. It reports false for a new key
// that there is no room for.
func (s *Silence[K]) Hear(at time.Duration, key K) bool {
	if s.heard == nil {
		s.heard, s.newest = map[K]time.Duration{}, at
	}
	s.Pass(at)
	last, known := s.heard[key]
	if !known && len(s.heard) >= cmp.Or(s.Limit, 4096) {
		return false
	}
	if !known || at > last {
		s.heard[key] = at
	}
	return true
}

// Pass notes that the stream has reached a moment, for a packet that mentions nothing.
func (s *Silence[K]) Pass(at time.Duration) { s.newest = max(s.newest, at) }

// Gone returns the keys that have fallen silent, in order, and forgets them. Call it between packets.
func (s *Silence[K]) Gone() (keys []K) {
	for key, at := range s.heard {
		if s.newest-at > cmp.Or(s.After, time.Second) {
			keys = append(keys, key)
			delete(s.heard, key)
		}
	}
	slices.Sort(keys)
	return keys
}
