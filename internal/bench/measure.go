package bench

import (
	"context"
	"errors"
	"fmt"
	"runtime/metrics"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
)

const (
	// rateTolerance is how far a measured rate may be from its aim before the run is called void.
	rateTolerance = 0.05
	tooBusy       = "the machine may be too busy for this many clients"
)

// errVoid is for a run that was not what its figures would claim.
var errVoid = errors.New("the run is void")

func about(what string, got, want float64) error {
	if got < want*(1-rateTolerance) || got > want*(1+rateTolerance) {
		return fmt.Errorf("%w: %s came to %.2f, not %.2f; %s", errVoid, what, got, want, tooBusy)
	}
	return nil
}

func happened(what string, count float64) error {
	if count <= 0 {
		return fmt.Errorf("%w: it never had %s", errVoid, what)
	}
	return nil
}

func shotsIn(s netcode.ServerStats) int { return s.Hits + s.Misses + s.Launches + s.Refusals }

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// memoryHeld is all that Go's runtime has of the system's, in megabytes.
func memoryHeld() float64 {
	return megabytes("/memory/classes/total:bytes") - megabytes("/memory/classes/heap/released:bytes")
}

func megabytes(metric string) float64 {
	samples := []metrics.Sample{{Name: metric}}
	metrics.Read(samples)
	return float64(samples[0].Value.Uint64()) / 1e6
}
