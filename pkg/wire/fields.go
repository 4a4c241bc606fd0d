package wire

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/column"
)

// Audience says which clients are sent a field. The others read zero.
type Audience uint8

// The audiences.
const (
	Everyone   Audience = iota // who is sent the entity
	Predictors                 // the owner, and any client that predicts the entity
	Owner
	Team   // the owner, and the players on the entity's team; see Game.Team in package netcode
	Always // every player, even while the entity is out of their view; see Frame.Roster there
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

// For says who is sent this field of an entity's state.
func (f Field) For(audience Audience) Field {
	for i := f.from; i < f.to; i++ {
		f.list.SetAudience(&f.list.Columns()[i], uint8(audience))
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
	return f.cycle(column.Column{Kind: column.Angle, Name: name}, p, 2*math.Pi, steps)
}

// Rotation declares a quaternion, each part kept to step, that is blended the short way.
func (f *Fields) Rotation(name string, p *geom.Quat, step float64) Field {
	return f.parts(column.Rotation, name, 1, step, &p.X, &p.Y, &p.Z, &p.W)
}

// Loop declares a number that runs from 0 up to period and then starts again, such as an animation's
// phase. It is kept to one of steps parts of the period, and blended the short way.
func (f *Fields) Loop(name string, p *float64, period float64, steps int) Field {
	return f.cycle(column.Column{Kind: column.Angle, Name: name, Loop: true}, p, period, steps)
}

func (f *Fields) cycle(c column.Column, p *float64, period float64, steps int) Field {
	if steps >= 2 {
		c.Step = period / float64(steps)
	}
	return f.add(c, unsafe.Pointer(p), float64(-(steps/2))*c.Step, float64((steps-1)/2)*c.Step)
}

// Int declares a whole number. It is never blended. For any type but int, see [Integer].
func (f *Fields) Int(name string, p *int, lowest, highest int) Field {
	return Integer(f, name, p, lowest, highest)
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Integer is [Fields.Int] for any integer type, such as an enum, a uint8 or a [PlayerID]. One whose range
// goes beyond ±2²⁸ counts as three numbers. It is a function because a method cannot be generic.
func Integer[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64](
	f *Fields, name string, p *T, lowest, highest T,
) Field {
	c := column.Column{Kind: column.Int, Name: name, Step: 1, Size: uint8(unsafe.Sizeof(lowest)), Unsigned: ^T(0) > 0}
	if lowest >= highest || float64(lowest) >= -column.MaxSteps && float64(highest) <= column.MaxSteps {
		return f.add(c, unsafe.Pointer(p), float64(lowest), float64(highest))
	}
	c.Wide = &column.Wide{Lowest: uint64(lowest), Highest: uint64(highest)}
	return f.since(func() { f.list().AddWide(c, unsafe.Pointer(p)) })
}

// Ref declares a reference to an entity, or zero for none. It may name one that a client is not sent.
func (f *Fields) Ref(name string, p *ID) Field { return Integer(f, name, p, 0, math.MaxUint64) }

// Carrier declares the entity that this one stands on or is attached to, or zero for none. The library moves
// it with its carrier, and draws and judges it relative to where that is drawn. A carrier can ride too, four deep.
func (f *Fields) Carrier(name string, p *ID) { f.list().Mark(f.Ref(name, p).from, column.Carrier) }

// Heading is [Fields.Angle] for which way a carrier faces, about the z axis. Its riders swing round with it.
func (f *Fields) Heading(name string, p *float64, steps int) {
	f.list().Mark(f.Angle(name, p, steps).from, column.Heading)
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

// Text declares a UTF-8 string of at most limit bytes, up to [MaxMessage]. For its audience see [Fields.For].
func (f *Fields) Text(name string, p *string, limit int) {
	f.list().Attach(name, unsafe.Pointer(p), &column.Attachment{Form: column.Text, Limit: limit}, MaxMessage)
}

// Bytes declares at most limit bytes, up to [MaxMessage].
func (f *Fields) Bytes(name string, p *[]byte, limit int) Field {
	return f.since(func() {
		f.list().Attach(name, unsafe.Pointer(p), &column.Attachment{Form: column.Bytes, Limit: limit, Slices: column.SlicesOf[byte]()}, MaxMessage)
	})
}

// List declares a slice of at most limit items, up to 4096. An item can have numbers and text, and is never
// blended. It is a function because a method cannot be generic.
func List[T any](f *Fields, name string, p *[]T, limit int, declare func(*T, *Fields)) Field {
	const longest = 4096
	probe := new(T)
	items := column.NewList(probe)
	if declare != nil {
		declare(probe, (*Fields)(items))
	}
	return f.since(func() {
		f.list().Attach(name, unsafe.Pointer(p), &column.Attachment{Form: column.Items, Limit: limit, Item: items, Slices: column.SlicesOf[T]()}, longest)
	})
}

// Kinds declares the field that says which kind an entity is, from 0 to last, which is at most 63. It returns
// the way to declare fields that only some kinds have; those declared on f itself are common to all.
//
//	of := wire.Kinds(f, "kind", &s.Kind, Door)
//	of(Player).Int("health", &s.Health, 0, 100)
//
// An entity that changes its kind has teleported, as far as drawing and shots go.
func Kinds[T integer](f *Fields, name string, p *T, last T) (of func(kinds ...T) *Fields) {
	const most = 63
	if last < 1 || last > most || f.list().Scoped() {
		f.list().Fail(name, fmt.Sprintf("the last kind must be from 1 to %d, and the field common to all and for everyone", most))
	}
	f.add(column.Column{Kind: column.Int, Name: name, Step: 1, Size: uint8(unsafe.Sizeof(last)), Selects: true}, unsafe.Pointer(p), 0, float64(last))
	return func(kinds ...T) *Fields {
		var set uint64
		for _, kind := range kinds {
			if kind < 0 || kind > last {
				f.list().Fail(name, fmt.Sprintf("there is no kind %d: the last is %d", kind, last))
			}
			set |= 1 << (uint64(kind) & most)
		}
		if set == 0 {
			f.list().Fail(name, "fields are declared for no kind at all")
		}
		return (*Fields)(f.list().Of(set))
	}
}

// For returns the way to declare several fields, or a text, for one audience.
func (f *Fields) For(audience Audience) *Fields { return (*Fields)(f.list().For(uint8(audience))) }

func (f *Fields) list() *column.List { return (*column.List)(f) }

func (f *Fields) vector(kind column.Kind, name string, p *geom.Vec3, limit, step float64) Field {
	if kind != column.Float && f.list().Has(func(c *column.Column) bool { return c.Kind == kind }) {
		f.list().Fail(name, "a type has one Position and one Velocity at most; declare others with Vec3")
	}
	return f.parts(kind, name, limit, step, &p.X, &p.Y, &p.Z)
}

func (f *Fields) parts(kind column.Kind, name string, limit, step float64, parts ...*float64) Field {
	return f.since(func() {
		for i, part := range parts {
			f.add(column.Column{Kind: kind, Name: name + "." + "xyzw"[i:i+1], Step: step}, unsafe.Pointer(part), -limit, limit)
		}
	})
}

func (f *Fields) add(c column.Column, p unsafe.Pointer, lowest, highest float64) Field {
	return f.since(func() { f.list().Add(c, p, lowest, highest) })
}

// since returns the field whose columns declare adds.
func (f *Fields) since(declare func()) Field {
	from := len(f.list().Columns())
	declare()
	return Field{f.list(), from, len(f.list().Columns())}
}
