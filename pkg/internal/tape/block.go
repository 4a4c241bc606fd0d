package tape

import (
	"slices"

	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// MaxTicks bounds a block's ticks.
	MaxTicks = 2048
	maxSize  = 128 << 20 // of them all, as [Tick.Size] has it

	// MaxTick is beyond any tick.
	MaxTick = 1 << 36

	maxItems = 1 << 22 // of any one list of a tick

	perMetre = 1000
	perUnit  = 1 << 16 // of a direction or a quaternion
)

// Block is a run of ticks that can be read without any other. The truth and the rest are two streams, since
// they compress better apart. The zero value is empty, and ready to be written to.
type Block struct {
	truth, events coder
	rows          rowCoder
	views         map[wire.PlayerID]wire.View
	players       []Person
	last          wire.Tick

	Ticks, Size int
}

// Reset empties a block, and keeps its memory.
func (b *Block) Reset() {
	b.truth.bytes, b.events.bytes, b.players, b.last, b.Ticks, b.Size = b.truth.bytes[:0], b.events.bytes[:0], nil, 0, 0, 0
	b.rows.reset()
	clear(b.views)
}

// Add writes a tick that is later than those before.
func (b *Block) Add(t *Tick) { b.tick(t) }

// Streams returns what has been written, valid until the next change.
func (b *Block) Streams() (truth, events []byte) { return b.truth.bytes, b.events.bytes }

// Read returns a block's ticks, without their Level. It is safe on any bytes. With no truth they have no Rows.
func Read(truth, events []byte) ([]Tick, error) {
	b := Block{truth: coder{bytes: truth, reading: true}, events: coder{bytes: events, reading: true}}
	b.rows.skip = truth == nil
	var ticks []Tick
	for len(b.events.bytes) > 0 && !b.events.failed && !b.truth.failed {
		ticks = append(ticks, Tick{})
		b.tick(&ticks[len(ticks)-1])
		b.events.check(b.Ticks <= MaxTicks && b.Size <= maxSize)
	}
	if err := b.events.end(); err != nil {
		return nil, err
	}
	return ticks, b.truth.end()
}

func (b *Block) tick(t *Tick) {
	c := &b.events
	relative(c, &t.Tick, b.last)
	c.check(t.Tick > b.last && t.Tick < MaxTick)
	b.last = t.Tick
	b.roster(t)
	b.rows.code(&b.truth, t, maxSize-b.Size)

	var player wire.PlayerID
	list(c, &t.Sheets, maxItems, func(s *Sheet) {
		relative(c, &s.Player, player)
		relative(c, &s.As, s.Player)
		relative(c, &s.Team, 0)
		player = s.Player
		var id wire.ID
		part(c, &t.Entries, &s.Entries, maxItems, func(e *Entry) {
			rising(c, &e.ID, &id)
			if unsigned(c, &e.Run); e.Run == 0 {
				relative(c, &e.Sampled, t.Tick)
				life(c, t.Tick, &e.Born, &e.Since, &e.Gone)
				c.check(e.Sampled > 0 && e.Sampled <= t.Tick)
			}
		})
	})
	list(c, &t.Reports, maxItems/16, func(r *Report) { b.report(r, t.Tick) })
	list(c, &t.Shots, maxItems/64, func(s *Shot) { b.shot(t, s) })
	list(c, &t.Mail, maxItems, func(m *Mail) {
		unsigned(c, &m.To)
		if packet := c.raw(Of(t.Bytes, m.Packet), wire.MaxMessage); c.reading {
			from := len(t.Bytes)
			t.Bytes = append(t.Bytes, packet...)
			m.Packet = Grown(from, t.Bytes)
		}
	})
	list(c, &t.Outlines, maxItems/16, func(o *Outline) { outline(c, t, o) })
	b.Ticks, b.Size = b.Ticks+1, b.Size+t.Size()
}

// roster writes who is there only when that changes.
func (b *Block) roster(t *Tick) {
	c, changed := &b.events, !slices.Equal(t.Players, b.players)
	if c.flags(&changed); changed {
		list(c, &t.Players, 1<<16, func(p *Person) {
			unsigned(c, &p.ID)
			c.text(&p.Tag)
			c.flags(&p.Spectator)
		})
		b.players = t.Players
	}
	t.Players = b.players
}

// rising codes an id that is greater than the last.
func rising(c *coder, id, last *wire.ID) {
	gap := *id - *last
	unsigned(c, &gap)
	c.check(*last+gap > *last)
	*id = *last + gap
	*last = *id
}

// life codes the ticks of a life by what does not change from one tick to the next.
func life(c *coder, now wire.Tick, born, since, gone *wire.Tick) {
	unsigned(c, born)
	relative(c, since, *born)
	ended := *gone != 0
	if c.flags(&ended); ended {
		relative(c, gone, *born)
	}
	c.check(*born <= now && *since >= 0 && *since <= now && *gone >= 0 && *gone <= now)
}

// report codes a view against its player's last.
func (b *Block) report(r *Report, now wire.Tick) {
	c, v := &b.events, &r.View
	unsigned(c, &r.Player)
	last, known := b.views[r.Player]
	if !known {
		last.Own, last.At = now.Instant(), now.Instant()
	}
	easing, restarted := v.EaseFrom.Newest != 0, v.Epoch != last.Epoch
	if c.flags(&easing, &restarted, &v.NoInterpolation, &v.NoCoasting); restarted {
		unsigned(c, &v.Epoch)
	} else {
		v.Epoch = last.Epoch
	}
	relative(c, &v.Own, last.Own)
	relative(c, &v.At, last.At+v.Own-last.Own)
	held(c, &v.Held, v.At)
	if easing {
		relative(c, &v.EaseAt, v.At)
		held(c, &v.EaseFrom, v.At)
	}
	if b.views == nil {
		b.views = map[wire.PlayerID]wire.View{}
	}
	b.views[r.Player] = *v
}

func held(c *coder, h *wire.Held, at wire.Instant) {
	relative(c, &h.Newest, at.Floor())
	unsigned(c, &h.Missing[0])
	unsigned(c, &h.Missing[1])
}

func (b *Block) shot(t *Tick, s *Shot) {
	c := &b.events
	if c.flags(&s.Impact); s.Impact {
		unsigned(c, &s.Player)
	} else {
		b.report(&s.Report, t.Tick)
	}
	for _, text := range [...]*string{&s.Weapon, &s.Outcome, &s.Reason, &s.Part} {
		c.text(text)
	}
	unsigned(c, &s.Number)
	c.vector(&s.Origin, perMetre)
	c.vector(&s.Dir, perUnit)
	c.fixed(&s.Distance, perMetre)
	part(c, &t.Hits, &s.Hits, maxItems/4, func(h *wire.Hit) {
		unsigned(c, &h.Target)
		c.text(&h.Part)
		relative(c, &h.Damage, 0)
	})
	outline(c, t, &s.Target)
}

// outline codes shapes as they are around an entity at the origin, so that a rigid figure's are the same bytes
// each time.
func outline(c *coder, t *Tick, o *Outline) {
	unsigned(c, &o.ID)
	muzzle := o.Place.Carry(schema.Place{}, o.Muzzle)
	if c.vector(&muzzle, perMetre); c.reading {
		o.Muzzle = muzzle
	}
	shapes(c, &t.Shapes, &o.Shapes, o.Place)
}
