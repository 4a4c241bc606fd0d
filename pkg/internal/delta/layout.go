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

const (
	// MaxColumns bounds a row of protocol 1: the state, the input and three integers of [Meta]. Two more marks
	// must fit beside it in a 64-bit mask.
	MaxColumns = 62
	maxInput   = MaxColumns - metaColumns
	maskWords  = (schema.MaxNumbers + MaxColumns + 2 + 63) / 64
	// maxRawBits leaves a datagram room for the rest of a snapshot that has only one row.
	maxRawBits = 8200
)

const metaColumns = 3

// A whole number with fewer than mostStances values may choose a pose. A larger one is a count, such as health.
const mostStances = 64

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

// Layout is the shape of a game's rows: the state's columns, the input's, then [Meta]. Where the state has
// kinds, each has a layout of its own, and so have the pages of each attachment; a row's first value says
// which. A Layout does not change once in use, and is safe for concurrent use.
type Layout struct {
	// Timed makes each snapshot say whether it left out a spawn, for messages that must wait for one.
	Timed bool
	// Rides says that some kind can have a carrier.
	Rides bool

	kinds []*Layout // nil if there is only this one
	pages []paging  // by attachment
	width int       // of the widest row

	columns            []column.Column
	attached           []schema.Attached
	firstPages         []int // by attached
	hasCard            bool
	zero               []int32
	state, input       int
	position, velocity int     // first columns, or -1
	carrier, heading   int     // the same
	step               float64 // of the position
	linear, angles     []int   // the state's smooth columns, by how they blend
	discrete           []int   // the flags and small whole numbers that everyone is sent
	rotations          []int   // first columns
	smooth             uint64  // of the first 64 columns
	orders             []uint8 // by column: its code's order until it has learnt one
	context            []int8  // a column's place in history.orders, or -1
	rawBits            int     // what a row takes with no deltas; 0 for one that is too narrow to need that
}

var meta = [metaColumns]column.Column{
	{Name: "owner", Max: math.MaxInt32 / 2},
	{Name: "role", Max: int32(RoleCurved<<1 - 1)},
	{Name: "source", Max: column.MaxSteps},
}

// NewLayout joins a game's two schemas. The input's has no kinds.
func NewLayout[S, I any](state *schema.Schema[S], input *schema.Schema[I]) (*Layout, error) {
	if input.Width() > maxInput {
		return nil, fmt.Errorf("the input declares %d numbers; the limit is %d", input.Width(), maxInput)
	}
	var kinds []*Layout
	for kind, shape := range state.Kinds() {
		l := newLayout(shape.Columns, input.Columns(), kind)
		l.Rides = state.Declares(func(c *column.Column) bool { return c.Riding == column.Carrier })
		switch l.attached = shape.Attached; {
		case l.position < 0:
			return nil, errors.New("the state must declare a Position")
		case l.state > schema.MaxNumbers:
			return nil, fmt.Errorf("kind %d of the state declares %d numbers; the limit is %d", kind, l.state, schema.MaxNumbers)
		case l.rawBits > maxRawBits:
			return nil, fmt.Errorf("the ranges of kind %d of the state, with the input's, take %d bits, and a datagram holds %d", kind, l.rawBits, maxRawBits)
		}
		kinds = append(kinds, l)
	}
	if !state.Kinded() {
		return kinds[0], nil
	}
	root := *kinds[0]
	root.kinds = kinds
	if err := root.addPages(state.Attachments()); err != nil {
		return nil, err
	}
	for _, l := range root.kinds {
		root.width = max(root.width, l.width)
	}
	return &root, nil
}

