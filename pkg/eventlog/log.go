// Package eventlog writes Hindsight's JSON-lines log with zap. docs/log.md lists the records.
//
// Make a [Log] with [New], give its Logger to a server, and call [Log.Close] last.
// Records are never sampled, and logging never waits for the output; only Sync and Close do, for up to 3 s.
package eventlog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

const (
	// maxBuffered is about 18,000 shots. Past it records are dropped and counted.
	maxBuffered = 16 << 20
	flushEvery  = 50 * time.Millisecond
	closeWait   = 3 * time.Second
)

// Log is a zap logger whose output goes through a bounded buffer. It is safe for concurrent use.
type Log struct {
	*zap.Logger

	stop, done chan struct{}
	syncs      chan chan error
	closing    sync.Once
	surveyor   surveyor

	// These belong to the goroutine that writes.
	out      io.Writer
	encoder  zapcore.Encoder
	torn     bool // the output ends in the middle of a record
	reported int
	err      error

	mu      sync.Mutex
	buffer  []byte
	dropped int
	closed  bool
}

// New starts a log that writes to out.
func New(out io.Writer) *Log {
	l := &Log{out: out, stop: make(chan struct{}), done: make(chan struct{}), syncs: make(chan chan error)}
	l.encoder = zapcore.NewJSONEncoder(zapcore.EncoderConfig{
		TimeKey: "ts", LevelKey: "level", MessageKey: "msg",
		EncodeLevel: zapcore.LowercaseLevelEncoder, EncodeDuration: zapcore.StringDurationEncoder,
		EncodeTime: zapcore.TimeEncoderOfLayout("2006-01-02T15:04:05.000Z07:00"),
	})
	l.Logger = zap.New(surveying{zapcore.NewCore(l.encoder.Clone(), (*sink)(l), zap.InfoLevel), &l.surveyor})
	go l.run()
	return l
}

type sink Log

func (s *sink) Write(record []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || len(s.buffer)+len(record) > maxBuffered {
		s.dropped++
		s.surveyor.forget()
	} else {
		s.buffer = append(s.buffer, record...)
	}
	return len(record), nil
}

// Sync waits for what is buffered to be written. zap calls it for a fatal record too.
func (s *sink) Sync() error {
	synced, late := make(chan error, 1), time.After(closeWait)
	for syncs := s.syncs; ; syncs = nil {
		select {
		case syncs <- synced:
		case err := <-synced:
			return err
		case <-s.done:
			return nil
		case <-late:
			return errBlocked
		}
	}
}

var errBlocked = errors.New("the log's output is blocked, and its last records were not written")

// Dropped returns how many records have been lost to an output that was blocked or failing.
func (l *Log) Dropped() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.dropped
}

// Close writes what is buffered, waiting up to 3 s for a blocked output, and reports any loss.
func (l *Log) Close() error {
	l.closing.Do(func() { close(l.stop) })
	select {
	case <-l.done:
	case <-time.After(closeWait):
		return errBlocked
	}
	if dropped := l.Dropped(); dropped > 0 {
		return fmt.Errorf("%d log records were lost: %w", dropped, cmp.Or(l.err, errors.New("the output was too slow")))
	}
	return nil
}

func (l *Log) run() {
	defer close(l.done)
	ticker := time.NewTicker(flushEvery)
	defer ticker.Stop()
	var records []byte
	for stopping := false; !stopping; {
		var synced chan error
		var failed error
		select {
		case synced = <-l.syncs:
		case <-ticker.C:
		case <-l.stop:
			stopping = true
		}
		l.surveyor.work(l.Logger)
		l.mu.Lock()
		records, l.buffer, l.closed = l.buffer, records[:0], stopping
		l.mu.Unlock()
		if lost := l.write(records); lost > 0 {
			l.mu.Lock()
			l.dropped, failed = l.dropped+lost, l.err
			l.mu.Unlock()
			l.surveyor.forget()
		} else {
			l.reportDropped()
		}
		if synced != nil {
			synced <- failed
		}
	}
}

// write returns how many of the records it could not write.
func (l *Log) write(records []byte) (lost int) {
	if len(records) == 0 {
		return 0
	}
	if l.torn {
		if _, err := l.out.Write([]byte{'\n'}); err != nil {
			return bytes.Count(records, []byte{'\n'})
		}
		l.torn = false
	}
	n, err := l.out.Write(records)
	if err == nil {
		return 0
	}
	l.err, l.torn = err, n > 0 && records[n-1] != '\n'
	lost = bytes.Count(records[n:], []byte{'\n'})
	if l.torn && records[n] == '\n' {
		lost-- // it lacks only its line's end, which the next write adds
	}
	return lost
}

// reportDropped goes round the buffer, which may be full, and is repeated until a write works.
func (l *Log) reportDropped() {
	dropped := l.Dropped()
	if dropped == l.reported {
		return
	}
	entry := zapcore.Entry{Level: zap.WarnLevel, Time: time.Now(), Message: "log_dropped"}
	record, err := l.encoder.EncodeEntry(entry, []zap.Field{zap.Int("records", dropped-l.reported)})
	if err != nil {
		return
	}
	defer record.Free()
	if l.write(record.Bytes()) == 0 {
		l.reported = dropped
	}
}
