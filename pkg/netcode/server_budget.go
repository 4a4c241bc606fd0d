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
func (c *coder[S]) fit(b *brief, header *wire.Snapshot, table *delta.Table) []byte {
	encode := func() []byte {
		c.encoder.Entities(header, c.also, c.updates, table)
		return c.packets.Snapshot(header)
	}
	var packet []byte
	// In a crowd most would be coded only to be left out, so there they are chosen first.
	if b.deferredAt == 0 || b.deferredAt != b.lastSent {
		packet = encode()
	}
	if packet == nil || len(packet) > b.budget {
		header.Block, header.Digest = nil, math.MaxUint16
		if c.choose(b, len(c.packets.Snapshot(header))+1) { // a long block's length takes a byte more
			b.deferredAt = header.Tick
		}
		packet = encode()
	}
	for i, t := range c.tracks {
		if t != nil && !c.updates[i].Skip {
			t.priority, t.offeredAt = 0, header.Tick
		}
	}
	return packet
}

// choose skips what does not fit beside a header of so many bytes, and reports whether there was any.
func (c *coder[S]) choose(b *brief, header int) bool {
	c.rank(b, header)
	c.reserve(b.budget * 8 / 2)
	// Two entities get through any budget, or a large one would never be sent.
	const least = 2
	sent := 0
	for room := (b.budget - header) * 8; sent < len(c.queue) && (room > 0 || sent < least); sent++ {
		room -= c.bits(c.queue[sent])
	}
	for _, w := range c.queue[sent:] {
		c.updates[w.update()].Skip = true
	}
	for {
		for _, t := range c.ties {
			c.updates[t.page].Skip = c.updates[t.effect].Skip
		}
		limit := b.budget
		if sent <= least {
			limit = wire.MaxDatagram
		}
		over := (header + c.encoder.Size(c.also, c.updates) - limit) * 8
		if over <= 0 || sent == 0 && !c.skipRest() {
			c.deferred += len(c.queue) - sent
			return sent < len(c.queue) || sent == 0 && slices.ContainsFunc(c.updates, func(u delta.Update) bool { return u.Skip })
		}
		for ; over > 0 && sent > 0; sent-- {
			c.updates[c.queue[sent-1].update()].Skip = true
			if over -= max(c.bits(c.queue[sent-1]), breakBits/2); sent == least+1 {
				over = 0
			}
		}
	}
}

// bits returns what a waiting update takes, with the pages that are tied to it.
func (c *coder[S]) bits(w waiting) int {
	bits := c.encoder.Bits(&c.updates[w.update()])
	for _, t := range c.ties {
		if t.effect == w.update() {
			bits += c.encoder.Bits(&c.updates[t.page])
		}
	}
	return bits
}

// rank queues the updates, most pressing first.
func (c *coder[S]) rank(b *brief, header int) {
	// Saying that an entity is unchanged is nearly free, unless there are so many among the moving
	// ones that the runs add up.
	idleBits, run := header*8, 0
	c.changes = c.changes[:0]
	for i := range c.updates {
		if c.changes = append(c.changes, c.encoder.Changes(&c.updates[i])); c.changes[i] {
			run = 0
		} else if run++; run == 1 {
			idleBits += 3
		} else if run&(run-1) == 0 {
			idleBits += 2
		}
	}
	keepIdle := idleBits <= b.budget*8/3

	c.queue, c.ties = c.queue[:0], c.ties[:0]
	for i, t := range c.tracks {
		if !c.changes[i] && keepIdle || c.tieToEffect(i) {
			continue
		}
		rank := float32(urgent)
		if t != nil && t.row >= 0 {
			rank = c.press(b, t, c.updates[i].Base == nil)
		}
		c.queue = append(c.queue, newWaiting(rank, i))
	}
	c.rest = sortWaiting(c.queue, c.rest)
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
func (c *coder[S]) press(b *brief, t *track, unknown bool) float32 {
	sub := &c.roll.subjects[t.row]
	weight := float32(max(halfDistance/(halfDistance+c.roll.positions[t.row].Dist(b.centre)), leastWeight))
	if sub.effect {
		return weight * t.priority
	}
	e := c.roll.entities[t.row]
	if sub.bulk {
		weight /= bulkWeight
	} else if e.Global || sub.global {
		weight = 1
	}
	switch t.priority += float32(weight * sub.priority); {
	case sub.bulk:
	case e.owner == b.ID && delta.CardOf(t.id) == 0 && (e.driver == b.player || unknown), t.id == b.carrier:
		return own
	case t.gone != 0 || unknown && t.offeredAt != 0:
		// Spawns and despawns repeat until they are acknowledged.
		return min((1+t.priority)*urgent, own/4)
	}
	return t.priority
}

// tieToEffect makes a page one with its effect, which is already in the queue, and reports whether it did.
func (c *coder[S]) tieToEffect(update int) bool {
	t := c.tracks[update]
	if t == nil || t.row < 0 || !c.roll.subjects[t.row].effect || c.roll.subjects[t.row].parent < 0 {
		return false
	}
	id := c.roll.subjects[c.roll.subjects[t.row].parent].id
	at, found := slices.BinarySearchFunc(c.queue, id, func(w waiting, id wire.ID) int { return cmp.Compare(c.updates[w.update()].ID, id) })
	if !found || c.bits(c.queue[at])+c.encoder.Bits(&c.updates[update]) > mostTiedBits {
		return false
	}
	c.ties = append(c.ties, tie{int32(update), c.queue[at].update()})
	return true
}

// reserve moves the most pressing changes to known entities to the front, up to so many bits. Otherwise
// a flood of spawns, despawns or effects would stop everything that the player is looking at.
func (c *coder[S]) reserve(bits int) {
	kept, first := 0, true
	c.rest = c.rest[:0]
	for _, w := range c.queue {
		if bits <= 0 && !first {
			break
		}
		at := w.update()
		known := c.updates[at].Base != nil && c.updates[at].Gone == 0 && c.changes[at] && !c.roll.subjects[c.tracks[at].row].bulk
		// The most pressing of all keeps its place, or a row of over half the budget would never fit.
		if w.isOwn() || first || known {
			c.queue[kept], kept, bits, first = w, kept+1, bits-c.bits(w), first && w.isOwn()
		} else {
			c.rest = append(c.rest, w)
		}
	}
	copy(c.queue[kept:], c.rest)
}

// skipRest skips the unchanged entities too, and reports whether there were any.
func (c *coder[S]) skipRest() (found bool) {
	for i := range c.updates {
		found = found || !c.updates[i].Skip
		c.updates[i].Skip = true
	}
	return found
}
