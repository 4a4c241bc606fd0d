package playback

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"time"

	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	maxMillis = 1e12
	maxSteps  = 64
)

//go:embed page/*.html page/*.css page/*.js
var pageFiles embed.FS

// query reads a request's numbers, and keeps the first fault.
type query struct {
	url.Values
	err error
}

// number is 0 if it is absent.
func (q *query) number(name string, most float64) float64 {
	n, err := strconv.ParseFloat(cmp.Or(q.Get(name), "0"), 64)
	if err == nil && math.Abs(n) <= most {
		return n
	}
	q.err = cmp.Or(q.err, fmt.Errorf("%s is not a number within %g", name, most))
	return 0
}

func (q *query) time(name string) time.Duration {
	return time.Duration(math.Round(q.number(name, maxMillis) * float64(time.Millisecond)))
}

func (q *query) player(name string) wire.PlayerID {
	return wire.PlayerID(q.number(name, math.MaxInt32))
}

// newHandler serves the page and what it asks for. On loopback it answers only to loopback's own names, so that
// no site can read the recordings by pointing a name of its own here.
func newHandler(recordings *shelf, loopback bool) http.Handler {
	routes := http.NewServeMux()
	page, _ := fs.Sub(pageFiles, "page")
	routes.Handle("GET /", http.FileServerFS(page))
	routes.HandleFunc("GET /api/files", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(recordings.list())
	})
	for name, answer := range map[string]func(*match, *query) ([]byte, error){
		"summary": answerSummary, "scene": answerScene, "shot": answerShot, "walls": answerWalls, "mesh": answerMesh,
	} {
		routes.HandleFunc("GET /api/"+name, func(w http.ResponseWriter, r *http.Request) {
			// The body is written once the shelf is free, since a reader may be slow.
			var body []byte
			q := &query{Values: r.URL.Query()}
			err := recordings.with(q.Get("file"), name == "summary", func(m *match) (err error) {
				if err = r.Context().Err(); err == nil {
					body, err = answer(m, q)
				}
				return err
			})
			switch {
			case q.err != nil:
				http.Error(w, q.err.Error(), http.StatusBadRequest)
			case errors.Is(err, errUnknown), errors.Is(err, errNoShot):
				http.Error(w, err.Error(), http.StatusNotFound)
			case err != nil:
				http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			default:
				if w.Header().Set("Content-Type", "application/json"); name == "mesh" {
					w.Header().Set("Content-Type", "application/octet-stream")
				}
				_, _ = w.Write(body)
			}
		})
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		if addr, _ := netip.ParseAddr(host); loopback && host != "localhost" && !addr.IsLoopback() {
			http.Error(w, "open this page as localhost or 127.0.0.1", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		routes.ServeHTTP(w, r)
	})
}

// answerSummary gives each mark as six numbers of one flat list, which stays small for an hour's shots.
func answerSummary(m *match, _ *query) ([]byte, error) {
	marks := make([]float64, 0, 6*len(m.marks))
	for _, k := range m.marks {
		impact := 0.0
		if k.impact {
			impact = 1
		}
		marks = append(marks, millis(k.time), millis(k.decided), float64(k.player), float64(k.number), float64(k.outcome), impact)
	}
	return json.Marshal(struct {
		summary
		Marks []float64 `json:"marks"`
	}{m.summary, marks})
}

func answerScene(m *match, q *query) ([]byte, error) {
	s := m.scene(m.at(q.time("t"), q.player("screen"), int(q.number("step", maxSteps))), q.player("player"))
	s.Tracers = m.tracers(m.viewer.Time())
	return json.Marshal(s)
}

var errNoShot = errors.New("there is no such shot in this recording")

func answerShot(m *match, q *query) ([]byte, error) {
	shot, ok := m.shot(mark{
		decided: q.time("decided"), player: q.player("player"), number: uint32(q.number("shot", math.MaxUint32)), impact: q.number("impact", 1) == 1,
	})
	if !ok {
		return nil, errNoShot
	}
	return json.Marshal(m.evidence(&shot))
}

func answerWalls(m *match, q *query) ([]byte, error) {
	m.at(q.time("t"), 0, 0)
	return json.Marshal(m.scenery)
}

func answerMesh(m *match, q *query) ([]byte, error) {
	m.at(q.time("t"), 0, 0)
	return m.triangles(), nil
}
