package transport

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

// peer is one end of a session. Its goroutines do all the waiting, so that the tick or the frame that
// sends and drains never does.
type peer struct {
	session session.Session
	control session.Stream
	in      *receiver
	out     *sender
	workers sync.WaitGroup
	why     atomic.Pointer[DisconnectError] // the reason in this end's goodbye
}

// newPeer takes the throttle that a server holds its client to. A client has none.
func newPeer(s session.Session, control session.Stream, throttle *throttle) *peer {
	return &peer{session: s, control: control, in: newReceiver(s, control, throttle), out: newSender(s, control)}
}

// start begins the traffic that follows the handshake. It goes on until the session ends.
func (p *peer) start() {
	p.in.start(&p.workers)
	p.out.start(&p.workers)
}

// close ends the session, and waits until the other end has been told.
func (p *peer) close(cause Cause, detail string) { closeSession(p.session, cause, detail) }

func closeSession(s session.Session, cause Cause, detail string) {
	s.Close(slices.Index(closeCodes, cause), clip(detail, maxDetail))
}

// ended returns why the session has ended, or nil. Once it has, one more drain gets all that arrived.
func (p *peer) ended() *DisconnectError {
	if !p.in.finished() {
		return nil
	}
	if why := p.why.Load(); why != nil {
		return why
	}
	if why := p.in.goodbye.Load(); why != nil {
		return p.in.believe(why)
	}
	err := p.session.Err()
	if closed, ok := errors.AsType[*session.ClosedError](err); ok && closed.Remote {
		return p.in.believe(disconnect(err))
	}
	return disconnect(err)
}

// dropped counts the datagrams that were not sent or not read, for want of room or time.
func (p *peer) dropped() int { return int(p.in.dropped.Load() + p.out.dropped.Load()) }

// sleep reports whether the time passed before the context ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
