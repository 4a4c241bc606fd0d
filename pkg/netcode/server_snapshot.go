package netcode

import (
	"slices"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/tape"
	"github.com/hindsight/hindsight/pkg/wire"
)

// brief is a snapshot whose contents have been settled, and which is still to be coded.
type brief struct {
	*player
	carrier wire.ID // of the viewer's avatar
	offered []offer
	offers  []track // for the offered, and then for their pages
}

// coder makes the snapshots of a group of players, whose tables share rows. It calls none of the game's code,
// and changes only itself and its players, so coders can run at once.
type coder[S any] struct {
	layout *delta.Layout
	terms  *wire.Terms
	world  *World[S]
	roll   *roll[S]
	taken  *tape.Tick // the scribe's, or nil

	members        int
	briefs         []brief
	out            outgoing
	sheets         tape.Tick
	full, deferred int // for [ServerStats]

	stores *delta.Ring // the rows of its players' tables, which expire together
	spare  wire.Tick

	// The rest is scratch space, good for one tick or one snapshot.
	store       *delta.Table
	versions    [][2][]int32 // by row: what the public and its team are sent, once made
	encoder     delta.Encoder
	packets     wire.Encoder
	also        uint32 // which of the tables before the baseline are merged into it
	others      []*delta.Table
	baseline    []*delta.Row
	updates     []delta.Update
	tracks      []*track // by update; nil for an entity that only the baseline has
	changes     []bool
	queue, rest []waiting
	ties        []tie
}

func (c *coder[S]) run() {
	c.store = c.stores.Slot(c.world.tick)
	c.store.Reset(c.world.tick)
	c.encoder.Begin(c.layout, c.store, c.spare)
	c.versions = slices.Grow(c.versions[:0], len(c.roll.subjects))[:len(c.roll.subjects)]
	clear(c.versions)
	if c.taken != nil {
		c.sheets.Draft(c.taken)
	}
	for i := range c.briefs {
		c.out.add(c.briefs[i].ID, Latest, c.snapshot(&c.briefs[i]))
	}
}

func (c *coder[S]) snapshot(b *brief) []byte {
	p := b.player
	header := wire.Snapshot{
		Tick: c.world.tick, Echo: p.echo.sequence, Hold: c.world.Time() - p.echo.at, Received: p.echo.received,
		InputAck: p.inputs.last, ShotAck: uint8(p.lastShot),
	}
	if p.version > wire.Version {
		header.PressLag = min(header.Tick-p.inputs.pressed, c.terms.Period.Instant(maxInputAge).Ceil(), wire.CounterMask)
	}
	c.chooseBaseline(p, &header)

	c.updates, c.tracks = c.updates[:0], c.tracks[:0]
	baseline, tracks, offers := c.baseline, p.tracks, b.offers
	for len(tracks)+len(offers) > 0 {
		var t *track
		if len(offers) == 0 || len(tracks) > 0 && tracks[0].id < offers[0].id {
			t, tracks = &tracks[0], tracks[1:]
		} else {
			t, offers = &offers[0], offers[1:]
		}
		for ; len(baseline) > 0 && baseline[0].ID < t.id; baseline = baseline[1:] {
			c.end(baseline[0], header.Tick, nil)
		}
		var known *delta.Row
		if len(baseline) > 0 && baseline[0].ID == t.id {
			known, baseline = baseline[0], baseline[1:]
		}
		switch {
		case known != nil && known.Born != t.born:
			// It has come back into view, but this baseline never saw it leave.
			c.end(known, t.born-1, nil)
		case t.row >= 0:
			c.update(p, t, known)
		case known != nil:
			c.end(known, t.gone, t)
		}
	}
	for _, known := range baseline {
		c.end(known, header.Tick, nil)
	}
	table := p.sent.Slot(header.Tick)
	table.LastShot = p.lastShot
	packet := c.fit(b, &header, table)
	b.noteEffects(header.Tick)
	p.lastSent, p.echo.fresh = header.Tick, false
	if c.taken != nil {
		c.sheets.AddSheet(tape.Sheet{Player: p.ID, As: p.sees.as, Team: p.sees.team}, table.Rows)
	}
	return packet
}

// add starts an update in place: they are too large to copy for every entity of every player.
func (c *coder[S]) add(t *track, known *delta.Row) *delta.Update {
	c.updates, c.tracks = append(c.updates, delta.Update{}), append(c.tracks, t)
	u := &c.updates[len(c.updates)-1]
	u.Base = known
	return u
}

// update brings an entity in view up to date, with the fields that the player is to have.
func (c *coder[S]) update(p *player, t *track, known *delta.Row) {
	sub, u := &c.roll.subjects[t.row], c.add(t, known)
	u.ID, u.Born, u.Since, u.Gone = t.id, t.born, max(sub.since, t.born), t.gone
	if sub.owner == p.sees.as {
		u.Values = c.ownValues(p, t.row)
		return
	}
	var version int32
	if sub.team != 0 && sub.team == p.sees.team {
		version = 1
	}
	values := &c.versions[t.row][version]
	if *values == nil {
		*values = c.concealed(sub, audiences(p, sub))
	}
	u.Values, u.Shared = *values, 2*t.row+version+1
}

// end takes an entity out of view without saying where it is now.
func (c *coder[S]) end(known *delta.Row, gone wire.Tick, t *track) {
	u := c.add(t, known)
	u.ID, u.Born, u.Since, u.Gone = known.ID, known.Born, known.Since, gone
	u.Values = c.store.Keep(known.Values)
}

// chooseBaseline takes the newest acknowledged table, merged with older ones if it may have gaps.
func (c *coder[S]) chooseBaseline(p *player, header *wire.Snapshot) {
	c.others, c.also = c.others[:0], 0
	base := p.sent.Get(p.ack.Newest)
	if base == nil {
		c.full++
		c.baseline = c.baseline[:0]
		return
	}
	header.Baseline = base.Tick
	terms := c.terms
	every, window := wire.Tick(terms.SnapshotEvery), terms.Window()
	if p.deferredAt >= base.Tick {
		// The baseline already has what was acknowledged a round trip before it, give or take.
		reach := min(int(2*(header.Tick-base.Tick)/every), window, 32)
		for age := 1; age <= reach; age++ {
			if other := p.sent.Get(base.Tick - wire.Tick(age)*every); other != nil && p.ack.Has(age) {
				c.also |= 1 << (age - 1)
				c.others = append(c.others, other)
			}
		}
	}
	c.baseline = delta.Baseline(c.baseline[:0], base, c.others)
}

// ownValues returns a row's values as its owner is sent them.
func (c *coder[S]) ownValues(p *player, at int32) []int32 {
	layout := c.layout
	values := c.concealed(&c.roll.subjects[at], delta.InView|delta.Owning)
	if meta := layout.Meta(values); c.roll.entities[at].driver == p {
		meta.Role |= delta.RolePredicted
		layout.SetMeta(values, meta)
	}
	return values
}

// concealed returns a row's values as some audiences are sent them.
func (c *coder[S]) concealed(sub *subject, audiences delta.Audiences) []int32 {
	values := c.store.Keep(sub.values)
	if sub.parent < 0 {
		c.layout.Conceal(values, audiences)
	}
	return values
}
