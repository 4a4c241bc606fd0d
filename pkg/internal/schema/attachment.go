package schema

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/internal/column"
)

const (
	// bytesPerValue is how many bytes of text one integer holds.
	bytesPerValue = 3
	// MaxNumbers bounds the numbers of one kind, and of one item of a list.
	MaxNumbers = 320
)

// Attachment is text, bytes or a list. Packed, it is its length and then its contents: three bytes to an
// integer, or each item's numbers.
type Attachment struct {
	*column.Attachment
	Name  string
	Index int // among the schema's

	offset uintptr
	slices column.Slices // for its methods that keep nothing
	item   *Shape
	texts  []itemText
}

// itemText is a text within an item. Its length and its bytes are among the item's own columns.
type itemText struct {
	name          string
	offset        uintptr
	column, limit int
}

var bytesColumn = column.Column{Step: 1, Max: 1<<(8*bytesPerValue) - 1, Order: 8 * bytesPerValue}

func attach(columns []column.Column) (attachments []*Attachment, err error) {
	for _, c := range columns {
		if c.Attached == nil {
			continue
		}
		a := &Attachment{Attachment: c.Attached, Name: c.Name, Index: len(attachments), offset: c.Offset}
		if a.Form != column.Text {
			a.slices = a.Slices()
		}
		if a.Form == column.Items {
			if err := a.shapeItem(); err != nil {
				return nil, fmt.Errorf("field %q: %w", c.Name, err)
			}
		}
		attachments = append(attachments, a)
	}
	return attachments, nil
}

func (a *Attachment) shapeItem() error {
	var columns []column.Column
	for _, c := range a.Item.Columns() {
		switch {
		case c.Selects || c.Audience != column.Everyone || c.Attached != nil && c.Attached.Form != column.Text:
			return fmt.Errorf("an item can have only numbers and Text, with no kinds or audience of their own, which %q breaks", c.Name)
		case c.Attached == nil:
			columns = append(columns, c)
		default:
			a.texts = append(a.texts, itemText{c.Name, c.Offset, len(columns), c.Attached.Limit})
			columns = append(columns, column.Column{Name: c.Name, Step: 1, Max: int32(c.Attached.Limit)})
			columns = append(columns, slices.Repeat([]column.Column{bytesColumn}, valuesFor(c.Attached.Limit))...)
		}
	}
	if len(columns) == 0 || len(columns) > MaxNumbers {
		return fmt.Errorf("an item declares %d numbers, with one for every 3 bytes of text; it must have from 1 to %d", len(columns), MaxNumbers)
	}
	a.item = newShape(columns, nil)
	return nil
}

func valuesFor(bytes int) int { return (bytes + bytesPerValue - 1) / bytesPerValue }

// Unit returns the columns of the least part that can travel alone, and how many bytes or items that is.
func (a *Attachment) Unit() (columns []column.Column, length int) {
	if a.item != nil {
		return a.item.Columns, 1
	}
	return []column.Column{bytesColumn}, bytesPerValue
}

// Values returns how many integers so many bytes or items take.
func (a *Attachment) Values(length int) int {
	if a.item != nil {
		return length * len(a.item.Columns)
	}
	return valuesFor(length)
}

// Next splits packed attachments that start with this one.
func (a *Attachment) Next(packed []int32) (length int, contents, rest []int32) {
	end := 1 + a.Values(int(packed[0]))
	return int(packed[0]), packed[1:end], packed[end:]
}

// Sum returns the checksum of one packed attachment, which is zero only if it is empty.
func Sum(packed []int32) int32 {
	if packed[0] == 0 {
		return 0
	}
	var hash uint64
	for _, v := range packed {
		hash = (hash ^ uint64(uint32(v))) * 0x9E3779B97F4A7C15
		hash ^= hash >> 32
	}
	return int32(hash%(1<<column.SumBits-1)) + 1
}

