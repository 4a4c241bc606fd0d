//go:build unix

// Package e2e_test drives the built programs over loopback, as a script would.
package e2e_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var bin string

func TestMain(m *testing.M) {
	var err error
	if bin, err = os.MkdirTemp("", "hindsight-bin"); err != nil {
		panic(err)
	}
	if out, err := exec.Command("go", "build", "-o", bin, "../../../cmd/...").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, out))
	}
	code := m.Run()
	os.RemoveAll(bin)
	os.Exit(code)
}

func program(t *testing.T, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), filepath.Join(bin, name), args...)
	cmd.Env = append(os.Environ(), "HINDSIGHT_STATE="+t.TempDir())
	return cmd
}

type record struct {
	Msg, Shooter, Verdict, Reason, Addr, Fingerprint, Join, Weapon, File string
	Shot, Target, Ticks, Frames, Damage                                  int
	Loss                                                                 float64
	Origin                                                               [3]float64
	TargetPos                                                            [3]float64 `json:"target_pos"`
	DrawnPos                                                             [3]float64 `json:"drawn_pos"`
}

func records(t *testing.T, log []byte, msg string) (found []record) {
	t.Helper()
	for line := range bytes.Lines(log) {
		var r record
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatalf("%v in %s", err, line)
		}
		if r.Msg == msg {
			found = append(found, r)
		}
	}
	return found
}

// start runs a program until a line of its output matches, and returns that line's groups. The
// function it also returns sends SIGTERM, and gives all the output.
func start(t *testing.T, cmd *exec.Cmd, ready string) ([]string, func() []byte) {
	t.Helper()
	pipe, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var output bytes.Buffer
	reader := bufio.NewReader(pipe)
	var groups []string
	for groups == nil {
		line, err := reader.ReadString('\n')
		if output.WriteString(line); err != nil {
			t.Fatalf("%s ended early: %s", cmd, &output)
		}
		groups = regexp.MustCompile(ready).FindStringSubmatch(line)
	}
	read := make(chan struct{})
	go func() {
		defer close(read)
		_, _ = output.ReadFrom(reader)
	}()
	return groups, func() []byte {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		<-read
		if err := cmd.Wait(); err != nil {
			t.Errorf("%s after SIGTERM: %v", cmd, err)
		}
		return output.Bytes()
	}
}

func circlesTrace(t *testing.T) string {
	rows := "tick,player,x,y,z,yaw,pitch,life\n"
	for tick := range 200 {
		for player := range 3 {
			sin, cos := math.Sincos(float64(tick)*math.Pi/25 + float64(player))
			rows += fmt.Sprintf("%d,%d,%.3f,%.3f,0,0,0,0\n", tick, player, 3*cos+float64(9*player), 3*sin)
		}
	}
	return written(t, "circles.csv", rows)
}

