package wire_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/volley"
	"github.com/hindsight/hindsight/pkg/wire"
)

func grown(packet, element []byte) []byte {
	return slices.Concat([]byte{packet[0] + 1}, packet[1:], element)
}

func TestProtocol2SkipsWhatALaterReleaseAdds(t *testing.T) {
	hello := wire.Hello{Name: "ada", Version: 2, Capabilities: []string{"volley", "telepathy"}}
	welcome := wire.Welcome{Player: 1, Terms: goldenTerms, Version: 2, Capabilities: []string{"volley"}, InputDelay: time.Second}
	packets := [][]byte{encodeAny(hello), encodeAny(welcome)}
	for _, kind := range kinds[2:] {
		packets = append(packets, goodPacket(kind))
	}
	d := &wire.Decoder{Version: 2}
	expect(t, "hello", must(decodeAs(d, wire.KindHello, packets[0])), any(hello))
	expect(t, "welcome", must(decodeAs(d, wire.KindWelcome, packets[1])), any(welcome))
	for _, packet := range packets {
		kind := wire.KindOf(packet)
		want := must(decodeAs(d, kind, packet))
		for _, added := range []any{nil, true, -300, 1.5, "text", []byte{1}, time.Unix(1, 0), map[string]any{"a": []any{1, []any{"b"}}}} {
			expect(t, fmt.Sprintf("kind %d with %v", kind, added), must(decodeAs(d, kind, grown(packet, must(msgpack.Marshal(added))))), want)
		}
		for _, lie := range []string{"", "\xdd\xff\xff\xff\xff", "\xdf\xff\xff\xff\xff", "\xdb\xff\xff\xff\xff", "\xc9\xff\xff\xff\xff\x01", "\x91\x91\x91", "\xc1"} {
			expectRefusal(t, d, kind, grown(packet, []byte(lie)), "unknown element")
		}
	}
	later := []byte{0x92, 40, 0}
	expect(t, "a later kind is skipped", []bool{d.Skips(later), new(wire.Decoder).Skips(later), d.Skips(packets[0])}, []bool{true, false, false})
}

func TestPackedShotsComeBackAsPlainOnesDo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	vector := func(size, steps float64) geom.Vec3 {
		return volley.Round(geom.Vec3{X: r.NormFloat64(), Y: r.NormFloat64(), Z: r.NormFloat64()}.Unit().Scale(size), steps)
	}
	view := func() wire.View {
		v := wire.View{Epoch: r.Uint32N(3), Own: instant(200 * r.Float64()), At: instant(200 * r.Float64()), Held: holding(100 + wire.Tick(r.IntN(9)))}
		if v.NoCoasting = r.IntN(2) == 0; r.IntN(3) == 0 {
			v.EaseFrom, v.EaseAt = wire.Held{Newest: 99, Missing: [2]uint64{r.Uint64(), r.Uint64()}}, v.At-5
		}
		return v
	}
	for range 500 {
		in := wire.Input{Clock: instant(210), View: view()}
		for n := range 1 + r.Uint32N(8) {
			in.Shots = append(in.Shots, wire.Shot{
				Number: 7 + n + r.Uint32N(2), Weapon: r.IntN(256), View: view(), Origin: vector(1e4, volley.OriginSteps), Dir: vector(1, volley.DirSteps),
			})
		}
		plain := must(decoded(new(wire.Decoder).Input, new(wire.Encoder).Input(&in)))
		in.Packed, plain.Packed = true, true
		expect(t, "packed", must(decoded(new(wire.Decoder).Input, new(wire.Encoder).Input(&in))), plain)
	}
}

func TestABadVolleyIsRefusedByName(t *testing.T) {
	good := "\x80\x11\x80\x80\x80\x10\x02" // straight up, and number 1
	for block, want := range map[string]string{
		"\x00":                                        "shot number: out of range",
		"\x80\x10\x02":                                "direction: not a unit vector",
		good[:len(good)-1]:                            "ends early",
		good + "\x80\x80\x20":                         "shots: out of range",
		good + "\x80\x20\x80\x04":                     "weapon: out of range",
		good + "\x80\x02\xff\xff\x03":                 "newest: out of range",
		good + string(make([]byte, 64)):               "shots: out of range",
		good + "\x04\x80\x80\x80\x80\x80\x80\x80\x7f": "origin: out of range",
	} {
		expectRefusal(t, new(wire.Decoder), wire.KindInput, replaced(t, wire.KindInput, []int{9}, []byte(block)), want)
	}
	must(decodeAs(new(wire.Decoder), wire.KindInput, replaced(t, wire.KindInput, []int{9}, []byte(good+string(make([]byte, 63))))))
}
