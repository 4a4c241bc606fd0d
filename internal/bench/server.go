package bench

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"runtime/pprof"
	"slices"
	"sync"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

const (
	tickRate = 20
	// warmUp lets the clients' clocks and QUIC's windows settle before anything is measured.
	warmUp = 6 * time.Second
	// rateTolerance is how far a measured rate may be from its aim before the run is called void.
	rateTolerance = 0.05
)

// Server compares the CPU of a Hindsight server with that of plain quic-go. Each runs on one core
// of this process, with its clients in another process.
type Server struct {
	Clients, PerMatch int
	Rounds            int           // the two take turns, so that a noisy spell of the machine falls on both
	Duration          time.Duration // of each turn
	// Load returns the command that calls [RunLoad] on its standard input and output.
	Load    func(context.Context) *exec.Cmd
	Profile io.Writer // gets a CPU profile of the Hindsight server's first round, if not nil
}

// Side is what was measured of one server.
type Side struct {
	CPU float64 `json:"cpu_ms_per_client_second"`
	Rates
}

// ServerResult is both sides of one run.
type ServerResult struct {
	Clients   int       `json:"clients"`
	PerMatch  int       `json:"per_match"`
	CPURatio  float64   `json:"cpu_ratio"` // of the means
	ByRound   []float64 `json:"cpu_ratio_by_round"`
	Hindsight Side      `json:"hindsight"`
	Plain     Side      `json:"plain_quic"`

	TicksOnTime float64 `json:"ticks_within_5ms"` // share that started within 5 ms of their time
	LateP99     float64 `json:"tick_late_p99_ms"`
	TickMedian  float64 `json:"tick_took_median_ms"`
}

// ticks is how late each tick of every round started, and how long it took.
type ticks struct {
	mu         sync.Mutex
	measuring  bool
	late, took []time.Duration
}

func (t *ticks) observe(s transport.TickSample) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.measuring {
		t.late, t.took = append(t.late, s.Late), append(t.took, s.Took)
	}
}

func (t *ticks) measure(on bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.measuring = on
}

// Run measures every round, and returns the means.
func (s Server) Run(ctx context.Context) (ServerResult, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	result, share := ServerResult{Clients: s.Clients, PerMatch: s.PerMatch}, 1/float64(s.Rounds)
	var t ticks
	for range s.Rounds {
		ours, plain, err := s.round(ctx, &t)
		if err != nil {
			return result, err
		}
		result.ByRound = append(result.ByRound, ours.CPU/plain.CPU)
		result.Hindsight.add(ours, share)
		result.Plain.add(plain, share)
		s.Profile = nil
	}
	result.CPURatio = result.Hindsight.CPU / result.Plain.CPU
	slices.Sort(t.late)
	slices.Sort(t.took)
	onTime, _ := slices.BinarySearch(t.late, 5*time.Millisecond)
	result.TicksOnTime = float64(onTime) / float64(len(t.late))
	result.LateP99, result.TickMedian = t.late[len(t.late)*99/100].Seconds()*1000, t.took[len(t.took)/2].Seconds()*1000
	return result, nil
}

func (s *Side) add(o Side, share float64) {
	s.Rates.add(o.Rates, share)
	s.CPU, s.InView = s.CPU+share*o.CPU, s.InView+share*o.InView
}

// round measures Hindsight first, and then the baseline with the sizes and rates that it saw.
func (s Server) round(ctx context.Context, t *ticks) (ours, plain Side, err error) {
	runtime.GC()
	if ours, err = s.hindsight(ctx, t); err != nil {
		return ours, plain, fmt.Errorf("the Hindsight server: %w", err)
	}
	if err := errors.Join(about("snapshots a second", ours.Down, tickRate), about("shots a second", ours.Shots, 1),
		about("players in view", ours.InView, float64(min(s.PerMatch, s.Clients)))); err != nil {
		return ours, plain, err
	}
	runtime.GC()
	if plain, err = s.plain(ctx, ours.Rates); err != nil {
		return ours, plain, fmt.Errorf("the plain server: %w", err)
	}
	return ours, plain, errors.Join(about("plain datagrams down", plain.Down, ours.Down), about("plain datagrams up", plain.Up, ours.Up))
}

func about(what string, got, want float64) error {
	if got < want*(1-rateTolerance) || got > want*(1+rateTolerance) {
		return fmt.Errorf("the run is void: %s came to %.2f, not %.2f; the machine may be too busy for this many clients", what, got, want)
	}
	return nil
}

func (s Server) hindsight(ctx context.Context, t *ticks) (Side, error) {
	// Shots are logged as usual, and only the last write is left out.
	log := eventlog.New(io.Discard)
	defer log.Close()
	server, err := transport.Listen(arena.Options{}.RoomGame, transport.ServerConfig{
		Listen: "127.0.0.1:0", Log: log.Logger, Match: netcode.ServerConfig{Level: arena.Open, MaxPlayers: s.PerMatch},
		Limits:   transport.Limits{Players: s.Clients, PerAddress: s.Clients, Rooms: s.Clients},
		Observer: transport.Observer{Tick: t.observe},
	})
	if err != nil {
		return Side{}, err
	}
	serving, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() { served <- server.Run(serving) }()

	order := Order{Addr: server.Addr().String(), Fingerprint: server.Fingerprint()}
	side, err := s.measure(ctx, order, func() (end func()) {
		t.measure(true)
		if s.Profile != nil {
			_ = pprof.StartCPUProfile(s.Profile) // fails only if one is under way
		}
		return func() {
			t.measure(false)
			pprof.StopCPUProfile()
		}
	})
	stop()
	return side, errors.Join(err, <-served)
}

// measure starts the clients, and takes this process's CPU time while they take their rates.
func (s Server) measure(ctx context.Context, order Order, begin func() (end func())) (side Side, err error) {
	order.Clients, order.PerMatch, order.Duration = s.Clients, s.PerMatch, s.Duration
	load := s.Load(ctx)
	in, inErr := load.StdinPipe()
	pipe, outErr := load.StdoutPipe()
	if err := errors.Join(inErr, outErr, load.Start()); err != nil {
		return side, err
	}
	defer func() { err = errors.Join(err, in.Close(), load.Wait()) }()
	if err := json.NewEncoder(in).Encode(order); err != nil {
		return side, err
	}
	out := bufio.NewReader(pipe)
	if _, err := out.ReadString('\n'); err != nil {
		return side, errors.New("the clients did not start")
	}
	end, started, used := begin(), time.Now(), cpuTime()
	err = json.NewDecoder(out).Decode(&side.Rates)
	side.CPU = (cpuTime() - used).Seconds() * 1000 / time.Since(started).Seconds() / float64(s.Clients)
	end()
	return side, err
}
