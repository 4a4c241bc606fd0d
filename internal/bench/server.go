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
	Duration          time.Duration
	// Load returns the command that calls [RunLoad] on its standard input and output.
	Load    func(context.Context) *exec.Cmd
	Profile io.Writer // gets a CPU profile of the Hindsight server, if not nil
}

// Side is what was measured of one server.
type Side struct {
	CPU float64 `json:"cpu_ms_per_client_second"`
	Rates
}

// ServerResult is both sides of one run.
type ServerResult struct {
	Clients   int     `json:"clients"`
	PerMatch  int     `json:"per_match"`
	CPURatio  float64 `json:"cpu_ratio"`
	Hindsight Side    `json:"hindsight"`
	Plain     Side    `json:"plain_quic"`

	TicksOnTime float64 `json:"ticks_within_5ms"` // share that started within 5 ms of their time
	LateP99     float64 `json:"tick_late_p99_ms"`
	TickMedian  float64 `json:"tick_took_median_ms"`
}

// Run measures Hindsight first, and then the baseline with the sizes and rates that it saw.
func (s Server) Run(ctx context.Context) (result ServerResult, err error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	result = ServerResult{Clients: s.Clients, PerMatch: s.PerMatch}
	if err := s.hindsight(ctx, &result); err != nil {
		return result, fmt.Errorf("the Hindsight server: %w", err)
	}
	want := result.Hindsight.Rates
	if err := errors.Join(about("snapshots a second", want.Down, tickRate), about("shots a second", want.Shots, 1),
		about("players in view", want.InView, float64(min(s.PerMatch, s.Clients)))); err != nil {
		return result, err
	}
	runtime.GC()
	if result.Plain, err = s.plain(ctx, want); err != nil {
		return result, fmt.Errorf("the plain server: %w", err)
	}
	result.CPURatio = result.Hindsight.CPU / result.Plain.CPU
	return result, errors.Join(about("plain datagrams down", result.Plain.Down, want.Down), about("plain datagrams up", result.Plain.Up, want.Up))
}

func about(what string, got, want float64) error {
	if got < want*(1-rateTolerance) || got > want*(1+rateTolerance) {
		return fmt.Errorf("the run is void: %s came to %.2f, not %.2f; the machine may be too busy for this many clients", what, got, want)
	}
	return nil
}

func (s Server) hindsight(ctx context.Context, result *ServerResult) error {
	var mu sync.Mutex
	var late, took []time.Duration
	// Shots are logged as usual, and only the last write is left out.
	log := eventlog.New(io.Discard)
	defer log.Close()
	server, err := transport.Listen(arena.Options{}.Game, transport.ServerConfig{
		Listen: "127.0.0.1:0", Log: log.Logger, Match: netcode.ServerConfig{Level: arena.Open, MaxPlayers: s.PerMatch},
		Limits: transport.Limits{Connections: s.Clients, PerAddress: s.Clients, Rooms: s.Clients},
		Observer: transport.Observer{Tick: func(l, t time.Duration) {
			mu.Lock()
			defer mu.Unlock()
			late, took = append(late, l), append(took, t)
		}},
	})
	if err != nil {
		return err
	}
	serving, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() { served <- server.Run(serving) }()

	order := Order{Addr: server.Addr().String(), Fingerprint: server.Fingerprint()}
	result.Hindsight, err = s.measure(ctx, order, func() (end func()) {
		mu.Lock()
		defer mu.Unlock()
		late, took = late[:0], took[:0]
		if s.Profile != nil {
			_ = pprof.StartCPUProfile(s.Profile) // fails only if one is under way
		}
		return func() {
			mu.Lock()
			slices.Sort(late)
			slices.Sort(took)
			onTime, _ := slices.BinarySearch(late, 5*time.Millisecond)
			result.TicksOnTime = float64(onTime) / float64(len(late))
			result.LateP99, result.TickMedian = late[len(late)*99/100].Seconds()*1000, took[len(took)/2].Seconds()*1000
			mu.Unlock()
			pprof.StopCPUProfile()
		}
	})
	stop()
	return errors.Join(err, <-served)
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
