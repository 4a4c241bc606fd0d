package mux

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

// pipe is one end of a carrier whose lanes each have a delay of their own, so that they overtake each other.
type pipe struct {
	ctx    context.Context
	stop   context.CancelFunc
	delays [StreamLanes + 1]time.Duration
	lanes  [StreamLanes + 1]chan datagram
	peer   *pipe
}

func newPipes(delay func() time.Duration) (a, b *pipe) {
	ctx, stop := context.WithCancel(context.Background())
	a, b = &pipe{ctx: ctx, stop: stop}, &pipe{ctx: ctx, stop: stop}
	a.peer, b.peer = b, a
	for _, p := range []*pipe{a, b} {
		for lane := range p.lanes {
			p.delays[lane], p.lanes[lane] = delay(), make(chan datagram, 1<<10)
		}
	}
	return a, b
}

func (p *pipe) Send(lane Lane, frame []byte) error {
	select {
	case p.peer.lanes[lane] <- datagram{bytes.Clone(frame), time.Now().Add(p.delays[lane])}:
	case <-p.ctx.Done():
	}
	return p.ctx.Err()
}

func (p *pipe) Run(receive func([]byte, time.Time)) error {
	for _, lane := range p.lanes {
		go func() {
			for p.ctx.Err() == nil {
				select {
				case frame := <-lane:
					time.Sleep(time.Until(frame.at))
					receive(frame.data, frame.at)
				case <-p.ctx.Done():
				}
			}
		}()
	}
	<-p.ctx.Done()
	return io.EOF
}

func (p *pipe) Close() { p.stop() }

func withSessions(t *testing.T, delay func() time.Duration, test func(t *testing.T, client, server session.Session)) {
	synctest.Test(t, func(t *testing.T) {
		a, b := newPipes(delay)
		defer time.Sleep(time.Minute)
		defer a.Close()
		server := Accept(t.Context(), a, Config{}, 2)
		client, err := Open(t.Context(), b, Config{})
		if err != nil {
			t.Fatal(err)
		}
		test(t, client, server)
	})
}

func steady() time.Duration { return 20 * time.Millisecond }

func TestStreamsArriveWholeAndInTheOrderOpened(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		delay := func() time.Duration { return time.Duration(random.IntN(300)) * time.Millisecond }
		withSessions(t, delay, func(t *testing.T, client, server session.Session) {
			var all sync.WaitGroup
			defer all.Wait()
			messages := make([][]byte, 3*mostWaiting)
			for n := range messages {
				messages[n] = bytes.Repeat([]byte{byte(n)}, random.IntN(1<<random.IntN(18)))
			}
			all.Go(func() {
				for n, message := range messages {
					if stream, err := client.OpenStream(n%3 == 0); err == nil {
						_, _ = stream.Write(message)
						_ = stream.Close()
					}
				}
			})
			for n, message := range messages {
				stream, err := server.AcceptStream()
				if err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
				if random.IntN(5) == 0 {
					stream.Discard()
				} else if got, err := io.ReadAll(stream); err != nil || !bytes.Equal(got, message) {
					t.Errorf("seed %d, stream %d: %d bytes of %d, and %v", seed, n, len(got), len(message), err)
				}
			}
		})
	}
}

func TestAnUnreadStreamHoldsUpOnlyItsOwnLane(t *testing.T) {
	withSessions(t, steady, func(t *testing.T, client, server session.Session) {
		control, _ := client.OpenControl()
		_ = control.SetWriteDeadline(time.Now().Add(time.Minute))
		if n, err := control.Write(make([]byte, 1<<20)); n != serverWindow || err == nil {
			t.Fatalf("wrote %d bytes, and got %v", n, err)
		}
		_ = client.SendDatagram([]byte("input"))
		if got, _, _ := server.ReceiveDatagram(); string(got) != "input" {
			t.Errorf("got the datagram %q", got)
		}
		if path := client.Path(); path.RTT != 2*steady() {
			t.Errorf("the round trip is %v", path.RTT)
		}
		client.Close(7, "done")
		closed, _ := errors.AsType[*session.ClosedError](server.Err())
		if closed == nil || *closed != (session.ClosedError{Code: 7, Reason: "done", Remote: true}) {
			t.Errorf("the server's end: %v", server.Err())
		}
		if _, err := control.Write([]byte{1}); !errors.Is(err, net.ErrClosed) {
			t.Errorf("a write after the end: %v", err)
		}
	})
}

func frameOf(k kind, body ...[]byte) []byte {
	return slices.Concat([]byte{byte(k), 0, 0, 0, 0, 0xff, 0xff}, bytes.Join(body, nil))
}

func TestAPeerCannotLeaveMoreThanItsShareInMemory(t *testing.T) {
	full := frameOf(kindData, varints(1, int64(ordinary)), make([]byte, mostData))
	for name, c := range map[string]struct {
		frames [][]byte
		want   error
	}{
		"past the window":   {slices.Repeat([][]byte{full}, serverWindow/mostData+1), errOverrun},
		"within the window": {slices.Repeat([][]byte{full}, serverWindow/mostData), nil},
		"too many streams":  {[][]byte{frameOf(kindEnd, varints(mostWaiting+1, int64(ordinary)))}, errOverrun},
		"a change of lane":  {[][]byte{full, frameOf(kindData, varints(1, int64(urgent)))}, errMalformed},
		"after the end":     {[][]byte{frameOf(kindEnd, varints(1, int64(ordinary))), full}, errMalformed},
		"too long":          {[][]byte{frameOf(kindDatagram, make([]byte, MaxFrame))}, errMalformed},
		"a second open":     {[][]byte{frameOf(kindOpen, varints(1))}, errMalformed},
		"an unknown kind":   {[][]byte{frameOf(200, []byte("later"))}, nil},
	} {
		withSessions(t, steady, func(t *testing.T, _, server session.Session) {
			for _, frame := range c.frames {
				server.(*Session).receive(frame, time.Now())
			}
			if err := server.Err(); !errors.Is(err, c.want) {
				t.Errorf("%s: got %v, want %v", name, err, c.want)
			}
		})
	}
}

func FuzzFrames(f *testing.F) {
	for _, k := range []kind{kindOpen, kindClose, kindPing, kindDatagram, kindData, kindEnd, kindCredit} {
		f.Add(frameOf(kindData, varints(0, 0), []byte("hello")), frameOf(k, varints(2, 1, 3, 4)), uint8(20))
	}
	f.Fuzz(func(t *testing.T, first, second []byte, repeats uint8) {
		withSessions(t, steady, func(t *testing.T, _, server session.Session) {
			s := server.(*Session)
			for range repeats {
				s.receive(first, time.Now())
				s.receive(second, time.Now())
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			held := len(s.streams.control.unread)
			for _, st := range s.streams.waiting {
				held += len(st.unread)
			}
			if held > StreamLanes*serverWindow || len(s.streams.waiting) > mostWaiting || s.timing.rtt < 0 {
				t.Errorf("%d bytes are held in %d streams, and the round trip is %v", held, len(s.streams.waiting), s.timing.rtt)
			}
		})
	})
}
