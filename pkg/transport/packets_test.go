package transport

import (
	"sync"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

func TestAcknowledgementsAndVerdictsRideOnDatagramsAndRoundTripsStayTrue(t *testing.T) {
	inLab(t, func(l *lab) {
		const ms, seconds = time.Millisecond, 10
		var mu sync.Mutex
		serverRTT := map[wire.PlayerID]time.Duration{}
		l.start(ServerConfig{Observer: Observer{Link: func(s LinkSample) {
			mu.Lock()
			defer mu.Unlock()
			serverRTT[s.Player.ID] = s.RTT
		}}})
		trip := func(n int) time.Duration { return 20*ms + time.Duration(n)*7*ms }
		for n := range 21 {
			l.join(ClientConfig{Conn: l.socketAt("10.0.0.2", netsim.Profile{Delay: trip(n) / 2, Jitter: ms})})
		}
		play := func(seconds int) (down, up float64) {
			for frame := range seconds * 60 {
				time.Sleep(time.Second / 60 * 1001 / 1000)
				for n, p := range l.players {
					if p.update(); (frame+n)%61 == 0 {
						p.shoot()
					}
				}
			}
			for _, p := range l.players {
				path := p.link.out.progress().path
				down, up = down+float64(path.Received.Packets), up+float64(path.Sent.Packets)
			}
			return down / float64(len(l.players)), up / float64(len(l.players))
		}
		downBefore, upBefore := play(8)
		before := l.Stats()
		down, up := play(seconds)
		down, up = (down-downBefore)/seconds, (up-upBefore)/seconds
		after := l.Stats()
		// Twenty go each way for the game, and one for the shot, which is acknowledged at once.
		if down > 21.2 || up > 29.5 || after.Misses-before.Misses < 190 || after.LateInputs != before.LateInputs {
			l.Errorf("%.1f packets a second went down and %.1f up, with %d shots and %d late inputs", down, up, after.Misses-before.Misses, after.LateInputs-before.LateInputs)
		}
		mu.Lock()
		defer mu.Unlock()
		for n, p := range l.players {
			if ours, theirs := p.Stats().RTT, serverRTT[p.Welcome().Player]; max(ours, theirs) > trip(n)+2*ms || min(ours, theirs) < trip(n)-2*ms {
				l.Errorf("a round trip of %v is %v to the client and %v to the server", trip(n), ours, theirs)
			}
			if stats := p.Stats(); stats.UplinkLoss > 0.005 {
				l.Errorf("at %v, held inputs pass for a loss of %v", trip(n), stats.UplinkLoss)
			}
		}
	})
}
