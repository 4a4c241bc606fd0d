package pace

import (
	"slices"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/transport/internal/session"
	"github.com/hindsight/hindsight/pkg/wire"
)

const ms, tick = time.Millisecond, 50 * time.Millisecond

// rig is a sender with no congestion window, on a simulated link. Every packet is answered at once.
type rig struct {
	*testing.T
	*Controller
	out, back *netsim.Link[time.Duration] // both carry the time of sending
	now       time.Duration
	path      session.Path
	newest    time.Duration

	snapshot int  // the size that the game would like
	bulk     bool // messages are waiting
}

func named(t *testing.T, name string) netsim.Profile {
	p, err := netsim.ProfileNamed(name)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func newRig(t *testing.T, p netsim.Profile) *rig {
	r := &rig{T: t, out: netsim.NewLink[time.Duration](p, 1), back: netsim.NewLink[time.Duration](p, 2), snapshot: wire.MaxDatagram}
	r.path.RTT = 2 * p.Delay
	if p.Bandwidth > 0 {
		r.path.RTT += 2400 * time.Second / time.Duration(p.Bandwidth) // the handshake
	}
	r.path.SmoothedRTT = r.path.RTT
	r.Controller = New(0, tick, r.path)
	return r
}

func (r *rig) setProfile(p netsim.Profile) {
	r.out.SetProfile(p)
	r.back.SetProfile(p)
}

func (r *rig) send(size int) {
	r.path.Sent.Packets++
	r.path.Sent.Bytes += size + headers - ipHeaders
	r.out.Send(r.now, size+headers, r.now)
}

// result has bytes a second.
type result struct {
	snapshots, messages int
	worstRTT            time.Duration
}

func (r *rig) run(d time.Duration) (got result) {
	rtts := []time.Duration{0}
	for end := r.now + d; r.now < end; r.now += ms {
		for sent, _, ok := r.out.Receive(r.now); ok; sent, _, ok = r.out.Receive(r.now) {
			r.back.Send(r.now, headers, sent)
		}
		for sent, _, ok := r.back.Receive(r.now); ok; sent, _, ok = r.back.Receive(r.now) {
			if sent >= r.newest {
				r.newest, r.path.RTT, r.path.Answers = sent, r.now-sent, r.path.Answers+1
				rtts = append(rtts, r.path.RTT)
			}
		}
		if r.bulk || r.now%tick == 0 {
			r.Observe(r.now, r.path)
		}
		if size := min(r.Budget(), r.snapshot); r.now%tick == 0 && size > 0 {
			r.NoteLatest()
			r.send(size)
			got.snapshots += size
		}
		for piece := r.Piece(); r.bulk && r.Wait(piece) == 0; got.messages += piece {
			r.Spend(piece)
			r.send(piece)
		}
	}
	got = result{got.snapshots * 1000 / int(d/ms), got.messages * 1000 / int(d/ms), slices.Max(rtts)}
	r.Logf("until %v: %d B/s of snapshots, %d of messages, round trips up to %v", r.now, got.snapshots, got.messages, got.worstRTT)
	return got
}

func (r *rig) want(what string, holds bool) {
	r.Helper()
	if !holds {
		r.Error("it is not so that " + what)
	}
}

const fullRate = wire.MaxDatagram * int(time.Second/tick)

func TestANarrowLinkIsUsedAndNotQueuedWithNoWindowToGoBy(t *testing.T) {
	for _, bandwidth := range []int{8000, 16_000} {
		link := named(t, "narrow")
		link.Bandwidth = bandwidth
		r := newRig(t, link)
		r.run(4 * time.Second)
		got := r.run(2 * time.Minute)
		r.want("the round trip stays under 200 ms", got.worstRTT < 200*ms)
		r.want("most of the link is used", got.snapshots > bandwidth*6/10)
		r.want("its limit was met", r.Backoffs() > 0)
	}
}

func TestJitterStallsAndLossAreNotTakenForAQueue(t *testing.T) {
	for _, name := range []string{"lan", "broadband", "reference", "mobile", "awful", "wifi", "far"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, named(t, name))
			r.run(5 * time.Second)
			r.want("snapshots are all but full", r.run(5*time.Minute).snapshots > fullRate*95/100)
			stats := r.out.Stats()
			r.want("the link was impaired", (stats.Lost > 0) == (named(t, name).Loss > 0) && (stats.Stalled > 0) == (name == "wifi"))
		})
	}
}

func TestALongerRouteIsNotTakenForAQueueForLong(t *testing.T) {
	for _, longer := range []time.Duration{22 * ms, 60 * ms, 400 * ms} {
		r := newRig(t, netsim.Profile{Delay: 20 * ms})
		r.run(5 * time.Second)
		r.setProfile(netsim.Profile{Delay: 20*ms + longer})
		r.run(10 * time.Second)
		r.want("it was tested by backing off", r.Backoffs() > 0)
		r.want("snapshots are full again", r.run(10*time.Second).snapshots == fullRate)
		r.want("the floor is the new one", r.limit.delay.floor == 2*(20*ms+longer))
	}
}

func TestMessagesGetTheRestOfALinkAndAShareOfAFullOne(t *testing.T) {
	r := newRig(t, netsim.Profile{Delay: 20 * ms, Bandwidth: 250_000})
	r.bulk = true
	r.run(4 * time.Second)
	got := r.run(30 * time.Second)
	r.want("both flow, with a short queue", got.snapshots == fullRate && got.messages > 160_000 && got.worstRTT < 150*ms)

	r.setProfile(named(t, "narrow"))
	r.want("narrowing made a queue", r.run(10*time.Second).worstRTT > time.Second)
	got = r.run(30 * time.Second)
	r.want("snapshots come first", got.snapshots > 2*got.messages && got.messages > 1500 && got.worstRTT < 200*ms)
}

func TestARateThatIsNotUsedDoesNotGrow(t *testing.T) {
	r := newRig(t, named(t, "reference"))
	r.snapshot = 50
	before := r.Rate()
	r.run(time.Minute)
	r.want("the rate is as it began", r.Rate() == before)
}

func TestAnOutageIsMetWithATrickleAndBoundedMemory(t *testing.T) {
	r := newRig(t, named(t, "broadband"))
	r.run(5 * time.Second)
	r.setProfile(netsim.Profile{Loss: 1})
	r.run(time.Second)
	got := r.run(time.Minute)
	r.want("little is sent", r.Silent() && got.snapshots > 0 && got.snapshots < leastRate && len(r.flight.marks) <= mostMarks)
	r.setProfile(named(t, "broadband"))
	r.run(300 * ms)
	r.want("snapshots are full at once", r.run(time.Second).snapshots == fullRate)
}
