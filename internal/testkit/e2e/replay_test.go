//go:build unix

package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"testing"
)

type replayedEntity struct {
	ID  int
	Pos [3]float64
}

func TestAReplayHasEachJudgedShotsTargetWhereItsClientDrewIt(t *testing.T) {
	t.Parallel()
	// A long rewind limit, so that a busy machine does not turn hits into refusals.
	server := program(t, "server", "--listen", "127.0.0.1:0", "--trace", circlesTrace(t), "--max-rewind", "3s", "--record", t.TempDir())
	listening, stopServer := start(t, server, `"msg":"listening".*"addr":"([^"]+)".*"fingerprint":"([^"]+)"`)
	relaying, stopRelay := start(t, program(t, "hindsight", "relay", "--listen", "127.0.0.1:0", "--to", listening[1], "--link", "awful"),
		`relaying UDP from (\S+)`)
	defer stopRelay()
	clientLog, err := program(t, "client", "--server", relaying[1], "--fingerprint", listening[2], "--bot", "perfect", "--count", "3", "--duration", "6s").Output()
	if err != nil {
		t.Fatalf("%v: %s", err, clientLog)
	}
	serverLog := stopServer()

	frames, loss := map[string][]replayedEntity{}, 0.0
	for _, client := range records(t, clientLog, "summary") {
		loss += client.Loss
		out, err := program(t, "hindsight", "replay", records(t, serverLog, "recording")[0].File, "--frames", client.Shooter).Output()
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(out) {
			var frame struct {
				Shot     int
				Entities []replayedEntity
			}
			if err := json.Unmarshal(line, &frame); err != nil {
				t.Fatal(err)
			}
			frames[fmt.Sprint(client.Shooter, "/", frame.Shot)] = frame.Entities
		}
	}
	judged := slices.DeleteFunc(records(t, serverLog, "shot"), func(r record) bool { return r.Verdict == "refused" })
	fired := records(t, clientLog, "fired")
	for _, shot := range judged {
		drawn := fired[slices.IndexFunc(fired, func(r record) bool { return r.Shooter == shot.Shooter && r.Shot == shot.Shot })]
		frame := frames[fmt.Sprint(shot.Shooter, "/", shot.Shot)]
		if !slices.ContainsFunc(frame, func(e replayedEntity) bool {
			a, b := e.Pos, drawn.DrawnPos
			return e.ID == drawn.Target && math.Hypot(math.Hypot(a[0]-b[0], a[1]-b[1]), a[2]-b[2]) <= 0.001
		}) {
			t.Errorf("the client fired %+v, and the replay has %v", drawn, frame)
		}
	}
	if len(judged) < 10 || loss == 0 {
		t.Errorf("%d shots were judged, with a loss of %v", len(judged), loss)
	}
}
