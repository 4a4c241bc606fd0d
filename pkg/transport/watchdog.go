//go:build !js

package transport

import (
	"bytes"
	"context"
	"runtime"
	"sync"
	"time"
)

const (
	// hangAfter is how long one call of a game's code may take.
	hangAfter  = 5 * time.Second
	watchEvery = hangAfter / 10
)

// watchdog takes a room from a goroutine that is stuck in the game's code. That goroutine holds the
// lock at all other times, so whoever else has it may touch all of the room but its match.
type watchdog struct {
	mu        sync.Mutex
	calls     int
	patient   bool // while the room opens, since loading a level takes what it takes
	abandoned bool
	goroutine []byte // how its stack begins
}

// run does the work on a goroutine of its own. It returns when that ends, or with its stack if it
// hangs. The channel is closed when the goroutine ends. Patience ends with the context.
func (w *watchdog) run(ctx context.Context, work func()) (stack string, ended <-chan struct{}) {
	done := make(chan struct{})
	w.mu.Lock()
	go func() {
		defer close(done)
		defer w.mu.Unlock()
		header := make([]byte, 64)
		header = header[:runtime.Stack(header, false)]
		w.goroutine = header[:bytes.IndexByte(header, '[')+1]
		work()
	}()
	// Looks are counted, not time, so that a process that was suspended does not seem to hang.
	looks := time.NewTicker(watchEvery)
	defer looks.Stop()
	for call, stuck := 0, time.Duration(0); ; {
		select {
		case <-done:
			return "", done
		case <-looks.C:
		}
		if !w.mu.TryLock() {
			continue
		}
		if stuck += watchEvery; call != w.calls || w.patient && ctx.Err() == nil {
			call, stuck = w.calls, 0
		}
		hung := stuck >= hangAfter
		w.abandoned = hung
		if w.mu.Unlock(); hung {
			return w.stack(), done
		}
	}
}

// call runs the game's code. If the room has been taken meanwhile, it does not return.
func (w *watchdog) call(game func()) {
	w.calls++
	w.mu.Unlock()
	defer func() {
		if w.mu.Lock(); w.abandoned {
			runtime.Goexit()
		}
	}()
	game()
}

func (w *watchdog) stack() string {
	all := make([]byte, 16<<20)
	for stack := range bytes.SplitSeq(all[:runtime.Stack(all, true)], []byte("\n\n")) {
		if bytes.HasPrefix(stack, w.goroutine) {
			return string(stack)
		}
	}
	return "not found"
}
