package schema

import (
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/column"
)

// Shape is the fields of one kind of value.
type Shape struct {
	Columns  []column.Column
	Attached []Attached

	// The columns by how they are stored, so that a frame's many unpackings take no branches.
	floats, flags, words []place
	narrow, rotations    []place // integers of under 8 bytes, and the first column of each quaternion
	loops, wides         []place

	position, carrier, heading *column.Column // the first columns; nil if there is none
}

// Attached is an attachment, and the column of its checksum in one kind.
type Attached struct {
	*Attachment
	Column int
}

type place struct {
	column, offset int32
	step           float64
}

func newShape(columns []column.Column, attachments []*Attachment) *Shape {
	s := &Shape{Columns: columns}
	var parts int
	for i, c := range columns {
		at := place{int32(i), int32(c.Offset), c.Step}
		switch {
		case c.Attached != nil:
			if n := slices.IndexFunc(attachments, func(a *Attachment) bool { return a.Attachment == c.Attached }); n >= 0 {
				s.Attached = append(s.Attached, Attached{attachments[n], i})
			}
		case c.Smooth():
			s.floats = append(s.floats, at)
		case c.Kind != column.Int:
			s.flags = append(s.flags, at)
		case c.Wide != nil:
			s.wides = append(s.wides, at)
		case c.Size == 8:
			s.words = append(s.words, at)
		case c.Size > 0:
			s.narrow = append(s.narrow, at)
		}
		switch {
		case c.Kind == column.Position && s.position == nil:
			s.position = &columns[i]
		case c.Riding == column.Carrier:
			s.carrier = &columns[i]
		case c.Riding == column.Heading:
			s.heading = &columns[i]
		}
		if c.Loop {
			s.loops = append(s.loops, at)
		}
		if c.Kind == column.Rotation {
			if parts++; parts%4 == 1 {
				s.rotations = append(s.rotations, at)
			}
		}
	}
	return s
}

// describe writes the lines that a declaration's hash is of.
func describe(w io.Writer, columns []column.Column) {
	for _, c := range columns {
		fmt.Fprintf(w, "%s %d %d %d %d %x\n", c.Name, c.Kind, c.Audience, c.Min, c.Max, math.Float64bits(c.Step))
		switch {
		case c.Selects:
			fmt.Fprintln(w, "selects")
		case c.Loop:
			fmt.Fprintln(w, "loop")
		case c.Wide != nil:
			fmt.Fprintln(w, "wide", c.Unsigned, c.Wide.Lowest, c.Wide.Highest)
		case c.Attached != nil:
			if fmt.Fprintln(w, "attached", c.Attached.Form, c.Attached.Limit); c.Attached.Item != nil {
				describe(w, c.Attached.Item.Columns())
				fmt.Fprintln(w, "end")
			}
		}
		if c.Riding != 0 {
			fmt.Fprintln(w, "riding", c.Riding)
		}
		if c.Kinds != 0 {
			fmt.Fprintln(w, "kinds", c.Kinds)
		}
	}
}

func (s *Shape) pack(values []int32, base unsafe.Pointer) (clamped string) {
	for i := range s.Columns {
		c := &s.Columns[i]
		var steps float64
		switch field := unsafe.Add(base, c.Offset); c.Kind {
		case column.Bool, column.Press:
			if *(*bool)(field) {
				steps = 1
			}
		case column.Int:
			if c.Wide == nil {
				steps = loadInt(c, field)
			}
		default:
			steps = math.RoundToEven(*(*float64)(field) / c.Step)
		}
		switch {
		case steps >= float64(c.Min) && steps <= float64(c.Max) || steps == 0:
			values[i] = int32(steps)
		case math.IsNaN(steps) || c.Kind == column.Angle && math.IsInf(steps, 0):
			values[i], clamped = 0, c.Name
		case c.Kind == column.Angle:
			values[i] = c.Wrap(int32(math.Mod(steps, float64(c.Max-c.Min+1))))
		default:
			values[i], clamped = int32(min(max(steps, float64(c.Min)), float64(c.Max))), c.Name
		}
	}
	for _, at := range s.wides {
		c := &s.Columns[at.column]
		raw := loadBits(c, unsafe.Add(base, at.offset))
		bits := clampWide(c, raw)
		if bits != raw {
			clamped = c.Name
		}
		// The sign goes to the bottom, so that a small negative number is small too.
		if !c.Unsigned {
			bits = bits<<1 ^ uint64(int64(bits)>>63)
		}
		for part := range int32(3) {
			values[at.column+part] = int32(bits >> (part * column.WideBits) & (1<<column.WideBits - 1))
		}
	}
	return clamped
}

