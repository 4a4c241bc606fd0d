package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

const (
	memoryCapKiB = 512 << 10
	sampleEvery  = 5 * time.Second
)

// serveCommand is the server under test, with the default limits. It has a process to itself so that
// its memory and goroutines can be counted, and stops when its standard input ends.
type serveCommand struct{}

func (serveCommand) Run(ctx context.Context) error {
	log, finish, err := host.OpenLog("")
	if err != nil {
		return err
	}
	defer finish()
	options := arena.Options{NPCs: 6}
	server, err := transport.Listen(options.RoomGame, transport.ServerConfig{
		Listen: "127.0.0.1:0", Log: log.Logger, Match: options.Configure(netcode.ServerConfig{}),
	})
	if err != nil {
		return err
	}
	log.Info("listening", zap.Stringer("addr", server.Addr()), zap.String("fingerprint", server.Fingerprint()))
	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	done := make(chan error)
	go func() { done <- server.Run(ctx) }()
	for wait := 200 * time.Millisecond; ; wait = sampleEvery {
		select {
		case <-time.After(wait):
			log.Info("sample", zap.Reflect("sample", takeSample(server.Stats())))
		case err := <-done:
			log.Info("summary", zap.Reflect("sample", takeSample(server.Stats())))
			return err
		}
	}
}

// sample is the server's state at one moment.
type sample struct {
	transport.Stats
	Goroutines     int
	HeapMB, PeakMB float64 // live after a collection, and the most ever resident
}

func takeSample(stats transport.Stats) sample {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	status, _ := os.ReadFile("/proc/self/status")
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var peakKiB float64
	_, _ = fmt.Sscan(peak, &peakKiB)
	return sample{stats, runtime.NumGoroutine(), float64(memory.HeapAlloc) / (1 << 20), peakKiB / (1 << 10)}
}

// startServer returns once the server has logged its address and a first sample.
func startServer(records *ledger) (stop func() error, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	server := exec.Command("sh", "-c", fmt.Sprintf(`ulimit -d %d && exec "$0" serve`, memoryCapKiB), self)
	server.Stdout, server.Stderr = records.writer(), os.Stderr
	input, err := server.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	stop = func() error {
		if err := errors.Join(input.Close(), server.Wait()); err != nil {
			return fmt.Errorf("the server: %w", err)
		}
		return nil
	}
	select {
	case <-records.sampled:
		return stop, nil
	case <-time.After(30 * time.Second):
		return nil, errors.Join(errors.New("the server did not start"), stop())
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
