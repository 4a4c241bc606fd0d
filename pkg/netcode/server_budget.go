package netcode

import (
	"cmp"
	"math"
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
	// The later pages of a long text or list take what room is left.
	bulkWeight = 4
	// mostTiedBits bounds an effect and the pages that go with it, so that it always fits.
	mostTiedBits = wire.MaxDatagram * 8 / 2

	// Ranks above any priority that can accumulate.
	urgent = 1e6
	own    = 1e15
)

// waiting is an update that competes for the budget. The more pressing is the smaller number: its rank,
// inverted, is above its place.
type waiting uint64

func newWaiting(rank float32, update int) waiting {
	return waiting(^math.Float32bits(rank))<<32 | waiting(update)
}

func (w waiting) update() int32 { return int32(w) }
func (w waiting) isOwn() bool   { return w < newWaiting(own/2, 0) }

// tie is the updates of a page and of its effect. An effect is played from one snapshot, so they go together.
type tie struct{ page, effect int32 }

// fit encodes the updates, leaving out the least pressing if they are over the player's budget.
func (r *replicator[S, I]) fit(p *player, header *wire.Snapshot, table *delta.Table) []byte {
	encode := func() []byte {
		r.encoder.Entities(header, r.also, r.updates, table)
		return r.packets.Snapshot(header)
	}
	var packet []byte
	// In a crowd most would be coded only to be left out, so there they are chosen first.
	if p.deferredAt == 0 || p.deferredAt != p.lastSent {
		packet = encode()
	}
	if packet == nil || len(packet) > p.budget {
		header.Block, header.Digest = nil, math.MaxUint16
		if r.choose(p, len(r.packets.Snapshot(header))+1) { // a long block's length takes a byte more
			p.deferredAt = header.Tick
		}
		packet = encode()
	}
	for i, t := range r.tracks {
		if t != nil && !r.updates[i].Skip {
			t.priority, t.offeredAt = 0, header.Tick
		}
	}
	return packet
}

// choose skips what does not fit beside a header of so many bytes, and reports whether there was any.
func (r *replicator[S, I]) choose(p *player, header int) bool {
	r.rank(p, header)
	r.reserve(p.budget * 8 / 2)
	// Two entities get through any budget, or a large one would never be sent.
	const least = 2
	sent := 0
	for room := (p.budget - header) * 8; sent < len(r.queue) && (room > 0 || sent < least); sent++ {
		room -= r.bits(r.queue[sent])
	}
	for _, w := range r.queue[sent:] {
		r.updates[w.update()].Skip = true
	}
	for {
		for _, t := range r.ties {
			r.updates[t.page].Skip = r.updates[t.effect].Skip
		}
		limit := p.budget
		if sent <= least {
			limit = wire.MaxDatagram
		}
		over := (header + r.encoder.Size(r.also, r.updates) - limit) * 8
		if over <= 0 || sent == 0 && !r.skipRest() {
			r.stats.DeferredEntities += len(r.queue) - sent
			return sent < len(r.queue) || sent == 0 && slices.ContainsFunc(r.updates, func(u delta.Update) bool { return u.Skip })
		}
		for ; over > 0 && sent > 0; sent-- {
			r.updates[r.queue[sent-1].update()].Skip = true
			if over -= max(r.bits(r.queue[sent-1]), breakBits/2); sent == least+1 {
				over = 0
			}
		}
	}
}

// bits returns what a waiting update takes, with the pages that are tied to it.
func (r *replicator[S, I]) bits(w waiting) int {
	bits := r.encoder.Bits(&r.updates[w.update()])
	for _, t := range r.ties {
		if t.effect == w.update() {
			bits += r.encoder.Bits(&r.updates[t.page])
		}
	}
	return bits
}

