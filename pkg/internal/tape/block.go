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

// The lanes of the two streams. Numbers that are alike share one, so that they compress better.
const (
	rowLane = iota
	valueLane
	truthLanes
)

const (
	mainLane = iota
	sheetLane
	viewLane
	fineLane
	outlineLane
	eventLanes
)

// Block is a run of ticks that can be read without any other. The truth and the rest are two streams, so that
// the rest can be read alone. The zero value is empty, and ready to be written to.
type Block struct {
	truth        [truthLanes]coder
	events       [eventLanes]coder
	rows         rowCoder
	latest       map[wire.PlayerID]*latest
	spareEntries []Entry
	players      []Person
	last         wire.Tick

	Ticks, Size int
}

// latest is what a player's next sheet, view and shot are coded against.
type latest struct {
	entries []Entry
	view    wire.View
	viewed  bool
	number  uint32
	ray     [7]int64 // origin, direction and distance, in steps
}

func (b *Block) of(player wire.PlayerID) *latest {
	const most = 1 << 16
	l := b.latest[player]
	if l == nil {
		if l = new(latest); b.latest == nil {
			b.latest = map[wire.PlayerID]*latest{}
		}
		if len(b.latest) < most {
			b.latest[player] = l
		}
	}
	return l
}

// Reset empties a block, and keeps its memory.
func (b *Block) Reset() {
	b.players, b.last, b.Ticks, b.Size = nil, 0, 0, 0
	empty(b.truth[:])
	empty(b.events[:])
	b.rows.reset()
	clear(b.latest)
}

// Add writes a tick that is later than those before.
func (b *Block) Add(t *Tick) { b.tick(t) }

// Lanes returns the two streams in pieces that are best compressed apart.
func (b *Block) Lanes() (truth, events [][]byte) { return pieces(b.truth[:]), pieces(b.events[:]) }

// Streams returns what has been written.
func (b *Block) Streams() (truth, events []byte) {
	return slices.Concat(pieces(b.truth[:])...), slices.Concat(pieces(b.events[:])...)
}

// Read returns a block's ticks, without their Level. It is safe on any bytes. With no truth they have no Rows.
func Read(truth, events []byte) ([]Tick, error) {
	var b Block
	if b.rows.skip = truth == nil; !b.rows.skip {
		divide(truth, b.truth[:])
	}
	divide(events, b.events[:])
	var ticks []Tick
	for main := &b.events[mainLane]; len(main.bytes) > 0 && !failed(b.events[:]) && !failed(b.truth[:]); {
		ticks = append(ticks, Tick{})
		b.tick(&ticks[len(ticks)-1])
		main.check(b.Ticks <= MaxTicks && b.Size <= maxSize)
	}
	for _, lane := range slices.Concat(b.events[:], b.truth[:]) {
		if err := lane.end(); err != nil {
			return nil, err
		}
	}
	return ticks, nil
}

func (b *Block) tick(t *Tick) {
	c, sheets := &b.events[mainLane], &b.events[sheetLane]
	relative(c, &t.Tick, b.last)
	c.check(t.Tick > b.last && t.Tick < MaxTick)
	b.last = t.Tick
	b.roster(t)
	b.rows.code(&b.truth[rowLane], &b.truth[valueLane], t, maxSize-b.Size)

	var player wire.PlayerID
	list(sheets, &t.Sheets, maxItems/16, func(s *Sheet) {
		relative(sheets, &s.Player, player)
		relative(sheets, &s.As, s.Player)
		relative(sheets, &s.Team, 0)
		player = s.Player
		b.entries(t, s)
	})
	list(&b.events[viewLane], &t.Reports, maxItems/16, func(r *Report) { b.report(r, t.Tick) })
	list(c, &t.Shots, maxItems/64, func(s *Shot) { b.shot(t, s) })
	list(c, &t.Mail, maxItems, func(m *Mail) {
		unsigned(c, &m.To)
		if packet := c.raw(Of(t.Bytes, m.Packet), wire.MaxMessage); c.reading {
			from := len(t.Bytes)
			t.Bytes = append(t.Bytes, packet...)
			m.Packet = Grown(from, t.Bytes)
		}
	})
	list(&b.events[outlineLane], &t.Outlines, maxItems/16, func(o *Outline) { outline(&b.events[outlineLane], t, o) })
	b.Ticks, b.Size = b.Ticks+1, b.Size+t.Size()
}