// pack appends the attachment of the value at base. With round it also cuts and rounds the field itself.
func (a *Attachment) pack(packed []int32, base unsafe.Pointer, round bool) (_ []int32, clamped bool) {
	field := unsafe.Add(base, a.offset)
	if a.Form == column.Text {
		text, cut := fitText((*string)(field), a.Limit, round)
		return appendBytes(append(packed, int32(len(text))), text), cut
	}
	items, length := a.slices.Items(field)
	if clamped = length > a.Limit; clamped {
		if length = a.Limit; round {
			a.slices.Truncate(field, length)
		}
	}
	if packed = append(packed, int32(length)); a.Form == column.Bytes {
		return appendBytes(packed, unsafe.String((*byte)(items), length)), clamped
	}
	for n := range length {
		item, from := unsafe.Add(items, uintptr(n)*a.Item.Size()), len(packed)
		packed = slices.Grow(packed, len(a.item.Columns))[:from+len(a.item.Columns)]
		values := packed[from:]
		outside := a.item.pack(values, item) != ""
		if round && (outside || len(a.item.floats) > 0) {
			unpack(a.item, item, values)
		}
		for _, t := range a.texts {
			text, cut := fitText((*string)(unsafe.Add(item, t.offset)), t.limit, round)
			values[t.column], outside = int32(len(text)), outside || cut
			appendBytes(values[t.column+1:t.column+1], text)
		}
		clamped = clamped || outside
	}
	return packed, clamped
}

// fitText returns a text as valid UTF-8 within a limit, and whether that changed it.
func fitText(field *string, limit int, round bool) (string, bool) {
	text := *field
	if len(text) <= limit && utf8.ValidString(text) {
		return text, false
	}
	if text = strings.ToValidUTF8(text[:min(len(text), limit)], ""); round {
		*field = text
	}
	return text, true
}

func appendBytes(packed []int32, text string) []int32 {
	for i := range len(text) {
		if i%bytesPerValue == 0 {
			packed = append(packed, 0)
		}
		packed[len(packed)-1] |= int32(text[i]) << (8 * (i % bytesPerValue))
	}
	return packed
}

func readBytes(to []byte, values []int32) {
	for i := range to {
		to[i] = byte(values[i/bytesPerValue] >> (8 * (i % bytesPerValue)))
	}
}

func (a *Attachment) unpack(base unsafe.Pointer, length int, contents []int32, pool *Pool) {
	field := unsafe.Add(base, a.offset)
	if a.Form == column.Text {
		*(*string)(field) = pool.text(contents, length)
		return
	}
	pool.slicesFor(a).Take(field, length)
	items, _ := a.slices.Items(field)
	if a.Form == column.Bytes {
		readBytes(unsafe.Slice((*byte)(items), length), contents)
		return
	}
	for n := range length {
		item, values := unsafe.Add(items, uintptr(n)*a.Item.Size()), contents[n*len(a.item.Columns):]
		unpack(a.item, item, values)
		for _, t := range a.texts {
			*(*string)(unsafe.Add(item, t.offset)) = pool.text(values[t.column+1:], int(values[t.column]))
		}
	}
}

// PackAttached appends v's attachments to packed, and gives their checksums to the values that Pack made.
// It cuts and rounds v's own to what was packed, and names the last that was out of its range.
func (s *Schema[T]) PackAttached(packed, values []int32, v *T) (_ []int32, clamped string) {
	for _, a := range s.Of(values).Attached {
		from, outside := len(packed), false
		if packed, outside = a.pack(packed, unsafe.Pointer(v), true); outside {
			clamped = a.Name
		}
		values[a.Column] = Sum(packed[from:])
	}
	return packed, clamped
}

// UnpackAttached sets the attachments of v's kind, with memory from a pool.
func (s *Schema[T]) UnpackAttached(v *T, packed []int32, pool *Pool) {
	for _, a := range s.ShapeOf(v).Attached {
		length, contents, rest := a.Next(packed)
		a.unpack(unsafe.Pointer(v), length, contents, pool)
		packed = rest
	}
}

// Unshare gives v declared slices of its own.
func (s *Schema[T]) Unshare(v *T) {
	for _, a := range s.attachments {
		if a.slices != nil {
			a.slices.Clone(unsafe.Add(unsafe.Pointer(v), a.offset))
		}
	}
}
