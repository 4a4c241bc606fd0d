package delta

import (
	"fmt"
	"slices"

	"github.com/hindsight/hindsight/pkg/internal/column"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/wire"
)

// An entity's attachments travel as pages, and its Always fields as a card. Both are rows of their own, so
// they are acknowledged, put off and sent to latecomers as any row is, and a large one holds up nothing.
// A page's values are its kind, how many bytes or items it has, and those.

const (
	firstPage wire.ID = 3 << 61
	pageBits          = 10 // of a page's number; the card's is 0
	// pageValues keeps a page's row within MaxColumns, unless one item is larger.
	pageValues = MaxColumns - metaColumns - 2

	// A launched entity's id is folded to so many bits of its player and of its shot.
	playerBits, shotBits = 24, 26
)

// IsEntity reports whether an id is no page's or card's.
func IsEntity(id wire.ID) bool { return id < firstPage }

func isPage(id wire.ID) bool { return id >= firstPage && id%(1<<pageBits) != 0 }

// CardID returns the id of an entity's card. Its pages follow.
func CardID(entity wire.ID) wire.ID {
	if launched := wire.LaunchedID(0, 0); entity >= launched {
		entity = 1<<(playerBits+shotBits) | (entity-launched)>>32%(1<<playerBits)<<shotBits | entity%(1<<shotBits)
	}
	return firstPage + entity<<pageBits
}

// CardOf returns the entity whose card has an id, or 0 if that is no card's.
func CardOf(id wire.ID) wire.ID {
	if id < firstPage || isPage(id) {
		return 0
	}
	entity := (id - firstPage) >> pageBits
	if entity >= 1<<(playerBits+shotBits) {
		return wire.LaunchedID(wire.PlayerID(entity>>shotBits%(1<<playerBits)), uint32(entity%(1<<shotBits)))
	}
	return entity
}

// paging is how one attachment is cut up.
type paging struct {
	*Layout
	length int // bytes or items on a full page
}

func (l *Layout) addPages(attachments []*schema.Attachment) error {
	kinds := l.kinds
	for _, a := range attachments {
		unit, length := a.Unit()
		units := min(max(pageValues/len(unit), 1), (a.Limit+length-1)/length)
		header := []column.Column{{Name: "kind", Selects: true}, {Name: a.Name, Max: int32(min(units*length, a.Limit))}}
		// An item's vectors are only numbers here.
		columns := slices.Concat(header, slices.Repeat(unit, units))
		for i := range columns {
			if c := &columns[i]; c.Kind == column.Position || c.Kind == column.Velocity {
				c.Kind = column.Float
			}
		}
		page := newLayout(columns, nil, len(l.kinds))
		if page.rawBits > maxRawBits {
			return fmt.Errorf("the ranges of an item of %q take %d bits, and a datagram holds %d", a.Name, page.rawBits, maxRawBits)
		}
		l.kinds, l.pages = append(l.kinds, page), append(l.pages, paging{page, units * length})
	}
	for n, kind := range kinds {
		next := 1
		for _, a := range kind.attached {
			kind.firstPages = append(kind.firstPages, next)
			next += (a.Limit + l.pages[a.Index].length - 1) / l.pages[a.Index].length
		}
		if next > 1<<pageBits {
			return fmt.Errorf("the texts, bytes and lists of kind %d of the state can take %d pages of about 170 bytes; the limit is %d", n, next-1, 1<<pageBits-1)
		}
	}
	return nil
}

// Page is a page or a card that the server has made of an entity.
type Page struct {
	ID       wire.ID
	Values   []int32
	Audience uint8
	Bulk     bool // it is not the first of its attachment
}

