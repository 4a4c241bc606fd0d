package witness

import "github.com/hindsight/hindsight/pkg/wire"

// holdings is from which instant of its own timeline a client has had each recent snapshot.
type holdings struct {
	every   wire.Tick
	window  int
	slots   []holding
	noted   wire.Held // the last set remembered
	notedAt wire.Instant
}

type holding struct {
	tick  wire.Tick
	since wire.Instant
}

func newHoldings(terms *wire.Terms) holdings {
	return holdings{every: wire.Tick(terms.SnapshotEvery), window: terms.Window(), slots: make([]holding, 2*terms.Window())}
}

func (h *holdings) forget() {
	clear(h.slots)
	h.noted = wire.Held{}
}

func (h *holdings) slot(tick wire.Tick) int { return int(uint64(tick/h.every) % uint64(len(h.slots))) }

func (h *holdings) since(tick wire.Tick) (wire.Instant, bool) {
	known := h.slots[h.slot(tick)]
	return known.since, known.tick == tick
}

func (h *holdings) remember(held *wire.Held, since wire.Instant) {
	// A packet's view and acknowledgement, and the packets of one tick, mostly name the same set.
	if held.Newest == 0 || *held == h.noted && since >= h.notedAt {
		return
	}
	h.noted, h.notedAt = *held, since
	slot := h.slot(held.Newest)
	for age := range h.window + 1 {
		if tick, known := held.Newest-wire.Tick(age)*h.every, &h.slots[slot]; tick > 0 && held.Has(age) {
			if known.tick != tick || since < known.since {
				*known = holding{tick, since}
			}
		}
		if slot--; slot < 0 {
			slot = len(h.slots) - 1
		}
	}
}

func (h *holdings) lack(held *wire.Held, own wire.Instant) bool {
	for _, known := range h.slots {
		if known.tick == 0 || known.since > own {
			continue
		}
		if age := int((held.Newest - known.tick) / h.every); age <= h.window && !held.Has(age) {
			return true
		}
	}
	return false
}
