package replay

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
)

// recordingName is that of a file that a Folder made. It removes no other.
var recordingName = regexp.MustCompile(`^\d{8}T\d{6}\.\d{3}Z-[0-9a-f]{8}\.hsreplay$`)

var errNoRoom = errors.New("the recordings that are being written fill the folder's limit")

// FolderConfig sets up a [Folder].
type FolderConfig struct {
	Dir string
	// MaxBytes bounds the recordings in it; zero is no bound. The oldest are removed to make room, and a match
	// whose file reaches a quarter of it goes on in another.
	MaxBytes int64
	// OnFile is told of each file as it is made, with the match's time at its first tick, and OnError of each
	// failure. A match that has failed to write tries a new file every five seconds. Both may be nil, and are
	// called from many goroutines.
	OnFile  func(room, path string, from time.Duration)
	OnError func(room string, err error)
}

// FolderStats counts what a [Folder] has done.
type FolderStats struct {
	Files     int
	Bytes     int64 // written
	Errors    int
	LostTicks int // not recorded: the disk failed, or was too slow
}

// Folder records each match to a file of its own, and never makes a tick wait. It is safe for concurrent use.
type Folder struct {
	config  FolderConfig
	matches sync.WaitGroup

	mu       sync.Mutex
	stats    FolderStats
	used     int64
	finished []stored // the oldest first
}

type stored struct {
	path string
	size int64
}

// OpenFolder makes the folder if need be, and checks that it can be written to.
func OpenFolder(config FolderConfig) (*Folder, error) {
	if config.MaxBytes < 0 {
		return nil, errors.New("the limit on a folder of recordings must not be negative")
	}
	if err := os.MkdirAll(config.Dir, 0o755); err != nil {
		return nil, err
	}
	probe, err := os.CreateTemp(config.Dir, ".probe")
	if err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w", config.Dir, errors.Unwrap(err))
	}
	entries, err := os.ReadDir(config.Dir)
	if err = errors.Join(err, probe.Close(), os.Remove(probe.Name())); err != nil {
		return nil, err
	}
	f := &Folder{config: config}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && recordingName.MatchString(entry.Name()) {
			f.finished, f.used = append(f.finished, stored{filepath.Join(config.Dir, entry.Name()), info.Size()}), f.used+info.Size()
		}
	}
	return f, nil
}

// Match returns a recorder for one match. Its file is made at the first tick, and is named by the time.
func (f *Folder) Match(room string) netcode.Recorder { return &spool{folder: f, room: room} }

// Wait returns once every match that began has been closed, and all of it is written.
func (f *Folder) Wait() { f.matches.Wait() }

// Stats returns the totals so far.
func (f *Folder) Stats() FolderStats {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.stats
}

func (f *Folder) count(change func(*FolderStats)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(&f.stats)
}

// create starts a file.
func (f *Folder) create(now time.Time) (*member, error) {
	var unique [4]byte
	_, _ = rand.Read(unique[:])
	path := filepath.Join(f.config.Dir, fmt.Sprintf("%s-%x.hsreplay", now.UTC().Format("20060102T150405.000Z"), unique))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	return &member{folder: f, file: file}, err
}

// reserve makes room for more bytes. The files go once the lock is free, since a tick may be waiting for it.
func (f *Folder) reserve(size int64) (err error) {
	f.mu.Lock()
	var old []stored
	for most := f.config.MaxBytes; most > 0 && f.used+size > most; f.finished = f.finished[1:] {
		if len(f.finished) == 0 {
			err = errNoRoom
			break
		}
		old, f.used = append(old, f.finished[0]), f.used-f.finished[0].size
	}
	if err == nil {
		f.used += size
	}
	f.mu.Unlock()
	for _, file := range old {
		if failed := os.Remove(file.path); !errors.Is(failed, os.ErrNotExist) {
			err = errors.Join(err, failed)
		}
	}
	return err
}

// member is a file that is being written, within its folder's limit.
type member struct {
	folder *Folder
	file   *os.File
	size   int64
}

func (m *member) Write(data []byte) (int, error) {
	if err := m.folder.reserve(int64(len(data))); err != nil {
		return 0, err
	}
	n, err := m.file.Write(data)
	m.size += int64(len(data))
	m.folder.count(func(s *FolderStats) { s.Bytes += int64(n) })
	return n, err
}

// close removes the file unless it is worth keeping.
func (m *member) close(keep bool) error {
	err, f := m.file.Close(), m.folder
	if !keep {
		err = errors.Join(err, os.Remove(m.file.Name()))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if !keep {
		f.used -= m.size
		return err
	}
	at := slices.IndexFunc(f.finished, func(s stored) bool { return s.path > m.file.Name() })
	if at < 0 {
		at = len(f.finished)
	}
	f.finished = slices.Insert(f.finished, at, stored{m.file.Name(), m.size})
	return err
}