// Paginate appends an entity's card and pages, kept in table, given its row's values and its packed
// attachments. Once made, a page stays while its entity does, since a row that has ended takes a round trip
// to come back; used keeps count of them by attachment.
func (l *Layout) Paginate(pages []Page, table *Table, id wire.ID, values, packed []int32, used *[]uint16) []Page {
	kind, card := of(l, values), CardID(id)
	if kind.hasCard {
		kept := table.Keep(values)
		l.Conceal(kept, OutOfView)
		l.SetMeta(kept, Meta{Owner: l.Meta(values).Owner})
		pages = append(pages, Page{ID: card, Values: kept, Audience: column.Always})
	}
	for len(*used) < len(kind.attached) {
		*used = append(*used, 0)
	}
	for i, a := range kind.attached {
		page, count := &l.pages[a.Index], &(*used)[i]
		var length int
		var contents []int32
		length, contents, packed = a.Next(packed)
		*count = max(*count, uint16((length+page.length-1)/page.length))
		for n := range int(*count) {
			kept, here := table.Keep(page.zero), min(length, page.length)
			kept[1], length = int32(here), length-here
			contents = contents[copy(kept[2:2+a.Values(here)], contents):]
			pages = append(pages, Page{card + wire.ID(kind.firstPages[i]+n), kept, kind.columns[a.Column].Audience, n > 0})
		}
	}
	return pages
}

// Paged reports whether any entity can have a page or a card.
func (l *Layout) Paged() bool {
	return l.hasCard || len(l.pages) > 0 || slices.ContainsFunc(l.kinds, func(kind *Layout) bool { return kind.hasCard })
}

// Stack is tables that one client holds, the newest first.
type Stack []*Table

// Latest returns the newest sample of a row, which a tight budget can leave in an older table, or nil.
func (s Stack) Latest(id wire.ID) (latest *Row) {
	for _, table := range s {
		if latest != nil && table.Tick <= latest.Sampled {
			break
		}
		if row := table.Find(id, new(int)); row != nil && (latest == nil || row.Sampled > latest.Sampled) {
			latest = row
		}
	}
	return latest
}

// mostKept bounds the long texts and bytes that an Assembler remembers.
const mostKept = 256

// Assembler puts attachments together from their pages. The zero value is ready to use.
type Assembler struct {
	packed []int32
	whole  map[wire.ID][]int32 // by first page: the last long text or bytes that was all there
}

// Assemble returns the packed attachments of an entity's row, valid until the next call. A list ends at a
// page that has not come. Text or bytes of several pages are never half new: until all are there, they stay
// as they were.
func (m *Assembler) Assemble(l *Layout, id wire.ID, values []int32, tables Stack) []int32 {
	kind := of(l, values)
	m.packed = m.packed[:0]
	for i, a := range kind.attached {
		page, first, from := &l.pages[a.Index], CardID(id)+wire.ID(kind.firstPages[i]), len(m.packed)
		m.packed = append(m.packed, 0)
		pages := 0
		for more := values[a.Column] != 0; more; pages++ {
			row := tables.Latest(first + wire.ID(pages))
			if row == nil || of(l, row.Values) != page.Layout {
				break
			}
			here := min(int(row.Values[1]), a.Limit-int(m.packed[from]))
			m.packed = append(m.packed, row.Values[2:2+a.Values(here)]...)
			m.packed[from] += int32(here)
			more = here == page.length && int(m.packed[from]) < a.Limit
		}
		if a.Form != column.Items && a.Limit > page.length && values[a.Column] != 0 {
			m.keepWhole(first, from, values[a.Column])
		}
	}
	return m.packed
}

func (m *Assembler) keepWhole(id wire.ID, from int, sum int32) {
	switch before, known := m.whole[id]; {
	case schema.Sum(m.packed[from:]) == sum:
		if m.whole == nil || !known && len(m.whole) == mostKept {
			m.whole = map[wire.ID][]int32{}
		}
		m.whole[id] = append(before[:0], m.packed[from:]...)
	case known:
		m.packed = append(m.packed[:from], before...)
	default:
		m.packed = append(m.packed[:from], 0)
	}
}
