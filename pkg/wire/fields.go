package wire

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/column"
)

// Audience says which clients are sent a field. The others read zero.
type Audience uint8

// The audiences, from widest to narrowest.
const (
	Everyone   Audience = iota
	Predictors          // the owner, and any client that predicts the entity
	Owner
)

// Fields collects a type's declaration: which of its fields travel, in what range and how finely.
// A declaration runs once, on a zero value, and must pass pointers to that value's own fields.
// A field that is not declared stays on the side that set it.
type Fields column.List

// Field is a field that has just been declared.
type Field struct {
	list     *column.List
	from, to int
}

// For narrows who is sent this field of an entity's state.
func (f Field) For(audience Audience) Field {
	for i := f.from; i < f.to; i++ {
		switch c := &f.list.Columns()[i]; {
		case c.Kind == column.Position:
			f.list.Fail(c.Name, "the position goes to everyone who sees the entity")
		case audience > Owner:
			f.list.Fail(c.Name, "the audience must be Everyone, Predictors or Owner")
		default:
			c.Audience = uint8(audience)
		}
	}
	return f
}

// Position declares where an entity is, within ±limit on each axis. It is what coasts through a gap
// and what interest, the drift limit and the logs go by.
func (f *Fields) Position(name string, p *geom.Vec3, limit, step float64) Field {
	return f.vector(column.Position, name, p, limit, step)
}

// Velocity declares the position's rate of change in metres a second. A client that is sent it
// coasts and curves by it, instead of by the difference between samples.
func (f *Fields) Velocity(name string, p *geom.Vec3, limit, step float64) Field {
	return f.vector(column.Velocity, name, p, limit, step)
}

// Vec3 declares any other vector, within ±limit on each axis.
func (f *Fields) Vec3(name string, p *geom.Vec3, limit, step float64) Field {
	return f.vector(column.Float, name, p, limit, step)
}

// Float declares a number that is rounded to a multiple of step and blended between snapshots.
func (f *Fields) Float(name string, p *float64, lowest, highest, step float64) Field {
	return f.add(column.Column{Kind: column.Float, Name: name, Step: step}, unsafe.Pointer(p), lowest, highest)
}

// Angle declares radians, kept to one of steps parts of a turn in [-π, π) and blended the short way.
func (f *Fields) Angle(name string, p *float64, steps int) Field {
	step := 2 * math.Pi / float64(steps)
	if steps < 2 {
		step = 0
	}
	return f.add(column.Column{Kind: column.Angle, Name: name, Step: step}, unsafe.Pointer(p),
		float64(-(steps/2))*step, float64((steps-1)/2)*step)
}

// Rotation declares a quaternion, each part kept to step, that is blended the short way.
func (f *Fields) Rotation(name string, p *geom.Quat, step float64) Field {
	return f.parts(column.Rotation, name, 1, step, &p.X, &p.Y, &p.Z, &p.W)
}

// Int declares a whole number. It is never blended. For any type but int, see [Integer].
func (f *Fields) Int(name string, p *int, lowest, highest int) Field {
	return Integer(f, name, p, lowest, highest)
}

// Integer is [Fields.Int] for any integer type, such as an enum, a uint8 or a [PlayerID].
// It is a function because a method cannot be generic.
func Integer[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64](
	f *Fields, name string, p *T, lowest, highest T,
) Field {
	c := column.Column{Kind: column.Int, Name: name, Step: 1, Size: uint8(unsafe.Sizeof(lowest)), Unsigned: ^T(0) > 0}
	return f.add(c, unsafe.Pointer(p), float64(lowest), float64(highest))
}

// Bool declares a flag.
func (f *Fields) Bool(name string, p *bool) Field {
	return f.add(column.Column{Kind: column.Bool, Name: name, Step: 1}, unsafe.Pointer(p), 0, 1)
}

// Press declares an input that acts once, such as a jump. A press on any frame is kept until the
// next tick takes it, and is not repeated when an input is lost.
func (f *Fields) Press(name string, p *bool) Field {
	return f.add(column.Column{Kind: column.Press, Name: name, Step: 1}, unsafe.Pointer(p), 0, 1)
}

// Text declares a UTF-8 string of at most limit bytes. Only messages may have one.
func (f *Fields) Text(name string, p *string, limit int) {
	if limit < 1 || limit > MaxMessage {
		f.list().Fail(name, fmt.Sprintf("the limit must be from 1 to %d bytes", MaxMessage))
	}
	f.list().AddText(name, p, limit)
}

func (f *Fields) list() *column.List { return (*column.List)(f) }

func (f *Fields) vector(kind column.Kind, name string, p *geom.Vec3, limit, step float64) Field {
	if kind != column.Float && slices.ContainsFunc(f.list().Columns(), func(c column.Column) bool { return c.Kind == kind }) {
		f.list().Fail(name, "a type has one Position and one Velocity at most; declare others with Vec3")
	}
	return f.parts(kind, name, limit, step, &p.X, &p.Y, &p.Z)
}

func (f *Fields) parts(kind column.Kind, name string, limit, step float64, parts ...*float64) (field Field) {
	for i, part := range parts {
		field = f.add(column.Column{Kind: kind, Name: name + "." + "xyzw"[i:i+1], Step: step}, unsafe.Pointer(part), -limit, limit)
	}
	field.from = field.to - len(parts)
	return field
}

func (f *Fields) add(c column.Column, p unsafe.Pointer, lowest, highest float64) Field {
	f.list().Add(c, p, lowest, highest)
	count := len(f.list().Columns())
	return Field{f.list(), count - 1, count}
}
