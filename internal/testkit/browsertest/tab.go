package browsertest

import (
	"context"
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// Each runs a test in Chromium and then in Firefox, as the subtests "chromium" and "firefox". It is slow, so it
// skips unless HINDSIGHT_BROWSER is set. Firefox is HINDSIGHT_FIREFOX, or else firefox-esr or firefox on the path.
func Each(t *testing.T, test func(*testing.T, *Tab)) {
	if os.Getenv(browserVariable) == "" {
		t.Skipf("set %s=chromium to run this in Chromium and Firefox", browserVariable)
	}
	t.Run("chromium", func(t *testing.T) { test(t, &Tab{t, chromium{Start(t)}}) })
	t.Run("firefox", func(t *testing.T) { test(t, &Tab{t, startFirefox(t)}) })
}

// Tab is a tab of either browser. An exception or console error in it fails the test.
type Tab struct {
	t      *testing.T
	driver driver
}

type driver interface {
	navigate(url string) error
	// evaluate waits for a promise of a string.
	evaluate(expression string) (string, error)
	// cover opens another tab in front, and uncover brings this one back.
	cover() error
	uncover() error
}

// In returns the same tab for a subtest.
func (tab *Tab) In(t *testing.T) *Tab { return &Tab{t, tab.driver} }

// Open loads a page.
func (tab *Tab) Open(url string) {
	tab.t.Helper()
	tab.must("opening "+url, tab.driver.navigate(url))
}

// Hide puts the tab behind another until show is called.
func (tab *Tab) Hide() (show func()) {
	tab.t.Helper()
	tab.must("hiding the tab", tab.driver.cover())
	tab.Await("document.hidden", 10*time.Second)
	return func() {
		tab.t.Helper()
		tab.must("showing the tab", tab.driver.uncover())
		tab.Await("!document.hidden", 10*time.Second)
	}
}

// Await waits until an expression is truthy.
func (tab *Tab) Await(condition string, within time.Duration) {
	tab.t.Helper()
	for end := time.Now().Add(within); !Eval[bool](tab, "Boolean("+condition+")"); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(end) {
			tab.t.Fatalf("not within %v: %s", within, condition)
		}
	}
}

// Eval returns the value of an expression, or of the promise that it gives, by way of JSON.
func Eval[T any](tab *Tab, expression string) (value T) {
	tab.t.Helper()
	text, err := tab.driver.evaluate("(async () => JSON.stringify((await (" + expression + ")) ?? null))()")
	tab.must(expression, err)
	tab.must(expression, json.Unmarshal([]byte(text), &value))
	return value
}

func (tab *Tab) must(what string, err error) {
	tab.t.Helper()
	if err != nil {
		tab.t.Fatalf("%s: %v", what, err)
	}
}

type chromium struct{ ctx context.Context }

func (c chromium) navigate(url string) error { return chromedp.Do(c.ctx, chromedp.Navigate(url)) }

func (c chromium) evaluate(expression string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
}

func (c chromium) cover() error {
	_, err := chromedp.CallBrowser(c.ctx, target.CreateTarget, target.CreateTargetParams{URL: "about:blank"})
	return err
}

func (c chromium) uncover() error {
	_, err := chromedp.Call(c.ctx, page.BringToFront, struct{}{})
	return err
}
