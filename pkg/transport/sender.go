package transport

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport/internal/pace"
	"github.com/hindsight/hindsight/pkg/transport/internal/session"
	"github.com/hindsight/hindsight/pkg/wire"
)

// maxUnsent bounds the reliable bytes that wait for a peer. Past it the peer is cut off.
const maxUnsent = 4 << 20

// sender holds what has yet to be handed to a session. Snapshots, inputs and verdicts go at once, and
// game messages as the pacer allows.
type sender struct {
	session session.Session
	control io.Writer
	epoch   time.Time

	dropped  atomic.Int64 // datagrams that never left
	replaced atomic.Int64 // those that were Latest, since the client last asked

	mu    sync.Mutex
	pacer *pace.Controller

	latest        []byte // a newer one replaces it
	held          []byte // becomes the latest when holding fires
	holding       *time.Timer
	latestLeftAt  int       // what the path's Payload will be once the last one has left
	unreliable    []arrival // up to queuedDatagrams; then the oldest is dropped
	wakeDatagrams chan struct{}

	ordered, reliable, verdicts backlog
	verdictLane                 bool
	idleLane                    eagerWriter // the verdicts' lane, while its writer has nothing in hand
	unsent, written             int         // bytes of the backlogs
}

// backlog is the messages that wait for one writer of streams.
type backlog struct {
	messages [][]byte
	last     bool // nothing more will come
	wake     chan struct{}
}

func newSender(s session.Session, control io.Writer) *sender {
	waker := func() chan struct{} { return make(chan struct{}, 1) }
	return &sender{
		session: s, control: control, epoch: time.Now(), wakeDatagrams: waker(),
		ordered: backlog{wake: waker()}, reliable: backlog{wake: waker()}, verdicts: backlog{wake: waker()},
	}
}

// prepare must come before the first send. The interval is the time between Latest packets.
func (s *sender) prepare(interval time.Duration, sendsVerdicts bool) {
	s.pacer = pace.New(time.Since(s.epoch), interval, s.session.Path())
	s.verdictLane = sendsVerdicts && hasLanes(s.session.Protocol())
}

func (s *sender) start(workers *sync.WaitGroup) {
	workers.Go(s.writeDatagrams)
	workers.Go(s.writeOrdered)
	workers.Go(func() {
		if s.verdictLane {
			// Opened first, so that the peer knows to wait for it when a goodbye comes on a later stream.
			lane, err := s.session.OpenStream(true)
			if err != nil {
				return
			}
			workers.Go(func() { s.writeVerdicts(lane) })
		}
		s.writeReliable()
	})
}

// send queues a copy of a packet. It never blocks. A verdict waits for the next snapshot, or for release.
func (s *sender) send(packet netcode.Packet) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case packet.Delivery == netcode.Latest:
		s.queueLatest(packet.Data, packet.Wait)
	case packet.Delivery == netcode.Unreliable:
		s.queueUnreliable(packet.Data)
	case packet.Delivery == netcode.Reliable:
		s.queue(&s.reliable, bytes.Clone(packet.Data))
	case s.verdictLane && (wire.KindOf(packet.Data) == wire.KindVerdict || wire.KindOf(packet.Data) == wire.KindHits):
		s.hold(&s.verdicts, framed(packet.Data))
	default:
		s.queue(&s.ordered, framed(packet.Data))
	}
}

// release sends the verdicts that no snapshot has taken along.
func (s *sender) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.verdicts.messages) > 0 {
		s.wakeDatagramWriter()
	}
}

// finish puts a goodbye behind all that is reliable.
func (s *sender) finish(goodbye []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue(&s.ordered, framed(goodbye))
	s.queue(&s.reliable, goodbye)
	s.verdicts.last = true
	wake(s.verdicts.wake)
}

func (s *sender) queue(b *backlog, message []byte) {
	s.hold(b, message)
	wake(b.wake)
}

func (s *sender) hold(b *backlog, message []byte) {
	if s.unsent > maxUnsent {
		return
	}
	b.messages = append(b.messages, message)
	if s.unsent += len(message); s.unsent > maxUnsent {
		go closeSession(s.session, Stalled, fmt.Sprintf("more than %d MiB of messages were waiting to be read", maxUnsent>>20))
	}
}

// observe brings the pacer up to date. The caller holds the lock.
func (s *sender) observe() session.Path {
	path := s.session.Path()
	s.pacer.Observe(time.Since(s.epoch), path)
	return path
}

// snapshotBudget returns how large the next snapshot may be: 0 while the last one has not left.
func (s *sender) snapshotBudget() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.observe().Payload < s.latestLeftAt {
		return 0
	}
	return s.pacer.Budget()
}

func (s *sender) inputRate() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.observe()
	return s.pacer.InputRate()
}

// progress is what a sender has done so far, and may do.
type progress struct {
	path            session.Path
	unsent, written int
	rate, backoffs  int
}

func (s *sender) progress() progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	return progress{s.session.Path(), s.unsent, s.written, int(s.pacer.Rate()), s.pacer.Backoffs()}
}

func wake(worker chan struct{}) {
	select {
	case worker <- struct{}{}:
	default:
	}
}

// wakings yields each time the worker is woken, until the context ends. It waits on one channel
// only: a select on the context as well is measurable on a full server.
func wakings(ctx context.Context, worker chan struct{}) func(yield func() bool) {
	return func(yield func() bool) {
		defer context.AfterFunc(ctx, func() { wake(worker) })()
		for range worker {
			if ctx.Err() != nil || !yield() {
				return
			}
		}
	}
}
