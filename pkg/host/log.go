package host

import (
	"fmt"
	stdlog "log"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"go.uber.org/zap"
	"golang.org/x/term"

	"github.com/hindsight/hindsight/pkg/eventlog"
)

// OpenLog starts a server's log, which appends to a file, or with "" or "-" goes to standard output.
// SIGHUP reopens the file, a failure to write is said once on standard error, and what the standard log
// package prints becomes a warning record. Call finish last: it flushes, and says if records were lost.
func OpenLog(path string) (log *eventlog.Log, finish func(), err error) {
	out, err := openOutput(path, appending)
	if err != nil {
		return nil, nil, err
	}
	log, flush := out.start()
	if out.path == "" && term.IsTerminal(int(os.Stdout.Fd())) {
		return log, flush, nil // SIGHUP then means that the terminal has closed
	}
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	go func() {
		for range hangups {
			if out.path != "" {
				out.reopen.Store(true)
				log.Info("log_reopened")
			}
		}
	}()
	return log, func() {
		flush()
		signal.Stop(hangups)
		close(hangups)
	}, nil
}

// warn waits only so long, since standard error may be the very pipe that the log has filled.
func warn(format string, values ...any) {
	said := make(chan struct{})
	go func() {
		defer close(said)
		fmt.Fprintln(os.Stderr, "warning:", Printable(fmt.Sprintf(format, values...)))
	}()
	select {
	case <-said:
	case <-time.After(time.Second):
	}
}

// captureWarnings turns what quic-go prints through the standard logger into records.
func captureWarnings(log *zap.Logger) {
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
