// Package column describes the integers that a game's declared fields become.
package column

// MaxSteps keeps the difference of any two values, and a prediction from it, inside an int32.
const MaxSteps = 1 << 28

// Kind is how a column was declared. The numbers are part of the schema's hash.
type Kind uint8

// The kinds. Those from Float on are smooth.
const (
	Int Kind = iota
	Bool
	Press
	Float
	Position
	Velocity
	Angle
	Rotation
)

// Column is one integer of a packed value. Its JSON is part of a recording.
type Column struct {
	Name     string
	Kind     Kind
	Audience uint8
	Size     uint8   `json:"-"` // of an Int, in bytes
	Unsigned bool    `json:"-"`
	Offset   uintptr `json:"-"`
	Step     float64
	Min, Max int32

	Kinds    uint64      `json:"-"`         // the kinds of entity that have it, a bit for each; 0 for all
	Selects  bool        `json:",omitzero"` // it says which kind the entity is
	Loop     bool        `json:",omitzero"` // an Angle that the game reads from zero up, and not around it
	Wide     *Wide       `json:"-"`         // it is the first of the three columns of an Int beyond MaxSteps
	Attached *Attachment `json:"-"`         // it is the checksum of text, bytes or a list
	Riding   Riding      `json:",omitzero"`
	Holds    Holding     `json:",omitzero"` // for a reader that has neither Wide nor Attached
	// Order is the Golomb order for a column of arbitrary bits, which stands for no field by itself.
	Order uint8 `json:"-"`
}

// Holding is what a column stands for.
type Holding uint8

// The holdings. A wide integer's is on the first of its columns.
const (
	Number Holding = iota
	UnsignedWide
	SignedWide
	Checksum
)

// Riding is the part that a column has in one entity's riding on another.
type Riding uint8

// The parts. A Carrier is the first of its three columns.
const (
	Carrier Riding = iota + 1
	Heading
)

// Wide is the range of a 64-bit field, as its bits.
type Wide struct{ Lowest, Highest uint64 }

// The audiences, as package wire numbers them.
const (
	Everyone = iota
	Predictors
	Owner
	Team
	Always
)

// Public reports whether all who see the entity are sent the column.
func (c *Column) Public() bool { return c.Audience == Everyone || c.Audience == Always }

// Modern reports whether the column needs protocol 2.
func (c *Column) Modern() bool {
	return c.Selects || c.Loop || c.Wide != nil || c.Attached != nil || c.Audience > Owner || c.Riding != 0
}

// Smooth reports whether the column is blended between snapshots.
func (c *Column) Smooth() bool { return c.Kind >= Float }

// Wrap brings an angle, or a difference of angles, to within half a turn of zero.
func (c *Column) Wrap(v int32) int32 {
	if c.Kind != Angle || v >= c.Min && v <= c.Max {
		return v
	}
	turn := c.Max - c.Min + 1
	return ((v-c.Min)%turn+turn)%turn + c.Min
}

// Clamp brings a value into range.
func (c *Column) Clamp(v int32) int32 {
	if v = c.Wrap(v); v == 0 {
		return 0
	}
	return min(max(v, c.Min), c.Max)
}

// Admits reports whether v is in range. Zero always is, since a field outside the audience holds it.
func (c *Column) Admits(v int64) bool { return v == 0 || v >= int64(c.Min) && v <= int64(c.Max) }
