package wire

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
)

// MaxColumns bounds a row: the state, the input and three integers of [Meta]. Two more marks must
// fit beside it in a 64-bit mask.
const MaxColumns = 62

const metaColumns = 3

// Role is how one client is to treat an entity.
type Role int32

// The roles, which combine.
const (
	RolePredicted Role = 1 << iota // simulated ahead, not drawn in the past
	RoleAvatar                     // moved by its owner's input
	RoleEffect                     // played once, not drawn
	RoleCurved                     // drawn along a curve through its samples
)

// Meta is what a row says of an entity beside the game's own fields.
type Meta struct {
	Owner  PlayerID
	Role   Role
	Source int32 // for an effect, the [ID.Short] of the entity that made it
}

// Layout is the shape of a game's rows: the state's columns, the input's, then [Meta].
// It does not change once made, and is safe for concurrent use.
type Layout struct {
	columns            []column
	state, input       int
	position, velocity int     // first column, or -1
	step               float64 // of the position
	rotations          []int   // first columns
	smooth             uint64
	context            [MaxColumns]int8 // a column's place in Row.sizes, or -1
}

// NewLayout joins a game's two schemas.
func NewLayout[S, I any](state *Schema[S], input *Schema[I]) (*Layout, error) {
	l := &Layout{state: state.Width(), input: input.Width()}
	l.columns = slices.Concat(state.columns, input.columns, []column{
		{name: "owner", max: math.MaxInt32 / 2},
		{name: "role", max: int32(RoleCurved<<1 - 1)},
		{name: "source", max: maxSteps},
	})
	first := func(kind columnKind) int {
		return slices.IndexFunc(state.columns, func(c column) bool { return c.kind == kind })
	}
	l.position, l.velocity = first(kindPosition), first(kindVelocity)
	switch {
	case len(state.texts)+len(input.texts) > 0:
		return nil, errors.New("state and input cannot hold Text; send it in a message")
	case l.position < 0:
		return nil, errors.New("the state must declare a Position")
	case len(l.columns) > MaxColumns:
		return nil, fmt.Errorf("state and input declare %d numbers; the limit is %d", l.state+l.input, MaxColumns-metaColumns)
	}
	for i := 0; i < l.state; i++ {
		if l.columns[i].kind == kindRotation {
			l.rotations = append(l.rotations, i)
			i += 3
		}
	}
	l.step = l.columns[l.position].step
	var contexts int8
	for i := range l.columns {
		l.context[i] = -1
		if l.columns[i].smooth() {
			l.smooth |= 1 << i
			if contexts < sizeContexts {
				l.context[i] = contexts
				contexts++
			}
		}
	}
	return l, nil
}

// Width returns how many values a row has.
func (l *Layout) Width() int { return len(l.columns) }

// State returns the part of a row's values that is the entity's state.
func (l *Layout) State(values []int32) []int32 { return values[:l.state] }

// Input returns the part that is the last input of a predicted avatar.
func (l *Layout) Input(values []int32) []int32 { return values[l.state : l.state+l.input] }

// Meta reads a row's [Meta].
func (l *Layout) Meta(values []int32) Meta {
	meta := values[len(values)-metaColumns:]
	return Meta{PlayerID(meta[0]), Role(meta[1]), meta[2]}
}

// SetMeta writes a row's [Meta].
func (l *Layout) SetMeta(values []int32, m Meta) {
	meta := values[l.state+l.input:]
	meta[0], meta[1], meta[2] = int32(m.Owner), int32(m.Role), m.Source
}

// Conceal zeroes what a client that stands in the given audience is not sent.
func (l *Layout) Conceal(values []int32, audience Audience) {
	for i := range l.state {
		if l.columns[i].audience > audience {
			values[i] = 0
		}
	}
	if audience != Predictors {
		clear(l.Input(values))
	}
}

// Position reads a row's position in metres.
func (l *Layout) Position(values []int32) geom.Vec3 { return vector(values[l.position:], l.step) }

// Velocity reads a row's velocity, if the game declares one that every client is sent.
func (l *Layout) Velocity(values []int32) (geom.Vec3, bool) {
	if l.velocity < 0 || l.columns[l.velocity].audience != Everyone {
		return geom.Vec3{}, false
	}
	return vector(values[l.velocity:], l.columns[l.velocity].step), true
}

func vector(steps []int32, step float64) geom.Vec3 {
	return geom.Vec3{Z: float64(steps[2]), Y: float64(steps[1]), X: float64(steps[0])}.Scale(step)
}

// Blend writes the state a fraction t of the way from a to b, in steps. Whole numbers and flags
// keep a's value, and angles and rotations go the short way.
func (l *Layout) Blend(blended []float64, a, b []int32, t float64) {
	blended, a, b = blended[:l.state], a[:l.state], b[:l.state]
	for i, from := range a {
		if blended[i] = float64(from); from != b[i] && l.smooth>>(i&63)&1 != 0 {
			blended[i] += float64(float64(l.columns[i].wrap(b[i]-from)) * t)
		}
	}
	for _, i := range l.rotations {
		sign := facing(a[i:i+4], b[i:i+4])
		for j := i; j < i+4; j++ {
			blended[j] = float64(a[j]) + float64(float64(sign*b[j]-a[j])*t)
		}
	}
}

// facing is -1 where -b, which is the same rotation as b, is the nearer to a.
func facing[T int32 | float64](a, b []T) T {
	var dot float64
	for i := range a {
		dot += float64(float64(a[i]) * float64(b[i]))
	}
	if dot < 0 {
		return -1
	}
	return 1
}

// Shift adds weight × (to - from) to the smooth columns of a blended state.
func (l *Layout) Shift(blended, from, to []float64, weight float64) {
	for i := 0; i < l.state; i++ {
		switch c := &l.columns[i]; {
		case c.kind == kindRotation:
			fromSign, toSign := facing(blended[i:i+4], from[i:i+4]), facing(blended[i:i+4], to[i:i+4])
			for j := i; j < i+4; j++ {
				blended[j] += float64((float64(toSign*to[j]) - float64(fromSign*from[j])) * weight)
			}
			i += 3
		case c.kind == kindAngle:
			blended[i] += float64(math.Remainder(to[i]-from[i], float64(c.max-c.min+1)) * weight)
		case c.smooth():
			blended[i] += float64((to[i] - from[i]) * weight)
		}
	}
}

// BlendedPosition reads a blended state's position in metres.
func (l *Layout) BlendedPosition(blended []float64) geom.Vec3 {
	at := l.position
	return geom.Vec3{X: blended[at], Y: blended[at+1], Z: blended[at+2]}.Scale(l.step)
}

// SetBlendedPosition moves a blended state to a position in metres.
func (l *Layout) SetBlendedPosition(blended []float64, p geom.Vec3) {
	at, step := l.position, l.step
	blended[at], blended[at+1], blended[at+2] = p.X/step, p.Y/step, p.Z/step
}
