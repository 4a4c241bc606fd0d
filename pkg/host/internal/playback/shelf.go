package playback

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	extension = ".hsreplay"
	maxOpen   = 4
	maxListed = 2000 // the newest; a link opens any
)

var errUnknown = errors.New("there is no such recording here")

// shelf is what a page may open: one file, or the recordings of one folder. It serves one request at a time.
type shelf struct {
	dir, only string

	mu   sync.Mutex
	open []named // the last used first
}

type named struct {
	name string
	*match
}

// listing is a file in the page's list.
type listing struct {
	Name    string    `json:"name"`
	Room    string    `json:"room"`
	Started time.Time `json:"started"`
	Start   float64   `json:"start_ms"`
	End     float64   `json:"end_ms"`
}

func openShelf(path string) (*shelf, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		s := &shelf{dir: path}
		if len(s.list()) == 0 {
			return nil, fmt.Errorf("%s has no recording (*%s) that can be read", path, extension)
		}
		return s, nil
	}
	s := &shelf{dir: filepath.Dir(path), only: filepath.Base(path)}
	m, err := openMatch(path)
	s.open = []named{{s.only, m}}
	return s, err
}

func (s *shelf) holds(name string) bool {
	if s.only != "" {
		return name == s.only
	}
	return strings.HasSuffix(name, extension) && filepath.IsLocal(name) && filepath.Base(name) == name
}

// list gives the files that can be opened, the newest first.
func (s *shelf) list() []listing {
	s.mu.Lock()
	defer s.mu.Unlock()
	names, all := []string{s.only}, []listing{}
	if s.only == "" {
		entries, _ := os.ReadDir(s.dir) // an empty list says as much
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	for _, name := range slices.Backward(names) {
		if !s.holds(name) || len(all) == maxListed {
			continue
		}
		if file, r, _, err := openRecording(filepath.Join(s.dir, name)); err == nil {
			all = append(all, listing{name, r.Room, r.Started, millis(r.Start), millis(r.End)})
			file.Close()
		}
	}
	slices.SortStableFunc(all, func(a, b listing) int { return b.Started.Compare(a.Started) })
	return all
}

// with lends a match. With fresh it first reads again one that has grown, as that of a live server does.
func (s *shelf) with(name string, fresh bool, use func(*match) error) error {
	if !s.holds(name) {
		return errUnknown
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	path, found := filepath.Join(s.dir, name), named{name: name}
	if at := slices.IndexFunc(s.open, func(n named) bool { return n.name == name }); at >= 0 {
		found = s.open[at]
		s.open = slices.Delete(s.open, at, at+1)
		if info, err := os.Stat(path); fresh && err == nil && info.Size() != found.summary.Bytes {
			found.file.Close()
			found.match = nil
		}
	}
	if found.match == nil {
		m, err := openMatch(path)
		if errors.Is(err, os.ErrNotExist) {
			return errUnknown
		} else if found.match = m; err != nil {
			return err
		}
	}
	if s.open = slices.Insert(s.open, 0, found); len(s.open) > maxOpen {
		s.open[maxOpen].file.Close()
		s.open = slices.Delete(s.open, maxOpen, maxOpen+1)
	}
	return use(found.match)
}
