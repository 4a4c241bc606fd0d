package delta

import (
	"errors"
	"math"
	"slices"

	"github.com/hindsight/hindsight/pkg/internal/column"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Restore returns the layout of a game whose code is not at hand, from its state's columns by kind and how many
// its input has. It knows no pages. The columns may have come from anywhere.
func Restore(kinds [][]column.Column, inputs int) (*Layout, error) {
	errColumns := errors.New("its declaration of the state is not one that a game can make")
	if len(kinds) == 0 || len(kinds) > 64 || inputs < 0 || inputs > maxInput {
		return nil, errColumns
	}
	var layouts []*Layout
	for kind, columns := range kinds {
		if len(columns) > schema.MaxNumbers || !whole(columns) {
			return nil, errColumns
		}
		l := newLayout(columns, make([]column.Column, inputs), kind)
		if layouts = append(layouts, l); l.position < 0 || l.position != layouts[0].position || len(kinds) > 1 && !columns[0].Selects {
			return nil, errColumns
		}
	}
	root := *layouts[0]
	for _, l := range layouts {
		root.width, root.Rides = max(root.width, l.width), root.Rides || l.carrier >= 0
	}
	if kinds[0][0].Selects {
		root.kinds = layouts
	}
	return &root, nil
}

// whole reports whether columns have sound ranges, and all the parts of each field.
func whole(columns []column.Column) bool {
	for i := 0; i < len(columns); {
		c := &columns[i]
		parts := max(map[column.Kind]int{column.Position: 3, column.Velocity: 3, column.Rotation: 4}[c.Kind], 1)
		if c.Riding == column.Carrier {
			parts = 3
		}
		if i+parts > len(columns) || slices.ContainsFunc(columns[i:i+parts], func(o column.Column) bool {
			return o.Kind != c.Kind || !(o.Step > 0) || math.IsInf(o.Step, 0) || o.Min > o.Max || o.Min < -column.MaxSteps || o.Max > column.MaxSteps
		}) {
			return false
		}
		i += parts
	}
	return true
}

// Fits reports whether values are those of a row with an id.
func (l *Layout) Fits(id wire.ID, values []int32) bool {
	if len(values) == 0 || l.kinds != nil && uint32(values[0]) >= uint32(len(l.kinds)) {
		return false
	}
	kind := of(l, values)
	if len(values) != kind.width || isPage(id) != (kind.position < 0) {
		return false
	}
	for i, v := range values {
		if c := &kind.columns[i]; !c.Selects && !c.Admits(int64(v)) {
			return false
		}
	}
	return true
}

// Columns returns those of a blended state's kind.
func (l *Layout) Columns(blended []float64) []column.Column {
	l = of(l, blended)
	return l.columns[:l.state]
}

// Yaw returns which way an entity is taken to face: its Heading, or else its first Angle.
func Yaw[V int32 | float64](l *Layout, values []V) float64 {
	if l = of(l, values); l.heading >= 0 {
		return float64(values[l.heading]) * l.columns[l.heading].Step
	}
	for _, at := range l.angles {
		if c := &l.columns[at]; !c.Loop && c.Public() {
			return float64(values[at]) * c.Step
		}
	}
	return 0
}

// Stance sums up a row's flags and small whole numbers, which is what makes hitboxes change at once.
func (l *Layout) Stance(values []int32) (sum int32) {
	for _, at := range of(l, values).discrete {
		sum = sum*31 + values[at]
	}
	return sum
}
