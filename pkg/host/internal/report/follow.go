package report

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/hindsight/hindsight/pkg/host/internal/cli"
)

const pollPeriod = 100 * time.Millisecond

// Follow reads logs from their start and goes on as they grow, writing a line to w for each verdict.
// A file that is rotated or truncated is read again from its start; a pipe is read to its end.
// Damage is shown and skipped. Follow returns nil when ctx is done or every pipe has ended.
// The caller closes the files afterwards, which releases any read that is still waiting.
func (s *Summary) Follow(ctx context.Context, w io.Writer, logs []*os.File) error {
	s.SkipDamaged = true
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	f := &follower{summary: s, out: w, stop: cancel}
	ended := make(chan error, len(logs))
	for _, log := range logs {
		go func() { ended <- f.follow(ctx, log) }()
	}
	var err error
	for left := len(logs); left > 0 && err == nil && ctx.Err() == nil; left-- {
		select {
		case err = <-ended:
		case <-ctx.Done():
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.summary = nil
	if errors.Is(err, context.Canceled) {
		return f.writeErr
	}
	return errors.Join(cli.Usage(err), f.writeErr)
}

// follower lets one goroutine for each log share a summary and an output.
type follower struct {
	mu       sync.Mutex
	summary  *Summary // nil once Follow has returned
	out      io.Writer
	writeErr error
	stop     func()
}

func (f *follower) follow(ctx context.Context, file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return readLog(file.Name(), file, f)
	}
	if err := readLog(file.Name(), &tail{ctx, file, info}, f); err != nil {
		return err
	}
	for {
		f.note(file.Name() + " was rotated or truncated, and is read again from its start.")
		if err := f.followAfresh(ctx, file.Name()); err != nil {
			return err
		}
	}
}

func (f *follower) followAfresh(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return readLog(path, &tail{ctx, file, info}, f)
}

func (f *follower) record(fields *fields) (err error) {
	f.show(func(s *Summary) string {
		sh, isNew, addErr := s.add(fields)
		switch err = addErr; {
		case isNew:
			return verdictLine(&sh, fields)
		case err == nil && string(unquote(fields.Msg)) == "log_dropped":
			return "Note: the log could not keep up; records dropped: " + looseText(fields.Records)
		}
		return ""
	})
	return err
}

func (f *follower) damaged(err error) error {
	f.show(func(s *Summary) string {
		_ = s.damaged(err) // Follow has set SkipDamaged
		return "Note: " + err.Error()
	})
	return nil
}

func (f *follower) note(text string) {
	f.show(func(s *Summary) string {
		s.note(text)
		return "Note: " + text
	})
}

// show updates the summary and writes the line, if any, that the update gives.
func (f *follower) show(update func(*Summary) string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.summary == nil || f.writeErr != nil {
		return
	}
	if line := update(f.summary); line != "" {
		if _, f.writeErr = io.WriteString(f.out, cli.Printable(line)+"\n"); f.writeErr != nil {
			f.stop()
		}
	}
}

func verdictLine(s *shot, f *fields) string {
	clock := "--:--:--.---"
	if t, err := time.Parse(time.RFC3339, looseText(f.TS)); err == nil {
		clock = t.Format("15:04:05.000")
	}
	who := fmt.Sprintf("%s #%d", label(s.shooter), s.number)
	return fmt.Sprintf("%s  %s%s  %-8s  %s", clock, who, padding(who, 16), s.Verdict, why(s, f))
}

// tail waits at the end of a file for more. It ends only when the path no longer leads to what it read.
type tail struct {
	ctx  context.Context
	file *os.File
	info os.FileInfo
}

func (t *tail) Read(p []byte) (int, error) {
	for t.ctx.Err() == nil {
		// Looking before the read means that a file's last lines are read after it is renamed.
		replaced := t.replaced()
		if n, err := t.file.Read(p); !errors.Is(err, io.EOF) || replaced {
			return n, err
		}
		select {
		case <-t.ctx.Done():
		case <-time.After(pollPeriod):
		}
	}
	return 0, t.ctx.Err()
}

func (t *tail) replaced() bool {
	now, err := os.Stat(t.file.Name())
	if err != nil {
		return false // renamed, and the new file is not there yet
	}
	offset, err := t.file.Seek(0, io.SeekCurrent)
	return !os.SameFile(t.info, now) || err == nil && now.Size() < offset
}
