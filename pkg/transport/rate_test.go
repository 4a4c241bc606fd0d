//go:build !js

package transport

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/testkit/race"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

const ms = time.Millisecond

var blip = netcode.NewMessage("blip", netcode.Unreliable, declareNote)

// skipIfSlow is for long plays among a crowd. Shorter ones run the same goroutines.
func skipIfSlow(t *testing.T) {
	if race.Enabled {
		t.Skip("takes too long under the race detector")
	}
}

func narrowed(t testing.TB, kbits int) netsim.Profile {
	p := profile(t, "narrow")
	p.Bandwidth = kbits * 1000 / 8
	return p
}

type durations []time.Duration

// at returns a percentile.
func (d durations) at(percent int) time.Duration {
	if len(d) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(d))[(len(d)-1)*percent/100]
}

func (d durations) String() string {
	return fmt.Sprintf("%d/%d/%d ms", d.at(50).Milliseconds(), d.at(99).Milliseconds(), d.at(100).Milliseconds())
}

// bout is what a player saw while shooting five times a second. Times print as median/99%/longest.
type bout struct {
	Shots, Refused           int
	Snapshots, SnapshotBytes int // the mean size
	Coasted, SentBytes       int
	RTT, Verdicts            durations
	Up, Down                 durations // packets' times on the link
	Ages                     durations // of snapshots as they arrived, from their tick
}

// fight plays for a time, or until done if there is one.
func (l *lab) fight(p *player, d time.Duration, done ...func() bool) (b bout) {
	before, sent := p.Stats(), p.link.out.progress().path.Sent.Bytes
	p.socket.Transits()
	for frame, end := 0, time.Now().Add(d); time.Now().Before(end) && (done == nil || !done[0]()); frame++ {
		time.Sleep(frameTime)
		for range len(p.link.in.datagrams) {
			packet, s := <-p.link.in.datagrams, wire.Snapshot{}
			if p.link.in.datagrams <- packet; wire.KindOf(packet.data) == wire.KindSnapshot && new(wire.Decoder).Snapshot(packet.data, &s) == nil {
				b.Ages = append(b.Ages, packet.at.Sub(l.opened)-time.Duration(s.Tick)*time.Duration(p.Welcome().Terms.Period))
				b.SnapshotBytes += len(packet.data)
			}
		}
		p.update()
		b.RTT = append(b.RTT, p.Stats().RTT)
		for _, v := range p.frame.Verdicts {
			b.Verdicts = append(b.Verdicts, time.Since(p.firedAt[v.Shot]))
			if b.Shots++; v.Outcome == lagcomp.Refused {
				b.Refused++
			}
		}
		if frame%8 == 0 {
			p.shoot()
		}
	}
	equal(l, "error", p.err, nil)
	b.Snapshots, b.SnapshotBytes = len(b.Ages), b.SnapshotBytes/max(len(b.Ages), 1)
	b.Coasted, b.SentBytes = p.Stats().CoastedFrames-before.CoastedFrames, p.link.out.progress().path.Sent.Bytes-sent
	b.Up, b.Down = p.socket.Transits()
	return b
}

// want logs a bout, and fails unless all that is said of it holds.
func (l *lab) want(what string, b bout, holds ...bool) {
	l.Helper()
	l.Logf("%s: %+v", what, b)
	if at := slices.Index(holds, false); at >= 0 {
		l.Errorf("%s: condition %d does not hold", what, at+1)
	}
}

func (l *lab) joinOver(link netsim.Profile) *player {
	return l.join(ClientConfig{Conn: l.socketAt("10.0.0.2", link)})
}

// sending has the server send every player what the function gives, on each tick while the switch is on.
func (l *lab) sending(send func(to netcode.Outbox, tick wire.Tick)) (on *atomic.Bool) {
	on, alter := new(atomic.Bool), l.alter
	l.alter = func(game *netcode.Game[walker, stride]) {
		if alter != nil {
			alter(game)
		}
		rules := game.Rules
		game.Rules = func(w *netcode.World[walker]) {
			if rules != nil {
				rules(w)
			}
			if on.Load() {
				send(w.To(1), w.Tick())
			}
		}
	}
	return on
}

func TestSnapshotsThinOutOnANarrowLinkAndNoQueueForms(t *testing.T) {
	skipIfSlow(t)
	for _, kbits := range []int{128, 64} {
		t.Run(fmt.Sprint(kbits), func(t *testing.T) {
			inLab(t, func(l *lab) {
				l.alter = crowd(400)
				l.start(ServerConfig{})
				link := narrowed(l, kbits)
				p := l.joinOver(link)
				b := l.fight(p, 6*time.Second)
				l.want("joining", b, b.Down.at(100) < 900*ms)
				b = l.fight(p, time.Minute)
				used := b.Snapshots * b.SnapshotBytes / 60
				l.want("playing", b, b.RTT.at(100) < 200*ms, b.Down.at(99) < 170*ms, b.Refused == 0, b.Shots > 290, b.Snapshots > 1150,
					used > link.Bandwidth*4/10, l.Stats().DeferredEntities > 0, l.Stats().Backoffs > 0)
			})
		})
	}
}

