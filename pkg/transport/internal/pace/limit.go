package pace

import (
	"math"
	"time"
)

const (
	// leastRate, in bytes a second with headers, is about what a game needs to go on at all.
	leastRate = 3000
	mostRate  = 1 << 27

	// headroom is the share of a measured capacity that is used afterwards.
	headroom = 0.85
	// drainTime is how soon a queue is to be gone.
	drainTime = 400 * time.Millisecond
	// span is the time over which deliveries are measured, and lowest round trips compared.
	span = 250 * time.Millisecond
	// doubtTime is how long weak evidence must last.
	doubtTime = 2 * time.Second

	// After a queue the rate grows by caution a second. Once it is clearly past the capacity that was
	// measured, that doubles every cautionTime.
	caution     = 0.04
	clearlyPast = 1.05
	cautionTime = 600 * time.Millisecond
	// unknown is the growth while no narrow place is known.
	unknown = 4.0
)

// answer is one acknowledgement.
type answer struct {
	at, sentAt, rtt time.Duration
	delivered       float64 // bytes so far
}

// limit finds the rate that the path carries without a queue.
type limit struct {
	rate  float64
	delay delay
	last  answer

	capacity              float64 // as last measured behind a queue
	growth                float64 // of the rate, a second
	began, flatAt, fellAt time.Duration
	draining              bool
	queue                 queue
	backoffs              int
}

// queue is a run of high round trips.
type queue struct {
	cutAt                  time.Duration
	rateBefore, usedBefore float64
	capacity               float64
	from, next             answer // deliveries are measured since from

	lowest, lowestBefore time.Duration // in this span and the last
	level                int           // spans in a row with the same lowest round trip
}

func newLimit(now, rtt time.Duration, rate float64) limit {
	return limit{rate: rate, delay: newDelay(rtt), last: answer{at: now}, growth: unknown, began: now, flatAt: now}
}

// take adjusts the rate. With no backlog a higher one would not be tried, so it is not granted.
func (l *limit) take(a answer, used float64) {
	backlog := used > 0.6*l.rate
	if a.rtt < l.delay.floor-l.delay.tolerance()/4 || a.sentAt < l.began {
		// The floor may have a queue under it, as the handshake leaves on a narrow link.
		l.fellAt = a.at
	}
	l.delay.add(a.rtt, l.draining || backlog && l.growth < unknown)
	switch {
	case l.delay.flat() && l.draining:
		l.drained(a)
	case l.delay.flat():
		if l.flatAt = a.at; backlog && a.at-l.fellAt > span/2 {
			l.probe(min(a.at-l.last.at, span))
		}
	case l.draining:
		l.drain(a)
	case l.delay.high() || a.at-l.flatAt > l.patience() && a.at-l.last.at < span:
		l.draining = true
		l.backoffs++
		l.queue = queue{cutAt: a.at, rateBefore: l.rate, usedBefore: used, from: l.last, next: l.last, lowest: a.rtt}
		l.drain(a)
	}
	l.last = a
}

// patience is how long a round trip may be neither flat nor high before that is tested by backing off.
func (l *limit) patience() time.Duration {
	if l.growth < unknown {
		return span
	}
	return doubtTime
}

func (l *limit) probe(elapsed time.Duration) {
	// A rise shows a round trip later, and by then the rate must not have run far past the link's.
	fastest := math.Ln2 / max(2*l.delay.last, 300*time.Millisecond).Seconds()
	l.rate = min(l.rate*math.Exp(min(l.growth, fastest)*elapsed.Seconds()), mostRate)
	if l.rate > clearlyPast*l.capacity {
		l.growth = min(l.growth*math.Exp2(elapsed.Seconds()/cautionTime.Seconds()), unknown)
	}
}

// drain sends less than is delivered, which behind a queue is all that the link can carry.
func (l *limit) drain(a answer) {
	q := &l.queue
	q.capacity = min((a.delivered-q.from.delivered)/(a.at-q.from.at).Seconds(), q.rateBefore)
	share := min(max(1-l.delay.excess().Seconds()/drainTime.Seconds(), 0.3), 0.85)
	l.rate, q.lowest = max(share*q.capacity, leastRate), min(q.lowest, a.rtt)
	if a.at-q.next.at < span {
		return
	}
	if q.level++; q.next.sentAt < q.cutAt || (q.lowest-q.lowestBefore).Abs() > l.delay.tolerance()/4 {
		q.level = 0
	}
	// If sending less has changed nothing, this is a longer route, or a queue that others keep. An end that
	// could not send less waits longer before it believes that.
	sentLess := a.delivered-q.next.delivered < 0.8*q.usedBefore*(a.at-q.next.at).Seconds()
	if sentLess && q.level >= 2 || q.level >= int(doubtTime/span) {
		l.delay.floor, l.growth, l.draining, l.flatAt = min(q.lowest, q.lowestBefore), unknown, false, a.at
	}
	q.from, q.next, q.lowestBefore, q.lowest = q.next, a, q.lowest, math.MaxInt64
}

func (l *limit) drained(a answer) {
	q := &l.queue
	l.draining, l.flatAt = false, a.at
	if l.last.sentAt < q.cutAt {
		// It went before backing off could have helped, so the rate was not its cause.
		l.rate = q.rateBefore
	} else {
		l.rate, l.capacity, l.growth = max(headroom*q.capacity, leastRate), q.capacity, caution
	}
}
