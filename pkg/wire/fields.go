package wire

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/geom"
)

// maxSteps keeps the difference of any two values, and a prediction from it, inside an int32.
const maxSteps = 1 << 28

type columnKind uint8

const (
	kindInt columnKind = iota
	kindBool
	kindPress
	kindFloat
	kindPosition
	kindVelocity
	kindAngle
	kindRotation
)

// Audience says which clients are sent a field. The others read zero.
type Audience uint8

// The audiences, from widest to narrowest.
const (
	Everyone   Audience = iota
	Predictors          // the owner, and any client that predicts the entity
	Owner
)

// column is one integer of a packed value.
type column struct {
	name     string
	kind     columnKind
	audience Audience
	offset   uintptr
	step     float64
	min, max int32
}

func (c *column) smooth() bool { return c.kind >= kindFloat }

// wrap brings an angle, or a difference of angles, to within half a turn of zero.
func (c *column) wrap(v int32) int32 {
	if c.kind != kindAngle || v >= c.min && v <= c.max {
		return v
	}
	turn := c.max - c.min + 1
	return ((v-c.min)%turn+turn)%turn + c.min
}

// admits lets zero through, since that is what a field outside the audience holds.
func (c *column) admits(v int64) bool { return v == 0 || v >= int64(c.min) && v <= int64(c.max) }

type textField struct {
	name   string
	offset uintptr
	limit  int
}

// Fields collects a type's declaration: which of its fields travel, in what range and how finely.
// A declaration runs once, on a zero value, and must pass pointers to that value's own fields.
// A field that is not declared stays on the side that set it.
type Fields struct {
	base    unsafe.Pointer
	size    uintptr
	columns []column
	texts   []textField
	err     error
}

// Field is a field that has just been declared.
type Field struct {
	fields   *Fields
	from, to int
}

// For narrows who is sent this field of an entity's state.
func (f Field) For(audience Audience) {
	for i := f.from; i < f.to; i++ {
		if c := &f.fields.columns[i]; c.kind == kindPosition {
			f.fields.fail(c.name, "the position goes to everyone who sees the entity")
		} else {
			c.audience = audience
		}
	}
}

// Position declares where an entity is, within ±limit on each axis. It is what coasts through a gap
// and what interest, the drift limit and the logs go by.
func (f *Fields) Position(name string, p *geom.Vec3, limit, step float64) Field {
	return f.vector(kindPosition, name, p, limit, step)
}

// Velocity declares the position's rate of change in metres a second. A client that is sent it
// coasts and curves by it, instead of by the difference between samples.
func (f *Fields) Velocity(name string, p *geom.Vec3, limit, step float64) Field {
	return f.vector(kindVelocity, name, p, limit, step)
}

// Vec3 declares any other vector, within ±limit on each axis.
func (f *Fields) Vec3(name string, p *geom.Vec3, limit, step float64) Field {
	return f.vector(kindFloat, name, p, limit, step)
}

// Float declares a number that is rounded to a multiple of step and blended between snapshots.
func (f *Fields) Float(name string, p *float64, lowest, highest, step float64) Field {
	return f.add(kindFloat, name, unsafe.Pointer(p), lowest, highest, step)
}

// Angle declares radians, kept to one of steps parts of a turn in [-π, π) and blended the short way.
func (f *Fields) Angle(name string, p *float64, steps int) Field {
	step := 2 * math.Pi / float64(steps)
	if steps < 2 {
		step = 0
	}
	return f.add(kindAngle, name, unsafe.Pointer(p), float64(-(steps/2))*step, float64((steps-1)/2)*step, step)
}

// Rotation declares a quaternion, each part kept to step, that is blended the short way.
func (f *Fields) Rotation(name string, p *geom.Quat, step float64) Field {
	from := len(f.columns)
	for i, part := range []*float64{&p.X, &p.Y, &p.Z, &p.W} {
		f.add(kindRotation, name+"."+"xyzw"[i:i+1], unsafe.Pointer(part), -1, 1, step)
	}
	return Field{f, from, len(f.columns)}
}

// Int declares a whole number. It is never blended. For a named type, pass (*int)(&s.Kind).
func (f *Fields) Int(name string, p *int, lowest, highest int) Field {
	return f.add(kindInt, name, unsafe.Pointer(p), float64(lowest), float64(highest), 1)
}

// Bool declares a flag.
func (f *Fields) Bool(name string, p *bool) Field {
	return f.add(kindBool, name, unsafe.Pointer(p), 0, 1, 1)
}

// Press declares an input that acts once, such as a jump. A press on any frame is kept until the
// next tick takes it, and is not repeated when an input is lost.
func (f *Fields) Press(name string, p *bool) Field {
	return f.add(kindPress, name, unsafe.Pointer(p), 0, 1, 1)
}

// Text declares a UTF-8 string of at most limit bytes. Only messages may have one.
func (f *Fields) Text(name string, p *string, limit int) {
	if limit < 1 || limit > MaxMessage {
		f.fail(name, fmt.Sprintf("the limit must be from 1 to %d bytes", MaxMessage))
	}
	text := textField{name, f.offsetOf(name, unsafe.Pointer(p)), limit}
	if slices.ContainsFunc(f.texts, func(o textField) bool { return o.name == name || o.offset == text.offset }) {
		f.fail(name, "it is declared twice")
	}
	f.texts = append(f.texts, text)
}

func (f *Fields) vector(kind columnKind, name string, p *geom.Vec3, limit, step float64) Field {
	if kind != kindFloat && slices.ContainsFunc(f.columns, func(c column) bool { return c.kind == kind }) {
		f.fail(name, "a type has one Position and one Velocity at most; declare others with Vec3")
	}
	from := len(f.columns)
	for i, axis := range []*float64{&p.X, &p.Y, &p.Z} {
		f.add(kind, name+"."+"xyz"[i:i+1], unsafe.Pointer(axis), -limit, limit, step)
	}
	return Field{f, from, len(f.columns)}
}

func (f *Fields) add(kind columnKind, name string, p unsafe.Pointer, lowest, highest, step float64) Field {
	c := column{name: name, kind: kind, offset: f.offsetOf(name, p), step: step}
	low, high := math.Round(lowest/step), math.Round(highest/step)
	switch {
	case !(step > 0 && low < high):
		f.fail(name, "the step must be positive and the range must hold at least two values")
	case low < -maxSteps || high > maxSteps:
		f.fail(name, fmt.Sprintf("the range reaches more than %d steps from zero; use a larger step", maxSteps))
	case slices.ContainsFunc(f.columns, func(o column) bool { return o.name == name || o.offset == c.offset }):
		f.fail(name, "it is declared twice")
	default:
		c.min, c.max = int32(low), int32(high)
	}
	f.columns = append(f.columns, c)
	return Field{f, len(f.columns) - 1, len(f.columns)}
}

func (f *Fields) offsetOf(name string, p unsafe.Pointer) uintptr {
	offset := uintptr(p) - uintptr(f.base)
	if offset >= f.size {
		f.fail(name, "the pointer is not to a field of the value being declared (is the receiver a pointer?)")
	}
	return offset
}

func (f *Fields) fail(name, cause string) {
	if f.err == nil {
		f.err = fmt.Errorf("field %q: %s", name, cause)
	}
}
