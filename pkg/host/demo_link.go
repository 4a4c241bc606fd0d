package host

import (
	"encoding/json"
	"io"
	"net/http"
	"sync"

	"github.com/hindsight/hindsight/pkg/netsim"
)

// LinkHandler is SetLink, which must not be nil, for a demo's page. POST takes a profile's name. Both it and
// GET answer with the link in use, and those to choose from.
func (s Session) LinkHandler() http.Handler {
	type choice struct {
		Name    string `json:"name"`
		Summary string `json:"summary"`
	}
	var mu sync.Mutex
	state := struct {
		Link  string   `json:"link"`
		Links []choice `json:"links"`
	}{Link: s.Link}
	for _, profile := range netsim.Profiles() {
		state.Links = append(state.Links, choice{profile.Name, profile.String()})
	}
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, _ := io.ReadAll(r.Body) // what is cut short is no profile's name
		mu.Lock()
		defer mu.Unlock()
		if r.Method == http.MethodPost {
			profile, err := netsim.ProfileNamed(string(name))
			if err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			s.SetLink(profile)
			state.Link = profile.Name
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		_ = json.NewEncoder(w).Encode(state)
	}))
}
