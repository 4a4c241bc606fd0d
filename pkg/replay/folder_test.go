package replay_test

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/replay"
)

// inStep runs a match at the pace of the test's clock.
func (s *session) inStep(length time.Duration) {
	for end := s.Now + length; s.Now < end; time.Sleep(50 * time.Millisecond) {
		s.Run(50 * time.Millisecond)
	}
	synctest.Wait()
}

func files(dir string) (paths []string, size int64) {
	paths, _ = filepath.Glob(filepath.Join(dir, "*.hsreplay"))
	for _, path := range paths {
		size += assettest.Must(os.Stat(path)).Size()
	}
	return paths, size
}

// The compressor is made outside any bubble, since it is shared.
func warm(t *testing.T) { long(t, time.Second) }

func TestAFileIsNeverMoreThanTwoSecondsBehindItsMatch(t *testing.T) {
	warm(t)
	synctest.Test(t, func(t *testing.T) {
		dir, made := t.TempDir(), ""
		folder := assettest.Must(replay.OpenFolder(replay.FolderConfig{Dir: dir, OnFile: func(_, path string, _ time.Duration) { made = path }}))
		folder.Match("never begun")
		s := record(t, rink(1, 3), netcode.ServerConfig{Recorder: folder.Match("../../room")}, 1)
		for s.inStep(2 * time.Second); s.Now < 8*time.Second; s.inStep(50 * time.Millisecond) {
			if r := open(t, assettest.Must(os.ReadFile(made))); s.Now-r.End > 2*time.Second || r.Room != "../../room" {
				t.Fatalf("at %v the file ends at %v", s.Now, r.End)
			}
		}
		s.Server.Close()
		folder.Wait()
		paths, size := files(dir)
		if survey := open(t, assettest.Must(os.ReadFile(made))).Survey(); len(paths) != 1 || survey.Ticks != 160 || folder.Stats() != (replay.FolderStats{Files: 1, Bytes: size}) {
			t.Errorf("%v: %+v; %+v", paths, survey, folder.Stats())
		}
	})
}

func TestAFolderKeepsToItsLimitAndRemovesOnlyItsOwn(t *testing.T) {
	warm(t)
	synctest.Test(t, func(t *testing.T) {
		const limit = 60_000
		dir := t.TempDir()
		kept, old := filepath.Join(dir, "final.hsreplay"), filepath.Join(dir, "19990101T000000.000Z-0123abcd.hsreplay")
		if os.WriteFile(kept, nil, 0o600) != nil || os.WriteFile(old, make([]byte, 50_000), 0o600) != nil {
			t.Fatal("no files")
		}
		folder := assettest.Must(replay.OpenFolder(replay.FolderConfig{Dir: dir, MaxBytes: limit}))
		s := record(t, rink(1, 10), netcode.ServerConfig{Recorder: folder.Match("main")}, 1)
		for range 130 {
			if s.inStep(time.Second); folder.Stats().LostTicks > 0 {
				t.Fatalf("%+v", folder.Stats())
			} else if _, size := files(dir); size > limit {
				t.Fatalf("it holds %d bytes", size)
			}
		}
		s.Server.Close()
		folder.Wait()
		paths, _ := files(dir)
		if last := len(paths) - 1; paths[0] == old || paths[last] != kept || folder.Stats().Bytes < 2*limit || open(t, assettest.Must(os.ReadFile(paths[last-1]))).End != s.Now {
			t.Errorf("it has %v; %+v", paths, folder.Stats())
		}
	})
}

func TestPlayGoesOnWhileTheDiskFailsOrHangs(t *testing.T) {
	warm(t)
	synctest.Test(t, func(t *testing.T) {
		var errors atomic.Int32
		dir, hang := filepath.Join(t.TempDir(), "recordings"), make(chan struct{})
		folder := assettest.Must(replay.OpenFolder(replay.FolderConfig{
			Dir: dir, OnError: func(string, error) { errors.Add(1) }, OnFile: func(string, string, time.Duration) { <-hang },
		}))
		_ = os.Remove(dir)
		s := record(t, rink(1, 3), netcode.ServerConfig{Recorder: folder.Match("main")}, 1)
		if s.inStep(12 * time.Second); errors.Load() != 3 || folder.Stats().LostTicks < 230 {
			t.Errorf("%d errors; %+v", errors.Load(), folder.Stats())
		}
		_ = os.Mkdir(dir, 0o700)
		s.inStep(2 * time.Minute)
		close(hang)
		s.inStep(5 * time.Second)
		s.Server.Close()
		folder.Wait()
		paths, _ := files(dir)
		r, stats := open(t, assettest.Must(os.ReadFile(paths[0]))), folder.Stats()
		if survey := r.Survey(); survey.Ticks+stats.LostTicks != s.Server.Stats().Ticks || stats.LostTicks < 1000 || r.End != s.Now || len(survey.Damage) > 0 {
			t.Errorf("%d ticks of %d; %+v", survey.Ticks, s.Server.Stats().Ticks, stats)
		}
	})
}
