// Package flat lays Go values out as C would, in one buffer that another language can read, and describes
// the layout so that readers and types can be generated from it.
//
// Numbers are little-endian and naturally aligned. Whatever varies in length is a span: two uint32, the
// offset from the start of the buffer and the count. A buffer's own value is at offset 0.
package flat

import "github.com/hindsight/hindsight/pkg/internal/column"

// Kind is how a value is stored.
type Kind uint8

// The kinds.
const (
	Bool    Kind = iota // one byte
	Int32               // a declared integer within ±2²⁸
	Enum                // an int32 that indexes Names
	Count               // an int64 that a float64 can hold, such as an entity's id
	Int64               // with all of its bits in use
	Uint64              // likewise
	Float32             // for meshes
	Float64             // durations are in milliseconds
	Text                // a span of UTF-8, with a zero byte after it unless it is empty
	Bytes               // a span
	List                // a span of Items
	Struct              // its Fields
	Variant             // two uint32: the offset of a value, and which of the Fields gives its type
)

// kindNames are what a description calls the kinds.
var kindNames = [...]string{"bool", "i32", "enum", "count", "i64", "u64", "f32", "f64", "text", "bytes", "list", "struct", "variant"}

const (
	spanSize  = 8
	spanAlign = 4
)

// Type is the layout of a value. It does not change once made.
type Type struct {
	Kind        Kind
	Name        string // of a Struct or an Enum
	Size, Align int
	Fields      []Field
	Item        *Type
	Names       []string

	held holding
}

// holding is how Go holds the value.
type holding struct {
	size     uintptr
	unsigned bool
	duration bool
	word     bool                 // an Enum that is held as its name
	indirect bool                 // behind a pointer; nil reads as zero
	slices   func() column.Slices // for a declared list
	verbatim bool                 // it is all float64, which Go lays out in the same way
	selector *source              // of a Struct whose fields depend on an entity's kind
}

// Field is a part of a Struct, or a case of a Variant.
type Field struct {
	Name   string
	Offset int
	Type   *Type
	// Lasting marks an input that keeps its value when the player lets go: an angle or a rotation.
	Lasting bool
	// Press marks an input that acts once.
	Press bool

	sources []source
}

// source is where Go keeps a field. Entities of different kinds may keep one name in different places.
type source struct {
	offset uintptr
	kinds  uint64 // a bit for each; 0 for all
	typ    *Type
}

func scalar(kind Kind, held holding) *Type {
	size := 8
	switch kind {
	case Bool:
		size = 1
	case Int32, Enum, Float32:
		size = 4
	}
	held.verbatim = kind == Float64 && !held.duration
	return &Type{Kind: kind, Size: size, Align: size, held: held}
}

func span(kind Kind, item *Type, held holding) *Type {
	return &Type{Kind: kind, Size: spanSize, Align: spanAlign, Item: item, held: held}
}

// structOf places fields in order.
func structOf(name string, fields []Field, held holding) *Type {
	t := &Type{Kind: Struct, Name: name, Align: 1, Fields: fields, held: held}
	for i := range fields {
		f := &fields[i]
		f.Offset = roundUp(t.Size, f.Type.Align)
		t.Size, t.Align = f.Offset+f.Type.Size, max(t.Align, f.Type.Align)
	}
	t.Size = max(roundUp(t.Size, t.Align), 1) // C has no empty struct
	return t
}

// NewVariant returns the type of a [Choice] among named cases.
func NewVariant(name string, cases []Field) *Type {
	t := span(Variant, nil, holding{size: choiceSize})
	t.Name, t.Fields = name, cases
	return t
}

// NewWords returns the type of a string that is one of some names. Any other is written as the first.
func NewWords(name string, names []string) *Type {
	t := scalar(Enum, holding{word: true})
	t.Name, t.Names = name, names
	return t
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
