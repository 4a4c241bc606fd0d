package netcode

import (
	"cmp"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/column"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/wire"
)

// occurrence is an effect of a Step, as a prediction or the server has it. Two can be the same effect
// only if they have one source and one kind, which is its whole numbers and flags; where it happens,
// and when, is what predictions get wrong.
type occurrence struct {
	source      int32
	kind, whole uint64 // hashes of its kind, and of all its fields
	tick        wire.Tick
}

func (o *occurrence) compareKind(to *occurrence) int {
	return cmp.Or(cmp.Compare(o.source, to.source), cmp.Compare(o.kind, to.kind))
}

// playing is an effect that has been played or is about to be. It answers for one of the server's at
// most, and for one in each replay.
type playing struct {
	occurrence
	confirmed bool      // the server's has come
	foreseen  bool      // the present prediction has it
	doubted   bool      // the prediction that had it was wrong, so it may turn up at another tick
	shift     wire.Tick // to that tick, once the search is over
}

// candidate is an effect that has yet to be matched with those played.
type candidate[S any] struct {
	occurrence
	state   S
	table   wire.Tick // that brought it, or 0 if it is predicted
	matched bool
}

type timedEffect[S any] struct {
	at    wire.Instant
	state S
}

// effects plays each effect once, however often it is predicted, replayed and sent.
type effects[S any] struct {
	state            *schema.Schema[S]
	layout           *delta.Layout
	drift            wire.Tick // how far apart a predicted effect and the true one can be
	values, attached []int32
	assembler        delta.Assembler

	played         []playing // in order of source, kind and tick
	sent, foreseen []candidate[S]
	base, doubt    wire.Tick // the prediction's table; what was foreseen after doubt is in question
	replayed       bool
	avatars        [3]int32 // the latest first

	waiting []timedEffect[S]
	frame   []S
	dropped int
}

func newEffects[S any](state *schema.Schema[S], layout *delta.Layout, terms *wire.Terms) *effects[S] {
	// An input can act late, and a launch be judged late.
	drift := max(maxInputAge, terms.MaxRewind) + 250*time.Millisecond
	return &effects[S]{state: state, layout: layout, drift: terms.Period.Instant(drift).Ceil(), values: make([]int32, state.Width())}
}

func (e *effects[S]) describe(values []int32, source int32, tick wire.Tick) occurrence {
	const prime = 0x100000001b3
	o, columns := occurrence{source: source, tick: tick}, e.state.Of(values).Columns
	for i := range columns {
		if c := &columns[i]; c.Public() {
			if o.whole = (o.whole ^ uint64(values[i])) * prime; c.Kind < column.Float {
				o.kind = (o.kind ^ uint64(values[i])) * prime
			}
		}
	}
	return o
}

// foresee takes an effect that a prediction made.
func (e *effects[S]) foresee(state *S, source wire.ID, tick wire.Tick) {
	if len(e.foreseen) >= maxWaiting {
		e.dropped++
		return
	}
	e.state.Unshare(state)
	e.state.Pack(e.values, state)
	e.attached, _ = e.state.PackAttached(e.attached[:0], e.values, state)
	e.foreseen = append(e.foreseen, candidate[S]{occurrence: e.describe(e.values, delta.ShortID(source), tick), state: *state})
}

// receive takes the effects of a new table for which isNew is true.
func (e *effects[S]) receive(table *delta.Table, isNew func(*delta.Row) bool) {
	for _, row := range table.Entities() {
		if row.Gone == 0 {
			continue
		}
		switch meta := e.layout.Meta(row.Values); {
		case meta.Role&delta.RoleEffect == 0 || !isNew(row):
		case len(e.sent) >= maxWaiting:
			e.dropped++
		default:
			e.sent = append(e.sent, candidate[S]{occurrence: e.describe(row.Values, meta.Source, row.Born), table: table.Tick})
			state := &e.sent[len(e.sent)-1].state
			if e.state.Unpack(state, row.Values); len(e.state.Of(row.Values).Attached) > 0 {
				// It waits for its frame, so its memory is its own.
				e.state.UnpackAttached(state, e.assembler.Assemble(e.layout, row.ID, row.Values, delta.Stack{table}), new(schema.Pool))
			}
		}
	}
}

// beginReplay says that the prediction starts again from a table, and will make its effects again.
func (e *effects[S]) beginReplay(base wire.Tick) {
	if !e.replayed {
		e.doubt = base
	}
	e.foreseen, e.base, e.replayed = e.foreseen[:0], base, true
	e.played = slices.DeleteFunc(e.played, func(p playing) bool { return p.tick < base-2*e.drift })
	for i := range e.played {
		e.played[i].foreseen = false
	}
}

// control says which entity is the avatar. A press that was predicted for one can act on the next, so
// they count as one source.
func (e *effects[S]) control(id wire.ID) {
	if source := delta.ShortID(id); source != e.avatars[0] {
		e.avatars = [...]int32{source, e.avatars[0], e.avatars[1]}
		for i := range e.played {
			e.credit(&e.played[i].occurrence)
		}
		e.sort()
	}
}

