package playback

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/replay"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// maxMarks bounds the shots that a page lists. The rest are only counted.
	maxMarks = 1_000_000
	// A refused shot may claim any time. One that is further than this from its verdict is put there.
	maxClaim = 2 * time.Second
)

// match is a recording that has been read through once. It is for one goroutine.
type match struct {
	file      *os.File
	recording *replay.Recording
	viewer    *replay.Player[replay.Figure]
	summary   summary
	marks     []mark // in order of time
	scenery   scenery
	mesh      *level.Mesh // of the viewer's last frame
}

// mark is enough of a shot to list it, and to find the rest in the file.
type mark struct {
	time, decided time.Duration
	player        wire.PlayerID
	number        uint32
	outcome       uint8 // among the outcomes
	impact        bool
}

var outcomes = []lagcomp.Outcome{lagcomp.Refused, lagcomp.Hit, lagcomp.Miss, lagcomp.Launched}

func openRecording(path string) (*os.File, *replay.Recording, int64, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, nil, 0, err
	case info.IsDir():
		return nil, nil, 0, fmt.Errorf("%s is a folder; name a recording in it, or add --view", path)
	case !info.Mode().IsRegular():
		return nil, nil, 0, fmt.Errorf("%s is not a file that can be read in any order; save it as one first", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, 0, err
	}
	recording, err := replay.Open(file, info.Size())
	if err != nil {
		file.Close()
		return nil, nil, 0, fmt.Errorf("%s: %w", path, err)
	}
	return file, recording, info.Size(), nil
}

func openMatch(path string) (*match, error) {
	file, recording, size, err := openRecording(path)
	if err != nil {
		return nil, err
	}
	m := &match{file: file, recording: recording, viewer: replay.NewViewer(recording), summary: summarise(recording, size)}
	for shot := range recording.Shots() {
		if m.summary.count(&shot); len(m.marks) < maxMarks {
			outcome := uint8(max(slices.Index(outcomes, shot.Outcome), 0))
			m.marks = append(m.marks, mark{timeOf(&shot), shot.Decided, shot.Player, shot.Shot, outcome, shot.Impact})
		}
	}
	slices.SortStableFunc(m.marks, func(a, b mark) int { return cmp.Compare(a.time, b.time) })
	return m, nil
}

func timeOf(shot *replay.Shot) time.Duration {
	if (shot.Time - shot.Decided).Abs() > maxClaim {
		return shot.Decided
	}
	return shot.Time
}

// shot reads the rest of a mark.
func (m *match) shot(of mark) (replay.Shot, bool) {
	for _, shot := range m.recording.ShotsAt(of.decided) {
		if shot.Player == of.player && shot.Shot == of.number && shot.Impact == of.impact {
			return shot, true
		}
	}
	return replay.Shot{}, false
}

// millis keeps every nanosecond, so that a time that comes back names the same instant.
func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// round makes zero of what JSON cannot hold, which only a forged file has.
func round(v, parts float64) float64 {
	if v = math.Round(v*parts)/parts + 0; math.IsNaN(v) || math.IsInf(v, 0) {
		return 0
	}
	return v
}
