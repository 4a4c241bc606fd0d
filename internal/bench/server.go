package bench

import (
	"bufio"
	"cmp"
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
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

// Server compares the CPU of a Hindsight server with that of quic-go alone, stock and tuned. Each runs on one core
// of this process, with its clients in another process.
type Server struct {
	Level             Level
	Clients, PerMatch int
	Rounds            int           // they take turns, so that a noisy spell of the machine falls on all
	Settle            time.Duration // for the clients' clocks and QUIC's windows, before each turn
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

// ServerResult is every side of one run.
type ServerResult struct {
	Clients      int       `json:"clients"`
	PerMatch     int       `json:"per_match"`
	CPURatio     float64   `json:"cpu_ratio"` // of the means
	ByRound      []float64 `json:"cpu_ratio_by_round"`
	TunedRatio   float64   `json:"tuned_ratio"`
	TunedByRound []float64 `json:"tuned_ratio_by_round"`
	Hindsight    Side      `json:"hindsight"`
	Plain        Side      `json:"plain_quic"`
	Tuned        Side      `json:"tuned_quic"`

	TicksOnTime float64 `json:"ticks_within_5ms"` // share that started within 5 ms of their time
	LateP99     float64 `json:"tick_late_p99_ms"`
	TickMedian  float64 `json:"tick_took_median_ms"`
	LateTicks   float64 `json:"late_ticks_share"` // started over half a tick after their time
	Memory      float64 `json:"memory_mb"`        // what Go's runtime held as the first turn ended
	Damage      float64 `json:"damage_per_client_second"`
}

// ticks is how late each tick of every round started, how long it took, and the damage that it did.
type ticks struct {
	mu         sync.Mutex
	measuring  bool
	late, took []time.Duration
	damage     float64
	memory     float64 // as the first turn ended
}

func (t *ticks) observe(s transport.TickSample) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.measuring {
		t.late, t.took = append(t.late, s.Late), append(t.took, s.Took)
	}
}

func (t *ticks) shot(_ string, record *netcode.ShotRecord) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.measuring {
		t.damage += float64(record.Damage)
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
		ours, plain, tuned, err := s.round(ctx, &t)
		if err != nil {
			return result, err
		}
		result.ByRound = append(result.ByRound, ours.CPU/plain.CPU)
		result.TunedByRound = append(result.TunedByRound, ours.CPU/tuned.CPU)
		result.Tuned.add(tuned, share)
		result.Hindsight.add(ours, share)
		result.Plain.add(plain, share)
		s.Profile = nil
	}
	result.CPURatio, result.TunedRatio = result.Hindsight.CPU/result.Plain.CPU, result.Hindsight.CPU/result.Tuned.CPU
	result.Memory, result.Damage = t.memory, t.damage*share/s.Duration.Seconds()/float64(s.Clients)
	slices.Sort(t.late)
	slices.Sort(t.took)
	onTime, _ := slices.BinarySearch(t.late, 5*time.Millisecond)
	result.TicksOnTime = float64(onTime) / float64(len(t.late))
	inTime, _ := slices.BinarySearch(t.late, tickTime/2)
	result.LateTicks = 1 - float64(inTime)/float64(len(t.late))
	result.LateP99, result.TickMedian = t.late[len(t.late)*99/100].Seconds()*1000, t.took[len(t.took)/2].Seconds()*1000
	return result, nil
}

func (s *Side) add(o Side, share float64) {
	s.Rates.add(o.Rates, share)
	s.CPU, s.InView = s.CPU+share*o.CPU, s.InView+share*o.InView
}

// round measures Hindsight first, and then the baselines with the sizes and rates that it saw.
func (s Server) round(ctx context.Context, t *ticks) (ours, plain, tuned Side, err error) {
	runtime.GC()
	if ours, err = s.hindsight(ctx, t); err == nil {
		err = s.played(ours, t.damage)
	}
	if err != nil {
		return ours, plain, tuned, fmt.Errorf("the Hindsight server: %w", err)
	}
	if plain, err = s.baseline(ctx, ours.Rates, false); err != nil {
		return ours, plain, tuned, fmt.Errorf("the plain server: %w", err)
	}
	if tuned, err = s.baseline(ctx, ours.Rates, true); err != nil {
		err = fmt.Errorf("the tuned server: %w", err)
	}
	return ours, plain, tuned, err
}

// played checks that the match was the one that the figures claim.
func (s Server) played(ours Side, damage float64) error {
	// Slower clients send fewer packets, which the baselines follow, but only so far is that still a match.
	if ours.Frames < tickRate/2 {
		return fmt.Errorf("%w: the clients drew %.1f frames a second; %s", errVoid, ours.Frames, tooBusy)
	}
	err := cmp.Or(about("snapshots a second", ours.Down, tickRate*(1-lossShare)), about("players in view", ours.InView, float64(s.PerMatch)),
		happened("a lost packet", ours.Lost))
	if s.Level == arena.Open {
		return cmp.Or(err, happened("a shot", ours.Shots))
	}
	return cmp.Or(err, happened("a shot that did damage", damage))
}

func (s Server) baseline(ctx context.Context, want Rates, tuned bool) (Side, error) {
	runtime.GC()
	got, err := s.plain(ctx, want, tuned)
	return got, cmp.Or(err, about("datagrams down", got.Down, want.Down), about("datagrams up", got.Up, want.Up*(1-lossShare)),
		happened("a lost packet", got.Lost))
}

func (s Server) hindsight(ctx context.Context, t *ticks) (Side, error) {
	server, stop, err := s.Level.serve(ctx, s.Clients, s.PerMatch, transport.Observer{Tick: t.observe, Shot: t.shot})
	if err != nil {
		return Side{}, err
	}
	order := Order{Addr: server.Addr().String(), Fingerprint: server.Fingerprint()}
	side, err := s.measure(ctx, order, func() (end func()) {
		t.measure(true)
		if s.Profile != nil {
			_ = pprof.StartCPUProfile(s.Profile) // fails only if one is under way
		}
		return func() {
			t.measure(false)
			t.memory = cmp.Or(t.memory, memoryHeld())
			pprof.StopCPUProfile()
		}
	})
	return side, errors.Join(err, stop())
}

// measure starts the clients, and takes this process's CPU time while they take their rates.
func (s Server) measure(ctx context.Context, order Order, begin func() (end func())) (side Side, err error) {
	order.Clients, order.PerMatch, order.Settle, order.Duration = s.Clients, s.PerMatch, s.Settle, s.Duration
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
