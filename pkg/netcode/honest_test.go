package netcode_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/testkit/race"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
)

var seeds = flag.Int("seeds", race.Fewer(10), "how many random matches each property test plays")

// forgedReasons are those that docs/log.md says an honest client never gets.
var forgedReasons = []lagcomp.Reason{
	lagcomp.UnsentSnapshot, lagcomp.HiddenSnapshot, lagcomp.Backdated, lagcomp.ViewJumped, lagcomp.RestartLimit,
}

func randomClient(r *rand.Rand) netcode.ClientConfig {
	return netcode.ClientConfig{
		AdaptiveDelay: r.IntN(2) == 0, NoEasing: r.IntN(4) == 0, ManualPresent: r.IntN(4) == 0,
		InputDelay: time.Duration(r.IntN(2)*r.IntN(5)) * 30 * ms,
	}
}

// steadyLink is up to 160 ms each way, and loses single packets at most.
func steadyLink(r *rand.Rand, delay time.Duration) netsim.Profile {
	return netsim.Profile{Delay: delay, Jitter: upTo(r, min(delay, 20*ms)), Loss: 0.02 * float64(r.IntN(2)), Duplicate: 0.05, Reorder: true}
}

func TestOnALinkWithNoOutageEveryShotPressAndEffectCountsOnce(t *testing.T) {
	t.Parallel()
	var total netcode.ServerStats
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			m := newMelee(t, seed)
			r := m.random
			m.onShot = func(b *brawler, record *netcode.ShotRecord) {
				if record.Outcome != b.traced[record.Number] {
					t.Fatalf("at %v the shooter saw a %s: %+v", m.Now, b.traced[record.Number], record)
				}
			}
			delays := map[*brawler]time.Duration{}
			for range 3 {
				delay := upTo(r, 90*ms)
				b := m.join(steadyLink(r, delay), randomClient(r))
				delays[b], b.resting = delay, true
			}
			m.Run(time.Second) // so that everyone is there for every effect
			for _, b := range m.brawlers {
				b.resting = false
			}
			for n := range 60 {
				m.Run(upTo(r, 600*ms))
				if m.meddle(); n%5 == 0 {
					b := m.brawlers[r.IntN(3)]
					b.Up.SetProfile(steadyLink(r, delays[b]+upTo(r, 70*ms)))
					b.Down.SetProfile(steadyLink(r, delays[b]+upTo(r, 40*ms)))
				}
			}
			m.settle()

			stats, hops := m.Server.Stats(), 0
			for _, b := range m.brawlers {
				hops += b.hops
			}
			for _, b := range m.brawlers {
				if s := m.Server.World().Avatar(b.id).State; s.Hops != b.hops || s.Waves != b.waves {
					t.Errorf("%d hops and %d waves were pressed, and the server has %+v", b.hops, b.waves, s)
				}
				if b.thuds != hops || b.bangs != stats.Launches || b.noSelf != 0 {
					t.Errorf("player %d saw %d of %d thuds and %d of %d bangs, and %d frames with no avatar", b.id, b.thuds, hops, b.bangs, stats.Launches, b.noSelf)
				}
			}
			total.Hits, total.Launches = total.Hits+stats.Hits, total.Launches+stats.Launches
			total.LateInputs, total.RebuiltMuzzles = total.LateInputs+stats.LateInputs, total.RebuiltMuzzles+stats.RebuiltMuzzles
		})
	}
	t.Logf("%d hits, %d launches, %d late inputs, %d muzzles far from the truth", total.Hits, total.Launches, total.LateInputs, total.RebuiltMuzzles)
	if min(total.Hits, total.Launches, total.LateInputs, total.RebuiltMuzzles) == 0 {
		t.Error("the matches did not test what they should")
	}
}

// upset does one bad thing to a link, a client or the server, and returns when it is over.
func (m *melee) upset(b *brawler) {
	r := m.random
	path := []*netsim.Path{b.Up, b.Down}[r.IntN(2)]
	switch r.IntN(7) {
	case 0:
		path.SetProfile(netsim.Profile{Loss: 1})
		m.Run(upTo(r, 3*time.Second))
	case 1, 2:
		path.SetProfile(netsim.Profile{Delay: upTo(r, 1200*ms), Reorder: r.IntN(2) == 0})
		m.Run(upTo(r, 4*time.Second))
	case 3:
		path.SetProfile(named(m.t, []string{"awful", "wifi", "far"}[r.IntN(3)]))
		m.Run(upTo(r, 6*time.Second))
	case 4:
		stall := upTo(r, 2*time.Second)
		m.Stall(stall)
		m.Run(stall)
	case 5:
		usual := b.FrameTime
		b.FrameTime = upTo(r, 2500*ms)
		m.Run(b.FrameTime + upTo(r, 2*time.Second))
		b.FrameTime = usual
	case 6:
		path.SetProfile(netsim.Profile{Delay: 100 * ms, Jitter: 100 * ms, Loss: 0.3, Burst: 4, Reorder: true})
		m.Run(upTo(r, 4*time.Second))
	}
	path.SetProfile(steadyLink(r, upTo(r, 100*ms)))
}

func TestNoTroubleMakesAnHonestClientLookModified(t *testing.T) {
	t.Parallel()
	reasons, restarts := map[lagcomp.Reason]int{}, 0
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			m := newMelee(t, seed)
			r := m.random
			var calmAt time.Duration
			m.onShot = func(b *brawler, record *netcode.ShotRecord) {
				reasons[record.Reason]++
				switch fired := b.firedAt[record.Number]; {
				case record.Outcome == b.traced[record.Number]:
				case record.Outcome != lagcomp.Refused, slices.Contains(forgedReasons, record.Reason):
					t.Fatalf("at %v the shooter saw a %s: %+v", m.Now, b.traced[record.Number], record)
				case calmAt != 0 && fired > calmAt+5*time.Second:
					t.Fatalf("%v after the trouble ended: %+v", fired-calmAt, record)
				}
			}
			for range 2 {
				m.join(steadyLink(r, upTo(r, 100*ms)), randomClient(r))
			}
			for range 12 {
				m.Run(upTo(r, time.Second))
				m.meddle()
				m.upset(m.brawlers[r.IntN(2)])
			}
			calmAt = m.Now
			m.Run(8 * time.Second)
			m.settle()
			for _, b := range m.brawlers {
				if restarts += b.Stats().Restarts; b.Stats().OpenShots != 0 || m.Server.World().Avatar(b.id).State.Hops > b.hops {
					t.Errorf("%d hops were pressed: %+v, %+v", b.hops, m.Server.World().Avatar(b.id).State, b.Stats())
				}
			}
		})
	}
	t.Logf("%v; %d restarts", reasons, restarts)
	if reasons[lagcomp.TooOld] == 0 || reasons[lagcomp.Struck] < reasons[lagcomp.TooOld]/2 || restarts == 0 {
		t.Error("the matches did not test what they should")
	}
}