func TestALinkThatNarrowsInMidMatchIsFollowedDownAndUpAgain(t *testing.T) {
	skipIfSlow(t)
	inLab(t, func(l *lab) {
		l.alter = crowd(400)
		l.start(ServerConfig{})
		wide := netsim.Profile{Delay: 20 * ms}
		p := l.joinOver(wide)
		l.fight(p, 3*time.Second)
		b := l.fight(p, 5*time.Second)
		l.want("wide", b, b.SnapshotBytes > 1000)
		p.socket.SetProfile(narrowed(l, 128))
		b = l.fight(p, 2*time.Second)
		l.want("narrowing", b, b.Down.at(100) > 120*ms, b.RTT.at(100) < 200*ms, b.Refused == 0)
		b = l.fight(p, 30*time.Second)
		l.want("narrow", b, b.RTT.at(100) < 200*ms, b.Refused == 0, b.SnapshotBytes > 400, b.SnapshotBytes < 750)
		p.socket.SetProfile(wide)
		l.fight(p, 12*time.Second)
		b = l.fight(p, 2*time.Second)
		l.want("wide again", b, b.SnapshotBytes > 1000)
	})
}

func TestSnapshotsGrowBackAfterLoss(t *testing.T) {
	inLab(t, func(l *lab) {
		l.alter = crowd(300)
		l.start(ServerConfig{Match: netcode.ServerConfig{TickRate: 60}})
		clean := profile(l, "reference")
		p := l.joinOver(clean)
		l.fight(p, 3*time.Second)
		full := l.fight(p, time.Second)
		l.want("before", full, full.SnapshotBytes > 1000)
		lossy := clean
		lossy.Loss = 0.05
		p.socket.SetProfile(lossy)
		l.fight(p, 8*time.Second)
		b := l.fight(p, 2*time.Second)
		l.want("lossy", b, b.SnapshotBytes < full.SnapshotBytes*3/4)
		p.socket.SetProfile(clean)
		l.fight(p, 9*time.Second)
		b = l.fight(p, time.Second)
		l.want("10 s later", b, b.SnapshotBytes > full.SnapshotBytes*95/100, b.Snapshots >= 58)
	})
}

func TestAMegabyteOfMessagesIsQuickAndDelaysNoSnapshot(t *testing.T) {
	for _, loss := range []float64{0, 0.1} {
		t.Run(fmt.Sprint("after a loss of ", loss), func(t *testing.T) {
			inLab(t, func(l *lab) {
				const count = 64
				l.command = func(w *netcode.World[walker], from netcode.Player, _ string) {
					for n := range count {
						_ = inOrder.Send(w.To(from.ID), note{n, strings.Repeat("x", 15_625)})
					}
				}
				l.start(ServerConfig{})
				clean := profile(l, "reference")
				p, earlier := l.joinOver(clean), clean
				earlier.Loss = loss
				p.socket.SetProfile(earlier)
				l.fight(p, 20*time.Second)
				p.socket.SetProfile(clean)
				if l.fight(p, time.Second); loss > 0 {
					l.wantImpaired(p)
				}
				began := time.Now()
				l.send(p, inOrder, note{})
				b := l.fight(p, time.Minute, func() bool { return len(p.received[inOrder]) == count })
				took := time.Since(began)
				l.want(fmt.Sprint("in ", took), b, took < 8*time.Second, b.Ages.at(95) <= clean.Delay+clean.Jitter, b.Ages.at(100) < clean.Delay+clean.Jitter+50*ms,

					b.Snapshots >= int(took/(50*ms))-2, b.Refused == 0, b.Verdicts.at(100) < 400*ms)
			})
		})
	}
}

func TestUnreliableMessagesThatDoNotFitAreDroppedAndCounted(t *testing.T) {
	for _, name := range []string{"mobile", "narrow", "reference"} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				on := l.sending(func(to netcode.Outbox, _ wire.Tick) {
					for range 3 {
						_ = blip.Send(to, note{Text: strings.Repeat("x", 1000)})
					}
				})
				l.start(ServerConfig{})
				p := l.joinOver(profile(l, name))
				l.fight(p, 3*time.Second)
				on.Store(true)
				b := l.fight(p, time.Minute)
				on.Store(false)
				l.play(2 * time.Second)
				_, in, _ := p.socket.Links()
				const sent = 3 * 20 * 60
				dropped, missing := l.Stats().DroppedPackets, sent-p.blips
				l.want(fmt.Sprintf("%d arrived and %d were dropped", p.blips, dropped), b,
					b.Refused == 0, b.Ages.at(95) < 150*ms, b.Snapshots > 1050, p.blips > 200,
					missing >= dropped-5, missing <= dropped+in.Lost, (dropped > sent/20) == (name != "reference"))
			})
		})
	}
}

