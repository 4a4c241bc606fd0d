package host

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/replay"
	"github.com/hindsight/hindsight/pkg/transport"
)

// recordingWait is how long a server that is stopping waits for a disk or a room that hangs.
const recordingWait = 3 * time.Second

type recordFlags struct {
	Record      string   `placeholder:"DIR" help:"Record each match to a file in this folder; see hindsight replay."`
	RecordLimit byteSize `placeholder:"SIZE" help:"Keep the recordings there within this size, such as 500MB or 20GB, by removing the oldest."`
}

// byteSize is a size with its unit. It is at least a megabyte, so that a forgotten unit cannot empty a folder.
type byteSize int64

func (b *byteSize) UnmarshalText(text []byte) error {
	const least, most = 1e6, 1e18
	number := strings.TrimRight(strings.ToUpper(string(text)), "KMGTIB")
	unit := map[string]float64{
		"": 1, "B": 1, "KB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12, "KIB": 1 << 10, "MIB": 1 << 20, "GIB": 1 << 30, "TIB": 1 << 40,
	}[strings.ToUpper(string(text))[len(number):]]
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if n *= unit; err != nil || math.IsNaN(n) || n < least || n > most {
		return fmt.Errorf("%q is not a size of 1MB or more, such as 500MB or 20GB", text)
	}
	*b = byteSize(n)
	return nil
}

// recordings are a server's. With no folder, nothing is recorded.
type recordings struct {
	folder *replay.Folder
	log    *zap.Logger
}

// record has each room that a config opens recorded, unless the game gives it a recorder of its own.
func record(config *transport.ServerConfig, dir string, limit int64, log *zap.Logger) (recordings, error) {
	if dir == "" && limit != 0 {
		return recordings{}, Usage(errors.New("--record-limit needs --record"))
	} else if dir == "" {
		return recordings{}, nil
	}
	folder, err := replay.OpenFolder(replay.FolderConfig{
		Dir: dir, MaxBytes: limit,
		OnFile: func(room, path string, from time.Duration) {
			log.Info("recording", zap.String("room", room), zap.String("file", path), zap.Int64("from_ms", from.Milliseconds()))
		},
		OnError: func(room string, err error) {
			log.Warn("recording_failed", zap.String("room", room), zap.String("detail", err.Error()))
		},
	})
	if err != nil {
		return recordings{}, Usage(fmt.Errorf("--record: %w", err))
	}
	configure := config.Configure
	config.Configure = func(room string, match *netcode.ServerConfig) {
		if match.Recorder = folder.Match(room); configure != nil {
			configure(room, match)
		}
	}
	return recordings{folder, log}, nil
}

func (r recordings) stats() (none replay.FolderStats) {
	if r.folder == nil {
		return none
	}
	return r.folder.Stats()
}

// finish is for when the server has stopped.
func (r recordings) finish() {
	if r.folder == nil {
		return
	}
	written := make(chan struct{})
	go func() {
		r.folder.Wait()
		close(written)
	}()
	select {
	case <-written:
	case <-time.After(recordingWait):
		r.log.Warn("recording_failed", zap.String("detail", "a room or the disk hangs, so a recording may lack its end"))
	}
}
