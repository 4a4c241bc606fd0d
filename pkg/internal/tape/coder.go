package tape

import (
	"encoding/binary"
	"errors"
	"math"
	"strings"

	"github.com/hindsight/hindsight/pkg/geom"
)

var errDamaged = errors.New("its contents do not follow the format")

// coder writes values or reads them, so that the format is laid down once. Reading, it gives zeros once it
// has failed.
type coder struct {
	bytes           []byte // written so far, or left to read
	reading, failed bool
}

type integer interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint32 | ~uint64
}

func unsigned[T integer](c *coder, v *T) {
	if !c.reading {
		c.bytes = binary.AppendUvarint(c.bytes, uint64(*v))
		return
	}
	n, size := binary.Uvarint(c.bytes)
	if c.check(size > 0 && uint64(T(n)) == n && T(n) >= 0); c.failed {
		n, size = 0, 0
	}
	*v, c.bytes = T(n), c.bytes[size:]
}

// relative codes a value as its difference from another.
func relative[T integer](c *coder, v *T, base T) {
	difference := int64(*v) - int64(base)
	folded := uint64(difference<<1 ^ difference>>63)
	if unsigned(c, &folded); c.reading {
		*v = T(int64(base) + int64(folded>>1^-(folded&1)))
	}
}

func (c *coder) check(ok bool) { c.failed = c.failed || !ok }

// count codes how many items follow, each of which takes a byte at least.
func (c *coder) count(n, most int) int {
	if unsigned(c, &n); c.reading {
		c.check(n <= min(most, len(c.bytes)))
	}
	if c.failed {
		return 0
	}
	return n
}

// list codes a list's length, and calls each for every item. Reading, it appends them.
func list[T any](c *coder, items *[]T, most int, each func(*T)) {
	all := Grown(0, *items)
	part(c, items, &all, most, each)
}

// part is list for a span of one.
func part[T any](c *coder, items *[]T, span *Span, most int, each func(*T)) {
	n := c.count(int(span.To-span.From), most-len(*items))
	if c.reading {
		*span = Span{int32(len(*items)), int32(len(*items))}
	}
	for i := 0; i < n && !c.failed; i++ {
		if c.reading {
			var blank T
			*items, span.To = append(*items, blank), span.To+1
		}
		each(&(*items)[int(span.From)+i])
	}
}

func (c *coder) flags(flags ...*bool) {
	var bits uint8
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	unsigned(c, &bits)
	for i := 0; c.reading && i < len(flags); i++ {
		*flags[i] = bits>>i&1 != 0
	}
}

// raw codes bytes. Reading, it returns a part of the input.
func (c *coder) raw(data []byte, most int) []byte {
	n := c.count(len(data), most)
	if !c.reading {
		c.bytes = append(c.bytes, data...)
		return data
	}
	data, c.bytes = c.bytes[:n], c.bytes[n:]
	return data
}

func (c *coder) text(s *string) {
	const longest = 256
	if !c.reading {
		n := c.count(min(len(*s), longest), longest)
		c.bytes = append(c.bytes, (*s)[:n]...)
	} else {
		*s = strings.ToValidUTF8(string(c.raw(nil, longest)), "")
	}
}

// fixed codes a number as a whole count of steps.
func (c *coder) fixed(v *float64, perUnit float64) { c.fixedFrom(v, perUnit, new(int64)) }

// fixedFrom codes them as a difference from the last count, which it replaces.
func (c *coder) fixedFrom(v *float64, perUnit float64, last *int64) {
	steps := int64(math.Round(*v * perUnit))
	if relative(c, &steps, *last); c.reading {
		*v = float64(steps) / perUnit
	}
	*last = steps
}

func (c *coder) vector(v *geom.Vec3, perUnit float64) {
	c.fixed(&v.X, perUnit)
	c.fixed(&v.Y, perUnit)
	c.fixed(&v.Z, perUnit)
}

func (c *coder) end() error {
	if c.failed || len(c.bytes) > 0 {
		return errDamaged
	}
	return nil
}