func newLayout(state, input []column.Column, kind int) *Layout {
	l := &Layout{columns: slices.Concat(state, input, meta[:]), state: len(state), input: len(input)}
	l.width, l.zero = len(l.columns), make([]int32, len(l.columns))
	l.zero[0] = int32(kind)
	first := func(kind column.Kind) int {
		return slices.IndexFunc(state, func(c column.Column) bool { return c.Kind == kind })
	}
	if l.position, l.velocity = first(column.Position), first(column.Velocity); l.position >= 0 {
		l.step = state[l.position].Step
	}
	l.carrier = slices.IndexFunc(state, func(c column.Column) bool { return c.Riding == column.Carrier })
	l.heading = slices.IndexFunc(state, func(c column.Column) bool { return c.Riding == column.Heading })
	for i := 0; i < l.state; i++ {
		switch c := &state[i]; {
		case c.Kind == column.Rotation:
			l.rotations = append(l.rotations, i)
			i += 3
		case c.Kind == column.Angle:
			l.angles = append(l.angles, i)
		case c.Smooth():
			l.linear = append(l.linear, i)
		case c.Public() && c.Max-c.Min < mostStances:
			l.discrete = append(l.discrete, i)
		}
	}
	var contexts int8
	for i := range l.columns {
		c, order, context := &l.columns[i], l.columns[i].Order, int8(-1)
		if c.Smooth() {
			if l.smooth, order = l.smooth|1<<i, usualOrder; contexts < learntOrders {
				context = contexts
				contexts++
			}
		}
		l.orders, l.context = append(l.orders, order), append(l.context, context)
		l.hasCard = l.hasCard || i < l.state && c.Audience == column.Always
		if l.width > MaxColumns {
			l.rawBits += int(rawWidth(c))
		}
	}
	return l
}

// of returns the layout of a row's kind.
func of[V int32 | float64](l *Layout, values []V) *Layout {
	if l.kinds == nil {
		return l
	}
	return l.kinds[int(values[0])]
}

// Width returns how many values the widest row has.
func (l *Layout) Width() int { return l.width }

// Trim cuts values, which start with a packed state, to the length of its row.
func (l *Layout) Trim(values []int32) []int32 { return values[:of(l, values).width] }

// State returns the part of a row's values that is the entity's state.
func (l *Layout) State(values []int32) []int32 { return values[:of(l, values).state] }

// Input returns the part that is the last input of a predicted avatar.
func (l *Layout) Input(values []int32) []int32 {
	l = of(l, values)
	return values[l.state : l.state+l.input]
}

// Meta reads a row's [Meta].
func (l *Layout) Meta(values []int32) Meta {
	meta := values[len(values)-metaColumns:]
	return Meta{wire.PlayerID(meta[0]), Role(meta[1]), meta[2]}
}

// SetMeta writes a row's [Meta].
func (l *Layout) SetMeta(values []int32, m Meta) {
	meta := values[len(values)-metaColumns:]
	meta[0], meta[1], meta[2] = int32(m.Owner), int32(m.Role), m.Source
}

// Audiences is the set that one client stands in for one entity.
type Audiences uint8

// The sets. The last three are added to InView.
const (
	OutOfView  Audiences = 1 << wire.Always
	InView               = OutOfView | 1<<wire.Everyone
	Predicting Audiences = 1 << wire.Predictors
	OnTeam     Audiences = 1 << wire.Team
	Owning               = Predicting | OnTeam | 1<<wire.Owner
)

// Standing returns the set that a client stands in for an entity in its view.
func Standing(owns, predicts, onTeam bool) Audiences {
	set := InView
	if owns {
		set |= Owning
	}
	if predicts {
		set |= Predicting
	}
	if onTeam {
		set |= OnTeam
	}
	return set
}

// Has reports whether a column's audience is in the set.
func (a Audiences) Has(audience uint8) bool { return a>>audience&1 != 0 }

// Conceal zeroes what a client is not sent.
func (l *Layout) Conceal(values []int32, audiences Audiences) {
	kind := of(l, values)
	for i := range kind.state {
		if c := &kind.columns[i]; !audiences.Has(c.Audience) && !c.Selects {
			values[i] = 0
		}
	}
	if audiences&Predicting == 0 || audiences&Owning == Owning {
		clear(l.Input(values))
	}
}

// Position reads a row's position in metres.
func (l *Layout) Position(values []int32) geom.Vec3 { return vector(values[l.position:], l.step) }

// Velocity reads a row's velocity, if its kind declares one that every client is sent.
func (l *Layout) Velocity(values []int32) (geom.Vec3, bool) {
	if l = of(l, values); l.velocity < 0 || !l.columns[l.velocity].Public() {
		return geom.Vec3{}, false
	}
	return vector(values[l.velocity:], l.columns[l.velocity].Step), true
}

func vector(steps []int32, step float64) geom.Vec3 {
	return geom.Vec3{Z: float64(steps[2]), Y: float64(steps[1]), X: float64(steps[0])}.Scale(step)
}
