package netcode

import (
	"cmp"
	"slices"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// breakBits is about what it costs to interrupt a run of skipped entities.
	breakBits = 8
	// An entity halfDistance metres away gains priority half as fast as one at hand, but none gains
	// less than leastWeight, so none starves.
	halfDistance = 20
	leastWeight  = 0.1
	// An effect is pressing until it has been sent once. Its repeats must not crowd out movement.
	effectWeight = 4
	// The later pages of a long text or list take what room is left.
	bulkWeight = 4
	// mostTiedBits bounds an effect and the pages that go with it, so that it always fits.
	mostTiedBits = wire.MaxDatagram * 8 / 2

	// Ranks above any priority that can accumulate.
	urgent = 1e6
	own    = 1e9
)

// waiting is an update that competes for the budget.
type waiting struct {
	rank   float32
	update int32
	bits   int32
}

// tie is the updates of a page and of its effect. An effect is played from one snapshot, so they go together.
type tie struct{ page, effect int32 }

// fit encodes the updates, leaving out the least pressing if they are over the player's budget.
func (r *replicator[S, I]) fit(p *player, header *wire.Snapshot, table *delta.Table) []byte {
	r.ties = r.ties[:0]
	encode := func() []byte {
		for _, t := range r.ties {
			r.updates[t.page].Skip = r.updates[t.effect].Skip
		}
		r.encoder.Entities(r.rules.layout, header, r.also, r.updates, table)
		return r.packets.Snapshot(header)
	}
	packet := encode()
	if len(packet) > p.budget {
		sent := r.rank(p, len(packet)*8)
		for over := (len(packet) - p.budget) * 8; ; {
			for ; over > 0 && sent > 0; sent-- {
				r.updates[r.queue[sent-1].update].Skip = true
				over -= int(r.queue[sent-1].bits)
				// Two entities get through any budget, or a large one would never be sent.
				if sent == 3 {
					over = 0
				}
			}
			packet = encode()
			limit := p.budget
			if sent <= 2 {
				limit = wire.MaxDatagram
			}
			if over = (len(packet) - limit) * 8; over <= 0 || sent == 0 && !r.skipRest() {
				break
			}
		}
		p.deferredAt = header.Tick
		r.stats.DeferredEntities += len(r.queue) - sent
	}
	for i, t := range r.tracks {
		switch {
		case t == nil:
		case !r.updates[i].Skip:
			t.priority, t.offeredAt = 0, header.Tick
		case t.row >= 0 && r.entities[t.row].effect:
			r.entities[t.row].owedAt = header.Tick
		}
	}
	return packet
}

// rank queues the updates, most pressing first, and returns how many there are.
func (r *replicator[S, I]) rank(p *player, totalBits int) int {
	// Saying that an entity is unchanged is nearly free, unless there are so many among the moving
	// ones that the runs add up.
	idleBits := totalBits
	for i := range r.updates {
		idleBits -= r.updates[i].Bits
	}
	keepIdle := idleBits <= p.budget*8/3

	r.queue = r.queue[:0]
	for i, t := range r.tracks {
		u := &r.updates[i]
		if u.Bits == 0 && keepIdle || r.tieToEffect(i) {
			continue
		}
		rank := float32(urgent)
		if t != nil && t.row >= 0 {
			e, sub := r.entities[t.row], &r.subjects[t.row]
			weight := max(halfDistance/(halfDistance+r.positions[t.row].Dist(r.centre)), leastWeight)
			switch {
			case sub.bulk:
				weight /= bulkWeight
			case e.Global, sub.global:
				weight = 1
			case e.effect && t.offeredAt != 0:
				weight /= effectWeight
			case e.effect:
				weight *= effectWeight
			}
			t.priority += float32(weight * cmp.Or(max(e.Priority, 0), 1))
			switch rank = t.priority; {
			case sub.bulk:
			case e.owner == p.ID && delta.CardOf(t.id) == 0 && (e.driver == p || u.Base == nil), t.id == r.carrier:
				rank = own
			case !e.effect && (t.gone != 0 || u.Base == nil && t.offeredAt != 0):
				// Spawns and despawns repeat until they are acknowledged.
				rank += urgent
			}
		}
		r.queue = append(r.queue, waiting{rank, int32(i), int32(max(u.Bits, breakBits/2))})
	}
	slices.SortFunc(r.queue, func(a, b waiting) int { return cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(a.update, b.update)) })
	r.reserve(p.budget * 8 / 2)
	return len(r.queue)
}

// tieToEffect makes a page one with its effect, which is already in the queue, and reports whether it did.
func (r *replicator[S, I]) tieToEffect(update int) bool {
	t, bits := r.tracks[update], int32(r.updates[update].Bits)
	if t == nil || t.row < 0 || r.subjects[t.row].parent < 0 || !r.entities[t.row].effect {
		return false
	}
	at, found := slices.BinarySearchFunc(r.queue, r.entities[t.row].id, func(w waiting, id wire.ID) int { return cmp.Compare(r.updates[w.update].ID, id) })
	if !found || r.queue[at].bits+bits > mostTiedBits {
		return false
	}
	r.queue[at].bits += bits
	r.ties = append(r.ties, tie{int32(update), r.queue[at].update})
	return true
}

// reserve moves the most pressing changes to known entities to the front, up to so many bits. Otherwise
// a flood of spawns, despawns or effects would stop everything that the player is looking at.
func (r *replicator[S, I]) reserve(bits int) {
	kept, first := 0, true
	r.rest = r.rest[:0]
	for _, w := range r.queue {
		u, t := &r.updates[w.update], r.tracks[w.update]
		known := u.Base != nil && u.Gone == 0 && u.Bits > 0 && !r.subjects[t.row].bulk
		// The most pressing of all keeps its place, or a row of over half the budget would never fit.
		if w.rank >= own || first || known && bits > 0 {
			r.queue[kept], kept, bits, first = w, kept+1, bits-int(w.bits), first && w.rank >= own
		} else {
			r.rest = append(r.rest, w)
		}
	}
	copy(r.queue[kept:], r.rest)
}

// skipRest skips the unchanged entities too, and reports whether there were any.
func (r *replicator[S, I]) skipRest() (found bool) {
	for i := range r.updates {
		found = found || !r.updates[i].Skip
		r.updates[i].Skip = true
	}
	return found
}
