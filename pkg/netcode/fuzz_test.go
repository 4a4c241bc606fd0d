package netcode_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/testkit/toygame"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	fuzzAllocationLimit = 32 << 20
	// fuzzAftermath is how long a match goes on after its script, for a packet's harm to show.
	fuzzAftermath = 600 * time.Millisecond
)

// fuzzSeed adds each pair of real packets with its place in the stream.
func fuzzSeed(f *testing.F, packets [][]byte) {
	for at := range len(packets) - 1 {
		f.Add(uint8(at), packets[at], packets[at+1])
	}
}

// fuzzReplace puts packets in the place of those of a stream, from the given one on.
func fuzzReplace(at uint8, packets ...[]byte) func(time.Duration, []byte) []byte {
	next := -int(at)
	return func(_ time.Duration, packet []byte) []byte {
		if next >= 0 && next < len(packets) {
			packet = packets[next]
		}
		next++
		return packet
	}
}

// FuzzServerReceive checks that nothing one player sends can spoil the match for another.
func FuzzServerReceive(f *testing.F) {
	up, _ := toygame.Record(f)
	fuzzSeed(f, up)
	f.Fuzz(func(t *testing.T, at uint8, first, second []byte) {
		toygame.LimitAllocation(t, fuzzAllocationLimit)
		script := toygame.NewScript(t)
		script.Player.Up.Tamper = fuzzReplace(at%uint8(len(up)), first, second)
		honest, judged := script.Add(t), map[netcode.Player]uint32{}
		script.OnShot = func(shot *netcode.ShotRecord) {
			if judged[shot.Player]++; shot.Player.ID == honest.Welcome().Player && shot.Outcome == "refused" {
				t.Errorf("an honest shot was refused: %+v", shot)
			}
			if sum := shot.Origin.Len() + shot.Dir.Len() + shot.TargetPos.Len() + shot.Gap + shot.OffBy; math.IsNaN(sum) {
				t.Errorf("a record holds NaN: %+v", shot)
			}
		}
		script.Run(toygame.ScriptLength + fuzzAftermath)
		stats := honest.Stats()
		if stats.BadPackets > 0 || stats.Restarts > 0 || stats.Loss > 0 || judged[netcode.Player{ID: honest.Welcome().Player, Name: "ada", Tag: honest.Welcome().Tag}] == 0 {
			t.Errorf("the honest player suffered: %+v, with shots judged %v", stats, judged)
		}
		script.Leave(script.Player)
		script.Run(100 * time.Millisecond)
	})
}

// FuzzClientReceive checks that a client goes on drawing whatever a server sends.
func FuzzClientReceive(f *testing.F) {
	_, down := toygame.Record(f)
	fuzzSeed(f, down)
	sealer := newFuzzSealer(toyLayout(), down)
	f.Fuzz(func(t *testing.T, at uint8, first, second []byte) {
		toygame.LimitAllocation(t, fuzzAllocationLimit)
		script := toygame.NewScript(t)
		p := script.Player
		p.Down.Tamper = fuzzReplace(at%uint8(len(down)), sealer.seal(t, first), sealer.seal(t, second))
		play := p.OnFrame
		p.OnFrame = func(frame *netcode.Frame[toygame.State]) {
			for _, e := range frame.Entities {
				if far := e.Position.Len(); math.IsNaN(far) || math.IsInf(far, 0) {
					t.Fatalf("drew %+v", e)
				}
			}
			for _, message := range frame.Messages {
				toygame.Chat.Open(message)
			}
			play(frame)
		}
		script.Run(toygame.ScriptLength + fuzzAftermath)
	})
}

// fuzzSealer gives a snapshot the digest that fits it, as a hostile server would. Otherwise hardly any
// changed entity would get past the decoder.
type fuzzSealer struct {
	layout *delta.Layout
	tables map[wire.Tick]*delta.Table
}

// newFuzzSealer takes the packets of the match as it runs untouched, for their baselines.
func newFuzzSealer(layout *delta.Layout, down [][]byte) *fuzzSealer {
	s := &fuzzSealer{layout, map[wire.Tick]*delta.Table{}}
	for _, packet := range down {
		if header, table, err := s.decode(packet); err == nil {
			s.tables[header.Tick] = table
		}
	}
	return s
}

func (s *fuzzSealer) decode(packet []byte) (header wire.Snapshot, table *delta.Table, err error) {
	if err := new(wire.Decoder).Snapshot(packet, &header); err != nil {
		return header, nil, err
	}
	var baseline []*delta.Row
	if base := s.tables[header.Baseline]; base != nil {
		baseline = delta.Baseline(nil, base, nil)
	}
	table = new(delta.Table)
	return header, table, new(delta.Decoder).Entities(s.layout, &header, baseline, table)
}

// seal works the digest out as docs/protocol.md says.
func (s *fuzzSealer) seal(t *testing.T, packet []byte) []byte {
	header, table, err := s.decode(packet)
	if !errors.Is(err, delta.ErrDiverged) {
		return packet
	}
	const prime = 0x100000001b3
	var total uint64
	for _, row := range table.Rows {
		hash, sum := uint64(row.ID), uint32(0)
		for _, tick := range []wire.Tick{row.Sampled, row.Born, row.Since, row.Gone} {
			hash = hash*prime + uint64(tick)
		}
		for _, v := range row.Values {
			sum = sum*31 + uint32(v)
		}
		total = (total + hash*prime + uint64(sum)) * prime
	}
	header.Digest = uint16((total ^ total>>32) * 0x9E3779B97F4A7C15 >> 48)
	packet = new(wire.Encoder).Snapshot(&header)
	if _, _, err := s.decode(packet); errors.Is(err, delta.ErrDiverged) {
		t.Fatal("the digest is not the specified one")
	}
	return packet
}

func toyLayout() *delta.Layout {
	// The declarations are fixed, and every match checks them.
	state, _ := schema.New((*toygame.State).Fields)
	input, _ := schema.New((*toygame.Input).Fields)
	layout, _ := delta.NewLayout(state, input)
	return layout
}
