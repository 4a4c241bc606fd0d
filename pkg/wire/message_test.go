package wire_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/wire"
)

// input is an input packet, with the values that its block holds.
type input struct {
	wire.Input
	Values []int32
}

func encodeAny(message any) []byte {
	e := new(wire.Encoder)
	switch m := message.(type) {
	case wire.Hello:
		return e.Hello(&m)
	case wire.Welcome:
		return e.Welcome(&m)
	case input:
		m.Block = (&delta.Inputs{Values: m.Values}).Encode(layout)
		return e.Input(&m.Input)
	case wire.Verdict:
		return e.Verdict(&m)
	case wire.Hits:
		return e.Hits(&m)
	case wire.Message:
		return e.Message(&m)
	case wire.Level:
		return e.Level(&m)
	case wire.LevelAsk:
		return e.LevelAsk(&m)
	case wire.Viewpoint:
		return e.Viewpoint(&m)
	case wire.Clip:
		return e.Clip(&m)
	case wire.LevelPart:
		return e.LevelPart(&m)
	case chat:
		var packed wire.Message
		if err := chats.Fill(&packed, &m); err == nil {
			return e.Message(&packed)
		}
	}
	panic(fmt.Sprintf("%T is no message", message))
}

func decoded[T any](decode func([]byte, *T) error, packet []byte) (message T, err error) {
	err = decode(packet, &message)
	return message, err
}

// decodeAs reads a snapshot as a full state.
func decodeAs(d *wire.Decoder, kind wire.Kind, packet []byte) (any, error) {
	switch kind {
	case wire.KindHello:
		return decoded(d.Hello, packet)
	case wire.KindWelcome:
		return decoded(d.Welcome, packet)
	case wire.KindSnapshot:
		var header wire.Snapshot
		if err := d.Snapshot(packet, &header); err != nil {
			return nil, err
		}
		return header, new(delta.Decoder).Entities(layout, &header, nil, new(delta.Table))
	case wire.KindInput:
		in, err := decoded(d.Input, packet)
		var inputs delta.Inputs
		if err == nil {
			err = inputs.Decode(layout, &in)
		}
		in.Block = nil
		return input{in, inputs.Values}, err
	case wire.KindVerdict:
		return decoded(d.Verdict, packet)
	case wire.KindHits:
		return decoded(d.Hits, packet)
	case wire.KindLevel:
		return decoded(d.Level, packet)
	case wire.KindLevelAsk:
		return decoded(d.LevelAsk, packet)
	case wire.KindViewpoint:
		return decoded(d.Viewpoint, packet)
	case wire.KindClip:
		return decoded(d.Clip, packet)
	case wire.KindLevelPart:
		return decoded(d.LevelPart, packet)
	}
	var c chat
	packed, err := decoded(d.Message, packet)
	if err = cmp.Or(err, chats.Check(&packed)); err == nil {
		chats.Read(&c, &packed)
	}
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
			Player: math.MaxInt32 / 2, Tag: name + name, Level: name, Resume: secret, Now: last, LastShot: math.MaxUint32,
			Terms: wire.Terms{
				Period: wire.Period(time.Second / 10), SnapshotEvery: 128,
				RenderDelay: long, MinDelay: long - 1, MaxDelay: long - 2, Coast: long - 3, Ease: long - 4, MaxRewind: long - 5,
			},
		},
		input{Input: wire.Input{}},
		input{Input: wire.Input{Clock: -last, Ack: wire.Held{Newest: lastTick}, AckHold: -8192 * time.Millisecond, View: view}},
		input{wire.Input{
			Sequence: math.MaxUint32, Clock: last, Ack: wire.Held{Newest: 1, Missing: none}, View: view, First: 2 * lastTick,
			Count: wire.MaxInputs, Shots: []wire.Shot{far, far},
		}, slices.Repeat([]int32{8, 1, -8, 0}, wire.MaxInputs/2)},
		input{Input: wire.Input{Shots: slices.Repeat([]wire.Shot{{Number: 1, Dir: geom.Vec3{X: 1}}}, wire.MaxShots)}},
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
	got := must(decodeAs(new(wire.Decoder), wire.KindInput, encodeAny(input{Input: wire.Input{Shots: []wire.Shot{{Number: 1, Dir: dir}}}})))
	if arrived := got.(input).Shots[0].Dir; math.Abs(arrived.Len()-1) > 1e-15 || arrived.Dist(dir) > 1e-7 {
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
		expectError(t, "encoding", chats.Fill(new(wire.Message), &c.message), c.want)
	}
}

func TestAnotherVersionIsToldSoWhateverFollows(t *testing.T) {
	err := new(wire.Decoder).Hello([]byte{0x93, byte(wire.KindHello), wire.LatestVersion + 1, 0xc1}, new(wire.Hello))
	if version, ok := errors.AsType[*wire.VersionError](err); !ok || version.Theirs != wire.LatestVersion+1 {
		t.Errorf("got %v", err)
	}
}

func TestDecodingAnInputAllocatesNothing(t *testing.T) {
	var d wire.Decoder
	var in wire.Input
	var inputs delta.Inputs
	packet := goodPacket(wire.KindInput)
	expect(t, "allocations", testing.AllocsPerRun(10, func() { _, _ = d.Input(packet, &in), inputs.Decode(layout, &in) }), 0)
}
