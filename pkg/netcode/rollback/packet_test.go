package rollback_test

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/hindsight/hindsight/pkg/netcode/rollback"
	"github.com/hindsight/hindsight/pkg/wire"
)

// midMatch returns player 0 a few frames in, and a packet from player 1 that it has not had.
func midMatch(t testing.TB) (*rollback.Session[tally, pad], []byte) {
	a, b := start(t, tallyGame(), tally{}, rollback.Config{}), start(t, tallyGame(), tally{}, rollback.Config{Player: 1})
	for frame := range 8 {
		_, _ = a.Advance(script(0, frame))
		_, _ = b.Advance(script(1, frame))
		if frame < 4 {
			_, _ = a.Receive(1, b.Packet(0)), b.Receive(0, a.Packet(1))
		}
	}
	return a, b.Packet(0)
}

// badPackets are keyed by a part of the error that each must give.
func badPackets(t testing.TB) map[string][]byte {
	_, good := midMatch(t)
	with := func(field int, value any) []byte {
		var fields []any
		if err := msgpack.Unmarshal(good, &fields); err != nil {
			t.Fatal(err)
		}
		fields[field] = value
		packet, err := msgpack.Marshal(fields)
		if err != nil {
			t.Fatal(err)
		}
		return packet
	}
	return map[string][]byte{
		"packet: not an array":     {0xdd, 0xff, 0xff, 0xff, 0xff},
		"wrong number of elements": {0x91, 0},
		"too long":                 with(7, make([]int, wire.MaxDatagram)),
		"digests: ":                good[:len(good)-1],
		"bytes after its end":      append(slices.Clone(good), 0),
		"other input fields":       with(0, 7),
		"from player 0, not 1":     with(1, 0),
		"frame: missing":           with(2, nil),
		"too far in the future":    with(2, 1_000_000),
		"future: this peer is at":  with(7, make([]int, 2*100)),
		"in the future: this":      with(9, make([]int, 100)),
		"lead: out of range":       with(3, uint64(math.MaxUint64)),
		"never sent":               with(4, 9),
		"skips frames":             with(6, 5),
		"cut short":                with(7, []int{0}),
		"declared range":           with(7, []int{0, 0, 9, 0}),
		"inputs: missing":          with(7, []float64{0.5, 0}),
	}
}

// receive fails the test if a refused packet has changed what the session goes on to say.
func receive(t *testing.T, s *rollback.Session[tally, pad], packet []byte) error {
	before := slices.Clone(s.Packet(1))
	err := s.Receive(1, packet)
	if err != nil && !bytes.Equal(before, s.Packet(1)) {
		t.Errorf("a packet refused with %q changed the session", err)
	}
	return err
}

func TestABadPacketIsRefusedWithItsCauseAndChangesNothing(t *testing.T) {
	s, good := midMatch(t)
	bad := badPackets(t)
	for want, packet := range bad {
		if err := receive(t, s, packet); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a word of %q", err, want)
		}
	}
	for _, stranger := range []int{-1, 0, 2} {
		if s.Receive(stranger, good) == nil {
			t.Errorf("took a packet from player %d", stranger)
		}
	}
	if err := s.Receive(1, good); err != nil || frameOf(s.Confirmed()) != 8 || s.Stats().BadPackets != len(bad)+3 {
		t.Errorf("afterwards: %v, %+v", err, s.Stats())
	}
}

func FuzzReceive(f *testing.F) {
	_, good := midMatch(f)
	f.Add(good, good)
	for packet := range maps.Values(badPackets(f)) {
		f.Add(packet, good)
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		s, _ := midMatch(t)
		for _, packet := range [][]byte{first, second, first} {
			_ = receive(t, s, packet)
			for range 10 {
				_, _ = s.Advance(pad{})
			}
			frame, state := s.State()
			if guessed := frame - frameOf(s.Confirmed()); state.Frame != frame || guessed < 0 || guessed > 16 || len(s.Packet(1)) > wire.MaxDatagram {
				t.Fatalf("frame %d has state %+v, with %d frames guessed", frame, *state, guessed)
			}
		}
	})
}
