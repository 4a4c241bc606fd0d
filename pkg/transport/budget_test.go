//go:build !js

package transport

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// crowd adds walkers who swerve about at 6 m/s, each on a floor of their own.
func crowd(count int) func(*netcode.Game[walker, stride]) {
	return func(game *netcode.Game[walker, stride]) { addCrowd(game, count) }
}

func addCrowd(game *netcode.Game[walker, stride], count int) {
	random, headings := rand.New(rand.NewPCG(1, 1)), map[wire.ID]float64{}
	game.Hitboxes = func(s *walker, shapes []lagcomp.Shape) []lagcomp.Shape {
		return append(shapes, lagcomp.Sphere("head", s.At, 0.1))
	}
	game.Start = func(w *netcode.World[walker]) {
		for n := range count {
			w.Spawn(walker{geom.Vec3{X: 10, Z: float64(n-count/2) / 4}})
		}
	}
	game.Rules = func(w *netcode.World[walker]) {
		for e := range w.All() {
			if e.Owner() == 0 {
				headings[e.ID()] += 0.1 + random.NormFloat64()*0.15
				e.State.At = e.State.At.Add(geom.Direction(headings[e.ID()], random.NormFloat64()*0.3).Scale(6 * w.Dt()))
			}
		}
	}
}

func TestACrowdOnAnAwfulLinkIsThinnedAndNotQueued(t *testing.T) {
	inLab(t, func(l *lab) {
		var mu sync.Mutex
		judged := map[uint32]netcode.ShotRecord{}
		l.alter = crowd(200)
		l.start(ServerConfig{Observer: Observer{Shot: func(_ string, r *netcode.ShotRecord) {
			mu.Lock()
			defer mu.Unlock()
			judged[r.Number] = *r
		}}})
		awful := profile(l, "awful")
		p := l.join(ClientConfig{Conn: l.socketAt("10.0.0.2", awful), Reconnect: true})
		p.paused = true

		// A snapshot's time on its way, less the link's least delay, is the most that it can have queued.
		var queued []time.Duration
		aimed := map[uint32]netcode.Drawn[walker]{}
		for frame := range 8000 {
			time.Sleep(frameTime)
			for range len(p.link.in.datagrams) {
				packet, s := <-p.link.in.datagrams, wire.Snapshot{}
				if p.link.in.datagrams <- packet; new(wire.Decoder).Snapshot(packet.data, &s) == nil {
					queued = append(queued, packet.at.Sub(l.opened)-time.Duration(s.Tick)*50*time.Millisecond-(awful.Delay-awful.Jitter))
				}
			}
			if f, _ := p.Update(stride{}); frame%6 == 0 && len(f.Entities) > 200 {
				target := f.Entities[frame/6%200]
				if shot, err := f.Shoot(target.Position.Sub(f.Muzzle)); err == nil {
					aimed[shot] = target
				}
			}
		}

		mu.Lock()
		defer mu.Unlock()
		var refused, skipped int
		for number, r := range judged {
			switch target := aimed[number]; {
			case r.Outcome == lagcomp.Refused:
				refused++
			case r.Outcome != lagcomp.Hit || r.Target == target.ID && r.TargetPos != target.Position:
				l.Errorf("aimed at %+v, judged %+v", target, r)
			case target.Coasting:
				skipped++
			}
		}
		slices.Sort(queued)
		worst, stats := queued[len(queued)*99/100], l.Stats()
		l.Logf("99%% of %d snapshots queued for at most %v; %d of %d shots refused, %d hit a coasting target; %d updates put off; loss %.3f",
			len(queued), worst, refused, len(judged), skipped, stats.DeferredEntities, p.Stats().Loss)
		// QUIC's runs differ, and this one is short, so the bound on rejections leaves room for chance.
		if worst >= 50*time.Millisecond || refused*10 > len(judged) || len(judged) < 1000 || skipped == 0 || stats.DeferredEntities == 0 || p.Stats().Loss < 0.05 {
			l.Fail()
		}
	})
}
