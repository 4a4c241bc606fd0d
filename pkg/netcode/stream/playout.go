// Package stream has blocks for a stream that a game runs beside its snapshots, such as voice, map
// markers or a spectator's feed. Package netcode does these jobs itself for entities.
//
// A [Playout] releases items at the moment they describe, a [Silence] notices senders that have
// stopped, [Slots] gives them small reusable numbers, and a [Meter] measures a rate.
//
// Time is passed in, as a duration since any fixed moment. Zero values work, with the defaults
// given. Nothing is safe for concurrent use.
package stream

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"time"
)

// Admission is what a [Playout] did with an item.
type Admission string

// What [Playout.Add] returns.
const (
	Queued Admission = "queued"
	Late   Admission = "late" // dropped, since a later item has been played
	// Restarted says that the player had stopped or fallen far behind. Only the newest item was
	// kept: drop what was built from earlier ones, and move the clock to it.
	Restarted Admission = "restarted"
)

// Playout holds items until the render clock reaches them, so that they play evenly and in order
// however they arrived.
type Playout[T any] struct {
	Limit int           // the most items that it holds: 256
	Span  time.Duration // the most time between the first and last that it holds: 2 s

	queue    []timed[T]
	played   time.Duration
	flowing  bool // an item has been played since the start or the last restart
	skipping bool // it has restarted, and Due has not been called since
}

type timed[T any] struct {
	at   time.Duration
	item T
}

// Add takes an item for a moment. However long a backlog is, it gives one Restarted.
func (p *Playout[T]) Add(at time.Duration, item T) Admission {
	if p.flowing && at < p.played {
		return Late
	}
	place := sort.Search(len(p.queue), func(i int) bool { return p.queue[i].at > at })
	p.queue = slices.Insert(p.queue, place, timed[T]{at, item})
	last := len(p.queue) - 1
	if !p.skipping && last < cmp.Or(p.Limit, 256) && p.queue[last].at-p.queue[0].at <= cmp.Or(p.Span, 2*time.Second) {
		return Queued
	}
	if p.queue = slices.Delete(p.queue, 0, last); p.skipping {
		return Queued
	}
	p.flowing, p.skipping = false, true
	return Restarted
}

// Due removes and visits the items up to a moment, such as a netcode frame's Time, in order.
func (p *Playout[T]) Due(now time.Duration) iter.Seq2[time.Duration, T] {
	return func(yield func(time.Duration, T) bool) {
		p.skipping = false
		for len(p.queue) > 0 && p.queue[0].at <= now {
			first := p.queue[0]
			p.queue, p.played, p.flowing = slices.Delete(p.queue, 0, 1), first.at, true
			if !yield(first.at, first.item) {
				return
			}
		}
	}
}
