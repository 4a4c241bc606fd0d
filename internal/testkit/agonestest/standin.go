// Package agonestest stands in for the Agones sidecar, as
// https://agones.dev/site/docs/guides/client-sdks/rest/ describes it.
package agonestest

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"sync"
	"time"
)

// Pod is what the stand-in knows of its game server.
type Pod struct {
	State       string
	Annotations map[string]string
	PinAtReady  string // the fingerprint that an allocation would have got at once
	Pings       int
	Down        bool // every call fails
}

// Sidecar is an [http.Handler]. The zero value is a pod that has just been scheduled.
type Sidecar struct {
	// Lag is how long an annotation takes to show, as the real one applies them in the background.
	Lag time.Duration

	mu      sync.Mutex
	pod     Pod
	pending map[string]annotation
}

type annotation struct {
	value string
	due   time.Time
}

// Change alters the pod, as the cluster would.
func (s *Sidecar) Change(change func(*Pod)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pending == nil {
		s.pod, s.pending = Pod{State: "Scheduled", Annotations: map[string]string{}}, map[string]annotation{}
	}
	for key, a := range s.pending {
		if !time.Now().Before(a.due) {
			s.pod.Annotations[key] = a.value
			delete(s.pending, key)
		}
	}
	change(&s.pod)
}

// Pod returns a copy of the pod as it is now.
func (s *Sidecar) Pod() (pod Pod) {
	s.Change(func(p *Pod) { pod, pod.Annotations = *p, maps.Clone(p.Annotations) })
	return pod
}

func (s *Sidecar) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body struct{ Key, Value string }
	if r.Method != http.MethodGet && json.NewDecoder(r.Body).Decode(&body) != nil {
		http.Error(w, "the body is not JSON", http.StatusBadRequest)
		return
	}
	s.Change(func(p *Pod) {
		if p.Down {
			http.Error(w, "not yet", http.StatusServiceUnavailable)
			return
		}
		answer := "{}"
		switch r.Method + " " + r.URL.Path {
		case "GET /gameserver":
			annotations, _ := json.Marshal(p.Annotations)
			answer = `{"object_meta":{"name":"arena-1","generation":"1","annotations":` + string(annotations) +
				`},"status":{"state":"` + p.State + `","address":"127.0.0.1","ports":[{"name":"game","port":7777}]}}`
		case "PUT /metadata/annotation":
			if key := "agones.dev/sdk-" + body.Key; s.pending[key].value != body.Value {
				s.pending[key] = annotation{body.Value, time.Now().Add(s.Lag)}
			}
		case "POST /health":
			p.Pings++
		case "POST /ready":
			p.State, p.PinAtReady = "Ready", p.Annotations["agones.dev/sdk-fingerprint"]
		case "POST /allocate":
			p.State = "Allocated"
		case "POST /shutdown":
			p.State = "Shutdown"
		default:
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, answer)
	})
}
