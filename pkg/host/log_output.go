package host

import (
	"fmt"
	"io/fs"
	"os"
	"sync/atomic"
	"time"

	"github.com/hindsight/hindsight/pkg/eventlog"
)

// How a log's file is opened.
const (
	appending = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	replacing = appending | os.O_TRUNC
)

// How long a FIFO may go without a reader, and a write may take, before that is said.
const (
	readerWait = 500 * time.Millisecond
	writeWait  = 5 * time.Second
)

// output is where a log's bytes go. But for the atomics, it belongs to the log's own goroutine, which nothing waits for.
type output struct {
	path   string // empty for standard output
	reopen atomic.Bool
	failed atomic.Bool // and that has been said

	file *os.File // nil until a FIFO has a reader
	torn bool     // the file was found ending in the middle of a line
}

func openOutput(path string, mode int) (*output, error) {
	if path == "" || path == "-" {
		return &output{file: os.Stdout}, nil
	}
	o := &output{path: path}
	// Opening a FIFO waits for a reader, so that is left to the first write.
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return o, nil
	}
	if err := o.open(mode); err != nil {
		return nil, Usage(fmt.Errorf("--log: %w", err))
	}
	return o, nil
}

// start returns a log that writes here, and what ends it.
func (o *output) start() (log *eventlog.Log, finish func()) {
	log = eventlog.New(o)
	captureWarnings(log.Logger)
	return log, func() {
		// After an error the log's goroutine may still be blocked on the file.
		err := log.Close()
		if err == nil && o.path != "" && o.file != nil {
			err = o.file.Close()
		}
		if err != nil {
			warn("%v", err)
		}
	}
}

// open leaves the present file in use if it fails.
func (o *output) open(mode int) error {
	defer time.AfterFunc(readerWait, func() { warn("--log: %s has no reader yet; records wait for one", o.path) }).Stop()
	file, err := os.OpenFile(o.path, mode, 0o644)
	if err != nil {
		return err
	}
	if o.file != nil {
		_ = o.file.Close() // its writes have been checked
	}
	o.file, o.torn = file, endsMidLine(o.path)
	o.failed.Store(false)
	return nil
}

// endsMidLine finds the half record that an earlier run left on a full disk.
func endsMidLine(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}

func (o *output) Write(records []byte) (int, error) {
	n, err := o.write(records)
	if err != nil {
		o.fail(err.Error())
	}
	return n, err
}

// fail speaks once for each file, since a full disk fails every write.
func (o *output) fail(cause string) {
	if !o.failed.Swap(true) {
		warn("the log is not being written, and the game goes on: %s", cause)
	}
}

func (o *output) write(records []byte) (int, error) {
	if o.reopen.Swap(false) || o.file == nil {
		if err := o.open(appending); err != nil && o.file == nil {
			return 0, err
		} else if err != nil {
			warn("the log was not reopened, and goes on in the old file: %v", err)
		}
	}
	defer time.AfterFunc(writeWait, func() { o.fail("its output is blocked") }).Stop()
	if o.torn && records[0] != '\n' {
		if _, err := o.file.WriteString("\n"); err != nil {
			return 0, err
		}
	}
	n, err := o.file.Write(records)
	o.torn = o.torn && n == 0 && records[0] == '\n'
	return n, err
}
