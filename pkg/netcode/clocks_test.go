package netcode_test

import (
	"slices"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

// watchDelay fails if render time goes back, and keeps how far behind the server it is.
func watchDelay(r *rig, p *player) (behind *time.Duration, notices *[]netcode.Notice) {
	behind, notices = new(time.Duration), new([]netcode.Notice)
	var last time.Duration
	p.OnFrame = func(f *frame) {
		if f.Time < last {
			r.t.Fatalf("render time went back from %v to %v", last, f.Time)
		}
		last, *behind, *notices = f.Time, r.Now-f.Time, append(*notices, f.Notices...)
	}
	return behind, notices
}

func wantDelay(t *testing.T, when string, got, want time.Duration) {
	t.Helper()
	if (got - want).Abs() > 5*ms {
		t.Errorf("%s: drawing %v behind the server, want %v", when, got, want)
	}
}

func TestRenderTimeRidesOutSlowFrames(t *testing.T) {
	r := defaultRig(t)
	p := r.join(roundTrip(100 * ms))
	behind, notices := watchDelay(r, p)
	p.FrameTime = time.Second
	r.Run(3 * time.Second)
	p.FrameTime = time.Second / 60
	r.Run(1100 * ms)
	wantDelay(t, "after 1 fps", *behind, 150*ms)
	if s := p.Stats(); s.CoastedFrames != 0 || len(*notices) != 0 {
		t.Errorf("%d frames coasted, and the notices were %v", s.CoastedFrames, *notices)
	}
}

func TestRenderTimeFollowsLatencyUpAndDownWithoutOvershoot(t *testing.T) {
	r := defaultRig(t)
	p := r.join(roundTrip(100 * ms))
	behind, notices := watchDelay(r, p)
	p.SetProfile(roundTrip(300 * ms))
	r.Run(6 * time.Second)
	wantDelay(t, "after the step up", *behind, 250*ms)
	coasted := p.Stats().CoastedFrames
	if coasted == 0 {
		t.Error("the step up never emptied the buffer")
	}
	*notices = nil // the own timeline has jumped, to get inputs there in time
	p.SetProfile(roundTrip(100 * ms))
	r.Run(6 * time.Second)
	wantDelay(t, "after the step down", *behind, 150*ms)
	if p.Stats().CoastedFrames != coasted || slices.Contains(*notices, netcode.Restarted) {
		t.Errorf("catching up coasted %d frames; notices %v", p.Stats().CoastedFrames-coasted, *notices)
	}
}

func TestADiscontinuityRestartsTheTimelineAndShotsLandAgain(t *testing.T) {
	r := newRig(t, circling(ballGame(), 4), netcode.ServerConfig{MaxRewind: 2 * time.Second})
	target := r.spawn(ball{Life: 1})
	p := r.join(roundTrip(50 * ms))
	behind, notices := watchDelay(r, p)
	for _, delay := range []time.Duration{600 * ms, 25 * ms} {
		*notices = nil
		p.Down.SetProfile(roundTrip(2 * delay))
		r.Run(4 * time.Second)
		wantDelay(t, "after the jump", *behind, delay+100*ms)
		if !slices.Equal(*notices, []netcode.Notice{netcode.Restarted}) {
			t.Errorf("at %v the notices were %v, want one restart", delay, *notices)
		}
		r.shootAt(p, target.ID())
		r.expect(lagcomp.Struck)
	}
}

func TestAnHourOfDriftAndAServerStall(t *testing.T) {
	t.Parallel()
	for _, drift := range []float64{0.001, -0.001} {
		r := defaultRig(t)
		p := r.joinWith(named(t, "reference"), netcode.ClientConfig{})
		p.Drift, p.FrameTime = drift, time.Second/20
		r.Run(5 * time.Second)
		behind, _ := watchDelay(r, p)
		for second := range 3600 {
			if second == 1800 {
				r.Stall(2 * time.Second)
			}
			if r.Run(time.Second); (*behind - 195*ms).Abs() > tick/2 {
				t.Fatalf("drift %v, second %d: drawing %v behind the server", drift, second, *behind)
			}
		}
		if got := p.Stats().Drift; !near(got, -drift, 0.0004) {
			t.Errorf("the server's clock is measured at %v from ours, want %v", got, -drift)
		}
		if skipped := r.Server.Stats().SkippedTicks; skipped < 30 {
			t.Errorf("the stall skipped only %d ticks", skipped)
		}
	}
}

// duel returns where each shot found its target. It is long enough for the 7-bit counters to wrap.
func duel(t *testing.T, uptime time.Duration) (places []vec) {
	r := newRig(t, circling(ballGame(), 6), netcode.ServerConfig{})
	r.Now = uptime + tick
	r.Run(0)
	target := r.spawn(ball{Life: 1})
	p := r.join(named(t, "mobile"))
	for n := range 200 {
		p.Input.X = float64(n/5%2*2 - 1)
		r.shootAt(p, target.ID())
		r.Run(130 * ms)
	}
	for _, record := range r.expect(slices.Repeat([]lagcomp.Reason{lagcomp.Struck}, 200)...) {
		places = append(places, record.TargetPos, record.Origin)
	}
	return places
}

func TestTheSameDuelAtAnyUptime(t *testing.T) {
	want := duel(t, 0)
	// The last crosses 2^32 ticks, where the tick outgrows a msgpack uint32.
	for _, uptime := range []time.Duration{24 * time.Hour, 60 * 24 * time.Hour, (1<<32 - 300) * tick} {
		if got := duel(t, uptime); !slices.Equal(got, want) {
			t.Errorf("after %v up the duel went differently", uptime)
		}
	}
}

func TestShotsLandAcrossTheWrapOfThePacketSequence(t *testing.T) {
	r := newRig(t, circling(ballGame(), 6), netcode.ServerConfig{})
	target := r.spawn(ball{Life: 1})
	p := r.joinWith(roundTrip(100*ms), netcode.ClientConfig{})
	// A multiple of 2^16, so that the echo still matches while the 32-bit sequence wraps with it.
	r.rewriteInputs(p, func(in *wire.Input) { in.Sequence -= 1 << 16 })
	p.FrameTime = tick
	r.Run(time.Duration(1<<16-400) * tick)
	for range 100 {
		r.shootAt(p, target.ID())
		r.Run(200 * ms)
	}
	r.expect(slices.Repeat([]lagcomp.Reason{lagcomp.Struck}, 100)...)
	if s := p.Stats(); (s.RTT-100*ms).Abs() > 2*ms || s.UplinkLoss > 0.001 || r.Server.Stats().StalePackets != 0 {
		t.Errorf("after the wrap: %+v, server %+v", s, r.Server.Stats())
	}
}

func TestEveryTickRateAndSnapshotInterval(t *testing.T) {
	for _, config := range []netcode.ServerConfig{{TickRate: 10}, {TickRate: 60, SnapshotEvery: 3}, {TickRate: 128}, {SnapshotEvery: 2}} {
		config.MaxRewind = 700 * ms
		r := newRig(t, circling(ballGame(), 6), config)
		target := r.spawn(ball{Life: 1})
		p := r.join(named(t, "mobile"))
		for n := range 40 {
			p.Input.X = float64(n/3%2*2 - 1)
			r.shootAt(p, target.ID())
			r.Run(130 * ms)
		}
		r.expect(slices.Repeat([]lagcomp.Reason{lagcomp.Struck}, 40)...)
		if p.Down.Stats().Lost == 0 {
			t.Error("the link lost nothing")
		}
	}
}

func TestAdaptiveDelayFitsTheLink(t *testing.T) {
	for link, want := range map[string]struct{ least, most time.Duration }{
		"lan": {50 * ms, 65 * ms}, "mobile": {100 * ms, 125 * ms}, "awful": {100 * ms, 200 * ms},
	} {
		r := defaultRig(t)
		profile := named(t, link)
		p := r.joinWith(profile, netcode.ClientConfig{AdaptiveDelay: true})
		r.Run(20 * time.Second)
		behind, _ := watchDelay(r, p)
		var sum time.Duration
		for range 600 {
			r.Run(time.Second)
			sum += *behind - profile.Delay
		}
		if mean := sum / 600; mean < want.least || mean > want.most {
			t.Errorf("%s: the mean delay is %v, want %v to %v", link, mean, want.least, want.most)
		}
		if s := p.Stats(); link != "awful" && s.CoastedFrames*200 > s.Frames {
			t.Errorf("%s: %d of %d frames coasted", link, s.CoastedFrames, s.Frames)
		}
	}
}

func TestTheInputMarginGivesWayToTheRewindLimit(t *testing.T) {
	r := defaultRig(t)
	target := r.spawn(ball{Life: 1})
	p := r.join(roundTrip(240 * ms))
	// A hiccup every two seconds, which a margin of 200 ms would cover.
	for range 10 {
		p.Up.SetProfile(roundTrip(640 * ms))
		r.Run(2 * tick)
		p.Up.SetProfile(roundTrip(240 * ms))
		r.Run(time.Second)
		r.shootAt(p, target.ID())
		r.Run(time.Second)
	}
	if r.expect(slices.Repeat([]lagcomp.Reason{lagcomp.Struck}, 10)...); r.Server.Stats().LateInputs == 0 {
		t.Error("no input was late")
	}
}

func TestHeavyLossOnASlowLinkTakesALittleFromTheRenderDelay(t *testing.T) {
	lossy := named(t, "awful")
	lossy.Delay, lossy.Jitter = 20*ms, 0
	for link, want := range map[netsim.Profile]time.Duration{named(t, "awful"): 75 * ms, named(t, "reference"): 100 * ms, lossy: 100 * ms} {
		r := defaultRig(t)
		p, least := r.join(link), time.Hour
		p.OnFrame = func(*frame) { least = min(least, p.Stats().RenderDelay) }
		if r.Run(30 * time.Second); least != want || link.Loss > 0 && p.Stats().Loss == 0 {
			t.Errorf("with %v of delay and %v of loss, the render delay fell to %v", link.Delay, link.Loss, least)
		}
	}
}
