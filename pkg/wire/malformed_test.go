package wire_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/wire"
)

var kinds = []wire.Kind{wire.KindHello, wire.KindWelcome, wire.KindSnapshot, wire.KindInput, wire.KindVerdict, wire.KindMessage}

func goodPacket(kind wire.Kind) []byte {
	if kind == wire.KindSnapshot {
		return side{}.encode(layout, wire.Snapshot{Tick: 100}, []delta.Row{pawnRow(1, 90, 100)})
	}
	for _, message := range goldenMessages() {
		if packet := encodeAny(message); wire.KindOf(packet) == kind {
			return packet
		}
	}
	panic("no such kind")
}

// replaced returns a good packet with one element changed, as a generic msgpack writer has it.
func replaced(t *testing.T, kind wire.Kind, path []int, with any) []byte {
	elements := openGenerically(t, goodPacket(kind))
	within := elements
	for _, at := range path[:len(path)-1] {
		within = within[at].([]any)
	}
	within[path[len(path)-1]] = with
	var packet bytes.Buffer
	encoder := msgpack.NewEncoder(&packet)
	encoder.UseCompactInts(true)
	if err := encoder.Encode(elements); err != nil {
		t.Fatal(err)
	}
	return packet.Bytes()
}

func expectRefusal(t *testing.T, d *wire.Decoder, kind wire.Kind, packet []byte, want string) {
	t.Helper()
	_, err := decodeAs(d, kind, packet)
	expectError(t, fmt.Sprintf("kind %d, %.40x", kind, packet), err, want)
	if _, err := decodeAs(d, kind, goodPacket(kind)); err != nil {
		t.Fatalf("the next packet was refused too: %v", err)
	}
}

func TestAPacketOfTheWrongShapeIsRefused(t *testing.T) {
	d := new(wire.Decoder)
	for _, kind := range kinds {
		good := goodPacket(kind)
		for length := range good {
			expectRefusal(t, d, kind, good[:length], "ends early")
		}
		expectRefusal(t, d, kind, slices.Concat(good, []byte{0}), "bytes after its end")
		expectRefusal(t, d, kind, slices.Concat([]byte{good[0] + 1}, good[1:], []byte{0}), "wrong number of elements")
		expectRefusal(t, d, kind, goodPacket(kind%wire.KindMessage+1), "kind: out of range")
		limit := wire.MaxMessage
		if kind == wire.KindSnapshot || kind == wire.KindInput {
			limit = wire.MaxDatagram
		}
		expectRefusal(t, d, kind, slices.Concat(good, make([]byte, limit+1-len(good))), "too long")
	}
}

func TestEveryElementIsRefusedWithAnotherType(t *testing.T) {
	d := new(wire.Decoder)
	var walk func(kind wire.Kind, path []int, elements []any)
	walk = func(kind wire.Kind, path []int, elements []any) {
		for i, element := range elements {
			path := append(slices.Clone(path), i)
			for _, with := range []any{nil, true, map[string]int{}} {
				expectRefusal(t, d, kind, replaced(t, kind, path, with), "wrong type")
			}
			if inner, ok := element.([]any); ok {
				walk(kind, path, inner)
			}
		}
	}
	for _, kind := range kinds {
		walk(kind, nil, openGenerically(t, goodPacket(kind)))
	}
}

