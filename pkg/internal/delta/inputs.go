package delta

import (
	"errors"
	"fmt"

	"github.com/hindsight/hindsight/pkg/wire"
)

// Inputs is a run of one player's inputs, for consecutive ticks. The zero value is ready to use.
type Inputs struct {
	Values []int32 // packed, end to end
	bits   bitWriter
}

// Encode returns the block of an input packet, valid until the next call.
func (in *Inputs) Encode(l *Layout) []byte {
	in.bits.reset()
	for at, v := range in.Values {
		before := in.before(l, at)
		if in.bits.flag(v != before); v != before {
			in.bits.golomb(zigzag(int64(v-before))-1, l.inputOrder(at))
		}
	}
	return in.bits.finish()
}

// Decode sets Values from a packet's block.
func (in *Inputs) Decode(l *Layout, packet *wire.Input) error {
	r := bitReader{bytes: packet.Block}
	in.Values = in.Values[:0]
	for at := range packet.Count * l.input {
		v := int64(in.before(l, at))
		if r.flag() {
			v += unzigzag(r.golomb(l.inputOrder(at)) + 1)
		}
		if c := &l.columns[l.state+at%l.input]; !c.Admits(v) {
			return fmt.Errorf("%s: out of range", c.Name)
		}
		in.Values = append(in.Values, int32(v))
	}
	if !r.finished() {
		return errors.New("inputs: the block does not hold them")
	}
	return nil
}

// before returns the same column's value in the input before.
func (in *Inputs) before(l *Layout, at int) int32 {
	if at < l.input {
		return 0
	}
	return in.Values[at-l.input]
}

func (l *Layout) inputOrder(at int) uint {
	return uint(max(l.orders[l.state+at%l.input], 1))
}
