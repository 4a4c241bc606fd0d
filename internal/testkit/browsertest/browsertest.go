// Package browsertest starts headless browsers for tests of the project's pages: Chromium with all of
// chromedp by [Start], or Chromium and Firefox in turn by [Each].
package browsertest

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/hindsight/hindsight/internal/testkit/race"
)

const (
	// browserVariable names the browser's program. When it is set, a missing browser is a failure,
	// so CI can be sure that these tests ran.
	browserVariable = "HINDSIGHT_BROWSER"
	timeLimit       = 5 * time.Minute
)

// Start returns a chromedp context with one blank tab, or skips the test if there is no browser.
// The browser ends with the test. An exception or console error in the tab fails the test.
func Start(t testing.TB) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(find(t)), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("enable-unsafe-swiftshader", true), // WebGL with no GPU
		// A hidden tab is treated as a player's would be.
		chromedp.Flag("disable-background-timer-throttling", false), chromedp.Flag("disable-renderer-backgrounding", false),
		// Tests talk only to loopback, whatever the browser would like to fetch for itself.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1, EXCLUDE ::1"),
		chromedp.Flag("no-proxy-server", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium will not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("starting the browser: %v", err)
	}
	failOnErrors(ctx, t)
	return ctx
}

func find(t testing.TB) string {
	t.Helper()
	if race.Enabled {
		t.Skip("the race detector leaves a browser no core to paint on")
	}
	if name := os.Getenv(browserVariable); name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			t.Fatalf("%s: %v", browserVariable, err)
		}
		return path
	}
	for _, name := range []string{
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skipf("no browser: install Chromium, or set %s to its path", browserVariable)
	return ""
}

func failOnErrors(ctx context.Context, t testing.TB) {
	ctx, stop := context.WithCancel(ctx)
	messages := chromedp.Console(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err != nil {
				return
			}
			// A lost connection is left to the test, which may have stopped its server on purpose.
			if m.IsException() || m.Type == chromedp.ConsoleError && m.Source != "network" {
				t.Errorf("in the browser: %s", m)
			}
		}
	}()
	t.Cleanup(func() {
		stop()
		<-done
	})
}
