package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport/internal/session"
	"github.com/hindsight/hindsight/pkg/transport/internal/websession"
	"github.com/hindsight/hindsight/pkg/wire"
)

// quitWait is how long Close waits for the server to have all that was sent.
const quitWait = 2 * time.Second

// link is one connection that has joined, and the state machine that it feeds.
type link[S, I any] struct {
	*peer
	core      *netcode.Client[S, I]
	epoch     time.Time
	updatedAt time.Duration
}

func dialLink[S, I any](ctx context.Context, game netcode.Game[S, I], config ClientConfig) (*link[S, I], error) {
	// The state machine needs the agreed protocol, but a fault in its config must not wait for the server.
	config.Play.Protocol = cmp.Or(config.Play.Protocol, wire.LatestVersion)
	if _, err := netcode.NewClient(0, game, config.Play); err != nil {
		return nil, &ConfigError{err}
	}
	if t := config.Transport; t != "" && t != websession.WebTransport && t != websession.WebSocket {
		return nil, &ConfigError{fmt.Errorf("there is no transport %q; choose webtransport or websocket", t)}
	}
	s, err := connect(ctx, &config, config.Play.Protocol)
	if err != nil {
		return nil, err
	}
	l := &link[S, I]{}
	config.Play.Protocol = s.Protocol()
	if l.core, err = netcode.NewClient(0, game, config.Play); err == nil {
		l.core.OnPackets(l.flush)
		l.core.SetAckDelay(s.AckDelay())
		err = l.join(ctx, s)
	}
	if err != nil {
		// The hello may have got through. A player who was to be taken back has not quit.
		if len(config.Play.Resume) > 0 {
			closeSession(s, Timeout, "")
		} else {
			closeSession(s, Quit, "")
		}
		return nil, fmt.Errorf("joining %s: %w", config.Server, err)
	}
	return l, nil
}

func (l *link[S, I]) join(ctx context.Context, s session.Session) error {
	control, err := s.OpenControl()
	if err != nil {
		return failure(s, err)
	}
	l.peer, l.epoch = newPeer(s, control, nil), time.Now()
	setDeadline := func(t time.Time) { _, _ = control.SetReadDeadline(t), control.SetWriteDeadline(t) }
	setDeadline(l.epoch.Add(session.IdleTimeout))
	spare := context.AfterFunc(ctx, func() { setDeadline(time.Now()) })
	var welcome []byte
	if _, err = control.Write(framed(l.core.Packets()[0].Data)); err == nil {
		welcome, err = l.awaitWelcome(ctx)
	}
	if !spare() {
		return ctx.Err()
	} else if err != nil {
		return failure(s, err)
	} else if why := decodeGoodbye(welcome); why != nil {
		return why
	}
	setDeadline(time.Time{})
	l.updatedAt = time.Since(l.epoch)
	if err := l.core.Receive(l.updatedAt, welcome); err != nil {
		return fmt.Errorf("the server's welcome: %w", err)
	}
	if l.core.Welcome().Player == 0 {
		return errors.New("the server sent no welcome")
	}
	l.out.prepare(time.Duration(l.core.Welcome().Terms.Period), false)
	l.start()
	return nil
}

// failure explains an error from a stream, which is the session's own if that has ended.
func failure(s session.Session, err error) *DisconnectError {
	if errors.Is(err, net.ErrClosed) {
		<-s.Context().Done()
		err = s.Err()
	}
	return disconnect(err)
}

// awaitWelcome keeps sending padding, so that the session learns of a loss from the next acknowledgement
// instead of backing off for seconds.
func (l *link[S, I]) awaitWelcome(ctx context.Context) ([]byte, error) {
	var padder sync.WaitGroup
	defer padder.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	padder.Go(func() {
		for sleep(ctx, 100*time.Millisecond) {
			_, _ = l.control.Write(framed(nil))
		}
	})
	welcome, err := l.in.control.next()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = &DisconnectError{Cause: Timeout, Detail: fmt.Sprintf("no welcome came within %v", session.IdleTimeout)}
	}
	return welcome, err
}

// update returns the frame, and why the connection has ended if it has.
func (l *link[S, I]) update(input I) (*netcode.Frame[S], *DisconnectError) {
	why, now := l.ended(), time.Since(l.epoch)
	stalled := now-l.updatedAt > netcode.PauseAfter
	l.in.drain(func(packet arrival, datagram bool) {
		arrived := packet.at.Sub(l.epoch)
		if stalled && datagram {
			// Snapshots that piled up are dropped unread when they are stamped with the present.
			arrived = now
		}
		_ = l.core.Receive(arrived, packet.data) // the client counts bad packets
	})
	if why != nil {
		l.core.Close()
	}
	l.updatedAt = time.Since(l.epoch)
	l.core.NoteUnsent(int(l.out.replaced.Swap(0)))
	l.core.SetInputRate(l.out.inputRate())
	frame := l.core.Update(l.updatedAt, input)
	l.flush()
	return frame, why
}

func (l *link[S, I]) flush() {
	for _, packet := range l.core.Packets() {
		l.out.send(packet)
	}
}

func (l *link[S, I]) quit() {
	l.core.Close()
	l.in.abandon()
	l.sayGoodbye(Quit, "", quitWait)
	l.workers.Wait()
}
