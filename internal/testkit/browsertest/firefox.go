package browsertest

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const firefoxVariable = "HINDSIGHT_FIREFOX"

// preferences keep Firefox to loopback, whatever it would like to fetch for itself.
const preferences = `user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
`

// lostConnection is left to the test, which may have stopped its server on purpose.
var lostConnection = regexp.MustCompile(`establish a connection to the server|was interrupted while the page was loading|CORS request did not succeed`)

// firefox is driven by WebDriver BiDi, one command at a time.
type firefox struct {
	t    *testing.T
	ctx  context.Context
	conn *websocket.Conn
	sent int
	tab  string
}

func findFirefox(t *testing.T) string {
	names := []string{"firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"}
	if name := os.Getenv(firefoxVariable); name != "" {
		names = []string{name}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatalf("no Firefox: install it, or set %s to its path", firefoxVariable)
	return ""
}

func startFirefox(t *testing.T) *firefox {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	t.Cleanup(cancel)
	f := &firefox{t: t, ctx: ctx}
	address, err := f.launch()
	if err == nil {
		err = f.attach(address)
	}
	if err != nil {
		t.Fatalf("starting Firefox: %v", err)
	}
	return f
}

func (f *firefox) launch() (address string, err error) {
	profile, err := os.MkdirTemp("", "firefox")
	if err != nil {
		return "", err
	}
	f.t.Cleanup(func() { _ = os.RemoveAll(profile) }) // its children may still be writing there
	if err := os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o600); err != nil {
		return "", err
	}
	ctx, kill := context.WithCancel(f.ctx)
	process := exec.CommandContext(ctx, findFirefox(f.t), "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	process.Env, process.WaitDelay = append(os.Environ(), "HOME="+profile), time.Second
	output, err := process.StderrPipe()
	if err == nil {
		err = process.Start()
	}
	f.t.Cleanup(func() {
		kill()
		_ = process.Wait()
	})
	if err != nil {
		return "", err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if address, found := strings.CutPrefix(lines.Text(), "WebDriver BiDi listening on "); found {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return address, nil
		}
	}
	return "", errors.New("it ended without opening its port")
}

func (f *firefox) attach(address string) (err error) {
	if f.conn, _, err = websocket.Dial(f.ctx, address+"/session", nil); err != nil { //nolint:bodyclose // the library closes it
		return err
	}
	f.conn.SetReadLimit(64 << 20)
	f.t.Cleanup(func() { _ = f.conn.CloseNow() })
	if _, err := f.call("session.new", `{"capabilities": {}}`); err != nil {
		return err
	}
	if _, err := f.call("session.subscribe", `{"events": ["log.entryAdded"]}`); err != nil {
		return err
	}
	made, err := f.call("browsingContext.create", `{"type": "tab"}`)
	f.tab = quoted(made.Context)
	return err
}

// outcome has the parts of the commands' results that are used.
type outcome struct {
	Context          string
	Result           struct{ Value string }
	ExceptionDetails *struct{ Text string }
}

func (f *firefox) call(method, params string) (outcome, error) {
	f.sent++
	if err := f.conn.Write(f.ctx, websocket.MessageText, fmt.Appendf(nil, `{"id": %d, "method": %q, "params": %s}`, f.sent, method, params)); err != nil {
		return outcome{}, err
	}
	for {
		var heard struct {
			ID             int
			Error, Message string
			Result         outcome
			Params         struct{ Level, Text string }
		}
		switch err := wsjson.Read(f.ctx, f.conn, &heard); {
		case err != nil:
			return outcome{}, err
		case heard.Error != "":
			return outcome{}, fmt.Errorf("%s: %s: %s", method, heard.Error, heard.Message)
		case heard.ID == f.sent:
			return heard.Result, nil
		case heard.Params.Level == "error" && !lostConnection.MatchString(heard.Params.Text):
			f.t.Errorf("in the browser: %s", heard.Params.Text)
		}
	}
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // a string always can be
	return string(encoded)
}

func (f *firefox) navigate(url string) error {
	_, err := f.call("browsingContext.navigate", fmt.Sprintf(`{"context": %s, "url": %s, "wait": "complete"}`, f.tab, quoted(url)))
	return err
}

func (f *firefox) evaluate(expression string) (string, error) {
	got, err := f.call("script.evaluate", fmt.Sprintf(`{"expression": %s, "target": {"context": %s}, "awaitPromise": true}`, quoted(expression), f.tab))
	if got.ExceptionDetails != nil {
		err = errors.New(got.ExceptionDetails.Text)
	}
	return got.Result.Value, err
}

func (f *firefox) cover() error {
	_, err := f.call("browsingContext.create", `{"type": "tab"}`)
	return err
}

func (f *firefox) uncover() error {
	_, err := f.call("browsingContext.activate", fmt.Sprintf(`{"context": %s}`, f.tab))
	return err
}