func unpack[V int32 | float64](s *Shape, base unsafe.Pointer, values []V) {
	for _, at := range s.floats {
		*(*float64)(unsafe.Add(base, at.offset)) = float64(values[at.column]) * at.step
	}
	for _, at := range s.flags {
		*(*bool)(unsafe.Add(base, at.offset)) = values[at.column] != 0
	}
	for _, at := range s.words {
		*(*int64)(unsafe.Add(base, at.offset)) = int64(values[at.column])
	}
	for _, at := range s.narrow {
		store(unsafe.Add(base, at.offset), s.Columns[at.column].Size, uint64(int64(values[at.column])))
	}
	for _, at := range s.loops {
		c := &s.Columns[at.column]
		turn := float64(c.Max - c.Min + 1)
		*(*float64)(unsafe.Add(base, at.offset)) = math.Mod(math.Mod(float64(values[at.column]), turn)+turn, turn) * at.step
	}
	for _, at := range s.wides {
		c := &s.Columns[at.column]
		store(unsafe.Add(base, at.offset), c.Size, clampWide(c, wideBits(c, values[at.column:])))
	}
}

func wideBits[V int32 | float64](c *column.Column, parts []V) uint64 {
	bits := uint64(parts[0]) | uint64(parts[1])<<column.WideBits | uint64(parts[2])<<(2*column.WideBits)
	if !c.Unsigned {
		bits = bits>>1 ^ -(bits & 1)
	}
	return bits
}

// normalise makes blended rotations whole again.
func (s *Shape) normalise(base unsafe.Pointer, values []float64) {
	for _, at := range s.rotations {
		q := values[at.column:]
		*(*geom.Quat)(unsafe.Add(base, at.offset)) = geom.Quat{X: q[0], Y: q[1], Z: q[2], W: q[3]}.Unit()
	}
}

// check names the first field whose packed value is out of its range.
func (s *Shape) check(values []int32) error {
	for i := range s.Columns {
		c := &s.Columns[i]
		if !c.Admits(int64(values[i])) || c.Wide != nil && clampWide(c, wideBits(c, values[i:])) != wideBits(c, values[i:]) {
			return fmt.Errorf("%s: out of range", c.Name)
		}
	}
	return nil
}

// clampWide leaves zero alone, as every column does.
func clampWide(c *column.Column, bits uint64) uint64 {
	switch {
	case bits == 0:
		return 0
	case c.Unsigned:
		return min(max(bits, c.Wide.Lowest), c.Wide.Highest)
	}
	return uint64(min(max(int64(bits), int64(c.Wide.Lowest)), int64(c.Wide.Highest)))
}

func store(field unsafe.Pointer, size uint8, bits uint64) {
	switch size {
	case 1:
		*(*uint8)(field) = uint8(bits)
	case 2:
		*(*uint16)(field) = uint16(bits)
	case 4:
		*(*uint32)(field) = uint32(bits)
	default:
		*(*uint64)(field) = bits
	}
}

// loadBits reads an integer, with its sign if it has one. A column that stands for no field reads zero.
func loadBits(c *column.Column, field unsafe.Pointer) (raw uint64) {
	switch c.Size {
	case 1:
		raw = uint64(*(*uint8)(field))
	case 2:
		raw = uint64(*(*uint16)(field))
	case 4:
		raw = uint64(*(*uint32)(field))
	case 8:
		raw = *(*uint64)(field)
	}
	if unused := 64 - 8*c.Size; !c.Unsigned {
		return uint64(int64(raw<<unused) >> unused)
	}
	return raw
}

func loadInt(c *column.Column, field unsafe.Pointer) float64 {
	if c.Unsigned {
		return float64(loadBits(c, field))
	}
	return float64(int64(loadBits(c, field)))
}