func TestVerdictsDoNotWaitForGameMessages(t *testing.T) {
	for protocol, waits := range map[int]bool{wire.Version: true, wire.LatestVersion: false} {
		t.Run(fmt.Sprint("protocol ", protocol), func(t *testing.T) {
			inLab(t, func(l *lab) {
				on := l.sending(func(to netcode.Outbox, tick wire.Tick) {
					if tick%100 == 0 {
						_ = inOrder.Send(to, note{Text: strings.Repeat("x", 16000)})
					}
				})
				l.start(ServerConfig{})
				p := l.join(ClientConfig{Conn: l.socketAt("10.0.0.2", profile(l, "mobile")), Play: netcode.ClientConfig{Protocol: protocol}})
				l.fight(p, 3*time.Second)
				l.want("no messages", l.fight(p, time.Minute))
				on.Store(true)
				b := l.fight(p, time.Minute)
				l.wantImpaired(p)
				// A verdict that is lost takes another round trip, whatever else is sent.
				l.want(fmt.Sprint("messages, 90% within ", b.Verdicts.at(90)), b, len(p.received[inOrder]) >= 11, (b.Verdicts.at(90) > 500*ms) == waits, b.Shots > 280)
			})
		})
	}
}

func TestAStallOnANarrowLinkIsOverWithinThreeSeconds(t *testing.T) {
	for _, kbits := range []int{128, 64} {
		t.Run(fmt.Sprint(kbits), func(t *testing.T) {
			inLab(t, func(l *lab) {
				l.alter = crowd(400)
				l.start(ServerConfig{})
				p := l.joinOver(narrowed(l, kbits))
				l.fight(p, 10*time.Second)
				usual := l.fight(p, 5*time.Second)
				l.want("before", usual)
				p.socket.Stall(2 * time.Second)
				b := l.fight(p, (2+3)*time.Second)
				l.want("the stall and 3 s", b, b.Down.at(100) > 1900*ms, b.SentBytes < 2*usual.SentBytes)
				b = l.fight(p, 5*time.Second)
				l.want("after", b, b.Up.at(100)+b.Down.at(100) < 250*ms, b.Refused == 0, b.Shots >= 24, b.Snapshots > 90, b.SentBytes < 2*usual.SentBytes)
			})
		})
	}
}

func TestSnapshotsResumeSoonAfterAnOutage(t *testing.T) {
	skipIfSlow(t)
	for _, name := range []string{"broadband", "mobile"} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				l.alter = crowd(300)
				l.start(ServerConfig{Match: netcode.ServerConfig{TickRate: 60}})
				link := profile(l, name)
				p := l.joinOver(link)
				var late durations
				for outage := 500 * ms; outage < 7*time.Second; outage += 700 * ms {
					l.fight(p, 4*time.Second)
					p.socket.SetProfile(netsim.Profile{Loss: 1})
					l.fight(p, 200*ms)
					equal(l, "snapshots in the outage", l.fight(p, outage-200*ms).Snapshots, 0)
					p.socket.SetProfile(link)
					began, before := time.Now(), p.Stats().Snapshots
					l.fight(p, 5*time.Second, func() bool { return p.Stats().Snapshots >= before+3 })
					late = append(late, time.Since(began)-link.Delay)
				}
				// The longest outages can still fill a window that loss has made small.
				if l.Log("the third snapshot was late by", []time.Duration(late)); late.at(50) > 500*ms || late[:4].at(100) > time.Second {
					l.Fail()
				}
			})
		})
	}
}

func TestAClientsMessagesDoNotFloodANarrowLinkEither(t *testing.T) {
	inLab(t, func(l *lab) {
		const count = 10
		l.alter = crowd(200)
		l.start(ServerConfig{})
		p := l.joinOver(narrowed(l, 128))
		l.fight(p, 4*time.Second)
		for n := range count {
			l.send(p, both[n%2], note{n, strings.Repeat("x", 16000)})
		}
		arrived := func() bool { return len(l.inbox(inOrder))+len(l.inbox(anyOrder)) == count }
		b := l.fight(p, time.Minute, arrived)
		l.want("sending 160 kB", b, arrived(), b.Up.at(90) < 150*ms, b.Refused*20 < b.Shots)
	})
}