func TestABadValueIsRefusedByName(t *testing.T) {
	type at = []int
	for _, c := range []struct {
		kind wire.Kind
		path at
		with any
		want string
	}{
		{wire.KindHello, at{2}, -1, "schema: wrong type"},
		{wire.KindHello, at{3}, strings.Repeat("x", 33), "name: longer than 32 bytes"},
		{wire.KindHello, at{3}, []byte("x"), "name: wrong type"},
		{wire.KindHello, at{4}, "\xc3", "room: not UTF-8"},
		{wire.KindHello, at{5}, strings.Repeat("x", 2049), "token: longer than"},
		{wire.KindHello, at{6}, make([]byte, 33), "resume secret: longer than"},
		{wire.KindHello, at{7}, -1, "input delay: out of range"},
		{wire.KindWelcome, at{1}, 0, "player: out of range"},
		{wire.KindWelcome, at{7, 0}, 0, "period: out of range"},
		{wire.KindWelcome, at{7, 1}, 0, "snapshot interval: out of range"},
		{wire.KindWelcome, at{7}, at{1}, "terms: out of range"},
		{wire.KindSnapshot, at{1}, 0, "tick: out of range"},
		{wire.KindSnapshot, at{1}, 100.0, "tick: wrong type"},
		{wire.KindSnapshot, at{2}, 100, "baseline: out of range"},
		{wire.KindSnapshot, at{4}, uint64(math.MaxUint64), "hold: out of range"},
		{wire.KindSnapshot, at{8}, 0, "digest does not match"},
		{wire.KindSnapshot, at{9}, []byte{}, "does not fit"},
		{wire.KindSnapshot, at{9}, []byte{0, 0}, "does not fit"},
		{wire.KindSnapshot, at{9}, []byte{0x80}, "does not fit"},
		{wire.KindSnapshot, at{9}, append([]byte{2}, make([]byte, 20)...), "does not fit"},
		{wire.KindInput, at{1}, uint64(1 << 32), "sequence: out of range"},
		{wire.KindInput, at{2}, int64(math.MinInt64), "clock: out of range"},
		{wire.KindInput, at{3}, at{1, 0}, "held: wrong number"},
		{wire.KindInput, at{3, 0}, 1000, "newest: out of range"},
		{wire.KindInput, at{5}, []any{0, 0, 0, at{}, 0, 0}, "view: wrong number"},
		{wire.KindInput, at{5, 2}, int64(math.MaxInt64), "render instant: out of range"},
		{wire.KindInput, at{5, 4}, 4, "switches: out of range"},
		{wire.KindInput, at{7}, wire.MaxInputs + 1, "inputs: out of range"},
		{wire.KindInput, at{7}, 0, "the block does not hold them"},
		{wire.KindInput, at{7}, 30, "the block does not hold them"},
		{wire.KindInput, at{8}, []byte{0x7f, 0}, "forward: out of range"},
		{wire.KindInput, at{9}, make(at, wire.MaxShots+1), "shots: out of range"},
		{wire.KindInput, at{9, 0, 0}, 0, "shot number: out of range"},
		{wire.KindInput, at{9, 0, 1}, 256, "weapon: out of range"},
		{wire.KindInput, at{9, 0, 3}, math.NaN(), "origin: out of range"},
		{wire.KindInput, at{9, 0, 4}, math.Inf(1), "origin: out of range"},
		{wire.KindInput, at{9, 0, 6}, math.NaN(), "direction: out of range"},
		{wire.KindInput, at{9, 0, 6}, 0.5, "direction: not a unit vector"},
		{wire.KindVerdict, at{1}, 0, "shot: out of range"},
		{wire.KindMessage, at{1}, -1, "message index: out of range"},
		{wire.KindMessage, at{2}, at{1}, "fields: wrong number"},
		{wire.KindMessage, at{2, 0}, 4, "team: out of range"},
		{wire.KindMessage, at{2, 1}, strings.Repeat("x", 17), "text: longer than 16 bytes"},
	} {
		expectRefusal(t, new(wire.Decoder), c.kind, replaced(t, c.kind, c.path, c.with), c.want)
	}
}

func TestALengthThatLiesIsRefused(t *testing.T) {
	for want, lie := range map[string]string{
		"fields: wrong type":          "\xdd\xff\xff\xff\xff",
		"fields: out of range":        "\xdc\xff\xff",
		"text: longer than":           "\x92\x00\xdb\xff\xff\xff\xff",
		"text: the packet ends early": "\x92\x00\xa9abc",
	} {
		expectRefusal(t, new(wire.Decoder), wire.KindMessage, []byte("\x93\x06\x00"+lie), want)
	}
}

func TestWhatIsNoMessageHasNoKind(t *testing.T) {
	for _, packet := range []string{"", "\x93", "\x93\x00", "\x93\x7f", "\x81\x01", "GET /"} {
		expect(t, fmt.Sprintf("%q", packet), wire.KindOf([]byte(packet)), 0)
	}
}
