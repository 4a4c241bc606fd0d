package netcode_test

import (
	"encoding/binary"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/wire"
)

// allocatedBy returns the bytes that a call allocates, once it has been made before.
func allocatedBy(call func()) int {
	const runs = 20
	var before, after runtime.MemStats
	call()
	runtime.ReadMemStats(&before)
	for range runs {
		call()
	}
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc-before.TotalAlloc) / runs
}

// arrayOf returns a msgpack array that repeats one element.
func arrayOf(n int, element string) string {
	return string(binary.BigEndian.AppendUint16([]byte{0xdc}, uint16(n))) + strings.Repeat(element, n)
}

func TestAPacketPastALimitIsRefusedWithoutAllocatingForIt(t *testing.T) {
	// The error's text is all that a refusal may cost.
	const most = 512
	o := newOutpost(t, outpostGame())
	p, _ := o.join(roundTrip(20 * ms))
	toServer := func(packet []byte) error { return o.Server.Receive(o.Now, p.Welcome().Player, packet) }
	toClient := func(packet []byte) error { return p.Receive(0, packet) }
	toHello := func() func([]byte) error {
		var d wire.Decoder
		var hello wire.Hello
		return func(packet []byte) error { return d.Hello(packet, &hello) }
	}()

	// A parcel's values are its tick, a reference, and then its list.
	parcelOf := func(values []int32, data []byte) string {
		return string(new(wire.Encoder).Message(&wire.Message{Values: slices.Concat(make([]int32, 5), values), Texts: []string{""}, Bytes: [][]byte{data}}))
	}
	const inputHeader = "\x9a\x04\x01\x00\x90\x00\x95\x00\x00\x00\x90\x00\x00"
	const oneShot = "\x80\x11\x80\x80\x80\x10\x02"
	both := []func([]byte) error{toServer, toClient}
	for _, c := range []struct {
		to           []func([]byte) error
		packet, want string
	}{
		{both, "\x93\x06\x00" + arrayOf(16000, "\x00"), "wrong number of elements"},
		{both, "\x93\x06\x00" + arrayOf(16000, "\xa0"), "wrong number of elements"},
		{both, "\x93\x06\x00" + arrayOf(8000, "\xc4\x00"), "wrong number of elements"},
		{both, "\x93\x06\x00\x91\xc6\xff\xff\xff\xff", "bytes: longer than"},
		{both, parcelOf([]int32{1<<31 - 1}, nil), "items: more than 4 items"},
		{both, parcelOf(append([]int32{2000}, make([]int32, 2000*7)...), nil), "items: more than 4 items"},
		{both, parcelOf([]int32{1, 0, 0, 1 << 30, 0, 0, 0, 0}, nil), "label: out of range"},
		{both, parcelOf([]int32{0}, make([]byte, 16000)), "data: longer than 8 bytes"},
		{both[:1], inputHeader + "\xcc\x81\xc4\x00\x90", "inputs: out of range"},
		{both[:1], inputHeader + "\x00\xc4\x00\xc5\x03\xef" + oneShot + string(make([]byte, 1000)), "shots: out of range"},
		{both[1:], "\x95\x07\x01\x00\xa0" + arrayOf(wire.MaxHits+1, "\x93\x01\xa0\x00"), "hits: out of range"},
		{both[1:], "\x95\x07\x01\x00\xa0\x91\x93\x01\xda\x3e\x80" + strings.Repeat("x", 16000) + "\x00", "part: longer than"},
		{both[1:], string(new(wire.Encoder).Level(&wire.Level{Size: level.MaxBytes + 1})), "size: a level has"},
		{both[1:], string(new(wire.Encoder).LevelPart(&wire.LevelPart{Data: make([]byte, wire.MaxLevelPart)})), "no such part"},
		{both[:1], string(new(wire.Encoder).LevelAsk(&wire.LevelAsk{Have: 1<<31 - 1})), "no such part"},
		{[]func([]byte) error{toHello}, "\x9a\x01\x02\x00\xa0\xa0\xa0\xc4\x00\x00" + arrayOf(8000, "\xa1x") + "\x00", "capabilities: out of range"},
	} {
		packet := []byte(c.packet)
		for _, receive := range c.to {
			var err error
			if took := allocatedBy(func() { err = receive(packet) }); err == nil || !strings.Contains(err.Error(), c.want) || took > most {
				t.Errorf("%.16x… allocated %d bytes and gave the error %v; want %d at most, and %q", packet, took, err, most, c.want)
			}
		}
	}
}