func (e *effects[S]) credit(o *occurrence) {
	const player = -1
	if o.source != 0 && slices.Contains(e.avatars[:], o.source) {
		o.source = player
	}
}

// doubtAfter says that the prediction was wrong from a tick on.
func (e *effects[S]) doubtAfter(tick wire.Tick) { e.doubt = min(e.doubt, tick) }

// due returns the effects to play in a frame: those newly predicted, and the server's that render time has reached.
func (e *effects[S]) due(at wire.Instant) []S {
	if e.replayed || len(e.sent)+len(e.foreseen) > 0 {
		e.reconcile()
	}
	e.frame = e.frame[:0]
	e.waiting = slices.DeleteFunc(e.waiting, func(w timedEffect[S]) bool {
		if w.at <= at {
			e.frame = append(e.frame, w.state)
		}
		return w.at <= at
	})
	return e.frame
}

// reconcile pairs the candidates with what has been played, the surest pairs first, and queues the rest.
func (e *effects[S]) reconcile() {
	for _, candidates := range [...][]candidate[S]{e.sent, e.foreseen} {
		for i := range candidates {
			e.credit(&candidates[i].occurrence)
		}
	}
	e.pairExactly()
	for i := range e.played {
		p := &e.played[i]
		p.doubted = !p.confirmed && !p.foreseen && (p.doubted || e.replayed && p.tick > e.doubt)
	}
	e.pair(e.sent, e.drift, func(c *candidate[S], p *playing) bool { return p.doubted || p.tick <= c.table })
	for i := range e.sent {
		// With input delay the server's can come before the prediction has got there.
		if c := &e.sent[i]; e.queue(c, c.tick.Instant()) && c.source != 0 && c.tick > e.base {
			e.played = append(e.played, playing{occurrence: c.occurrence, confirmed: true})
		}
	}
	e.sent = e.sent[:0]
	e.sort()
	e.pairExactly()
	e.pair(e.foreseen, e.drift, func(_ *candidate[S], p *playing) bool { return p.doubted || p.confirmed && p.tick > e.base })
	for i := range e.foreseen {
		if c := &e.foreseen[i]; e.queue(c, -1<<62) {
			e.played = append(e.played, playing{occurrence: c.occurrence, foreseen: true})
		}
	}
	e.foreseen, e.replayed = e.foreseen[:0], false
	e.sort()
}

func (e *effects[S]) sort() {
	for i := range e.played {
		p := &e.played[i]
		p.tick, p.shift = p.tick+p.shift, 0
	}
	slices.SortFunc(e.played, func(a, b playing) int { return cmp.Or(a.compareKind(&b.occurrence), cmp.Compare(a.tick, b.tick)) })
}

func (e *effects[S]) pairExactly() {
	for _, candidates := range [...][]candidate[S]{e.sent, e.foreseen} {
		e.pair(candidates, 0, func(c *candidate[S], p *playing) bool { return p.whole == c.whole })
		e.pair(candidates, 0, func(*candidate[S], *playing) bool { return true })
	}
}

// pair gives each unmatched candidate the nearest free playing within so many ticks that fits it.
func (e *effects[S]) pair(candidates []candidate[S], within wire.Tick, fits func(*candidate[S], *playing) bool) {
	for i := range candidates {
		c := &candidates[i]
		if c.matched {
			continue
		}
		if p := e.nearest(c, fits, within); p != nil {
			if c.matched, p.doubted = true, false; !p.confirmed {
				p.shift = c.tick - p.tick
			}
			p.confirmed, p.foreseen = p.confirmed || c.table != 0, p.foreseen || c.table == 0
		}
	}
}

func (e *effects[S]) nearest(c *candidate[S], fits func(*candidate[S], *playing) bool, within wire.Tick) (best *playing) {
	from, _ := slices.BinarySearchFunc(e.played, c, func(p playing, c *candidate[S]) int {
		return cmp.Or(p.compareKind(&c.occurrence), cmp.Compare(p.tick, c.tick-within))
	})
	for i := from; i < len(e.played) && e.played[i].compareKind(&c.occurrence) == 0 && e.played[i].tick <= c.tick+within; i++ {
		p := &e.played[i]
		taken := c.table != 0 && p.confirmed || c.table == 0 && p.foreseen
		if !taken && fits(c, p) && (best == nil || max(p.tick-c.tick, c.tick-p.tick) < c.tick-best.tick) {
			best = p
		}
	}
	return best
}

// queue reports whether a candidate is new, and has it wait for its instant.
func (e *effects[S]) queue(c *candidate[S], at wire.Instant) bool {
	switch {
	case c.matched:
	case len(e.waiting) >= maxWaiting:
		e.dropped++
	default:
		e.waiting = append(e.waiting, timedEffect[S]{at, c.state})
	}
	return !c.matched
}
