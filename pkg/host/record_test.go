package host

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hindsight/hindsight/pkg/host/internal/cli"
	"github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/replay"
	"github.com/hindsight/hindsight/pkg/transport"
)

func TestARecordingIsWholeLoggedAndCountedAtExit(t *testing.T) {
	dir := t.TempDir()
	config := transport.ServerConfig{Configure: func(_ string, match *netcode.ServerConfig) { match.Level = "docks" }}
	err := runCommand(t, program{Name: "game", Game: newGame, Config: config}.Serve(), "--listen=127.0.0.1:0", "--duration=700ms",
		"--state="+dir, "--log="+filepath.Join(dir, "log"), "--record="+filepath.Join(dir, "matches"), "--record-limit=1.5GiB")
	paths, _ := filepath.Glob(filepath.Join(dir, "matches", "*"))
	if err != nil || len(paths) != 1 {
		t.Fatalf("%v; the folder has %v", err, paths)
	}
	data, log := string(assettest.Must(os.ReadFile(paths[0]))), string(assettest.Must(os.ReadFile(filepath.Join(dir, "log"))))
	survey := assettest.Must(replay.Open(strings.NewReader(data), int64(len(data)))).Survey()
	for _, want := range []string{
		fmt.Sprintf(`"msg":"recording","room":"main","file":%q,"from_ms":`, paths[0]), fmt.Sprintf(`"ticks":%d,`, survey.Ticks),
		fmt.Sprintf(`"recordings":1,"recorded_bytes":%d,"recording_errors":0,"unrecorded_ticks":0`, len(data)),
	} {
		if !strings.Contains(log, want) {
			t.Errorf("no %s in\n%s", want, log)
		}
	}
	if len(survey.Levels) != 1 || survey.Levels[0] != "docks" {
		t.Errorf("the game's own Configure was lost: %+v", survey)
	}
}

func TestAWrongFolderOrLimitIsAFaultOfUsage(t *testing.T) {
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	for want, args := range map[string][]string{
		"--record: ":     {"--record=" + filepath.Join(log, "matches")},
		"needs --record": {"--record-limit=1GB"},
		`"500" is not`:   {"--record=" + dir, "--record-limit=500"},
		`"5BG" is not`:   {"--record=" + dir, "--record-limit=5BG"},
		`"NaN" is not`:   {"--record=" + dir, "--record-limit=NaN"},
	} {
		args = append(args, "--listen=127.0.0.1:0", "--duration=1ms", "--state="+dir, "--log="+log)
		if err := runCommand(t, program{Name: "game", Game: newGame}.Serve(), args...); !cli.IsUsage(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
