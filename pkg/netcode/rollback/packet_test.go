package rollback_test

import (
	"bytes"
	"encoding/hex"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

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
	edited := func(edit func(m *wire.Message)) []byte {
		var m wire.Message
		if err := new(wire.Decoder).Message(good, &m); err != nil {
			t.Fatal(err)
		}
		edit(&m)
		return new(wire.Encoder).Message(&m)
	}
	with := func(field int, value int32) []byte { return edited(func(m *wire.Message) { m.Values[field] = value }) }
	withRuns := func(inputs []int32, digests int) []byte {
		return edited(func(m *wire.Message) {
			m.Values = slices.Concat(m.Values[:8], []int32{int32(len(inputs))}, inputs, make([]int32, digests))
		})
	}
	return map[string][]byte{
		"message: wrong type":       {0xdd, 0xff, 0xff, 0xff, 0xff},
		"not a rollback session's":  edited(func(m *wire.Message) { m.Values = m.Values[:8] }),
		"it is not a rollback":      edited(func(m *wire.Message) { m.Texts = []string{"hi"} }),
		"too long":                  withRuns(make([]int32, wire.MaxDatagram), 0),
		"ends early":                good[:len(good)-1],
		"bytes after its end":       append(slices.Clone(good), 0),
		"other input fields":        with(0, 7),
		"from player 0, not 1":      with(1, 0),
		"frame: out of range":       with(2, -1),
		"too far in the future":     with(2, 1_000_000),
		"future: this peer is at":   withRuns(make([]int32, 2*100), 0),
		"in the future: this":       withRuns(nil, 100),
		"lead: out of range":        with(3, math.MinInt32),
		"never sent":                with(4, 9),
		"skips frames":              with(6, 5),
		"input count: out of range": with(8, 500),
		"cut short":                 withRuns([]int32{0}, 0),
		"declared range":            withRuns([]int32{0, 0, 9, 0}, 0),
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

// This is the released format, and must never change.
func TestThePacketIsTheGoldenOne(t *testing.T) {
	const golden = "930600dc0012d2976336ae0108000405040408fc00fc00fc00fc00ce23d16e4d"
	if _, packet := midMatch(t); hex.EncodeToString(packet) != golden {
		t.Errorf("got %x", packet)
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
