package host

import (
	"fmt"
	"os"
	"time"

	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/transport"
)

// progress shows how the demo is going: on one line in a terminal, and a line now and then elsewhere.
type progress struct{ quit, done chan struct{} }

func newProgress(stats func() transport.Stats, relay *netsim.Relay) progress {
	p := progress{make(chan struct{}), make(chan struct{})}
	every, format, end := 3*time.Second, "%s\n", ""
	if info, err := os.Stdout.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		every, format, end = time.Second/4, "\r%s", "\n"
	}
	started := time.Now()
	show := func() {
		s := stats()
		up, down := relay.Stats()
		fmt.Printf(format, fmt.Sprintf("%4.0f s %6d hits %5d misses %4d refused %8d packets, %d lost",
			time.Since(started).Seconds(), s.Hits, s.Misses, s.Refusals, up.Sent+down.Sent, up.Lost+down.Lost))
	}
	go func() {
		defer close(p.done)
		ticker := time.NewTicker(every)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				show()
			case <-p.quit:
				fmt.Print(end)
				return
			}
		}
	}()
	return p
}

func (p progress) stop() {
	close(p.quit)
	<-p.done
}
