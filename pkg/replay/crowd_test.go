package replay_test

import (
	"hash/crc32"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/replay"
)

func TestACrowdIsSentAndRecordedAlikeOnOneCoreAndOnMany(t *testing.T) {
	t.Parallel()
	play := func(run func([]func())) (sent uint32, stats netcode.ServerStats) {
		game := rink(9, 4)
		s, drawn := record(t, game, netcode.ServerConfig{}, 9), map[time.Duration][]netcode.Drawn[skater]{}
		s.Server.SpreadWith(run)
		var crowd []*netsim.Player[skater, keys]
		for n := range 132 {
			crowd = append(crowd, s.join("broadband", 20+n, nil))
			crowd[n].FrameTime = 200 * time.Millisecond
			crowd[n].Down.Tamper = func(_ time.Duration, packet []byte) []byte {
				sent = crc32.Update(sent, crc32.IEEETable, packet)
				return packet
			}
		}
		s.Run(time.Second / 2)
		last := s.join("mobile", 10, func(f *frame, _ uint32) { drawn[f.Time] = past(f) })
		s.Run(time.Second / 2)
		// A newcomer takes the place that this leaves in the first group.
		s.Leave(crowd[3])
		s.join("reference", 10, nil)
		s.Server.SetSnapshotBudget(last.Welcome().Player, 300)
		s.Run(time.Second)

		r, frames := s.finish(), 0
		player := assettest.Must(replay.NewPlayer(r, game))
		for m := range r.Moments(last.Welcome().Player) {
			// A rider is only near where it was drawn, since its raft was predicted.
			same := func(a, b netcode.Drawn[skater]) bool { return a == b || a.State.On != 0 && a.ID == b.ID }
			if frames++; !slices.EqualFunc(past(player.Show(m)), drawn[m.Drawn], same) {
				t.Fatalf("the frame at %v is not played back as it was drawn", m.Drawn)
			}
		}
		if stats = s.Server.Stats(); frames < 10 || stats.DeferredEntities == 0 || last.Stats().BadPackets > 0 || last.Stats().Loss == 0 {
			t.Errorf("%d frames; %+v; %+v", frames, stats, last.Stats())
		}
		return sent, stats
	}

	alone, aloneStats := play(func(jobs []func()) {
		for _, job := range slices.Backward(jobs) {
			job()
		}
	})
	spread := 0
	together, togetherStats := play(func(jobs []func()) {
		var all sync.WaitGroup
		for _, job := range jobs {
			all.Go(job)
		}
		all.Wait()
		spread++
	})
	if spread < 30 || aloneStats != togetherStats || alone != together {
		t.Errorf("%d ticks were spread; what was sent sums to %x and %x;\n%+v\n%+v", spread, alone, together, aloneStats, togetherStats)
	}
}