// entries codes a sheet's. Those that its player's last sheet began and ended with are only counted.
func (b *Block) entries(t *Tick, s *Sheet) {
	c, player := &b.events[sheetLane], b.of(s.Player)
	last, now := player.entries, b.spareEntries[:0]
	t.unpack(s, func(e Entry) { now = append(now, e) })
	var head, tail int
	for head < min(len(last), len(now)) && last[head] == now[head] {
		head++
	}
	for head+tail < min(len(last), len(now)) && last[len(last)-1-tail] == now[len(now)-1-tail] {
		tail++
	}
	unsigned(c, &head)
	unsigned(c, &tail)
	if c.check(head <= len(last) && tail <= len(last)-head && (!c.reading || b.Size+t.Size() <= maxSize)); c.failed {
		return
	}
	replaced, middle := last[head:len(last)-tail], Span{int32(head), int32(len(now) - tail)}
	if c.reading {
		now = append(now, last[:head]...)
	}
	var base Entry
	part(c, &now, &middle, maxItems, func(e *Entry) {
		if len(replaced) > 0 {
			base, replaced = replaced[0], replaced[1:]
		}
		relative(c, &e.ID, base.ID)
		relative(c, &e.Run, base.Run)
		if c.check(e.Run >= 0); e.Run == 0 {
			relative(c, &e.Sampled, t.Tick)
			life(c, t.Tick, &e.Born, &e.Since, &e.Gone)
			c.check(e.Sampled > 0 && e.Sampled <= t.Tick)
		}
		base = *e
	})
	if c.reading {
		now, s.entries.From = append(now, last[len(last)-tail:]...), int32(len(t.entries))
		var id wire.ID
		for i := range now {
			c.check(i == 0 || now[i].ID > id)
			t.pack(&now[i], &id)
		}
		s.entries.To = int32(len(t.entries))
	}
	player.entries, b.spareEntries = now, last
}

// roster writes who is there only when that changes.
func (b *Block) roster(t *Tick) {
	c, changed := &b.events[mainLane], !slices.Equal(t.Players, b.players)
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
	c, fine, v := &b.events[viewLane], &b.events[fineLane], &r.View
	unsigned(c, &r.Player)
	player := b.of(r.Player)
	last := player.view
	if !player.viewed {
		last.Own, last.At = now.Instant(), now.Instant()
	}
	easing, restarted := v.EaseFrom.Newest != 0, v.Epoch != last.Epoch
	if c.flags(&easing, &restarted, &v.NoInterpolation, &v.NoCoasting); restarted {
		unsigned(c, &v.Epoch)
	} else {
		v.Epoch = last.Epoch
	}
	relative(fine, &v.Own, last.Own+wire.OneTick)
	relative(fine, &v.At, last.At+v.Own-last.Own)
	held(c, &v.Held, v.At)
	if easing {
		relative(fine, &v.EaseAt, v.At)
		held(c, &v.EaseFrom, v.At)
	}
	player.view, player.viewed = *v, true
}

func held(c *coder, h *wire.Held, at wire.Instant) {
	relative(c, &h.Newest, at.Floor())
	unsigned(c, &h.Missing[0])
	unsigned(c, &h.Missing[1])
}

func (b *Block) shot(t *Tick, s *Shot) {
	c, fine := &b.events[mainLane], &b.events[fineLane]
	if c.flags(&s.Impact); s.Impact {
		unsigned(c, &s.Player)
	} else {
		b.report(&s.Report, t.Tick)
	}
	for _, text := range [...]*string{&s.Weapon, &s.Outcome, &s.Reason, &s.Part} {
		c.text(text)
	}
	last := b.of(s.Player)
	relative(c, &s.Number, last.number)
	last.number = s.Number
	for i, v := range [...]*float64{&s.Origin.X, &s.Origin.Y, &s.Origin.Z, &s.Dir.X, &s.Dir.Y, &s.Dir.Z, &s.Distance} {
		fine.fixedFrom(v, [...]float64{perMetre, perUnit, perMetre}[i/3], &last.ray[i])
	}
	part(c, &t.Hits, &s.Hits, maxItems/4, func(h *wire.Hit) {
		unsigned(c, &h.Target)
		c.text(&h.Part)
		relative(c, &h.Damage, 0)
	})
	outline(&b.events[outlineLane], t, &s.Target)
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
