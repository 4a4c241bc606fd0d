package virtualnet

import (
	"sync"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"

	"github.com/hindsight/hindsight/pkg/netsim"
)

const (
	udpOverhead = 28 // the UDP and IPv4 headers, which take bandwidth too
	// mostTransits bounds the record of a lane that nobody asks about. Later ones are left out.
	mostTransits = 1 << 16
)

type parcel struct {
	packet simnet.Packet
	sentAt time.Duration
}

// lane runs a link on the bubble's clock. A packet stays in the link until it arrives, so that a
// queue fills as a real one does. The caller of each method holds the lock.
type lane struct {
	link         *netsim.Link[parcel]
	epoch        time.Time
	timer        *time.Timer
	stalledUntil time.Duration
	transits     []time.Duration
}

func newLane(lock sync.Locker, profile netsim.Profile, seed uint64, deliver func(simnet.Packet)) *lane {
	l := &lane{link: netsim.NewLink[parcel](profile, seed), epoch: time.Now()}
	l.timer = time.AfterFunc(time.Hour, func() {
		lock.Lock()
		defer lock.Unlock()
		now := time.Since(l.epoch)
		for p, _, ok := l.link.Receive(now); ok; p, _, ok = l.link.Receive(now) {
			if len(l.transits) < mostTransits {
				l.transits = append(l.transits, now-p.sentAt)
			}
			deliver(p.packet)
		}
		l.arm()
	})
	l.timer.Stop()
	return l
}

func (l *lane) send(packet simnet.Packet) {
	now := time.Since(l.epoch)
	l.link.Send(max(now, l.stalledUntil), len(packet.Data)+udpOverhead, parcel{packet, now})
	l.arm()
}

func (l *lane) stall(d time.Duration) { l.stalledUntil = max(l.stalledUntil, time.Since(l.epoch)+d) }

func (l *lane) arm() {
	if next, ok := l.link.Next(); ok {
		l.timer.Reset(next - time.Since(l.epoch))
	}
}