func written(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestShotsLandThroughTheRelayBetweenSeparateProcesses(t *testing.T) {
	t.Parallel()
	// A long rewind limit, so that a busy machine does not turn hits into refusals.
	listening, stopServer := start(t, program(t, "server", "--listen", "127.0.0.1:0", "--trace", circlesTrace(t), "--max-rewind", "3s"),
		`"msg":"listening".*"addr":"([^"]+)".*"join":"([^"]+)"`)
	relaying, stopRelay := start(t, program(t, "hindsight", "relay", "--listen", "127.0.0.1:0", "--to", listening[1], "--link", "mobile"),
		`relaying UDP from (\S+)`)
	defer stopRelay()

	// The command that the server printed, pointed at the relay.
	join := strings.Fields(strings.Replace(listening[2], listening[1], relaying[1], 1))
	clientLog, err := exec.CommandContext(t.Context(), join[0], append(join[1:], "--bot", "perfect", "--count", "3", "--duration", "5s")...).Output()
	if err != nil {
		t.Fatalf("%v: %s", err, clientLog)
	}
	serverLog := stopServer()

	key := func(r record) string { return fmt.Sprint(r.Shooter, "/", r.Shot) }
	fired, judged, answered := records(t, clientLog, "fired"), map[string][]record{}, map[string]int{}
	for _, r := range records(t, serverLog, "shot") {
		judged[key(r)] = append(judged[key(r)], r)
	}
	for _, r := range records(t, clientLog, "verdict") {
		answered[key(r)]++
	}
	hits := 0
	for _, shot := range fired {
		if len(judged[key(shot)]) != 1 || answered[key(shot)] != 1 {
			t.Fatalf("%s has %d records and %d verdicts", key(shot), len(judged[key(shot)]), answered[key(shot)])
		}
		if got := judged[key(shot)][0]; got.Verdict != "refused" {
			if hits++; got.Verdict != "hit" || got.Target != shot.Target || got.TargetPos != shot.DrawnPos || got.Origin != shot.Origin {
				t.Errorf("fired %+v, judged %+v", shot, got)
			}
		}
	}
	var loss float64
	for _, summary := range records(t, clientLog, "summary") {
		loss += summary.Loss
	}
	if hits < 10 || loss == 0 || len(records(t, serverLog, "left")) != 3 || records(t, serverLog, "summary")[0].Ticks == 0 {
		t.Errorf("%d of %d shots hit, with loss %v; the server logged:\n%s", hits, len(fired), loss, serverLog)
	}

	report := program(t, "hindsight", "report", "--json", "-")
	report.Stdin = bytes.NewReader(serverLog)
	out, err := report.Output()
	var totals struct{ Shots, Hits int }
	if err := errors.Join(err, json.Unmarshal(out, &totals)); err != nil || totals.Shots != len(fired) || totals.Hits != hits {
		t.Errorf("the report has %+v (%v), want %d and %d", totals, err, len(fired), hits)
	}
}

func TestBotsThatHaveNoFileFightWithEachWeaponInTheServersLevel(t *testing.T) {
	t.Parallel()
	const floorAndWall = "v -6 2 -6\nv -6 2 6\nv 6 2 6\nv 6 2 -6\nf 1 2 3 4\nv 0 2 -2\nv 0 2 2\nv 0 5 2\nv 0 5 -2\nf 5 6 7 8\n"
	listening, stopServer := start(t, program(t, "server", "--listen", "127.0.0.1:0", "--level", written(t, "stage.obj", floorAndWall),
		"--hide", "--npcs", "20", "--max-rewind", "3s"), `"msg":"listening".*"addr":"([^"]+)".*"fingerprint":"([^"]+)"`)
	weapons := []string{"rifle", "shotgun", "launcher", "knife"}
	var bots sync.WaitGroup
	for _, weapon := range weapons {
		bots.Go(func() {
			client := program(t, "client", "--server", listening[1], "--fingerprint", listening[2], "--bot", "perfect", "--weapon", weapon, "--duration", "8s")
			if out, err := client.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	bots.Wait()
	log, hits := stopServer(), map[string]int{}
	for _, r := range append(records(t, log, "shot"), records(t, log, "impact")...) {
		if r.Verdict == "hit" {
			hits[r.Weapon]++
		} else if r.Damage != 0 || r.Verdict == "miss" && r.Msg == "shot" {
			t.Errorf("%+v", r)
		}
	}
	if len(hits) != len(weapons) {
		t.Errorf("hits by weapon: %v", hits)
	}
}

func TestTheDemoEndsWithItsTable(t *testing.T) {
	t.Parallel()
	out, err := program(t, "hindsight", "demo", "--link", "lan", "--duration", "3s").CombinedOutput()
	if err != nil || !regexp.MustCompile(`(?m)^perfect +\d+ +\d+ +\d+ +100\.0%`).Match(out) {
		t.Errorf("%v:\n%s", err, out)
	}
}

func TestAWrongFlagOrFileExits2WithOneLine(t *testing.T) {
	t.Parallel()
	for cause, args := range map[string][]string{
		"unknown flag":      {"server", "--tickrate", "20"},
		"from 10 to 128":    {"server", "--tick-rate", "500"},
		"refuse every":      {"server", "--max-rewind", "50ms"},
		"no-such.csv":       {"server", "--trace", "no-such.csv"},
		"no-such.glb":       {"server", "--level", "no-such.glb"},
		"is a .glb":         {"server", "--level", "programs_test.go"},
		"no ground":         {"server", "--level", written(t, "wall.obj", "v 0 0 0\nv 9 0 0\nv 0 9 0\nf 1 2 3\n")},
		"in metres":         {"server", "--level", written(t, "huge.obj", "v 0 0 0\nv 0 0 5000\nv 5000 0 0\nf 1 2 3\n")},
		"leave out --level": {"server", "--level", "a.obj", "--trace", "a.csv"},
		"given together":    {"server", "--cert", "cert.pem"},
		"there is no bot":   {"client", "--bot", "sniper"},
		"64 hex digits":     {"client", "--bot", "idle", "--fingerprint", "abc"},
		"no weapon":         {"client", "--bot", "perfect", "--weapon", "spoon"},
		"HOST:PORT":         {"client", "--bot", "idle", "--server", "127.0.0.1:http"},
		"dialup":            {"hindsight", "demo", "--link", "dialup"},
		"no-such.jsonl":     {"hindsight", "report", "no-such.jsonl"},
	} {
		cmd := program(t, args[0], args[1:]...)
		var stderr strings.Builder
		cmd.Stderr = &stderr
		_ = cmd.Run()
		if said := stderr.String(); cmd.ProcessState.ExitCode() != 2 || strings.Count(said, "\n") != 1 || !strings.Contains(said, cause) {
			t.Errorf("%v exited %d and said %q, want it to name %q", args, cmd.ProcessState.ExitCode(), said, cause)
		}
	}
}

func TestAnUntrustedServerExits1AndFlagsComeFromTheEnvironment(t *testing.T) {
	t.Parallel()
	server := program(t, "server")
	server.Env = append(server.Env, "HINDSIGHT_LISTEN=127.0.0.1:0")
	listening, stop := start(t, server, `"msg":"listening".*"addr":"(127[^"]+)"`)
	defer stop()
	client := program(t, "client", "--bot", "idle", "--server", listening[1], "--duration", time.Second.String())
	if out, _ := client.CombinedOutput(); client.ProcessState.ExitCode() != 1 || !bytes.Contains(out, []byte("pin the fingerprint")) {
		t.Errorf("exit %d: %s", client.ProcessState.ExitCode(), out)
	}
}
