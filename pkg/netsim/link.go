package netsim

import (
	"cmp"
	"math/rand/v2"
	"time"
)

// LinkStats counts packets. Once a link is empty,
// Sent + Duplicated = Delivered + Lost + Overflowed.
type LinkStats struct {
	Sent       int // offered to the link
	Delivered  int // handed over, duplicates included
	Lost       int // dropped by the profile's Loss or in an outage
	Overflowed int // dropped for want of room
	Duplicated int // extra copies made
	Reordered  int // delivered after a packet that was sent later
	Stalled    int // held by a stall
	InOutage   int // those of Lost that an outage took
}

// Link carries packets one way, as its [Profile] says. It owns no clock: the same seed and calls
// give the same result. It is not safe for concurrent use.
type Link[T any] struct {
	profile Profile
	random  *rand.Rand
	stats   LinkStats
	flights flightHeap[T]

	stalls, outages spellSchedule

	inBurst       bool
	busyUntil     time.Duration // when the bandwidth is free again
	lastArrival   time.Duration
	lastDelivered int // the highest serial handed over
}

// NewLink returns an empty link. It panics if p fails [Profile.Validate].
func NewLink[T any](p Profile, seed uint64) *Link[T] {
	p.mustBeValid()
	return &Link[T]{
		profile: p, random: rand.New(rand.NewPCG(seed, seed)),
		stalls:  spellSchedule{random: rand.New(rand.NewPCG(seed, seed+1))},
		outages: spellSchedule{random: rand.New(rand.NewPCG(seed, seed+2))},
	}
}

// SetProfile applies p to later packets; those in flight keep their arrival times.
// It panics if p fails [Profile.Validate].
func (l *Link[T]) SetProfile(p Profile) {
	p.mustBeValid()
	l.profile = p
}

// Send offers a packet of size bytes, and reports false if it was dropped. now must not decrease.
// The link keeps packet without copying what it points to, and may deliver it twice.
func (l *Link[T]) Send(now time.Duration, size int, packet T) bool {
	l.stats.Sent++
	if l.outages.remaining(now, l.profile.Outages) > 0 {
		l.stats.InOutage++
		l.stats.Lost++
		return false
	}
	if l.loses() {
		l.stats.Lost++
		return false
	}
	if l.full() {
		l.stats.Overflowed++
		return false
	}
	if held := l.stalls.remaining(now, l.profile.Stalls); held > 0 {
		l.stats.Stalled++
		now += held
	}
	l.launch(now, size, packet)
	if l.random.Float64() < l.profile.Duplicate && !l.full() {
		l.stats.Duplicated++
		l.launch(now, size, packet)
	}
	return true
}

// Next returns when the next packet arrives, or false if the link is empty.
func (l *Link[T]) Next() (time.Duration, bool) {
	if len(l.flights) == 0 {
		return 0, false
	}
	return l.flights[0].arrival, true
}

// Receive returns the earliest packet that has arrived by now, and when it did.
func (l *Link[T]) Receive(now time.Duration) (packet T, arrived time.Duration, ok bool) {
	if next, ok := l.Next(); !ok || next > now {
		return packet, 0, false
	}
	f := l.flights.pop()
	l.stats.Delivered++
	if f.serial < l.lastDelivered {
		l.stats.Reordered++
	}
	l.lastDelivered = max(l.lastDelivered, f.serial)
	return f.packet, f.arrival, true
}

// Stats returns the counts so far.
func (l *Link[T]) Stats() LinkStats { return l.stats }

func (l *Link[T]) full() bool { return len(l.flights) >= cmp.Or(l.profile.Queue, defaultQueue) }

func (l *Link[T]) loses() bool {
	p, draw := &l.profile, l.random.Float64()
	switch {
	case !p.bursty():
		l.inBurst = false
		return draw < p.Loss
	case l.inBurst:
		l.inBurst = draw >= 1/p.Burst
	default:
		// Bursts start just often enough to cover Loss of all packets.
		l.inBurst = draw < p.Loss/(1-p.Loss)/p.Burst
	}
	return l.inBurst
}

func (l *Link[T]) launch(now time.Duration, size int, packet T) {
	p, departure := &l.profile, now
	if p.Bandwidth > 0 {
		l.busyUntil = max(now, l.busyUntil) + time.Duration(size)*time.Second/time.Duration(p.Bandwidth)
		departure = l.busyUntil
	}
	arrival := departure + uniform(l.random, p.Delay-p.Jitter, p.Delay+p.Jitter)
	l.lastArrival = max(l.lastArrival, arrival)
	if !p.Reorder {
		arrival = l.lastArrival
	}
	l.flights.push(flight[T]{arrival: arrival, serial: l.stats.Sent, packet: packet})
}

type flight[T any] struct {
	arrival time.Duration
	serial  int
	packet  T
}

// flightHeap has the earliest arrival first. container/heap would allocate for every packet.
type flightHeap[T any] []flight[T]

func (h flightHeap[T]) before(i, j int) bool {
	if h[i].arrival != h[j].arrival {
		return h[i].arrival < h[j].arrival
	}
	return h[i].serial < h[j].serial
}

func (h *flightHeap[T]) push(f flight[T]) {
	*h = append(*h, f)
	s := *h
	for i := len(s) - 1; i > 0 && s.before(i, (i-1)/2); i = (i - 1) / 2 {
		s[i], s[(i-1)/2] = s[(i-1)/2], s[i]
	}
}

func (h *flightHeap[T]) pop() flight[T] {
	s := *h
	first, last := s[0], len(s)-1
	s[0] = s[last]
	s[last] = flight[T]{} // let the packet be collected
	s = s[:last]
	for i, child := 0, 1; child < len(s); i, child = child, 2*child+1 {
		if child+1 < len(s) && s.before(child+1, child) {
			child++
		}
		if !s.before(child, i) {
			break
		}
		s[i], s[child] = s[child], s[i]
	}
	*h = s
	return first
}
