//go:build unix

package main

import (
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

// asServer makes the test binary the server itself, so that signals and exit codes are real.
const asServer = "RUN_AS_SERVER=1"

func TestMain(m *testing.M) {
	if name, value, _ := strings.Cut(asServer, "="); os.Getenv(name) == value {
		main()
	}
	os.Exit(m.Run())
}

type process struct {
	*exec.Cmd
	t    *testing.T
	path string // of all that it prints
}

func start(t *testing.T, env []string, args ...string) *process {
	dir := t.TempDir()
	args = append([]string{"--listen=127.0.0.1:0", "--http=127.0.0.1:0", "--state=" + dir}, args...)
	p := &process{exec.CommandContext(t.Context(), os.Args[0], args...), t, filepath.Join(dir, "output")}
	output, err := os.Create(p.path)
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	p.Env, p.Stdout, p.Stderr = append([]string{asServer}, env...), output, output
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Wait() })
	return p
}

func (p *process) output() string {
	text, _ := os.ReadFile(p.path)
	return string(text)
}

func (p *process) until(what string, happened func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("still waiting for %s; the server said:\n%s", what, p.output())
		}
	}
}

// field waits for a record and returns one of its strings.
func (p *process) field(msg, name string) string {
	p.t.Helper()
	pattern := regexp.MustCompile(`"msg":"` + msg + `".*?"` + name + `":"([^"]*)"`)
	p.until(msg, func() bool { return pattern.MatchString(p.output()) })
	return pattern.FindStringSubmatch(p.output())[1]
}

func (p *process) get(path string) string {
	p.t.Helper()
	response, err := http.Get("http://" + p.field("listening", "http") + path)
	if err != nil {
		p.t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.Status + "\n" + string(body)
}

func (p *process) exitCode() int {
	_ = p.Wait() // the state tells
	return p.ProcessState.ExitCode()
}

type client = transport.Client[arena.State, arena.Input]

func (p *process) dial(play netcode.ClientConfig) (*client, error) {
	return transport.Dial(p.t.Context(), arena.Options{}.Game(), transport.ClientConfig{
		Server: p.field("listening", "addr"), Fingerprint: p.field("listening", "fingerprint"), Play: play,
	})
}

func (p *process) join(play netcode.ClientConfig) *client {
	p.t.Helper()
	c, err := p.dial(play)
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(c.Close)
	return c
}

func (p *process) refuses(play netcode.ClientConfig, why string) {
	p.t.Helper()
	c, err := p.dial(play)
	if err == nil {
		c.Close()
	}
	if gone, ok := errors.AsType[*transport.DisconnectError](err); !ok || !strings.Contains(gone.Detail, why) {
		p.t.Errorf("got %v, want a refusal that says %q", err, why)
	}
}
