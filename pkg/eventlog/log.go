// Package eventlog writes Hindsight's JSON-lines log with zap. docs/log.md lists the records.
//
// Make a [Log] with [New], give its Logger to a server or a client, and call [Log.Close] last.
// Records are never sampled, and logging never waits for the output.
package eventlog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

const (
	// maxBuffered is about 20,000 shots. Past it records are dropped and counted.
	maxBuffered = 16 << 20
	flushEvery  = 50 * time.Millisecond
	closeWait   = 3 * time.Second
)

// Log is a zap logger whose output goes through a bounded buffer. It is safe for concurrent use.
type Log struct {
	*zap.Logger

	out        io.Writer
	stop, done chan struct{}
	closing    sync.Once

	mu                sync.Mutex
	buffer            []byte
	dropped, reported int
	err               error
}

// New starts a log that writes to out.
func New(out io.Writer) *Log {
	l := &Log{out: out, stop: make(chan struct{}), done: make(chan struct{})}
	encoder := zapcore.NewJSONEncoder(zapcore.EncoderConfig{
		TimeKey: "ts", LevelKey: "level", MessageKey: "msg",
		EncodeLevel: zapcore.LowercaseLevelEncoder, EncodeDuration: zapcore.StringDurationEncoder,
		EncodeTime: zapcore.TimeEncoderOfLayout("2006-01-02T15:04:05.000Z07:00"),
	})
	l.Logger = zap.New(zapcore.NewCore(encoder, zapcore.AddSync((*sink)(l)), zap.InfoLevel))
	go l.run()
	return l
}

type sink Log

func (s *sink) Write(record []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.buffer)+len(record) > maxBuffered {
		s.dropped++
	} else {
		s.buffer = append(s.buffer, record...)
	}
	return len(record), nil
}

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
		return errors.New("the log's output is blocked, and its last records were not written")
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err != nil {
		return fmt.Errorf("%d log records were lost: %w", l.dropped, l.err)
	}
	return nil
}

func (l *Log) run() {
	defer close(l.done)
	ticker := time.NewTicker(flushEvery)
	defer ticker.Stop()
	var spare []byte
	torn := false
	for stopping := false; !stopping; {
		select {
		case <-ticker.C:
		case <-l.stop:
			stopping = true
		}
		l.mu.Lock()
		spare, l.buffer = l.buffer, spare[:0]
		l.mu.Unlock()
		torn = l.write(spare, torn)
		if !torn && l.reportDropped() && stopping {
			l.write(l.take(), false)
		}
	}
}

func (l *Log) take() []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	records := l.buffer
	l.buffer = nil
	return records
}

// write reports whether it failed, which may leave the output in the middle of a record.
func (l *Log) write(records []byte, torn bool) bool {
	if len(records) == 0 {
		return torn
	}
	if torn {
		records = append([]byte{'\n'}, records...)
	}
	n, err := l.out.Write(records)
	if err == nil {
		return false
	}
	lost := bytes.Count(records[n:], []byte{'\n'})
	if torn && n == 0 {
		lost--
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	// Nothing can be reported until a write works again, so the count waits for that.
	l.dropped, l.err = l.dropped+lost, err
	return true
}

func (l *Log) reportDropped() bool {
	l.mu.Lock()
	records := l.dropped - l.reported
	l.reported = l.dropped
	l.mu.Unlock()
	if records > 0 {
		l.Warn("log_dropped", zap.Int("records", records))
	}
	return records > 0
}
