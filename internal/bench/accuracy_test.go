package bench

import (
	"cmp"
	"math"
	"testing"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/internal/arena/bot"
	"github.com/hindsight/hindsight/internal/testkit/race"
	"github.com/hindsight/hindsight/pkg/netsim"
)

func mustRun(t *testing.T, a Accuracy) AccuracyResult {
	t.Helper()
	r, err := a.Run()
	if err != nil {
		t.Fatal(err)
	}
	loss := a.Profile.Loss
	if outages := a.Profile.Outages; outages.Every > 0 {
		loss += float64(outages.Longest) / float64(outages.Every)
	}
	if r.Unanswered != 0 || math.Abs(r.PacketLoss-loss) > loss*0.6 {
		t.Errorf("%d shots had no single verdict, and the link lost %.4f of its packets", r.Unanswered, r.PacketLoss)
	}
	return r
}

func wantExact(t *testing.T, r AccuracyResult, mostRefused float64) {
	t.Helper()
	if r.Misses != 0 || r.Astray != 0 || r.WorstError > 1e-9 || float64(r.Refused) > mostRefused*float64(r.Shots) {
		t.Errorf("%+v", r)
	}
}

func mostRefused(profile netsim.Profile) float64 {
	return cmp.Or(map[string]float64{"awful": 0.02, "wifi": 0.005, "far": 0.03}[profile.Name], 0.001)
}

func TestAHundredThousandPerfectShotsLandWhereTheyWereAimed(t *testing.T) {
	for _, profile := range netsim.Profiles() {
		t.Run(profile.Name, func(t *testing.T) {
			t.Parallel()
			r := mustRun(t, Accuracy{Profile: profile, Arena: arena.Options{Trace: Brawl(5)}, Kind: bot.Perfect, Bots: 2, Shots: race.Fewer(12_500), FrameRate: 40, Seed: 1})
			wantExact(t, r, mostRefused(profile))
			if r.PresentHits > r.Hits/2 || profile.Name == "awful" && r.TimestampHits > r.Hits*99/100 {
				t.Errorf("the other methods did too well for this to be a test: %+v", r)
			}
		})
	}
}

func TestEveryBodyPartIsHitAsDrawnAmongCoverCrouchesAndJumps(t *testing.T) {
	for _, profile := range netsim.Profiles() {
		t.Run(profile.Name, func(t *testing.T) {
			t.Parallel()
			wantExact(t, mustRun(t, Accuracy{
				Profile: profile, Arena: arena.Options{NPCs: 6}, Kind: bot.Perfect, Parts: []string{"head", "torso", "arm", "leg"},
				Bots: 3, Shots: race.Fewer(3000), Seed: 2,
			}), mostRefused(profile))
		})
	}
}

func TestWideBotsNeverHit(t *testing.T) {
	for _, profile := range netsim.Profiles()[2:5] {
		r := mustRun(t, Accuracy{Profile: profile, Arena: arena.Options{Trace: Brawl(5)}, Kind: bot.Wide, Bots: 2, Shots: race.Fewer(2000), Seed: 3})
		if r.Hits != 0 || r.Misses < race.Fewer(1800) {
			t.Errorf("%+v", r)
		}
	}
}

func TestShotsAtEntitiesThatTheBudgetSkippedAreExact(t *testing.T) {
	t.Parallel()
	awful, _ := netsim.ProfileNamed("awful")
	r := mustRun(t, Accuracy{Profile: awful, Arena: arena.Options{NPCs: 200}, Kind: bot.Perfect, Bots: 1, Shots: race.Fewer(1000), FrameRate: 30, Budget: 280, Seed: 4})
	if wantExact(t, r, 0.06); r.Deferred == 0 {
		t.Error("the budget skipped nothing")
	}
}

func TestTheWireBenchmarkDecodesWhatItSent(t *testing.T) {
	r, err := Wire(Brawl(5))
	if err != nil || r.BytesPerEntity < 1 || r.BytesPerEntity > 6 || r.LargestHeader > 24 || r.MsgpackArray < 25 {
		t.Errorf("%+v, %v", r, err)
	}
}
