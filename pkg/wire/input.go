package wire

import (
	"math"
	"time"

	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/volley"
)

const (
	// MaxInputs is the most inputs in a packet that is not [Input.Packed].
	MaxInputs = 32
	// MaxShots is the most shots in such a packet.
	MaxShots = 16

	inputFields = 10
	maxInstant  = maxTick << fractionBits
	maxOrigin   = 1e9
)

// Input is the one datagram that a client sends. Each is usable alone.
type Input struct {
	Sequence uint32
	Clock    Instant       // the client's own timeline when it was sent
	Ack      Held          // the tables that it has decoded and kept
	AckHold  time.Duration // how long ago the newest of them arrived
	View     View          // the frame last presented; Held is zero before the first

	First Tick   // the tick that the first input is for
	Count int    // inputs, for consecutive ticks
	Block []byte // the inputs, bit-packed; once decoded, a part of the packet
	Shots []Shot // every shot not yet acknowledged, in order

	// Packed is protocol 2's form, which holds 64 shots and 128 inputs, and rounds a muzzle to 2⁻²⁰ m.
	// A packet that gains nothing by it is written, and read back, as a plain one.
	Packed bool `json:",omitzero"`
}

func (in *Input) needsPacking() bool { return len(in.Shots) > 0 || in.Count > MaxInputs }

// Shot is a claim: what the shooter saw and where it aimed. It never names a target or a result.
type Shot struct {
	Number uint32 // the shooter's own count, from 1
	Weapon int
	View   View
	Origin geom.Vec3 // the muzzle as drawn
	Dir    geom.Vec3 // travels as float32; the receiver makes it a unit vector
}

// Input encodes a client's packet.
func (e *Encoder) Input(in *Input) []byte {
	e.begin(KindInput, inputFields)
	e.int(int64(in.Sequence))
	e.int(int64(in.Clock))
	e.held(&in.Ack, in.Clock)
	e.hold(in.AckHold)
	e.view(&in.View, in.Clock)
	e.int(int64(in.First - in.Clock.Floor()))
	e.int(int64(in.Count))
	e.bin(in.Block)
	if in.Packed && in.needsPacking() {
		e.volley(in)
		return e.buffer.Bytes()
	}

	e.array(len(in.Shots))
	for i := range in.Shots {
		shot := &in.Shots[i]
		e.array(9)
		e.int(int64(shot.Number))
		e.int(int64(shot.Weapon))
		e.view(&shot.View, in.Clock)
		for _, v := range [...]float64{shot.Origin.X, shot.Origin.Y, shot.Origin.Z} {
			e.float64(v)
		}
		for _, v := range [...]float64{shot.Dir.X, shot.Dir.Y, shot.Dir.Z} {
			e.float32(v)
		}
	}
	return e.buffer.Bytes()
}

// Input decodes a client's packet into in, whose Shots it reuses.
func (d *Decoder) Input(packet []byte, in *Input) error {
	d.begin(packet, KindInput, inputFields)
	in.Sequence = uint32(d.int("sequence", 0, math.MaxUint32))
	in.Clock = Instant(d.int("clock", -maxInstant, maxInstant))
	in.Ack = d.held(in.Clock)
	in.AckHold = d.hold()
	in.View = d.view(in.Clock)
	in.First = in.Clock.Floor() + Tick(d.int("first input", -maxTick, maxTick))
	in.Count = int(d.int("inputs", 0, volley.MaxInputs))
	in.Block = d.bin("inputs", MaxDatagram)

	in.Shots, in.Packed = in.Shots[:0], false
	if d.err == nil && d.reader.Len() > 0 && msgpcode.IsBin(d.peek()) {
		d.volley(in)
		in.Packed = in.needsPacking()
		return d.end()
	}
	d.check("inputs", nil, in.Count <= MaxInputs)
	for range d.array("shots", 0, MaxShots) {
		d.array("shot", 9, 9)
		in.Shots = append(in.Shots, Shot{
			Number: uint32(d.int("shot number", 1, math.MaxUint32)),
			Weapon: int(d.int("weapon", 0, math.MaxUint8)),
			View:   d.view(in.Clock),
			Origin: d.vec3("origin", maxOrigin),
			Dir:    d.unit(d.vec3("direction", 1)),
		})
	}
	return d.end()
}

func (d *Decoder) unit(dir geom.Vec3) geom.Vec3 {
	if math.Abs(dir.Len()-1) > 1e-3 {
		d.fail("direction", "not a unit vector")
	}
	return dir.Unit()
}

func (d *Decoder) vec3(field string, limit float64) geom.Vec3 {
	return geom.Vec3{X: d.float(field, limit), Y: d.float(field, limit), Z: d.float(field, limit)}
}

// Times in a packet are written as ages before its clock, which keeps them short at any uptime.

func (e *Encoder) held(h *Held, clock Instant) {
	if h.Newest == 0 {
		e.array(0)
		return
	}
	e.array(3)
	e.int(int64(clock.Floor() - h.Newest))
	e.uint(h.Missing[0])
	e.uint(h.Missing[1])
}

func (d *Decoder) held(clock Instant) (h Held) {
	switch d.array("held", 0, 3) {
	case 0:
	case 3:
		now := int64(clock.Floor())
		h.Newest = Tick(now - d.int("newest", now-maxTick, now-1))
		h.Missing = [2]uint64{d.uint("missing"), d.uint("missing")}
	default:
		d.fail("held", "wrong number of elements")
	}
	return h
}

const (
	viewFields   = 5
	easingFields = 7
)

func (e *Encoder) view(v *View, clock Instant) {
	easing := v.EaseFrom.Newest != 0
	if easing {
		e.array(easingFields)
	} else {
		e.array(viewFields)
	}
	e.int(int64(v.Epoch))
	e.int(int64(clock - v.Own))
	e.int(int64(clock - v.At))
	e.held(&v.Held, clock)
	e.int(v.bits())
	if easing {
		e.held(&v.EaseFrom, clock)
		e.int(int64(clock - v.EaseAt))
	}
}

func (d *Decoder) view(clock Instant) (v View) {
	instant := func(field string) Instant {
		return clock - Instant(d.int(field, int64(clock-maxInstant), int64(clock+maxInstant)))
	}
	fields := d.array("view", viewFields, easingFields)
	v.Epoch = uint32(d.int("epoch", 0, math.MaxUint32))
	v.Own, v.At, v.Held = instant("own instant"), instant("render instant"), d.held(clock)
	v.Switches = switchesOf(d.int("switches", 0, 3))
	if fields == easingFields {
		v.EaseFrom, v.EaseAt = d.held(clock), instant("ease instant")
	} else if fields != viewFields {
		d.fail("view", "wrong number of elements")
	}
	return v
}
