//go:build unix

package main

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func contents(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func (p *process) says(path, text string) {
	p.t.Helper()
	p.until(text, func() bool { return strings.Contains(contents(path), text) })
}

func (p *process) stop() {
	p.t.Helper()
	if _ = p.Process.Signal(syscall.SIGTERM); p.exitCode() != 0 {
		p.t.Errorf("%v after:\n%s", p.ProcessState, p.output())
	}
}

func TestSIGHUPMovesOnToANewFile(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "log")
	server := start(t, nil, "--log="+path)
	server.says(path, `"listening"`)
	if err := os.Rename(path, path+".1"); err != nil {
		t.Fatal(err)
	}
	_ = server.Process.Signal(syscall.SIGHUP)
	server.says(path, `"log_reopened"`)
	server.stop()
	if old, current := contents(path+".1"), contents(path); strings.Contains(old, `"summary"`) || !strings.Contains(current, `"summary"`) {
		t.Errorf("the old file has:\n%s\nand the new:\n%s", old, current)
	}
}

func TestAFileThatCannotBeReopenedIsKept(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "logs")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	server := start(t, nil, "--log="+folder+"/log")
	server.says(folder+"/log", `"listening"`)
	if err := os.Rename(folder, folder+".1"); err != nil {
		t.Fatal(err)
	}
	_ = server.Process.Signal(syscall.SIGHUP)
	server.says(server.path, "not reopened")
	server.stop()
	server.says(folder+".1/log", `"summary"`)
}

func TestSIGHUPLeavesAServerThatLogsToStandardOutputRunning(t *testing.T) {
	t.Parallel()
	server := start(t, nil)
	server.field("listening", "addr")
	_ = server.Process.Signal(syscall.SIGHUP)
	if health := server.get("/healthz"); !strings.HasPrefix(health, "200") {
		t.Error(health)
	}
	server.stop()
}

func TestHalfARecordFromAnEarlierRunKeepsItsOwnLine(t *testing.T) {
	t.Parallel()
	const half = `{"ts":"2026-03-01T12:00:01.250Z","lev`
	path := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(path, []byte(half), 0o600); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		start(t, nil, "--log="+path, "--duration=1ms").exitCode()
	}
	if log := contents(path); !strings.HasPrefix(log, half+"\n{") || strings.Contains(log, "\n\n") || strings.Count(log, `"summary"`) != 2 {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestAFullDiskIsSaidOnceAndAtOnce(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	const warning = "the log is not being written"
	server := start(t, nil, "--log=/dev/full")
	server.says(server.path, warning)
	server.stop()
	if said := server.output(); strings.Count(said, warning) != 1 || !strings.Contains(said, "no space left") || !strings.Contains(said, "were lost") {
		t.Errorf("the server said:\n%s", said)
	}
}

func fifo(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAFIFOWithNoReaderIsSaidAndDoesNotOutlastSIGTERM(t *testing.T) {
	t.Parallel()
	server := start(t, nil, "--log="+fifo(t))
	server.says(server.path, "has no reader")
	server.stop()
	server.says(server.path, "were not written")
}

func TestAFIFOsLateReaderGetsTheWholeLog(t *testing.T) {
	t.Parallel()
	path := fifo(t)
	server := start(t, nil, "--log="+path)
	server.says(server.path, "has no reader")
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	_ = reader.SetReadDeadline(time.Now().Add(time.Minute))
	for lines := bufio.NewScanner(reader); !strings.Contains(lines.Text(), `"listening"`); {
		if !lines.Scan() {
			t.Fatal("the first records are missing:", lines.Err())
		}
	}
	server.stop()
}

func TestAFlagsFileThatNeverComesDoesNotOutlastSIGTERM(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--trace=", "--token-key="} {
		path := fifo(t)
		server := start(t, nil, flag+path)
		silent, err := os.OpenFile(path, os.O_WRONLY, 0) // it waits until the server reads
		if err != nil {
			t.Fatal(err)
		}
		server.stop()
		silent.Close()
	}
}
