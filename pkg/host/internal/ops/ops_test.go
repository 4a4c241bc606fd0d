package ops

import (
	"context"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

func get(handler http.Handler, path string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
	return w
}

func TestEveryCountOfTheServerIsAMetric(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[transport.Stats]()) {
		if field.Type.Kind() != reflect.Int {
			continue
		}
		var stats transport.Stats
		reflect.ValueOf(&stats).Elem().FieldByIndex(field.Index).SetInt(1)
		showing := slices.DeleteFunc(append(gauges(&Totals{Stats: stats}), counters(&Totals{Stats: stats})...), func(f figure) bool { return f.value == 0 })
		if len(showing) != 1 {
			t.Errorf("%s shows as %v; it needs one line in totals.go", field.Name, showing)
		}
	}
}

func TestMetricsShowWhatWasObserved(t *testing.T) {
	m := NewMonitor(transport.Observer{})
	m.Count(func() Totals {
		return Totals{Stats: transport.Stats{BytesOut: 900, Rooms: 2, Rejections: map[transport.Rejection]int{transport.RoomFull: 3}}}
	}, func() int { return 7 })
	m.Observer.Tick(transport.TickSample{Late: 30 * time.Millisecond, Took: 2 * time.Millisecond})
	m.Observer.Link(transport.LinkSample{RTT: 190 * time.Millisecond, Loss: 0.1})
	m.Observer.Shot("main", &netcode.ShotRecord{Outcome: lagcomp.Hit, Reason: lagcomp.Struck, Rewind: 300 * time.Millisecond})
	m.Observer.Shot("main", &netcode.ShotRecord{Outcome: lagcomp.Refused, Reason: lagcomp.TooOld, Rewind: time.Hour})
	m.Observer.Shot("main", &netcode.ShotRecord{Impact: true, Outcome: lagcomp.Hit, Reason: lagcomp.Struck})
	page := get(m.Handler(t.Context(), false), "/metrics").Body.String()
	for _, line := range []string{
		"tick_duration_seconds_sum 0.002", "tick_lateness_seconds_sum 0.03", "rtt_seconds_sum 0.19", "loss_ratio_sum 0.1",
		"rewind_seconds_sum 0.3", `shots_total{reason="too_old",verdict="refused"} 1`, "sent_bytes_total 900", "rooms 2",
		`rejections_total{reason="room_full"} 3`, "dropped_log_records_total 7",
		`shots_total{reason="struck",verdict="hit"} 1`, "rewind_seconds_count 1",
	} {
		if !strings.Contains(page, "\nhindsight_"+line+"\n") {
			t.Errorf("no line %q", line)
		}
	}
}

func TestProbesFollowTheTicksAndTheDrain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		admitting, drain := context.WithCancel(t.Context())
		m := NewMonitor(transport.Observer{})
		handler := m.Handler(admitting, false)
		expect := func(when string, health, readiness int) {
			if h, r := get(handler, "/healthz").Code, get(handler, "/readyz").Code; h != health || r != readiness {
				t.Errorf("%s: health %d and readiness %d", when, h, r)
			}
		}
		expect("at the start", 200, 200)
		time.Sleep(stuckAfter)
		expect("with no ticks", 503, 503)
		m.Observer.Tick(transport.TickSample{Late: 0, Took: 0})
		expect("ticking", 200, 200)
		drain()
		expect("draining", 200, 503)
	})
}

func TestProfilesAreServedOnlyOnRequest(t *testing.T) {
	for profiles, want := range map[bool]int{false: http.StatusNotFound, true: http.StatusOK} {
		if got := get(NewMonitor(transport.Observer{}).Handler(t.Context(), profiles), "/debug/pprof/heap").Code; got != want {
			t.Errorf("with profiles %v: %d", profiles, got)
		}
	}
}
