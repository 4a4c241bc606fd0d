package wire

import (
	"encoding/binary"
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/volley"
)

// shotColumns is a shot as integers. Those that change from one shot to the next come first, so
// that the mask of changes is short.
type shotColumns struct {
	own, lag                   int64
	origin, dir                [3]int64
	held                       [3]int64
	weapon, epoch, switches    int64
	easeFrom                   [3]int64
	easeAt, numberLessPosition int64
}

const shotWidth = 19

func (c *shotColumns) all() [shotWidth]*int64 {
	return [...]*int64{
		&c.own, &c.lag, &c.origin[0], &c.origin[1], &c.origin[2], &c.dir[0], &c.dir[1], &c.dir[2],
		&c.held[0], &c.held[1], &c.held[2], &c.numberLessPosition, &c.weapon, &c.epoch, &c.switches,
		&c.easeFrom[0], &c.easeFrom[1], &c.easeFrom[2], &c.easeAt,
	}
}

func columnsOf(s *Shot, position int) shotColumns {
	v := &s.View
	c := shotColumns{
		own: int64(v.Own), lag: int64(v.Own - v.At), held: heldColumns(&v.Held),
		origin: vectorColumns(s.Origin, volley.OriginSteps), dir: vectorColumns(s.Dir, volley.DirSteps),
		weapon: int64(s.Weapon), epoch: int64(v.Epoch), switches: v.bits(), numberLessPosition: int64(s.Number) - int64(position),
	}
	if v.EaseFrom.Newest != 0 {
		c.easeFrom, c.easeAt = heldColumns(&v.EaseFrom), int64(v.EaseAt)
	}
	return c
}

func heldColumns(h *Held) [3]int64 {
	if h.Newest == 0 {
		return [3]int64{}
	}
	return [3]int64{int64(h.Newest), int64(h.Missing[0]), int64(h.Missing[1])}
}

func vectorColumns(v geom.Vec3, steps float64) [3]int64 {
	return [3]int64{int64(math.RoundToEven(v.X * steps)), int64(math.RoundToEven(v.Y * steps)), int64(math.RoundToEven(v.Z * steps))}
}

// volley writes each shot as its differences from the one before, and the first from the packet's view.
func (e *Encoder) volley(in *Input) {
	block, before := e.scratch[:0], columnsOf(&Shot{View: in.View}, 0)
	for i := range in.Shots {
		shot := columnsOf(&in.Shots[i], i)
		from, to := before.all(), shot.all()
		var changed uint64
		for n := range to {
			if *to[n] != *from[n] {
				changed |= 1 << n
			}
		}
		block = binary.AppendUvarint(block, changed)
		for n := range to {
			if *to[n] != *from[n] {
				block = binary.AppendVarint(block, *to[n]-*from[n])
			}
		}
		before = shot
	}
	e.scratch = block
	e.bin(block)
}

func (d *Decoder) volley(in *Input) {
	block, shot := d.bin("shots", MaxDatagram), columnsOf(&Shot{View: in.View}, 0)
	for len(block) > 0 && d.err == nil {
		changed, size := binary.Uvarint(block)
		if size <= 0 || changed >= 1<<shotWidth || len(in.Shots) == volley.MaxShots {
			d.fail("shots", "out of range")
			return
		}
		block = block[size:]
		for n, column := range shot.all() {
			if changed>>n&1 == 0 {
				continue
			}
			change, size := binary.Varint(block)
			if size <= 0 {
				d.fail("shots", "the block ends early")
				return
			}
			*column, block = *column+change, block[size:]
		}
		in.Shots = append(in.Shots, d.shotOf(&shot, len(in.Shots)))
	}
}

func (d *Decoder) shotOf(c *shotColumns, position int) Shot {
	within := func(field string, v, lowest, highest int64) int64 {
		d.check(field, nil, v >= lowest && v <= highest)
		return v
	}
	instant := func(field string, v int64) Instant { return Instant(within(field, v, -maxInstant, maxInstant)) }
	held := func(h [3]int64) Held {
		if within("newest", h[0], 0, maxTick) == 0 {
			return Held{}
		}
		return Held{Tick(h[0]), [2]uint64{uint64(h[1]), uint64(h[2])}}
	}
	vector := func(field string, v [3]int64, steps, limit int64) geom.Vec3 {
		part := func(n int) float64 { return float64(within(field, v[n], -limit*steps, limit*steps)) / float64(steps) }
		return geom.Vec3{X: part(0), Y: part(1), Z: part(2)}
	}
	return Shot{
		Number: uint32(within("shot number", c.numberLessPosition+int64(position), 1, math.MaxUint32)),
		Weapon: int(within("weapon", c.weapon, 0, math.MaxUint8)),
		View: View{
			Epoch: uint32(within("epoch", c.epoch, 0, math.MaxUint32)),
			Own:   instant("own instant", c.own), At: instant("render instant", c.own-c.lag), Held: held(c.held),
			Switches: switchesOf(within("switches", c.switches, 0, 3)),
			EaseFrom: held(c.easeFrom), EaseAt: instant("ease instant", c.easeAt),
		},
		Origin: vector("origin", c.origin, volley.OriginSteps, maxOrigin),
		Dir:    d.unit(vector("direction", c.dir, volley.DirSteps, 1)),
	}
}
