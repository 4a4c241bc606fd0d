package delta

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/column"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/wire"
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
	Owner  wire.PlayerID
	Role   Role
	Source int32 // for an effect, the [ShortID] of the entity that made it
}

// ShortID folds an id to fit a column.
func ShortID(id wire.ID) int32 { return int32((id ^ id>>32*0x9E3779) % column.MaxSteps) }

// Layout is the shape of a game's rows: the state's columns, the input's, then [Meta].
// It does not change once made, and is safe for concurrent use.
type Layout struct {
	columns            []column.Column
	state, input       int
	position, velocity int     // first column, or -1
	step               float64 // of the position
	linear, angles     []int   // the state's smooth columns, by how they blend
	rotations          []int   // first columns
	smooth             uint64
	context            [MaxColumns]int8 // a column's place in history.orders, or -1
}

// NewLayout joins a game's two schemas.
func NewLayout[S, I any](state *schema.Schema[S], input *schema.Schema[I]) (*Layout, error) {
	l := &Layout{state: state.Width(), input: input.Width()}
	l.columns = slices.Concat(state.Columns(), input.Columns(), []column.Column{
		{Name: "owner", Max: math.MaxInt32 / 2},
		{Name: "role", Max: int32(RoleCurved<<1 - 1)},
		{Name: "source", Max: column.MaxSteps},
	})
	first := func(kind column.Kind) int {
		return slices.IndexFunc(state.Columns(), func(c column.Column) bool { return c.Kind == kind })
	}
	l.position, l.velocity = first(column.Position), first(column.Velocity)
	switch {
	case state.HasText() || input.HasText():
		return nil, errors.New("state and input cannot hold Text; send it in a message")
	case l.position < 0:
		return nil, errors.New("the state must declare a Position")
	case len(l.columns) > MaxColumns:
		return nil, fmt.Errorf("state and input declare %d numbers; the limit is %d", l.state+l.input, MaxColumns-metaColumns)
	}
	for i := 0; i < l.state; i++ {
		switch c := &l.columns[i]; {
		case c.Kind == column.Rotation:
			l.rotations = append(l.rotations, i)
			i += 3
		case c.Kind == column.Angle:
			l.angles = append(l.angles, i)
		case c.Smooth():
			l.linear = append(l.linear, i)
		}
	}
	l.step = l.columns[l.position].Step
	var contexts int8
	for i := range l.columns {
		l.context[i] = -1
		if l.columns[i].Smooth() {
			l.smooth |= 1 << i
			if contexts < learntOrders {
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
	return Meta{wire.PlayerID(meta[0]), Role(meta[1]), meta[2]}
}

// SetMeta writes a row's [Meta].
func (l *Layout) SetMeta(values []int32, m Meta) {
	meta := values[l.state+l.input:]
	meta[0], meta[1], meta[2] = int32(m.Owner), int32(m.Role), m.Source
}

// Conceal zeroes what a client that stands in the given audience is not sent.
func (l *Layout) Conceal(values []int32, audience wire.Audience) {
	for i := range l.state {
		if l.columns[i].Audience > uint8(audience) {
			values[i] = 0
		}
	}
	if audience != wire.Predictors {
		clear(l.Input(values))
	}
}

// Position reads a row's position in metres.
func (l *Layout) Position(values []int32) geom.Vec3 { return vector(values[l.position:], l.step) }

// Velocity reads a row's velocity, if the game declares one that every client is sent.
func (l *Layout) Velocity(values []int32) (geom.Vec3, bool) {
	if l.velocity < 0 || l.columns[l.velocity].Audience != uint8(wire.Everyone) {
		return geom.Vec3{}, false
	}
	return vector(values[l.velocity:], l.columns[l.velocity].Step), true
}

func vector(steps []int32, step float64) geom.Vec3 {
	return geom.Vec3{Z: float64(steps[2]), Y: float64(steps[1]), X: float64(steps[0])}.Scale(step)
}
