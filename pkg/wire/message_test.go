package wire_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/wire"
)

func encodeAny(message any) []byte {
	e := new(wire.Encoder)
	switch m := message.(type) {
	case wire.Hello:
		return e.Hello(&m)
	case wire.Welcome:
		return e.Welcome(&m)
	case wire.Input:
		return e.Input(layout, &m)
	case wire.Verdict:
		return e.Verdict(&m)
	case chat:
		return must(chats.EncodeMessage(e, 0, &m))
	}
	panic(fmt.Sprintf("%T is no message", message))
}

// decodeAs reads a snapshot as a full state.
func decodeAs(d *wire.Decoder, kind wire.Kind, packet []byte) (any, error) {
	switch kind {
	case wire.KindHello:
		return d.Hello(packet)
	case wire.KindWelcome:
		return d.Welcome(packet)
	case wire.KindSnapshot:
		var header wire.Snapshot
		if err := d.Snapshot(packet, &header); err != nil {
			return nil, err
		}
		return header, d.Table(layout, &header, nil, new(wire.Table))
	case wire.KindInput:
		var in wire.Input
		err := d.Input(layout, packet, &in)
		return in, err
	case wire.KindVerdict:
		return d.Verdict(packet)
	}
	if _, err := d.MessageIndex(packet, 1); err != nil {
		return nil, err
	}
	var c chat
	err := chats.DecodeMessage(d, packet, &c)
	return c, err
}

// openGenerically reads a packet as a program that knows only msgpack would.
func openGenerically(t *testing.T, packet []byte) (elements []any) {
	t.Helper()
	reader := bytes.NewReader(packet)
	if err := msgpack.NewDecoder(reader).Decode(&elements); err != nil || reader.Len() > 0 {
		t.Fatalf("%x: %v, with %d bytes left", packet, err, reader.Len())
	}
	return elements
}

func extremeMessages() []any {
	const lastTick, long = wire.Tick(1 << 36), 10 * time.Second
	last, name, secret := lastTick.Instant(), strings.Repeat("é", wire.MaxName/2), bytes.Repeat([]byte{0xff}, 32)
	none := [2]uint64{math.MaxUint64, math.MaxUint64}
	view := wire.View{
		Epoch: math.MaxUint32, Own: -last, At: last, Held: wire.Held{Newest: lastTick, Missing: none},
		Switches: wire.Switches{NoInterpolation: true, NoCoasting: true}, EaseFrom: wire.Held{Newest: 1}, EaseAt: 1,
	}
	far := wire.Shot{Number: math.MaxUint32, Weapon: 255, View: view, Origin: geom.Vec3{X: 1e9, Y: -1e9, Z: 5e-324}, Dir: geom.Vec3{Z: -1}}
	return []any{
		wire.Hello{},
		wire.Hello{
			Schema: math.MaxUint64, Name: name, Room: name, Token: strings.Repeat("t", wire.MaxToken), Resume: secret, InputDelay: time.Second,
		},
		wire.Welcome{Player: 1, Terms: wire.Terms{Period: wire.Period(time.Second / 128), SnapshotEvery: 1}},
		wire.Welcome{
			Player: math.MaxInt32 / 2, Name: name + name, Level: name, Resume: secret, Now: last, LastShot: math.MaxUint32,
			Terms: wire.Terms{
				Period: wire.Period(time.Second / 10), SnapshotEvery: 128,
				RenderDelay: long, MinDelay: long - 1, MaxDelay: long - 2, Coast: long - 3, Ease: long - 4, MaxRewind: long - 5,
			},
		},
		wire.Input{},
		wire.Input{Clock: -last, Ack: wire.Held{Newest: lastTick}, AckHold: -8192 * time.Millisecond, View: view},
		wire.Input{
			Sequence: math.MaxUint32, Clock: last, Ack: wire.Held{Newest: 1, Missing: none}, View: view, First: 2 * lastTick,
			Count: wire.MaxInputs, Values: slices.Repeat([]int32{8, 1, -8, 0}, wire.MaxInputs/2), Shots: []wire.Shot{far, far},
		},
		wire.Input{Shots: slices.Repeat([]wire.Shot{{Number: 1, Dir: geom.Vec3{X: 1}}}, wire.MaxShots)},
		wire.Verdict{Shot: 1, Damage: math.MinInt},
		wire.Verdict{Shot: math.MaxUint32, Outcome: name, Reason: name, Target: math.MaxUint64, Part: name, Damage: math.MaxInt},
		chat{Team: -1},
		chat{Team: 3, Text: "\x00🎯 héllo wö"},
	}
}

func TestEveryMessageSurvivesItsExtremesAndIsPlainMsgpack(t *testing.T) {
	var d wire.Decoder
	for _, message := range extremeMessages() {
		packet := encodeAny(message)
		got, err := decodeAs(&d, wire.KindOf(packet), packet)
		if err != nil {
			t.Errorf("%+v: %v", message, err)
		}
		expect(t, "decoded", got, message)
		expect(t, "kind", fmt.Sprint(openGenerically(t, packet)[0]), fmt.Sprint(wire.KindOf(packet)))
	}
}

func TestAShotsDirectionArrivesAsAUnitVector(t *testing.T) {
	dir := geom.Direction(1, 0.5)
	got := must(decodeAs(new(wire.Decoder), wire.KindInput, encodeAny(wire.Input{Shots: []wire.Shot{{Number: 1, Dir: dir}}})))
	if arrived := got.(wire.Input).Shots[0].Dir; math.Abs(arrived.Len()-1) > 1e-15 || arrived.Dist(dir) > 1e-7 {
		t.Errorf("%v became %v", dir, arrived)
	}
}

func TestAMessageOutsideItsDeclarationIsNotSent(t *testing.T) {
	for _, c := range []struct {
		message chat
		want    string
	}{
		{chat{Team: 4}, `"team" is outside`},
		{chat{Text: strings.Repeat("x", 17)}, `"text" must be UTF-8 of at most 16`},
		{chat{Text: "\xff"}, `"text" must be UTF-8`},
	} {
		_, err := chats.EncodeMessage(new(wire.Encoder), 0, &c.message)
		expectError(t, "encoding", err, c.want)
	}
	essays := must(wire.NewSchema(func(c *chat, f *wire.Fields) { f.Text("text", &c.Text, wire.MaxMessage) }))
	_, err := essays.EncodeMessage(new(wire.Encoder), 0, &chat{Text: strings.Repeat("x", wire.MaxMessage)})
	expectError(t, "encoding", err, "the limit is 16384")
}

func TestAnotherVersionIsToldSoWhateverFollows(t *testing.T) {
	_, err := new(wire.Decoder).Hello([]byte{0x93, byte(wire.KindHello), wire.Version + 1, 0xc1})
	if version, ok := errors.AsType[wire.VersionError](err); !ok || version.Theirs != wire.Version+1 {
		t.Errorf("got %v", err)
	}
}

func TestDecodingAnInputAllocatesNothing(t *testing.T) {
	var d wire.Decoder
	var in wire.Input
	packet := goodPacket(wire.KindInput)
	expect(t, "allocations", testing.AllocsPerRun(10, func() { _ = d.Input(layout, packet, &in) }), 0)
}
