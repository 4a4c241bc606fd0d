package netcode

import (
	"math/bits"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// effectPatience is for how many seconds an effect waits for room in a snapshot.
	effectPatience = 5
	// An effect is repeated before it is known to be lost only for wary seconds after a snapshot was.
	wary = 20
	// mostLogged bounds the effects, and pages of theirs, that wait. Past it the oldest are dropped.
	mostLogged = 1 << 15
	// An effect is pressing until it has been sent once. Its repeats must not crowd out movement.
	effectWeight = 4
)

// effectLog keeps effects for as long as they may wait, each followed by its pages. A crowd makes more of them
// than snapshots hold, so they are kept out of the world, and a snapshot looks at no more than could fit.
type effectLog struct {
	ring       []loggedEffect // its length is a power of two
	first, end uint32         // numbers, which wrap
	upTo       wire.Tick      // the world's effects until then have been taken
}

type loggedEffect struct {
	subject
	position geom.Vec3
	bits     int       // about the least that it takes
	listedAt wire.Tick // when it was last put among the subjects,
	row      int32     // and where
}

func (l *effectLog) at(number uint32) *loggedEffect { return &l.ring[number&uint32(len(l.ring)-1)] }

func (l *effectLog) has(number uint32) bool { return number-l.first < l.end-l.first }

func (l *effectLog) add(sub *subject, position geom.Vec3) {
	if count := int(l.end - l.first); count == mostLogged {
		l.first++
	} else if count == len(l.ring) {
		// Doubled, a ring has each entry in both of the places that its number can now stand for.
		l.ring = append(l.ring, l.ring...)
		for n := range uint32(count) {
			*l.at(l.end + n) = loggedEffect{}
		}
		if count == 0 {
			l.ring = make([]loggedEffect, 64)
		}
	}
	e := l.at(l.end)
	values := e.values[:0]
	values = append(values, sub.values...)
	*e, l.end = loggedEffect{subject: *sub, position: position, bits: breakBits}, l.end+1
	e.values = values
	for _, v := range e.values {
		if v != 0 {
			e.bits += 2 + bits.Len32(uint32(max(v, -v)))
		}
	}
}

func (l *effectLog) forget(bornBefore wire.Tick) {
	for l.first != l.end && l.at(l.first).born < bornBefore {
		l.first++
	}
}

// owed is the effects that one player has yet to acknowledge, by their numbers in the log.
type owed struct {
	unsent               []uint32
	inFlight             []sentEffect
	repeatUntil, checked wire.Tick // the latter is the last snapshot whose fate is known
}

type sentEffect struct {
	number      uint32
	first, last wire.Tick // of the snapshots that had it
}

// offer is an effect that is put forward for the snapshot in hand.
type offer struct {
	number   uint32
	inFlight int // its place there, or -1
	priority float32
}

// shareEffects takes the world's new effects, and owes each to the players who can see it.
func (r *replicator[S, I]) shareEffects(players []*player) {
	log, tick, second := &r.effects, r.world.tick, wire.Tick(r.terms.Window()*r.terms.SnapshotEvery)
	r.staleBefore = tick - second
	log.forget(tick - effectPatience*second)
	r.near = r.near[:0]
	number := log.end
	for at := range int32(r.count) {
		if sub := &r.subjects[at]; sub.effect && sub.born > log.upTo {
			r.near = append(r.near, at)
			log.add(sub, r.positions[at])
			for n := range sub.pages {
				log.add(&r.subjects[sub.firstPage+n], r.positions[at])
			}
		}
	}
	log.upTo = tick
	for _, p := range players {
		if p.delayed == r.delayed && p.lastSent != 0 && !p.loading {
			r.owe(p, r.near, number)
		}
	}
}

// owe gives a player those of some rows' effects that they can see. The first has a number, and the rest follow.
func (r *replicator[S, I]) owe(p *player, rows []int32, number uint32) {
	if len(rows) > 0 {
		viewer, visible := r.viewer(p), r.rules.Visible
		r.world.watcher = p
		for _, at := range rows {
			inRange := r.rules.ViewRadius == 0 || r.positions[at].Dist(p.centre) <= r.rules.ViewRadius
			if inRange && (visible == nil || visible(r.world, viewer, r.entities[at])) {
				p.unsent = append(p.unsent, number)
			}
			number += 1 + uint32(r.subjects[at].pages)
		}
		r.world.watcher = nil
	}
	// After an outage, only the last second's are worth seeing.
	outage, late := p.lastSent < r.staleBefore, 0
	for late < len(p.unsent) && (!r.effects.has(p.unsent[late]) || outage && r.effects.at(p.unsent[late]).born <= r.staleBefore) {
		late++
	}
	p.unsent = slices.Delete(p.unsent, 0, late)
	r.stats.DroppedEffects += late
}

