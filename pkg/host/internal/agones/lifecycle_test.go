package agones

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/hindsight/hindsight/internal/testkit/agonestest"
)

const idleLimit = time.Minute

// fleet is one game server and its stand-in, joined without a socket so that time can be virtual.
type fleet struct {
	agonestest.Sidecar
	logs          *observer.ObservedLogs
	players, over atomic.Int32
	stuck         atomic.Bool
	leave         func()
}

func (f *fleet) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	f.ServeHTTP(w, r)
	return w.Result(), nil
}

func inFleet(t *testing.T, before func(*agonestest.Pod), test func(*testing.T, *fleet)) {
	synctest.Test(t, func(t *testing.T) {
		core, logs := observer.New(zap.InfoLevel)
		f := &fleet{logs: logs}
		f.Lag = 3 * time.Second
		f.Change(before)
		sidecar := &Sidecar{"http://localhost", &http.Client{Transport: f}}
		f.leave = sidecar.Attend(Game{
			Fingerprint: "abcd", IdleLimit: idleLimit, Stop: func() { f.over.Add(1) },
			Healthy: func() bool { return !f.stuck.Load() }, Players: func() int { return int(f.players.Load()) },
		}, zap.New(core))
		defer f.leave()
		time.Sleep(10*time.Second + beat/2)
		test(t, f)
	})
}

func scheduled(*agonestest.Pod)   {}
func allocated(p *agonestest.Pod) { p.State = "Allocated" }

func TestALateSidecarGetsThePinBeforeReady(t *testing.T) {
	inFleet(t, func(p *agonestest.Pod) { p.Down = true }, func(t *testing.T, f *fleet) {
		f.Change(func(p *agonestest.Pod) { p.Down = false })
		time.Sleep(10 * time.Second)
		if pod := f.Pod(); pod.State != "Ready" || pod.PinAtReady != "abcd" {
			t.Errorf("%+v", pod)
		}
		if warnings := f.logs.FilterMessage("agones_failed").Len(); warnings != 2 {
			t.Errorf("%d warnings; want one for health and one for the rest", warnings)
		}
	})
}

func TestPingsStopWhileTheGameIsStuck(t *testing.T) {
	inFleet(t, scheduled, func(t *testing.T, f *fleet) {
		f.stuck.Store(true)
		before := f.Pod().Pings
		time.Sleep(time.Minute)
		if after := f.Pod().Pings; before < 10 || after != before {
			t.Errorf("%d pings while healthy, and %d in the end", before, after)
		}
	})
}

func TestASessionEndsOnlyWhenAllocatedAndEmpty(t *testing.T) {
	inFleet(t, scheduled, func(t *testing.T, f *fleet) {
		expect := func(when string, wait time.Duration, want int32) {
			time.Sleep(wait)
			if got := f.over.Load(); got != want {
				t.Fatalf("%s: Stop was called %d times", when, got)
			}
		}
		expect("waiting in the fleet", time.Hour, 0)
		f.Change(allocated)
		expect("waiting for its players", idleLimit-2*beat, 0)
		f.players.Store(1)
		expect("in play", time.Hour, 0)
		f.players.Store(0)
		expect("just emptied", idleLimit-2*beat, 0)
		expect("empty", idleLimit, 1)
	})
}

func TestAPlayerWithoutAnAllocationIsKeptFromScalingDown(t *testing.T) {
	inFleet(t, scheduled, func(t *testing.T, f *fleet) {
		f.players.Store(1)
		time.Sleep(2 * beat)
		if pod := f.Pod(); pod.State != "Allocated" {
			t.Errorf("%+v", pod)
		}
	})
}

func TestARestartedServerStaysAllocated(t *testing.T) {
	inFleet(t, allocated, func(t *testing.T, f *fleet) {
		if pod := f.Pod(); pod.State != "Allocated" {
			t.Errorf("%+v", pod)
		}
	})
}

func TestShutdownIsRetriedAndThenReported(t *testing.T) {
	inFleet(t, scheduled, func(t *testing.T, f *fleet) {
		f.Change(func(p *agonestest.Pod) { p.Down = true })
		if f.leave(); f.logs.FilterMessage("agones_failed").Len() == 0 {
			t.Error("no warning of a sidecar that is down")
		}
		time.AfterFunc(beat/8, func() { f.Change(func(p *agonestest.Pod) { p.Down = false }) })
		if f.leave(); f.Pod().State != "Shutdown" {
			t.Errorf("%+v", f.Pod())
		}
	})
}
