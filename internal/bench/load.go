package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/internal/arena/bot"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

const (
	// frameTime is a crowd's. It is slower than a screen's, since a client costs several times what it costs the server.
	frameTime = time.Second / 30
	// thinkEvery is in frames.
	thinkEvery = 3
	// phases spreads the clients' frames out, as separate machines' would be.
	phases = 16
)

// Order tells the clients' process what to do.
type Order struct {
	Addr, Fingerprint string
	Clients, PerMatch int
	Settle, Duration  time.Duration
	Plain             *Rates // what to send, as plain QUIC clients; nil for real ones
	Tuned             bool   // whether plain clients carry their acknowledgements as real ones do
}

// Rates is what the clients really sent and received, per client.
type Rates struct {
	Down      float64 `json:"datagrams_down_per_second"`
	DownBytes float64 `json:"bytes_per_datagram_down"`
	Up        float64 `json:"datagrams_up_per_second"`
	UpBytes   float64 `json:"bytes_per_datagram_up"`
	Shots     float64 `json:"verdicts_per_second,omitempty"`
	Frames    float64 `json:"frames_per_second,omitempty"`
	InView    float64 `json:"players_in_view,omitempty"`
	Packets   float64 `json:"packets_per_second"` // whole ones, both ways
	Lost      float64 `json:"packets_lost_per_second"`
}

func (r *Rates) add(o Rates, weight float64) {
	r.Down, r.DownBytes, r.Up, r.UpBytes = r.Down+weight*o.Down, r.DownBytes+weight*o.DownBytes, r.Up+weight*o.Up, r.UpBytes+weight*o.UpBytes
	r.Shots, r.Packets, r.Lost = r.Shots+weight*o.Shots, r.Packets+weight*o.Packets, r.Lost+weight*o.Lost
	r.Frames += weight * o.Frames
}

type loadClient interface {
	frame() error
	totals() Rates // counts since it joined, and what is in view now
	close()
}

// seated is a client and its socket.
type seated struct {
	loadClient
	socket *meter
}

func (s seated) totals() Rates {
	rates := s.loadClient.totals()
	count, lost := s.socket.totals()
	rates.Packets, rates.Lost = count.Packets, float64(lost)
	return rates
}

// load is the clients of each core.
type load []*shift

type shift struct {
	mu     sync.Mutex
	phases [phases][]loadClient
}

// RunLoad reads an [Order], connects its clients and lets them settle. It writes a line as the
// measurement starts and the [Rates] as it ends, and keeps playing until its input is closed.
func RunLoad(ctx context.Context, in io.Reader, out io.Writer) error {
	// One core is left to the server.
	cores := max(runtime.GOMAXPROCS(0)-1, 1)
	runtime.GOMAXPROCS(cores)
	debug.SetGCPercent(400)
	var order Order
	if err := json.NewDecoder(in).Decode(&order); err != nil {
		return fmt.Errorf("this is the clients' side of `bench server`, and wants its order on standard input: %w", err)
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	l := make(load, cores)
	for n := range l {
		l[n] = &shift{}
		go l[n].play(ctx, fail)
	}
	defer l.close()
	dial := dialReal
	if order.Plain != nil {
		dial = dialPlain
	}
	for n := range order.Clients {
		socket, err := newMeter(lossShare)
		if err != nil {
			return err
		}
		client, err := dial(ctx, &order, n, socket)
		if err != nil {
			return err
		}
		l[n%cores].add(n/cores%phases, seated{client, socket})
	}

	var rates Rates
	for _, stage := range []struct {
		wait time.Duration
		sign float64
	}{{order.Settle, -1}, {order.Duration, 1}} {
		if err := pause(ctx, stage.wait); err != nil {
			return err
		}
		rates.InView = 0
		l.each(func(c loadClient) {
			totals := c.totals()
			rates.add(totals, stage.sign)
			rates.InView += totals.InView / float64(order.Clients)
		})
		if stage.sign < 0 {
			fmt.Fprintln(out, "measuring")
		}
	}
	span := order.Duration.Seconds() * float64(order.Clients)
	rates.DownBytes, rates.UpBytes = rates.DownBytes/max(rates.Down, 1), rates.UpBytes/max(rates.Up, 1)
	rates.Down, rates.Up, rates.Shots = rates.Down/span, rates.Up/span, rates.Shots/span
	rates.Packets, rates.Lost, rates.Frames = rates.Packets/span, rates.Lost/span, rates.Frames/span
	if err := json.NewEncoder(out).Encode(rates); err != nil {
		return err
	}
	_, err := io.Copy(io.Discard, in)
	fail(nil)
	return err
}

func (l load) each(do func(loadClient)) {
	for _, s := range l {
		s.mu.Lock()
		for _, c := range slices.Concat(s.phases[:]...) {
			do(c)
		}
		s.mu.Unlock()
	}
}

// close takes the clients out of their shifts first, since a client must not draw while it closes.
func (l load) close() {
	for _, s := range l {
		s.mu.Lock()
		clients := slices.Concat(s.phases[:]...)
		clear(s.phases[:])
		s.mu.Unlock()
		for _, c := range clients {
			c.close()
		}
	}
}

func (s *shift) add(phase int, c loadClient) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.phases[phase] = append(s.phases[phase], c)
}

func (s *shift) play(ctx context.Context, fail context.CancelCauseFunc) {
	for phase, due := 0, time.Now(); ctx.Err() == nil; phase, due = (phase+1)%phases, due.Add(frameTime/phases) {
		if time.Since(due) > frameTime {
			due = time.Now()
		}
		time.Sleep(time.Until(due))
		runtime.Gosched()
		s.mu.Lock()
		for _, c := range s.phases[phase] {
			if err := c.frame(); err != nil {
				fail(err)
			}
		}
		s.mu.Unlock()
	}
}

// realClient is a bot that keeps moving and fires once a second, while it lives and sees an enemy.
type realClient struct {
	client           *transport.Client[arena.State, arena.Input]
	mind             *bot.Bot
	frames, verdicts int
}

func dialReal(ctx context.Context, order *Order, n int, socket net.PacketConn) (loadClient, error) {
	client, err := transport.Dial(ctx, arena.Options{}.Game(), transport.ClientConfig{
		Server: order.Addr, Fingerprint: order.Fingerprint, Conn: socket, Play: netcode.ClientConfig{Room: roomOf(n, order.PerMatch)},
	})
	if err != nil {
		return nil, err
	}
	c := &realClient{client: client, mind: bot.New(bot.Perfect, uint64(n))}
	c.mind.Every = time.Second
	return c, nil
}

func (c *realClient) frame() error {
	frame, err := c.client.Update(c.mind.Input)
	if c.frames++; c.frames%thinkEvery == 0 {
		// Shown no mesh, a bot makes straight for its quarry. Finding routes would cost more than its client does.
		mesh := frame.Mesh
		frame.Mesh = nil
		c.mind.Play(frame)
		frame.Mesh = mesh
	}
	c.verdicts += len(frame.Verdicts)
	return err
}

func (c *realClient) totals() Rates {
	s, inView := c.client.Stats(), 0
	for e := range c.client.Newest() {
		if e.State.Kind == arena.Player {
			inView++
		}
	}
	return Rates{
		Down: float64(s.Snapshots), DownBytes: float64(s.BytesIn), Up: float64(s.InputPackets), UpBytes: float64(s.BytesOut),
		Shots: float64(c.verdicts), Frames: float64(c.frames), InView: float64(inView),
	}
}

func (c *realClient) close() { go c.client.Close() }
