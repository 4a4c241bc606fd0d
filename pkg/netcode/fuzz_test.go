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
	layout := toyLayout()
	f.Fuzz(func(t *testing.T, at uint8, first, second []byte) {
		toygame.LimitAllocation(t, fuzzAllocationLimit)
		script := toygame.NewScript(t)
		p := script.Player
		p.Down.Tamper = fuzzReplace(at%uint8(len(down)), fuzzReseal(layout, first), fuzzReseal(layout, second))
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

// fuzzReseal gives a full snapshot the digest that fits it, as a hostile server would. Otherwise
// hardly any changed entity would get past the decoder.
func fuzzReseal(layout *delta.Layout, packet []byte) []byte {
	var d wire.Decoder
	var header wire.Snapshot
	var table delta.Table
	if d.Snapshot(packet, &header) != nil || !errors.Is(new(delta.Decoder).Entities(layout, &header, nil, &table), delta.ErrDiverged) {
		return packet
	}
	header.Baseline = 0
	updates := make([]delta.Update, len(table.Rows))
	for i, row := range table.Rows {
		updates[i] = delta.Update{ID: row.ID, Born: row.Born, Since: row.Since, Gone: row.Gone, Values: row.Values}
	}
	var entities delta.Encoder
	entities.Begin(new(delta.Table), 0)
	entities.Entities(layout, &header, 0, updates, new(delta.Table))
	return new(wire.Encoder).Snapshot(&header)
}

func toyLayout() *delta.Layout {
	// The declarations are fixed, and every match checks them.
	state, _ := schema.New((*toygame.State).Fields)
	input, _ := schema.New((*toygame.Input).Fields)
	layout, _ := delta.NewLayout(state, input)
	return layout
}
