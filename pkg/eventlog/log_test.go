package eventlog

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
)

var errDiskFull = errors.New("no space left on device")

// disk takes as many bytes as it has room for, once its gate is open.
type disk struct {
	gate chan struct{}
	mu   sync.Mutex
	room int
	data bytes.Buffer
}

func (d *disk) Write(data []byte) (int, error) {
	if d.gate != nil {
		<-d.gate
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	n, _ := d.data.Write(data[:min(len(data), d.room)])
	if d.room -= n; n < len(data) {
		return n, errDiskFull
	}
	return n, nil
}

func (d *disk) setRoom(room int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.room = room
}

// tally counts the whole records, the drops that the log reports, and the lines that are not JSON.
func (d *disk) tally() (kept, dropped, torn int) {
	for line := range bytes.Lines(d.data.Bytes()) {
		var record struct {
			Msg     string
			Records int
		}
		switch {
		case json.Unmarshal(line, &record) != nil:
			torn++
		case record.Msg == "log_dropped":
			dropped += record.Records
		default:
			kept++
		}
	}
	return kept, dropped, torn
}

func TestNoRecordIsSampledAndCloseFlushes(t *testing.T) {
	out := &disk{room: math.MaxInt}
	log := New(out)
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 1000 {
				log.Info("shot")
			}
		})
	}
	writers.Wait()
	if err := log.Close(); err != nil {
		t.Fatal(err)
	}
	if kept, dropped, torn := out.tally(); kept != 4000 || dropped+torn != 0 {
		t.Errorf("%d kept, %d dropped, %d torn", kept, dropped, torn)
	}
}

func TestABlockedOutputBlocksNobodyAndItsDropsAreLogged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := &disk{room: math.MaxInt, gate: make(chan struct{})}
		log := New(out)
		log.Info("first")
		time.Sleep(time.Second)
		const records = 200
		filler := zap.Reflect("filler", json.RawMessage(strings.Repeat("1", 100_000)))
		for range records {
			log.Info("shot", filler)
		}
		// The buffer is left with no room even for the count.
		for range 2000 {
			log.Info("shot")
		}
		close(out.gate)
		err := log.Close()
		kept, dropped, torn := out.tally()
		if dropped == 0 || dropped != log.Dropped() || kept+dropped != 1+records+2000 || torn != 0 {
			t.Errorf("%d kept, %d reported dropped, %d counted, %d torn", kept, dropped, log.Dropped(), torn)
		}
		if err == nil || !strings.Contains(err.Error(), "were lost") {
			t.Errorf("Close gave %v", err)
		}
	})
}

func TestCloseGivesUpOnAnOutputThatStaysBlocked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := &disk{gate: make(chan struct{})}
		defer close(out.gate)
		log := New(out)
		log.Info("shot")
		if err := log.Close(); err == nil || !strings.Contains(err.Error(), "blocked") {
			t.Errorf("Close gave %v", err)
		}
	})
}

func TestAFullDiskLosesCountedRecordsAndTearsOneLineAtMost(t *testing.T) {
	// Every room from none to more than one record, so that the cut falls at each place in a line.
	for room := range 140 {
		synctest.Test(t, func(t *testing.T) {
			out := &disk{room: room}
			log := New(out)
			for n := range 10 {
				if n == 7 {
					out.setRoom(math.MaxInt)
				}
				log.Info("shot")
				time.Sleep(time.Second)
			}
			err := log.Close()
			kept, dropped, torn := out.tally()
			if kept+dropped != 10 || dropped != log.Dropped() || torn > 1 || bytes.Contains(out.data.Bytes(), []byte("\n\n")) ||
				out.data.Bytes()[0] != '{' || !errors.Is(err, errDiskFull) {
				t.Fatalf("with room for %d bytes: %d kept, %d dropped, %d torn; Close gave %v:\n%s", room, kept, dropped, torn, err, &out.data)
			}
		})
	}
}

func TestAClosedPipeIsCountedAndReported(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err := errors.Join(err, reader.Close()); err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	log := New(writer)
	log.Info("shot")
	log.Info("shot")
	if err := log.Close(); err == nil || !strings.Contains(err.Error(), "2 log records were lost") {
		t.Errorf("Close gave %v", err)
	}
}

func TestARecordAfterCloseIsCountedAsDropped(t *testing.T) {
	log := New(io.Discard)
	_ = log.Close()
	if log.Info("late"); log.Dropped() != 1 {
		t.Errorf("%d dropped", log.Dropped())
	}
}

func TestAShotsRecordHasTheFieldsOfItsVerdict(t *testing.T) {
	for outcome, want := range map[lagcomp.Outcome]struct{ has, lacks string }{
		lagcomp.Hit:      {`"target":7,"target_name":"#7","target_pos":[1.2346,0,0]`, `"entity"`},
		lagcomp.Refused:  {`"msg":"shot","shooter":"a\"\n","shot":3,"verdict":"refused"`, `"target"`},
		lagcomp.Launched: {`"msg":"launch"`, `"damage"`},
	} {
		var out bytes.Buffer
		log := New(&out)
		var record netcode.ShotRecord
		record.Player.Tag, record.Number, record.Outcome = "a\"\n", 3, outcome
		record.Target, record.TargetPos = 7, geom.Vec3{X: 1.23456, Y: -0.00001}
		Shot(log.Logger, &record)
		_ = log.Close()
		if line := out.String(); !json.Valid(out.Bytes()) || !strings.Contains(line, want.has) || strings.Contains(line, want.lacks) {
			t.Errorf("%s: %s", outcome, line)
		}
	}
}

func TestSyncWritesWhatIsBufferedBeforeAndAfterClose(t *testing.T) {
	var out bytes.Buffer
	log := New(&out)
	log.Info("first")
	if err := log.Sync(); err != nil || !strings.Contains(out.String(), "first") {
		t.Errorf("got %v and %q", err, out.String())
	}
	if err := errors.Join(log.Close(), log.Sync()); err != nil {
		t.Error(err)
	}
}

func TestSyncReportsAFailedWrite(t *testing.T) {
	reader, writer := io.Pipe()
	_ = reader.Close()
	synctest.Test(t, func(t *testing.T) {
		log := New(writer)
		defer log.Close()
		if log.Info("lost"); !errors.Is(log.Sync(), io.ErrClosedPipe) {
			t.Error("no error")
		}
	})
}