// offerEffects makes tracks of about a snapshot's worth of what a player is owed: the lost, then the unsent, then
// repeats. The newest unsent go first, so that if not all can be shown, those that are come in time.
func (r *replicator[S, I]) offerEffects(p *player, base *delta.Table) ([]offer, []track) {
	log, tick, every := &r.effects, r.world.tick, wire.Tick(r.terms.SnapshotEvery)
	firstOffer, firstTrack := len(r.offered), len(r.offers)
	p.inFlight = slices.DeleteFunc(p.inFlight, func(s sentEffect) bool {
		return !log.has(s.number) || s.first <= r.staleBefore || s.first <= p.ack.Newest && r.acknowledged(p, base, s)
	})
	r.watchLoss(p)
	room := p.budget * 8
	put := func(number uint32, inFlight int, weight float32, since wire.Tick) {
		r.offered = append(r.offered, offer{number, inFlight, weight * float32(1+(tick-since)/every)})
		for n := range uint32(1 + log.at(number).pages) {
			room -= log.at(number + n).bits
		}
	}
	for i := 0; i < len(p.inFlight) && room > 0; i++ {
		if s := p.inFlight[i]; s.last <= p.ack.Newest {
			put(s.number, i, effectWeight*effectWeight, log.at(s.number).born)
		}
	}
	for i := len(p.unsent) - 1; i >= 0 && room > 0; i-- {
		put(p.unsent[i], -1, effectWeight, log.at(p.unsent[i]).born)
	}
	// On a link that loses nothing, repeats would be most of a small match's bytes.
	for i := len(p.inFlight) - 1; tick < p.repeatUntil && i >= 0 && room > 0; i-- {
		if s := p.inFlight[i]; s.last > p.ack.Newest {
			put(s.number, i, 1.0/effectWeight, s.last+every)
		}
	}
	offered := r.offered[firstOffer:]
	slices.SortFunc(offered, func(a, b offer) int { return int(int32(a.number - b.number)) })

	for _, o := range offered {
		e := r.list(o.number)
		r.offers = append(r.offers, track{id: e.id, born: e.born, gone: e.gone, row: e.row, priority: o.priority})
	}
	for _, o := range offered {
		e := log.at(o.number)
		for n := int32(1); n <= e.pages; n++ {
			if page := &r.subjects[e.row+n]; audiences(p, &e.subject).Has(page.audience) {
				r.offers = append(r.offers, track{id: page.id, born: e.born, gone: e.gone, row: e.row + n, priority: o.priority})
			}
		}
	}
	r.stats.DeferredEntities += max(len(p.unsent)-len(offered), 0)
	return offered, r.offers[firstTrack:]
}

func (r *replicator[S, I]) watchLoss(p *player) {
	second := r.world.tick - r.staleBefore
	if p.checked == 0 {
		// A link is taken to lose packets until it has shown otherwise.
		p.repeatUntil, p.checked = r.world.tick+2*second, p.ack.Newest
	}
	for tick := p.ack.Newest; tick > max(p.checked, r.staleBefore); tick -= wire.Tick(r.terms.SnapshotEvery) {
		if p.sent.Get(tick) != nil && !r.acknowledges(p, tick) {
			p.repeatUntil = r.world.tick + wary*second
		}
	}
	p.checked = max(p.checked, p.ack.Newest)
}

func (r *replicator[S, I]) acknowledged(p *player, base *delta.Table, s sentEffect) bool {
	if s.last > p.ack.Newest {
		return base.Find(r.effects.at(s.number).id, new(int)) != nil
	}
	return r.acknowledges(p, s.last)
}

// list puts an effect and its pages among the tick's subjects, unless another player has.
func (r *replicator[S, I]) list(number uint32) *loggedEffect {
	e := r.effects.at(number)
	if e.listedAt != r.world.tick {
		e.listedAt, e.row = r.world.tick, int32(len(r.subjects))
		for n := range uint32(1 + e.pages) {
			r.subjects, r.positions = append(r.subjects, r.effects.at(number+n).subject), append(r.positions, e.position)
			if n > 0 {
				r.subjects[len(r.subjects)-1].parent = e.row
			}
		}
	}
	return e
}

// noteEffects takes down which of the offers the snapshot had.
func (b *brief) noteEffects(tick wire.Tick) {
	kept := len(b.unsent)
	for _, o := range b.offered {
		if o.inFlight < 0 {
			kept--
		}
	}
	b.unsent = b.unsent[:kept]
	for i, o := range b.offered {
		switch sent := b.offers[i].offeredAt == tick; {
		case sent && o.inFlight >= 0:
			b.inFlight[o.inFlight].last = tick
		case sent:
			b.inFlight = append(b.inFlight, sentEffect{o.number, tick, tick})
		case o.inFlight < 0:
			b.unsent = append(b.unsent, o.number)
		}
	}
}