// rank queues the updates, most pressing first.
func (r *replicator[S, I]) rank(p *player, header int) {
	// Saying that an entity is unchanged is nearly free, unless there are so many among the moving
	// ones that the runs add up.
	idleBits, run := header*8, 0
	r.changes = r.changes[:0]
	for i := range r.updates {
		if r.changes = append(r.changes, r.encoder.Changes(&r.updates[i])); r.changes[i] {
			run = 0
		} else if run++; run == 1 {
			idleBits += 3
		} else if run&(run-1) == 0 {
			idleBits += 2
		}
	}
	keepIdle := idleBits <= p.budget*8/3

	r.queue, r.ties = r.queue[:0], r.ties[:0]
	for i, t := range r.tracks {
		if !r.changes[i] && keepIdle || r.tieToEffect(i) {
			continue
		}
		rank := float32(urgent)
		if t != nil && t.row >= 0 {
			rank = r.press(p, t, r.updates[i].Base == nil)
		}
		r.queue = append(r.queue, newWaiting(rank, i))
	}
	r.rest = sortWaiting(r.queue, r.rest)
}

// sortWaiting sorts by the first 16 bits of rank, which is to within 1%, and returns its scratch space.
// Comparing would take a tenth of a crowded tick.
func sortWaiting(queue, scratch []waiting) []waiting {
	scratch = slices.Grow(scratch[:0], len(queue))[:len(queue)]
	for _, shift := range [...]int{48, 56} {
		var places [256]int32
		for _, w := range queue {
			places[uint8(w>>shift)]++
		}
		var before int32
		for digit, count := range places {
			places[digit], before = before, before+count
		}
		for _, w := range queue {
			scratch[places[uint8(w>>shift)]] = w
			places[uint8(w>>shift)]++
		}
		queue, scratch = scratch, queue
	}
	return scratch
}

// press adds to the priority of an entity in view, and returns its rank.
func (r *replicator[S, I]) press(p *player, t *track, unknown bool) float32 {
	sub := &r.subjects[t.row]
	weight := float32(max(halfDistance/(halfDistance+r.positions[t.row].Dist(r.centre)), leastWeight))
	if sub.effect {
		return weight * t.priority
	}
	e := r.entities[t.row]
	if sub.bulk {
		weight /= bulkWeight
	} else if e.Global || sub.global {
		weight = 1
	}
	switch t.priority += float32(weight * sub.priority); {
	case sub.bulk:
	case e.owner == p.ID && delta.CardOf(t.id) == 0 && (e.driver == p || unknown), t.id == r.carrier:
		return own
	case t.gone != 0 || unknown && t.offeredAt != 0:
		// Spawns and despawns repeat until they are acknowledged.
		return min((1+t.priority)*urgent, own/4)
	}
	return t.priority
}

// tieToEffect makes a page one with its effect, which is already in the queue, and reports whether it did.
func (r *replicator[S, I]) tieToEffect(update int) bool {
	t := r.tracks[update]
	if t == nil || t.row < 0 || !r.subjects[t.row].effect || r.subjects[t.row].parent < 0 {
		return false
	}
	id := r.subjects[r.subjects[t.row].parent].id
	at, found := slices.BinarySearchFunc(r.queue, id, func(w waiting, id wire.ID) int { return cmp.Compare(r.updates[w.update()].ID, id) })
	if !found || r.bits(r.queue[at])+r.encoder.Bits(&r.updates[update]) > mostTiedBits {
		return false
	}
	r.ties = append(r.ties, tie{int32(update), r.queue[at].update()})
	return true
}

// reserve moves the most pressing changes to known entities to the front, up to so many bits. Otherwise
// a flood of spawns, despawns or effects would stop everything that the player is looking at.
func (r *replicator[S, I]) reserve(bits int) {
	kept, first := 0, true
	r.rest = r.rest[:0]
	for _, w := range r.queue {
		if bits <= 0 && !first {
			break
		}
		at := w.update()
		known := r.updates[at].Base != nil && r.updates[at].Gone == 0 && r.changes[at] && !r.subjects[r.tracks[at].row].bulk
		// The most pressing of all keeps its place, or a row of over half the budget would never fit.
		if w.isOwn() || first || known {
			r.queue[kept], kept, bits, first = w, kept+1, bits-r.bits(w), first && w.isOwn()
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
