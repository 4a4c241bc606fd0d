package replay

import (
	"sync"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/tape"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// A tick is lost if the ticks that wait for the disk already number maxQueued, or hold maxQueuedSize bytes.
	maxQueued     = 1024
	maxQueuedSize = 64 << 20
	// The writer wakes only this often, so that a tick does not pay for waking it.
	writeEvery = 100 * time.Millisecond
	retryAfter = 5 * time.Second
)

// spool hands one match's ticks to a goroutine that writes them.
type spool struct {
	folder *Folder
	room   string
	ended  chan struct{}

	mu     sync.Mutex
	queued []tape.Tick
	size   int
}

func (s *spool) Begin(header *tape.Header) {
	s.ended = make(chan struct{})
	s.folder.matches.Go(func() { s.run(&reel{folder: s.folder, room: s.room, header: header}) })
}

func (s *spool) Take(t *tape.Tick) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := len(s.queued)
	if n == maxQueued || s.size >= maxQueuedSize {
		s.folder.count(func(stats *FolderStats) { stats.LostTicks++ })
		return
	}
	// A tick beyond the length has memory to reuse.
	if s.size += t.Size(); n == cap(s.queued) {
		s.queued = append(s.queued, tape.Tick{})
	}
	s.queued = s.queued[:n+1]
	s.queued[n].Copy(t)
}

func (s *spool) End() { close(s.ended) }

func (s *spool) run(r *reel) {
	defer r.close()
	timer := time.NewTicker(writeEvery)
	defer timer.Stop()
	var ticks []tape.Tick
	for ending := false; !ending; {
		select {
		case <-timer.C:
		case <-s.ended:
			ending = true
		}
		s.mu.Lock()
		ticks, s.queued, s.size = s.queued, ticks[:0], 0
		s.mu.Unlock()
		for i := range ticks {
			r.take(&ticks[i])
		}
		// A match that hangs must not keep its last ticks from the file.
		if len(ticks) == 0 && r.writer != nil {
			r.writer.End()
		}
	}
}

// reel writes a match to one file after another.
type reel struct {
	folder *Folder
	room   string
	header *tape.Header

	member  *member
	writer  *writer // nil between files
	unsaved int     // ticks since the last block that was written
	retryAt time.Time
}

func (r *reel) take(t *tape.Tick) {
	if r.unsaved++; r.writer == nil && !r.open(t.Tick) {
		r.lose()
		return
	}
	if r.writer.Take(t); r.writer.err == nil {
		r.unsaved = r.writer.block.Ticks
	}
	if most := r.folder.config.MaxBytes; r.writer.err != nil || most > 0 && r.unsaved == 0 && r.writer.size >= most/4 {
		r.close()
	}
}

func (r *reel) open(first wire.Tick) bool {
	now := time.Now()
	if now.Before(r.retryAt) {
		return false
	}
	member, err := r.folder.create(now)
	if err != nil {
		r.fail(err)
		return false
	}
	r.member, r.writer = member, &writer{to: member, about: about{Room: r.room, Started: now}}
	if r.writer.Begin(r.header); r.writer.err == nil {
		r.folder.count(func(s *FolderStats) { s.Files++ })
		if tell := r.folder.config.OnFile; tell != nil {
			tell(r.room, member.file.Name(), r.header.Terms.Period.Duration(first.Instant()))
		}
	}
	return true
}

func (r *reel) close() {
	if r.writer == nil {
		return
	}
	r.writer.End()
	err := r.member.close(r.writer.blocks > 0)
	if r.writer.err != nil {
		err = r.writer.err
		r.lose()
	}
	if r.writer, r.unsaved = nil, 0; err != nil {
		r.fail(err)
	}
}

func (r *reel) lose() {
	r.folder.count(func(s *FolderStats) { s.LostTicks += r.unsaved })
	r.unsaved = 0
}

func (r *reel) fail(err error) {
	r.retryAt = time.Now().Add(retryAfter)
	r.folder.count(func(s *FolderStats) { s.Errors++ })
	if tell := r.folder.config.OnError; tell != nil {
		tell(r.room, err)
	}
}
