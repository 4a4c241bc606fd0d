package cli

import (
	"errors"
	"fmt"
	stdlog "log"
	"os"
	"strings"
	"sync"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/pkg/eventlog"
)

// OpenLog starts a log that appends to a file, or with "" or "-" goes to standard output.
// Call finish last: it flushes the log, and says on standard error if records were lost.
func OpenLog(path string) (log *eventlog.Log, finish func(), err error) {
	out := os.Stdout
	if path != "" && path != "-" {
		if out, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644); err != nil {
			return nil, nil, Usage(fmt.Errorf("--log: %w", err))
		}
	}
	log = eventlog.New(out)
	CaptureWarnings(log.Logger)
	return log, func() {
		err := log.Close()
		if out != os.Stdout {
			err = errors.Join(err, out.Close())
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "warning:", err)
		}
	}, nil
}

// CaptureWarnings turns what quic-go prints through the standard logger into records.
func CaptureWarnings(log *zap.Logger) {
	stdlog.SetFlags(0)
	stdlog.SetOutput(&warnings{log: log})
}

type warnings struct {
	log     *zap.Logger
	buffers sync.Once
}

func (w *warnings) Write(line []byte) (int, error) {
	text := strings.TrimSpace(string(line))
	if strings.Contains(text, "buffer size") {
		w.buffers.Do(func() {
			w.log.Warn("udp_buffers", zap.String("detail",
				"the UDP buffers are small, which matters only under heavy load; on Linux set net.core.rmem_max and net.core.wmem_max to 7500000"))
		})
	} else {
		w.log.Warn("warning", zap.String("detail", text))
	}
	return len(line), nil
}
