package viewer

import (
	"context"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/hindsight/hindsight/internal/testkit/browsertest"
)

// watch finds the target by the colour of the canvas's pixels, and notes where the frame on screen
// had it each time that the page fires.
const watch = `(async () => {
	const main = await import("/main.js"), { toScreen } = await import("/pen.js");
	window.body = (kind) => main.shown?.bodies.find((b) => b.kind === kind);
	window.ghost = () => main.shown?.ghost;
	window.clicks = [];
	const send = WebSocket.prototype.send;
	WebSocket.prototype.send = function (data) {
		if ("fire" in JSON.parse(data)) clicks.push(body("target").at);
		send.call(this, data);
	};
	window.target = () => {
		const [x, y] = toScreen(body("target").at), box = arena.getBoundingClientRect();
		const [red, green, blue] = arena.getContext("2d").getImageData(x, y, 1, 1).data;
		return Math.min(red, green, blue) > 200 ? [box.left + x, box.top + y] : [];
	};
	return true;
})()`

func evaluate[T any](ctx context.Context, t *testing.T, expression string) T {
	t.Helper()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	must(t, err)
	return value
}

func TestAPersonMovesAndHitsWhatTheyClickInABrowser(t *testing.T) {
	t.Parallel()
	ctx := browsertest.Start(t)
	const name = "<script>throw 1</script><img>"
	m := startMatch(t, "mobile", name)
	do := func(steps ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		must(t, chromedp.Do(ctx, steps...))
	}
	await := func(condition string) {
		t.Helper()
		if _, err := chromedp.Run(ctx, chromedp.Poll[bool](condition, chromedp.WithPollingTimeout(patience))); err != nil {
			t.Fatalf("waiting for %s: %v", condition, err)
		}
	}
	key := func(action input.DispatchKeyEventType, code string) {
		t.Helper()
		_, err := chromedp.Call(ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: action, Code: code})
		must(t, err)
	}
	// A small window paints fast enough without a graphics card.
	do(chromedp.EmulateViewport(480, 760), chromedp.Navigate(m.url))
	evaluate[bool](ctx, t, watch)
	await(`ghost()?.at[1] === -5 && body("target") !== undefined`)

	// However late the key is let go, a crate stops the player in sight of the target.
	key(input.DispatchKeyEventTypeKeyDown, "KeyS")
	await(`body("self").at[1] < -6`)
	key(input.DispatchKeyEventTypeKeyUp, "KeyS")
	await(`ghost().at[1] < -5.5`)
	await(`scores.innerText.includes("` + name + `") && document.querySelector("img, main script") === null`)

	// The target runs on while a click travels to the browser, so some miss. Each must be judged
	// where its frame had the target, and one must hit that would have missed it at present.
	var hit shotRecord
	for deadline := time.Now().Add(patience); hit.Verdict == ""; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("no shot was a hit that needed the rewind")
		}
		if at := evaluate[[]float64](ctx, t, "target()"); len(at) == 2 {
			do(chromedp.MouseClickXY(at[0], at[1]))
		}
		shots := m.shots()
		clicks := evaluate[[]point](ctx, t, "clicks")
		for _, shot := range shots {
			asDrawn := func(at point) bool { return math.Hypot(at[0]-shot.TargetPos[0], at[1]-shot.TargetPos[1]) < 0.001 }
			if shot.Target != 0 && !slices.ContainsFunc(clicks, asDrawn) {
				t.Fatalf("%+v was judged against no frame that was fired from: %v", shot, clicks)
			}
			if shot.Verdict == "hit" && shot.Present == "miss" {
				hit = shot
			}
		}
	}
	if hit.Shooter != name+"-1" {
		t.Errorf("the hit was by %q", hit.Shooter)
	}
	if up, down := m.relay.Stats(); up.Lost+down.Lost == 0 {
		t.Errorf("the link lost nothing: %+v, %+v", up, down)
	}
	await(`/^(Hit|Miss|Refused) /.test(verdict.innerText)`)

	const roundTrip = `parseInt(document.querySelector("#net b").innerText)`
	await(roundTrip + " > 100")
	do(chromedp.Click(chromedp.CSS("#links button")))
	await(`document.querySelector("#links [aria-pressed=true]").innerText === "lan" && ` + roundTrip + " < 100")
}
